//! The lists of commands, and what becomes of a command that cannot be seen through.

use std::fmt::Display;

use super::Rights;
use crate::config::Group;
use crate::decision::{Check, Finding, Reason, Verdict};
use crate::shell::{Caught, Fault, Invocation};
use crate::text::Quoted;

impl Rights {
    /// Judges one simple command by the lists. One that `is_read` needs no `allow` entry.
    #[inline]
    pub fn command(&self, invocation: &Invocation, is_read: bool) -> Check {
        let Some(grant) = self.mode.grant(Group::Command).filter(|_| self.limits(Group::Command))
        else {
            return Ok(());
        };
        let what = format!("run {invocation}");
        let caught = [(Verdict::Deny, &grant.deny), (Verdict::Ask, &grant.ask)]
            .map(|(verdict, list)| Some((verdict, invocation.caught_by(list)?)));
        if let Some((verdict, (entry, _))) =
            caught.iter().flatten().find(|(_, (_, how))| *how == Caught::Surely)
        {
            return Err(self.refused_by_entry(*verdict, what, entry));
        }
        if !(is_read || invocation.launched) {
            self.listed(Group::Command, &what, |verdict, entry| {
                verdict == Verdict::Allow && invocation.is_covered_by(&[entry])
            })?;
        }
        caught.iter().flatten().try_for_each(|(_, (entry, _))| {
            self.unclear(format_args!(
                "it would {what}, which may turn out to be {}",
                Quoted(&entry.value)
            ))
        })
    }

    /// Judges a command that cannot be seen through, for the reason given.
    pub fn unclear(&self, why: impl Display) -> Check {
        let has_limits = !self.grants(Group::Edit)
            || [Group::Read, Group::Edit, Group::Command].iter().any(|group| self.limits(*group));
        let verdict = self.unclear_setting().unwrap_or(if has_limits {
            Verdict::Ask
        } else {
            Verdict::Allow
        });
        self.object(verdict, why, "Name each program and file plainly, or use the file tools.")
    }

    /// Judges a command that cannot be followed to its end. Bash would still run the start of it.
    pub fn unreadable_command(&self, fault: Fault) -> Check {
        self.require(Group::Command)?;
        let verdict = self.unclear_setting().unwrap_or(Verdict::Ask).max(Verdict::Ask);
        self.object(verdict, fault, "Send it as plain, valid Bash.")
    }

    fn unclear_setting(&self) -> Option<Verdict> {
        self.mode.grant(Group::Command)?.unclear
    }

    fn object(&self, verdict: Verdict, why: impl Display, advice: &str) -> Check {
        let outcome = match verdict {
            Verdict::Allow => return Ok(()),
            Verdict::Ask => "needs a person's approval to run",
            Verdict::Deny => "may not run",
        };
        let message = format!(
            "{} {outcome} a command that cannot be checked: {why}. {advice} {}",
            self.subject(),
            self.summary()
        );
        let at = self.mode.grant(Group::Command).map_or(&self.mode.at, |grant| &grant.at);
        Err(Finding::new(verdict, Reason::UnclearCommand, message).by(self.rule(at)))
    }
}
