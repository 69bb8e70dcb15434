//! The fields that `add` and `set` give a mode.

use serde_json::{Value, json};

use super::ManageError;
use crate::config::Group;
use crate::config::edit::Entry;

/// What is not mentioned stays as it is.
#[derive(Default)]
pub struct Fields {
    /// Keys such as `name`, each with its text. An empty text removes the key.
    pub texts: Vec<(&'static str, String)>,
    /// A group that stays keeps its limits.
    pub groups: Option<Vec<Group>>,
    /// Groups whose limits are dropped, before `limits` apply.
    pub unlimited: Vec<Group>,
    pub limits: Vec<Limit>,
}

/// One option of a group, such as `fileRegex`, and its new text.
///
/// A list gains the text as an entry, so that a second `deny` never lifts the first. No text empties it.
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
        self.groups.is_some() || !self.unlimited.is_empty() || !self.limits.is_empty()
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
            mode.shift_remove("allowedMcpServers");
        }
        for limit in &self.limits {
            limit.apply(limit.slot(&mut mode, &mut entries)?);
        }
        mode.insert("groups".into(), entries.into());
        Ok(mode)
    }
}

impl Limit {
    /// Where the option is written, under whichever of its names.
    fn slot<'a>(
        &self,
        mode: &'a mut Entry,
        entries: &'a mut Vec<Value>,
    ) -> Result<&'a mut Value, ManageError> {
        let &Self { group, key, .. } = self;
        if let (Group::Mcp, "allow", Some(servers)) =
            (group, key, mode.get_mut("allowedMcpServers"))
        {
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
        let names = [("allow", "allowedCommands"), ("deny", "deniedCommands")];
        let other =
            names.into_iter().find(|(name, other)| *name == key && options.contains_key(*other));
        Ok(options.entry(other.map_or(key, |(_, other)| other)).or_insert(Value::Null))
    }

    fn apply(&self, slot: &mut Value) {
        let text = json!(self.text);
        match slot {
            _ if !matches!(self.key, "allow" | "ask" | "deny") => *slot = text,
            _ if self.text.is_empty() => *slot = json!([]),
            Value::Array(list) if !list.contains(&text) => list.push(text),
            Value::Null => *slot = json!([text]),
            _ => {}
        }
    }
}
