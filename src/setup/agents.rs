//! Claude Code's sub-agents, as modes of the same names.

use std::{collections::BTreeMap, path::Path};

use serde::de::DeserializeOwned;

use super::draft::Draft;
use super::read_text;
use super::rule::Rule;
use crate::config::{Group, List, USUAL_MODE, as_typed, is_slug, split_front_matter, yaml};
use crate::text::{Plain, PlainPath, Quoted};

const FOLDER: &str = ".claude/agents";

const EVERY_GROUP: [Group; 5] =
    [Group::Read, Group::Edit, Group::Command, Group::Browser, Group::Mcp];

pub(super) struct Agent {
    pub name: String,
    /// From the repository's root.
    file: String,
    /// `None` if it has all of its parent's.
    tools: Option<Vec<String>>,
    disallowed: Vec<String>,
    only_plans: bool,
    has_own_servers: bool,
}

/// The sub-agents of the repository at `root`. Files that cannot be read are told in `left_out`.
pub(super) fn read(root: &Path, left_out: &mut Vec<String>) -> Vec<Agent> {
    let mut walk = ignore::WalkBuilder::new(root.join(FOLDER));
    walk.standard_filters(false).hidden(true).follow_links(true).max_depth(Some(4));
    let mut agents = Vec::new();
    for entry in walk.sort_by_file_name(Ord::cmp).build().flatten() {
        if entry.path().extension().is_none_or(|extension| extension != "md") {
            continue;
        }
        let file = entry.path().strip_prefix(root).unwrap_or(entry.path());
        match read_text(entry.path()) {
            Ok(text) => agents.extend(Agent::parse(file, &text.unwrap_or_default())),
            Err(cause) => left_out.push(format!("{}: {cause}", PlainPath(file))),
        }
    }
    agents
}

