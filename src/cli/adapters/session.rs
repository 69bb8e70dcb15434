//! The two commands through which Claude Code's shell is confined. No person types them.

use std::{env, ffi::OsString, io, path::PathBuf, process::ExitCode};

use super::{Outcome, parse_words};
use crate::adapter::hook::place::{Place, start_folder};
use crate::adapter::hook::session::{Event, Session};
use crate::adapter::{Runtime, Scope};
use crate::call::MAX_REQUEST_BYTES;
use crate::cli::run::RunFlags;
use crate::confine;
use crate::input::read_within;
use crate::workspace::state_folder;

/// Follows the start of a session, or the end of a turn, on stdin
#[derive(clap::Args)]
pub(in crate::cli) struct SessionHook {
    #[arg(long)]
    scope: Scope,
}

impl SessionHook {
    pub fn run(self) -> Outcome {
        let event: Event = serde_json::from_slice(&read_within(io::stdin(), MAX_REQUEST_BYTES)?)?;
        if event.is_start() {
            confine::check()?;
            let start = start_folder(Runtime::ClaudeCode, None)?;
            if Place::find(Runtime::ClaudeCode, self.scope, &start).is_none() {
                return Ok(ExitCode::SUCCESS);
            }
        }
        event.handle(&state_folder().ok_or("there is no home folder")?)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Runs a script of Claude Code's as its tickets say
#[derive(clap::Args)]
pub(in crate::cli) struct Shell {
    /// Run nothing, and succeed only if the script may run unconfined
    #[arg(long)]
    check: bool,
    session: PathBuf,
    shell: OsString,
    script: OsString,
}

impl Shell {
    pub fn run(self) -> Outcome {
        let claim = Session::at(self.session).claim(&self.script.to_string_lossy())?;
        if self.check && !claim.runs.is_empty() {
            return Ok(ExitCode::FAILURE);
        }
        claim.use_up();
        if self.check {
            return Ok(ExitCode::SUCCESS);
        }
        let (outermost, others) =
            claim.runs.split_first().ok_or("the command was not run, as its ticket is gone")?;
        if self.script.is_empty() {
            return Err("the command was not run, as this shell does not show it".into());
        }
        // One `run` inside another holds a program to both.
        let mut words: Vec<OsString> = Vec::new();
        for other in others {
            words.extend([env::current_exe()?.into(), "run".into()]);
            words.extend(other.iter().map(OsString::from));
            words.push("--".into());
        }
        words.extend([self.shell, "-c".into(), self.script]);
        Ok(parse_words::<RunFlags>(outermost)?.run(&words, &claim.approved))
    }
}
