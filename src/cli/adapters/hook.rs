//! `modegate hook RUNTIME`.

use std::{
    env,
    error::Error,
    fs,
    io::{self, Write},
    mem::ManuallyDrop,
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use super::{AgentFlags, Outcome, given::HookFlags, install, parse_words, session};
use crate::adapter::hook::place::{Place, named_start, start_folder};
use crate::adapter::hook::{Confinement, Payload, PayloadError, Reply, guard, once::Turn, reply};
use crate::adapter::install::{Flags, SHARED_WAIT};
use crate::adapter::{Runtime, Scope};
use crate::approval;
use crate::call::{Call, MAX_REQUEST_BYTES};
use crate::client::Gate;
use crate::input::read_up_to;
use crate::text::PlainPath;
use crate::workspace::state_folder;

pub(super) const EXAMPLES: &str = "\
Examples:
  modegate hook install claude-code --mode architect
  modegate hook install codex --scope user
  modegate hook uninstall claude-code
  echo '{\"tool_name\": \"Write\", \"tool_input\": {\"file_path\": \"a.rs\"}}' | modegate hook claude-code --mode architect";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(in crate::cli) enum Command {
    /// Decide the Claude Code tool call on stdin
    ClaudeCode(Box<Hook>),
    /// Decide the Codex tool call on stdin
    Codex(Box<Hook>),
    /// Decide the Gemini CLI tool call on stdin
    Gemini(Box<Hook>),
    /// Decide the GitHub Copilot CLI tool call on stdin
    Copilot(Box<Hook>),
    /// Decide the Cursor tool call on stdin
    Cursor(Box<Hook>),
    /// Add the hook to a runtime's settings
    Install(Box<install::Install>),
    /// Remove the hook from a runtime's settings
    Uninstall(install::Uninstall),
    #[command(hide = true)]
    Session(session::SessionHook),
    #[command(hide = true)]
    Shell(session::Shell),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::ClaudeCode(hook) => hook.run(Runtime::ClaudeCode),
            Self::Codex(hook) => hook.run(Runtime::Codex),
            Self::Gemini(hook) => hook.run(Runtime::Gemini),
            Self::Copilot(hook) => hook.run(Runtime::Copilot),
            Self::Cursor(hook) => hook.run(Runtime::Cursor),
            Self::Install(install) => install.run(),
            Self::Uninstall(uninstall) => uninstall.run(),
            Self::Session(hook) => hook.run(),
            Self::Shell(shell) => shell.run(),
        }
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct Hook {
    /// Whom the hook is installed for [default for `install`: project]
    #[arg(long)]
    pub(super) scope: Option<Scope>,
    /// The mode if neither --mode, `modegate use` nor defaultMode gives one [default: block every call]
    #[arg(long, value_name = "SLUG")]
    fallback_mode: Option<String>,
    /// Judge a command by its text alone, and do not have the kernel hold it to its mode
    #[arg(long)]
    no_confine: bool,
    /// Block the call if there is no decision by then
    #[arg(long, value_name = "TIME", env = "MODEGATE_DEADLINE", default_value = "5s")]
    #[arg(value_parser = humantime::parse_duration)]
    deadline: Duration,
    /// Block every call while this file is missing or empty; repeatable
    #[arg(long, value_name = "FILE", env = "MODEGATE_REQUIRE")]
    require: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) agent: AgentFlags,
}

type Replied = Result<Reply, Box<dyn Error>>;

impl Hook {
    fn run(self, installed_for: Runtime) -> Outcome {
        guard::arm(self.deadline);
        let input = read_up_to(io::stdin(), MAX_REQUEST_BYTES)?;
        let payload = Payload::parse(installed_for, &input);
        let caller = payload.as_ref().map_or(installed_for, |payload| payload.runtime);
        let reply = or_block(match self.scope {
            Some(scope) => self.answer_in_scope(installed_for, scope, payload),
            None => payload.map_err(Into::into).and_then(|payload| self.answer_alone(&payload)),
        });
        if let Some(json) = reply.output(caller, installed_for) {
            writeln!(io::stdout(), "{json}").unwrap_or_else(|error| guard::block(error));
        }
        if let Reply::Block(reason) = reply {
            guard::block(reason);
        }
        Ok(ExitCode::SUCCESS)
    }

