//! Every rule. The judge is told facts, and answers with findings. It never looks at the disk.

mod commands;
mod explain;
mod fact;
mod files;
mod git;
mod programs;

use smallvec::SmallVec;

pub use fact::{Area, FileUse, Protection, Purpose, Standing};
pub(crate) use fact::{CodeOrigin, Fact, Needs, Program};
pub(crate) use git::{GitFact, MAX_NAMED, holds_policy};
pub(crate) use programs::Programs;

use super::{Hidden, Policy, Rights};
use crate::call::{Call, MAX_WITHIN};
use crate::config::Group;
use crate::decision::{Check, Decision, Finding, Reason};
use crate::shell::Fault;
use crate::text::{Plain, Quoted};

/// With more to leave out than this, a search is better aimed at another folder.
pub(crate) const MAX_EXCLUDED: usize = 100;
const MAX_SHOWN_UNREADABLE: usize = 8;

/// What touches the files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Actor {
    /// A file tool, an edit's patch or an MCP server.
    Tool,
    /// A shell command, going by its text.
    Command,
    /// A program that is running under `modegate run`.
    Program,
}

/// All that one call is judged by.
#[derive(Clone)]
pub(crate) struct Judge<'a> {
    policy: &'a Policy,
    /// The call's mode and those it is `within`, each with its ceilings. Every one must allow.
    rights: SmallVec<&'a Rights, 4>,
    hidden: Hidden<'a>,
    call: &'a Call<'a>,
    pub actor: Actor,
    /// Those of `rights` that trust the command at hand.
    trusting: SmallVec<&'a Rights, 2>,
    /// The kernel will hold the command at hand to the modes.
    is_confined: bool,
}

impl<'a> Judge<'a> {
    /// Fails if one of the call's modes is unknown or disabled.
    pub fn new(policy: &'a Policy, call: &'a Call<'a>) -> Result<Self, Decision> {
        if call.within.len() > MAX_WITHIN {
            let cause = format_args!("`within` is past the limit of {MAX_WITHIN} modes");
            return Err(Finding::invalid_call(cause).into());
        }
        let mut judge = Self::of_rights(policy, call, []);
        let mut faults = Decision::default();
        for slug in [policy.mode_of(call)].into_iter().chain(call.within.iter().map(String::as_str))
        {
            faults.note(policy.rights(slug).map(|own| judge.rights.push(own)));
            faults.note(policy.bounds(slug).map(|bounds| judge.rights.extend(bounds)));
        }
        if faults.is_allowed() { Ok(judge) } else { Err(faults) }
    }

    /// Judges by exactly these rows of the policy.
    pub fn of_rights(
        policy: &'a Policy,
        call: &'a Call<'a>,
        rights: impl IntoIterator<Item = &'a Rights>,
    ) -> Self {
        Self {
            policy,
            rights: rights.into_iter().collect(),
            hidden: policy.hidden(call.runtime),
            call,
            actor: Actor::Tool,
            trusting: SmallVec::new(),
            is_confined: false,
        }
    }

