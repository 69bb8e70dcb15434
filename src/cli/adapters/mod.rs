//! Commands that put the gate in front of an agent.

mod hook;
mod install;
mod mcp;
mod use_mode;

use std::path::Path;

use super::{Outcome, flags::GateFlags};
use crate::adapter::{Judge, Runtime, current_mode};
use crate::call::Call;
use crate::client::Gate;
use crate::decision::Finding;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Answer an agent runtime's hook, or install one
    #[command(subcommand, after_help = hook::EXAMPLES)]
    Hook(hook::Command),
    /// Choose the workspace's mode, for hooks and proxies without --mode
    Use(Box<use_mode::Use>),
    /// Run an MCP server behind the gate
    Mcp(Box<mcp::Mcp>),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Hook(command) => command.run(),
            Self::Use(command) => command.run(),
            Self::Mcp(command) => command.run(),
        }
    }
}

impl clap::ValueEnum for Runtime {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name().into())
    }
}

#[derive(clap::Args)]
struct AgentFlags {
    /// The agent's mode [default: the one chosen with `modegate use`]
    #[arg(long, value_name = "SLUG", env = "MODEGATE_MODE")]
    mode: Option<String>,
    #[command(flatten)]
    gate: GateFlags,
}

impl AgentFlags {
    fn workspace(&self) -> &Path {
        self.gate.policy.workspace.first().map_or(Path::new("."), |first| first)
    }

    /// Without `--mode`, each call gets the mode that is chosen at that moment.
    fn judge(&self, gate: Gate) -> impl Judge + Send + Sync + use<> {
        let (mode, workspace) = (self.mode.clone(), self.workspace().to_owned());
        move |call: Call<'_>| {
            let mode = mode.clone().map_or_else(|| current_mode::get(&workspace), Ok);
            match mode {
                Ok(mode) => gate.authorize(&Call { mode: &mode, ..call }).decision,
                Err(cause) => Finding::invalid_call(cause).into(),
            }
        }
    }
}
