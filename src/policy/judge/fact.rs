//! What the judge is told: things that a call would do, with every path already resolved.

use super::GitFact;
use crate::call::{Access, HandOff};
use crate::config::Group;
use crate::path::Place;
use crate::policy::Address;
use crate::shell::{Fault, Invocation, Unclear};

#[derive(Clone, Copy)]
pub(crate) enum Fact<'a> {
    /// Uses a group in a way that its limits do not concern.
    Uses(Group),
    /// Uses a group without saying on what.
    UsesBlindly(Group),
    File(FileUse<'a>),
    /// A search of `folder` would read these files and folders, which the modes may not.
    SearchReaches {
        folder: &'a str,
        unreadable: &'a [String],
    },
    /// What a search of `folder` would read could not be found out.
    SearchUnknown {
        folder: &'a str,
        cause: &'a str,
    },
    Mcp {
        server: &'a str,
        tool: Option<&'a str>,
    },
    Browse(&'a Address),
    WebSearch,
    HandOff(HandOff, &'a str),
    /// A shell command as a whole.
    Command(Needs),
    Program(&'a Program<'a>),
    Unclear(&'a Unclear),
    /// The plain part of something unclear names this file.
    Named(FileUse<'a>),
    /// The file at `path` is run as code.
    Code {
        path: &'a str,
        origin: CodeOrigin,
        /// The code, or the command that writes it. Absent if it cannot be seen.
        text: Option<&'a str>,
    },
    /// The rest of a command cannot be followed.
    Unfollowed(Fault),
    /// Changes modes or hooks through modegate itself.
    ChangesPolicy,
    Approves,
    /// The text completes "This call would".
    LosesWork(&'a str),
    /// `command` is such as `git stash pop`.
    Git {
        command: &'a str,
        fact: GitFact<'a>,
    },
    /// The repository's worktrees could not be listed, for this reason.
    CheckoutsUnknown(&'a str),
    /// The call is malformed, or something kept it from being looked into.
    Invalid(&'a dyn std::fmt::Display),
}

/// What a mode must have to run a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    Command,
    /// It is proved to do nothing but read, and the runtime reads through its shell.
    CommandOrRead,
    /// The runtime reads through its shell, but this may do more.
    CommandForMore,
}

/// One program or builtin of a command.
pub(crate) struct Program<'a> {
    pub invocation: &'a Invocation,
    /// The program that starts it, by its place in the command's list.
    pub parent: Option<usize>,
    /// Its own effects only read.
    pub itself_only_reads: bool,
    /// So do its redirects and the programs that it starts.
    pub only_reads: bool,
    pub starts_in_workspace: bool,
}

impl<'a> Program<'a> {
    /// One of which nothing is known but its words.
    pub fn alone(invocation: &'a Invocation) -> Self {
        Self {
            invocation,
            parent: None,
            itself_only_reads: false,
            only_reads: false,
            starts_in_workspace: true,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CodeOrigin {
    File,
    /// A pipe, a device, or something that cannot be told.
    NoFile,
    WrittenByCommand,
    Temporary,
}

/// Something done to one file or folder, under one of its names.
#[derive(Clone, Copy, Debug)]
pub struct FileUse<'a> {
    pub access: Access,
    pub place: Place<'a>,
    pub is_folder: bool,
    /// This name only leads to the file, through a link. `fileRegex` is about the file itself.
    pub is_alias: bool,
    pub purpose: Purpose,
    pub area: Area,
    pub protection: Protection,
    pub standing: Standing,
}

/// How a call comes to touch a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It names the file, to show or change it.
    Named,
    /// It names a folder above the file.
    WithFolder,
    /// It searches a folder above the file.
    Searched,
    /// It reads the file without showing it.
    Consulted,
    /// It is a side of another action, and so needs no group of its own.
    Aside,
}

/// Folders that are open for a reason of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Ordinary,
    Temporary,
    /// `--allow-write`.
    Writable,
    /// `--allow-read`, libraries, and what a runtime leaves for its agent to read.
    Readable,
    /// A runtime's plans, and its agent's memory and scratch files.
    AgentsOwn,
}

/// Whether a file is protected for where it is. Protected names are the judge's own business.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protection {
    None,
    /// A change needs approval.
    Protected,
    /// A change is denied.
    Guarded,
}

/// What the repository says of a file, as far as build products go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Tracked by git, or not looked into.
    Kept,
    Untracked,
    /// Ignored by git, and new or a compiled binary.
    Disposable,
    /// A tool's cache or output, by its name.
    Output,
}

impl<'a> FileUse<'a> {
    /// A file that a call names, and about which nothing is special.
    pub fn new(access: Access, place: Place<'a>) -> Self {
        Self {
            access,
            place,
            is_folder: false,
            is_alias: false,
            purpose: Purpose::Named,
            area: Area::Ordinary,
            protection: Protection::None,
            standing: Standing::Kept,
        }
    }
}
