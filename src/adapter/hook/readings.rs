//! The other ways in which a runtime may take one call. Each must pass too.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Payload, gemini};
use crate::adapter::{Runtime, object::Object};
use crate::call::{Reading, patch::is_blank};

pub(super) fn of(payload: &Payload<'_>) -> serde_json::Result<Vec<Reading>> {
    let reading = |tool: &str, arguments_json| Reading {
        tool: tool.into(),
        arguments_json,
        agent_type: payload.agent_type.clone(),
    };
    let mut readings = Vec::new();
    for arguments in repaired(payload)? {
        readings.push(reading(&payload.tool, arguments.to_json()?));
    }
    for agent_type in agents_of_workflow(payload)? {
        readings.push(reading("Agent", json!({ "subagent_type": agent_type }).to_string()));
    }
    if payload.is_typed_main_agent() {
        // Its type can only narrow, so all must pass in the hook's own mode as well.
        let as_sent = reading(&payload.tool, payload.arguments.to_string());
        let untyped = readings.iter().chain([&as_sent]);
        let untyped: Vec<_> =
            untyped.map(|typed| Reading { agent_type: String::new(), ..typed.clone() }).collect();
        readings.extend(untyped);
    }
    Ok(readings)
}

/// Some tools repair their arguments after the hook has seen them.
fn repaired<'a>(payload: &'a Payload<'_>) -> serde_json::Result<Vec<Object<'a>>> {
    let parse = || Object::parse(&payload.arguments);
    let call = &payload.call();
    match (payload.runtime, call.tool) {
        (Runtime::ClaudeCode, "Grep" | "Glob") => trimmed(&parse()?, "path"),
        (Runtime::ClaudeCode, "NotebookEdit") => trimmed(&parse()?, "notebook_path"),
        (Runtime::Gemini, "read_file" | "write_file" | "replace") => {
            gemini::paths(&parse()?, "file_path", call)
        }
        (Runtime::Gemini, "list_directory" | "run_shell_command") => {
            gemini::paths(&parse()?, "dir_path", call)
        }
        (Runtime::Gemini, "grep_search") => gemini::searches(&parse()?, call),
        _ => Ok(Vec::new()),
    }
}

/// Claude Code trims every path, but only some before it calls the hook.
fn trimmed<'a>(arguments: &Object<'a>, key: &str) -> serde_json::Result<Vec<Object<'a>>> {
    let path: String = arguments.get(key)?.unwrap_or_default();
    let trimmed = path.trim_matches(is_blank);
    if trimmed == path {
        return Ok(Vec::new());
    }
    Ok(vec![arguments.with(key, trimmed)?])
}

/// A Claude Code workflow starts sub-agents from its script, with no `Agent` call for the hook to see.
fn agents_of_workflow(payload: &Payload<'_>) -> serde_json::Result<BTreeSet<String>> {
    if payload.tool != "Workflow" {
        return Ok(BTreeSet::new());
    }
    let script: String = Object::parse(&payload.arguments)?.get("script")?.unwrap_or_default();
    let is_punctuation = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    let first_word =
        |text: &str| text.split(is_punctuation).find(|word| !word.is_empty()).map(String::from);
    Ok(script.split("agentType").skip(1).filter_map(first_word).collect())
}
