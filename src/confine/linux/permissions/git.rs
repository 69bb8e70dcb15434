//! What programs may do in git's own folder, and what the installed git may do in the work tree.

use std::{fs, path::Path};

use super::{case::Case, keep, repository::Inside};
use crate::decision::{Decision, Finding, Reason, Verdict};
use crate::path::{Kind, last_name};
use crate::policy::confined::{
    EntryKind, Operation, folder_of,
    git_store::Part,
    git_task::{self, GitTask},
    holds,
};
use crate::policy::{holds_policy, is_protected};
use crate::repository::Standing;

impl Case<'_> {
    /// The path within the workspace's git folder, or that of a repository nested in it.
    pub fn in_git_folder<'p>(&'p self, relative: Option<&'p str>) -> Option<&'p str> {
        let nested = || {
            let relative = relative?;
            let itself = relative.ends_with("/.git") && self.act.kind == EntryKind::Folder;
            relative.split_once("/.git/").map(|(_, inner)| inner).or(itself.then_some(""))
        };
        self.permissions.repository.store_path(self.act.path).or_else(nested)
    }

    pub fn in_store(&self, inner: &str, decision: Decision) -> Decision {
        let is_git = || self.permissions.git_task(self.caller).is_some();
        if self.act.operation == Operation::Read {
            return keep(decision, |finding| finding.reason == Reason::HiddenFile && !is_git());
        }
        // Staging a file must not make it a build product, nor unstaging.
        self.permissions.repository.pin();
        let guarded = keep(decision.clone(), is_guarded);
        let is_removal = matches!(self.act.operation, Operation::Remove | Operation::MoveAway);
        if self.is_fetched_by_build(inner) && (is_removal || is_git()) {
            return guarded;
        }
        if inner.is_empty() && self.act.operation != Operation::Touch {
            return decision.and(self.object(Reason::ProtectedFile, "That is git's own folder."));
        }
        let part = Part::of(inner);
        if part.permits(self.act, is_git) {
            return guarded;
        }
        guarded.and(self.object(Reason::ProtectedFile, part.objection()))
    }

    /// Whether the git folder is that of a checkout among build products.
    fn is_fetched_by_build(&self, inner: &str) -> bool {
        let git_folder =
            self.act.path.strip_suffix(inner).unwrap_or_default().trim_end_matches('/');
        let checkout = folder_of(git_folder);
        let relative = self.session.inside(checkout);
        let place = relative.and_then(|it| Inside::new(Path::new(checkout), checkout, it));
        let standing =
            place.and_then(|it| self.permissions.repository.standing(it, EntryKind::Folder));
        standing == Some(Standing::Output) && self.session.may_be_product(checkout, Kind::Folder)
    }

    /// What is left of a refusal if the caller is the installed git.
    pub fn by_git(
        &self,
        decision: Decision,
        relative: Option<&str>,
        place: Option<Inside<'_>>,
    ) -> Decision {
        let Some(task) = self.permissions.git_task(self.caller) else { return decision };
        let repository = &self.permissions.repository;
        let path = self.act.path;
        let is_tracked = || {
            repository.checked_out.borrow().contains(path)
                || place.and_then(|it| repository.standing(it, self.act.kind))
                    == Some(Standing::Tracked)
        };
        if self.act.operation == Operation::Read {
            let may_read =
                git_task::is_own_input(path) || (task.reads_tracked_files() && is_tracked());
            return if may_read { Decision::default() } else { decision };
        }
        if self.is_worktree_upkeep(&task, &decision) || self.is_approved_push(&task) {
            return keep(decision, is_guarded);
        }
        // Git rewrites a file by removing it and creating it afresh.
        let is_rewrite = matches!(self.act.operation, Operation::Create | Operation::Remove);
        let may_lose_work =
            self.permissions.approved.iter().any(|it| it.reason == Reason::LosesWork);
        let in_tree = relative.or_else(|| repository.in_work_tree(path));
        let Some(in_tree) = in_tree.filter(|in_tree| {
            is_rewrite
                && (may_lose_work || task.rewrites(in_tree, |name| repository.is_branch(name)))
        }) else {
            return decision;
        };
        let is_new = self.act.operation == Operation::Create;
        if is_new && decision.findings().iter().any(|it| it.reason == Reason::HiddenFile) {
            repository.checked_out.borrow_mut().insert(path.to_owned());
        }
        let may_swap = self.permissions.programs.has_approved_swap && task.moves();
        let keeps_policy = holds_policy(in_tree) && !may_swap;
        keep(decision, |finding| match finding.reason {
            _ if keeps_policy || is_guarded(finding) => true,
            Reason::HiddenFile => self.act.kind != EntryKind::Folder && !is_tracked(),
            // Within the workspace, that means another checkout.
            Reason::OutsideWorkspace => relative.is_some(),
            Reason::ProtectedFile => !may_swap && !is_protected(in_tree),
            Reason::GroupNotGranted | Reason::FileRestriction | Reason::GroupRule => false,
            _ => true,
        })
    }

    /// Whoever approves a push approves that it arrives. Git receives it in the store's own folder.
    fn is_approved_push(&self, task: &GitTask) -> bool {
        if *task != GitTask::ReceivesPush || !self.permissions.programs.has_approved_push {
            return false;
        }
        let store = fs::read_link(self.caller.entry("cwd")).unwrap_or_default();
        let inner = self.real.strip_prefix(&store).ok().and_then(Path::to_str);
        store.join("HEAD").is_file()
            && inner.is_some_and(|it| Part::of(it).permits(self.act, || true))
    }

    /// Adding a worktree in or beside the workspace, or removing a clean one.
    fn is_worktree_upkeep(&self, task: &GitTask, decision: &Decision) -> bool {
        let repository = &self.permissions.repository;
        let path = self.act.path;
        if *task == GitTask::RemovesWorktree {
            return self.act.operation == Operation::Remove
                && repository.is_in_other_worktree(path);
        }
        if *task != GitTask::AddsWorktree || self.act.operation != Operation::Create {
            return false;
        }
        let mut made = repository.new_worktrees.borrow_mut();
        let root = self.session.workspace().root().as_str();
        let is_near = holds(root, path)
            || (folder_of(path) == folder_of(root) && !last_name(path).starts_with('.'));
        let is_kept = decision.findings().iter().any(|it| it.reason == Reason::ProtectedFile);
        if made.iter().any(|folder| holds(folder, path)) {
            return true;
        }
        if self.act.makes_folder() && is_near && (!is_kept || path.contains("/worktrees")) {
            made.push(path.to_owned());
            return true;
        }
        // In a mode with `edit`, the judge has let the folder be made.
        last_name(path) == ".git" && self.mark_if_empty(&mut made)
    }

    /// Takes the act's folder for a new worktree if nothing is in it yet.
    fn mark_if_empty(&self, made: &mut Vec<String>) -> bool {
        let folder = folder_of(self.act.path);
        let is_plain = self.session.inside(folder).is_some_and(|it| !is_protected(it));
        let is_empty = is_plain && fs::read_dir(folder).is_ok_and(|mut it| it.next().is_none());
        if is_empty {
            made.push(folder.to_owned());
        }
        is_empty
    }
}

/// Whether a finding is about one of the gate's own files, which nothing excuses.
fn is_guarded(finding: &Finding) -> bool {
    finding.reason == Reason::ProtectedFile && finding.verdict == Verdict::Deny
}
