//! What a git command would do, which only its repository can tell. Git is started only where the
//! answer could draw an objection.

mod losses;
mod moves;
mod printed;
mod setup;
mod worktrees;

use std::{
    path::Path,
    time::{Duration, Instant},
};

use foldhash::HashSet;

use super::{Gather, command::Command};
use crate::call::Access;
use crate::decision::Reason;
use crate::path::{Absolute, Kind, Place, join};
use crate::policy::{Fact, GitFact, Purpose};
use crate::repository::{Checkout, Error, Git, Result};
use crate::shell::Reach;
use crate::shell::git::{GitAction, GitEffect, Move};
use crate::workspace::{LastLink, Resolved};

/// For all that one command asks of git, which walks folders and history. A debug build runs among
/// tests on a busy machine, and must still give the same verdicts.
const MAX_TIME: Duration = Duration::from_secs(if cfg!(debug_assertions) { 60 } else { 5 });
/// A run takes a few milliseconds at least.
const MAX_RUNS: usize = 200;

/// The git commands of one shell command so far. The repository is asked before any of them has
/// run, so what they change must be allowed for.
#[derive(Default)]
pub(super) struct Sequence {
    earlier: Earlier,
    seen: HashSet<(GitEffect, Earlier)>,
    /// Revisions that a ref or the index has been pointed at.
    pointed_at: Vec<String>,
    /// Revisions that `FETCH_HEAD` may stand for.
    fetched: Vec<String>,
    /// The folders of the repositories that are made.
    made: Vec<Absolute>,
    /// Stashes whose changes are now only in the work tree.
    popped: Vec<String>,
    deleted_refs: Vec<String>,
    /// Each worktree that is added, with the checkout that it is added from.
    worktrees: Vec<(Absolute, Checkout)>,
    runners: Vec<Git>,
}

/// What earlier parts may have done.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Earlier {
    fetched: bool,
    staged: bool,
    committed: bool,
    stashed: bool,
    /// Changed refs, the index or the work tree in any other way.
    moved: bool,
    /// The number of revisions and stashes that [`Sequence`] remembers.
    remembered: usize,
}

/// One git command, and where it runs.
struct Step<'s> {
    command: Command<'s>,
    /// Such as `git stash pop`.
    name: &'s str,
    folder: Absolute,
    checkout: Option<Checkout>,
    /// The command itself makes the checkout, so there is nothing in it yet to lose or to swap.
    is_fresh: bool,
    sequence: &'s mut Sequence,
}

impl Sequence {
    /// All runners share the limits of the first.
    fn runner(&mut self, checkout: &Checkout, home: Option<&Path>) -> Result<Git> {
        if let Some(git) = self.runners.iter().find(|git| git.checkout() == checkout) {
            return Ok(git.clone());
        }
        let git = match self.runners.first() {
            Some(first) => first.for_checkout(checkout)?,
            None => Git::new(checkout, home, Instant::now() + MAX_TIME)?.with_max_runs(MAX_RUNS),
        };
        self.runners.push(git.clone());
        Ok(git)
    }

    fn note(&mut self, action: &GitAction) {
        let earlier = &mut self.earlier;
        match action {
            GitAction::Fetches(revisions) => {
                earlier.fetched = true;
                add_new(&mut self.fetched, revisions);
            }
            GitAction::Pushes => earlier.fetched = true,
            GitAction::Stages => earlier.staged = true,
            GitAction::Commits => earlier.committed = true,
            GitAction::Updates(revisions) => {
                earlier.moved = true;
                add_new(&mut self.pointed_at, revisions);
            }
            GitAction::Moves(Move::Stash { .. }) => earlier.stashed = true,
            GitAction::Moves(Move::Pop(stash) | Move::Apply(stash)) => {
                earlier.moved = true;
                add_new(&mut self.popped, std::slice::from_ref(stash));
            }
            GitAction::Moves(_) => earlier.moved = true,
            GitAction::Prints(_)
            | GitAction::ForcesPush(_)
            | GitAction::SetsUp(_)
            | GitAction::Discards(_)
            | GitAction::AddsWorktree(_)
            | GitAction::RemovesWorktree(_) => {}
        }
        earlier.remembered = self.pointed_at.len() + self.popped.len() + self.fetched.len();
    }
}

