//! The things that a command is seen to do.

use std::hash::{Hash, Hasher};

use super::Invocation;
use super::git::{GitAction, GitEffect};
use crate::call::{Access, SearchFilter};
use crate::config::Group;

/// Paths are fully known. They are absolute, or count from the folder where the command starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Starts a program or builtin. The effects up to the matching [`Self::Exit`] are its own, and
    /// may include further programs. Those of redirects and assignments lie outside.
    Run(Invocation),
    Exit,
    /// Does something besides what the other effects show, so it is not a mere read.
    Act,
    File(Access, String),
    /// Reads a file without showing it, as `source` and `wc` do.
    Consult(String),
    /// Shows names or sizes, but no content.
    Look(String),
    /// May be a file's name, and reads the file if so.
    Mention(String),
    Git(Box<GitEffect>),
    Search(Box<Search>),
    Transfer(Transfer),
    /// Rewrites a file, or the files that it picks from a folder or by a glob of its own.
    Rewrite(String),
    /// Adds or deletes files in a folder without naming them.
    Fill(String),
    /// Runs the code in a file, or in files of a folder.
    Execute(String),
    /// Runs a file that the program looks for by itself, such as `Makefile`.
    Load(String),
    /// Changes modes or hooks through modegate itself.
    ChangePolicy,
    /// Answers a request for approval, or opens the console, where it could.
    Approve,
    /// May destroy what cannot be had back. The text completes "This command would".
    LosesWork(String),
    Unclear(Unclear),
}

/// Something in a command that cannot be seen through.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unclear {
    pub why: String,
    pub reach: Reach,
    /// What is plain in it: the inline code, or the known pieces of a computed path with blanks
    /// between them. It is searched for hidden and protected names, and for listed commands.
    pub text: String,
    /// What to do instead, as a sentence. Empty for the usual advice for its reach.
    pub advice: &'static str,
}

/// The most that something unclear could do, and so which limits it could break.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    Reads,
    Edits,
    /// Runs code, all of which is in [`Unclear::text`].
    Code,
    /// Runs code or programs that cannot be seen at all.
    Anything,
}

impl Effect {
    /// Whether every file stays as it is, as far as can be seen.
    pub fn leaves_files(&self) -> bool {
        match self {
            Self::File(access, path) => {
                access.group() == Group::Read
                    || matches!(&**path, "/dev/null" | "/dev/stdout" | "/dev/stderr")
            }
            Self::Git(git) => git.action.leaves_files(),
            Self::Transfer(_) | Self::Rewrite(_) | Self::Fill(_) | Self::ChangePolicy => false,
            Self::Run(_)
            | Self::Exit
            | Self::Act
            | Self::Consult(_)
            | Self::Look(_)
            | Self::Mention(_)
            | Self::Search(_)
            | Self::Execute(_)
            | Self::Load(_)
            | Self::Approve
            | Self::LosesWork(_)
            | Self::Unclear(_) => true,
        }
    }

    /// A command with only such effects is proved to do nothing but read.
    pub fn only_reads(&self) -> bool {
        match self {
            Self::File(..) => self.leaves_files(),
            Self::Git(git) => matches!(git.action, GitAction::Prints(_)),
            Self::Run(_)
            | Self::Exit
            | Self::Consult(_)
            | Self::Look(_)
            | Self::Mention(_)
            | Self::Search(_) => true,
            Self::Act
            | Self::Transfer(_)
            | Self::Rewrite(_)
            | Self::Fill(_)
            | Self::Execute(_)
            | Self::Load(_)
            | Self::ChangePolicy
            | Self::Approve
            | Self::LosesWork(_)
            | Self::Unclear(_) => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Search {
    /// Where `path` and the filter's globs count from.
    pub folder: String,
    pub path: String,
    pub filter: SearchFilter,
}

impl Hash for Search {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.folder, &self.path, &self.filter.globs).hash(state);
    }
}

/// One file or folder that is copied, moved or linked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Transfer {
    pub kind: TransferKind,
    /// For a symbolic link, its text, which counts from the link's folder.
    pub from: String,
    pub to: String,
    pub landing: Landing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TransferKind {
    Copy,
    /// Copies folders too, and links as links.
    CopyTree,
    Move,
    HardLink,
    SymbolicLink,
}

/// Where a transfer lands, given its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Landing {
    At,
    Inside,
    InsideIfFolder,
    /// Not inside a link to a folder.
    InsideIfRealFolder,
    /// Inside if the destination or the source is a folder.
    InsideIfEither,
}
