//! A call that got `ask`, and what makes two such calls the same.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::call::{Action, Call};
use crate::decision::Finding;

/// A call that got `ask`.
pub struct Asked<'a> {
    pub call: &'a Call<'a>,
    /// The workspace's root.
    pub workspace: &'a str,
    /// The mode that judged the call, which for a sub-agent may not be the call's own.
    pub mode: &'a str,
    /// Not redacted, since two commands may redact to the same text.
    pub actions: &'a [Action<'a>],
    pub findings: &'a [Finding],
}

impl Asked<'_> {
    /// Equal for calls that would do the same in the same modes and workspace, however a path is
    /// spelled and whatever a file tool would write.
    pub(super) fn key(&self) -> String {
        let cwd = Path::new(self.workspace).join(self.call.cwd);
        let absolute = |path: &str| {
            let path: PathBuf = cwd.join(path).components().collect();
            path.to_string_lossy().into_owned()
        };
        let actions = self.actions.iter().map(|action| match action.with_paths(absolute) {
            Action::Run { command, cwd: None } => {
                Action::Run { command, cwd: Some(absolute("").into()) }
            }
            other => other,
        });
        let actions: Vec<_> = actions.collect();
        let tool = if self.hides_its_target() { self.call.tool } else { "" };
        digest(&json!([self.workspace, self.mode, self.call.within, tool, actions]).to_string())
    }

    /// Tells apart calls whose actions do not show what they act on. Empty for other calls.
    pub(super) fn arguments_digest(&self) -> String {
        if !self.hides_its_target() {
            return String::new();
        }
        let text = self.call.arguments;
        let mut arguments = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        arguments.sort_all_objects();
        digest(&json!([self.call.path, arguments]).to_string())
    }

    pub(super) fn command_digests(&self) -> Vec<String> {
        let commands = self.actions.iter().filter_map(|action| match action {
            Action::Run { command, .. } => Some(digest(command)),
            _ => None,
        });
        commands.collect()
    }

    pub(super) fn hides_its_target(&self) -> bool {
        let is_mcp = |action: &Action<'_>| matches!(action, Action::Mcp { .. });
        let names_nothing =
            |action: &Action<'_>| matches!(action, Action::Blind(_) | Action::Use(_));
        // An MCP tool that names a path may act on more than that, such as a branch.
        self.actions.iter().any(is_mcp) || self.actions.iter().all(names_nothing)
    }
}

pub(super) fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().to_string()
}
