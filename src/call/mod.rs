//! Tool calls to actions: the catalogue, arguments, patches and the shell. No I/O.

mod action;
mod arguments;
mod calls;
mod catalogue;
mod json;
pub mod patch;
mod searches;
mod tool;

pub use action::{Access, Action, HandOff, SearchFilter};
pub(crate) use calls::file_named_by;
pub use catalogue::{Catalogue, Runtime};
pub use json::JsonCall;
pub use tool::Tool;

/// The largest request, on any interface.
pub const MAX_REQUEST_BYTES: usize = 16 << 20;

/// The most modes that a call may name in `within`.
pub const MAX_WITHIN: usize = 64;

/// One tool call. An empty field is an absent one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Call<'a> {
    /// The mode's slug.
    pub mode: &'a str,
    pub tool: &'a str,
    /// The file that the tool acts on. Mode, tool and path are enough for the simple case.
    pub path: &'a str,
    /// The tool's own arguments, as a JSON object.
    pub arguments: &'a str,
    /// A folder at or under one of the engine's workspaces. By default, its first.
    pub workspace: &'a str,
    /// The base of relative paths. By default, the workspace's root.
    pub cwd: &'a str,
    /// Whose tool names these are, such as `claude-code`. By default, `roo`.
    pub runtime: &'a str,
    /// Further modes that must each allow the call.
    pub within: &'a [String],
    /// The caller checks each hit of a content search before showing it.
    pub filters_results: bool,
    /// Copied to the audit log.
    pub trace_id: &'a str,
    /// The type of the sub-agent that makes the call. If it names a mode, that replaces `mode`.
    pub agent_type: &'a str,
    /// The caller will run this command under `modegate run`, if the answer has `confine`.
    pub confined: bool,
    /// If the verdict is `ask`, leave a request that a person can approve.
    pub request_approval: bool,
    /// The caller will leave out of a content search what the decision's `exclude` lists.
    pub narrows_search: bool,
    /// Other ways in which the runtime may take this call. Each must pass too.
    pub readings: &'a [Reading],
    /// What the caller's own prompt answered: `approved` or `rejected`. It is only recorded.
    pub callback_outcome: &'a str,
    /// The request for approval that this repeat of a call waits on.
    pub awaited_approval: &'a str,
}

/// Another way in which a runtime may take a call. Its fields replace the call's own.
#[derive(Clone, PartialEq, Eq, Hash, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(prost::Message))]
#[cfg_attr(not(feature = "cli"), derive(Debug, Default))]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    #[cfg_attr(feature = "cli", prost(string, tag = "1"))]
    pub tool: String,
    #[cfg_attr(feature = "cli", prost(string, tag = "2"))]
    pub arguments_json: String,
    #[cfg_attr(feature = "cli", prost(string, tag = "3"))]
    pub agent_type: String,
}

impl<'a> Call<'a> {
    pub fn new(mode: &'a str, tool: &'a str, path: &'a str) -> Self {
        Self { mode, tool, path, ..Self::default() }
    }
}

/// Most calls come to one action, which then needs no allocation.
pub type Actions<'a> = smallvec::SmallVec<Action<'a>, 2>;

/// Why a call does not show what it would do.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    #[error("not a JSON call: {0}")]
    NotACall(serde_json::Error),
    #[error("the arguments are not a JSON object: {0}")]
    NotAnObject(serde_json::Error),
    #[error("the argument `{0}` must be {1}")]
    WrongType(String, &'static str),
    #[error("the arguments do not show what the tool acts on; expected {0}")]
    NoTarget(String),
    #[error("the patch has no `*** Add File:`, `*** Update File:` or `*** Delete File:` header")]
    NoPatchHeader,
    #[error("the `file:` URL does not name a local file")]
    NotALocalFile,
    #[error("the argument `{0}` is given twice")]
    Repeated(String),
}
