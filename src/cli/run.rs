//! `modegate run`.

use std::{env, error::Error, ffi::OsString, io, path, process::ExitCode};

use super::{
    Outcome,
    flags::{AuditFlags, PolicyFlags},
};
use crate::approval::Store;
use crate::call::Call;
use crate::confine::{self, OWN_FAILURE, Request};
use crate::decision::Finding;
use crate::engine::{Engine, audit::AuditError, command_text};
use crate::text::Quoted;

const EXAMPLES: &str = "\
Exits with the program's own status; with 125 if modegate fails, 126 if the program cannot be
run, and 127 if it is not found.

Examples:
  modegate run --mode reviewer -- cargo test
  modegate run --mode docs --allow-write ~/site -- bash -c 'make html'";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Run a program that can change only what a mode may edit (Linux)
    Run(Box<Run>),
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Run {
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(clap::Args)]
pub(super) struct RunFlags {
    /// The mode's slug
    #[arg(long, env = "MODEGATE_MODE")]
    mode: String,
    /// A further mode that must allow all that the program does; repeatable
    #[arg(long, value_name = "MODE")]
    within: Vec<String>,
    /// The type of the sub-agent that runs it, which may name a mode
    #[arg(long, value_name = "TYPE", default_value = "", hide_default_value = true)]
    agent_type: String,
    /// The runtime whose agent runs it; that runtime's own ignore file applies too
    #[arg(long, default_value = "", hide_default_value = true)]
    runtime: String,
    /// Copied to the audit log
    #[arg(long, value_name = "ID", default_value = "", hide_default_value = true)]
    trace_id: String,
    /// The approval on which this command was allowed
    #[arg(long, value_name = "ID")]
    approval: Option<String>,
    /// Run nothing unless the policy has this revision, as the one that judged the command did
    #[arg(long)]
    revision: Option<String>,
    /// A file that the program may not change, such as a sidecar's socket; repeatable
    #[arg(long, value_name = "FILE")]
    guard: Vec<path::PathBuf>,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    audit: AuditFlags,
}

impl Command {
    pub fn run(self) -> Outcome {
        let Self::Run(run) = self;
        Ok(run.flags.run(&run.words, &[]))
    }
}

impl RunFlags {
    /// `approved` is what a person approved at a runtime's own prompt.
    pub fn run(&self, words: &[OsString], approved: &[Finding]) -> ExitCode {
        self.try_run(words, approved).unwrap_or_else(|error| {
            confine::tell(&error);
            let own = error.downcast_ref::<confine::RunError>();
            ExitCode::from(own.map_or(OWN_FAILURE, confine::RunError::status))
        })
    }

    fn try_run(&self, words: &[OsString], approved: &[Finding]) -> Outcome {
        let engine = self.engine()?;
        let cwd = env::current_dir().unwrap_or_default();
        let call = Call {
            mode: &self.mode,
            within: &self.within,
            agent_type: &self.agent_type,
            runtime: &self.runtime,
            trace_id: &self.trace_id,
            cwd: &cwd.to_string_lossy(),
            ..Call::default()
        };
        let mut approved = approved.to_vec();
        if let Some(id) = &self.approval {
            approved.extend(self.findings_of(id, &engine, words)?);
        }
        Ok(confine::run(
            &engine,
            &Request { call, words, approved: &approved, revision: self.revision.as_deref() },
        )?)
    }

    fn engine(&self) -> Result<Engine, Box<dyn Error>> {
        let mut options = self.policy.options()?;
        options.guarded.extend_from_slice(&self.guard);
        // The supervisor does not stay in this folder.
        for place in options.allow_write.iter_mut().chain(&mut options.guarded) {
            *place = path::absolute(&place)?;
        }
        // The outer run records the refusals.
        if confine::is_confined() {
            return Ok(Engine::new(options)?.with_shadow(self.audit.shadow));
        }
        // A runtime's own sandbox keeps the log from being opened. Its hook has recorded the command.
        let is_recorded = !self.runtime.is_empty();
        match self.audit.engine(options.clone(), io::stderr()) {
            Err(error) if error.is::<AuditError>() && is_recorded => {
                options.guarded.extend(self.audit.audit_log.clone());
                Ok(Engine::new(options)?.with_shadow(self.audit.shadow))
            }
            engine => engine,
        }
    }

    /// What a person approved, if it was this command, in this mode and workspace.
    fn findings_of(
        &self,
        id: &str,
        engine: &Engine,
        words: &[OsString],
    ) -> Result<Vec<Finding>, Box<dyn Error>> {
        let request = Store::of(engine.options())?.used(id)?;
        let words: Option<Vec<_>> = words.iter().map(|word| word.to_str()).collect();
        let words = words.unwrap_or_default();
        let command = command_text(&words).unwrap_or_default();
        let is_same = [&self.mode, &self.agent_type].contains(&&request.mode)
            && request.workspace == engine.workspace("")?.root().as_str()
            && request.is_for_command(&command);
        if !is_same {
            let id = Quoted(id);
            return Err(
                format!("the approval {id} is for another command, mode or workspace").into()
            );
        }
        Ok(request.findings)
    }
}