    /// A line without a scope goes by its own flags, and confines nothing.
    fn answer_alone(mut self, payload: &Payload<'_>) -> Replied {
        guard::extend(self.agent.wait());
        let gate = &mut self.agent.gate;
        if gate.policy.workspace.is_empty() && gate.server.is_none() {
            gate.policy.workspace.extend(named_start(payload.runtime, Some(payload)));
        }
        self.judge(payload, |_| Ok(None))
    }

    fn answer_in_scope(
        &self,
        installed_for: Runtime,
        scope: Scope,
        payload: Result<Payload<'_>, PayloadError>,
    ) -> Replied {
        let start = start_folder(installed_for, payload.as_ref().ok())
            .map_err(|cause| format!("the folder where the agent started is gone: {cause}"))?;
        let place = match self.agent.gate.policy.workspace.first() {
            Some(named) => Some(Place::at(installed_for, start.join(named))),
            None => Place::find(installed_for, scope, &start),
        };
        let Some(place) = place else { return Ok(Reply::Pass) };
        let payload = payload?;

        let own = Flags::parse(env::args_os().map(|word| word.to_string_lossy().into_owned()));
        let settings = place.settle(installed_for, scope, &own).words();
        let settled: HookFlags = parse_words(&settings)?;
        let flags = settled.given()?;
        let mut hook = settled.hook;
        // A sidecar may have a ceiling that `modegate run` would not know of.
        let confines = payload.is_command() && !hook.no_confine && hook.agent.gate.server.is_none();
        let confine = |mode: &str| {
            if confines { Confinement::new(&payload, &start, &flags, mode) } else { Ok(None) }
        };
        // The runtime would give up on this line before a longer wait ends.
        let wait = hook.agent.wait().min(self.agent.wait().max(SHARED_WAIT));
        hook.agent.wait_for_approval = Some(wait);
        guard::extend(wait);

        let judge = || or_block(hook.judge(&payload, confine));
        let line = format!("{installed_for} {scope}");
        Ok(match state_folder() {
            Some(folder) => {
                Turn { payload: &payload, line, settings: &settings }.reply(&folder, judge)
            }
            None => judge(),
        })
    }

    fn judge(
        mut self,
        payload: &Payload<'_>,
        confine: impl FnOnce(&str) -> serde_json::Result<Option<Confinement>>,
    ) -> Replied {
        self.agent.gate.policy.required.clone_from(&self.require);
        let agent = &self.agent;
        // Never dropped: the process is about to end, and freeing a large policy takes time.
        let gate = ManuallyDrop::new(agent.gate.gate()?);
        let mode = agent.mode(&gate)?.or_else(|| self.fallback_mode.clone());
        let mode = mode.ok_or_else(|| agent.no_mode())?;
        let authorize = |call: Call<'_>| match &*gate {
            // A trial is nobody's call, so it stays out of the log.
            Gate::Local(engine) if payload.is_trial && !agent.gate.audit.shadow => {
                engine.judge(&Call { mode: &mode, ..call }).answer
            }
            gate => approval::wait(agent.wait(), |awaited_approval| {
                gate.authorize(&Call { mode: &mode, awaited_approval, ..call })
            }),
        };
        let confinement = confine(&mode).map_err(|cause| format!("Invalid call: {cause}."))?;
        self.check_required_for_sidecar()?;
        let reply = reply(payload, confinement.as_ref(), &authorize);
        self.check_required_for_sidecar()?;
        Ok(reply)
    }

    /// An engine checks `--require` against the files that decide. A sidecar's are not known here, so
    /// they must be there both before and after its answer.
    fn check_required_for_sidecar(&self) -> Result<(), String> {
        if self.agent.gate.server.is_none() {
            return Ok(());
        }
        let is_gone = |file: &&PathBuf| {
            !fs::metadata(self.agent.workspace().join(file)).is_ok_and(|file| file.len() > 0)
        };
        let Some(file) = self.require.iter().find(is_gone) else { return Ok(()) };
        Err(format!(
            "every call is blocked while {} is missing or empty. A person must restore it, or run \
             `modegate hook install` again.",
            PlainPath(file)
        ))
    }
}

fn or_block(replied: Replied) -> Reply {
    replied.unwrap_or_else(|cause| Reply::Block(cause.to_string()))
}
