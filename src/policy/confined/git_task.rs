//! What a running git is doing, as far as that gives it rights in the work tree.

use crate::path::last_name;
use crate::shell::git::moves_through_history;

/// These read tracked files to compare or store them.
const COMPARISONS: [&str; 8] =
    ["add", "commit", "describe", "ls-files", "reset", "rm", "status", "update-index"];

/// With one of these, a diff shows no content.
const SUMMARIES: [&str; 6] =
    ["--name-only", "--name-status", "--numstat", "--quiet", "--shortstat", "--stat"];

/// With one of these, a checkout restores files.
const RESTORING: [&str; 6] = ["--no-overlay", "--our", "--overl", "--pat", "--the", "--pathspec"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GitTask {
    MovesThroughHistory,
    /// `git checkout WORD`, where the word is a revision or else a path to restore.
    ChecksOut(String),
    AddsWorktree,
    /// Without `--force`, so git has found it clean.
    RemovesWorktree,
    /// The far end of a push to a repository on this machine.
    ReceivesPush,
    /// Reads tracked files, and prints nothing from them.
    Compares,
    Other,
}

/// Git's subcommand and its arguments, unless an option points git at another repository.
pub fn subcommand<'a>(words: &'a [&'a str]) -> Option<(&'a str, &'a [&'a str])> {
    let (program, mut rest) = words.split_first()?;
    if let Some(name) = last_name(program).strip_prefix("git-") {
        return Some((name, rest));
    }
    loop {
        rest = match rest {
            ["-C" | "-c" | "--config-env" | "--namespace" | "--attr-source", _, rest @ ..] => rest,
            [word, ..] if word.starts_with("--git-dir") || word.starts_with("--work-tree") => {
                return None;
            }
            [word, rest @ ..] if word.starts_with('-') => rest,
            [name, rest @ ..] => return Some((name, rest)),
            [] => return None,
        };
    }
}

impl GitTask {
    pub fn of(words: &[&str]) -> Self {
        let Some((name, arguments)) = subcommand(words) else { return Self::Other };
        match (name, arguments) {
            ("checkout", _) => Self::of_checkout(arguments),
            ("stash", ["show" | "list", ..]) => Self::Other,
            ("stash", _) if prints_content(arguments) => Self::Other,
            ("receive-pack", _) => Self::ReceivesPush,
            ("worktree", ["add", ..]) => Self::AddsWorktree,
            ("worktree", ["remove", path]) if !path.starts_with('-') => Self::RemovesWorktree,
            ("diff" | "diff-files" | "diff-index", _) => {
                let is_summary = |word: &&str| SUMMARIES.contains(word);
                let is_plain = |word: &&str| {
                    !word.starts_with('-') || ["--", "--cached", "--exit-code", "-z"].contains(word)
                };
                let only_sums_up = arguments.iter().any(is_summary)
                    && arguments.iter().all(|word| is_summary(word) || is_plain(word));
                if only_sums_up { Self::Compares } else { Self::Other }
            }
            _ if moves_through_history(name) => Self::MovesThroughHistory,
            _ if COMPARISONS.contains(&name) && !prints_content(arguments) => Self::Compares,
            _ => Self::Other,
        }
    }

    fn of_checkout(arguments: &[&str]) -> Self {
        let mut operands = Vec::new();
        let mut is_revision = false;
        let mut words = arguments.iter().copied();
        while let Some(word) = words.next() {
            if word == "--" {
                if words.next().is_some() {
                    return Self::Compares;
                }
                is_revision = true;
            } else if letters(word).contains(['p', '2', '3'])
                || RESTORING.iter().any(|option| word.starts_with(option))
            {
                return Self::Other;
            } else if word == "--orphan" || letters(word).ends_with(['b', 'B']) {
                words.next();
                is_revision = true;
            } else if word == "-" || !word.starts_with('-') {
                operands.push(word);
            }
        }
        match operands.as_slice() {
            // With `--force`, it discards changes and moves nowhere.
            [] if !is_revision => Self::Compares,
            [word] if !is_revision => Self::ChecksOut((*word).to_owned()),
            [] | [_] => Self::MovesThroughHistory,
            _ => Self::Compares,
        }
    }

    pub fn moves(&self) -> bool {
        matches!(self, Self::MovesThroughHistory | Self::ChecksOut(_))
    }

    pub fn reads_tracked_files(&self) -> bool {
        !matches!(self, Self::ReceivesPush | Self::Other)
    }

    /// `is_branch` says whether a word names a local branch, which git prefers to a path.
    pub fn rewrites(&self, path: &str, is_branch: impl FnOnce(&str) -> bool) -> bool {
        match self {
            Self::MovesThroughHistory => true,
            Self::ChecksOut(word) => !may_name(word, path) || is_branch(word),
            Self::AddsWorktree
            | Self::RemovesWorktree
            | Self::ReceivesPush
            | Self::Compares
            | Self::Other => false,
        }
    }
}

/// Whether git reads a file to do any work at all.
pub fn is_own_input(path: &str) -> bool {
    [".git", ".gitattributes", ".gitignore", ".gitmodules", ".mailmap"].contains(&last_name(path))
}

/// The letters of a cluster of short options, up to one that takes a value.
fn letters(word: &str) -> &str {
    let cluster = word.strip_prefix('-').filter(|rest| !rest.starts_with('-')).unwrap_or_default();
    cluster.split_inclusive(['b', 'B', 'm', 'F']).next().unwrap_or_default()
}

fn prints_content(arguments: &[&str]) -> bool {
    let long = ["--verb", "--patc", "--inter"];
    let mut words = arguments.iter().copied();
    while let Some(word) = words.next() {
        let letters = letters(word);
        if letters.contains(['v', 'p']) || long.iter().any(|start| word.starts_with(start)) {
            return true;
        }
        // A message may start with a dash.
        if word == "--message" || (letters.ends_with('m') && word.len() == letters.len() + 1) {
            words.next();
        }
    }
    false
}

/// Whether `word`, taken as a pathspec from some folder, could cover `path`.
fn may_name(word: &str, path: &str) -> bool {
    let is_pattern = word.starts_with([':', '/', '.']) || word.contains(['*', '?', '[', '\\']);
    let names: Vec<_> = word.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
    is_pattern
        || word.contains("..")
        || names.is_empty()
        || format!("/{path}/").contains(&format!("/{}/", names.join("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrites(command: &str) -> bool {
        let words: Vec<_> = command.split(' ').collect();
        GitTask::of(&words).rewrites("/w/src/a.rs", |word| word == "main")
    }

    #[test]
    fn moving_through_history_rewrites_the_work_tree() {
        for command in [
            "git checkout -q topic",
            "git checkout -qb src origin/src",
            "git checkout -",
            "git checkout origin/src",
            "git checkout src --",
            "git -C . -c a=b pull --rebase",
            "/usr/lib/git-core/git-merge x",
            "git stash push -m wip",
        ] {
            assert!(rewrites(command), "{command}");
        }
    }

    #[test]
    fn restoring_and_patching_do_not() {
        for command in [
            "git checkout topic -- src",
            "git checkout topic src",
            "git checkout src/",
            "git checkout a.rs",
            "git checkout .",
            "git checkout -f",
            "git checkout src/./a.rs",
            "git checkout *.rs",
            "git checkout -p topic",
            "git checkout topic --pathspec-from-file=f",
            "git --git-dir=/tmp/x checkout topic",
            "git -c checkout apply",
            "git stash show --output=src/a.rs",
            "git reset --hard",
        ] {
            assert!(!rewrites(command), "{command}");
        }
    }
}
