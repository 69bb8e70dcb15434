//! `modegate use`.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use super::Outcome;
use crate::adapter::current_mode;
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
        let workspace = Engine::new(self.policy.options()?)?.workspace("")?;
        let root = workspace.root().path();
        let Some(slug) = self.mode else {
            writeln!(io::stdout(), "{}", Plain(&current_mode::get(root)?))?;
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
