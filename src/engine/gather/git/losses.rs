//! What a git command would destroy that exists nowhere else.

use super::{Earlier, Step, arguments, moves::changed_by_new_refs};
use crate::call::Access;
use crate::decision::Reason;
use crate::engine::gather::Gather;
use crate::path::{Absolute, Kind};
use crate::policy::{GitFact, MAX_NAMED, Purpose};
use crate::repository::{Git, Result, Uncommitted, Untracked};
use crate::shell::Reach;
use crate::shell::git::{Discard, Source};
use crate::text::Quoted;
use crate::workspace::{Next, Resolved};

/// What restoring does. The paths count from the checkout's root.
#[derive(Default)]
struct Restored {
    rewritten: Vec<String>,
    lost: Vec<String>,
}

impl Gather<'_> {
    pub(super) fn discarded(&mut self, step: &mut Step<'_>, discard: &Discard) {
        match discard {
            Discard::Changes { source, paths, is_saved } => {
                self.changes_checkout(step);
                self.restored(step, source, paths, *is_saved);
            }
            Discard::Untracked { arguments, is_saved } => {
                self.changes_checkout(step);
                self.cleaned(step, arguments, *is_saved);
            }
            Discard::Worktree(path) => self.discarded_worktree(step, path),
            Discard::Stash(name) => self.lost(step, "drop a stash", |git, step| {
                let mut files = git.files_in_stash(name)?;
                files.extend(stashed_earlier(git, step)?);
                Ok(files)
            }),
            Discard::AllStashes => self.lost(step, "drop every stash", |git, step| {
                let mut stashes = stashed_earlier(git, step)?;
                if git.commit("refs/stash")?.is_some() {
                    let walk = ["--walk-reflogs", "refs/stash"].map(String::from);
                    stashes.extend(git.subjects(MAX_NAMED + 1, &walk)?);
                }
                Ok(stashes)
            }),
            Discard::Branch(name) => self.deleted_branch(step, name),
            Discard::Tip { branch, to } => self.overwritten_branch(step, branch, to),
            Discard::RemoteBranch { remote, name } => {
                self.deleted_remote_branch(step, remote, name)
            }
            Discard::Reflogs => self.lost(step, "forget commits that no branch has", |git, _| {
                git.subjects(MAX_NAMED + 1, &["--reflog", "--not", "--all"].map(String::from))
            }),
        }
    }

    /// Tells of the loss, if git finds names for it.
    fn lost(
        &mut self,
        step: &mut Step<'_>,
        what: &str,
        names: impl FnOnce(&Git, &Step<'_>) -> Result<Vec<String>>,
    ) {
        if !self.judge.is_trusted() {
            let names = self.ask(step, Reason::LosesWork, names).unwrap_or_default();
            self.tell_loss(step, what, &names);
        }
    }

    fn tell_loss(&mut self, step: &Step<'_>, what: &str, names: &[String]) {
        if !names.is_empty() {
            self.tell_git(step.name, GitFact::Loses { what, names });
        }
    }

    fn deleted_branch(&mut self, step: &mut Step<'_>, name: &str) {
        let branch = format!("refs/heads/{}", if name == "-" { "@{-1}" } else { name });
        step.sequence.deleted_refs.push(branch.clone());
        let what = format!("delete the branch {} with work that is only there", Quoted(name));
        self.lost(step, &what, |git, step| {
            let is_relative = name == "-" || name.starts_with('@');
            let spelled = branch.strip_prefix("refs/heads/").filter(|_| is_relative);
            let tip = git.commit(spelled.unwrap_or(&branch))?;
            // The command may make the branch, and commit to it, first.
            if step.sequence.earlier.committed && tip.is_none() {
                return Ok(paths(git.status(Untracked::Listed, &[])?));
            }
            match tip {
                Some(tip) if is_relative => git.subjects(MAX_NAMED + 1, &[format!("HEAD..{tip}")]),
                Some(tip) => only_in(git, step, &tip, None),
                None => Ok(Vec::new()),
            }
        });
    }

    fn overwritten_branch(&mut self, step: &mut Step<'_>, name: &str, to: &str) {
        let branch = format!("refs/heads/{name}");
        step.sequence.deleted_refs.push(branch.clone());
        let what = format!("overwrite the branch {} with work that is only there", Quoted(name));
        self.lost(step, &what, |git, step| {
            let Some(tip) = git.commit(&branch)? else { return Ok(Vec::new()) };
            // After a move, `HEAD` is no longer where it is now.
            let is_stale =
                step.sequence.earlier.moved && (to.starts_with("HEAD") || to.starts_with('@'));
            only_in(git, step, &tip, git.commit(to)?.filter(|_| !is_stale))
        });
    }

    fn deleted_remote_branch(&mut self, step: &mut Step<'_>, remote: &str, name: &str) {
        let branch = format!("refs/remotes/{remote}/{name}");
        step.sequence.deleted_refs.extend([branch.clone(), format!("refs/remotes/{remote}/HEAD")]);
        let what =
            format!("delete {} from the remote, with work that may be only there", Quoted(name));
        self.lost(step, &what, |git, step| match git.commit(&branch)? {
            // Others rely on a remote's main branch, wherever its commits are.
            _ if ["main", "master"].contains(&name) => Ok(vec![format!("{remote}/{name}")]),
            Some(tip) => only_in(git, step, &tip, None),
            None if git.commit(name)?.is_some() => Ok(Vec::new()),
            None => Ok(vec![format!("{remote}/{name}")]),
        });
    }

    /// Tracked files are overwritten. One that is named by itself is a plain edit, and no loss.
    pub(super) fn restored(
        &mut self,
        step: &mut Step<'_>,
        source: &Source,
        paths: &[String],
        is_saved: bool,
    ) {
        self.tell_git(step.name, GitFact::ChangesRepository);
        let disk = step.command.disk;
        let has_only_files =
            !paths.is_empty() && paths.iter().all(|path| disk.is_file(&step.path(path)));
        let mut paths = paths.to_vec();
        let mut source = source.clone();
        if let Source::RevisionOrPath(word) = source.clone() {
            if self.is_path_to_restore(step, &word) {
                self.rewrite_if_named(step, &word);
                paths.push(word);
                source = Source::Index;
            } else if has_only_files {
                return;
            }
        } else if has_only_files {
            return;
        }
        if step.checkout.is_none() || step.is_fresh {
            return self.rewrites_unnamed(step, &paths);
        }
        let found =
            self.ask(step, Reason::LosesWork, |git, step| restored(git, step, &source, &paths));
        let Some(Restored { rewritten, mut lost }) = found else { return };
        let named: Vec<_> = paths.iter().map(|path| Absolute::new(step.path(path))).collect();
        let is_saved = is_saved && step.sequence.popped.is_empty();
        lost.retain(|path| !is_saved && !named.contains(&step.file(path).real));
        let lost: Vec<_> = lost.iter().map(|path| step.file(path).real.to_string()).collect();
        self.lost_files(step, "discard uncommitted changes", &lost);
        self.swapped(step, &rewritten);
        self.edits(step, Access::Write, rewritten.iter().map(|path| step.file(path)));
    }

    /// There is no repository to say which files a pattern or the whole tree comes to.
    fn rewrites_unnamed(&mut self, step: &Step<'_>, paths: &[String]) {
        let is_judged =
            |path: &String| path.ends_with(char::is_alphanumeric) && !path.contains('*');
        if paths.is_empty() || !paths.iter().all(is_judged) {
            self.unclear_path(step.name, "rewrites files that it does not name", Reach::Edits);
        }
    }

    /// Files that a command changes without naming them are unclear if a mode may not edit one.
    fn edits(
        &mut self,
        step: &Step<'_>,
        access: Access,
        mut files: impl Iterator<Item = Resolved>,
    ) {
        let is_refused = |file: &Resolved| !self.permits(access, Purpose::WithFolder, file);
        if self.judge.minds(Reach::Edits)
            && let Some(file) = self.budget.untimed(|| files.find(is_refused))
        {
            let example = Quoted(self.layout.place(&file.real).name());
            let does = format!("changes files that this mode may not edit, such as {example}");
            self.unclear_path(step.name, &does, Reach::Edits);
        }
    }

    fn cleaned(&mut self, step: &mut Step<'_>, arguments: &[String], is_saved: bool) {
        if step.checkout.is_none() || step.is_fresh {
            return self.rewrites_unnamed(step, &[]);
        }
        if is_saved && step.sequence.popped.is_empty() {
            return;
        }
        let found = self.ask(step, Reason::LosesWork, |git, step| {
            let mut paths: Vec<_> =
                git.cleaned(arguments)?.iter().map(|it| step.path(it)).collect();
            // What is staged or stashed now may be untracked by then.
            if step.sequence.earlier.moved {
                let staged = git.status(Untracked::Skipped, &[])?;
                let added = staged.iter().filter(|entry| entry.staged == 'A');
                paths.extend(added.map(|entry| step.file(&entry.path).real.to_string()));
            }
            for stash in &step.sequence.popped {
                let stashed = git.files_in_stash(stash)?;
                let files = stashed.iter().map(|path| step.file(path).real);
                paths.extend(files.filter(|it| !it.as_path().exists()).map(|it| it.to_string()));
            }
            Ok(paths)
        });
        let files =
            self.lost_files(step, "delete files that are in no commit", &found.unwrap_or_default());
        self.edits(step, Access::Remove, files.into_iter());
    }

    /// Tells of the first few files at these absolute paths that are no build products, and gives
    /// them. A folder's path ends in a slash.
    pub(super) fn lost_files(
        &mut self,
        step: &Step<'_>,
        what: &str,
        paths: &[String],
    ) -> Vec<Resolved> {
        let mut kept = Vec::new();
        let budget = self.budget;
        budget.untimed(|| {
            for path in paths {
                if kept.len() > MAX_NAMED || !budget.allows_entry() {
                    break;
                }
                let kind = if path.ends_with('/') { Kind::Folder } else { Kind::File };
                let found = Resolved::plain(Absolute::new(path), kind);
                if kind == Kind::Folder {
                    self.kept_in_folder(&found, &mut kept);
                } else if !self.is_product(Access::Remove, &found) {
                    kept.push(found);
                }
            }
        });
        let name = |file: &Resolved| self.layout.place(&file.real).name().to_owned();
        self.tell_loss(step, what, &kept.iter().map(name).collect::<Vec<_>>());
        kept
    }

    fn kept_in_folder(&mut self, folder: &Resolved, kept: &mut Vec<Resolved>) {
        if self.is_output(folder) {
            return;
        }
        let walked = self.walk(folder, (), |gather, entry| {
            if entry.is_folder() && !gather.is_output(&entry.resolved) {
                return Next::Enter(entry.resolved, ());
            }
            if !entry.is_folder() && !gather.is_product(Access::Remove, &entry.resolved) {
                kept.push(entry.resolved);
            }
            if kept.len() > MAX_NAMED { Next::Stop } else { Next::GoOn }
        });
        self.or_refuse(walked);
    }
}

