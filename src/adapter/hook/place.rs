//! Where an installed line judges, and by which flags.
//!
//! A workspace's line and its user's may both get a call, or either alone. They settle on the same
//! flags wherever they can, so that the answer does not depend on which of them runs.

use std::{
    env, io,
    path::{Path, PathBuf},
};

use super::Payload;
use crate::adapter::install::{Flags, Line, holders, user_line, workspace_line};
use crate::adapter::{Runtime, Scope, runtime::folder_in};
use crate::workspace::{Options, policy_root};

/// The mode of a user line in a project that has a policy, but no line and no word on its mode.
const USUAL_MODE: &str = "code";

/// These change no verdict. A person who sets one on their user line has it on every line.
const PERSONAL: [&str; 2] = ["local-audit-log", "wait-for-approval"];

/// The repository may be a stranger's, so a user line never takes these from it. They would append
/// to any file, or send a token to any host.
const RISKY: [&str; 2] = ["audit-log", "server"];

/// Where the agent was started. The model cannot move this, as it can the payload's `cwd`.
pub fn start_folder(runtime: Runtime, payload: Option<&Payload<'_>>) -> io::Result<PathBuf> {
    named_start(runtime, payload).map_or_else(env::current_dir, |folder| folder.canonicalize())
}

/// The start folder, for a runtime that does not always run its hooks in it.
pub fn named_start(runtime: Runtime, payload: Option<&Payload<'_>>) -> Option<PathBuf> {
    match payload.map_or(runtime, |payload| payload.runtime) {
        // It starts its hooks wherever the model last went with `cd`.
        Runtime::ClaudeCode => folder_in("CLAUDE_PROJECT_DIR"),
        Runtime::Codex | Runtime::Gemini => None,
        Runtime::Copilot => folder_in("COPILOT_PROJECT_DIR"),
        // It starts a user's hooks in its own folder.
        Runtime::Cursor => payload
            .and_then(|payload| payload.open_folder.clone())
            .or_else(|| folder_in("CURSOR_PROJECT_DIR")),
    }
}

/// What governs an agent that was started in some folder.
pub struct Place {
    pub root: PathBuf,
    /// The checkout whose settings hold the line. Its relative paths count from there.
    pub holder: PathBuf,
    line: Option<Line>,
    /// The line is that of a project around `root`.
    is_nested: bool,
}

impl Place {
    pub fn at(runtime: Runtime, root: PathBuf) -> Self {
        Self { line: workspace_line(runtime, &root), holder: root.clone(), root, is_nested: false }
    }

    /// For a user line, there is none in a project without a policy or a line of its own.
    pub fn find(runtime: Runtime, scope: Scope, start: &Path) -> Option<Self> {
        let by_line = holders(start).find_map(|holder| {
            let line = Some(workspace_line(runtime, &holder.folder)?);
            Some(Self { root: holder.root, holder: holder.folder, line, is_nested: false })
        });
        let by_policy = || policy_root(start, &Options::from_environment());
        match by_line {
            Some(place) if scope != Scope::User || place.root == start => Some(place),
            Some(place) => Some(match by_policy() {
                Some(root) if root != place.root => Self { root, is_nested: true, ..place },
                _ => place,
            }),
            None if scope == Scope::User => Some(Self::at(runtime, by_policy()?)),
            None => Some(Self::at(runtime, by_policy().unwrap_or_else(|| start.into()))),
        }
    }

    /// The flags by which a line with the flags `own` judges here. They name no scope.
    pub fn settle(&self, runtime: Runtime, scope: Scope, own: &Flags) -> Flags {
        let flags = match (scope, &self.line) {
            (Scope::Project | Scope::Local, _) => {
                let users = user_line(runtime).map(|line| line.flags).unwrap_or_default();
                self.anchored(own).or_from(&users, &PERSONAL)
            }
            (Scope::User, Some(line)) => self.beside(line, own),
            (Scope::User, None) => {
                own.clone().or_from(&Flags::of("fallback-mode", USUAL_MODE), &["fallback-mode"])
            }
        };
        let mut flags = flags.without(&["scope", "workspace"]);
        flags.push("workspace", Some(&self.root.to_string_lossy()));
        flags
    }

    /// Whether a user line with these flags judges as the workspace's line does.
    pub fn is_matched_by(&self, users: &Flags) -> bool {
        let Some(line) = &self.line else { return true };
        let theirs = self.anchored(&line.flags);
        let own = users.without(&PERSONAL).without(&["fallback-mode", "scope"]);
        !self.is_nested
            && own.is_within(&theirs)
            && RISKY.iter().all(|name| own.value(name) == theirs.value(name))
            && theirs.value("workspace").is_none_or(|named| self.root == Path::new(named))
    }

    /// The flags of a user line in a workspace that has `line`.
    fn beside(&self, line: &Line, own: &Flags) -> Flags {
        let theirs = self.anchored(&line.flags);
        let is_matched = self.is_matched_by(own);
        let mut flags = if is_matched {
            theirs.or_from(own, &PERSONAL)
        } else if self.is_nested {
            own.clone().or_from(&theirs, &["fallback-mode"])
        } else {
            let mut flags = own.clone().or_from(&theirs, &["fallback-mode", "mode"]);
            // A sidecar has its own.
            if !own.has("server") {
                flags = flags.or_from(&theirs, &["ceiling"]);
            }
            theirs.values("require").for_each(|file| flags.push("require", Some(file)));
            flags
        };
        // A runtime keeps only one rewrite of a command, and a line without a scope wants none.
        if !is_matched || line.scope().is_none() {
            flags.push("no-confine", None);
        }
        flags
    }

    fn anchored(&self, flags: &Flags) -> Flags {
        flags.clone().with_paths(|path| self.holder.join(path))
    }
}
