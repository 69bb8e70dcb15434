//! What an agent is told about a refused path.

use super::{FileUse, Policy, Rights, files::Breach};
use crate::call::Access;
use crate::config::{Grant, Group};
use crate::decision::{Check, FileRestrictionError, Finding, Reason, Verdict};
use crate::text::{Plain, Quoted};

impl Policy {
    #[inline(never)]
    pub(super) fn explain(
        &self,
        finding: Breach,
        rights: &Rights,
        file: FileUse<'_>,
        tool: &str,
    ) -> Box<Finding> {
        let (path, group) = (Quoted(file.path), file.access.group());
        let grant = rights.mode.grant(group);
        let explained = match finding {
            Breach::Hidden(verdict, line) => self.ignore_line(line).map(|(rule, text)| {
                let outcome = match verdict {
                    Verdict::Ask => "Deleting it needs a person's approval.",
                    _ => "No mode may read or change it; carry on without it.",
                };
                let message = format!(
                    "{path} is hidden by {} in {}. {outcome}",
                    Quoted(text),
                    Plain(&rule.file)
                );
                Finding::new(verdict, Reason::HiddenFile, message).by(rule)
            }),
            Breach::Restricted => {
                grant.and_then(|grant| rights.restricted(grant, file.path, tool, ""))
            }
            Breach::TooCostly => grant.and_then(|grant| {
                rights.restricted(
                    grant,
                    file.path,
                    tool,
                    " The pattern ran out of steps on this path.",
                )
            }),
            Breach::Protected => Some(Finding::protected(file.path)),
            Breach::Listed(verdict, index) => grant.and_then(|grant| {
                let entry =
                    if verdict == Verdict::Ask { &grant.ask } else { &grant.deny }.get(index)?;
                Some(rights.refused_by_entry(verdict, format_args!("{group} {path}"), entry))
            }),
        };
        explained.unwrap_or_else(|| {
            Finding::deny(Reason::InvalidPolicy, format!("{path} could not be matched."))
        })
    }
}

impl Finding {
    pub(crate) fn protected(path: &str) -> Box<Self> {
        let message = format!(
            "{} steers an agent or this gate, so changing it needs a person's approval.",
            Quoted(path)
        );
        Self::ask(Reason::ProtectedFile, message)
    }
}

impl Rights {
    fn restricted(
        &self,
        grant: &Grant,
        path: &str,
        tool: &str,
        note: &str,
    ) -> Option<Box<Finding>> {
        use std::fmt::Write;
        let pattern = grant.file_regex.as_ref()?;
        let verb = if grant.group == Group::Read { "read" } else { "edit" };
        let mut message = String::with_capacity(192);
        let (subject, shown) = (self.subject(), Plain(pattern.value.as_str()));
        write!(
            message,
            "{subject} may not {verb} {}. It may only {verb} files that match {shown}",
            Quoted(path)
        )
        .ok()?;
        if let Some(description) = &grant.description {
            write!(message, " ({})", Plain(description.trim())).ok()?;
        }
        message.extend([".", note]);
        let mut objection =
            Finding::deny(Reason::FileRestriction, message).by(self.rule(&pattern.at));
        objection.file_restriction = Some(FileRestrictionError {
            mode: self.mode.name.clone(),
            pattern: pattern.value.as_str().into(),
            description: grant.description.clone().unwrap_or_default(),
            path: path.into(),
            tool: tool.into(),
        });
        Some(objection)
    }

    /// The verdict on an absolute path outside the workspace. `is_open` is for places that hold
    /// nothing of the user's, such as system headers and the temporary folder.
    pub(crate) fn outside(&self, access: Access, path: &str, is_open: bool) -> Check {
        let (group, path) = (access.group(), Quoted(path));
        self.require(group)?;
        if let Some(pattern) = self.mode.grant(group).and_then(|grant| grant.file_regex.as_ref()) {
            let (subject, summary) = (self.subject(), self.summary());
            let message = format!(
                "{subject} may not {group} {path}, which is outside the workspace. {summary}"
            );
            return Err(Finding::deny(Reason::OutsideWorkspace, message).by(self.rule(&pattern.at)));
        }
        if is_open {
            return Ok(());
        }
        let message =
            format!("{path} is outside the workspace, so a person must approve this {group}.");
        Err(Finding::ask(Reason::OutsideWorkspace, message))
    }
}
