//! How GitHub Copilot CLI names its tools, and spells their arguments.

use serde_json::{Value, json};

use super::payload::{Fields, ToolUse, unwrapped};
use crate::adapter::{Runtime, install::read_json, object::Object, runtime::folder_in};

/// The names that Copilot gives its tools when it calls a hook of Claude Code.
const BORROWED_NAMES: [(&str, &str); 11] = [
    ("Agent", "task"),
    ("AskUserQuestion", "ask_user"),
    ("Bash", "bash"),
    ("Edit", "edit"),
    ("Glob", "glob"),
    ("Grep", "grep"),
    ("Read", "view"),
    ("TodoWrite", "update_todo"),
    ("WebFetch", "web_fetch"),
    ("WebSearch", "web_search"),
    ("Write", "create"),
];

const BUILT_IN_SERVER: &str = "github-mcp-server";

pub(super) fn tool_use<'a>(fields: &Fields<'a>) -> serde_json::Result<ToolUse<'a>> {
    let (name, input) = fields.tool()?;
    let borrowed = BORROWED_NAMES.iter().find(|(borrowed, _)| *borrowed == name);
    let name = borrowed.map_or(name, |(_, own)| own);
    let own = |tool: &str, arguments| ToolUse { server: None, tool: tool.into(), arguments };

    let is_text = input.starts_with('"') && !input.starts_with("\"{");
    if is_text && matches!(name, "apply_patch" | "edit") {
        let patch: String = serde_json::from_str(input)?;
        return Ok(own("apply_patch", json!({ "input": patch }).to_string().into()));
    }
    let arguments = unwrapped(input)?;
    if matches!(name, "grep" | "rg" | "glob") {
        let tool = if name == "glob" { name } else { "grep" };
        return Ok(own(tool, with_list_of_paths(&arguments)?.into()));
    }
    Ok(match server_of(name) {
        Some((server, tool)) => ToolUse { server: Some(server), ..own(tool, arguments) },
        None => own(name, arguments),
    })
}

/// A search takes one folder or a list of them as `paths`, and older versions one as `path`.
fn with_list_of_paths(arguments: &str) -> serde_json::Result<String> {
    let arguments = Object::parse(arguments)?;
    let mut paths = match arguments.get::<Value>("paths")? {
        Some(Value::Array(paths)) => paths,
        path => path.into_iter().collect(),
    };
    if paths.is_empty() {
        paths.push(".".into());
    }
    if let Some(path) = arguments.get::<Value>("path")? {
        if arguments.raw("paths").is_none() {
            paths.clear();
        }
        paths.push(path);
    }
    arguments.with("paths", paths)?.to_json()
}

/// An MCP tool is named SERVER-TOOL, and either part may hold more hyphens. So the server must be the
/// only one in Copilot's settings that fits; any other name stays an unknown tool.
fn server_of(name: &str) -> Option<(String, &str)> {
    if !name.contains('-') {
        return None;
    }
    let project = folder_in("COPILOT_PROJECT_DIR").unwrap_or_default();
    let user = Runtime::Copilot.user_folder().map(|folder| folder.join("mcp-config.json"));
    let files = [project.join(".mcp.json"), project.join(".github/mcp.json")];
    let mut servers = vec![BUILT_IN_SERVER.to_owned()];
    for settings in files.into_iter().chain(user).filter_map(|file| read_json(&file)) {
        let listed = settings.get("mcpServers").unwrap_or(&settings).as_object();
        servers.extend(listed.into_iter().flat_map(|listed| listed.keys().cloned()));
    }
    servers.sort();
    servers.dedup();
    let mut fitting = servers.into_iter().filter_map(|server| {
        let tool = name.strip_prefix(&server)?.strip_prefix('-')?;
        Some((server, tool))
    });
    fitting.next().filter(|_| fitting.next().is_none())
}
