//! A mode as the texts of its form, and back.
//!
//! Only the fields that a person changed are saved. So comments and unknown keys stay, and a change
//! made on disk meanwhile is either kept or reported.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::{Group, edit::Entry};
use crate::console::web::Form;
use crate::manage::{self, Fields};

const TEXTS: [&str; 5] =
    ["name", "description", "roleDefinition", "whenToUse", "customInstructions"];

/// What a browser sends for a ticked box.
const TICKED: &str = "on";

/// A group's options, in the order of the form.
pub(super) fn options(group: Group) -> &'static [&'static str] {
    match group {
        Group::Read | Group::Edit => &["fileRegex", "ask", "deny", "description"],
        Group::Command => &["allow", "ask", "deny", "trust", "products", "unclear", "description"],
        Group::Browser | Group::Mcp | Group::Modes => &["allow", "ask", "deny", "description"],
    }
}

pub(super) fn is_list(option: &str) -> bool {
    !matches!(option, "fileRegex" | "unclear" | "description")
}

pub(super) fn field(group: Group, option: &str) -> String {
    format!("{group}.{option}")
}

/// The box that says whether there is an `allow` list, since an empty one allows nothing.
pub(super) fn only_listed(group: Group) -> String {
    field(group, "onlyListed")
}

/// Each field's text by its name. A missing one is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Draft(BTreeMap<String, String>);

impl Draft {
    pub fn of_new_mode() -> Self {
        Self([(Group::Read.to_string(), TICKED.into())].into())
    }

    pub fn of_entry(entry: &Entry) -> Self {
        let mut draft = Self::default();
        for key in TEXTS {
            draft.set(key, &entry.get(key).map(as_text).unwrap_or_default());
        }
        for group in groups_of(entry) {
            if group != Group::Modes {
                draft.set(group.name(), TICKED);
            }
            for &option in options(group) {
                let Some(value) = manage::option(entry, group, option) else { continue };
                draft.set(&field(group, option), &as_text(value));
                if option == "allow" {
                    draft.set(&only_listed(group), TICKED);
                }
            }
        }
        draft
    }

    pub fn of_form(form: &Form) -> Self {
        let mut draft = Self::default();
        for name in field_names() {
            draft.set(&name, form.get(&name));
        }
        draft
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Drops what a browser's field would drop, so that an untouched field comes back equal.
    fn set(&mut self, name: &str, text: &str) {
        let text = match name.rsplit('.').next().unwrap_or(name) {
            "fileRegex" => text.replace(['\r', '\n'], ""),
            "name" | "description" => text.lines().collect::<Vec<_>>().join(" ").trim().into(),
            _ => text.replace("\r\n", "\n").trim().into(),
        };
        if text.is_empty() {
            self.0.remove(name);
        } else {
            self.0.insert(name.into(), text);
        }
    }

    /// The names of the fields that differ.
    pub fn changes_since(&self, old: &Self) -> Vec<String> {
        field_names().filter(|name| self.get(name) != old.get(name)).collect()
    }

    /// This draft with the changes that lead from `base` to `typed`.
    pub fn with_changes(&self, base: &Self, typed: &Self) -> Self {
        let mut merged = self.clone();
        for name in typed.changes_since(base) {
            merged.set(&name, typed.get(&name));
        }
        merged
    }

    /// What turns `entry` into this draft.
    pub fn fields_for(&self, entry: &Entry) -> Fields {
        let old = Self::of_entry(entry);
        let mut fields = Fields::default();
        let changed = TEXTS.into_iter().filter(|key| self.get(key) != old.get(key));
        fields.texts = changed.map(|key| (key, self.get(key).into())).collect();

        let listed = groups_of(entry);
        let is_granted = |group: &Group| *group == Group::Modes || self.has(group.name());
        let is_added = |group: &Group| self.has(group.name()) && !listed.contains(group);
        let mut groups: Vec<_> = listed.iter().copied().filter(is_granted).collect();
        groups.extend(Group::ALL.into_iter().filter(is_added));
        if groups != listed || !entry.contains_key("groups") {
            fields.groups = Some(groups);
        }

        for group in Group::ALL.into_iter().filter(is_granted) {
            for &option in options(group) {
                let value = self.option(group, option);
                if value != old.option(group, option) {
                    fields.options.push((group, option, value));
                }
            }
        }
        fields
    }

    fn option(&self, group: Group, option: &str) -> Option<Value> {
        let text = self.get(&field(group, option));
        let is_present =
            if option == "allow" { self.has(&only_listed(group)) } else { !text.is_empty() };
        if !is_present {
            None
        } else if is_list(option) {
            Some(text.lines().map(str::trim).filter(|entry| !entry.is_empty()).collect())
        } else {
            Some(text.into())
        }
    }
}

fn field_names() -> impl Iterator<Item = String> {
    let of_group = |group: Group| {
        let options = options(group).iter().map(move |option| field(group, option));
        options.chain([group.to_string(), only_listed(group)])
    };
    TEXTS.into_iter().map(String::from).chain(Group::ALL.into_iter().flat_map(of_group))
}

/// In the order that they are written.
fn groups_of(entry: &Entry) -> Vec<Group> {
    let items = entry.get("groups").and_then(Value::as_array).into_iter().flatten();
    items.filter_map(|item| Group::named(item.get(0).unwrap_or(item).as_str()?)).collect()
}

/// A list has one entry on each line.
fn as_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(entries) => entries.iter().map(as_text).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}
