//! `modegate lint`.

use std::{path::PathBuf, process::ExitCode};

use super::{modes_file, print, workspace, write_json};
use crate::analysis::Check;
use crate::cli::{Outcome, flags::PolicyFlags};
use crate::config::Severity;
use crate::manage;

const EXAMPLES: &str = "\
Exit status: 0 no errors, 1 errors (or warnings, with --strict), 2 could not run.

Examples:
  modegate lint
  modegate lint --strict --ignore ide-limit,open-mcp";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Lint {
    /// A modes file to check in place of the workspace's own
    file: Option<PathBuf>,
    /// Fail on warnings too
    #[arg(long, env = "MODEGATE_STRICT", value_parser = clap::builder::BoolishValueParser::new())]
    strict: bool,
    /// Checks to leave out, separated by commas
    #[arg(long, value_name = "CHECK", env = "MODEGATE_IGNORE", value_delimiter = ',')]
    ignore: Vec<Check>,
    /// Print the findings as a JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Lint {
    pub fn run(self) -> Outcome {
        let options = self.policy.options()?;
        let root = workspace(&options)?;
        let mut findings = match &self.file {
            Some(file) => manage::lint_file(root, &options, modes_file(file)?),
            None => manage::lint(root, &options),
        };
        findings.retain(|finding| !self.ignore.contains(&finding.check));
        let errors = findings
            .iter()
            .filter(|finding| finding.diagnostic.severity == Severity::Error)
            .count();
        let warnings = findings.len() - errors;
        print(|out| {
            if self.json {
                return write_json(out, &findings);
            }
            findings.iter().try_for_each(|finding| writeln!(out, "{finding}\n"))?;
            let count =
                |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
            if findings.is_empty() {
                return writeln!(out, "Nothing to report.");
            }
            writeln!(out, "{}, {}.", count(errors, "error"), count(warnings, "warning"))
        })?;
        Ok(ExitCode::from(u8::from(errors > 0 || self.strict && warnings > 0)))
    }
}
