//! Runtime hooks and the MCP proxy. They put each tool call to the gate as one [`Call`], and carry
//! out its answer.

pub mod current_mode;
pub mod doctor;
pub mod hook;
pub mod install;
pub mod mcp;
mod object;
mod quote;
mod runtime;

pub use runtime::{Runtime, Scope};

use crate::call::Call;
use crate::decision::{Answer, Verdict};

/// Answers a call in the adapter's mode and workspace, which it fills in.
pub trait Authorize: Fn(Call<'_>) -> Answer {}

impl<F: Fn(Call<'_>) -> Answer> Authorize for F {}

/// What the model is told of a call that is not made, where the runtime cannot prompt.
fn refusal(answer: &Answer) -> String {
    let message = answer.message();
    if answer.verdict() == Verdict::Ask && answer.approval_id.is_none() {
        return format!("{message} Approval cannot be asked for here, so the call was not made.");
    }
    message
}
