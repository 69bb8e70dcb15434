//! The rules on commands: the lists, trust, and what cannot be seen through.

use std::fmt::Display;

use super::{Actor, CodeOrigin, Judge, Program};
use crate::config::Group;
use crate::decision::{Check, Decision, Finding, Reason, Verdict};
use crate::policy::Rights;
use crate::shell::{Caught, Fault, Invocation, Reach, Unclear, mentioned_in};
use crate::text::Quoted;

/// A mode that may write only prose could otherwise write a script now and run it later.
const DOCUMENT_EXTENSIONS: [&str; 5] = [".md", ".mdx", ".markdown", ".txt", ".rst"];

impl Judge<'_> {
    /// The judge of one command. `trustable` lists its programs, unless the shell itself does more
    /// than read, as by a redirect or an exported variable.
    pub fn for_command(&self, trustable: &[Program<'_>]) -> Self {
        let trusting =
            self.rights.iter().copied().filter(|rights| rights.trusts(trustable)).collect();
        let mut judge = Self { actor: Actor::Command, trusting, ..self.clone() };
        let has_anything_to_hold =
            !self.hidden.is_empty() || self.rights.iter().any(|rights| rights.binds_commands());
        // `modegate run` starts nothing for a mode without `command`, whose reads are proved anyway.
        judge.is_confined = self.call.confined
            && has_anything_to_hold
            && self.grants(Group::Command)
            && !judge.is_trusted();
        judge
    }

    /// Whether some mode has an `allow` or `trust` list, to which it matters what only reads.
    pub fn has_command_lists(&self) -> bool {
        let mut grants = self.rights.iter().filter_map(|rights| rights.mode.grant(Group::Command));
        grants.any(|grant| grant.allow.is_some() || !grant.trust.is_empty())
    }

    /// Whether some mode's `trust` names the program.
    pub fn may_trust(&self, invocation: &Invocation) -> bool {
        let mut grants = self.rights.iter().filter_map(|rights| rights.mode.grant(Group::Command));
        grants.any(|grant| invocation.is_covered_by(&grant.trust))
    }

    /// Whether the command at hand is judged as one that will run under `modegate run`.
    pub fn is_confined(&self) -> bool {
        self.is_confined
    }

    /// Whether a mode trusts the command at hand, and no other has a limit that it could break.
    pub fn is_trusted(&self) -> bool {
        !self.trusting.is_empty()
            && self
                .rights
                .iter()
                .all(|rights| self.is_trusted_by(rights) || !rights.binds_commands())
    }

    fn is_trusted_by(&self, rights: &Rights) -> bool {
        self.trusting.iter().any(|trusting| trusting.index == rights.index)
    }

    /// Whether some mode lets `program` run only because it is a read. Its listings then count.
    pub fn passes_only_as_read(&self, program: &Program<'_>) -> bool {
        self.rights.iter().any(|rights| {
            let Some(grant) = rights.mode.grant(Group::Command) else { return true };
            let is_unlisted = |allow: &Vec<_>| !program.invocation.is_covered_by(allow);
            program.only_reads && grant.allow.as_ref().is_some_and(is_unlisted)
        })
    }

    pub(super) fn program(&self, rights: &Rights, program: &Program<'_>, decision: &mut Decision) {
        let Some(grant) = rights.mode.grant(Group::Command).filter(|grant| grant.is_limited())
        else {
            return;
        };
        let invocation = program.invocation;
        let mut is_listed = false;
        for (verdict, list) in [(Verdict::Deny, &grant.deny), (Verdict::Ask, &grant.ask)] {
            match invocation.caught_by(list) {
                Some((entry, Caught::Surely)) => {
                    let what = format_args!("run {invocation}");
                    decision.add(*rights.refused_by_entry(Group::Command, verdict, what, entry));
                    if verdict == Verdict::Deny {
                        return;
                    }
                    is_listed = true;
                }
                Some((entry, Caught::Perhaps))
                    if !self.is_confined && !self.is_trusted_by(rights) =>
                {
                    let why = format_args!(
                        "it would run {invocation}, which may turn out to be {}",
                        Quoted(&entry.value)
                    );
                    let verdict = grant.unclear.unwrap_or(Verdict::Ask);
                    decision.note(rights.object(verdict, why, "Write its arguments out."));
                }
                Some((_, Caught::Perhaps)) | None => {}
            }
        }
        // What a running program starts is its own business, as far as `allow` goes.
        let needs_entry = !(is_listed
            || program.only_reads
            || invocation.launched
            || self.actor == Actor::Program);
        if needs_entry && grant.allow.as_ref().is_some_and(|allow| !invocation.is_covered_by(allow))
        {
            decision.add(*rights.unlisted(grant, format_args!("run {invocation}")));
        }
    }

    /// Whether something unclear of this reach would draw an objection.
    pub fn minds(&self, reach: Reach) -> bool {
        self.rights
            .iter()
            .any(|rights| self.verdict_if_unclear(rights, reach, "") != Verdict::Allow)
    }

    pub(super) fn unclear(&self, rights: &Rights, unclear: &Unclear) -> Check {
        let advice = match unclear.reach {
            _ if !unclear.advice.is_empty() => unclear.advice,
            Reach::Reads | Reach::Edits => "Name each file plainly, or use the file tools.",
            Reach::Code | Reach::Anything => {
                "Name each program and file plainly, or use the file tools."
            }
        };
        rights.object(
            self.verdict_if_unclear(rights, unclear.reach, &unclear.text),
            &unclear.why,
            advice,
        )
    }

    pub(super) fn code(
        &self,
        rights: &Rights,
        path: &str,
        origin: CodeOrigin,
        text: Option<&str>,
    ) -> Check {
        let is_document = DOCUMENT_EXTENSIONS.iter().any(|extension| path.ends_with(extension));
        let what = match origin {
            CodeOrigin::File if is_document => "is a document that is run as code",
            CodeOrigin::File => return Ok(()),
            CodeOrigin::NoFile => "is code that is not in a file",
            CodeOrigin::WrittenByCommand => "is code that the command itself writes",
            CodeOrigin::Temporary => "is code in the temporary folder",
        };
        let reach = if text.is_some() { Reach::Code } else { Reach::Anything };
        let verdict = self.verdict_if_unclear(rights, reach, text.unwrap_or_default());
        let advice = "Run its steps as plain commands, or use the file tools.";
        rights.object(verdict, format_args!("{} {what}", Quoted(path)), advice)
    }

    /// An unknown matters only to a limit that it could break.
    fn verdict_if_unclear(&self, rights: &Rights, reach: Reach, text: &str) -> Verdict {
        let grant = rights.mode.grant(Group::Command);
        let has_allow_list = grant.is_some_and(|grant| grant.allow.is_some());
        // The kernel holds a command to every limit but the `allow` list.
        let is_held = self.is_confined && !(reach == Reach::Anything && has_allow_list);
        if is_held || self.is_trusted_by(rights) {
            return Verdict::Allow;
        }
        let limits_edits = !rights.grants(Group::Edit) || rights.limits(Group::Edit);
        let limits_reads = !rights.grants(Group::Read)
            || rights.limits(Group::Read)
            || (limits_edits && !self.hidden.is_empty());
        let mentions_entry = || {
            grant.is_some_and(|grant| {
                mentioned_in(text, &grant.deny).or(mentioned_in(text, &grant.ask)).is_some()
            })
        };
        let could_break_limit = match reach {
            Reach::Reads => limits_reads,
            Reach::Edits => limits_edits,
            Reach::Code => limits_reads || limits_edits || has_allow_list || mentions_entry(),
            Reach::Anything => rights.binds_commands(),
        };
        let usual = if could_break_limit { Verdict::Ask } else { Verdict::Allow };
        grant.and_then(|grant| grant.unclear).unwrap_or(usual)
    }
}