fn add_new(list: &mut Vec<String>, names: &[String]) {
    for name in names {
        if list.len() <= MAX_RUNS && !list.contains(name) {
            list.push(name.clone());
        }
    }
}

impl Step<'_> {
    /// A path as the command gives it.
    fn path(&self, path: &str) -> String {
        join(&self.folder, path)
    }

    /// A file that git names, from the checkout's root.
    fn file(&self, path: &str) -> Resolved {
        let root = self.checkout.as_ref().map(|checkout| checkout.root.to_string_lossy());
        Resolved::plain(
            Absolute::new(join(root.as_deref().unwrap_or(&self.folder), path)),
            Kind::File,
        )
    }
}

impl Gather<'_> {
    pub(super) fn git(
        &mut self,
        command: Command<'_>,
        effect: &GitEffect,
        sequence: &mut Sequence,
    ) {
        if !sequence.seen.insert((effect.clone(), sequence.earlier)) {
            return;
        }
        if effect.uses_fetched && !matches!(effect.action, GitAction::Prints(_)) {
            add_new(&mut sequence.pointed_at, &sequence.fetched);
        }
        match &effect.action {
            GitAction::Fetches(_) => {}
            GitAction::SetsUp(_) if !self.judge.is_confined() => {}
            GitAction::ForcesPush(to) => self.tell_git(&effect.command, GitFact::ForcesPush(to)),
            _ => {
                let folder = effect.folder.as_ref();
                match folder.and_then(|folder| command.disk.locate(folder, LastLink::Follow)) {
                    Some(found) => self.git_in(command, effect, found.real, sequence),
                    None => self.git_anywhere(effect),
                }
            }
        }
        sequence.note(&effect.action);
    }

    fn git_in(
        &mut self,
        command: Command<'_>,
        effect: &GitEffect,
        folder: Absolute,
        sequence: &mut Sequence,
    ) {
        let name = &effect.command;
        let mut step = Step { command, name, folder, checkout: None, is_fresh: false, sequence };
        let found = find_checkout(&mut step);
        let is_scratch = self.site.is_temporary(&self.layout, &step.file("").real)
            && self.site.is_temporary(&self.layout, &step.folder);
        if is_scratch && !matches!(effect.action, GitAction::AddsWorktree(_) | GitAction::SetsUp(_))
        {
            return;
        }
        let step = &mut step;
        let reason = match &effect.action {
            GitAction::Fetches(_) | GitAction::ForcesPush(_) => None,
            GitAction::SetsUp(setup) => {
                self.set_up(step, setup);
                None
            }
            GitAction::Pushes | GitAction::Stages | GitAction::Commits | GitAction::Updates(_) => {
                // These edit no file, so another repository is none of a mode's business.
                if matches!(self.layout.place(&step.folder), Place::Inside(_)) {
                    self.changes_checkout(step);
                }
                self.tell_git(name, GitFact::ChangesRepository);
                None
            }
            GitAction::Prints(printed) => {
                self.printed(step, printed);
                self.could_print_unreadable().then_some(Reason::HiddenFile)
            }
            GitAction::Moves(how) => {
                self.changes_checkout(step);
                self.tell_git(name, GitFact::ChangesRepository);
                self.moved(step, how);
                Some(Reason::ProtectedFile)
            }
            GitAction::Discards(discard) => {
                self.discarded(step, discard);
                Some(Reason::LosesWork)
            }
            GitAction::AddsWorktree(path) => {
                self.added_worktree(step, path);
                None
            }
            GitAction::RemovesWorktree(path) => {
                self.removed_worktree(step, path);
                None
            }
        };
        if let (Err(cause), Some(reason)) = (found, reason) {
            self.tell_git(name, GitFact::Unknown { reason, cause: &cause.to_string() });
        }
    }

    /// Git starts in a folder that is only known once the command runs.
    fn git_anywhere(&mut self, effect: &GitEffect) {
        const DOES: &str = "runs in a folder that is only known once the command runs";
        let name = &effect.command;
        match effect.action {
            GitAction::Fetches(_) | GitAction::ForcesPush(_) | GitAction::SetsUp(_) => {}
            GitAction::Prints(_) => self.unclear_path(name, DOES, Reach::Reads),
            GitAction::Pushes | GitAction::Stages | GitAction::Commits | GitAction::Updates(_) => {
                self.tell_git(name, GitFact::ChangesRepository);
            }
            GitAction::Moves(_) | GitAction::AddsWorktree(_) | GitAction::RemovesWorktree(_) => {
                self.unclear_path(name, DOES, Reach::Edits);
            }
            GitAction::Discards(_) => {
                self.unclear_path(name, DOES, Reach::Edits);
                let cause = format!("it {DOES}");
                self.tell_git(name, GitFact::Unknown { reason: Reason::LosesWork, cause: &cause });
            }
        }
    }

    fn tell_git(&mut self, command: &str, fact: GitFact<'_>) {
        self.tell(Fact::Git { command, fact });
    }

    /// A checkout outside the workspace, or another than the agent's own, is not its to change.
    fn changes_checkout(&mut self, step: &Step<'_>) {
        let root = self.layout.checkouts.holding(&step.folder).map(|root| root.folder.clone());
        let folder = Resolved::plain(root.unwrap_or_else(|| step.folder.clone()), Kind::Folder);
        let is_own = match self.layout.place(&folder.real) {
            Place::Inside(inside) => !inside.is_in_other_checkout,
            // The workspace may be one folder of its repository.
            Place::Outside(_) => self.is_own_repository(step),
        };
        if !is_own {
            self.entry(Access::MakeFolder, Purpose::Aside, &folder);
        }
    }

    /// Whether git runs in a checkout that holds the workspace, or a worktree of it.
    fn is_own_repository(&self, step: &Step<'_>) -> bool {
        step.checkout.as_ref().is_some_and(|checkout| {
            let workspace = self.site.resolver.root.path();
            matches!(checkout_of(workspace), Ok(Some(own)) if own.common_dir == checkout.common_dir)
        })
    }

    /// Git's answer. There is none without a repository, or once the failure to get one is told.
    fn ask<T>(
        &mut self,
        step: &mut Step<'_>,
        reason: Reason,
        question: impl FnOnce(&Git, &Step<'_>) -> Result<T>,
    ) -> Option<T> {
        let checkout = step.checkout.clone().filter(|_| self.budget.allows_slow_work())?;
        let home = self.site.engine.options().home.as_deref();
        let answer = self.budget.untimed(|| {
            let git = step.sequence.runner(&checkout, home)?;
            // The command may make the folder first.
            let folder = step.folder.as_path();
            let git = if folder.is_dir() { git.in_folder(folder) } else { git };
            question(&git, step)
        });
        let tell = |cause: Error| {
            self.tell_git(step.name, GitFact::Unknown { reason, cause: &cause.to_string() });
        };
        answer.map_err(tell).ok()
    }
}

fn find_checkout(step: &mut Step<'_>) -> Result<()> {
    let mut added = step.sequence.worktrees.iter();
    if let Some((_, origin)) = added.find(|(root, _)| step.folder.is_within(root)) {
        step.checkout = Some(origin.clone());
        step.is_fresh = true;
    } else if !step.folder.as_path().exists()
        && step.command.disk.may_be_unpacked(&step.path(".git"))
    {
        step.is_fresh = true;
    } else {
        step.checkout = checkout_of(step.folder.as_path())?;
    }
    Ok(())
}

/// Git passes over a `.git` folder that has no objects.
fn checkout_of(folder: &Path) -> Result<Option<Checkout>> {
    match Checkout::containing(folder)? {
        Some(found) if matches!(found.common_dir.join("objects").try_exists(), Ok(false)) => {
            found.root.parent().map_or(Ok(None), checkout_of)
        }
        found => Ok(found),
    }
}

/// The arguments of a git command: words, `--`, and pathspecs.
fn arguments(words: &[&str], paths: &[String]) -> Vec<String> {
    words
        .iter()
        .chain(&["--"])
        .map(|word| (*word).to_owned())
        .chain(paths.iter().cloned())
        .collect()
}
