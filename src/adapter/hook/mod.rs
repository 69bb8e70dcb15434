//! One run of a runtime's hook: its payload in, one call to the gate, its reply out.

mod confinement;
mod copilot;
pub(super) mod cursor;
mod gemini;
pub mod guard;
mod narrow;
pub mod once;
mod payload;
pub mod place;
mod readings;
mod reply;
pub mod session;

use std::env;

pub use self::payload::{Payload, PayloadError};
pub use self::{confinement::Confinement, reply::Reply};
use super::{Authorize, Runtime, refusal};
use crate::call::Call;
use crate::decision::Verdict;

/// Judges a tool call. With `confinement`, its command is confined if its mode needs that.
pub fn reply(
    payload: &Payload<'_>,
    confinement: Option<&Confinement>,
    authorize: &impl Authorize,
) -> Reply {
    // A call that cannot be read in every way is refused, and the gate is not asked.
    let readings = match readings::of(payload) {
        Ok(readings) => readings,
        Err(cause) => return Reply::Block(format!("Invalid call: {cause}.")),
    };
    let search = narrow::Search::of(payload);
    let answer = authorize(Call {
        readings: &readings,
        narrows_search: search.is_some(),
        confined: confinement.is_some(),
        request_approval: !payload.is_trial && !is_sure_to_prompt(payload.runtime),
        ..payload.call()
    });
    let reply = match (answer.verdict(), search) {
        (Verdict::Allow, Some(search)) if !answer.decision.exclude.is_empty() => {
            Reply::Narrow(search.without(&answer.decision.exclude))
        }
        (Verdict::Allow, _) => Reply::Pass,
        (Verdict::Ask, _) if heeds_ask(payload.runtime) => Reply::Ask(answer.message()),
        (Verdict::Ask, _) if payload.is_trial => return Reply::Block(answer.message()),
        (Verdict::Ask | Verdict::Deny, _) => return Reply::Block(refusal(&answer)),
    };
    let Some(confinement) = confinement else { return reply };
    confinement.arrange(payload, &answer, reply).unwrap_or_else(|cause| {
        Reply::Block(format!("the command was not run, as it could not be confined: {cause}"))
    })
}

/// Whether the runtime makes no call that a hook asks about, unless a person agrees. On "ask", Codex
/// and Cursor run the tool, and a headless Gemini hangs.
fn heeds_ask(runtime: Runtime) -> bool {
    match runtime {
        Runtime::ClaudeCode | Runtime::Copilot => true,
        Runtime::Codex | Runtime::Gemini | Runtime::Cursor => false,
    }
}

/// Claude Code says when nobody is there to answer. Copilot does not.
fn is_sure_to_prompt(runtime: Runtime) -> bool {
    runtime == Runtime::ClaudeCode
        && env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|attended| attended != "0")
}
