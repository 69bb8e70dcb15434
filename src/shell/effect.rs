//! The things that a command is seen to do.

use std::hash::{Hash, Hasher};

use crate::call::{Access, SearchFilter};
use crate::config::Group;

/// Paths are absolute, or count from the folder where the command starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Run(Invocation),
    /// Does something besides what the other effects show, so it is not a mere read.
    Act,
    File(Access, String),
    /// Shows names or sizes, but no content.
    Look(String),
    /// May be a file's name, and reads the file if so.
    Mention(String),
    /// Shows content from Git's history, of files that it does not name.
    History,
    Search(Box<Search>),
    Transfer(Transfer),
    /// Rewrites a file, or files that it picks from a folder.
    Rewrite(String),
    /// Adds or deletes files in a folder without naming them.
    Fill(String),
    /// Runs the code in a file, or in files of a folder.
    Execute(String),
    /// Runs a file that the program looks for by itself, such as `Makefile`.
    Load(String),
    /// Changes modes or hooks through modegate itself.
    ChangePolicy,
    /// Cannot be seen through, for this reason.
    Unclear(String),
}

impl Effect {
    /// Whether every file stays as it is, as far as can be seen.
    pub fn leaves_files(&self) -> bool {
        match self {
            Self::File(access, path) => {
                access.group() == Group::Read
                    || matches!(&**path, "/dev/null" | "/dev/stdout" | "/dev/stderr")
            }
            Self::Transfer(_) | Self::Rewrite(_) | Self::Fill(_) | Self::ChangePolicy => false,
            _ => true,
        }
    }

    /// A command with only such effects is proved to do nothing but read.
    pub fn only_reads(&self) -> bool {
        self.leaves_files()
            && !matches!(self, Self::Act | Self::Execute(_) | Self::Load(_) | Self::Unclear(_))
    }
}

/// A simple command, after expansion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    /// The program, then its arguments. They may hold the marks of [`super::value`].
    pub words: Vec<String>,
    /// Started by a launcher such as `npx`, so an `allow` entry for the launcher covers it.
    pub launched: bool,
}

impl Invocation {
    pub(super) fn new(words: &[&str], launched: bool) -> Self {
        Self { words: words.iter().map(|word| (*word).to_owned()).collect(), launched }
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
