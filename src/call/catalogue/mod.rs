//! Each runtime's tools, as data.

use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::{Action, Actions, Call, Tool};
use crate::config::yaml;
use crate::decision::{Finding, Reason, Verdict};
use crate::text::{Quoted, nearest};

const DEFAULT_RUNTIME: &str = "roo";

/// The build turns each YAML file in this folder into JSON.
macro_rules! built_in {
    ($name:literal) => {
        BuiltIn {
            name: $name,
            text: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".json")),
            parsed: OnceLock::new(),
        }
    };
}

static RUNTIMES: [BuiltIn; 9] = [
    built_in!("roo"),
    built_in!("claude-code"),
    built_in!("codex"),
    built_in!("gemini"),
    built_in!("opencode"),
    built_in!("copilot"),
    built_in!("cursor"),
    built_in!("mcp"),
    built_in!("custom"),
];

/// MCP servers whose tools are also the reads and edits that they perform.
static SERVERS: [BuiltIn; 1] = [built_in!("filesystem")];

/// Parsed on first use, since a one-shot process needs just one.
struct BuiltIn {
    name: &'static str,
    text: &'static str,
    parsed: OnceLock<Option<Runtime>>,
}

impl BuiltIn {
    fn find(all: &'static [Self], name: &str) -> Option<&'static Runtime> {
        let built_in = all.iter().find(|built_in| built_in.name == name)?;
        built_in.parsed.get_or_init(|| serde_json::from_str(built_in.text).ok()).as_ref()
    }
}

/// The vocabulary of one agent runtime or MCP server.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runtime {
    tools: HashMap<String, Tool>,
    /// Tools that every mode has.
    always: HashSet<String>,
    /// Open to the runtime's file tools in any mode that has the group.
    pub plan_folders: Vec<String>,
    /// Where the runtime leaves things for its agent to read, as if named by `--allow-read`.
    pub read_folders: Vec<String>,
    /// The agent's own memory and scratch files, open to file tools in any mode with `edit`.
    pub note_folders: Vec<String>,
    /// What may come before a tool's name, with or without a dot.
    namespaces: Vec<String>,
    mcp_names: Option<McpNames>,
}

/// How a runtime spells an MCP tool: prefix, server, separator, tool.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct McpNames {
    prefix: String,
    separator: String,
}

/// The built-in tools, with those of a tools file laid over them.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Catalogue {
    runtimes: HashMap<String, Runtime>,
    servers: HashMap<String, Runtime>,
}

#[derive(Debug, thiserror::Error)]
pub enum ToolsFileError {
    #[error("{0}")]
    Syntax(String),
    #[error("the tool {} belongs to an MCP server, so it cannot have `calls`", Quoted(.0))]
    NestedCall(String),
}

impl Catalogue {
    pub fn with_tools_file(text: &str) -> Result<Self, ToolsFileError> {
        let added: Option<Self> =
            yaml::from_str(text).map_err(|error| ToolsFileError::Syntax(error.to_string()))?;
        let mut added = added.unwrap_or_default();
        let mut server_tools = added.servers.values().flat_map(|server| &server.tools);
        if let Some((name, _)) = server_tools.find(|(_, tool)| tool.calls_a_server()) {
            return Err(ToolsFileError::NestedCall(name.clone()));
        }
        for (entries, built_in) in
            [(&mut added.runtimes, &RUNTIMES[..]), (&mut added.servers, &SERVERS[..])]
        {
            for (name, runtime) in entries {
                if let Some(base) = BuiltIn::find(built_in, name) {
                    runtime.inherit(base);
                }
            }
        }
        Ok(added)
    }

    /// The empty name stands for `roo`.
    pub fn runtime(&self, name: &str) -> Option<&Runtime> {
        let name = if name.is_empty() { DEFAULT_RUNTIME } else { name };
        self.runtimes.get(name).or_else(|| BuiltIn::find(&RUNTIMES, name))
    }

