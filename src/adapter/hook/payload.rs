//! What a runtime sends to its hook, as one call for the gate.

use std::{borrow::Cow, env, path::PathBuf};

use serde::{Deserialize, de::Error as _};
use serde_json::value::RawValue;

use super::{copilot, cursor};
use crate::adapter::{Runtime, mcp};
use crate::call::{Call, MAX_REQUEST_BYTES};

/// A tool call, in the same form whichever runtime sent it.
pub struct Payload<'a> {
    /// The runtime that called. Copilot and Cursor also run the hooks of Claude Code.
    pub runtime: Runtime,
    pub(super) tool: String,
    pub(super) arguments: Cow<'a, str>,
    /// The tool belongs to an MCP server, and `arguments` names both.
    is_mcp: bool,
    /// The model moves this, so it is only ever the base of relative paths.
    pub(super) cwd: String,
    pub(super) session: String,
    /// Tells this call from the others of its session. It may be empty.
    pub(super) id: String,
    pub(super) agent_type: String,
    /// Only a sub-agent has one.
    pub(super) agent_id: String,
    /// The folder that Cursor has open.
    pub(super) open_folder: Option<PathBuf>,
    /// Sent by modegate itself to try a hook, and never carried out.
    pub is_trial: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum PayloadError {
    #[error("the call is larger than the limit of {} MiB", MAX_REQUEST_BYTES >> 20)]
    TooLarge,
    #[error("the input is not a tool call from {0}: {1}")]
    NotACall(Runtime, serde_json::Error),
}

/// The fields of every runtime.
#[derive(Deserialize)]
pub(super) struct Fields<'a> {
    #[serde(alias = "toolName")]
    pub tool_name: Option<String>,
    #[serde(borrow, alias = "toolArgs")]
    pub tool_input: Option<&'a RawValue>,
    cwd: Option<String>,
    #[serde(alias = "sessionId")]
    session_id: Option<String>,
    tool_use_id: Option<String>,
    timestamp: Option<Timestamp>,
    transcript_path: Option<String>,
    #[serde(alias = "agentType")]
    agent_type: Option<String>,
    #[serde(alias = "agentId")]
    agent_id: Option<String>,
    /// From Claude Code and Gemini, whose names for MCP tools do not show where the server's ends.
    #[serde(alias = "mcp_context")]
    mcp_server: Option<McpServer>,
    #[serde(default)]
    modegate_trial: bool,

    // Cursor's.
    cursor_version: Option<serde::de::IgnoredAny>,
    conversation_id: Option<String>,
    workspace_roots: Option<Vec<PathBuf>>,
    pub hook_event_name: Option<String>,
    pub command: Option<String>,
    pub file_path: Option<String>,
    pub mcp_server_name: Option<String>,
}

#[derive(Deserialize)]
struct McpServer {
    #[serde(alias = "server_name")]
    name: String,
    tool_name: Option<String>,
}

/// Copilot gives the same moment in either form.
#[derive(Deserialize)]
#[serde(untagged)]
enum Timestamp {
    Milliseconds(u64),
    Text(String),
}

/// A tool by its name in the catalogue, or in its MCP server.
pub(super) struct ToolUse<'a> {
    pub server: Option<String>,
    pub tool: String,
    pub arguments: Cow<'a, str>,
}

impl<'a> Payload<'a> {
    /// Reads the bytes that were sent to a hook in the settings of `installed_for`.
    pub fn parse(installed_for: Runtime, input: &'a [u8]) -> Result<Self, PayloadError> {
        if input.len() > MAX_REQUEST_BYTES {
            return Err(PayloadError::TooLarge);
        }
        let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
        serde_json::from_slice(input)
            .and_then(|fields| Self::from_fields(installed_for, fields))
            .map_err(|cause| PayloadError::NotACall(installed_for, cause))
    }

