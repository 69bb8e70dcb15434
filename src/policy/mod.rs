//! The compiled permission table, and the verdict that it gives on each action. No I/O.

mod cache;
mod command;
mod compare;
pub mod confined;
mod explain;
mod files;
mod handoff;
mod hidden;
mod network;
mod protected;
mod rights;
mod sources;

use foldhash::HashMap;

pub use cache::Caching;
pub(crate) use cache::{HITS, MISSES};
pub use compare::Example;
pub(crate) use compare::Side;
pub use files::FileUse;
pub(crate) use network::Address;
pub(crate) use protected::is_protected;
pub use rights::Rights;
pub use sources::{Sources, TextFile};

use self::{cache::DecisionCache, hidden::IgnoreFile};
use crate::call::Catalogue;
use crate::config::{self, Diagnostic, Mode, Refused};
use crate::decision::{Finding, Reason, Revision};
use crate::text::{Plain, Quoted, nearest};

/// The ceiling's mode for every slug that it does not name.
const DEFAULT_CEILING: &str = "default";

/// Everything that decides a call, apart from the files that the call touches. Immutable, and equal
/// for equal [`Sources`], so workspaces can share one.
pub struct Policy {
    revision: Revision,
    modes: Table,
    ceiling: Option<Table>,
    ignore_files: Vec<IgnoreFile>,
    catalogue: Catalogue,
    diagnostics: Vec<Diagnostic>,
    cache: DecisionCache,
    hand_offs: handoff::Proofs,
}

#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error(transparent)]
    Refused(#[from] Refused),
    #[error("{}: {}", Plain(file), Plain(cause))]
    File { file: String, cause: String },
    #[error("{} cannot be read: {cause}", Plain(file))]
    Unreadable { file: String, cause: std::io::Error },
}

impl PolicyError {
    pub(crate) fn file(file: &str, cause: impl ToString) -> Self {
        Self::File { file: file.into(), cause: cause.to_string() }
    }
}

struct Table {
    rights: Vec<Rights>,
    by_slug: HashMap<Box<str>, usize>,
}

impl Table {
    fn new(modes: Vec<Mode>, is_ceiling: bool) -> Self {
        let by_slug = modes
            .iter()
            .enumerate()
            .map(|(index, mode)| (mode.slug.as_str().into(), index))
            .collect();
        let rights =
            modes.into_iter().enumerate().map(|(index, mode)| Rights::new(mode, index, is_ceiling));
        Self { rights: rights.collect(), by_slug }
    }

    #[inline]
    fn get(&self, slug: &str) -> Option<&Rights> {
        self.rights.get(*self.by_slug.get(slug)?)
    }
}

impl Policy {
    /// Checks every file now. Each matcher is built when a call first needs it.
    pub fn compile(sources: &Sources) -> Result<Self, PolicyError> {
        Self::compile_as(sources.digest(), sources)
    }

    /// For a caller that has the digest of `sources` already.
    pub(crate) fn compile_as(digest: blake3::Hash, sources: &Sources) -> Result<Self, PolicyError> {
        let config::Modes { modes, mut diagnostics } = config::load(&sources.modes)?;
        let ceiling =
            sources.ceiling.as_ref().map(config::load_alone).transpose()?.map(|ceiling| {
                diagnostics.extend(ceiling.diagnostics);
                Table::new(ceiling.modes, true)
            });
        let catalogue = match &sources.tools {
            Some(file) => Catalogue::with_tools_file(&file.text()?)
                .map_err(|cause| PolicyError::file(&file.name, cause))?,
            None => Catalogue::default(),
        };
        Ok(Self {
            revision: digest.into(),
            modes: Table::new(modes, false),
            ceiling,
            ignore_files: sources.ignores.iter().map(IgnoreFile::new).collect::<Result<_, _>>()?,
            catalogue,
            diagnostics,
            ..Self::of_modes(Vec::new())
        })
    }

    /// A policy of these modes alone, for comparing with another.
    pub fn of_modes(modes: Vec<Mode>) -> Self {
        Self {
            revision: Revision::NONE,
            modes: Table::new(modes, false),
            ceiling: None,
            ignore_files: Vec::new(),
            catalogue: Catalogue::default(),
            diagnostics: Vec::new(),
            cache: DecisionCache::new(Caching::Costly),
            hand_offs: handoff::Proofs::default(),
        }
    }

    #[must_use]
    pub fn with_caching(self, caching: Caching) -> Self {
        Self { cache: DecisionCache::new(caching), ..self }
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Warnings, and the faults of disabled modes.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Every mode, disabled ones too.
    pub fn modes(&self) -> &[Rights] {
        &self.modes.rights
    }

    pub(crate) fn ceiling_modes(&self) -> &[Rights] {
        self.ceiling.as_ref().map_or(&[], |ceiling| &ceiling.rights)
    }

    /// A mode, even if it is disabled.
    #[inline]
    pub fn mode(&self, slug: &str) -> Option<&Rights> {
        self.modes.get(slug)
    }

    /// A working mode.
    #[inline]
    pub fn rights(&self, slug: &str) -> Result<&Rights, Box<Finding>> {
        self.modes.get(slug).ok_or_else(|| self.unknown_mode(slug))?.working()
    }

    /// What the operator lets a mode do at most, if there is a ceiling.
    #[inline]
    pub fn ceiling(&self, slug: &str) -> Result<Option<&Rights>, Box<Finding>> {
        let Some(ceiling) = &self.ceiling else { return Ok(None) };
        let rights = ceiling.get(slug).or_else(|| ceiling.get(DEFAULT_CEILING)).ok_or_else(|| {
            let slug = Quoted(slug);
            let message = format!(
                "The operator's ceiling has no mode {slug} and no \"default\", so it grants nothing."
            );
            Finding::deny(Reason::UnknownMode, message)
        })?;
        rights.working().map(Some)
    }

    #[cold]
    fn unknown_mode(&self, slug: &str) -> Box<Finding> {
        if slug.is_empty() {
            return Finding::invalid_call("no mode is named");
        }
        let nearest = nearest(slug, self.modes().iter().map(|rights| rights.mode.slug.as_str()))
            .unwrap_or_default();
        let message =
            format!("There is no mode {}. Did you mean {}?", Quoted(slug), Quoted(nearest));
        Finding::deny(Reason::UnknownMode, message)
    }
}
