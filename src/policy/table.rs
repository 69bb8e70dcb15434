//! The modes of a policy, and the modes of the ceilings and worktrees that bound them.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Rights, Sources};
use crate::config::{self, Diagnostic, Mode, Modes, Refused, Source, USUAL_MODE};
use crate::decision::{Finding, Reason};
use crate::text::{Plain, Quoted, nearest};

/// A ceiling's mode for every slug that it does not name.
const DEFAULT_CEILING: &str = "default";

#[derive(Default)]
pub(super) struct Table {
    rows: Vec<Rights>,
    by_slug: HashMap<Box<str>, usize>,
}

impl Table {
    pub fn get(&self, slug: &str) -> Option<&Rights> {
        self.rows.get(*self.by_slug.get(slug)?)
    }

    pub fn rows(&self) -> &[Rights] {
        &self.rows
    }
}

struct Ceiling {
    file: Arc<str>,
    table: Table,
}

#[derive(PartialEq)]
enum Kind {
    Workspace,
    Ceiling,
}

#[derive(Default)]
pub(super) struct Tables {
    pub own: Table,
    ceilings: Vec<Ceiling>,
    worktrees: Vec<Table>,
    /// The modes in `own` that only a worktree defines.
    adopted: HashSet<String>,
    pub default_mode: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// Rows are numbered through all tables, so that a number names one.
    row_count: usize,
}

impl Tables {
    pub fn of_modes(modes: Vec<Mode>) -> Self {
        let mut tables = Self::default();
        tables.own = tables.table(modes, Kind::Workspace);
        tables
    }

    pub fn compile(sources: &Sources) -> Result<Self, Refused> {
        let mut tables = Self::default();
        let mut own = tables.checked(config::load(&sources.modes)?, sources);
        let has_project_modes =
            sources.modes.iter().any(|file| file.layer.source() == Source::Project);
        let mut worktrees = Vec::new();
        for files in &sources.worktrees {
            let mut worktree = tables.checked(config::load_without_builtin(&files.modes)?, sources);
            for mode in &mut worktree.modes {
                mode.keep_exemptions_of(own.get(&mode.slug).or_else(|| own.get(USUAL_MODE)));
            }
            if !has_project_modes {
                tables.adopt(&mut worktree, &mut own, sources);
            }
            worktrees.push(worktree.modes);
        }
        tables.default_mode = own.default_mode.map(|slug| slug.value);
        tables.own = tables.table(own.modes, Kind::Workspace);
        for modes in worktrees {
            let table = tables.table(modes, Kind::Workspace);
            tables.worktrees.push(table);
        }
        for file in &sources.ceilings {
            let ceiling = tables.checked(config::load_alone(file)?, sources);
            let table = tables.table(ceiling.modes, Kind::Ceiling);
            tables.ceilings.push(Ceiling { file: Arc::clone(&file.name), table });
        }
        Ok(tables)
    }

    fn checked(&mut self, mut modes: Modes, sources: &Sources) -> Modes {
        modes.refuse_absolute_paths(&sources.absolute_paths);
        self.diagnostics.append(&mut modes.diagnostics);
        modes
    }

    /// Lets the branch that brings a project its first modes use them. Each is then held to the
    /// usual mode, so it still widens nothing.
    fn adopt(&mut self, worktree: &mut Modes, own: &mut Modes, sources: &Sources) {
        let known: HashSet<_> = own.modes.iter().map(|mode| mode.slug.clone()).collect();
        for mode in worktree.modes.extract_if(.., |mode| !known.contains(&mode.slug)) {
            self.adopted.insert(mode.slug.clone());
            own.modes.push(mode);
        }
        let is_unlimited = sources.ceilings.is_empty()
            && own.get(USUAL_MODE).is_some_and(|mode| mode.source == Source::Builtin);
        if own.default_mode.is_none() {
            let default = worktree.default_mode.take();
            own.default_mode = default.filter(|slug| is_unlimited || !known.contains(&slug.value));
        }
    }

    fn table(&mut self, modes: Vec<Mode>, kind: Kind) -> Table {
        let mut table = Table::default();
        for mode in modes {
            table.by_slug.insert(mode.slug.as_str().into(), table.rows.len());
            table.rows.push(Rights::new(mode, self.row_count, kind == Kind::Ceiling));
            self.row_count += 1;
        }
        table
    }

    pub fn bounding_rows(&self) -> impl Iterator<Item = &Rights> {
        let ceilings = self.ceilings.iter().map(|ceiling| &ceiling.table);
        ceilings.chain(&self.worktrees).flat_map(Table::rows)
    }

    pub fn bounds(&self, slug: &str) -> Result<Vec<&Rights>, Box<Finding>> {
        let mut rows = Vec::new();
        for Ceiling { file, table } in &self.ceilings {
            let Some(row) = table.get(slug).or_else(|| table.get(DEFAULT_CEILING)) else {
                let cause = format!(
                    "The operator's ceiling {} has no mode {} and no \"default\", so it grants nothing.",
                    Plain(file),
                    Quoted(slug)
                );
                let advice = "Ask a person to add one of the two there.";
                return Err(Finding::deny(Reason::UnknownMode, cause).advise(advice));
            };
            rows.push(row);
        }
        rows.extend(self.worktrees.iter().filter_map(|table| table.get(slug)));
        if self.adopted.contains(slug) {
            rows.extend(self.own.get(USUAL_MODE));
            rows.extend(self.ceilings.iter().filter_map(|ceiling| ceiling.table.get(USUAL_MODE)));
        }
        rows.into_iter().map(Rights::working).collect()
    }

    pub fn unknown_mode(&self, slug: &str) -> Box<Finding> {
        if slug.is_empty() {
            return Finding::invalid_call("no mode is named");
        }
        let advice = if self.worktrees.iter().any(|table| table.get(slug).is_some()) {
            "Only this worktree defines it, and a worktree cannot add rights. \
             Ask a person to add it to the main checkout's modes file."
                .into()
        } else {
            let known = self.own.rows.iter().map(|row| row.mode.slug.as_str());
            format!("Did you mean {}?", Quoted(nearest(slug, known).unwrap_or_default()))
        };
        Finding::deny(Reason::UnknownMode, format!("There is no mode {}.", Quoted(slug)))
            .advise(&advice)
    }
}
