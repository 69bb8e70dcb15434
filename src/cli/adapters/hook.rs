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

use super::{AgentFlags, Outcome, given::HookFlags, install, session};
use crate::adapter::hook::place::{Installed, Place, named_start, start_folder};
use crate::adapter::hook::{Confinement, Payload, Reply, guard, once::Turn, reply};
use crate::adapter::install::{Flags, rival};
use crate::adapter::{Runtime, Scope};
use crate::approval;
use crate::call::{Call, MAX_REQUEST_BYTES};
use crate::client::Gate;
use crate::input::read_up_to;
use crate::text::PlainPath;
use crate::workspace::{Options, state_folder};

pub(super) const EXAMPLES: &str = "\
Examples:
  modegate hook install claude-code --mode architect
  modegate hook install codex --scope user
  modegate hook uninstall claude-code
  echo '{\"tool_name\": \"Write\", \"tool_input\": {\"file_path\": \"a.rs\"}}' | modegate hook claude-code --mode architect";

/// The mode of a user line in a project that has a policy, but no line and no word on its mode.
const USUAL_MODE: &str = "code";

/// The flags that are the hook's own, and mean nothing to `modegate run`.
const NOT_FOR_RUN: [&str; 10] = [
    "deadline",
    "fallback-mode",
    "mode",
    "no-confine",
    "require",
    "scope",
    "tls-ca",
    "token-file",
    "wait-for-approval",
    "workspace",
];

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(in crate::cli) enum Command {
    /// Decide the Claude Code tool call on stdin
    ClaudeCode(Box<HookFlags>),
    /// Decide the Codex tool call on stdin
    Codex(Box<HookFlags>),
    /// Decide the Gemini CLI tool call on stdin
    Gemini(Box<HookFlags>),
    /// Decide the GitHub Copilot CLI tool call on stdin
    Copilot(Box<HookFlags>),
    /// Decide the Cursor tool call on stdin
    Cursor(Box<HookFlags>),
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
            Self::ClaudeCode(flags) => flags.run(Runtime::ClaudeCode),
            Self::Codex(flags) => flags.run(Runtime::Codex),
            Self::Gemini(flags) => flags.run(Runtime::Gemini),
            Self::Copilot(flags) => flags.run(Runtime::Copilot),
            Self::Cursor(flags) => flags.run(Runtime::Cursor),
            Self::Install(install) => install.run(),
            Self::Uninstall(uninstall) => uninstall.run(),
            Self::Session(hook) => hook.run(),
            Self::Shell(shell) => shell.run(),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Hook {
    /// Whom the hook is installed for [default for `install`: project]
    #[arg(long)]
    pub scope: Option<Scope>,
    /// The mode if neither --mode, `modegate use` nor defaultMode gives one [default: block every call]
    #[arg(long, value_name = "SLUG")]
    fallback_mode: Option<String>,
    /// Judge a command by its text alone, and do not have the kernel hold it to its mode
    #[arg(long)]
    pub no_confine: bool,
    /// Block the call if there is no decision by then
    #[arg(long, value_name = "TIME", env = "MODEGATE_DEADLINE", default_value = "5s")]
    #[arg(value_parser = humantime::parse_duration)]
    deadline: Duration,
    /// Block every call while this file is missing or empty; repeatable
    #[arg(long, value_name = "FILE", env = "MODEGATE_REQUIRE")]
    require: Vec<PathBuf>,
    #[command(flatten)]
    pub agent: AgentFlags,
}

/// One run of a hook, once it is known where.
struct Run<'a> {
    flags: HookFlags,
    installed_for: Runtime,
    payload: Payload<'a>,
    /// For a user line, the workspace's own.
    other_line: Option<Installed>,
}

