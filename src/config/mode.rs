//! A checked mode, with the position of everything that grants or limits a right.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::decision::{Rule, Verdict};
use crate::pattern::Pattern;

/// A family of tools that a mode grants as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    Read,
    Edit,
    Browser,
    Command,
    Mcp,
    /// Hand-offs. Always available; listed only to carry limits.
    Modes,
}

impl Group {
    pub const ALL: [Self; 6] = [Self::Read, Self::Edit, Self::Browser, Self::Command, Self::Mcp, Self::Modes];
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A place in a policy file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Position {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl Position {
    pub fn rule(&self) -> Rule {
        Rule { file: Arc::clone(&self.file), line: self.line }
    }
}

/// A value and where it is written.
#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub at: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Project,
    Global,
    Builtin,
}

#[derive(Clone, Debug)]
pub struct Mode {
    pub slug: String,
    pub name: String,
    pub role_definition: String,
    pub description: Option<String>,
    pub when_to_use: Option<String>,
    pub custom_instructions: Option<String>,
    /// At most one for each group.
    pub grants: Vec<Grant>,
    /// Written with `groups: []`, as opposed to groups that turned out to grant nothing.
    pub is_orchestrator: bool,
    pub source: Source,
    pub at: Position,
    /// The definitions in lower layers that this one replaces.
    pub overrides: Vec<Position>,
    /// Why the mode is disabled, if it is. A disabled mode has no grants.
    pub error: Option<String>,
}

impl Mode {
    pub fn grant(&self, group: Group) -> Option<&Grant> {
        self.grants.iter().find(|grant| grant.group == group)
    }
}

/// One entry of a mode's `groups`.
#[derive(Clone, Debug)]
pub struct Grant {
    pub group: Group,
    pub at: Position,
    pub file_regex: Option<Located<Pattern>>,
    pub description: Option<String>,
    /// Where present, even if empty, what no list names is denied.
    pub allow: Option<Vec<Located<String>>>,
    pub ask: Vec<Located<String>>,
    pub deny: Vec<Located<String>>,
    pub unclear: Option<Verdict>,
}

impl Grant {
    /// Whether the verdict depends on what a call acts on.
    pub fn is_limited(&self) -> bool {
        self.file_regex.is_some()
            || self.allow.is_some()
            || !self.ask.is_empty()
            || !self.deny.is_empty()
            || self.unclear.is_some_and(|verdict| verdict != Verdict::Allow)
    }
}
