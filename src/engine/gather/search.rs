//! The files that a content search would read, and the mode may not.

use foldhash::HashSet;

use super::Gather;
use crate::call::{Access, SearchFilter};
use crate::path::{Absolute, Kind, Place, join, last_name};
use crate::policy::{Actor, Fact, MAX_EXCLUDED, Purpose, is_secret};
use crate::workspace::{LastLink, Next, Resolved, Skipped, Visited};

/// Compiled globs take hundreds of times the room of their text.
const MAX_GLOB_BYTES: usize = 32 << 10;

/// One walk of a searched folder.
struct Search<'f> {
    filter: &'f SearchFilter,
    top: &'f Resolved,
    /// The globs pick secrets by name, which shows them as surely as `cat` does.
    picks_secrets: bool,
    /// Nothing objects to `top`, so no finding covers what lies behind a link in it.
    is_top_permitted: bool,
    /// Relative to `top`. A folder ends in a slash.
    unreadable: Vec<String>,
    /// The links to folders that have been followed.
    followed: HashSet<Absolute>,
    failure: Option<String>,
}

/// What a search knows in one folder.
struct Within<'f> {
    skipped: Skipped<'f>,
    /// The way to the outermost folder above that may itself not be read.
    closed_folder: Option<String>,
}

impl Gather<'_> {
    pub(super) fn search(
        &mut self,
        purpose: Purpose,
        base: &str,
        path: &str,
        filter: &SearchFilter,
    ) {
        if filter.globs.iter().map(|glob| glob.len() + 1).sum::<usize>() > MAX_GLOB_BYTES {
            let cause =
                format!("a search's globs are past the limit of {} KiB", MAX_GLOB_BYTES >> 10);
            return self.tell(Fact::Invalid(&cause));
        }
        let picks_secrets =
            purpose == Purpose::Named && filter.globs.iter().any(|glob| names_secret(glob));
        for top in self.meanings(base, path, LastLink::Follow) {
            let access = if top.kind == Kind::File { Access::Read } else { Access::List };
            let is_permitted = self.entry(access, purpose, &top);
            let is_checked_later = self.call.filters_results || self.judge.is_confined();
            let could_leak = self.could_be_unreadable_below(&top)
                || (filter.follows_links && (is_permitted || self.reaches_workspace(&top)));
            if top.kind == Kind::Folder
                && (picks_secrets || (could_leak && !is_checked_later))
                && !self.is_denied(access, &top)
            {
                for glob_base in self.glob_bases(&top, base, filter) {
                    let search = Search {
                        filter,
                        top: &top,
                        picks_secrets,
                        is_top_permitted: is_permitted,
                        unreadable: Vec::new(),
                        followed: HashSet::default(),
                        failure: None,
                    };
                    self.search_folder(path, search, &glob_base);
                }
            }
        }
    }

    /// Where globs count from: a command's from its own folder, as ripgrep's do, and a tool's from
    /// the searched one.
    fn glob_bases(&mut self, top: &Resolved, cwd: &str, filter: &SearchFilter) -> Vec<Absolute> {
        let mut bases = Vec::new();
        if self.judge.actor == Actor::Tool {
            bases.push(top.real.clone());
        }
        if self.judge.actor != Actor::Tool || filter.globs_from_cwd_too {
            bases.extend(self.meanings(cwd, ".", LastLink::Follow).into_iter().map(|cwd| cwd.real));
        }
        bases.dedup();
        bases
    }

    fn could_be_unreadable_below(&self, folder: &Resolved) -> bool {
        let could_be = |name: &Absolute| match self.layout.place(name) {
            Place::Inside(inside) => self.judge.may_be_unreadable_below(inside.path),
            Place::Outside(_) => false,
        };
        folder.other_names().chain([&folder.real]).any(could_be)
            || (self.layout.checkouts.any_below(&folder.real)
                && self.judge.may_be_unreadable_below(""))
    }

    fn search_folder(&mut self, folder: &str, mut search: Search<'_>, glob_base: &str) {
        if !self.budget.allows_slow_work() {
            return;
        }
        let Search { filter, top, .. } = search;
        match Skipped::new(filter, glob_base, &top.real) {
            Ok(skipped) => {
                let within = Within { skipped, closed_folder: None };
                let walked = self
                    .walk(top, within, |gather, entry| gather.searched_entry(&mut search, entry));
                search.failure = search.failure.or(walked.err().map(|cause| cause.to_string()));
            }
            Err(cause) => search.failure = Some(cause.to_string()),
        }
        search.failure = search.failure.or_else(|| self.budget.forgive_size());
        if let Some(cause) = &search.failure {
            self.tell(Fact::SearchUnknown { folder, cause });
        } else if !search.unreadable.is_empty() {
            self.tell(Fact::SearchReaches { folder, unreadable: &search.unreadable });
        }
    }

    fn searched_entry<'f>(
        &mut self,
        search: &mut Search<'f>,
        entry: Visited<'_, Within<'f>>,
    ) -> Next<Within<'f>> {
        let within = &entry.parent.state;
        let is_reported =
            within.closed_folder.as_ref().is_some_and(|way| search.unreadable.contains(way));
        if is_reported || (entry.is_link && !search.filter.follows_links) {
            return Next::GoOn;
        }
        let mut target = None;
        if entry.is_link {
            match self.site.resolver.follow(&entry.resolved.real, LastLink::Follow) {
                // A link that leads nowhere, or in a circle, shows nothing.
                Ok(found) if found.kind == Kind::Missing && !found.real.is_within("/proc") => {
                    return Next::GoOn;
                }
                Err(crate::path::PathError::LinkLoop(_)) => return Next::GoOn,
                Ok(mut found) => {
                    found.aliases.extend_from_slice(&entry.resolved.aliases);
                    target = Some(found);
                }
                Err(cause) => return search.fail(cause),
            }
        }
        let file = target.as_ref().unwrap_or(&entry.resolved);
        let is_folder = file.kind == Kind::Folder;
        // Outside, an objection to the searched folder itself covers all that is not in the workspace.
        let leaves_open_folder =
            search.is_top_permitted && (entry.is_link || within.closed_folder.is_some());
        let is_readable = if leaves_open_folder && !self.reaches_workspace(file) {
            self.permits(Access::Read, Purpose::Searched, file)
        } else {
            !self.reaches_workspace(file) || self.is_readable(file)
        };
        let is_picked = search.picks_secrets && is_secret(entry.name);
        if is_readable && !is_folder && !is_picked {
            return Next::GoOn;
        }
        let way = entry.way();
        let spelled = join(&search.top.real, &way);
        // Tools that search hidden files still keep out of git's own.
        let is_gits = entry.name == ".git"
            && search.filter.skips_git_ignored
            && self.judge.actor == Actor::Tool;
        if (is_folder && is_gits) || within.skipped.skips(&spelled, is_folder) {
            return Next::GoOn;
        }
        if is_readable && !is_folder {
            self.entry(Access::Read, Purpose::Aside, file);
            return Next::GoOn;
        }
        if !is_folder {
            search.unreadable.push(within.closed_folder.clone().unwrap_or(way));
            return if search.unreadable.len() > MAX_EXCLUDED { Next::Stop } else { Next::GoOn };
        }
        // Meeting a link for the second time means going in a circle.
        let is_circle = entry.is_link && !search.followed.insert(entry.resolved.real.clone());
        let sees_all = search.filter.follows_links || search.picks_secrets;
        if is_circle || !(sees_all || self.could_be_unreadable_below(file)) {
            return Next::GoOn;
        }
        let closed_folder =
            within.closed_folder.clone().or_else(|| (!is_readable).then(|| way + "/"));
        match within.skipped.inside(spelled.as_ref()) {
            Ok(skipped) => Next::Enter(file.clone(), Within { skipped, closed_folder }),
            Err(cause) => search.fail(cause),
        }
    }

    /// A folder above the workspace has been objected to already, as the searched one.
    fn is_readable(&self, file: &Resolved) -> bool {
        let is_on_the_way = file.link.is_none()
            && file.aliases.is_empty()
            && matches!(self.layout.place(&file.real), Place::Outside(_));
        is_on_the_way || self.permits(Access::Read, Purpose::Searched, file)
    }
}

fn names_secret(glob: &str) -> bool {
    !glob.starts_with('!') && is_secret(&last_name(glob).replace('*', ""))
}

impl Search<'_> {
    fn fail<State>(&mut self, cause: impl ToString) -> Next<State> {
        self.failure = Some(cause.to_string());
        Next::Stop
    }
}
