//! The compiled permission table, and the verdict that it gives on each action. No I/O.

mod cache;
mod compare;
pub mod confined;
mod handoff;
mod hidden;
mod judge;
mod libraries;
mod network;
mod protected;
mod rights;
mod secrets;
mod sources;
mod table;

pub use compare::Example;
pub(crate) use compare::{Gap, Side};
pub use hidden::{Hidden, HidingLine};
pub(crate) use judge::{Actor, CodeOrigin, Fact, Judge, MAX_EXCLUDED, Needs, Program, Programs};
pub use judge::{Area, FileUse, Protection, Purpose, Standing};
pub(crate) use judge::{GitFact, MAX_NAMED, holds_policy};
pub(crate) use libraries::{LIBRARY_FOLDERS, holds_packages};
pub(crate) use network::Address;
pub(crate) use protected::is_protected;
pub use rights::Rights;
pub(crate) use secrets::is_secret;
pub use sources::{Sources, TextFile, WorktreeFiles};

use self::{cache::MatchCache, hidden::IgnoreFile, table::Tables};
use crate::call::Catalogue;
use crate::config::{Diagnostic, Mode, Refused};
use crate::decision::{Finding, Revision};
use crate::text::Plain;

/// Everything that decides a call, apart from the files that the call touches. Immutable, and equal
/// for equal [`Sources`], so workspaces can share one.
pub struct Policy {
    revision: Revision,
    tables: Tables,
    ignore_files: Vec<IgnoreFile>,
    catalogue: Catalogue,
    cache: MatchCache,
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

impl Policy {
    /// Checks every file now. Each matcher is built when a call first needs it.
    pub fn compile(sources: &Sources) -> Result<Self, PolicyError> {
        Self::compile_as(sources.digest(), sources)
    }

    /// For a caller that has the digest of `sources` already.
    pub(crate) fn compile_as(digest: blake3::Hash, sources: &Sources) -> Result<Self, PolicyError> {
        let tables = Tables::compile(sources)?;
        let catalogue = match &sources.tools {
            Some(file) => Catalogue::with_tools_file(&file.text()?)
                .map_err(|cause| PolicyError::file(&file.name, cause))?,
            None => Catalogue::default(),
        };
        Ok(Self {
            revision: digest.into(),
            tables,
            ignore_files: IgnoreFile::all(sources)?,
            catalogue,
            ..Self::of_modes(Vec::new())
        })
    }

    /// A policy of these modes alone, for comparing with another.
    pub fn of_modes(modes: Vec<Mode>) -> Self {
        Self {
            revision: Revision::NONE,
            tables: Tables::of_modes(modes),
            ignore_files: Vec::new(),
            catalogue: Catalogue::default(),
            cache: MatchCache::new(),
            hand_offs: handoff::Proofs::default(),
        }
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// Warnings, and the faults of disabled modes.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.tables.diagnostics
    }

    /// The slug that the project's modes file names as `defaultMode`.
    pub fn default_mode(&self) -> Option<&str> {
        self.tables.default_mode.as_deref()
    }

    /// Every mode, disabled ones too.
    pub fn modes(&self) -> &[Rights] {
        self.tables.own.rows()
    }

    /// The modes of the ceilings, and a worktree's own.
    pub(crate) fn bounding_modes(&self) -> impl Iterator<Item = &Rights> {
        self.tables.bounding_rows()
    }

    /// A mode, even if it is disabled.
    pub fn mode(&self, slug: &str) -> Option<&Rights> {
        self.tables.own.get(slug)
    }

    /// A working mode.
    pub fn rights(&self, slug: &str) -> Result<&Rights, Box<Finding>> {
        self.mode(slug).ok_or_else(|| self.tables.unknown_mode(slug))?.working()
    }

    /// What a call in this mode must pass besides: each ceiling, and a worktree's version of it.
    pub fn bounds(&self, slug: &str) -> Result<Vec<&Rights>, Box<Finding>> {
        self.tables.bounds(slug)
    }
}
