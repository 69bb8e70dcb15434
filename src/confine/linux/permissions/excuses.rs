//! Asks the judge about one act, and then sets aside the findings that do not hold for a program.

use std::{fs, os::unix::fs::FileTypeExt, path::Path};

use super::super::caller::Caller;
use super::{Permissions, keep, repository::Inside};
use crate::decision::{Decision, Finding, Reason, Verdict};
use crate::engine::Session;
use crate::path::Kind;
use crate::path::last_name;
use crate::policy::confined::{
    Act, EntryKind, Operation, folder_of,
    git_store::Part,
    git_task::{self, GitTask},
    holds,
};
use crate::repository::Standing;
use crate::text::Quoted;

/// One act, under the modes of one run.
pub struct Case<'a> {
    pub permissions: &'a Permissions<'a>,
    pub session: &'a Session<'a>,
    pub caller: &'a Caller<'a>,
    pub act: Act<'a>,
    /// The act's path, byte for byte.
    pub real: &'a Path,
}

impl Case<'_> {
    pub fn decide(&self) -> Decision {
        let Act { operation, path, .. } = self.act;
        if let Some(decision) = self.in_credential_store() {
            return decision;
        }
        let relative = self.session.inside(path);
        if operation == Operation::Read && relative.is_none() {
            return self.read_outside();
        }
        let place = relative.and_then(|relative| Inside::new(self.real, path, relative));
        if let Some(place) =
            place.filter(|_| operation != Operation::Read && last_name(path) == ".gitignore")
        {
            self.permissions.repository.pin_rules_at(place);
        }
        if relative == Some("")
            && matches!(operation, Operation::Remove | Operation::MoveAway | Operation::Replace)
        {
            return self.object(Reason::ProtectedFile, "That is the workspace itself.");
        }
        let decision = self.session.file(self.act.access(), path, self.kind());
        if decision.is_allowed() && relative.is_some() {
            return decision;
        }
        if let Some(inner) = self.in_git_folder(relative) {
            return self.in_store(inner, decision);
        }
        let decision = match place {
            Some(place) if self.is_product(place) => Decision::default(),
            Some(_) => decision,
            None => self.write_outside(decision),
        };
        if decision.is_allowed() { decision } else { self.by_git(decision, relative, place) }
    }

    fn kind(&self) -> Kind {
        match (self.act.kind, self.act.operation) {
            (EntryKind::Folder, _) => Kind::Folder,
            (EntryKind::File | EntryKind::Symlink, Operation::Create) => Kind::Missing,
            (EntryKind::File | EntryKind::Symlink, _) => Kind::File,
        }
    }

    /// A finding that a person can approve.
    fn object(&self, reason: Reason, cause: &str) -> Decision {
        let path = self.session.inside(self.act.path).unwrap_or(self.act.path);
        Finding::ask(reason, cause).on(path).into()
    }

    fn in_credential_store(&self) -> Option<Decision> {
        let (store, place, inner) = self.permissions.places.store_of(self.act.path)?;
        let owner = self.permissions.owner(self.caller);
        if owner.is_some_and(|owner| store.opens_to(owner, self.act.operation, inner)) {
            return Some(Decision::default());
        }
        let readers = match store.owners {
            [] => "no confined program may use".to_owned(),
            owners => format!(
                "only the installed {} may use, and none may reconfigure",
                owners.join(", ")
            ),
        };
        let cause = format!("{} is a credential store, which {readers}.", Quoted(place));
        Some(self.object(Reason::OutsideWorkspace, &cause))
    }

    fn read_outside(&self) -> Decision {
        let is_disk = |file: fs::Metadata| file.file_type().is_block_device();
        if holds("/dev", self.act.path) && fs::metadata(self.real).is_ok_and(is_disk) {
            return self
                .object(Reason::OutsideWorkspace, "It is a disk, which holds hidden files too.");
        }
        Decision::default()
    }

    fn write_outside(&self, decision: Decision) -> Decision {
        let is_own_setting =
            self.act.operation == Operation::Write && self.caller.owns(self.act.path);
        let open = self.permissions.places.open();
        if is_own_setting || open.permit(self.act) {
            keep(decision, |finding| finding.reason == Reason::ProtectedFile)
        } else if decision.is_allowed() {
            let cause = "Outside the workspace, programs may change only the temporary folder, tools' caches and what --allow-write names, and may not replace those folders or a device.";
            self.object(Reason::OutsideWorkspace, cause)
        } else {
            decision
        }
    }

    fn is_product(&self, place: Inside<'_>) -> bool {
        let repository = &self.permissions.repository;
        if !self.session.may_be_product(self.act.path, self.kind()) {
            return false;
        }
        match repository.standing(place, self.act.kind) {
            None | Some(Standing::Tracked) => false,
            Some(Standing::Output | Standing::Binary) => true,
            Some(Standing::New) => {
                if self.act.operation == Operation::Create {
                    repository.note_created(place);
                }
                true
            }
            Some(Standing::Ignored | Standing::Untracked) => {
                self.session.names_as_product(self.act.path, self.kind())
            }
        }
    }

    /// The path within the workspace's git folder, or that of a repository nested in it.
    fn in_git_folder<'p>(&'p self, relative: Option<&'p str>) -> Option<&'p str> {
        let nested = || {
            let relative = relative?;
            let itself = relative.ends_with("/.git") && self.act.kind == EntryKind::Folder;
            relative.split_once("/.git/").map(|(_, inner)| inner).or(itself.then_some(""))
        };
        self.permissions.repository.store_path(self.act.path).or_else(nested)
    }

    fn in_store(&self, inner: &str, decision: Decision) -> Decision {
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
    fn by_git(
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
        if self.is_worktree_upkeep(&task, &decision) {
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
        let steers = git_task::steers_the_gate(in_tree);
        keep(decision, |finding| match finding.reason {
            _ if steers || is_guarded(finding) => true,
            Reason::HiddenFile => self.act.kind != EntryKind::Folder && !is_tracked(),
            // Within the workspace, that means another checkout.
            Reason::OutsideWorkspace => relative.is_some(),
            Reason::ProtectedFile => !crate::policy::is_protected(in_tree),
            Reason::GroupNotGranted | Reason::FileRestriction | Reason::GroupRule => false,
            _ => true,
        })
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
        let is_protected = decision.findings().iter().any(|it| it.reason == Reason::ProtectedFile);
        if made.iter().any(|folder| holds(folder, path)) {
            return true;
        }
        if self.act.makes_folder() && is_near && (!is_protected || path.contains("/worktrees")) {
            made.push(path.to_owned());
            return true;
        }
        // In a mode with `edit`, the judge has let the folder be made.
        last_name(path) == ".git" && self.mark_if_empty(&mut made)
    }

    /// Takes the act's folder for a new worktree if nothing is in it yet.
    fn mark_if_empty(&self, made: &mut Vec<String>) -> bool {
        let folder = folder_of(self.act.path);
        let is_plain =
            self.session.inside(folder).is_some_and(|it| !crate::policy::is_protected(it));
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
