//! Keeps a content search from returning text that the mode may not read.

use super::{folders::Scope, judge::Judge};
use crate::call::{Access, SearchFilter};
use crate::config::Group;
use crate::decision::{Check, Finding, Reason, Verdict, stricter, strictest};
use crate::policy::FileUse;
use crate::text::Quoted;
use crate::workspace::{Kind, Walk, WalkError, blocking, join};

/// With more to leave out than this, the search is better aimed at another folder.
const MAX_EXCLUDED: usize = 100;

const MAX_SHOWN: usize = 8;

impl Judge<'_> {
    pub(super) fn search(&self, base: &str, path: &str, filter: &SearchFilter) -> Check {
        let readings = self.root.resolve(base, path, true).map_err(Finding::invalid_call)?;
        if readings.iter().all(|reading| reading.kind == Kind::File) {
            return self.file(Access::Read, base, path);
        }
        let could_leak = filter.follows_links
            || self.policy.hides_anything()
            || self.rights.iter().any(|rights| rights.limits(Group::Read));
        strictest(readings.iter().map(|reading| {
            let itself = self.reading(Access::Read, reading, reading.kind != Kind::File);
            let is_denied =
                itself.as_ref().is_err_and(|objection| objection.verdict == Verdict::Deny);
            let needs_walk = could_leak
                && !is_denied
                && !self.call.filters_results
                && reading.kind == Kind::Folder;
            let Some(scope) = self.scope(reading).filter(|_| needs_walk) else { return itself };
            let by_each_base = self.glob_bases(&scope, base, filter).map(|glob_base| {
                leak(path, blocking(|| self.unreadable_files(&scope, filter, &glob_base)))
            });
            stricter(itself, strictest(by_each_base))
        }))
    }

    /// Where globs count from: a command's from its own folder, as ripgrep's do, and a tool's from the searched one.
    fn glob_bases(
        &self,
        scope: &Scope,
        cwd: &str,
        filter: &SearchFilter,
    ) -> impl Iterator<Item = String> {
        let searched =
            scope.absolute.strip_suffix(&scope.way_in).unwrap_or(&scope.absolute).to_owned();
        let cwd = self.root.resolve(cwd, ".", true).ok();
        let cwd = cwd.and_then(|readings| Some(self.root.absolute(&readings.first()?.real)));
        let (first, second) = match cwd {
            Some(cwd) if self.by_command => (cwd, None),
            cwd => {
                (searched.clone(), cwd.filter(|cwd| filter.globs_from_cwd_too && *cwd != searched))
            }
        };
        [first].into_iter().chain(second)
    }

    /// What the search would read and may not, relative to the searched folder.
    fn unreadable_files(
        &self,
        scope: &Scope,
        filter: &SearchFilter,
        glob_base: &str,
    ) -> Result<Vec<String>, WalkError> {
        let mut walk = Walk::searched(&scope.absolute, filter, glob_base, self.walked)?;
        let mut found = Vec::new();
        while let Some(entry) = walk.next().filter(|_| found.len() <= MAX_EXCLUDED) {
            let entry = entry?;
            if entry.is_folder {
                // Tools that search hidden files still keep out of git's own.
                if filter.skips_git_ignored
                    && !self.by_command
                    && entry.path.rsplit('/').next() == Some(".git")
                {
                    walk.skip_folder(&entry.path);
                }
                continue;
            }
            let may_read = match filter.follows_links {
                true => self.file(Access::Read, &scope.absolute, &join(".", &entry.path)).is_ok(),
                false => entry.is_link || self.may_read(scope, &entry.path, false),
            };
            if may_read {
                continue;
            }
            let mut folders =
                entry.path.match_indices('/').map(|(slash, _)| entry.path.split_at(slash).0);
            match folders.find(|folder| !self.may_read(scope, folder, true)) {
                Some(folder) => {
                    found.push(join(&scope.way_in, folder) + "/");
                    walk.skip_folder(folder);
                }
                None => found.push(join(&scope.way_in, &entry.path)),
            }
        }
        Ok(found)
    }

    fn may_read(&self, scope: &Scope, path: &str, is_folder: bool) -> bool {
        scope.names(path).filter(|(name, _)| !name.starts_with('/')).all(|(name, is_spelling)| {
            let file = self.in_checkout(FileUse {
                is_folder,
                is_spelling,
                ..FileUse::new(Access::Read, &name)
            });
            self.rights.iter().all(|rights| self.policy.permits(rights, file))
        })
    }
}

fn leak(folder: &str, unreadable: Result<Vec<String>, WalkError>) -> Check {
    let folder = Quoted(folder);
    let unreadable = match unreadable {
        Ok(unreadable) if unreadable.is_empty() => return Ok(()),
        Ok(unreadable) => unreadable,
        Err(cause) => {
            let message = format!(
                "A search of {folder} cannot be checked for hidden files: {cause}. Search a narrower folder."
            );
            return Err(Finding::ask(Reason::HiddenFile, message));
        }
    };
    let shown: Vec<_> =
        unreadable.iter().take(MAX_SHOWN).map(|path| Quoted(path).to_string()).collect();
    let more = if unreadable.len() > MAX_SHOWN { " and more" } else { "" };
    let message = format!(
        "A search of {folder} would read {}{more}, which this mode may not. Leave that out with the search's own \
         glob or exclude option (`!NAME`, `--exclude`, `--exclude-dir`), or search a narrower folder.",
        shown.join(", ")
    );
    let mut objection = Finding::ask(Reason::HiddenFile, message);
    if unreadable.len() <= MAX_EXCLUDED {
        objection.exclude = unreadable;
    }
    Err(objection)
}
