//! Finds a call that one mode treats more leniently than another, or proves that there is none.

mod commands;
mod files;
mod lists;
mod modes;
mod probes;
mod products;

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use self::commands::Exemptions;
use super::{Fact, Judge, Policy, Rights};
use crate::call::Call;
use crate::config::{Grant, Group};
use crate::decision::{Check, Verdict};
use crate::pattern::{Budget, Unknown};
use crate::text::Plain;

/// Rows of a policy that must all allow a call. With none, nothing is allowed.
#[derive(Clone)]
pub(crate) struct Side<'a> {
    pub(super) policy: &'a Policy,
    pub(super) rows: Vec<&'a Rights>,
}

/// A call on which two sides differ.
#[derive(Clone, Debug)]
pub(crate) struct Gap {
    pub call: Example,
    pub lenient: Verdict,
    pub strict: Verdict,
    /// One side trusts the command and the other does not, whatever their verdicts.
    pub is_trust: bool,
}

/// A gap, `None` if there is proved to be none, or unknown.
pub(crate) type Comparison = Result<Option<Gap>, Unknown>;

/// A call in the `roo` catalogue's terms, less its mode.
#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub tool: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
}

impl Example {
    fn on_path(tool: &'static str, path: String) -> Self {
        Self { tool, path: Some(path), arguments: None }
    }

    fn running(command: &str) -> Self {
        Self::with("execute_command", serde_json::json!({ "command": command }))
    }

    fn with(tool: &'static str, arguments: Value) -> Self {
        Self { tool, path: None, arguments: Some(arguments) }
    }
}

impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut details =
            self.path.iter().cloned().chain(self.arguments.iter().map(Value::to_string));
        f.write_str(self.tool)?;
        details.try_for_each(|detail| write!(f, " {}", Plain(&detail)))
    }
}

impl Policy {
    /// What a call in this mode is held to: the mode and its bounds.
    pub(crate) fn side(&self, slug: &str) -> Side<'_> {
        let rows =
            self.mode(slug).filter(|own| own.mode.error.is_none()).zip(self.bounds(slug).ok());
        let rows = rows.into_iter().flat_map(|(own, bounds)| [own].into_iter().chain(bounds));
        Side { policy: self, rows: rows.collect() }
    }

    pub(super) fn row<'a>(&'a self, rights: &'a Rights) -> Side<'a> {
        Side { policy: self, rows: vec![rights] }
    }
}

impl<'a> Side<'a> {
    /// A call in `group` that this side treats more leniently than `other`.
    pub fn beyond(&self, other: &Side, group: Group, budget: &mut Budget) -> Comparison {
        budget.spend(10)?;
        match group {
            _ if !self.has(group) => Ok(None),
            Group::Read | Group::Edit => files::beyond(self, other, group, budget),
            Group::Command => commands::beyond(self, other, Exemptions::CountAlways, budget),
            Group::Browser | Group::Mcp => lists::beyond(self, other, group, budget),
            Group::Modes => modes::beyond(self, other, budget),
        }
    }

    /// A call in any group, hand-offs aside, that this side treats more leniently than `other`.
    pub(super) fn wider_than(&self, other: &Side, budget: &mut Budget) -> Comparison {
        // Edits first, since they make the most telling example.
        let groups = [Group::Edit, Group::Command, Group::Read, Group::Mcp, Group::Browser];
        first_gap(groups.into_iter().map(|group| {
            if group == Group::Command && self.has(group) {
                commands::beyond(self, other, Exemptions::CountIfTheyLiftAnything, budget)
            } else {
                self.beyond(other, group, budget)
            }
        }))
    }

    pub fn is_written_as(&self, other: &Side) -> bool {
        let mut pairs = self.rows.iter().zip(&other.rows);
        self.rows.len() == other.rows.len()
            && pairs.all(|(one, other)| one.mode.has_same_rights(&other.mode))
    }

    fn verdict(&self, judge: impl Fn(&Rights) -> Check) -> Verdict {
        let each = self
            .rows
            .iter()
            .map(|row| judge(row).map_or_else(|no| no.verdict, |()| Verdict::Allow));
        each.max().unwrap_or(Verdict::Deny)
    }

    /// The judge's verdict on one fact.
    fn verdict_on(&self, fact: Fact<'_>) -> Verdict {
        if self.rows.is_empty() {
            return Verdict::Deny;
        }
        Judge::of_rights(self.policy, &Call::default(), self.rows.iter().copied())
            .decide(fact)
            .verdict()
    }

    fn has(&self, group: Group) -> bool {
        !self.rows.is_empty() && self.rows.iter().all(|row| row.grants(group))
    }

    fn grants(&self, group: Group) -> impl Iterator<Item = &'a Grant> {
        self.rows.iter().filter_map(move |row| row.mode.grant(group))
    }

    /// The gap, if the real rules give this side the more lenient verdict on a call.
    fn gap(
        &self,
        other: &Side,
        judge: impl Fn(&Side) -> Verdict,
        call: impl FnOnce() -> Example,
    ) -> Option<Gap> {
        let lenient = Some(judge(self)).filter(|verdict| *verdict != Verdict::Deny)?;
        let strict = judge(other);
        (lenient < strict).then(|| Gap { call: call(), lenient, strict, is_trust: false })
    }
}

/// The first gap. Failing that, unknown if any part is.
fn first_gap<T>(
    parts: impl IntoIterator<Item = Result<Option<T>, Unknown>>,
) -> Result<Option<T>, Unknown> {
    let mut otherwise = Ok(None);
    for part in parts {
        match part {
            Ok(None) => {}
            Ok(Some(_)) => return part,
            Err(Unknown) => otherwise = part,
        }
    }
    otherwise
}
