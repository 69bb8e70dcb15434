//! What a call would do, whichever tool, patch, command or server it comes from.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::config::Group;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action<'a> {
    /// Uses a group without saying on what, so it fits only a mode that does not limit the group.
    Blind(Group),
    /// Uses a group in a way that its limits do not concern, such as a click in the browser.
    Use(Group),
    File(Access, Cow<'a, str>),
    /// Moves a file or folder to exactly `to`.
    Move {
        from: Cow<'a, str>,
        to: Cow<'a, str>,
        /// Moves what a link leads to, and not the link.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        follows_links: bool,
    },
    /// Returns text from a file, or from the files under a folder.
    Search(Cow<'a, str>, Box<SearchFilter>),
    /// Runs a Bash command, in `cwd` if given.
    Run {
        command: Cow<'a, str>,
        cwd: Option<Cow<'a, str>>,
    },
    /// Uses an MCP server: one of its tools, or else its resources.
    Mcp {
        server: Cow<'a, str>,
        tool: Option<Cow<'a, str>>,
    },
    /// Runs a command in a language that is not read, such as PowerShell.
    RunUnread(Cow<'a, str>),
    Browse(Cow<'a, str>),
    WebSearch,
    /// Throws away the work that the text describes.
    Discard(Cow<'a, str>),
    HandOff(HandOff, Cow<'a, str>),
    /// Starts a sub-agent of this type, which may be empty, and may or may not name a mode.
    StartAgent(Cow<'a, str>),
}

impl Action<'_> {
    pub fn group(&self) -> Group {
        match self {
            Self::Blind(group) | Self::Use(group) => *group,
            Self::File(access, _) => access.group(),
            Self::Move { .. } | Self::Discard(_) => Group::Edit,
            Self::Search(..) => Group::Read,
            Self::Run { .. } | Self::RunUnread(_) => Group::Command,
            Self::Mcp { .. } => Group::Mcp,
            Self::Browse(_) | Self::WebSearch => Group::Browser,
            Self::HandOff(..) | Self::StartAgent(_) => Group::Modes,
        }
    }

    /// Whether it names files, or may turn out to.
    pub(crate) fn has_paths(&self) -> bool {
        matches!(self, Self::File(..) | Self::Move { .. } | Self::Search(..) | Self::Run { .. })
    }

    /// An owned copy, with each path passed through `change`.
    pub fn with_paths(&self, change: impl Fn(&str) -> String) -> Action<'static> {
        let path = |path: &Cow<'_, str>| Cow::Owned(change(path));
        let own = |text: &Cow<'_, str>| Cow::Owned(text.to_string());
        match self {
            Self::Blind(group) => Action::Blind(*group),
            Self::Use(group) => Action::Use(*group),
            Self::File(access, file) => Action::File(*access, path(file)),
            Self::Move { from, to, follows_links } => {
                Action::Move { from: path(from), to: path(to), follows_links: *follows_links }
            }
            Self::RunUnread(command) => Action::RunUnread(own(command)),
            Self::WebSearch => Action::WebSearch,
            Self::Discard(what) => Action::Discard(own(what)),
            Self::Search(folder, filter) => Action::Search(path(folder), filter.clone()),
            Self::Run { command, cwd } => {
                Action::Run { command: own(command), cwd: cwd.as_ref().map(path) }
            }
            Self::Mcp { server, tool } => {
                Action::Mcp { server: own(server), tool: tool.as_ref().map(own) }
            }
            Self::Browse(url) => Action::Browse(own(url)),
            Self::HandOff(kind, mode) => Action::HandOff(*kind, own(mode)),
            Self::StartAgent(agent_type) => Action::StartAgent(own(agent_type)),
        }
    }
}

/// What is done to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    /// Reads a file's content. Of a folder, the same as `List`.
    Read,
    /// Shows a folder's names.
    List,
    /// Creates or changes a file, through a link if the path is one.
    Write,
    MakeFolder,
    /// Deletes the entry itself: a link and not its target, a folder with all in it.
    Remove,
    /// As `Remove`, but the content lives on under another name.
    MoveAway,
    /// Changes or links a file, or a folder with all in it, through a link if the path is one.
    WriteTree,
}

impl Access {
    pub fn group(self) -> Group {
        match self {
            Self::Read | Self::List => Group::Read,
            Self::Write | Self::MakeFolder | Self::Remove | Self::MoveAway | Self::WriteTree => {
                Group::Edit
            }
        }
    }

    /// Whether a link in the last place leads on to its target.
    pub fn follows_link(self) -> bool {
        !matches!(self, Self::Remove | Self::MoveAway)
    }

    /// Whether doing this to a folder does it to everything inside.
    pub fn is_recursive(self) -> bool {
        matches!(self, Self::Remove | Self::MoveAway | Self::WriteTree)
    }
}

/// The files that a search of a folder skips by itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchFilter {
    /// As ripgrep's `--glob`: a leading `!` excludes, the last match wins, and if any glob includes,
    /// a file must match one.
    pub globs: Vec<String>,
    /// The globs may count from the call's `cwd` as well as from the searched folder.
    pub globs_from_cwd_too: bool,
    pub skips_git_ignored: bool,
    pub skips_dot_files: bool,
    pub follows_links: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HandOff {
    /// The agent itself changes mode.
    Switch,
    /// The agent starts a child in another mode.
    Delegate,
}
