//! `modegate use`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use super::{Outcome, default_mode};
use crate::adapter::current_mode::{self, CurrentModeError};
use crate::cli::{flags::PolicyFlags, refusal};
use crate::engine::Engine;
use crate::text::{Plain, PlainPath};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  modegate use architect && modegate hook install claude-code")]
pub(in crate::cli) struct Use {
    /// The mode's slug; without it, the chosen mode is printed
    mode: Option<String>,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Use {
    pub fn run(self) -> Outcome {
        let engine = Engine::new(self.policy.options()?)?;
        let workspace = engine.workspace("")?;
        let root = workspace.root().path();
        let Some(slug) = self.mode else {
            let slug = match current_mode::get(root) {
                Err(unset @ CurrentModeError::Unset(_)) => default_mode(&engine)?.ok_or(unset)?,
                chosen => chosen?,
            };
            writeln!(io::stdout(), "{}", Plain(&slug))?;
            return Ok(ExitCode::SUCCESS);
        };
        let snapshot = workspace.snapshot();
        let policy = snapshot.policy.as_ref().map_err(|fault| refusal(fault))?;
        policy.rights(&slug).map_err(|objection| objection.message)?;
        current_mode::set(root, &slug)?;
        writeln!(
            io::stdout(),
            "Hooks and proxies without --mode now run in {slug} in {}.",
            PlainPath(root)
        )?;
        Ok(ExitCode::SUCCESS)
    }
}