    fn from_fields(installed_for: Runtime, fields: Fields<'a>) -> serde_json::Result<Self> {
        let runtime = fields.caller(installed_for);
        let ToolUse { server, mut tool, mut arguments } = match runtime {
            Runtime::ClaudeCode | Runtime::Codex => fields.tool_use("__")?,
            Runtime::Gemini => fields.tool_use("_")?,
            Runtime::Copilot => copilot::tool_use(&fields)?,
            Runtime::Cursor => cursor::tool_use(&fields, installed_for)?,
        };
        // A server does not follow the agent's `cd`.
        let is_on_server = server.is_some() || tool.starts_with("mcp_");
        if let Some(server) = &server {
            arguments = mcp::tool_use(server, None, &tool, Some(&arguments)).into();
            tool = "tools/call".into();
        }
        Ok(Self {
            runtime,
            tool,
            arguments,
            is_mcp: server.is_some(),
            cwd: fields.cwd.filter(|_| !is_on_server).unwrap_or_default(),
            session: fields.session_id.or(fields.conversation_id).unwrap_or_default(),
            id: fields.tool_use_id.or(fields.timestamp.map(Timestamp::into_id)).unwrap_or_default(),
            agent_type: fields.agent_type.unwrap_or_default(),
            agent_id: fields.agent_id.unwrap_or_default(),
            open_folder: fields.workspace_roots.and_then(|roots| roots.into_iter().next()),
            is_trial: fields.modegate_trial,
        })
    }

    pub(super) fn call(&self) -> Call<'_> {
        Call {
            runtime: if self.is_mcp { mcp::RUNTIME } else { self.runtime.name() },
            tool: &self.tool,
            arguments: &self.arguments,
            cwd: &self.cwd,
            trace_id: &self.session,
            agent_type: &self.agent_type,
            ..Call::default()
        }
    }

    /// Whether it runs a command that a hook could confine.
    pub fn is_command(&self) -> bool {
        self.runtime.confinable_tools().contains(&self.tool.as_str())
    }

    /// No hand-off was judged for a main agent that has a type (`claude --agent`).
    pub(super) fn is_typed_main_agent(&self) -> bool {
        self.agent_id.is_empty() && !self.agent_type.is_empty()
    }
}

impl<'a> Fields<'a> {
    fn caller(&self, installed_for: Runtime) -> Runtime {
        match installed_for {
            Runtime::ClaudeCode if self.cursor_version.is_some() => Runtime::Cursor,
            // The variable alone may be inherited from a Copilot that started Claude Code.
            Runtime::ClaudeCode
                if self.transcript_path.is_none() && env::var_os("COPILOT_CLI").is_some() =>
            {
                Runtime::Copilot
            }
            own => own,
        }
    }

    /// The tool and its input as they were sent.
    pub fn tool(&self) -> serde_json::Result<(&str, &'a str)> {
        let name = self.tool_name.as_deref().filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| serde_json::Error::custom("no tool is named"))?;
        let input =
            self.tool_input.ok_or_else(|| serde_json::Error::missing_field("tool_input"))?;
        Ok((name, input.get()))
    }

    /// For runtimes that spell an MCP tool `mcp`, server and tool, with `separator` between them.
    fn tool_use(&self, separator: &str) -> serde_json::Result<ToolUse<'a>> {
        let (name, input) = self.tool()?;
        let plain = ToolUse { server: None, tool: name.into(), arguments: input.into() };
        let both = name.strip_prefix("mcp").and_then(|rest| rest.strip_prefix(separator));
        let Some((both, server)) = both.zip(self.mcp_server.as_ref()) else { return Ok(plain) };
        let (first, rest) = both.split_once(separator).unwrap_or_default();
        if first == server.name && server.tool_name.as_ref().is_none_or(|tool| tool == rest) {
            return Ok(plain);
        }
        let after_name =
            both.strip_prefix(&server.name).and_then(|rest| rest.strip_prefix(separator));
        let tool = server.tool_name.as_deref().or(after_name).unwrap_or(rest);
        Ok(ToolUse { server: Some(server.name.clone()), tool: tool.into(), ..plain })
    }
}

impl Timestamp {
    fn into_id(self) -> String {
        match self {
            Self::Milliseconds(milliseconds) => milliseconds.to_string(),
            Self::Text(text) => humantime::parse_rfc3339(&text)
                .ok()
                .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
                .map_or(text, |elapsed| elapsed.as_millis().to_string()),
        }
    }
}

/// Arguments that were sent either as an object or as a string that holds one.
pub(super) fn unwrapped(input: &str) -> serde_json::Result<Cow<'_, str>> {
    if !input.starts_with('"') {
        return Ok(input.into());
    }
    let inner: String = serde_json::from_str(input)?;
    // The text is later set into other JSON, so it must be one whole value.
    serde_json::from_str::<&RawValue>(&inner)?;
    Ok(inner.into())
}
