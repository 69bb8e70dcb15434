//! `modegate doctor`.

use std::{
    env,
    io::{self, Write},
    process::ExitCode,
};

use super::{Outcome, flags::PolicyFlags};
use crate::adapter::doctor::{Report, Status, examine};
use crate::engine::Engine;
use crate::text::Plain;
use crate::workspace::{Options, policy_root};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Check that the gate is really on here, in each runtime; exit 1 on any problem
    Doctor(Box<Doctor>),
}

#[derive(clap::Args)]
pub(super) struct Doctor {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Command {
    pub fn run(self) -> Outcome {
        let Self::Doctor(mut doctor) = self;
        let start = match doctor.policy.workspace.first() {
            Some(named) => named.canonicalize().unwrap_or_else(|_| named.clone()),
            None => {
                let start = env::current_dir()?;
                let root = policy_root(&start, &Options::from_environment());
                doctor.policy.workspace.push(root.unwrap_or_else(|| start.clone()));
                start
            }
        };
        let engine = Engine::new(doctor.policy.options()?)?;
        let report = examine(&engine, engine.workspace("")?.root().path(), &start);
        let mut out = io::stdout().lock();
        if doctor.json {
            writeln!(out, "{}", serde_json::to_string(&report)?)?;
        } else {
            show(&report, &mut out)?;
        }
        Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn show(report: &Report, out: &mut impl Write) -> io::Result<()> {
    for checks in report.checks.chunk_by(|one, next| one.subject == next.subject) {
        writeln!(out, "{}", checks.first().map_or("", |check| check.subject))?;
        for check in checks {
            let status = match check.status {
                Status::Ok => "ok",
                Status::Note => "note",
                Status::Problem => "PROBLEM",
            };
            writeln!(out, "  {status:8}{}", Plain(&check.message))?;
            if let Some(fix) = &check.fix {
                writeln!(out, "  {:8}Fix: {}", "", Plain(fix))?;
            }
        }
    }
    match report.checks.iter().filter(|check| check.status == Status::Problem).count() {
        0 => writeln!(out, "\nThe gate is on."),
        1 => writeln!(out, "\n1 problem."),
        count => writeln!(out, "\n{count} problems."),
    }
}
