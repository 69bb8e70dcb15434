//! Finds the workspace of a line that names none.

use std::{
    env, io,
    path::{Path, PathBuf},
};

use super::Payload;
use crate::adapter::install::{Line, workspace_line};
use crate::adapter::{Runtime, Scope};
use crate::repository::Checkout;
use crate::workspace::{Options, policy_root};

/// Where the agent was started. The model cannot move this, as it can the payload's `cwd`.
pub fn start_folder(runtime: Runtime, payload: Option<&Payload<'_>>) -> io::Result<PathBuf> {
    named_start(runtime, payload).map_or_else(env::current_dir, |folder| folder.canonicalize())
}

/// The start folder, for a runtime that does not always run its hooks in it.
pub fn named_start(runtime: Runtime, payload: Option<&Payload<'_>>) -> Option<PathBuf> {
    let named = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    match payload.map_or(runtime, |payload| payload.runtime) {
        // It starts its hooks wherever the model last went with `cd`.
        Runtime::ClaudeCode => named("CLAUDE_PROJECT_DIR"),
        Runtime::Codex | Runtime::Gemini => None,
        Runtime::Copilot => named("COPILOT_PROJECT_DIR"),
        // It starts a user's hooks in its own folder.
        Runtime::Cursor => payload
            .and_then(|payload| payload.open_folder.clone())
            .or_else(|| named("CURSOR_PROJECT_DIR")),
    }
}

/// A workspace's own line, and the root that it is for.
pub struct Installed {
    pub root: PathBuf,
    /// The checkout whose settings hold it.
    pub holder: PathBuf,
    pub line: Line,
}

/// What governs an agent that was started in some folder.
pub struct Place {
    pub root: PathBuf,
    pub installed: Option<Installed>,
}

impl Place {
    /// For a user line, there is none in a project without a policy or a line of its own.
    pub fn find(runtime: Runtime, scope: Scope, start: &Path, options: &Options) -> Option<Self> {
        let installed = nearest_line(runtime, start);
        let by_line = installed.as_ref().map(|installed| installed.root.clone());
        let by_policy = || policy_root(start, options);
        let root = match scope {
            Scope::User => by_policy().or(by_line)?,
            Scope::Project | Scope::Local => {
                by_line.or_else(by_policy).unwrap_or_else(|| start.into())
            }
        };
        Some(Self { root, installed })
    }
}

/// Looks in `start` and above it, as far as the top of its checkout. A linked worktree that has no
/// line takes that of the main checkout, as Codex does.
fn nearest_line(runtime: Runtime, start: &Path) -> Option<Installed> {
    for folder in start.ancestors() {
        if let Some(line) = workspace_line(runtime, folder) {
            return Some(Installed { root: folder.into(), holder: folder.into(), line });
        }
        let Ok(marker) = folder.join(".git").symlink_metadata() else { continue };
        if marker.is_dir() {
            return None;
        }
        let family = Checkout::at(folder).ok()??.family().ok()?;
        let main = family.iter().find(|checkout| !checkout.is_linked())?;
        let line = workspace_line(runtime, &main.root)?;
        return Some(Installed { root: folder.into(), holder: main.root.clone(), line });
    }
    None
}
