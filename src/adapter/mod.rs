//! Runtime hooks and the MCP proxy. They translate calls and answers, and judge nothing themselves.

pub mod current_mode;
pub mod hook;
pub mod install;
pub mod mcp;
mod object;
mod runtime;

pub use runtime::Runtime;

use crate::call::Call;
use crate::decision::{Decision, Verdict};

/// Decides a call in the adapter's mode and workspace, which it fills in.
pub trait Judge: Fn(Call<'_>) -> Decision {}

impl<F: Fn(Call<'_>) -> Decision> Judge for F {}

/// What the model is told where there is no way to ask a person.
fn refusal(decision: &Decision) -> String {
    let message = decision.message();
    match decision.verdict() {
        Verdict::Ask => {
            format!("{message} Approval cannot be asked for here, so the call was not made.")
        }
        _ => message,
    }
}
