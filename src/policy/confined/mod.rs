//! What a confined program may do besides what its mode may. No I/O: `confine` gathers the facts.

pub mod credentials;
pub mod git_config;
pub mod git_move;
pub mod git_store;
pub mod git_task;
pub mod outside;
pub mod temporary;

use crate::call::Access;
use crate::decision::{Finding, Verdict};
use crate::path::under;

/// What a system call does to one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Read,
    /// Puts an entry under a name that is free.
    Create,
    /// Changes a file in place.
    Write,
    /// Renames another entry over this one.
    Replace,
    /// Sets its times.
    Touch,
    /// Sets its permissions, owner or extended attributes.
    Alter,
    /// Gives it a second name, through which it could be changed.
    Link,
    Remove,
    MoveAway,
}

/// What is at a path, or is about to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// Also a FIFO, socket or device.
    File,
    Folder,
    Symlink,
}

/// One operation on one entry.
#[derive(Clone, Copy, Debug)]
pub struct Act<'a> {
    pub operation: Operation,
    /// Absolute, and through no link.
    pub path: &'a str,
    pub kind: EntryKind,
}

impl Act<'_> {
    /// The same act in the terms of a tool call.
    pub fn access(&self) -> Access {
        use Operation::{Alter, Create, Link, MoveAway, Read, Remove, Replace, Touch, Write};
        match self.operation {
            Read => Access::Read,
            Remove => Access::Remove,
            MoveAway => Access::MoveAway,
            Create | Write | Replace | Touch | Alter | Link if self.kind == EntryKind::Folder => {
                Access::MakeFolder
            }
            Create | Write | Replace | Touch | Alter | Link => Access::Write,
        }
    }

    /// Whether a symbolic link would come to be at the path.
    fn places_link(&self) -> bool {
        self.kind == EntryKind::Symlink
            && matches!(self.operation, Operation::Create | Operation::Replace)
    }

    pub fn makes_folder(&self) -> bool {
        self.kind == EntryKind::Folder && self.operation == Operation::Create
    }
}

/// Whether a person who approved `seen` has approved `finding`, which is about `act` or else about
/// a program. No approval lifts a denial.
pub fn is_approved(finding: &Finding, act: Option<Act<'_>>, seen: &Finding) -> bool {
    let is_covered = match (&seen.path, &finding.path) {
        (Some(seen), Some(path)) => {
            let leads_there = act.is_some_and(|act| act.makes_folder()) && holds(path, seen);
            holds(seen, path) || leads_there
        }
        (None, None) => act.is_none() && seen.rule == finding.rule,
        (Some(_), None) | (None, Some(_)) => false,
    };
    finding.verdict == Verdict::Ask && seen.reason == finding.reason && is_covered
}

/// Whether `path` is `folder`, or lies in it.
pub fn holds(folder: &str, path: &str) -> bool {
    under(folder, path).is_some()
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The entries of a data file: its lines, without comments and blank ones.
fn entries(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
