//! What programs may change in git's own folder.

use super::{Act, Operation};
use crate::path::last_name;

/// Whatever is in or under these runs code or steers git.
const STEERING: [&str; 8] =
    ["branches", "commondir", "config", "config.worktree", "gitdir", "hooks", "info", "remotes"];

/// Without these, commits or staged work are lost.
const HISTORY: [&str; 7] = ["head", "index", "logs", "objects", "packed-refs", "refs", "reftable"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Steering,
    /// Says where a linked worktree is, and how it is set up.
    WorktreeSetup,
    History,
    /// Locks, messages, and the state of a merge or rebase.
    Scratch,
}

impl Part {
    /// `inner` counts from the git folder.
    pub fn of(inner: &str) -> Self {
        let inner = inner.to_ascii_lowercase();
        match inner.split_once('/') {
            Some(("worktrees", rest)) => {
                match rest.split_once('/').map(|(_, own)| Self::at_top(own)) {
                    Some(Self::Steering | Self::WorktreeSetup) => Self::WorktreeSetup,
                    Some(part) => part,
                    None => Self::History,
                }
            }
            // A submodule's name may hold slashes, so its git folder could start at any depth.
            Some(("modules", rest)) => {
                let starts = rest.match_indices('/').filter_map(|(at, _)| rest.get(at + 1..));
                let parts: Vec<_> = starts.map(Self::in_submodule).collect();
                let mut strictest_first = [Self::Steering, Self::History].into_iter();
                strictest_first.find(|part| parts.contains(part)).unwrap_or(Self::Scratch)
            }
            _ => Self::at_top(&inner),
        }
    }

    /// `remotes` and `info` are also folders under `refs` and `objects`.
    fn in_submodule(inner: &str) -> Self {
        let is_ambiguous = inner.starts_with("remotes")
            || ["info/commit-graph", "info/packs"].iter().any(|start| inner.starts_with(start));
        if is_ambiguous { Self::Scratch } else { Self::at_top(inner) }
    }

    fn at_top(inner: &str) -> Self {
        let top = inner.split('/').next().unwrap_or_default();
        let name = last_name(inner);
        if inner == "info" || inner.starts_with("info/refs") {
            Self::Scratch
        } else if STEERING.contains(&top) || inner.ends_with("objects/info/alternates") {
            Self::Steering
        } else if name.ends_with(".lock") || name.starts_with("tmp_") {
            Self::Scratch
        } else if inner.is_empty() || HISTORY.contains(&top) {
            Self::History
        } else {
            Self::Scratch
        }
    }

    /// Libraries such as libgit2 add to history and replace refs, as git does. Only git prunes it,
    /// so that `rm -rf .git` loses nothing.
    pub fn permits(self, act: Act<'_>, is_git: impl FnOnce() -> bool) -> bool {
        use Operation::{Alter, Create, Link, MoveAway, Read, Remove, Replace, Touch, Write};
        // A link could stand in for a folder that holds hooks or settings.
        if act.places_link() {
            return false;
        }
        match (self, act.operation) {
            (_, Read) | (Self::Scratch, _) | (Self::History, Create | Replace | Touch) => true,
            (Self::History, Write) if act.path.contains("/logs/") => true,
            (Self::History, Write | Alter | Link | Remove | MoveAway) => is_git(),
            (Self::WorktreeSetup, Remove) => is_git(),
            (Self::WorktreeSetup, _) => {
                matches!(last_name(act.path), "commondir" | "gitdir") && is_git()
            }
            (Self::Steering, _) => false,
        }
    }

    /// Why an act that is not permitted is refused.
    pub fn objection(self) -> &'static str {
        match self {
            Self::Steering | Self::WorktreeSetup => {
                "It steers git or runs code. Programs may use the rest of git's folder, and set a branch's upstream."
            }
            Self::History | Self::Scratch => {
                "Only the installed git may overwrite or delete history, and git's folder takes no links."
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_steers_is_told_from_what_only_shares_its_name() {
        let parts = [
            ("hooks/pre-commit", Part::Steering),
            ("HOOKS/pre-commit.lock", Part::Steering),
            ("info/exclude", Part::Steering),
            ("objects/info/alternates", Part::Steering),
            ("modules/libs/a/config", Part::Steering),
            ("modules/refs/hooks/x", Part::Steering),
            ("worktrees/a/config.worktree", Part::WorktreeSetup),
            ("worktrees/config/index", Part::History),
            ("refs/heads/config", Part::History),
            ("refs/heads/hooks/x", Part::History),
            ("modules/a/refs/remotes/origin/main", Part::History),
            ("config.lock", Part::Scratch),
            ("info/refs", Part::Scratch),
            ("COMMIT_EDITMSG", Part::Scratch),
        ];
        for (path, part) in parts {
            assert_eq!(Part::of(path), part, "{path}");
        }
    }
}