impl Rights {
    /// Whether there is anything that a command could do and this mode may not.
    pub(crate) fn binds_commands(&self) -> bool {
        !self.grants(Group::Edit)
            || !self.grants(Group::Read)
            || [Group::Read, Group::Edit, Group::Command]
                .into_iter()
                .any(|group| self.limits(group))
    }

    /// Whether `trust` names some of a command's programs, and the others only read.
    fn trusts(&self, programs: &[Program<'_>]) -> bool {
        let Some(grant) = self.mode.grant(Group::Command).filter(|grant| !grant.trust.is_empty())
        else {
            return false;
        };
        let mut trusted: Vec<bool> = Vec::new();
        for program in programs {
            let is_named =
                program.starts_in_workspace && program.invocation.is_covered_by(&grant.trust);
            let is_started_by_trusted =
                program.parent.is_some_and(|parent| trusted.get(parent) == Some(&true));
            if !(is_named || is_started_by_trusted || program.itself_only_reads) {
                return false;
            }
            trusted.push(is_named || is_started_by_trusted);
        }
        trusted.contains(&true)
    }

    /// What Bash would do from there on is not known at all, so no mode allows it unasked.
    pub(super) fn unfollowed(&self, fault: Fault) -> Check {
        let setting = self.mode.grant(Group::Command).and_then(|grant| grant.unclear);
        let verdict = setting.unwrap_or(Verdict::Ask).max(Verdict::Ask);
        self.object(verdict, fault, "Send it as plain, valid Bash.")
    }

    /// Any mode could be reached that way, so a mode that limits its edits may not even ask.
    pub(super) fn change_policy(&self) -> Check {
        let what = "change modes or hooks through modegate";
        if !self.grants(Group::Edit) {
            return Err(self.lacks(Group::Edit, what));
        }
        if let Some(regex) = self.regex(Group::Edit) {
            let cause = format!("{} may not {what}.", self.subject());
            let finding = Finding::deny(Reason::ProtectedFile, cause).by(self.rule(&regex.at));
            return Err(finding.advise("Ask a person to run the command."));
        }
        let cause = format!("This command would {what}, which needs a person's approval.");
        Err(Finding::ask(Reason::ProtectedFile, cause).advise("Ask a person to approve or run it."))
    }

    fn object(&self, verdict: Verdict, why: impl Display, advice: &str) -> Check {
        let outcome = match verdict {
            Verdict::Allow => return Ok(()),
            Verdict::Ask => "needs a person's approval to run",
            Verdict::Deny => "may not run",
        };
        let cause =
            format!("{} {outcome} a command that cannot be checked: {why}.", self.subject());
        let at = self.mode.grant(Group::Command).map_or(&self.mode.at, |grant| &grant.at);
        let finding = Finding::new(verdict, Reason::UnclearCommand, cause);
        Err(finding.advise(advice).advise(self.summary()).by(self.rule(at)))
    }
}
