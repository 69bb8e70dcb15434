//! `modegate lint`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::{modes_file, print, sources, workspace, write_json};
use crate::analysis::{self, Check, Finding, RulesPath};
use crate::cli::{Outcome, flags::PolicyFlags};
use crate::config::Severity;
use crate::workspace::Options;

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
        let file = self.file.as_deref().map(modes_file).transpose()?;
        // The workspace's rules are for its own modes, not for those of some other file.
        let rules = if file.is_none() { rules_paths(root, &options) } else { Vec::new() };
        let folders = [root].into_iter().chain(&options.global_folders).filter(|_| file.is_none());
        let entries = folders.flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        let misnamed: Vec<_> = entries
            .filter_map(|entry| analysis::misnamed_file(entry.file_name().to_str()?))
            .collect();
        let mut findings = match sources(root, &options, file) {
            Ok(sources) => analysis::lint(&sources, &rules),
            Err(fault) => Finding::of_refusal(&fault),
        };
        findings.extend(misnamed);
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
            match findings.is_empty() {
                true => writeln!(out, "Nothing to report."),
                false => {
                    writeln!(out, "{}, {}.", count(errors, "error"), count(warnings, "warning"))
                }
            }
        })?;
        Ok(ExitCode::from(u8::from(errors > 0 || self.strict && warnings > 0)))
    }
}

/// Each `.BRAND/rules-SLUG` and `.BRANDrules-SLUG` in the workspace.
fn rules_paths(root: &Path, options: &Options) -> Vec<RulesPath> {
    let places = options.brands().flat_map(|brand| {
        [(format!(".{brand}/"), "rules-".into()), (String::new(), format!(".{brand}rules-"))]
    });
    let each = places.flat_map(|(folder, prefix): (String, String)| {
        root.join(&folder).read_dir().into_iter().flatten().flatten().filter_map(move |entry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            Some(RulesPath {
                slug: name.strip_prefix(&prefix)?.into(),
                path: format!("{folder}{name}"),
            })
        })
    });
    each.collect()
}
