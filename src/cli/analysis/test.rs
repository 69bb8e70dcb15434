//! `modegate test`.

use std::{path::PathBuf, process::ExitCode};

use super::{print, workspace};
use crate::analysis::Expectation;
use crate::cli::{COULD_NOT, Outcome, flags::PolicyFlags, flags::read, refusal, tell_diagnostics};
use crate::config::Severity;
use crate::engine::Engine;
use crate::text::{Plain, PlainPath};

const EXAMPLES: &str = "\
Exit status: 0 all passed, 1 some failed, 2 the test file or the policy is faulty.

A test file is a YAML list of calls:
  - {mode: architect, tool: write_to_file, path: docs/plan.md, expect: allow}
  - {mode: architect, tool: write_to_file, path: src/main.rs, expect: deny file_restriction}
  - {mode: ask, tool: execute_command, arguments: {command: make}, expect: deny}";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Test {
    /// The test files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Test {
    pub fn run(self) -> Outcome {
        let mut tests = Vec::new();
        for file in &self.files {
            let name = PlainPath(file);
            let parsed =
                Expectation::parse_all(&read(file)?).map_err(|cause| format!("{name}: {cause}"))?;
            tests.extend(
                parsed
                    .into_iter()
                    .zip(1..)
                    .map(|(test, number)| (format!("{name}, test {number}"), test)),
            );
        }
        let options = self.policy.options()?;
        workspace(&options)?;
        let engine = Engine::new(options)?;
        let snapshot = engine.workspace("")?.snapshot();
        let diagnostics = snapshot.policy.as_ref().map_err(|fault| refusal(fault))?.diagnostics();
        tell_diagnostics(diagnostics);

        let answers =
            tests.iter().map(|(place, test)| (place, test, engine.authorize(&test.call())));
        let failures: Vec<_> =
            answers.filter(|(_, test, answer)| !test.is_met_by(answer)).collect();
        print(|out| {
            for (place, test, answer) in &failures {
                writeln!(out, "FAILED {place}: {test}")?;
                writeln!(
                    out,
                    "  expected {}, got {} {}",
                    test.expect,
                    answer.verdict(),
                    answer.reason()
                )?;
                answer.message().lines().try_for_each(|line| writeln!(out, "  {}", Plain(line)))?;
            }
            writeln!(out, "{} passed, {} failed.", tests.len() - failures.len(), failures.len())
        })?;
        let is_faulty = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        Ok(ExitCode::from(if is_faulty { COULD_NOT } else { u8::from(!failures.is_empty()) }))
    }
}
