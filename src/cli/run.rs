//! `modegate run`.

use super::Outcome;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {}

impl Command {
    pub fn run(self) -> Outcome {
        match self {}
    }
}
