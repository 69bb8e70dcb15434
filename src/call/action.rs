//! What a call would do, whichever tool, patch, command or server it comes from.

use std::borrow::Cow;

use crate::config::Group;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action<'a> {
    /// Uses a group without saying on what, so it fits only a mode that does not limit the group.
    Blind(Group),
    /// Uses a group in a way that its limits do not concern, such as a click in the browser.
    Use(Group),
    File(Access, Cow<'a, str>),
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
    Browse(Cow<'a, str>),
    HandOff(HandOff, Cow<'a, str>),
}

/// What is done to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Reads a file's content. Of a folder, the same as `List`.
    Read,
    /// Shows a folder's names.
    List,
    /// Creates or changes a file, through a link if the path is one.
    Write,
    MakeFolder,
    /// Deletes or moves away the entry itself: a link and not its target, a folder with all in it.
    Remove,
    /// Changes or links a file, or a folder with all in it, through a link if the path is one.
    WriteTree,
}

impl Access {
    pub fn group(self) -> Group {
        match self {
            Self::Read | Self::List => Group::Read,
            Self::Write | Self::MakeFolder | Self::Remove | Self::WriteTree => Group::Edit,
        }
    }
}

/// The files that a search of a folder skips by itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SearchFilter {
    /// As ripgrep's `--glob`: a leading `!` excludes, the last match wins, and if any glob includes,
    /// a file must match one.
    pub globs: Vec<String>,
    pub skips_git_ignored: bool,
    pub skips_dot_files: bool,
    pub follows_links: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandOff {
    /// The agent itself changes mode.
    Switch,
    /// The agent starts a child in another mode.
    Delegate,
}
