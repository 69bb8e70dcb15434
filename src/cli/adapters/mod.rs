//! Commands that put the gate in front of an agent.

mod given;
mod hook;
mod install;
mod mcp;
mod session;
mod use_mode;

use std::{
    error::Error,
    path::{Path, PathBuf},
    time::Duration,
};

use super::{Outcome, flags::GateFlags};
use crate::adapter::Runtime;
use crate::adapter::current_mode::{self, CurrentModeError};
use crate::client::Gate;
use crate::engine::Engine;
use crate::workspace::Options;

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
    /// The agent's mode [default: the one chosen with `modegate use`, else the project's defaultMode]
    #[arg(long, value_name = "SLUG", env = "MODEGATE_MODE")]
    mode: Option<String>,
    /// Hold a call that needs approval for up to this long, in place of refusing it at once
    #[arg(long, value_name = "TIME", env = "MODEGATE_WAIT_FOR_APPROVAL")]
    #[arg(value_parser = humantime::parse_duration)]
    wait_for_approval: Option<Duration>,
    #[command(flatten)]
    gate: GateFlags,
}

impl AgentFlags {
    fn workspace(&self) -> &Path {
        self.gate.policy.workspace.first().map_or(Path::new("."), PathBuf::as_path)
    }

    fn wait(&self) -> Duration {
        self.wait_for_approval.unwrap_or_default()
    }

    /// The mode of a call that is made now. There is none if nothing names one.
    fn mode(&self, gate: &Gate) -> Result<Option<String>, Box<dyn Error>> {
        if self.mode.is_some() {
            return Ok(self.mode.clone());
        }
        match current_mode::get(self.workspace()) {
            Ok(chosen) => Ok(Some(chosen)),
            Err(CurrentModeError::Unset(_) | CurrentModeError::NoHome) => match gate {
                Gate::Local(engine) => default_mode(engine),
                Gate::Remote(_) => {
                    let workspaces = vec![self.workspace().into()];
                    default_mode(&Engine::new(Options {
                        workspaces,
                        ..Options::from_environment()
                    })?)
                }
            },
            Err(other) => Err(other.into()),
        }
    }

    fn no_mode(&self) -> CurrentModeError {
        CurrentModeError::Unset(self.workspace().into())
    }
}

/// Reads flags that modegate itself has put together.
fn parse_words<T: clap::Args>(words: &[String]) -> Result<T, clap::Error> {
    let command = T::augment_args(clap::Command::new("modegate").no_binary_name(true));
    T::from_arg_matches(&command.try_get_matches_from(words)?)
}

fn default_mode(engine: &Engine) -> Result<Option<String>, Box<dyn Error>> {
    let workspace = engine.workspace("")?;
    let snapshot = workspace.snapshot();
    let policy = snapshot.usable(workspace.root()).map_err(|finding| finding.message)?;
    Ok(policy.default_mode().map(String::from))
}
