//! Tells the agent and the audit log what was refused.

use std::{collections::HashSet, hash::BuildHasher};

use rustix::io::Errno;

use crate::call::{Access, Action, Call};
use crate::confine::tell;
use crate::decision::{Answer, Decision, Finding, Reason};
use crate::engine::{Engine, Session, audit::Record};
use crate::policy::confined::{Act, EntryKind, Operation};
use crate::text::{Plain, Quoted};

const MAX_TOLD: usize = 10;

/// Bounds the memory. Past it, refusals are still told apart from these, but not from each other.
const MAX_REMEMBERED: usize = 200_000;

/// What was refused.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    File(Act<'a>),
    /// A temporary name that was still there at the end.
    Leftover(&'a str),
    Program(&'a [&'a str]),
}

pub struct Refusals<'a> {
    engine: &'a Engine,
    call: Call<'a>,
    seen: HashSet<u64>,
    count: usize,
}

impl<'a> Refusals<'a> {
    pub fn new(engine: &'a Engine, call: Call<'a>) -> Self {
        Self { engine, call, seen: HashSet::new(), count: 0 }
    }

    /// Gives the call's error, or none in shadow.
    pub fn report(
        &mut self,
        session: &Session<'_>,
        subject: Subject<'_>,
        decision: Decision,
    ) -> Result<(), Errno> {
        let outcome = if self.engine.is_shadow() { Ok(()) } else { Err(Errno::ACCESS) };
        let Some(finding) = decision.strictest() else { return Ok(()) };
        let shown = |path| session.inside(path).filter(|it| !it.is_empty()).unwrap_or(path);
        let (attempt, action) = match subject {
            Subject::File(act) => {
                let path = shown(act.path);
                (
                    format!("to {} {}", verb(act), Quoted(path)),
                    Action::File(act.access(), path.into()),
                )
            }
            Subject::Leftover(path) => {
                let path = shown(path);
                (format!("to keep {}", Quoted(path)), Action::File(Access::Write, path.into()))
            }
            Subject::Program(words) => {
                let command = shlex::try_join(words.iter().copied()).unwrap_or_default();
                ("a program".to_owned(), Action::Run { command: command.into(), cwd: None })
            }
        };
        // Writing a file and then setting its times is one refusal to the reader.
        let key = match &action {
            Action::File(access, path) => {
                self.seen.hasher().hash_one((*access == Access::Read, path))
            }
            _ => self.seen.hasher().hash_one(&finding.message),
        };
        if self.seen.contains(&key) {
            return outcome;
        }
        if self.seen.len() < MAX_REMEMBERED {
            self.seen.insert(key);
        }
        // In shadow without a log, these lines are the only record.
        if !self.engine.is_shadow() || self.engine.audit().is_none() {
            self.count += 1;
            if self.count <= MAX_TOLD {
                let rule = finding.rule.as_ref();
                let rule = rule.map(|rule| format!(" Rule: {}:{}.", Plain(&rule.file), rule.line));
                let message = Plain(&finding.message);
                let remedy = remedy(finding, subject);
                tell(format_args!(
                    "{} {attempt}. {message}{} {remedy}",
                    self.refused(),
                    rule.unwrap_or_default()
                ));
            }
        }
        self.record(session, action, decision).and(outcome)
    }

    fn record(
        &self,
        session: &Session<'_>,
        action: Action<'_>,
        decision: Decision,
    ) -> Result<(), Errno> {
        let Some(log) = self.engine.audit() else { return Ok(()) };
        let answer = Answer { revision: Some(session.policy().revision()), ..decision.into() };
        let root = session.workspace().root().as_str();
        let actions = [action];
        let mut record =
            Record::new(&self.call, root, Some(&actions), &answer, self.engine.is_shadow());
        record.as_agent = session.is_as_agent();
        log.write(&record.under_run()).map_err(|fault| {
            if self.count <= MAX_TOLD {
                tell(fault);
            }
            Errno::ACCESS
        })
    }

    fn refused(&self) -> &'static str {
        if self.engine.is_shadow() { "would have refused" } else { "refused" }
    }

    /// Gives the number of refusals that were not told.
    pub fn sum_up(&self) {
        if self.count > MAX_TOLD {
            tell(format_args!("{} {} more.", self.refused(), self.count - MAX_TOLD));
        }
    }
}

fn verb(act: Act<'_>) -> &'static str {
    match act.operation {
        Operation::Read => "read",
        Operation::Create if act.kind == EntryKind::Folder => "make the folder",
        Operation::Create => "create",
        Operation::Write => "write",
        Operation::Replace => "replace",
        Operation::Touch => "set the times of",
        Operation::Alter => "change the permissions or attributes of",
        Operation::Link => "make a hard link to",
        Operation::Remove => "remove",
        Operation::MoveAway => "move",
    }
}

fn remedy(finding: &Finding, subject: Subject<'_>) -> String {
    let (is_read, is_outside) = match subject {
        Subject::Program(_) if finding.reason != Reason::GroupRule => {
            return "To permit it, a person can approve the command, or run it themselves.".into();
        }
        Subject::Program(_) => {
            return "To permit it, a person can take it off that list, or run it themselves."
                .into();
        }
        Subject::File(act) => (
            act.operation == Operation::Read,
            finding.path.as_ref().is_some_and(|path| path.starts_with('/')),
        ),
        Subject::Leftover(_) => (false, false),
    };
    let way = match finding.reason {
        Reason::ProtectedFile => "make this change themselves",
        Reason::HiddenFile => "take it out of the ignore file",
        Reason::OutsideWorkspace if is_read => "approve a command that names it",
        _ if is_outside => "pass --allow-write for its folder",
        _ if is_read => "widen the mode's `read` group",
        _ => "widen the mode's `edit` group, list the file under its command group's `products`",
    };
    format!("To permit it, a person can {way}, or list the command under `trust`.")
}
