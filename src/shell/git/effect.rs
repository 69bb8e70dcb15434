//! What a git command does, as far as its words show. The rest depends on the repository.

/// Stands for a revision that is only known once the command runs. No ref can have this name.
pub const ANY_REVISION: &str = "*";

/// One thing that a git command does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GitEffect {
    /// Such as `git stash pop`.
    pub command: String,
    /// Where git starts, if that is known. Paths in the action count from there.
    pub folder: Option<String>,
    /// It names `FETCH_HEAD`.
    pub uses_fetched: bool,
    pub action: GitAction,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GitAction {
    /// Prints, or copies out, the content of files that it need not name.
    Prints(Printed),
    /// With the revisions here that `FETCH_HEAD` may then stand for.
    Fetches(Vec<String>),
    Pushes,
    /// Overwrites what is described, without a lease.
    ForcesPush(String),
    SetsUp(Setup),
    Stages,
    Commits,
    /// Changes refs or the index in another way, perhaps to point at these revisions.
    Updates(Vec<String>),
    /// Rewrites the work tree by moving through history.
    Moves(Move),
    Discards(Discard),
    AddsWorktree(String),
    RemovesWorktree(String),
}

/// A harmless change to what steers git, which the kernel cannot tell from a harmful one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Setup {
    Settings,
    Repository(String),
    NewSubmodule(String),
    /// Those that the pathspecs match and that are not there yet.
    Submodules(Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Printed {
    pub kind: PrintedKind,
    /// The options that choose which commits or changes are printed.
    pub options: Vec<String>,
    /// The operands before `--`: revisions, and then perhaps paths.
    pub operands: Vec<String>,
    /// The pathspecs after `--`.
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PrintedKind {
    /// As `git diff`.
    Difference,
    /// As `git log --patch`.
    Commits,
    /// All that is tracked, as `git grep`.
    Tracked,
    /// As `git cat-file`.
    Objects,
    Stash,
    /// Any file of any commit.
    #[default]
    Anything,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    /// Brings in nothing that can be named now, as `git rebase --continue`.
    Onward,
    To(String),
    /// `git checkout WORD`, where the word is a revision or else a path to restore.
    ToRevisionOrPath(String),
    /// To a branch that has no files.
    Away,
    Merge(String),
    /// Applies the difference between two revisions.
    Shift {
        from: String,
        to: String,
    },
    /// Applies or reverts commits, or ranges of them.
    Pick(Vec<String>),
    Stash {
        takes: Takes,
        paths: Vec<String>,
    },
    Apply(String),
    Pop(String),
}

/// Which files a stash takes. Each includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Takes {
    Tracked,
    Untracked,
    Ignored,
}

/// `is_saved` says that an earlier part of the command is sure to have kept a copy.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Discard {
    /// Overwrites the tracked files that the pathspecs match, or all if there is none.
    Changes {
        source: Source,
        paths: Vec<String>,
        is_saved: bool,
    },
    /// The arguments are those of `git clean`.
    Untracked {
        arguments: Vec<String>,
        is_saved: bool,
    },
    Stash(String),
    AllStashes,
    Branch(String),
    /// Points a branch, if there is one of that name, at another revision.
    Tip {
        branch: String,
        to: String,
    },
    RemoteBranch {
        remote: String,
        name: String,
    },
    Reflogs,
    Worktree(String),
}

/// Where restored content comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Index,
    Revision(String),
    /// In `git checkout A B`, the first word may be one more path to restore from the index.
    RevisionOrPath(String),
}

impl GitAction {
    pub fn leaves_files(&self) -> bool {
        match self {
            Self::Prints(_)
            | Self::Fetches(_)
            | Self::ForcesPush(_)
            | Self::SetsUp(_)
            | Self::Pushes
            | Self::Stages
            | Self::Commits
            | Self::Updates(_) => true,
            Self::Moves(_)
            | Self::Discards(_)
            | Self::AddsWorktree(_)
            | Self::RemovesWorktree(_) => false,
        }
    }
}
