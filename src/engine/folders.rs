//! Judges what is done to a whole folder as done to everything in it.

use super::judge::Judge;
use crate::call::Access;
use crate::config::Group;
use crate::decision::{Check, Finding, Verdict, stricter, strictest};
use crate::policy::FileUse;
use crate::workspace::{Kind, Reading, Walk, blocking, join, under};

/// Past this many denials the verdict is certain, and more could only refine its reason.
const ENOUGH_DENIALS: usize = 1_000;

/// The part of a real folder that lies in the workspace, with every name that it goes by there.
pub(super) struct Scope {
    pub absolute: String,
    /// The way from the named folder down to `absolute`. Empty unless that folder holds the workspace.
    pub way_in: String,
    real: String,
    spellings: Vec<String>,
}

impl Scope {
    /// Each name of the entry at `path` under the folder.
    pub fn names(&self, path: &str) -> impl Iterator<Item = (String, bool)> {
        let spellings = self.spellings.iter().map(move |spelling| (join(spelling, path), true));
        [(join(&self.real, path), false)].into_iter().chain(spellings)
    }
}

impl Judge<'_> {
    pub(super) fn scope(&self, folder: &Reading<'_>) -> Option<Scope> {
        let spellings =
            folder.link.iter().chain(&folder.spellings).filter(|name| !name.starts_with('/'));
        let spellings: Vec<_> = spellings.cloned().collect();
        let (absolute, real) = (self.root.absolute(&folder.real), folder.real.to_string());
        if !real.starts_with('/')
            || !spellings.is_empty() && under(&real, self.root.as_str()).is_none()
        {
            return Some(Scope { absolute, way_in: String::new(), real, spellings });
        }
        let way_in = under(&real, self.root.as_str())?.into();
        Some(Scope {
            absolute: self.root.as_str().into(),
            way_in,
            real: String::new(),
            spellings: Vec::new(),
        })
    }

    /// Adds to the decision on a folder itself those on everything in it.
    pub(super) fn with_contents(
        &self,
        itself: Check,
        access: Access,
        folder: &Reading<'_>,
    ) -> Check {
        let Some(scope) = self.scope(folder).filter(|_| !is_denied(&itself)) else { return itself };
        // Deleting a hidden folder needs approval anyway, so only a limit could make its contents matter.
        let may_skip = access == Access::Remove
            && !self.rights.iter().any(|rights| rights.limits(Group::Edit));
        let skips =
            |name: &str| may_skip && !name.starts_with('/') && self.policy.hides(name, true);
        if skips(&scope.real) {
            return itself;
        }
        let contents = self.over_entries(&scope.absolute, |path, is_folder| {
            let each_name = scope.names(path).map(|(name, is_spelling)| {
                self.name(FileUse {
                    access,
                    path: &name,
                    is_folder,
                    is_spelling,
                    goes_with_folder: true,
                })
            });
            (strictest(each_name), is_folder && skips(&join(&scope.real, path)))
        });
        stricter(itself, contents)
    }

    /// Judges the edits that `from`, a file or a whole folder, makes when it lands at exactly `to`.
    pub(super) fn arrival(&self, base: &str, from: &str, to: &str) -> Check {
        let sources = self.root.resolve(base, from, false).map_err(Finding::invalid_call)?;
        strictest(sources.iter().map(|source| {
            if source.kind != Kind::Folder {
                // A rename replaces a link; a copy writes through it. Both ends of it must pass.
                return self.file(Access::Write, base, to);
            }
            let contents =
                self.over_entries(&self.root.absolute(&source.real), |path, is_folder| {
                    let access = if is_folder { Access::MakeFolder } else { Access::Write };
                    (self.file(access, base, &join(to, path)), false)
                });
            stricter(self.file(Access::MakeFolder, base, to), contents)
        }))
    }

    /// `judge` also says whether to skip what a folder holds.
    fn over_entries(&self, folder: &str, judge: impl Fn(&str, bool) -> (Check, bool)) -> Check {
        blocking(|| {
            let (mut walk, mut worst, mut denials) = (Walk::all(folder, self.walked), Ok(()), 0);
            while let Some(entry) = walk.next().filter(|_| denials < ENOUGH_DENIALS) {
                let entry = entry.map_err(Finding::invalid_call)?;
                let (decision, skip) = judge(&entry.path, entry.is_folder);
                if skip {
                    walk.skip_folder(&entry.path);
                }
                denials += usize::from(is_denied(&decision));
                worst = stricter(worst, decision);
            }
            worst
        })
    }
}

fn is_denied(decision: &Check) -> bool {
    decision.as_ref().is_err_and(|objection| objection.verdict == Verdict::Deny)
}
