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

/// One tool call. An empty field is an absent one. `AuthorizeRequest` describes each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Call<'a> {
    pub mode: &'a str,
    pub tool: &'a str,
    pub path: &'a str,
    /// A JSON object.
    pub arguments: &'a str,
    pub workspace: &'a str,
    pub cwd: &'a str,
    pub runtime: &'a str,
    pub within: &'a [String],
    pub filters_results: bool,
    pub trace_id: &'a str,
    pub agent_type: &'a str,
    pub confined: bool,
    pub request_approval: bool,
    pub narrows_search: bool,
    pub readings: &'a [Reading],
    pub callback_outcome: &'a str,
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
pub type Actions<'a> = smallvec::SmallVec<[Action<'a>; 2]>;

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
