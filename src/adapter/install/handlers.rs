//! The hooks in a runtime's settings: those that are there, and those that we add.

use std::{fs::File, path::Path, time::Duration};

use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};

use super::line::{Flags, Line, Program, is_ours};
use super::settings::JSON_WITH_COMMENTS;
use crate::adapter::hook::{cursor, session};
use crate::adapter::{Runtime, Scope};
use crate::config::{MAX_FILE_BYTES, decode};
use crate::input::read_within;

/// How much longer than the hook itself a runtime waits. Its timeout may run the tool.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(30);
const DEFAULT_DEADLINE: Duration = Duration::from_secs(5);

/// One command in a settings file.
pub struct Handler {
    pub event: String,
    pub matcher: Option<String>,
    /// The index of its group in the event's list, and its own in the group.
    pub position: (usize, usize),
    pub command: String,
    pub fields: Value,
}

impl Handler {
    pub fn is_ours(&self) -> bool {
        is_ours(&self.command)
    }
}

/// An item for an event's list.
pub(super) struct Entry {
    pub event: &'static str,
    pub item: Value,
}

/// A settings file's content, unless it is missing or cannot be read.
pub fn read_json(file: &Path) -> Option<Value> {
    // Opening a FIFO would block.
    if !file.is_file() {
        return None;
    }
    let bytes = read_within(File::open(file).ok()?, MAX_FILE_BYTES).ok()?;
    let text = decode(&bytes).ok()?;
    let with_comments = || CstRootNode::parse(&text, &JSON_WITH_COMMENTS).ok()?.to_serde_value();
    serde_json::from_str(&text).ok().or_else(with_comments)
}

pub(super) fn command_of(handler: &Value) -> Option<&str> {
    handler.get("command").or_else(|| handler.get("bash"))?.as_str()
}

pub fn handlers(settings: &Value) -> Vec<Handler> {
    let mut found = Vec::new();
    for (event, list) in settings.get("hooks").and_then(Value::as_object).into_iter().flatten() {
        for (group_index, group) in list.as_array().into_iter().flatten().enumerate() {
            let members = group.get("hooks").and_then(Value::as_array);
            let members = members.map_or(std::slice::from_ref(group), Vec::as_slice);
            for (index, fields) in members.iter().enumerate() {
                found.push(Handler {
                    event: event.clone(),
                    matcher: group.get("matcher").and_then(Value::as_str).map(String::from),
                    position: (group_index, index),
                    command: command_of(fields).unwrap_or_default().into(),
                    fields: fields.clone(),
                });
            }
        }
    }
    found
}

/// Our hook for tool calls in these settings.
pub fn our_handler(runtime: Runtime, settings: &Value) -> Option<(Handler, Line)> {
    let mut before_tools =
        handlers(settings).into_iter().filter(|handler| handler.event == runtime.event());
    before_tools.find_map(|handler| Line::parse(&handler.command).map(|line| (handler, line)))
}

pub(super) fn line_in(runtime: Runtime, file: &Path) -> Option<Line> {
    our_handler(runtime, &read_json(file)?).map(|(_, line)| line)
}

/// The line that was installed for the workspace at `root`.
pub fn workspace_line(runtime: Runtime, root: &Path) -> Option<Line> {
    let mut files = vec![runtime.local_file(), runtime.project_file()];
    files.dedup();
    let mut lines = files.into_iter().filter_map(|file| line_in(runtime, &root.join(file)));
    // In the home folder, the project's file is the user's.
    lines.find(|line| line.scope() != Some(Scope::User))
}

/// Another hook that gets the runtime's commands. If it rewrote one too, its version might be the one
/// that runs, and not ours. Claude Code's commands are confined without a rewrite.
pub fn rival(runtime: Runtime, root: &Path) -> Option<String> {
    if runtime == Runtime::ClaudeCode {
        return None;
    }
    let may_match = |name: &str| {
        let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        !is_plain || runtime.confinable_tools().iter().any(|tool| tool.contains(name))
    };
    let settings = [Scope::Project, Scope::User]
        .into_iter()
        .filter_map(|scope| read_json(&runtime.settings_file(scope, root)?));
    settings
        .flat_map(|settings| handlers(&settings))
        .filter(|handler| handler.event == runtime.event() && !handler.is_ours())
        .find(|handler| {
            handler.matcher.as_ref().is_none_or(|names| names.split('|').any(may_match))
        })
        .map(|handler| handler.command)
}

/// What goes into the settings for a hook with these flags.
pub(super) fn entries(
    runtime: Runtime,
    scope: Scope,
    program: &Program,
    flags: &Flags,
) -> Vec<Entry> {
    let command = program.hook_line(runtime, flags);
    let time = |name| flags.value(name).and_then(|text| humantime::parse_duration(text).ok());
    let seconds = time("deadline")
        .unwrap_or(DEFAULT_DEADLINE)
        .saturating_add(time("wait-for-approval").unwrap_or_default())
        .saturating_add(TIMEOUT_MARGIN)
        .as_secs();
    let item = match runtime {
        Runtime::ClaudeCode | Runtime::Codex => json!({
            "matcher": "*",
            "hooks": [{ "type": "command", "command": command, "timeout": seconds, "onFailure": "block" }],
        }),
        Runtime::Gemini => json!({
            "matcher": ".*",
            "hooks": [{
                "name": "modegate",
                "type": "command",
                "command": command,
                "timeout": seconds.saturating_mul(1000),
            }],
        }),
        Runtime::Copilot => json!({ "type": "command", "bash": command, "timeoutSec": seconds }),
        Runtime::Cursor => json!({ "command": command, "timeout": seconds, "failClosed": true }),
    };
    let events =
        if runtime == Runtime::Cursor { cursor::EVENTS.to_vec() } else { vec![runtime.event()] };
    let mut entries: Vec<_> =
        events.into_iter().map(|event| Entry { event, item: item.clone() }).collect();
    if runtime == Runtime::ClaudeCode && !flags.has("no-confine") && !flags.has("server") {
        let item =
            json!({ "hooks": [{ "type": "command", "command": program.session_line(scope) }] });
        entries.extend(session::EVENTS.map(|event| Entry { event, item: item.clone() }));
    }
    entries
}
