//! `modegate diff`.

use std::{path::PathBuf, process::ExitCode};

use super::{modes_file, print, workspace, write_json};
use crate::analysis;
use crate::cli::{COULD_NOT, Outcome, flags::PolicyFlags, refusal, tell_diagnostics};
use crate::config::Severity;
use crate::manage::sources_with;
use crate::policy::Policy;

const EXAMPLES: &str = "\
Exit status: 0 nothing is wider, 1 something is or may be, 2 a file is faulty.

Examples:
  modegate diff old.yaml modegate.yaml
  modegate diff <(git show main:modegate.yaml) modegate.yaml";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Diff {
    /// The modes file before the change; /dev/null for none
    old: PathBuf,
    /// The modes file after it
    new: PathBuf,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    policy: PolicyFlags,
}

impl Diff {
    pub fn run(self) -> Outcome {
        // One person's global modes or ceilings could hide a built-in that reappears for everyone else.
        let mut options = self.policy.options()?;
        options.home = None;
        options.default_ceilings.clear();
        options.global_folders = self.policy.global_dir.iter().cloned().collect();
        let root = workspace(&options)?;
        let load = |path| -> Result<_, Box<dyn std::error::Error>> {
            let policy = sources_with(root, &options, modes_file(path)?)
                .and_then(|sources| Policy::compile(&sources));
            let policy = policy.map_err(|fault| refusal(&fault))?;
            tell_diagnostics(policy.diagnostics());
            Ok(policy)
        };
        // Both are loaded first, so that the faults of both are shown.
        let old = load(&self.old);
        let new = load(&self.new)?;
        let old = old?;
        let diff = analysis::diff(&old, &new);
        print(|out| if self.json { write_json(out, &diff) } else { write!(out, "{diff}") })?;
        let is_faulty = old
            .diagnostics()
            .iter()
            .chain(new.diagnostics())
            .any(|found| found.severity == Severity::Error);
        Ok(ExitCode::from(if is_faulty { COULD_NOT } else { diff.widens().into() }))
    }
}
