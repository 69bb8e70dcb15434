//! Other hooks that get a runtime's commands.
//!
//! Codex and Gemini CLI are confined by rewriting a command, and keep only one hook's rewrite. So
//! ours is sure to count only if there is no other.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::handlers::{Handler, handlers, holders, read_json, read_text};
use super::line::Line;
use crate::adapter::{Runtime, Scope};

/// The command of a hook that may rewrite those of an agent that was started in `start`.
pub fn rival(runtime: Runtime, start: &Path) -> Option<String> {
    let settings = files(runtime, start).into_iter().filter_map(|file| read_hooks(&file));
    let mut workspaces_own = None;
    for handler in settings.flat_map(|settings| handlers(&settings)) {
        if !gets_commands(runtime, &handler) {
            continue;
        }
        let is_rival = match Line::parse(&handler.command).map(|line| line.scope()) {
            None => true,
            // These rewrite as the workspace's line does, or not at all.
            Some(None | Some(Scope::User)) => false,
            Some(Some(Scope::Project | Scope::Local)) => {
                *workspaces_own.get_or_insert_with(|| handler.command.clone()) != handler.command
            }
        };
        if is_rival {
            return Some(handler.command);
        }
    }
    None
}

fn files(runtime: Runtime, start: &Path) -> Vec<PathBuf> {
    let user = runtime.user_folder();
    let (mut files, plugins) = match runtime {
        Runtime::Codex => {
            let folders = holders(start).map(|holder| holder.folder.join(".codex"));
            let both = |folder: PathBuf| [folder.join("hooks.json"), folder.join("config.toml")];
            let files: Vec<_> = folders.chain(user.clone()).flat_map(both).collect();
            (files, user.map(|user| below(user.join("plugins/cache"), 3)))
        }
        Runtime::Gemini => {
            let scopes = [Scope::Project, Scope::User].into_iter();
            let files = scopes.filter_map(|scope| runtime.settings_file(scope, start)).collect();
            (files, user.map(|user| below(user.join("extensions"), 1)))
        }
        Runtime::ClaudeCode | Runtime::Copilot | Runtime::Cursor => return Vec::new(),
    };
    files.extend(plugins.into_iter().flatten().map(|plugin| plugin.join("hooks/hooks.json")));
    files
}

/// What lies exactly `depth` levels under a folder.
fn below(folder: PathBuf, depth: usize) -> Vec<PathBuf> {
    if depth == 0 {
        return vec![folder];
    }
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.flat_map(|entry| below(entry.path(), depth - 1)).collect()
}

fn read_hooks(file: &Path) -> Option<Value> {
    if !file.ends_with("config.toml") {
        return read_json(file);
    }
    let text = read_text(file).filter(|text| text.contains(Runtime::Codex.event()))?;
    toml::from_str(&text).ok()
}

/// A matcher is a regular expression. One that is more than a list of names may match anything.
fn gets_commands(runtime: Runtime, handler: &Handler) -> bool {
    let may_match = |name: &str| {
        let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        !is_plain || runtime.confinable_tools().iter().any(|tool| tool.contains(name))
    };
    handler.event == runtime.event()
        && handler.matcher.as_ref().is_none_or(|names| names.split('|').any(may_match))
}