    /// Adds to `decision` every objection to `fact`.
    pub fn judge(&self, fact: Fact<'_>, decision: &mut Decision) {
        match fact {
            Fact::Uses(group) => self.each(decision, |rights| rights.require(group)),
            Fact::UsesBlindly(group) => {
                self.each(decision, |rights| rights.require_unlimited(group))
            }
            Fact::File(file) => self.file(file, decision),
            Fact::SearchReaches { folder, unreadable } => self.search(folder, unreadable, decision),
            Fact::SearchUnknown { folder, cause } => {
                let cause = format!(
                    "A search of {} cannot be checked for hidden files: {cause}.",
                    Quoted(folder)
                );
                decision.add(
                    *Finding::ask(Reason::HiddenFile, cause).advise("Search a narrower folder."),
                );
            }
            Fact::Mcp { server, tool } => self.each(decision, |rights| rights.mcp(server, tool)),
            Fact::Browse(address) => self.each(decision, |rights| rights.browse(address)),
            Fact::WebSearch => self.each(decision, Rights::search_the_web),
            Fact::HandOff(kind, target) => {
                self.each(decision, |rights| self.policy.hand_off(rights, kind, target));
            }
            Fact::Command(Needs::Command) => self.judge(Fact::Uses(Group::Command), decision),
            Fact::Command(Needs::CommandOrRead) => self.each(decision, |rights| {
                if rights.grants(Group::Read) { Ok(()) } else { rights.require(Group::Command) }
            }),
            Fact::Command(Needs::CommandForMore) => self.each(decision, |rights| {
                if rights.grants(Group::Read) && !rights.grants(Group::Command) {
                    let what = "run a program or option that is not known to do nothing but read";
                    return Err(rights.lacks(Group::Command, what));
                }
                rights.require(Group::Command)
            }),
            Fact::Program(program) => {
                self.rights.iter().for_each(|rights| self.program(rights, program, decision));
            }
            Fact::Unclear(unclear) => self.each(decision, |rights| self.unclear(rights, unclear)),
            Fact::Named(file) => self.named_in_code(file, decision),
            Fact::Code { path, origin, text } => {
                self.each(decision, |rights| self.code(rights, path, origin, text))
            }
            Fact::Unfollowed(fault @ (Fault::TooLong | Fault::TooDeep | Fault::Nul)) => {
                self.judge(Fact::Invalid(&fault), decision);
            }
            Fact::Unfollowed(fault @ (Fault::Syntax(_) | Fault::TooMuch)) => {
                self.each(decision, |rights| rights.unfollowed(fault));
            }
            Fact::ChangesPolicy => self.each(decision, Rights::change_policy),
            Fact::Approves => {
                let cause = "Only a person may answer a request for approval, or open the console.";
                let advice = "Ask them to run this in a terminal of their own.";
                decision.add(*Finding::deny(Reason::ProtectedFile, cause).advise(advice));
            }
            Fact::Git { command, fact } => self.git(command, fact, decision),
            Fact::LosesWork(what) => decision.note(self.loses_work(what)),
            Fact::CheckoutsUnknown(cause) => {
                let cause = format!(
                    "Which folders are worktrees of this repository cannot be told: {}.",
                    Plain(cause)
                );
                let advice = "A person must mend the repository, or approve this call.";
                decision.add(*Finding::ask(Reason::OutsideWorkspace, cause).advise(advice));
            }
            Fact::Invalid(cause) => decision.add(*Finding::invalid_call(cause)),
        }
    }

    /// The decision on one fact alone.
    pub fn decide(&self, fact: Fact<'_>) -> Decision {
        let mut decision = Decision::default();
        self.judge(fact, &mut decision);
        decision
    }

    /// Whether some mode limits the group.
    pub fn limits(&self, group: Group) -> bool {
        self.rights.iter().any(|rights| rights.limits(group))
    }

    /// Whether every mode has the group.
    pub fn grants(&self, group: Group) -> bool {
        self.rights.iter().all(|rights| rights.grants(group))
    }

    fn each(&self, decision: &mut Decision, rule: impl Fn(&Rights) -> Check) {
        self.rights.iter().for_each(|rights| decision.note(rule(rights)));
    }

    fn loses_work(&self, what: &str) -> Check {
        if self.is_trusted() {
            return Ok(());
        }
        let cause = format!("This call would {what}, which cannot be undone.");
        let advice = "Keep a copy first, or ask a person to approve it.";
        Err(Finding::ask(Reason::LosesWork, cause).advise(advice))
    }

    fn search(&self, folder: &str, unreadable: &[String], decision: &mut Decision) {
        if unreadable.len() <= MAX_EXCLUDED {
            for path in unreadable {
                if !decision.exclude.contains(path) {
                    decision.exclude.push(path.clone());
                }
            }
            if self.call.narrows_search && self.actor == Actor::Tool {
                return;
            }
        }
        let shown =
            unreadable.iter().take(MAX_SHOWN_UNREADABLE).map(|path| Quoted(path).to_string());
        let cause = format!(
            "A search of {} would read {}{}, which this mode may not.",
            Quoted(folder),
            shown.collect::<Vec<_>>().join(", "),
            if unreadable.len() > MAX_SHOWN_UNREADABLE { " and more" } else { "" }
        );
        let advice = "Leave that out with the search's own glob or exclude option (`!NAME`, \
                      `--exclude`, `--exclude-dir`), or search a narrower folder.";
        decision.add(*Finding::ask(Reason::HiddenFile, cause).advise(advice));
    }
}

impl Policy {
    /// The call's own mode. A sub-agent whose type names a mode runs in that one.
    pub(crate) fn mode_of<'a>(&self, call: &Call<'a>) -> &'a str {
        if !call.agent_type.is_empty() && self.mode(call.agent_type).is_some() {
            call.agent_type
        } else {
            call.mode
        }
    }
}
