//! The fields that `add` and `set` give a mode.

use serde_json::{Value, json};

use super::ManageError;
use crate::config::edit::Entry;
use crate::config::{Group, List, check_entry};

/// The other place for the `allow` list of `mcp`.
const SERVERS: &str = "allowedMcpServers";

/// What is not mentioned stays as it is.
#[derive(Default)]
pub struct Fields {
    /// Keys such as `name`, each with its text. An empty text removes the key.
    pub texts: Vec<(&'static str, String)>,
    /// A group that stays keeps its limits.
    pub groups: Option<Vec<Group>>,
    /// Groups whose limits are dropped, before `limits` apply.
    pub unlimited: Vec<Group>,
    /// Entries to take out of their lists, before `limits` apply.
    pub unlisted: Vec<Limit>,
    pub limits: Vec<Limit>,
    /// Options to set whole, or with `None` to remove.
    pub options: Vec<(Group, &'static str, Option<Value>)>,
}

/// One option of a group, such as `fileRegex`, and its new text.
///
/// A list gains the text as an entry, so that a second `deny` never lifts the first. No text empties it.
#[derive(Clone)]
pub struct Limit {
    pub group: Group,
    pub key: &'static str,
    pub text: String,
}

fn is_for(group: Group, entry: &Value) -> bool {
    entry.get(0).unwrap_or(entry) == group.name()
}

impl Fields {
    pub fn changes_groups(&self) -> bool {
        self.groups.is_some()
            || !self.unlimited.is_empty()
            || !self.limits.is_empty()
            || !self.unlisted.is_empty()
            || !self.options.is_empty()
    }

    pub(super) fn apply(&self, mut mode: Entry) -> Result<Entry, ManageError> {
        for (key, text) in &self.texts {
            match text.as_str() {
                "" => mode.shift_remove(*key),
                text => mode.insert((*key).into(), text.into()),
            };
        }
        if !self.changes_groups() {
            return Ok(mode);
        }
        let mut entries = mode.get("groups").and_then(Value::as_array).cloned().unwrap_or_default();
        if let Some(groups) = &self.groups {
            let kept = |group: Group| entries.iter().find(|entry| is_for(group, entry)).cloned();
            // Hand-offs need no grant, so leaving `modes` out would lift its limits.
            let hand_offs = kept(Group::Modes)
                .filter(|entry| entry.is_array() && !groups.contains(&Group::Modes));
            entries = groups
                .iter()
                .map(|group| kept(*group).unwrap_or(json!(group)))
                .chain(hand_offs)
                .collect();
        }
        for group in &self.unlimited {
            entries
                .iter_mut()
                .filter(|entry| is_for(*group, entry))
                .for_each(|entry| *entry = json!(group));
        }
        if self.unlimited.contains(&Group::Mcp) {
            mode.shift_remove(SERVERS);
        }
        for limit in &self.unlisted {
            let slot = slot(&mut mode, &mut entries, limit.group, limit.key)?;
            // An `allow` list stays even if it is now empty, since none at all would allow anything.
            if limit.remove_from(slot)?.is_empty() && limit.key != "allow" {
                remove_option(&mut mode, &mut entries, limit.group, limit.key);
            }
        }
        for limit in &self.limits {
            limit.apply(slot(&mut mode, &mut entries, limit.group, limit.key)?);
        }
        for (group, key, value) in &self.options {
            match value {
                Some(value) => slot(&mut mode, &mut entries, *group, key)?.clone_from(value),
                None => remove_option(&mut mode, &mut entries, *group, key),
            }
        }
        mode.insert("groups".into(), entries.into());
        Ok(mode)
    }
}

/// An option of a mode's group, under whichever of its names it is written.
pub fn option<'a>(mode: &'a Entry, group: Group, key: &str) -> Option<&'a Value> {
    let beside_groups = mode.get(SERVERS).filter(|_| (group, key) == (Group::Mcp, "allow"));
    beside_groups.or_else(|| {
        let entry = mode.get("groups")?.as_array()?.iter().find(|entry| is_for(group, entry))?;
        let options = entry.get(1)?.as_object()?;
        options.get(written_name(options, key))
    })
}

fn written_name<'a>(options: &Entry, key: &'a str) -> &'a str {
    let other = match key {
        "allow" => "allowedCommands",
        "deny" => "deniedCommands",
        _ => key,
    };
    if options.contains_key(other) { other } else { key }
}

/// Where an option is written, or is to be.
fn slot<'a>(
    mode: &'a mut Entry,
    entries: &'a mut Vec<Value>,
    group: Group,
    key: &str,
) -> Result<&'a mut Value, ManageError> {
    if let (Group::Mcp, "allow", Some(servers)) = (group, key, mode.get_mut(SERVERS)) {
        return Ok(servers);
    } else if group == Group::Modes && !entries.iter().any(|entry| is_for(group, entry)) {
        entries.push(json!(group));
    }
    let lacks = || ManageError::GroupNotGranted(group);
    let entry = entries.iter_mut().find(|entry| is_for(group, entry)).ok_or_else(lacks)?;
    if entry.is_string() {
        *entry = json!([group, {}]);
    }
    let options = entry.get_mut(1).and_then(Value::as_object_mut).ok_or_else(lacks)?;
    Ok(options.entry(written_name(options, key)).or_insert(Value::Null))
}

/// A group that is left without options becomes a plain name.
fn remove_option(mode: &mut Entry, entries: &mut [Value], group: Group, key: &str) {
    if (group, key) == (Group::Mcp, "allow") {
        mode.shift_remove(SERVERS);
    }
    let Some(entry) = entries.iter_mut().find(|entry| is_for(group, entry)) else { return };
    let Some(options) = entry.get_mut(1).and_then(Value::as_object_mut) else { return };
    let name = written_name(options, key);
    let was_there = options.shift_remove(name).is_some();
    options.shift_remove(key);
    if was_there && options.is_empty() {
        *entry = json!(group);
    }
}

impl Limit {
    fn apply(&self, slot: &mut Value) {
        let text = json!(self.text);
        let is_list = List::ALL.iter().any(|list| list.name() == self.key);
        match slot {
            _ if !is_list => *slot = text,
            _ if self.text.is_empty() => *slot = json!([]),
            Value::Array(list) if !list.contains(&text) => list.push(text),
            Value::Null => *slot = json!([text]),
            _ => {}
        }
    }

    /// Takes the entry out of a list, whether it is named as written or as loaded. Gives the rest.
    fn remove_from<'a>(&self, slot: &'a mut Value) -> Result<&'a [Value], ManageError> {
        let list = List::ALL.into_iter().find(|list| list.name() == self.key);
        let loads_as_text = |written: &str| {
            let readings = list.and_then(|list| check_entry(self.group, list, written).ok());
            readings.is_some_and(|readings| readings.contains(&self.text))
        };
        let is_meant = |entry: &Value| {
            entry.as_str().is_some_and(|written| written == self.text || loads_as_text(written))
        };
        let entries = slot.as_array_mut().filter(|entries| entries.iter().any(is_meant));
        let entries = entries.ok_or_else(|| ManageError::NotListed {
            entry: self.text.clone(),
            list: self.key,
            group: self.group,
        })?;
        entries.retain(|entry| !is_meant(entry));
        Ok(entries)
    }
}
