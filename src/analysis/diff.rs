//! What a change of policy newly permits, and what it takes away.

use std::fmt;

use serde::Serialize;

use crate::config::{Group, Source, USUAL_MODE};
use crate::decision::Verdict;
use crate::pattern::{Budget, Unknown};
use crate::policy::{Example, Gap, Policy, Side};
use crate::text::Plain;

/// The modes whose rights differ between two policies.
#[derive(Debug, Serialize)]
pub struct Diff {
    /// Whether anything is wider, or may be.
    widens: bool,
    pub modes: Vec<ModeDiff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    default_mode: Option<DefaultModeDiff>,
}

/// What another `defaultMode` changes for an agent that starts in it.
#[derive(Debug, Serialize)]
struct DefaultModeDiff {
    old: String,
    new: String,
    changes: Vec<Change>,
}

#[derive(Debug, Serialize)]
pub struct ModeDiff {
    pub slug: String,
    /// Where the mode came from, if it existed.
    pub old_source: Option<Source>,
    pub new_source: Option<Source>,
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub group: Group,
    pub direction: Direction,
    /// A call whose verdict changes. Absent, as are the verdicts, if the direction is unknown.
    pub example: Option<Example>,
    pub old: Option<Verdict>,
    pub new: Option<Verdict>,
    /// The example's command gains or loses `trust`, so its verdicts may be equal.
    #[serde(rename = "trust", skip_serializing_if = "std::ops::Not::not")]
    pub is_trust: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Wider,
    Narrower,
    /// It could not be proved that nothing is wider.
    Unknown,
}

impl Change {
    fn of(group: Group, direction: Direction, gap: Gap) -> Self {
        let Gap { call, lenient, strict, is_trust } = gap;
        let (old, new) =
            if direction == Direction::Wider { (strict, lenient) } else { (lenient, strict) };
        Self { group, direction, example: Some(call), old: Some(old), new: Some(new), is_trust }
    }
}

impl ModeDiff {
    /// What follows the slug if the mode comes from elsewhere than before.
    pub fn note(&self) -> &'static str {
        match (self.old_source, self.new_source) {
            (None, _) => " (new)",
            (_, None) => " (removed)",
            (old, new) if old == new => "",
            (_, Some(Source::Builtin)) => " (the built-in mode reappears)",
            (_, Some(Source::Global)) => " (now the global mode)",
            (Some(Source::Builtin), _) => " (replaces the built-in mode)",
            _ => " (replaces the global mode)",
        }
    }
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.modes.is_empty() && self.default_mode.is_none()
    }

    /// Whether anything is wider, or may be.
    pub fn widens(&self) -> bool {
        self.widens
    }
}

pub fn diff(old: &Policy, new: &Policy) -> Diff {
    let removed = old.modes().iter().filter(|rights| new.mode(&rights.mode.slug).is_none());
    let each = new.modes().iter().chain(removed).map(|rights| {
        let slug = &rights.mode.slug;
        let source = |policy: &Policy| policy.mode(slug).map(|rights| rights.mode.source);
        let changes = changes(&old.side(slug), &new.side(slug));
        ModeDiff { slug: slug.clone(), old_source: source(old), new_source: source(new), changes }
    });
    let modes: Vec<_> = each.filter(|mode| !mode.changes.is_empty()).collect();
    let default_mode = default_mode_diff(old, new);
    let widens = (modes.iter().map(|mode| &mode.changes))
        .chain(default_mode.iter().map(|default| &default.changes))
        .flatten()
        .any(|change| change.direction != Direction::Narrower);
    Diff { widens, modes, default_mode }
}

fn default_mode_diff(old: &Policy, new: &Policy) -> Option<DefaultModeDiff> {
    let [before, after] = [old, new].map(|policy| policy.default_mode().unwrap_or(USUAL_MODE));
    (before != after).then(|| DefaultModeDiff {
        old: before.into(),
        new: after.into(),
        changes: changes(&old.side(before), &new.side(after)),
    })
}

fn changes(before: &Side, after: &Side) -> Vec<Change> {
    if before.is_written_as(after) {
        return Vec::new();
    }
    let mut changes = Vec::new();
    for group in Group::ALL {
        let compare =
            |wide: &Side, narrow: &Side| wide.beyond(narrow, group, &mut Budget::default());
        match compare(after, before) {
            Ok(None) => {}
            Ok(Some(gap)) => changes.push(Change::of(group, Direction::Wider, gap)),
            Err(Unknown) => changes.push(Change {
                group,
                direction: Direction::Unknown,
                example: None,
                old: None,
                new: None,
                is_trust: false,
            }),
        }
        if let Ok(Some(gap)) = compare(before, after) {
            changes.push(Change::of(group, Direction::Narrower, gap));
        }
    }
    changes
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return writeln!(f, "No mode's rights change.");
        }
        if let Some(DefaultModeDiff { old, new, changes }) = &self.default_mode {
            writeln!(f, "defaultMode ({} -> {})", Plain(old), Plain(new))?;
            changes.iter().try_for_each(|change| writeln!(f, "  {change}"))?;
        }
        for mode in &self.modes {
            writeln!(f, "{}{}", Plain(&mode.slug), mode.note())?;
            mode.changes.iter().try_for_each(|change| writeln!(f, "  {change}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let direction = match self.direction {
            Direction::Wider => "wider",
            Direction::Narrower => "narrower",
            Direction::Unknown => "unknown",
        };
        write!(f, "{direction:8}  {:7}  ", self.group.name())?;
        match (&self.example, self.old, self.new) {
            (Some(example), ..) if self.is_trust => {
                let is_gained = self.direction == Direction::Wider;
                write!(f, "{:14}  {example}", if is_gained { "now trusted" } else { "not trusted" })
            }
            (Some(example), Some(old), Some(new)) => {
                write!(f, "{:14}  {example}", format!("{old} -> {new}"))
            }
            _ => f.write_str("may be wider; the rules are beyond a proof"),
        }
    }
}
