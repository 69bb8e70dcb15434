//! The files that a move through history would change, as far as they hold policy.

use super::{Step, arguments};
use crate::decision::Reason;
use crate::engine::gather::Gather;
use crate::path::Place;
use crate::policy::{GitFact, Protection, holds_policy};
use crate::repository::{Git, Result, Untracked};
use crate::shell::git::{ANY_REVISION, Move, Source, Takes};

impl Gather<'_> {
    pub(super) fn moved(&mut self, step: &mut Step<'_>, how: &Move) {
        if let Move::ToRevisionOrPath(word) = how
            && self.is_path_to_restore(step, word)
        {
            self.rewrite_if_named(step, word);
            return self.restored(step, &Source::Index, std::slice::from_ref(word), false);
        }
        if step.is_fresh || (*how == Move::Onward && step.sequence.pointed_at.is_empty()) {
            return;
        }
        let changed = self.ask(step, Reason::ProtectedFile, |git, step| {
            Ok([changed_by(git, how)?, changed_by_new_refs(git, step)?].concat())
        });
        let swapped = self.holding_policy(step, &changed.unwrap_or_default());
        let is_computed = step.sequence.pointed_at.iter().any(|name| name == ANY_REVISION);
        if !swapped.is_empty() {
            let is_sure = !is_computed && !is_anywhere(how);
            let fact = if is_sure { GitFact::SwapsPolicy } else { GitFact::MaySwapPolicy };
            self.tell_git(step.name, fact(&swapped));
        }
    }

    /// Which files the whole tree or a magic pathspec comes to is for the repository to tell.
    pub(super) fn rewrite_if_named(&mut self, step: &Step<'_>, word: &str) {
        if !word.starts_with(':') && word.split('/').any(|name| !matches!(name, "" | "." | "..")) {
            self.rewrite(step.command, &step.path(word));
        }
    }

    /// Git prefers a revision to a path, but the command may delete that revision first.
    pub(super) fn is_path_to_restore(&mut self, step: &mut Step<'_>, word: &str) -> bool {
        let is_there = step.command.disk.exists(&step.path(word));
        if step.checkout.is_none() || (is_there && !step.sequence.deleted_refs.is_empty()) {
            return is_there;
        }
        let is_path = |git: &Git, _: &Step<'_>| {
            Ok(git.commit(word)?.is_none()
                && !git.tracked_files(None, &[word.to_owned()])?.is_empty())
        };
        self.ask(step, Reason::ProtectedFile, is_path).unwrap_or(is_there)
    }

    /// Tells of those among the changed files that hold policy.
    pub(super) fn swapped(&mut self, step: &Step<'_>, changed: &[String]) {
        let swapped = self.holding_policy(step, changed);
        if !swapped.is_empty() {
            self.tell_git(step.name, GitFact::SwapsPolicy(&swapped));
        }
    }

    fn holding_policy(&self, step: &Step<'_>, changed: &[String]) -> Vec<String> {
        let mut swapped = Vec::new();
        self.budget.untimed(|| {
            for path in changed {
                let file = step.file(path);
                let place = self.layout.place(&file.real);
                let is_named = matches!(place, Place::Inside(inside) if holds_policy(inside.path));
                let is_loaded = self.site.protected.of_entry(&file.real) != Protection::None
                    && !path.ends_with(".md");
                if is_named || is_loaded {
                    swapped.push(place.name().to_owned());
                }
            }
        });
        swapped.sort_unstable();
        swapped.dedup();
        swapped
    }
}

/// Whether a revision of the move is only known once the command runs.
fn is_anywhere(how: &Move) -> bool {
    match how {
        Move::To(name) | Move::Merge(name) | Move::Apply(name) | Move::Pop(name) => {
            name == ANY_REVISION
        }
        Move::Shift { from, to } => from == ANY_REVISION || to == ANY_REVISION,
        Move::Pick(commits) => commits.iter().any(|name| name == ANY_REVISION),
        Move::Onward | Move::ToRevisionOrPath(_) | Move::Away | Move::Stash { .. } => false,
    }
}

