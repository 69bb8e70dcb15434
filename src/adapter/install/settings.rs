//! Adds and removes our hook in the text of a settings file, leaving every other byte as it is.

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstNode, CstObject, CstObjectProp, CstRootNode},
    json,
};
use serde::de::IgnoredAny;

use super::command_line::is_ours;
use crate::adapter::Runtime;

#[derive(Debug, thiserror::Error)]
pub(super) enum SettingsError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    NotText(#[from] crate::config::NotText),
    #[error("it is not valid JSON: {0}")]
    Syntax(String),
    #[error("{0} is not {1}")]
    Shape(&'static str, &'static str),
    #[error("{0} is given twice")]
    Repeated(&'static str),
}

pub(super) struct Settings {
    runtime: Runtime,
    root: CstRootNode,
    top: CstObject,
}

impl Settings {
    pub fn parse(runtime: Runtime, text: &str) -> Result<Self, SettingsError> {
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        // A runtime skips a file that it cannot parse, and the hook with it. Only Gemini takes comments.
        if runtime != Runtime::Gemini {
            serde_json::from_str::<IgnoredAny>(text)
                .map_err(|error| SettingsError::Syntax(error.to_string()))?;
        }
        let root = CstRootNode::parse(text, &JSON_WITH_COMMENTS)
            .map_err(|error| SettingsError::Syntax(error.to_string()))?;
        let top = root
            .object_value_or_create()
            .ok_or(SettingsError::Shape("its content", "an object"))?;
        Ok(Self { runtime, root, top })
    }

    /// Makes `command` our one hook, for every tool. The runtime gives up on it after `timeout` seconds.
    pub fn install(&self, command: &str, timeout: u64) -> Result<(), SettingsError> {
        let groups = self.groups()?;
        remove_ours(&groups);
        groups.append(match self.runtime {
            Runtime::ClaudeCode | Runtime::Codex => json!({
                "matcher": "*",
                "hooks": [{ "type": "command", "command": command, "timeout": timeout, "onFailure": "block" }]
            }),
            Runtime::Gemini => json!({
                "matcher": ".*",
                "hooks": [{
                    "name": "modegate", "type": "command", "command": command,
                    "timeout": (timeout.saturating_mul(1000))
                }]
            }),
        });
        Ok(())
    }

    /// Whether there was a hook of ours to remove.
    pub fn uninstall(&self) -> Result<bool, SettingsError> {
        let groups = self.groups()?;
        let found = remove_ours(&groups);
        let hooks = self.top.object_value_or_set("hooks");
        if groups.elements().is_empty() {
            hooks.get(self.runtime.event()).into_iter().for_each(CstObjectProp::remove);
        }
        if hooks.properties().is_empty() {
            self.top.get("hooks").into_iter().for_each(CstObjectProp::remove);
        }
        Ok(found)
    }

    pub fn off_switch(&self) -> Option<&'static str> {
        let settings = self.top.to_serde_value()?;
        [("/disableAllHooks", true), ("/hooksConfig/enabled", false)]
            .into_iter()
            .find(|(pointer, off)| settings.pointer(pointer).is_some_and(|value| value == off))
            .and_then(|(pointer, _)| pointer.strip_prefix('/'))
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }

    /// The event's list of matchers with their handlers, made if need be.
    fn groups(&self) -> Result<CstArray, SettingsError> {
        let event = self.runtime.event();
        let hooks = without_repeat(&self.top, "hooks")?.object_value_or_create("hooks");
        let hooks = hooks.ok_or(SettingsError::Shape("hooks", "an object"))?;
        without_repeat(&hooks, event)?
            .array_value_or_create(event)
            .ok_or(SettingsError::Shape(event, "a list"))
    }
}

/// We would edit the first of two equal keys, and the runtime would read the last.
fn without_repeat<'a>(
    object: &'a CstObject,
    key: &'static str,
) -> Result<&'a CstObject, SettingsError> {
    let names = object.properties().into_iter().filter_map(|property| property.decoded_name());
    if names.filter(|name| name == key).count() > 1 {
        Err(SettingsError::Repeated(key))
    } else {
        Ok(object)
    }
}

fn remove_ours(groups: &CstArray) -> bool {
    let mut found = false;
    for group in groups.elements() {
        let Some(handlers) = group.as_object().and_then(|group| group.array_value("hooks")) else {
            continue;
        };
        let (ours, theirs): (Vec<_>, Vec<_>) =
            handlers.elements().into_iter().partition(runs_our_command);
        found |= !ours.is_empty();
        if !ours.is_empty() && theirs.is_empty() {
            group.remove();
        } else {
            ours.into_iter().for_each(CstNode::remove);
        }
    }
    found
}

fn runs_our_command(handler: &CstNode) -> bool {
    handler
        .to_serde_value()
        .is_some_and(|handler| handler.get("command").and_then(|c| c.as_str()).is_some_and(is_ours))
}

const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
