//! What a runtime sends to its hook, as calls for the gate.

use serde::Deserialize;
use serde_json::{json, value::RawValue};

use super::readings::other_readings;
use crate::adapter::{Judge, Runtime, mcp, object::Object};
use crate::call::Call;
use crate::decision::{Decision, Finding};

#[derive(Deserialize)]
pub(super) struct Payload<'a> {
    pub tool_name: String,
    #[serde(borrow)]
    tool_input: &'a RawValue,
    /// The model moves this, so it is only ever the base of relative paths.
    cwd: Option<String>,
    session_id: Option<String>,
    agent_type: Option<String>,
    /// Only a sub-agent has one.
    agent_id: Option<String>,
    /// From Claude Code and Gemini, whose names for MCP tools do not show where the server's name ends.
    #[serde(alias = "mcp_context")]
    mcp_server: Option<McpServer>,
}

#[derive(Deserialize)]
struct McpServer {
    #[serde(alias = "server_name")]
    name: String,
    tool_name: Option<String>,
}

impl Payload<'_> {
    pub fn arguments(&self) -> &str {
        self.tool_input.get()
    }

    /// The decision on this call, were it made with `arguments`.
    pub fn decide(&self, runtime: Runtime, arguments: &str, judge: &impl Judge) -> Decision {
        if self.tool_name.is_empty() {
            return Finding::invalid_call("no tool is named").into();
        }
        let call = Call {
            runtime: runtime.name(),
            tool: &self.tool_name,
            arguments,
            cwd: self.cwd.as_deref().unwrap_or_default(),
            trace_id: self.session_id.as_deref().unwrap_or_default(),
            agent_type: self.agent_type.as_deref().unwrap_or_default(),
            ..Call::default()
        };
        let judge = |call: Call<'_>| match self.agent_id.is_none() && !call.agent_type.is_empty() {
            // No hand-off was judged for a main agent (`claude --agent`), so its type can only narrow.
            true => Decision::and(judge(call), judge(Call { agent_type: "", ..call })),
            false => judge(call),
        };
        if self.tool_name.starts_with("mcp_") {
            // A server does not follow the agent's `cd`.
            return self.decide_mcp(runtime, Call { cwd: "", ..call }, &judge);
        }
        let readings = match other_readings(runtime, &call) {
            Ok(readings) => readings,
            Err(cause) => return Finding::invalid_call(cause).into(),
        };
        let others = readings.iter().map(|arguments| Call { arguments, ..call });
        Decision::and(
            strictest([call].into_iter().chain(others).map(judge)),
            decide_workflow(call, &judge),
        )
    }

    fn decide_mcp(&self, runtime: Runtime, call: Call<'_>, judge: &impl Judge) -> Decision {
        let Some(McpServer { name, tool_name }) = &self.mcp_server else { return judge(call) };
        let separator = if runtime == Runtime::Gemini { "_" } else { "__" };
        let Some(both) =
            call.tool.strip_prefix("mcp").and_then(|rest| rest.strip_prefix(separator))
        else {
            return judge(call);
        };
        let (first, rest) = both.split_once(separator).unwrap_or_default();
        if first == name && tool_name.as_ref().is_none_or(|tool| tool == rest) {
            return judge(call);
        }
        let after_name = both.strip_prefix(name).and_then(|rest| rest.strip_prefix(separator));
        let tool = tool_name.as_deref().or(after_name).unwrap_or(rest);
        let arguments = mcp::tool_use(name, None, tool, Some(call.arguments));
        judge(Call { runtime: mcp::RUNTIME, tool: "tools/call", arguments: &arguments, ..call })
    }
}

/// A Claude Code workflow starts sub-agents from its script, with no call to `Agent` for the hook to see.
fn decide_workflow(call: Call<'_>, judge: &impl Judge) -> Decision {
    if call.tool != "Workflow" {
        return Decision::default();
    }
    let script =
        Object::parse(call.arguments).and_then(|arguments| arguments.get::<String>("script"));
    let script = match script {
        Ok(script) => script.unwrap_or_default(),
        Err(cause) => return Finding::invalid_call(cause).into(),
    };
    let is_punctuation = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    let types = script
        .split("agentType")
        .skip(1)
        .filter_map(|rest| rest.split(is_punctuation).find(|word| !word.is_empty()));
    strictest(types.collect::<std::collections::BTreeSet<_>>().into_iter().map(|agent_type| {
        judge(Call {
            tool: "Agent",
            arguments: &json!({ "subagent_type": agent_type }).to_string(),
            ..call
        })
    }))
}

fn strictest(decisions: impl Iterator<Item = Decision>) -> Decision {
    decisions.fold(Decision::default(), Decision::and)
}
