//! Commands that examine a policy.

mod diff;
mod lint;
mod test;

use std::{
    error::Error,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use super::{Outcome, flags};
use crate::config::{Layer, SourceFile};
use crate::workspace::Options;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Find faults in the policy, and rules that do not do what they seem to
    Lint(Box<lint::Lint>),
    /// Show what a change to a modes file newly permits
    Diff(Box<diff::Diff>),
    /// Check calls against the verdicts that you expect
    Test(Box<test::Test>),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Lint(lint) => lint.run(),
            Self::Diff(diff) => diff.run(),
            Self::Test(test) => test.run(),
        }
    }
}

fn workspace(options: &Options) -> Result<&PathBuf, Box<dyn Error>> {
    let [root] = options.workspaces.as_slice() else { return Err("name one workspace".into()) };
    root.read_dir().map_err(|cause| flags::unreadable(root, &cause))?;
    Ok(root)
}

fn modes_file(path: &Path) -> Result<SourceFile, String> {
    let is_agent = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    let layer = if is_agent { Layer::ProjectAgent } else { Layer::Project };
    Ok(SourceFile { layer, name: path.to_string_lossy().into(), bytes: flags::read(path)? })
}

fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out)?;
    out.flush()
}

fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
