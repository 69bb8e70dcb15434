//! The runtimes that call a hook command before each tool, and how they differ.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    ClaudeCode,
    Codex,
    Gemini,
}

impl Runtime {
    pub const ALL: [Self; 3] = [Self::ClaudeCode, Self::Codex, Self::Gemini];

    /// As on the command line and in the catalogue.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    /// The event that precedes a tool.
    pub(super) fn event(self) -> &'static str {
        match self {
            Self::ClaudeCode | Self::Codex => "PreToolUse",
            Self::Gemini => "BeforeTool",
        }
    }

    /// The file that holds a workspace's hooks.
    pub fn settings_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    /// What the user must do before an installed hook runs.
    pub fn last_step(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Start or restart Claude Code in this workspace.",
            Self::Codex => {
                "Codex silently skips a hook until you trust it: start Codex in this workspace, \
                 trust the folder, then trust the hook in /hooks. Do so again after each install."
            }
            Self::Gemini => {
                "Start or restart Gemini CLI in this workspace and trust the folder: \
                 it skips the hooks of a folder that it does not trust."
            }
        }
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
