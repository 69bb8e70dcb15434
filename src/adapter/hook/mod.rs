//! One run of a runtime's hook: its payload in, its answer out.

mod gemini;
pub mod guard;
mod narrow;
mod payload;
mod readings;

use serde_json::{Value, json};

use self::payload::Payload;
use super::{Judge, Runtime, refusal};
use crate::call::MAX_REQUEST_BYTES;
use crate::decision::{Decision, Verdict};

#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    /// No objection. An explicit "allow" would skip the runtime's own prompts.
    Silence,
    /// JSON for stdout.
    Print(String),
    /// The reason, for [`guard::block`].
    Block(String),
}

/// Answers the bytes that `runtime` sent to its hook.
pub fn reply(runtime: Runtime, input: &[u8], judge: &impl Judge) -> Reply {
    if input.len() > MAX_REQUEST_BYTES {
        return Reply::Block(format!(
            "the call is larger than the limit of {} MiB",
            MAX_REQUEST_BYTES >> 20
        ));
    }
    let payload: Payload<'_> = match serde_json::from_slice(input) {
        Ok(payload) => payload,
        Err(error) => {
            return Reply::Block(format!("the input is not a tool call from {runtime}: {error}"));
        }
    };
    let decision = payload.decide(runtime, payload.arguments(), judge);
    match decision.verdict() {
        Verdict::Allow => Reply::Silence,
        // On "ask", Codex runs the tool and a headless Gemini hangs.
        Verdict::Ask if runtime == Runtime::ClaudeCode => {
            let output = narrow_or_ask(&payload, &decision, judge);
            Reply::Print(json!({ "hookSpecificOutput": output }).to_string())
        }
        Verdict::Ask | Verdict::Deny => Reply::Block(refusal(&decision)),
    }
}

fn narrow_or_ask(payload: &Payload<'_>, objection: &Decision, judge: &impl Judge) -> Value {
    let event = Runtime::ClaudeCode.event();
    match narrow::search(payload, objection, judge) {
        Some(input) => json!({
            "hookEventName": event,
            "updatedInput": input,
            "additionalContext": "modegate left files that this mode may not read out of the search.",
        }),
        None => json!({
            "hookEventName": event,
            "permissionDecision": "ask",
            "permissionDecisionReason": format!("modegate: {}", objection.message()),
        }),
    }
}