fn restored(git: &Git, step: &Step<'_>, source: &Source, within: &[String]) -> Result<Restored> {
    let Earlier { staged, moved, .. } = step.sequence.earlier;
    let mut restored = Restored { rewritten: changed_by_new_refs(git, step)?, lost: Vec::new() };
    let revision = match source {
        Source::Index => None,
        Source::Revision(name) | Source::RevisionOrPath(name) => Some(name.as_str()),
    };
    let is_elsewhere = revision.is_some_and(|name| name != "HEAD");
    if let Some(name) = revision.filter(|_| is_elsewhere) {
        restored.rewritten.extend(git.files_in_diff(&arguments(&["HEAD", name], within))?);
    }
    let takes_new_files = staged && revision.is_some();
    let untracked =
        if takes_new_files || is_elsewhere { Untracked::Listed } else { Untracked::Skipped };
    restored.rewritten.sort_unstable();
    let mut changed = Vec::new();
    for entry in git.status(untracked, within)? {
        // What is staged now may not be by then.
        let takes_staged = revision.is_some() || moved;
        let has_content = |letter: char| !matches!(letter, ' ' | 'D');
        let (is_changed, is_lost) = if entry.is_untracked() {
            let is_hit = takes_new_files || restored.rewritten.binary_search(&entry.path).is_ok();
            (is_hit, is_hit)
        } else {
            (
                entry.unstaged != ' ' || takes_staged,
                has_content(entry.unstaged) || (takes_staged && has_content(entry.staged)),
            )
        };
        if is_lost {
            restored.lost.push(entry.path.clone());
        }
        if is_changed {
            changed.push(entry.path);
        }
    }
    restored.rewritten.extend(changed);
    for stash in &step.sequence.popped {
        restored.lost.extend(git.files_in_stash(stash)?);
    }
    Ok(restored)
}

/// What an earlier `git stash` of the same command has taken.
fn stashed_earlier(git: &Git, step: &Step<'_>) -> Result<Vec<String>> {
    if step.sequence.earlier.stashed {
        Ok(paths(git.status(Untracked::Listed, &[])?))
    } else {
        Ok(Vec::new())
    }
}

/// The first few commits that no ref will reach once those that the command deletes are gone.
/// Those that `kept` reaches stay.
fn only_in(git: &Git, step: &Step<'_>, tip: &str, kept: Option<String>) -> Result<Vec<String>> {
    let mut words = vec![tip.to_owned(), "--not".to_owned(), "--exclude=refs/stash".to_owned()];
    words.extend(step.sequence.deleted_refs.iter().map(|name| format!("--exclude={name}")));
    words.push("--glob=refs/*".to_owned());
    words.extend(kept);
    git.subjects(MAX_NAMED + 1, &words)
}

fn paths(entries: Vec<Uncommitted>) -> Vec<String> {
    entries.into_iter().map(|entry| entry.path).collect()
}
