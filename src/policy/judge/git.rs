//! The rules on what git does to a repository.

use super::Judge;
use crate::config::Group;
use crate::decision::{Decision, Finding, Reason};
use crate::path::last_name;
use crate::policy::is_protected;
use crate::text::{Plain, Quoted};

/// How many names a message shows.
pub(crate) const MAX_NAMED: usize = 8;

#[derive(Clone, Copy)]
pub(crate) enum GitFact<'a> {
    /// Moves refs or the index.
    ChangesRepository,
    /// Would print these files, which the modes may not read.
    Prints(&'a [String]),
    /// May print any file of the repository, and these are among them.
    MayPrint(&'a [String]),
    /// Would change these files, each of which [holds policy](holds_policy).
    SwapsPolicy(&'a [String]),
    /// Goes to a computed revision, and these files of policy differ in some commit.
    MaySwapPolicy(&'a [String]),
    /// Would write what steers git at this path, which no confined program may unasked.
    Steers(&'a str),
    /// Would overwrite what is described, on a remote and without a lease.
    ForcesPush(&'a str),
    /// Would destroy what is named, which is of the kind that `what` says.
    Loses { what: &'a str, names: &'a [String] },
    /// The repository could not be asked whether there is an objection for this reason.
    Unknown { reason: Reason, cause: &'a str },
}

impl Judge<'_> {
    pub(super) fn git(&self, command: &str, fact: GitFact<'_>, decision: &mut Decision) {
        let command = Quoted(command);
        let finding = match fact {
            GitFact::ChangesRepository if self.is_trusted() => return,
            GitFact::ChangesRepository => {
                for rights in self.rights.iter().filter(|rights| !rights.grants(Group::Edit)) {
                    let cause = format!(
                        "{} needs a person's approval to change the repository with {command}: it \
                         lacks the `edit` group.",
                        rights.subject()
                    );
                    let advice = "To look at another revision, use `git show`, `git diff` or \
                                  `git worktree add`.";
                    let finding = Finding::ask(Reason::GroupNotGranted, cause).advise(advice);
                    decision.add(*finding.by(rights.rule(&rights.mode.at)));
                }
                return;
            }
            GitFact::Prints(paths) => {
                let cause =
                    format!("{command} would show {}, which this mode may not read.", list(paths));
                let advice = "Name the paths that you need after `--`, leave a file out with \
                              `':!PATH'`, or ask only for names with `--stat`.";
                on_first(Finding::ask(Reason::HiddenFile, cause).advise(advice), paths)
            }
            GitFact::MayPrint(paths) => {
                let cause = format!(
                    "What {command} shows cannot be told beforehand, and the repository holds {}, \
                     which this mode may not read.",
                    list(paths)
                );
                let advice = "Run it as a command of its own, with its revisions written out, and \
                              name the paths that you need after `--`.";
                on_first(Finding::ask(Reason::HiddenFile, cause).advise(advice), paths)
            }
            GitFact::SwapsPolicy(paths) => {
                let cause = format!(
                    "{command} would change {}, and so what agents may do. That needs a person's \
                     approval.",
                    list(paths)
                );
                let advice = "Ask them, or work on that revision in a worktree of its own \
                              (`git worktree add`).";
                on_first(Finding::ask(Reason::ProtectedFile, cause).advise(advice), paths)
            }
            GitFact::MaySwapPolicy(paths) => {
                let cause = format!(
                    "{command} goes to a revision that is only known once it runs, and so may \
                     change {} and what agents may do.",
                    list(paths)
                );
                let advice = "Find the revision first, and write it out.";
                on_first(Finding::ask(Reason::ProtectedFile, cause).advise(advice), paths)
            }
            GitFact::Steers(path) => {
                let cause = format!(
                    "{command} would write git's settings or hooks at {}. A confined command needs \
                     a person's approval for that.",
                    Quoted(path)
                );
                let advice = "Ask them. A repository in the temporary folder needs none.";
                Finding::ask(Reason::ProtectedFile, cause).advise(advice).on(path)
            }
            GitFact::ForcesPush(_) if self.is_trusted() => return,
            GitFact::ForcesPush(target) => {
                let cause = format!(
                    "This command would overwrite {target} without a lease, and so drop any \
                     commits that are only there."
                );
                let advice = "Use `--force-with-lease` instead, or ask a person to approve it.";
                Finding::ask(Reason::LosesWork, cause).advise(advice)
            }
            GitFact::Loses { what, names } => {
                return decision.note(self.loses_work(&format!("{what} ({})", list(names))));
            }
            GitFact::Unknown { reason: Reason::LosesWork, .. } if self.is_trusted() => return,
            GitFact::Unknown { reason, cause } => {
                let cause = format!(
                    "{command} cannot be checked, since the repository's state cannot be read: {}.",
                    Plain(cause)
                );
                let advice = "Narrow it to fewer commits or paths, or ask a person to approve it.";
                Finding::ask(reason, cause).advise(advice)
            }
        };
        decision.add(*finding);
    }
}

/// Whether a file sets what agents may do: a modes, ignore or hook settings file, or a hook. Other
/// protected files only instruct an agent, and differ between branches all the time.
pub(crate) fn holds_policy(path: &str) -> bool {
    let is_protected = is_protected(path);
    let path = path.to_ascii_lowercase();
    let is_under = |folders: &[&str]| path.split('/').any(|name| folders.contains(&name));
    let name = last_name(&path);
    let is_prose = name.ends_with(".md") || name.ends_with(".mdc");
    let only_instructs = is_under(&[".vscode", "skills", "commands", "workflows"])
        || (name.starts_with('.') && name.contains("rules"))
        // A sub-agent's file is a mode.
        || (is_prose && !is_under(&["agents", "agent"]));
    is_under(&[".git"]) || (is_protected && !only_instructs)
}

fn list(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(MAX_NAMED).map(|name| Quoted(name).to_string()).collect();
    shown.join(", ") + if names.len() > MAX_NAMED { " and more" } else { "" }
}

fn on_first(finding: Box<Finding>, paths: &[String]) -> Box<Finding> {
    match paths.first() {
        Some(path) => finding.on(path),
        None => finding,
    }
}
