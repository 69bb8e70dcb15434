//! Adds and removes our hook in the text of a settings file, leaving every other byte as it is.

use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstObject, CstObjectProp, CstRootNode},
};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::handlers::{Entry, command_of, handlers};
use super::line::is_ours;
use crate::adapter::Runtime;

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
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

    /// Makes `entries` our only ones. Those that are already so stay where they are, since Codex
    /// trusts a hook by its position.
    pub fn install(&self, entries: &[Entry]) -> Result<(), SettingsError> {
        self.list(self.runtime.event())?;
        let present = self.top.to_serde_value().unwrap_or_default();
        let is_there = |entry: &Entry| {
            let list = present.get("hooks").and_then(|hooks| hooks.get(entry.event)?.as_array());
            list.is_some_and(|list| list.contains(&entry.item))
        };
        let ours = handlers(&present).into_iter().filter(|handler| handler.is_ours());
        if entries.iter().all(is_there) && ours.count() == entries.len() {
            return Ok(());
        }
        self.uninstall();
        if matches!(self.runtime, Runtime::Copilot | Runtime::Cursor)
            && self.top.get("version").is_none()
        {
            self.top.insert(0, "version", 1.into());
        }
        for entry in entries {
            self.list(entry.event)?.append(to_input(&entry.item));
        }
        Ok(())
    }

    pub fn uninstall(&self) {
        let Some(hooks) = self.top.object_value("hooks") else { return };
        let mut is_changed = false;
        for event in hooks.properties() {
            let Some(list) = event.array_value() else { continue };
            if remove_ours(&list) {
                is_changed = true;
                if list.elements().is_empty() {
                    event.remove();
                }
            }
        }
        // A file that has a `version` must have `hooks` too.
        if is_changed && hooks.properties().is_empty() && self.top.get("version").is_none() {
            self.top.get("hooks").into_iter().for_each(CstObjectProp::remove);
        }
    }

    pub fn value(&self) -> Value {
        self.top.to_serde_value().unwrap_or_default()
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }

    /// The event's list, made if need be.
    fn list(&self, event: &'static str) -> Result<CstArray, SettingsError> {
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

/// A list holds handlers, or groups of them. Returns whether it held any of ours.
fn remove_ours(list: &CstArray) -> bool {
    let mut found = false;
    for item in list.elements() {
        if let Some(group) = item.as_object().and_then(|group| group.array_value("hooks")) {
            if remove_ours(&group) {
                found = true;
                if group.elements().is_empty() {
                    item.remove();
                }
            }
        } else if item.to_serde_value().is_some_and(|item| command_of(&item).is_some_and(is_ours)) {
            found = true;
            item.remove();
        }
    }
    found
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), to_input(value))).collect(),
        ),
    }
}

pub(super) const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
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
