//! The hooks in a runtime's settings: those that are there, and those that we add.

use std::{
    env, iter,
    path::{Path, PathBuf},
    time::Duration,
};

use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};

use super::line::{Flags, Line, Program, is_ours};
use super::settings::JSON_WITH_COMMENTS;
use crate::adapter::hook::{cursor, session};
use crate::adapter::{Runtime, Scope};
use crate::config::{MAX_FILE_BYTES, decode};
use crate::input::read_regular_file;
use crate::repository::Checkout;

/// How much longer than the hook itself a runtime waits. Its timeout may run the tool.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(30);
const DEFAULT_DEADLINE: Duration = Duration::from_secs(5);
/// How long any line can wait for approval because another line for the same call says to.
pub const SHARED_WAIT: Duration = Duration::from_hours(1);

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
pub(super) fn read_text(file: &Path) -> Option<String> {
    let bytes = read_regular_file(file, MAX_FILE_BYTES).ok()?;
    Some(decode(&bytes).ok()?.into())
}

pub fn read_json(file: &Path) -> Option<Value> {
    let text = read_text(file)?;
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

pub fn user_line(runtime: Runtime) -> Option<Line> {
    let line = line_in(runtime, &runtime.user_file()?)?;
    (line.scope() == Some(Scope::User)).then_some(line)
}

/// A folder whose settings may hold the line for the workspace at `root`.
#[derive(Clone)]
pub struct Holder {
    pub root: PathBuf,
    pub folder: PathBuf,
}

/// `start` and the folders above it, as far as the top of its checkout. For a linked worktree the
/// main checkout comes last, since Codex reads its hooks.
pub fn holders(start: &Path) -> impl Iterator<Item = Holder> {
    let mut last: Option<Holder> = None;
    iter::from_fn(move || {
        let next = last.as_ref().map_or_else(|| Some(Holder::own(start)), Holder::next)?;
        last = Some(next.clone());
        Some(next)
    })
}

impl Holder {
    fn own(root: &Path) -> Self {
        Self { root: root.into(), folder: root.into() }
    }

    fn next(&self) -> Option<Self> {
        let Ok(marker) = self.root.join(".git").symlink_metadata() else {
            // The home folder is no project, and any agent may write in a temporary one.
            let shared = [env::home_dir().unwrap_or_default(), env::temp_dir(), "/tmp".into()];
            let is_own = |parent: &&Path| !shared.iter().any(|folder| folder.starts_with(parent));
            return self.root.parent().filter(is_own).map(Self::own);
        };
        if marker.is_dir() || self.folder != self.root {
            return None;
        }
        let folder = main_checkout(&self.root).filter(|main| *main != self.root)?;
        Some(Self { root: self.root.clone(), folder })
    }
}

pub(super) fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let family = Checkout::containing(folder).ok()??.family().ok()?;
    family.iter().find(|checkout| !checkout.is_linked()).map(|main| main.root.clone())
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
        .saturating_add(time("wait-for-approval").unwrap_or_default().max(SHARED_WAIT))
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
