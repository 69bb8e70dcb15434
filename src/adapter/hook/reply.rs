//! What a hook tells its runtime, in each runtime's form.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::adapter::Runtime;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    /// No objection. The runtime's own prompts still apply.
    Pass,
    /// A search may run with this input.
    Narrow(Value),
    /// A command may run with this input.
    Confine(Value),
    /// The runtime must ask a person, for this reason.
    Ask(String),
    /// The reason, for [`super::guard::block`].
    Block(String),
}

impl Reply {
    /// The JSON for stdout, if there is any. `installed_for` is the runtime whose settings hold the
    /// hook, which need not be the one that called it.
    pub fn output(&self, caller: Runtime, installed_for: Runtime) -> Option<Value> {
        let specific = |mut fields: Value| {
            fields.as_object_mut()?.insert("hookEventName".into(), caller.event().into());
            Some(json!({ "hookSpecificOutput": fields }))
        };
        let decision = |verdict: &str, reason: &str| {
            let reason = format!("modegate: {reason}");
            json!({ "permissionDecision": verdict, "permissionDecisionReason": reason })
        };
        match (self, caller) {
            // With `failClosed`, Cursor takes silence for a failure.
            (Self::Pass, _) if installed_for == Runtime::Cursor => {
                Some(json!({ "permission": "allow" }))
            }
            (Self::Pass, _) => None,
            (Self::Narrow(input), _) => specific(json!({
                "updatedInput": input,
                "additionalContext": "modegate left files that this mode may not read out of the search.",
            })),
            (Self::Confine(input), Runtime::Gemini) => specific(json!({ "tool_input": input })),
            // Codex takes new input only with "allow", which skips none of its own prompts.
            (Self::Confine(input), _) => {
                specific(json!({ "permissionDecision": "allow", "updatedInput": input }))
            }
            (Self::Ask(reason), Runtime::Copilot) => Some(decision("ask", reason)),
            (Self::Ask(reason), _) => specific(decision("ask", reason)),
            (Self::Block(reason), Runtime::Copilot) => Some(decision("deny", reason)),
            (Self::Block(reason), _) if installed_for == Runtime::Cursor => {
                let message = format!("modegate: {reason}");
                Some(
                    json!({ "permission": "deny", "user_message": message, "agent_message": message }),
                )
            }
            (Self::Block(_), _) => None,
        }
    }
}
