//! Adding and removing linked worktrees.

use std::{path::Path, sync::Arc};

use super::Step;
use crate::call::Access;
use crate::decision::Reason;
use crate::engine::gather::Gather;
use crate::path::{Absolute, Kind, Place, under};
use crate::policy::{Protection, Purpose, is_protected};
use crate::repository::{Checkout, Git, Result};
use crate::shell::Reach;
use crate::workspace::{LastLink, Resolved};

impl Gather<'_> {
    pub(super) fn added_worktree(&mut self, step: &mut Step<'_>, path: &str) {
        let path = step.path(path);
        let found = step.command.disk.locate(&path, LastLink::Follow).map(|found| found.real);
        let origin = step.checkout.clone().filter(|_| self.is_own_repository(step));
        let (Some(root), Some(origin)) = (found, origin) else {
            return self.fill(step.command, &path);
        };
        if !self.is_place_for_worktree(&root, &origin) {
            let example = Resolved::plain(root.child("file"), Kind::File);
            if !self.permits(Access::Write, Purpose::Named, &example) {
                self.unclear_path(
                    &path,
                    "is in a folder that this mode may not edit",
                    Reach::Edits,
                );
            }
            self.touched(step.command, Access::MakeFolder, Purpose::Aside, &path);
        }
        // Git refuses a folder that holds anything, and then that is still what it was.
        if !self.site.resolver.disk.names(&root).is_ok_and(|names| names.is_empty()) {
            return;
        }
        let workspace = self.site.resolver.root.path();
        let own = Checkout::containing(workspace).ok().flatten();
        let subfolder = own.and_then(|own| Some(workspace.strip_prefix(own.root).ok()?.to_owned()));
        let inside = root.as_path().join(subfolder.unwrap_or_default());
        Arc::make_mut(&mut self.layout.checkouts).add(Absolute::new(inside.to_string_lossy()));
        step.sequence.worktrees.push((root, origin));
    }

    /// Whether it is a new folder at the top of a checkout or beside one, or is among worktrees there.
    fn is_place_for_worktree(&self, root: &Absolute, origin: &Checkout) -> bool {
        if self.site.protected.of_tree(root) != Protection::None {
            return false;
        }
        if self.site.is_temporary(&self.layout, root) {
            return true;
        }
        let family = origin.family().unwrap_or_default();
        let is_inside = matches!(self.layout.place(root), Place::Inside(_));
        let folders = family.iter().flat_map(|checkout| {
            [Some(checkout.root.as_path()), checkout.root.parent().filter(|_| !is_inside)]
        });
        let mut folders = folders.flatten().chain([self.site.resolver.root.path()]);
        folders.any(|folder| {
            let way = folder.to_str().and_then(|folder| under(folder, root));
            way.is_some_and(|way| is_way_to_worktree(folder, way))
        })
    }

    pub(super) fn removed_worktree(&mut self, step: &Step<'_>, path: &str) {
        // Git removes only a worktree of its own repository, and without force only a clean one.
        if !self.is_own_repository(step) {
            self.touched(step.command, Access::Remove, Purpose::Named, &step.path(path));
        }
    }

    pub(super) fn discarded_worktree(&mut self, step: &mut Step<'_>, path: &str) {
        let found = step.command.disk.locate(&step.path(path), LastLink::Follow);
        let uncommitted = |git: &Git, _: &Step<'_>| -> Result<Vec<String>> {
            // A worktree may also be named by the end of its path.
            let is_meant = |checkout: &&Checkout| {
                let is_at_path =
                    found.as_ref().is_some_and(|it| it.real.as_path() == checkout.root);
                checkout.is_linked() && (is_at_path || checkout.root.ends_with(path))
            };
            let mut paths = Vec::new();
            for checkout in git.checkout().family()?.iter().filter(is_meant) {
                let entries = git.for_checkout(checkout)?.status_with_submodules()?;
                let kept = entries.iter().filter(|it| it.staged != 'D' && it.unstaged != 'D');
                paths.extend(kept.map(|it| checkout.root.join(&it.path).display().to_string()));
            }
            Ok(paths)
        };
        let paths = self.ask(step, Reason::LosesWork, uncommitted).unwrap_or_default();
        self.lost_files(step, "delete a worktree with uncommitted changes", &paths);
    }
}

fn is_way_to_worktree(folder: &Path, way: &str) -> bool {
    let is_for_worktrees = |name: &str| name.to_ascii_lowercase().contains("worktree");
    let mut names = way.split('/');
    let first = names.next().unwrap_or_default();
    if [".wt", ".trees"].contains(&first) {
        return true;
    }
    // Programs load what is in a dot folder. `.claude/worktrees/NAME` is the exception.
    if is_protected(first) || (first.starts_with('.') && !is_for_worktrees(first)) {
        return !first.eq_ignore_ascii_case(".git") && names.next().is_some_and(is_for_worktrees);
    }
    !first.is_empty() && (is_for_worktrees(first) || !folder.join(first).exists())
}
