//! The runtimes that call a hook command before each tool, and where they keep their settings.

use std::{
    env, fmt,
    path::{Path, PathBuf},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    ClaudeCode,
    Codex,
    Gemini,
    Copilot,
    Cursor,
}

/// Whom an installed hook is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    /// Every clone of this project; commit it
    Project,
    /// This checkout only
    Local,
    /// Every project of yours that has a policy, from any folder in it
    User,
}

impl Runtime {
    pub const ALL: [Self; 5] =
        [Self::ClaudeCode, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor];

    /// As on the command line and in the catalogue.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Cursor => "cursor",
        }
    }

    /// As its makers call it.
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot CLI",
            Self::Cursor => "Cursor",
        }
    }

    /// The event that precedes a tool.
    pub(super) fn event(self) -> &'static str {
        match self {
            Self::ClaudeCode | Self::Codex => "PreToolUse",
            Self::Gemini => "BeforeTool",
            Self::Copilot | Self::Cursor => "preToolUse",
        }
    }

    /// The tools whose `command` a hook can have confined.
    pub(super) fn confinable_tools(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &["Bash", "Monitor"],
            Self::Codex => &["Bash"],
            Self::Gemini => &["run_shell_command"],
            Self::Copilot | Self::Cursor => &[],
        }
    }

    /// The file that holds a workspace's shared hooks.
    pub(super) fn project_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
            Self::Copilot => ".github/hooks/modegate.json",
            Self::Cursor => ".cursor/hooks.json",
        }
    }

    /// The file for one checkout's own hooks, which most runtimes do not keep apart.
    pub(super) fn local_file(self) -> &'static str {
        match self {
            Self::ClaudeCode => ".claude/settings.local.json",
            Self::Copilot => ".github/hooks/modegate.local.json",
            Self::Codex | Self::Gemini | Self::Cursor => self.project_file(),
        }
    }

    /// The folder of the user's own settings. There is none without a home folder.
    pub(super) fn user_folder(self) -> Option<PathBuf> {
        let in_home = |name| env::home_dir().map(|home| home.join(name));
        match self {
            Self::ClaudeCode => folder_in("CLAUDE_CONFIG_DIR").or_else(|| in_home(".claude")),
            Self::Codex => folder_in("CODEX_HOME").or_else(|| in_home(".codex")),
            Self::Gemini => {
                Some(folder_in("GEMINI_CLI_HOME").or_else(env::home_dir)?.join(".gemini"))
            }
            Self::Copilot => folder_in("COPILOT_HOME").or_else(|| in_home(".copilot")),
            Self::Cursor => in_home(".cursor"),
        }
    }

    pub(super) fn user_file(self) -> Option<PathBuf> {
        Some(self.user_folder()?.join(match self {
            Self::ClaudeCode | Self::Gemini => "settings.json",
            Self::Codex | Self::Cursor => "hooks.json",
            Self::Copilot => "hooks/modegate.json",
        }))
    }

    /// The file that holds the hooks of a scope.
    pub fn settings_file(self, scope: Scope, root: &Path) -> Option<PathBuf> {
        match scope {
            Scope::Project => Some(root.join(self.project_file())),
            Scope::Local => Some(root.join(self.local_file())),
            Scope::User => self.user_file(),
        }
    }
}

/// The folder that a variable names, unless it is unset or empty.
pub(super) fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Scope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Local => "local",
            Self::User => "user",
        }
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