    /// Adds everything that the call would do.
    pub fn actions<'a>(
        &self,
        call: &Call<'a>,
        actions: &mut Actions<'a>,
    ) -> Result<(), Box<Finding>> {
        let runtime = self.runtime(call.runtime).ok_or_else(|| unknown_tool(call))?;
        if let Some(tool) = runtime.tool(call.tool) {
            return tool
                .actions(call.path, call.arguments, self, actions)
                .map_err(Finding::invalid_call);
        }
        let (server, tool) = runtime.mcp_tool(call.tool).ok_or_else(|| unknown_tool(call))?;
        actions.push(Action::Mcp { server: server.into(), tool: Some(tool.into()) });
        let Some(tool) = self.server_tool(server, tool) else { return Ok(()) };
        tool.actions(call.path, call.arguments, self, actions).map_err(Finding::invalid_call)
    }

    pub(super) fn server_tool(&self, server: &str, tool: &str) -> Option<&Tool> {
        let named =
            |server: &str| self.servers.get(server).or_else(|| BuiltIn::find(&SERVERS, server));
        named(server).or_else(|| named(&server.to_lowercase()))?.tool(tool)
    }
}

static ALWAYS: LazyLock<Tool> = LazyLock::new(Tool::default);

impl Runtime {
    /// Every tool, in no order.
    pub fn tools(&self) -> impl Iterator<Item = (&str, &Tool)> {
        let always = self.always.iter().filter(|name| !self.tools.contains_key(*name));
        self.tools
            .iter()
            .chain(always.map(|name| (name, &*ALWAYS)))
            .map(|(name, tool)| (name.as_str(), tool))
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        let named = |name: &str| {
            self.tools.get(name).or_else(|| self.always.contains(name).then(|| &*ALWAYS))
        };
        named(name).or_else(|| {
            let mut bare =
                self.namespaces.iter().filter_map(|namespace| name.strip_prefix(namespace));
            bare.find_map(|name| named(name.trim_start_matches('.')))
        })
    }

    fn inherit(&mut self, base: &Self) {
        for (name, tool) in base.tools.iter().filter(|(name, _)| !self.always.contains(*name)) {
            self.tools.entry(name.clone()).or_insert_with(|| tool.clone());
        }
        self.always.extend(base.always.iter().cloned());
        self.plan_folders.extend_from_slice(&base.plan_folders);
        self.read_folders.extend_from_slice(&base.read_folders);
        self.note_folders.extend_from_slice(&base.note_folders);
        self.namespaces.extend_from_slice(&base.namespaces);
        self.mcp_names = self.mcp_names.take().or_else(|| base.mcp_names.clone());
    }

    fn mcp_tool<'a>(&self, name: &'a str) -> Option<(&'a str, &'a str)> {
        let McpNames { prefix, separator } = self.mcp_names.as_ref()?;
        let (server, tool) = name.strip_prefix(prefix)?.split_once(separator)?;
        (!server.is_empty() && !tool.is_empty()).then_some((server, tool))
    }
}

fn unknown_tool(call: &Call<'_>) -> Box<Finding> {
    let runtime = if call.runtime.is_empty() { DEFAULT_RUNTIME } else { call.runtime };
    // Other runtimes gain tools with each release, so a person may let one through.
    let verdict = if runtime == DEFAULT_RUNTIME { Verdict::Deny } else { Verdict::Ask };
    let has_it = |name: &&str| {
        BuiltIn::find(&RUNTIMES, name).is_some_and(|other| other.tool(call.tool).is_some())
    };
    let other = nearest(runtime, RUNTIMES.iter().map(|other| other.name).filter(has_it));
    let hint = other
        .map_or(String::new(), |other| format!(" Runtime \"{other}\" has a tool of that name."));
    let runtime = Quoted(runtime);
    let tool = Quoted(call.tool);
    let message = format!(
        "The tool {tool} is not known for runtime {runtime}, so what it does cannot be judged.{hint} Declare it in a \
         file passed with --tools, such as: runtimes: {{{runtime}: {{tools: {{{tool}: {{group: edit, writes: [path]}}}}}}}}"
    );
    Finding::new(verdict, Reason::UnknownTool, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_parses() {
        for built_in in RUNTIMES.iter().chain(&SERVERS) {
            let runtime: Runtime = serde_json::from_str(built_in.text).unwrap();
            assert!(!runtime.tools.is_empty(), "{}", built_in.name);
        }
    }
}
