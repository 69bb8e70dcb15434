//! One row of the permission table.

use std::{fmt::Display, sync::OnceLock};

use super::files::FileLimits;
use crate::config::{Grant, Group, Located, Mode, Position, Source};
use crate::decision::{Check, Finding, Reason, Rule, Verdict};
use crate::text::Quoted;

/// What one mode may do.
pub struct Rights {
    pub mode: Mode,
    /// The row's place in its table.
    pub(super) index: usize,
    pub(super) is_ceiling: bool,
    granted: GroupSet,
    limited: GroupSet,
    pub(super) reading: FileLimits,
    pub(super) editing: FileLimits,
    wording: OnceLock<Box<Wording>>,
}

/// The parts of a refusal that depend only on the mode.
struct Wording {
    subject: String,
    summary: String,
}

#[derive(Clone, Copy)]
struct GroupSet(u8);

impl GroupSet {
    fn of(groups: impl Iterator<Item = Group>) -> Self {
        Self(groups.fold(0, |bits, group| bits | 1 << group as u8))
    }

    fn contains(self, group: Group) -> bool {
        self.0 & 1 << group as u8 != 0
    }
}

impl Rights {
    pub(super) fn new(mode: Mode, index: usize, is_ceiling: bool) -> Self {
        let grants = || mode.grants.iter();
        Self {
            granted: GroupSet::of(grants().map(|grant| grant.group).chain([Group::Modes])),
            limited: GroupSet::of(
                grants().filter(|grant| grant.is_limited()).map(|grant| grant.group),
            ),
            reading: FileLimits::new(mode.grant(Group::Read)),
            editing: FileLimits::new(mode.grant(Group::Edit)),
            mode,
            index,
            is_ceiling,
            wording: OnceLock::new(),
        }
    }

    #[inline]
    pub fn grants(&self, group: Group) -> bool {
        self.granted.contains(group)
    }

    #[inline]
    pub fn limits(&self, group: Group) -> bool {
        self.limited.contains(group)
    }

    #[inline]
    pub(super) fn working(&self) -> Result<&Self, Box<Finding>> {
        let Some(error) = &self.mode.error else { return Ok(self) };
        let message = format!("{} is disabled until this is mended: {error}", self.subject());
        Err(Finding::deny(Reason::InvalidPolicy, message).by(self.rule(&self.mode.at)))
    }

    /// Whether the mode has the group at all.
    #[inline]
    pub fn require(&self, group: Group) -> Check {
        if self.grants(group) { Ok(()) } else { Err(self.not_granted(group)) }
    }

    /// Whether the mode has the group without limits, as a call that hides its target needs.
    pub fn require_unlimited(&self, group: Group) -> Check {
        self.require(group)?;
        let Some(grant) = self.mode.grant(group).filter(|_| self.limits(group)) else {
            return Ok(());
        };
        let message = format!(
            "{} limits the `{group}` group, and this call does not show all that it acts on. Send its {}.",
            self.subject(),
            if group.acts_on_files() { "path or its arguments" } else { "arguments" }
        );
        Err(Finding::deny(Reason::InvalidCall, message).by(self.rule(&grant.at)))
    }

    /// Judges `what` by the group's lists. `names` says whether an entry of a list covers it.
    pub(super) fn listed(
        &self,
        group: Group,
        what: impl Display,
        names: impl Fn(Verdict, &str) -> bool,
    ) -> Check {
        self.require(group)?;
        let Some(grant) = self.mode.grant(group) else { return Ok(()) };
        for (verdict, list) in [(Verdict::Deny, &grant.deny), (Verdict::Ask, &grant.ask)] {
            if let Some(entry) = list.iter().find(|entry| names(verdict, &entry.value)) {
                return Err(self.refused_by_entry(verdict, what, entry));
            }
        }
        match &grant.allow {
            Some(allow) if !allow.iter().any(|entry| names(Verdict::Allow, &entry.value)) => {
                let message = format!(
                    "{} may not {what}: no list names it. {}",
                    self.subject(),
                    self.summary()
                );
                Err(Finding::deny(Reason::GroupRule, message).by(self.rule(&grant.at)))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn refused_by_entry(
        &self,
        verdict: Verdict,
        what: impl Display,
        entry: &Located<String>,
    ) -> Box<Finding> {
        let (subject, listed) = (self.subject(), Quoted(&entry.value));
        let message = match verdict {
            Verdict::Ask => {
                format!(
                    "{subject} needs a person's approval to {what}: its `ask` list has {listed}."
                )
            }
            _ => format!(
                "{subject} may not {what}: its `deny` list has {listed}. {}",
                self.summary()
            ),
        };
        Finding::new(verdict, Reason::GroupRule, message).by(self.rule(&entry.at))
    }

    #[cold]
    fn not_granted(&self, group: Group) -> Box<Finding> {
        let (subject, verb, summary) = (self.subject(), verb(group), self.summary());
        let message = format!("{subject} may not {verb}: it lacks the `{group}` group. {summary}");
        Finding::deny(Reason::GroupNotGranted, message).by(self.rule(&self.mode.at))
    }

    /// A built-in mode is written in no file that a user could open.
    pub(crate) fn rule(&self, at: &Position) -> Option<Rule> {
        (self.mode.source != Source::Builtin).then(|| at.rule())
    }

    /// How a sentence about this mode starts.
    pub(crate) fn subject(&self) -> &str {
        &self.wording().subject
    }

    /// A sentence that says what the mode may do.
    pub(crate) fn summary(&self) -> &str {
        &self.wording().summary
    }

    fn wording(&self) -> &Wording {
        self.wording.get_or_init(|| {
            let slug = Quoted(&self.mode.slug);
            let subject = match self.is_ceiling {
                true => format!("Under the operator's ceiling, mode {slug}"),
                false => format!("Mode {slug}"),
            };
            let abilities: Vec<_> = self.mode.grants.iter().map(ability).collect();
            let summary = match abilities.is_empty() {
                true => "It may only ask questions, finish, and hand work to other modes.".into(),
                false => format!("It may {}.", abilities.join("; ")),
            };
            Box::new(Wording { subject, summary })
        })
    }
}

fn verb(group: Group) -> &'static str {
    match group {
        Group::Read => "read files",
        Group::Edit => "edit files",
        Group::Browser => "use the browser",
        Group::Command => "run commands",
        Group::Mcp => "use MCP servers",
        Group::Modes => "hand off to other modes",
    }
}

fn ability(grant: &Grant) -> String {
    const MAX_SHOWN: usize = 12;
    let list = |entries: &[Located<String>]| {
        let shown: Vec<_> =
            entries.iter().take(MAX_SHOWN).map(|entry| Quoted(&entry.value).to_string()).collect();
        shown.join(", ") + if entries.len() > MAX_SHOWN { " and more" } else { "" }
    };
    let mut ability = verb(grant.group).to_owned();
    if let Some(pattern) = &grant.file_regex {
        ability += &format!(" that match {}", Quoted(pattern.value.as_str()));
    }
    match grant.allow.as_deref() {
        Some([]) => ability += " (none is listed)",
        Some(allow) => ability += &format!(" (only {})", list(allow)),
        None => {}
    }
    if !grant.deny.is_empty() {
        ability += &format!(" except {}", list(&grant.deny));
    }
    ability
}
