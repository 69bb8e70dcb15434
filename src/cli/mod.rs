//! The command line, one file a subcommand.

mod adapters;
mod analysis;
mod approvals;
mod check;
mod console;
mod doctor;
mod flags;
mod init;
mod manage;
mod replay;
mod report;
mod run;
mod serve;
mod verify;

use std::{
    env,
    error::Error,
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser};

use crate::config::Diagnostic;
use crate::policy::PolicyError;

/// The exit status of a command that could not do its job.
const COULD_NOT: u8 = 2;

type Outcome = Result<ExitCode, Box<dyn Error>>;

const EXAMPLES: &str = "\
Examples:
  modegate init
  modegate check --mode architect --tool write_to_file src/main.rs
  modegate serve --listen 127.0.0.1:50051
  modegate run --mode code -- make test

Each command has its own --help.";

/// A permission gate for coding agents: may this mode make this tool call?
#[derive(Parser)]
#[command(name = "modegate", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    #[command(flatten)]
    Init(init::Command),
    #[command(flatten)]
    Doctor(doctor::Command),
    #[command(flatten)]
    Run(run::Command),
    #[command(flatten)]
    Verify(verify::Command),
    #[command(flatten)]
    Approvals(approvals::Command),
    #[command(flatten)]
    Console(console::Command),
    /// Run the sidecar
    Serve(Box<serve::Serve>),
    /// Decide one call, or one call a line
    Check(Box<check::Check>),
    #[command(flatten)]
    Manage(manage::Command),
    #[command(flatten)]
    Adapters(adapters::Command),
    #[command(flatten)]
    Analysis(analysis::Command),
    #[command(flatten)]
    Report(report::Command),
    /// Judge the calls in an audit log by today's policy, and show what changes
    Replay(replay::Replay),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(modegate completions bash)")]
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        // Any lower status could be the program's own.
        Err(error) if error.use_stderr() && env::args_os().nth(1).is_some_and(|it| it == "run") => {
            error.print().ok();
            return ExitCode::from(crate::confine::OWN_FAILURE);
        }
        Err(error) => error.exit(),
    };
    let outcome = match command {
        Command::Init(command) => command.run(),
        Command::Doctor(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Approvals(command) => command.run(),
        Command::Console(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Serve(serve) => serve.run(),
        Command::Check(check) => check.run(),
        Command::Manage(command) => command.run(),
        Command::Adapters(command) => command.run(),
        Command::Analysis(command) => command.run(),
        Command::Replay(replay) => replay.run(),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe)
        {
            tell(format_args!("modegate: {error}"));
        }
        ExitCode::from(COULD_NOT)
    })
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    // Written through a buffer, because the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "modegate", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// Writes a line to stderr. Unlike `eprintln!`, it cannot panic.
fn tell(line: impl Display) {
    io::stderr().write_all(format!("{line}\n").as_bytes()).ok();
}

fn tell_diagnostics(diagnostics: &[Diagnostic]) {
    diagnostics.iter().for_each(|diagnostic| tell(format_args!("{diagnostic}\n")));
}

/// Shows why a policy is refused, with the source lines if there are any.
fn refusal(fault: &PolicyError) -> Box<dyn Error> {
    let PolicyError::Refused(refused) = fault else { return fault.to_string().into() };
    tell_diagnostics(&refused.diagnostics);
    "the policy is refused because of the errors above".into()
}
