//! Puts a hook into a runtime's settings, and takes it out again.

mod handlers;
mod line;
mod plan;
mod proof;
mod rival;
mod settings;
pub mod trust;

use std::{
    env,
    path::{Path, PathBuf},
};

pub use self::handlers::{
    SHARED_WAIT, handlers, holders, our_handler, read_json, user_line, workspace_line,
};
pub use self::line::{Flags, Line};
pub use self::plan::{Change, Plan, plan_both};
pub use self::proof::{Proof, prove, try_line, try_workspace_line};
pub use self::rival::rival;
use self::settings::SettingsError;
use super::Runtime;
use crate::text::PlainPath;

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("{} is left as it was: {}", PlainPath(.0), .1)]
    File(PathBuf, SettingsError),
    #[error("there is no home folder to keep a user's settings in")]
    NoHome,
    #[error("modegate's own path is not known, or is not UTF-8")]
    NoProgram,
    #[error("no hook is installed for {0} in this workspace")]
    NoLine(Runtime),
    #[error("it was not tried, as it has been edited or runs another copy of modegate")]
    Edited,
    #[error("it was not tried, as that could send a token to a host that the repository names")]
    RemoteSidecar,
    #[error("the hook could not be tried: {0}")]
    Trial(std::io::Error),
}

/// The runtimes that the repository at `root` or its user has.
pub fn detect(root: &Path) -> Vec<Runtime> {
    let is_used = |runtime: &Runtime| {
        let (program, signs): (_, &[&str]) = match runtime {
            Runtime::ClaudeCode => ("claude", &[".claude", "CLAUDE.md"]),
            Runtime::Codex => ("codex", &[".codex"]),
            Runtime::Gemini => ("gemini", &[".gemini", "GEMINI.md"]),
            Runtime::Copilot => {
                ("copilot", &[".github/hooks", ".github/agents", ".github/copilot-instructions.md"])
            }
            Runtime::Cursor => ("cursor-agent", &[".cursor", ".cursorrules"]),
        };
        signs.iter().any(|sign| root.join(sign).exists())
            || runtime.user_folder().is_some_and(|folder| folder.is_dir())
            || on_path(program).is_some()
    };
    Runtime::ALL.into_iter().filter(is_used).collect()
}

fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|it| it.is_file())
}