impl Agent {
    /// `None` for a file without front matter, such as a README.
    fn parse(file: &Path, text: &str) -> Option<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let keys = keys(text.get(split_front_matter(&text)?.0)?);
        let text_of = |key: &str| keys.get(key).and_then(|written| text_in(written));
        let tools_in = |key: &str| keys.get(key).and_then(|written| tool_list(written));
        let is_all =
            |tool: &String| matches!(tool.to_lowercase().as_str(), "*" | "all" | "inherit");
        let tools = tools_in("tools");
        Some(Self {
            name: text_of("name").or_else(|| Some(file.file_stem()?.to_string_lossy().into()))?,
            file: file.to_string_lossy().into(),
            tools: tools.filter(|tools| !tools.iter().any(is_all)),
            disallowed: tools_in("disallowedTools").unwrap_or_default(),
            only_plans: text_of("permissionMode").is_some_and(|mode| mode == "plan"),
            has_own_servers: keys.contains_key("mcpServers"),
        })
    }

    /// One that is named like a usual mode takes its place, but keeps to its files.
    pub(super) fn add_to(
        &self,
        modes: &mut Vec<Draft>,
        left_out: &mut Vec<String>,
        notes: &mut Vec<String>,
    ) {
        let known = modes.iter().position(|mode| mode.slug == self.name);
        let is_taken = known
            .and_then(|place| modes.get(place))
            .is_some_and(|mode| mode.origin.is_some() || mode.slug == USUAL_MODE);
        let name = Quoted(&self.name);
        let mut leave_out = |what: String| left_out.push(format!("{}: {what}", Plain(&self.file)));
        if !is_slug(&self.name) {
            return leave_out(format!(
                "{name} cannot be a mode's name, so it gets its parent's rights; \
                 use only letters, digits and `-`"
            ));
        } else if is_taken {
            return leave_out(format!(
                "another mode is named {name}, and it gets that one's rights"
            ));
        }
        if known.is_none() {
            modes.push(Draft {
                slug: self.name.clone(),
                name: self.name.clone(),
                role: format!("You are the sub-agent {}.", self.name),
                groups: EVERY_GROUP.into(),
                ..Draft::default()
            });
        }
        let Some(mode) = modes.iter_mut().find(|mode| mode.slug == self.name) else { return };
        mode.origin = Some(self.file.clone());
        if let Some(tools) = &self.tools {
            self.grant(tools, mode, &mut leave_out);
        }
        self.withhold(mode, &mut leave_out);
        if self.tools.is_none() && mode.groups == EVERY_GROUP {
            notes.push(format!(
                "The sub-agent {name} lists no tools, so its mode is as wide as the default."
            ));
        }
    }

    fn grant(&self, tools: &[String], mode: &mut Draft, leave_out: &mut impl FnMut(String)) {
        let rules: Vec<_> = tools.iter().map(|text| (text, Rule::parse(text))).collect();
        let has = |group| rules.iter().any(|(_, rule)| rule.group() == Some(group));
        // A shell reads files too.
        let is_granted = |group: &Group| match group {
            Group::Read => has(Group::Read) || has(Group::Command),
            Group::Mcp => has(Group::Mcp) || self.has_own_servers,
            _ => has(*group),
        };
        mode.groups = EVERY_GROUP.into_iter().filter(is_granted).collect();
        for group in EVERY_GROUP.into_iter().filter(|group| has(*group)) {
            let of_group = || rules.iter().filter(|(_, rule)| rule.group() == Some(group));
            let is_open = |rule: &Rule| {
                rule.detail.is_none() && (group != Group::Mcp || rule.is_whole_group())
            };
            if of_group().any(|(_, rule)| is_open(rule))
                || group == Group::Mcp && self.has_own_servers
            {
                continue;
            }
            let mut entries = Vec::new();
            for (text, rule) in of_group() {
                match rule.entry(group, List::Allow) {
                    _ if group.acts_on_files() => leave_out(format!(
                        "the path in {}; limit the mode's `{group}` group with a `fileRegex`",
                        Quoted(text)
                    )),
                    Ok(entry) => entries.push(entry),
                    Err(cause) => leave_out(format!("{}: {}", Quoted(text), Plain(&cause))),
                }
            }
            if !group.acts_on_files() {
                mode.allowed.insert(group, entries);
            }
        }
        let is_misspelled = |(_, rule): &&(&String, Rule)| {
            rule.group().is_none() && !rule.tool.starts_with(|c: char| c.is_ascii_uppercase())
        };
        for (text, _) in rules.iter().filter(is_misspelled) {
            leave_out(format!("{} is not one of Claude Code's tools", Quoted(text)));
        }
    }

    fn withhold(&self, mode: &mut Draft, leave_out: &mut impl FnMut(String)) {
        let rules: Vec<_> = self.disallowed.iter().map(|text| (text, Rule::parse(text))).collect();
        let whole = rules.iter().filter(|(_, rule)| rule.is_whole_group());
        let mut withheld: Vec<_> = whole.filter_map(|(_, rule)| rule.group()).collect();
        // Without `Edit` but with `Write`, it is meant to write new files.
        let writes =
            self.tools.as_ref().is_some_and(|tools| tools.iter().any(|tool| tool == "Write"));
        withheld.retain(|group| *group != Group::Edit || !writes);
        withheld.extend(self.only_plans.then_some(Group::Edit));
        mode.groups.retain(|group| !withheld.contains(group));
        for (text, rule) in rules {
            if rule.group().is_some_and(|group| mode.groups.contains(&group)) {
                leave_out(format!(
                    "disallowedTools {}; only whole groups are carried over",
                    Quoted(text)
                ));
            }
        }
    }
}

/// What is written after each key. Each is then read by itself, because Claude Code accepts
/// descriptions that are not valid YAML.
fn keys(front_matter: &str) -> BTreeMap<String, String> {
    let mut blocks: Vec<(String, String)> = Vec::new();
    for line in front_matter.lines().map(as_typed) {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(char::is_alphanumeric);
        let pair = line
            .split_once(':')
            .map(|(name, rest)| (name.trim_end().trim_matches(['"', '\'']), rest));
        match (pair.filter(|(name, _)| is_name(name)), blocks.last_mut()) {
            (Some((name, rest)), _) => blocks.push((name.into(), rest.into())),
            (None, Some((_, text))) => text.extend(["\n", &line]),
            (None, None) => {}
        }
    }
    // A description's example may repeat a key, and the first is the real one.
    blocks.into_iter().rev().collect()
}

fn parsed<T: DeserializeOwned>(written: &str) -> Option<T> {
    yaml::from_str::<BTreeMap<String, T>>(&format!("key: {written}")).ok()?.remove("key")
}

fn text_in(written: &str) -> Option<String> {
    let text = parsed::<Option<String>>(written).unwrap_or_else(|| Some(written.into()))?;
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

/// A YAML list, or text with commas or blanks between the tools. `None` if nothing is given.
fn tool_list(written: &str) -> Option<Vec<String>> {
    let text = match parsed::<Option<Vec<String>>>(written) {
        Some(tools) => tools?.join(","),
        None => text_in(written)?,
    };
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c.is_whitespace() || ",[]\"'".contains(c))
    };
    Some(text.split(is_separator).filter(|tool| !tool.is_empty()).map(str::to_owned).collect())
}
