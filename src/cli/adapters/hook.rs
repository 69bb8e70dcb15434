//! `modegate hook RUNTIME`.

use std::{
    env, fs,
    io::{self, Write},
    mem,
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use super::{AgentFlags, Outcome, install};
use crate::adapter::Runtime;
use crate::adapter::hook::{Reply, guard, reply};
use crate::call::MAX_REQUEST_BYTES;
use crate::input::read_up_to;
use crate::text::PlainPath;

pub(super) const EXAMPLES: &str = "\
Examples:
  modegate hook install claude-code --mode architect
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
    /// Add the hook to a runtime's settings in this workspace
    Install(Box<install::Install>),
    /// Remove the hook from a runtime's settings in this workspace
    Uninstall(install::Uninstall),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::ClaudeCode(hook) => hook.run(Runtime::ClaudeCode),
            Self::Codex(hook) => hook.run(Runtime::Codex),
            Self::Gemini(hook) => hook.run(Runtime::Gemini),
            Self::Install(install) => install.run(),
            Self::Uninstall(uninstall) => uninstall.run(),
        }
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct Hook {
    /// Block the call if there is no decision by then
    #[arg(long, value_name = "TIME", env = "MODEGATE_DEADLINE", default_value = "5s")]
    #[arg(value_parser = humantime::parse_duration)]
    pub(super) deadline: Duration,
    /// Block every call while this file is missing or empty; repeatable
    #[arg(long, value_name = "FILE", env = "MODEGATE_REQUIRE")]
    require: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) agent: AgentFlags,
}

impl Hook {
    fn run(mut self, runtime: Runtime) -> Outcome {
        guard::arm(self.deadline);
        let input = read_up_to(io::stdin(), MAX_REQUEST_BYTES)?;

        let flags = &mut self.agent.gate;
        if runtime == Runtime::ClaudeCode
            && flags.policy.workspace.is_empty()
            && flags.server.is_none()
        {
            // Claude Code starts its hooks wherever the model last went with `cd`.
            flags.policy.workspace.extend(env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from));
        }
        // Never dropped: the process is about to end, and freeing a large policy takes time.
        let judge = mem::ManuallyDrop::new(self.agent.judge(self.agent.gate.gate()?));
        let reply = reply(runtime, &input, &*judge);

        // Looked at last, since a decision waits for a save in progress.
        let is_gone = |file: &&PathBuf| !fs::metadata(file).is_ok_and(|file| file.len() > 0);
        if let Some(file) =
            self.require.iter().find(is_gone).filter(|_| !self.agent.gate.audit.shadow)
        {
            guard::block(format_args!(
                "every call is blocked while {} is missing or empty. A person must restore it, \
                 or run `modegate hook install` again.",
                PlainPath(file)
            ));
        }
        match reply {
            Reply::Silence => {}
            Reply::Print(json) => {
                writeln!(io::stdout(), "{json}").unwrap_or_else(|error| guard::block(error))
            }
            Reply::Block(reason) => guard::block(reason),
        }
        Ok(ExitCode::SUCCESS)
    }
}