/// The files that differ between `HEAD` and any commit that it lacks, or also any that it has.
fn changed_anywhere(git: &Git, may_go_back: bool) -> Result<Vec<String>> {
    let mut words = vec!["--all", "--root", "--diff-merges=combined"];
    if git.commit("HEAD")?.is_none() {
        return git.files_in_log(&arguments(&words, &[]));
    }
    words.push("^HEAD");
    let mut changed = git.files_in_log(&arguments(&words, &[]))?;
    if may_go_back {
        changed.extend(git.files_in_log(&arguments(&["--min-parents=1", "HEAD"], &[]))?);
    }
    Ok(changed)
}

/// A revision that is not there yet changes nothing that can be known.
fn changed_by(git: &Git, how: &Move) -> Result<Vec<String>> {
    match how {
        Move::Onward => Ok(Vec::new()),
        Move::To(_) | Move::Shift { .. } if is_anywhere(how) => changed_anywhere(git, true),
        _ if is_anywhere(how) => changed_anywhere(git, false),
        Move::To(name) | Move::ToRevisionOrPath(name) => {
            let mut changed = Vec::new();
            for commit in checked_out(git, name)? {
                changed.extend(changed_from_head(git, &commit)?);
            }
            Ok(changed)
        }
        Move::Away => git.tracked_files(None, &[":/".to_owned()]),
        Move::Merge(name) => {
            let Some(theirs) = git.commit(name)? else { return Ok(Vec::new()) };
            let mut changed = changed_from_head(git, &theirs)?;
            if !changed.is_empty()
                && let Some(ours) = git.commit("HEAD")?
                && let Some(base) = git.merge_base(&ours, &theirs)?
            {
                let incoming = git.files_in_diff(&arguments(&[&base, &theirs], &[]))?;
                changed.retain(|path| incoming.binary_search(path).is_ok());
            }
            Ok(changed)
        }
        Move::Shift { from, to } => git.files_in_diff(&arguments(&[from, to], &[])),
        Move::Pick(commits) => {
            let options = ["--no-walk", "--root", "--diff-merges=separate"].into_iter();
            let words: Vec<_> = options.chain(commits.iter().map(String::as_str)).collect();
            git.files_in_log(&arguments(&words, &[]))
        }
        Move::Stash { takes, paths } => {
            let untracked = match takes {
                Takes::Tracked => Untracked::Skipped,
                Takes::Untracked => Untracked::Listed,
                Takes::Ignored => Untracked::WithIgnored,
            };
            Ok(git.status(untracked, paths)?.into_iter().map(|entry| entry.path).collect())
        }
        Move::Apply(stash) | Move::Pop(stash) => git.files_in_stash(stash),
    }
}

/// After `git branch new other`, checking out `new` is checking out `other`.
pub(super) fn changed_by_new_refs(git: &Git, step: &Step<'_>) -> Result<Vec<String>> {
    let mut changed = Vec::new();
    for name in &step.sequence.pointed_at {
        if name == ANY_REVISION {
            changed.extend(changed_anywhere(git, true)?);
        } else if let Some(commit) = git.commit(name)? {
            changed.extend(changed_from_head(git, &commit)?);
        }
    }
    Ok(changed)
}

/// The commit that a name stands for, or else those of the remote branches of that name.
fn checked_out(git: &Git, name: &str) -> Result<Vec<String>> {
    // `A...B` is where the two part.
    if let Some((one, other)) = name.split_once("...") {
        let commit = |end: &str| git.commit(if end.is_empty() { "HEAD" } else { end });
        let Some((one, other)) = commit(one)?.zip(commit(other)?) else { return Ok(Vec::new()) };
        return Ok(Vec::from_iter(git.merge_base(&one, &other)?));
    }
    match git.commit(name)? {
        Some(commit) => Ok(vec![commit]),
        None => git.refs(&format!("refs/remotes/*/{name}")),
    }
}

fn changed_from_head(git: &Git, commit: &str) -> Result<Vec<String>> {
    match git.commit("HEAD")? {
        Some(head) => git.files_in_diff(&arguments(&[&head, commit], &[])),
        None => git.tracked_files(Some(commit), &[":/".to_owned()]),
    }
}
