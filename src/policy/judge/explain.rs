//! What an agent is told about a file that breaks a rule.

use super::{FileUse, Judge, files::Breach};
use crate::config::Group;
use crate::decision::{Check, FileRestrictionError, Finding, Reason, Verdict};
use crate::policy::Rights;
use crate::text::{Plain, Quoted};

const ASK_OR_GO_ON: &str = "Ask a person to approve it, or carry on without it.";

impl Judge<'_> {
    pub(super) fn explain(&self, breach: Breach<'_>, file: FileUse<'_>) -> Box<Finding> {
        let name = file.place.name();
        let path = Quoted(name);
        let finding = match breach {
            Breach::NoGroup(rights, group) => rights.lacks(group, format_args!("{group} {path}")),
            Breach::OutsideLimit(rights, group) => {
                let cause = format!(
                    "{} may not {group} {path}, which is outside the workspace.",
                    rights.subject()
                );
                let rule = rights.regex(group).and_then(|regex| rights.rule(&regex.at));
                Finding::deny(Reason::OutsideWorkspace, cause).advise(rights.summary()).by(rule)
            }
            Breach::Restricted(rights, group) => self.restricted(rights, group, name),
            Breach::TooCostly(rights, group) => self
                .restricted(rights, group, name)
                .advise("The pattern ran out of steps on this path."),
            Breach::Listed(rights, group, verdict, entry) => {
                rights.refused_by_entry(group, verdict, format_args!("{group} {path}"), entry)
            }
            Breach::Hidden(verdict, line) => {
                let rule = line.rule();
                let cause =
                    format!("{path} is hidden by {} in {}.", Quoted(line.text), Plain(&rule.file));
                let advice = if verdict == Verdict::Ask {
                    "Deleting it needs a person's approval."
                } else {
                    "No mode may read or change it; carry on without it."
                };
                Finding::new(verdict, Reason::HiddenFile, cause).advise(advice).by(rule)
            }
            Breach::Secret => {
                let cause = format!(
                    "{path} is named as a file of secrets, so showing it needs a person's approval."
                );
                let advice = "A program may still read it. If it holds no secret, a person can add a line \
                              such as `!.env` to the ignore file.";
                Finding::ask(Reason::HiddenFile, cause).advise(advice)
            }
            Breach::Outside => {
                let group = file.access.group();
                let cause = format!(
                    "{path} is outside the workspace, so a person must approve this {group}."
                );
                Finding::ask(Reason::OutsideWorkspace, cause)
                    .advise("Work in the workspace or the temporary folder if you can.")
            }
            Breach::OtherCheckout => {
                let cause = format!(
                    "{path} is in another checkout than your worktree, so a person must approve this edit."
                );
                Finding::ask(Reason::OutsideWorkspace, cause)
                    .advise("Edit your own worktree's copy instead.")
            }
            Breach::Protected => {
                let cause = format!(
                    "{path} steers an agent or this gate, so changing it needs a person's approval."
                );
                Finding::ask(Reason::ProtectedFile, cause).advise(ASK_OR_GO_ON)
            }
            Breach::Guarded => {
                let cause = format!(
                    "{path} is or holds one of the gate's own files, such as its ceiling or audit log."
                );
                Finding::deny(Reason::ProtectedFile, cause)
                    .advise("No mode may change those; leave it to a person.")
            }
            Breach::WholeCheckout => {
                let cause =
                    "This call would delete a whole checkout, with any work that is only there.";
                let advice =
                    "Name exactly what should go, or use `git worktree remove` for a worktree.";
                Finding::ask(Reason::LosesWork, cause).advise(advice)
            }
        };
        finding.on(name)
    }

    /// A name in code may never be opened, so only the files that are kept from every mode count,
    /// and a person may still say yes.
    pub(super) fn explain_named(&self, breach: Breach<'_>, file: FileUse<'_>) -> Check {
        let (verdict, reason, what) = match breach {
            Breach::Hidden(..) => (Verdict::Ask, Reason::HiddenFile, "is hidden"),
            Breach::Secret => (Verdict::Ask, Reason::HiddenFile, "may hold secrets"),
            Breach::Protected => {
                (Verdict::Ask, Reason::ProtectedFile, "steers an agent or this gate")
            }
            Breach::Guarded => {
                (Verdict::Deny, Reason::ProtectedFile, "is one of the gate's own files")
            }
            Breach::NoGroup(..)
            | Breach::OutsideLimit(..)
            | Breach::Restricted(..)
            | Breach::TooCostly(..)
            | Breach::Listed(..)
            | Breach::Outside
            | Breach::OtherCheckout
            | Breach::WholeCheckout => return Ok(()),
        };
        let name = file.place.name();
        let cause = format!(
            "A part of this command that cannot be checked names {}, which {what}.",
            Quoted(name)
        );
        let advice = "Leave that name out, or use the file tools, which can be checked.";
        Err(Finding::new(verdict, reason, cause).advise(advice).on(name))
    }

    fn restricted(&self, rights: &Rights, group: Group, path: &str) -> Box<Finding> {
        let cause = format!("{} may not {group} {}.", rights.subject(), Quoted(path));
        let mut finding =
            Finding::deny(Reason::FileRestriction, cause).advise(rights.regex_advice(group));
        let regex = rights.regex(group);
        finding.file_restriction = Some(FileRestrictionError {
            mode: rights.mode.name.clone(),
            pattern: regex.map(|regex| regex.value.as_str().to_owned()).unwrap_or_default(),
            description: rights.description(group).unwrap_or_default().to_owned(),
            path: path.to_owned(),
            tool: self.call.tool.to_owned(),
        });
        finding.by(regex.and_then(|regex| rights.rule(&regex.at)))
    }
}
