//! A checked mode, with the position of everything that grants or limits a right.

use std::{fmt, sync::Arc};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::List;
use crate::decision::{Rule, Verdict};
use crate::pattern::Pattern;
use crate::text::Plain;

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
    pub const ALL: [Self; 6] =
        [Self::Read, Self::Edit, Self::Browser, Self::Command, Self::Mcp, Self::Modes];

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Edit => "edit",
            Self::Browser => "browser",
            Self::Command => "command",
            Self::Mcp => "mcp",
            Self::Modes => "modes",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|group| group.name() == name)
    }

    pub fn acts_on_files(self) -> bool {
        matches!(self, Self::Read | Self::Edit)
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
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

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", Plain(&self.file), self.line, self.column)
    }
}

/// A value and where it is written.
#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub at: Position,
}

impl AsRef<str> for Located<String> {
    fn as_ref(&self) -> &str {
        &self.value
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Project,
    Global,
    Builtin,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub fn is_slug(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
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

    /// Whether both are written to allow the same, whatever their prose and order.
    pub fn has_same_rights(&self, other: &Self) -> bool {
        self.error.is_some() == other.error.is_some()
            && self.is_orchestrator == other.is_orchestrator
            && Group::ALL
                .into_iter()
                .all(|g| self.grant(g).map(Grant::rights) == other.grant(g).map(Grant::rights))
    }

    /// Drops the `trust` and `products` that `other` does not have too. They lift the rules on hidden
    /// files and lost work, which holding a call to both modes would not bring back.
    pub(crate) fn keep_exemptions_of(&mut self, other: Option<&Self>) {
        let Some(own) = self.grants.iter_mut().find(|grant| grant.group == Group::Command) else {
            return;
        };
        let theirs = |list| -> Vec<&str> {
            let grant = other.and_then(|other| other.grant(Group::Command));
            grant.into_iter().flat_map(|grant| grant.list(list)).map(AsRef::as_ref).collect()
        };
        let trust = theirs(List::Trust);
        own.trust.retain(|entry| {
            let mut rests = trust.iter().filter_map(|start| entry.value.strip_prefix(start));
            rests.any(|rest| rest.is_empty() || rest.starts_with(' '))
        });
        let products = theirs(List::Products);
        let is_exception = |entry: &str| entry.starts_with('!');
        if !products.iter().copied().any(is_exception) {
            let names: HashSet<&str> = products.into_iter().collect();
            own.products
                .retain(|entry| is_exception(&entry.value) || names.contains(&*entry.value));
        } else if !own.products.iter().map(AsRef::as_ref).eq(products) {
            own.products.clear();
        }
    }

    pub(super) fn disable(&mut self, error: String) {
        self.grants.clear();
        self.is_orchestrator = false;
        self.error.get_or_insert(error);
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
    /// Commands that run unconfined and are never unclear.
    pub trust: Vec<Located<String>>,
    /// Gitignore patterns for further build products.
    pub products: Vec<Located<String>>,
}

impl Grant {
    pub fn unlimited(group: Group, at: Position) -> Self {
        Self {
            group,
            at,
            file_regex: None,
            description: None,
            allow: None,
            ask: Vec::new(),
            deny: Vec::new(),
            unclear: None,
            trust: Vec::new(),
            products: Vec::new(),
        }
    }

    /// A list's entries. An absent `allow` list has none.
    pub fn list(&self, list: List) -> &[Located<String>] {
        match list {
            List::Allow => self.allow.as_deref().unwrap_or_default(),
            List::Ask => &self.ask,
            List::Deny => &self.deny,
            List::Trust => &self.trust,
            List::Products => &self.products,
        }
    }

    fn rights(&self) -> impl PartialEq {
        let lists = List::ALL.map(|list| {
            let mut entries: Vec<&str> = self.list(list).iter().map(AsRef::as_ref).collect();
            // Order counts only where a pattern takes back an earlier one.
            if !entries.iter().any(|entry| entry.starts_with('!')) {
                entries.sort_unstable();
                entries.dedup();
            }
            entries
        });
        let regex = self.file_regex.as_ref().map(|regex| regex.value.as_str());
        (regex, self.allow.is_some(), lists, self.unclear)
    }

    /// Whether the verdict depends on what a call acts on.
    pub fn is_limited(&self) -> bool {
        self.file_regex.is_some()
            || self.allow.is_some()
            || !self.ask.is_empty()
            || !self.deny.is_empty()
            || self.unclear.is_some_and(|verdict| verdict != Verdict::Allow)
    }
}
