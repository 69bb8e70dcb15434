//! One row of the permission table.

use std::{fmt::Display, sync::OnceLock};

use crate::config::{Grant, Group, Located, Mode, Position, Source};
use crate::decision::{Check, Finding, Reason, Rule, Verdict};
use crate::pattern::{Globs, Pattern};
use crate::text::{Plain, Quoted};

/// What one mode may do.
pub struct Rights {
    pub mode: Mode,
    /// Tells the row from every other of its policy.
    pub(super) index: usize,
    pub(super) is_ceiling: bool,
    read_lists: OnceLock<Box<FileLists>>,
    edit_lists: OnceLock<Box<FileLists>>,
    products: OnceLock<Box<Globs>>,
    wording: OnceLock<Box<Wording>>,
}

/// The `ask` and `deny` lists of the `read` or `edit` group, compiled.
pub(super) struct FileLists {
    pub ask: Globs,
    pub deny: Globs,
}

/// The parts of a refusal that depend only on the mode.
struct Wording {
    subject: String,
    summary: String,
    read_regex: String,
    edit_regex: String,
}

impl Rights {
    pub(super) fn new(mode: Mode, index: usize, is_ceiling: bool) -> Self {
        Self {
            mode,
            index,
            is_ceiling,
            read_lists: OnceLock::new(),
            edit_lists: OnceLock::new(),
            products: OnceLock::new(),
            wording: OnceLock::new(),
        }
    }

    pub fn grants(&self, group: Group) -> bool {
        group == Group::Modes || self.mode.grant(group).is_some()
    }

    pub fn limits(&self, group: Group) -> bool {
        self.mode.grant(group).is_some_and(Grant::is_limited)
    }

    pub(super) fn regex(&self, group: Group) -> Option<&Located<Pattern>> {
        self.mode.grant(group)?.file_regex.as_ref()
    }

    pub(super) fn description(&self, group: Group) -> Option<&str> {
        self.mode.grant(group)?.description.as_deref()
    }

    /// Absent if both lists are empty.
    pub(super) fn file_lists(&self, group: Group) -> Option<&FileLists> {
        let grant = self
            .mode
            .grant(group)
            .filter(|grant| !grant.ask.is_empty() || !grant.deny.is_empty())?;
        let lists = if group == Group::Read { &self.read_lists } else { &self.edit_lists };
        Some(lists.get_or_init(|| {
            Box::new(FileLists { ask: Globs::new(&grant.ask), deny: Globs::new(&grant.deny) })
        }))
    }

    pub(super) fn may_list_below(&self, group: Group, folder: &str) -> bool {
        self.file_lists(group).is_some_and(|lists| {
            lists.ask.may_match_below(folder) || lists.deny.may_match_below(folder)
        })
    }

    pub(super) fn products(&self) -> &Globs {
        let entries = self.mode.grant(Group::Command).into_iter().flat_map(|grant| &grant.products);
        self.products.get_or_init(|| Box::new(Globs::new(entries)))
    }

    pub(super) fn working(&self) -> Result<&Self, Box<Finding>> {
        let Some(error) = &self.mode.error else { return Ok(self) };
        let message = format!("{} is disabled until this is mended: {error}", self.subject());
        Err(Finding::deny(Reason::InvalidPolicy, message).by(self.rule(&self.mode.at)))
    }

    /// Whether the mode has the group at all.
    pub(crate) fn require(&self, group: Group) -> Check {
        if self.grants(group) { Ok(()) } else { Err(self.lacks(group, verb(group))) }
    }

    /// Whether the mode has the group without limits, as a call that hides its target needs.
    pub(super) fn require_unlimited(&self, group: Group) -> Check {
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
                return Err(self.refused_by_entry(group, verdict, what, entry));
            }
        }
        match &grant.allow {
            Some(allow) if !allow.iter().any(|entry| names(Verdict::Allow, &entry.value)) => {
                Err(self.unlisted(grant, what))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn unlisted(&self, grant: &Grant, what: impl Display) -> Box<Finding> {
        let cause = format!("{} may not {what}: no list names it.", self.subject());
        let finding = self.described(Finding::deny(Reason::GroupRule, cause), grant.group);
        finding.advise(self.summary()).by(self.rule(&grant.at))
    }

    pub(super) fn refused_by_entry(
        &self,
        group: Group,
        verdict: Verdict,
        what: impl Display,
        entry: &Located<String>,
    ) -> Box<Finding> {
        let subject = self.subject();
        let listed = Quoted(&entry.value);
        let finding = if verdict == Verdict::Ask {
            let cause = format!(
                "{subject} needs a person's approval to {what}: its `ask` list has {listed}."
            );
            self.described(Finding::ask(Reason::GroupRule, cause), group)
        } else {
            let cause = format!("{subject} may not {what}: its `deny` list has {listed}.");
            self.described(Finding::deny(Reason::GroupRule, cause), group).advise(self.summary())
        };
        finding.by(self.rule(&entry.at))
    }

    /// Adds what the mode's writer says of the group, which is often what to do instead.
    fn described(&self, finding: Box<Finding>, group: Group) -> Box<Finding> {
        match self.description(group).map(|text| text.trim().trim_end_matches('.')) {
            None | Some("") => finding,
            Some(text) => finding.advise(&format!("{}.", Plain(text))),
        }
    }

    pub(super) fn lacks(&self, group: Group, what: impl Display) -> Box<Finding> {
        let cause = format!("{} may not {what}: it lacks the `{group}` group.", self.subject());
        Finding::deny(Reason::GroupNotGranted, cause)
            .advise(self.summary())
            .by(self.rule(&self.mode.at))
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

    /// A sentence that says which files the group's `fileRegex` admits.
    pub(super) fn regex_advice(&self, group: Group) -> &str {
        let wording = self.wording();
        if group == Group::Read { &wording.read_regex } else { &wording.edit_regex }
    }

    fn wording(&self) -> &Wording {
        self.wording.get_or_init(|| {
            let slug = Quoted(&self.mode.slug);
            let subject = if self.is_ceiling {
                format!("Under the operator's ceiling, mode {slug}")
            } else {
                format!("Mode {slug}")
            };
            let abilities: Vec<_> = self.mode.grants.iter().map(ability).collect();
            let summary = if abilities.is_empty() {
                "It may only ask questions, finish, and hand work to other modes.".into()
            } else {
                format!("It may {}.", abilities.join("; "))
            };
            let regex = |group| {
                let pattern = Plain(self.regex(group).map_or("", |regex| regex.value.as_str()));
                let described =
                    self.description(group).map(|text| format!(" ({})", Plain(text.trim())));
                format!(
                    "It may only {group} files that match {pattern}{}.",
                    described.unwrap_or_default()
                )
            };
            Box::new(Wording {
                subject,
                summary,
                read_regex: regex(Group::Read),
                edit_regex: regex(Group::Edit),
            })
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
