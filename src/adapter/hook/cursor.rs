//! Cursor's events, as tool calls.

use serde_json::json;

use super::payload::{Fields, ToolUse, unwrapped};
use crate::adapter::Runtime;

/// The events that the hook is installed for. `preToolUse` misses some reads, and does not name an
/// MCP tool's server.
pub(in crate::adapter) const EVENTS: [&str; 3] =
    ["preToolUse", "beforeReadFile", "beforeMCPExecution"];

pub(super) fn tool_use<'a>(
    fields: &Fields<'a>,
    installed_for: Runtime,
) -> serde_json::Result<ToolUse<'a>> {
    let own = |tool: &str, arguments| ToolUse { server: None, tool: tool.into(), arguments };
    let event = fields.hook_event_name.as_deref().unwrap_or_default();
    match event {
        "beforeShellExecution" => {
            return Ok(own("Shell", json!({ "command": fields.command }).to_string().into()));
        }
        "beforeReadFile" | "beforeTabFileRead" => {
            return Ok(own("Read", json!({ "file_path": fields.file_path }).to_string().into()));
        }
        _ => {}
    }
    let (name, input) = fields.tool()?;
    let is_mcp_event = event == "beforeMCPExecution";
    let Some(tool) = name.strip_prefix("MCP:").or(is_mcp_event.then_some(name)) else {
        return Ok(own(name, input.into()));
    };
    Ok(match &fields.mcp_server_name {
        Some(server) => ToolUse { server: Some(server.clone()), ..own(tool, unwrapped(input)?) },
        None if !is_mcp_event && installed_for == Runtime::Cursor => {
            own("MCP:pending", "{}".into())
        }
        None => own("MCP:unnamed", "{}".into()),
    })
}
