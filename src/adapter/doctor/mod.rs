//! Answers whether the gate is really on, for an agent that is started in some folder.

mod hooks;
mod policy;

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Runtime, install};
use crate::confine;
use crate::engine::Engine;

#[derive(Serialize)]
pub struct Report {
    /// No check found a problem.
    pub ok: bool,
    pub workspace: PathBuf,
    pub checks: Vec<Check>,
}

#[derive(Serialize)]
pub struct Check {
    pub status: Status,
    /// A runtime's name, `hooks`, `policy` or `confinement`.
    pub subject: &'static str,
    pub message: String,
    /// Every problem has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    /// Worth knowing, but not wrong.
    Note,
    Problem,
}

/// Collects the checks of one subject.
struct Checks<'a> {
    subject: &'static str,
    all: &'a mut Vec<Check>,
}

impl Checks<'_> {
    fn add(&mut self, status: Status, message: String, fix: Option<String>) {
        self.all.push(Check { status, subject: self.subject, message, fix });
    }

    fn ok(&mut self, message: impl Into<String>) {
        self.add(Status::Ok, message.into(), None);
    }

    fn note(&mut self, message: impl Into<String>) {
        self.add(Status::Note, message.into(), None);
    }

    fn problem(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.add(Status::Problem, message.into(), Some(fix.into()));
    }
}

/// `engine` serves the workspace at `root`, and agents are started in `start`.
pub fn examine(engine: &Engine, root: &Path, start: &Path) -> Report {
    let mut checks = Vec::new();
    let all = &mut checks;
    let runtimes = install::detect(root);
    policy::examine(engine, &runtimes, &mut Checks { subject: "policy", all });
    confinement(&mut Checks { subject: "confinement", all });
    for runtime in &runtimes {
        hooks::examine(*runtime, root, start, &mut Checks { subject: runtime.name(), all });
    }
    let has_opencode = hooks::examine_opencode(root, &mut Checks { subject: "opencode", all });
    if runtimes.is_empty() && !has_opencode {
        let names = Runtime::ALL.map(Runtime::name).join(", ");
        Checks { subject: "hooks", all }.problem(
            "No agent runtime was found, and no hook is installed.",
            format!(
                "Run `modegate init`, or `modegate hook install RUNTIME` with one of: {names}."
            ),
        );
    }
    let ok = checks.iter().all(|check| check.status != Status::Problem);
    Report { ok, workspace: root.into(), checks }
}

fn confinement(checks: &mut Checks<'_>) {
    match confine::check() {
        Ok(()) => checks.ok("The kernel can hold a command to its mode."),
        Err(cause) if cfg!(target_os = "linux") => checks.problem(
            "The kernel cannot confine commands here, so they are judged by their text.",
            cause.to_string(),
        ),
        Err(_) => checks.note("Only Linux can confine commands, so they are judged by their text."),
    }
}
