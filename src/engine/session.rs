//! Judges many things that are already resolved, by one policy.

use std::sync::Arc;

use super::{
    Engine,
    budget::{Budget, Pace},
    gather::{self, Outcome},
    site::{Layout, Site},
};
use crate::call::{Access, Action, Call};
use crate::config::Group;
use crate::decision::{Decision, Finding};
use crate::path::{Absolute, Kind};
use crate::policy::{Actor, Fact, FileUse, Judge, Policy, Program};
use crate::shell::Invocation;
use crate::workspace::{Snapshot, Workspace};

/// A call's modes under the policy that was in force when it began.
pub struct Session<'a> {
    engine: &'a Engine,
    call: Call<'a>,
    workspace: Arc<Workspace>,
    snapshot: Arc<Snapshot>,
    policy: Arc<Policy>,
    layout: Layout,
}

impl Engine {
    /// Takes `mode`, `within`, `agent_type`, `workspace`, `cwd`, `runtime` and `tool` from `call`.
    /// Fails if the policy or one of the modes cannot be used.
    #[doc(hidden)]
    pub fn session<'a>(&'a self, call: &Call<'a>) -> Result<Session<'a>, Decision> {
        let workspace = self.workspace(call.workspace).map_err(Finding::invalid_call)?;
        let snapshot = Arc::clone(&workspace.snapshot());
        let policy = Arc::clone(snapshot.usable(workspace.root())?);
        let judge = Judge::new(&policy, call)?;
        let checkouts = workspace.checkouts(None);
        let checkouts =
            checkouts.map_err(|cause| judge.decide(Fact::CheckoutsUnknown(&cause.to_string())))?;
        drop(judge);
        let layout =
            Layout::new(self.site(&workspace, &snapshot, &policy, call), checkouts, call.cwd);
        Ok(Session { engine: self, call: *call, workspace, snapshot, policy, layout })
    }
}

impl Session<'_> {
    pub fn workspace(&self) -> &Arc<Workspace> {
        &self.workspace
    }

    pub fn policy(&self) -> &Arc<Policy> {
        &self.policy
    }

    /// Whether every mode concerned has the group.
    pub fn require(&self, group: Group) -> Decision {
        self.decide(Fact::Uses(group))
    }

    /// The path from its checkout's root, if an absolute real path is in the workspace.
    pub fn inside<'p>(&self, real: &'p str) -> Option<&'p str> {
        crate::path::under(&self.layout.checkouts.holding(real)?.folder, real)
    }

    /// Judges what a running program does to one entry, given by its absolute real path. What a
    /// folder holds is not looked at, and build products are not excused.
    pub fn file(&self, access: Access, real: &str, kind: Kind) -> Decision {
        self.decide(Fact::File(self.file_use(access, &Absolute::new(real), kind)))
    }

    /// Judges a program that is being started, by the `ask` and `deny` lists alone.
    pub fn program(&self, words: &[&str]) -> Decision {
        self.decide(Fact::Program(&Program::alone(&Invocation::of(words))))
    }

    /// Whether a program with its arguments is trusted to run unconfined. The kernel then holds no
    /// part of it, so its text must draw no objection either.
    pub fn trusts(&self, words: &[&str]) -> bool {
        let Some(command) = command_text(words) else { return false };
        if !self.judge().is_ok_and(|judge| judge.has_command_lists()) {
            return false;
        }
        let outcome = self.judge_text(&command, None);
        outcome.is_trusted && outcome.decision.is_allowed()
    }

    /// Judges a program by its words, as if an agent had typed them in the folder `cwd`.
    pub fn command(&self, words: &[&str], cwd: &str) -> Decision {
        match command_text(words) {
            Some(command) => self.judge_text(&command, Some(cwd)).decision,
            None => Finding::invalid_call("the command cannot be written as text").into(),
        }
    }

    /// Whether the call's `agent_type` names a mode, which replaces its `mode`.
    pub fn is_as_agent(&self) -> bool {
        self.policy.mode_of(&self.call) == self.call.agent_type
    }

    /// Whether nothing in the policy keeps a file from being a build product: it is neither
    /// protected nor on a `deny` list.
    pub fn may_be_product(&self, real: &str, kind: Kind) -> bool {
        let real = Absolute::new(real);
        self.judge()
            .is_ok_and(|judge| judge.may_be_product(self.file_use(Access::Write, &real, kind)))
    }

    /// Whether the modes' `products` name a file.
    pub fn names_as_product(&self, real: &str, kind: Kind) -> bool {
        let real = Absolute::new(real);
        self.judge()
            .is_ok_and(|judge| judge.names_as_product(self.file_use(Access::Write, &real, kind)))
    }

    fn judge_text(&self, command: &str, cwd: Option<&str>) -> Outcome {
        let run = [Action::Run { command: command.into(), cwd: cwd.map(Into::into) }];
        let budget = Budget::new(Pace::ToTheEnd);
        let mut outcome = Outcome::default();
        gather::judge_actions(self.site(), &self.call, &run, &budget, &mut outcome);
        if let Some(stop) = budget.stop() {
            outcome.decision.add(*Finding::invalid_call(stop));
        }
        outcome
    }

    fn decide(&self, fact: Fact<'_>) -> Decision {
        self.judge().map_or_else(|faults| faults, |judge| judge.decide(fact))
    }

    fn judge(&self) -> Result<Judge<'_>, Decision> {
        let mut judge = Judge::new(&self.policy, &self.call)?;
        judge.actor = Actor::Program;
        Ok(judge)
    }

    fn site(&self) -> Site<'_> {
        self.engine.site(&self.workspace, &self.snapshot, &self.policy, &self.call)
    }

    fn file_use<'p>(&self, access: Access, real: &'p Absolute, kind: Kind) -> FileUse<'p> {
        let is_folder = kind == Kind::Folder || access == Access::MakeFolder;
        FileUse { is_folder, ..self.site().file_use(&self.layout, access, real) }
    }
}

/// A program with its arguments as a shell command. For `bash -c`, that is its script.
pub(crate) fn command_text(words: &[&str]) -> Option<String> {
    match words {
        [shell, "-c" | "-lc", script] if is_installed_shell(shell) => Some((*script).to_owned()),
        _ => shlex::try_join(words.iter().copied()).ok(),
    }
}

/// Any other program could do as it likes with the script.
fn is_installed_shell(program: &str) -> bool {
    let (folder, name) = program.rsplit_once('/').unwrap_or(("/bin", program));
    ["/bin", "/usr/bin", "/usr/local/bin"].contains(&folder)
        && ["sh", "bash", "zsh", "dash"].contains(&name)
}
