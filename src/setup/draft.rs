//! The modes to be written, and their text. It is laid out by hand, for its comments and anchors.

use std::collections::BTreeMap;

use super::permissions::{Lists, Permissions};
use crate::config::{Group, Mode, USUAL_MODE};

const WIDTH: usize = 100;

const HEADING: &str = "\
# What each kind of coding agent may do in this repository. modegate holds every tool call to it.
#   modegate modes list       shows the rights
#   modegate use reviewer     changes the main agent's mode; a sub-agent gets the mode of its name
#   modegate doctor           checks that the gate is on
# A mode may start any other that can do no more than itself.
";

#[derive(Default)]
pub(super) struct Draft {
    pub slug: String,
    pub name: String,
    pub role: String,
    pub groups: Vec<Group>,
    pub editable: Option<Files>,
    /// The groups that are open only to what is listed.
    pub allowed: BTreeMap<Group, Vec<String>>,
    /// The sub-agent's file that it was translated from.
    pub origin: Option<String>,
}

pub(super) struct Files {
    pub regex: String,
    pub description: &'static str,
}

pub(super) fn render(modes: &[Draft], built_in: &[Mode], permissions: &Permissions) -> String {
    let mut text = format!("{HEADING}defaultMode: {USUAL_MODE}\n");
    let shared: Vec<_> = Group::ALL
        .into_iter()
        .filter_map(|group| Some((group, shared(permissions, group)?)))
        .collect();
    if !shared.is_empty() {
        text += "\n# Limits that the modes below share. `ask` needs a person's approval.\n";
    }
    for (group, lists) in shared {
        text += &format!("{group}Limits: &{group}\n");
        text += &list_lines(2, "ask", &lists.ask);
        text += &list_lines(2, "deny", &lists.deny);
    }
    text += "\ncustomModes:\n";
    let entries: Vec<_> = modes.iter().map(|mode| entry(mode, permissions)).collect();
    text += &entries.join("\n");
    let held: String = built_in.iter().filter_map(|mode| held(mode, permissions)).collect();
    if !held.is_empty() {
        text += "\n  # Built-in modes, repeated here so that the same limits hold for them.\n";
    }
    text + &held
}

/// A built-in mode under the shared limits, if any of them concerns it.
fn held(mode: &Mode, permissions: &Permissions) -> Option<String> {
    let is_limited = |group| shared(permissions, group).is_some();
    let is_removed = |group| permissions.removed.contains(&group);
    let mut groups = mode.grants.iter().map(|grant| grant.group).chain([Group::Modes]);
    if !groups.any(|group| is_limited(group) || is_removed(group)) {
        return None;
    }
    let mut grants = Vec::new();
    for grant in mode.grants.iter().filter(|grant| !is_removed(grant.group)) {
        let group = grant.group;
        let regex = grant.file_regex.as_ref().map(|regex| quoted(regex.value.as_str()));
        grants.push(match (regex, is_limited(group)) {
            (Some(regex), true) => format!("[{group}, {{<<: *{group}, fileRegex: {regex}}}]"),
            (Some(regex), false) => format!("[{group}, {{fileRegex: {regex}}}]"),
            (None, true) => format!("[{group}, *{group}]"),
            (None, false) => group.to_string(),
        });
    }
    if mode.grants.is_empty() {
        // Only an empty list makes an orchestrator, so this one must be told what it may start.
        grants.push("[modes, {<<: *modes, allow: ['*']}]".into());
    } else if is_limited(Group::Modes) {
        grants.push("[modes, *modes]".into());
    } else if grants.is_empty() {
        grants.push("modes".into());
    }
    Some(format!(
        "  - slug: {}\n    name: {}\n    roleDefinition: {}\n    groups: [{}]\n",
        mode.slug,
        mode.name,
        sentence(&mode.role_definition),
        grants.join(", ")
    ))
}

fn shared(permissions: &Permissions, group: Group) -> Option<&Lists> {
    permissions.lists.get(&group).filter(|_| !permissions.removed.contains(&group))
}

fn entry(mode: &Draft, permissions: &Permissions) -> String {
    let mut text = String::new();
    if let Some(file) = &mode.origin {
        text += &format!("  # From {}\n", crate::text::Plain(file));
    }
    text += &format!("  - slug: {}\n", scalar(&mode.slug));
    text += &format!("    name: {}\n", scalar(&mode.name));
    text += &format!("    roleDefinition: {}\n", sentence(&mode.role));
    text += "    groups:\n";
    let groups: Vec<_> =
        mode.groups.iter().filter(|group| !permissions.removed.contains(group)).collect();
    for group in &groups {
        let allowed = mode.allowed.get(group).map(Vec::as_slice);
        let files = mode.editable.as_ref().filter(|_| **group == Group::Edit);
        text += &grant(**group, allowed, files, permissions);
    }
    // An empty list would make it an orchestrator, which may start any mode.
    if groups.is_empty() || shared(permissions, Group::Modes).is_some() {
        text += &grant(Group::Modes, None, None, permissions);
    }
    text
}

fn grant(
    group: Group,
    allowed: Option<&[String]>,
    files: Option<&Files>,
    permissions: &Permissions,
) -> String {
    const INDENT: usize = 10;
    let is_limited = shared(permissions, group).is_some();
    if allowed.is_none() && files.is_none() {
        return if is_limited {
            format!("      - [{group}, *{group}]\n")
        } else {
            format!("      - {group}\n")
        };
    }
    let mut options = String::new();
    if is_limited {
        options += &format!("{:INDENT$}<<: *{group}\n", "");
    }
    if let Some(Files { regex, description }) = files {
        options += &format!("{:INDENT$}fileRegex: {}\n", "", quoted(regex));
        options += &format!("{:INDENT$}description: {description}\n", "");
    }
    match allowed {
        Some([]) => options += &format!("{:INDENT$}allow: []\n", ""),
        Some(entries) => options += &list_lines(INDENT, "allow", entries),
        None => {}
    }
    format!("      - - {group}\n        - {}", options.trim_start())
}

/// On one line if they fit, and nothing if there are none.
fn list_lines(indent: usize, key: &str, entries: &[String]) -> String {
    let entries: Vec<_> = entries.iter().map(|entry| scalar(entry)).collect();
    let line = format!("{:indent$}{key}: [{}]\n", "", entries.join(", "));
    if entries.is_empty() {
        String::new()
    } else if line.len() <= WIDTH {
        line
    } else {
        let lines: String =
            entries.iter().map(|entry| format!("{:indent$}  - {entry}\n", "")).collect();
        format!("{:indent$}{key}:\n{lines}", "")
    }
}

/// Text that YAML reads back as it is, also inside brackets.
fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && !text.eq_ignore_ascii_case("null")
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " ./_-".contains(c));
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// Outside brackets, commas and apostrophes need no quotes.
fn sentence(text: &str) -> String {
    let without_marks = text.replace([',', '\''], "-");
    if scalar(&without_marks) == without_marks { text.to_owned() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    if text.contains(char::is_control) {
        return serde_json::Value::from(text).to_string();
    }
    format!("'{}'", text.replace('\'', "''"))
}