impl HookFlags {
    fn run(mut self, runtime: Runtime) -> Outcome {
        let wait = self.hook.agent.wait_for_approval.unwrap_or_default();
        guard::arm(self.hook.deadline.saturating_add(wait));
        let input = read_up_to(io::stdin(), MAX_REQUEST_BYTES)?;
        let payload = Payload::parse(runtime, &input);
        let caller = payload.as_ref().map_or(runtime, |payload| payload.runtime);

        let answer = || -> Result<Reply, Box<dyn Error>> {
            let Some(place) = self.hook.place(runtime, payload.as_ref().ok())? else {
                return Ok(Reply::Pass);
            };
            let other_line = self.hook.settle_in(place)?;
            Run { flags: self, installed_for: runtime, payload: payload?, other_line }.answer()
        };
        let reply = answer().unwrap_or_else(|cause| Reply::Block(cause.to_string()));
        if let Some(json) = reply.output(caller, runtime) {
            writeln!(io::stdout(), "{json}").unwrap_or_else(|error| guard::block(error));
        }
        if let Reply::Block(reason) = reply {
            guard::block(reason);
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Where a line is to judge.
enum Whereabouts {
    /// Its flags say so, or leave it to the current folder or the sidecar.
    AsGiven,
    Found(Place),
}

impl Hook {
    /// `None` where a user line has nothing to enforce.
    fn place(
        &self,
        runtime: Runtime,
        payload: Option<&Payload<'_>>,
    ) -> Result<Option<Whereabouts>, Box<dyn Error>> {
        let gate = &self.agent.gate;
        if !gate.policy.workspace.is_empty() || self.scope.is_none() && gate.server.is_some() {
            return Ok(Some(Whereabouts::AsGiven));
        }
        let Some(scope) = self.scope else {
            let found = |root| Whereabouts::Found(Place { root, installed: None });
            return Ok(Some(named_start(runtime, payload).map_or(Whereabouts::AsGiven, found)));
        };
        let start = start_folder(runtime, payload)
            .map_err(|cause| format!("the folder where the agent started is gone: {cause}"))?;
        let place = Place::find(runtime, scope, &start, &Options::from_environment());
        Ok(place.map(Whereabouts::Found))
    }

    /// Completes the flags. Returns the workspace's own line, if this is a user's.
    fn settle_in(&mut self, place: Whereabouts) -> io::Result<Option<Installed>> {
        let Whereabouts::Found(Place { root, installed }) = place else { return Ok(None) };
        if self.scope == Some(Scope::Project) {
            // Its paths count from there.
            env::set_current_dir(&root)?;
        }
        let installed = installed.filter(|_| self.scope == Some(Scope::User));
        if self.scope == Some(Scope::User) && self.fallback_mode.is_none() {
            self.fallback_mode = match &installed {
                Some(installed) => installed.line.flags.value("fallback-mode").map(String::from),
                None => Some(USUAL_MODE.into()),
            };
        }
        // The repository may be a stranger's, so no flag is taken over that opens or writes a file.
        if let Some(Installed { line, .. }) = installed.as_ref().filter(|it| it.root == root) {
            let mode = line.flags.value("mode").map(String::from);
            self.agent.mode = self.agent.mode.take().or(mode);
            self.require.extend(line.flags.values("require").map(PathBuf::from));
        }
        self.agent.gate.policy.workspace.push(root);
        Ok(installed)
    }
}

impl Run<'_> {
    fn answer(mut self) -> Result<Reply, Box<dyn Error>> {
        let hook = &mut self.flags.hook;
        hook.agent.gate.policy.required.clone_from(&hook.require);
        let hook = &self.flags.hook;
        let judge = || self.judge().unwrap_or_else(|cause| Reply::Block(cause.to_string()));
        let Some((scope, state_folder)) = hook.scope.zip(state_folder()) else {
            return Ok(judge());
        };

        let mut settings = self.flags.given()?.without(&[
            "fallback-mode",
            "mode",
            "require",
            "scope",
            "workspace",
        ]);
        settings.push("fallback-mode", hook.fallback_mode.as_deref());
        settings.push("workspace", Some(&hook.agent.workspace().to_string_lossy()));
        settings.push("mode", hook.agent.mode.as_deref());
        for file in &hook.require {
            settings.push("require", Some(&file.to_string_lossy()));
        }
        let line = format!("{} {scope}", self.installed_for);
        let turn = Turn { payload: &self.payload, line, settings: &settings.words() };
        Ok(turn.reply(&state_folder, judge))
    }

    fn judge(&self) -> Result<Reply, Box<dyn Error>> {
        let Hook { agent, fallback_mode, .. } = &self.flags.hook;
        // Never dropped: the process is about to end, and freeing a large policy takes time.
        let gate = ManuallyDrop::new(agent.gate.gate()?);
        let mode =
            agent.mode(&gate)?.or_else(|| fallback_mode.clone()).ok_or_else(|| agent.no_mode())?;
        let authorize = |call: Call<'_>| match &*gate {
            // A trial is nobody's call, so it stays out of the log.
            Gate::Local(engine) if self.payload.is_trial && !agent.gate.audit.shadow => {
                engine.judge(&Call { mode: &mode, ..call }).answer
            }
            gate => {
                approval::wait(agent.wait_for_approval.unwrap_or_default(), |awaited_approval| {
                    gate.authorize(&Call { mode: &mode, awaited_approval, ..call })
                })
            }
        };
        let confinement = self.confinement(&mode)?;
        self.check_required_for_sidecar()?;
        let reply = reply(&self.payload, confinement.as_ref(), &authorize);
        self.check_required_for_sidecar()?;
        Ok(reply)
    }

    /// An engine checks `--require` against the files that decide. A sidecar's are not known here, so
    /// they must be there both before and after its answer.
    fn check_required_for_sidecar(&self) -> Result<(), String> {
        let Hook { agent, require, .. } = &self.flags.hook;
        if agent.gate.server.is_none() {
            return Ok(());
        }
        let is_gone = |file: &&PathBuf| {
            !fs::metadata(agent.workspace().join(file)).is_ok_and(|file| file.len() > 0)
        };
        let Some(file) = require.iter().find(is_gone) else { return Ok(()) };
        Err(format!(
            "every call is blocked while {} is missing or empty. A person must restore it, or run \
             `modegate hook install` again.",
            PlainPath(file)
        ))
    }

    /// `None` unless this line is sure to be the one that confines the command, by the policy that
    /// judges it. A sidecar may have a ceiling that `modegate run` would not know of.
    fn confinement(&self, mode: &str) -> Result<Option<Confinement>, Box<dyn Error>> {
        let hook = &self.flags.hook;
        let root = hook.agent.workspace();
        let is_wanted =
            hook.scope.is_some() && !hook.no_confine && hook.agent.gate.server.is_none();
        if !is_wanted
            || !self.payload.is_command()
            || self.other_line.as_ref().is_some_and(|other| self.differs_from(other))
            || rival(self.payload.runtime, root).is_some()
        {
            return Ok(None);
        }
        let mut flags = self.flags.given()?.without(&NOT_FOR_RUN);
        flags.push("mode", Some(mode));
        flags.push("workspace", Some(&root.canonicalize()?.to_string_lossy()));
        Ok(state_folder().and_then(|folder| Confinement::new(&self.payload, flags.words(), folder)))
    }

    /// Whether the workspace's own line would have a command run otherwise than this one.
    fn differs_from(&self, other: &Installed) -> bool {
        const OF_NO_ACCOUNT: [&str; 8] = [
            "fallback-mode",
            "deadline",
            "local-audit-log",
            "mode",
            "require",
            "scope",
            "wait-for-approval",
            "workspace",
        ];
        let own = Flags::parse(env::args_os().map(|word| word.to_string_lossy().into_owned()));
        let theirs = &other.line.flags;
        other.line.scope().is_none()
            || other.root != self.flags.hook.agent.workspace()
            || own.value("mode").is_some_and(|mode| theirs.value("mode") != Some(mode))
            || own.without(&OF_NO_ACCOUNT) != theirs.without(&OF_NO_ACCOUNT)
    }
}
