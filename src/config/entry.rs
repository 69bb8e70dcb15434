//! One entry of `customModes` to a mode, working or disabled.

use super::diagnostic::summarize;
use super::reader::Reader;
use super::yaml::Node;
use super::{Mode, is_slug, stray};
use crate::text::Quoted;

const KEYS: [&str; 10] = [
    "slug",
    "name",
    "roleDefinition",
    "description",
    "whenToUse",
    "customInstructions",
    "groups",
    "allowedMcpServers",
    "source",
    "rulesFiles",
];

/// What an agent file gives outside its front matter.
#[derive(Clone, Copy)]
pub(super) struct Defaults<'a> {
    pub slug: &'a str,
    pub role: &'a str,
}

/// Whether a value asks for nothing.
fn is_unset(value: &Node) -> bool {
    value.is_null() || value.text() == Some("false")
}

impl Reader<'_> {
    pub fn mode(&mut self, entry: &Node, defaults: Option<Defaults>) -> Option<Mode> {
        self.faults.clear();
        let slug = self.slug(entry, defaults)?;
        let name = self.required(entry, "name", defaults.map(|_| slug.as_str()));
        let role_definition = match defaults {
            Some(Defaults { role, .. }) if !role.is_empty() => role.to_owned(),
            _ => self.required(entry, "roleDefinition", None),
        };
        let mut mode = Mode {
            slug,
            name,
            role_definition,
            description: self.prose(entry, "description"),
            when_to_use: self.prose(entry, "whenToUse"),
            custom_instructions: self.prose(entry, "customInstructions"),
            grants: self.grants(entry),
            is_orchestrator: entry.get("groups").and_then(Node::list).is_some_and(<[_]>::is_empty),
            source: self.file.layer.source(),
            at: self.position(entry.start),
            overrides: Vec::new(),
            error: None,
        };
        for (name, key, value) in entry.pairs().filter(|pair| !KEYS.contains(&pair.0)) {
            self.unknown_key(name, key, value);
        }
        if let Some(source) = entry.get("source")
            && !matches!(source.text(), Some("project" | "global"))
        {
            self.warn(
                source.start,
                "`source` is neither `project` nor `global`",
                "remove it: the file's place decides",
            );
        }
        if !self.faults.is_empty() {
            mode.disable(summarize(&self.faults));
        }
        Some(mode)
    }

    fn slug(&mut self, entry: &Node, defaults: Option<Defaults>) -> Option<String> {
        let node = entry.get("slug");
        let has_keys = entry.map().is_some() || entry.is_null();
        let slug = match node {
            Some(node) => self.typed(node),
            // With a misspelled `slug`, the file's name would stand in for the mode that was meant.
            None if entry.pairs().any(|pair| stray::resembles(pair.0, "slug")) => None,
            None => defaults.filter(|_| has_keys).map(|defaults| defaults.slug.into()),
        };
        let at = node.unwrap_or(entry).start;
        let Some(slug) = slug.filter(|slug| !slug.trim().is_empty()) else {
            self.refuse(at, "a mode without a slug", "give it one, such as `slug: docs-writer`");
            return None;
        };
        if !is_slug(&slug) {
            self.disable(
                at,
                format!("bad slug {}", Quoted(&slug)),
                "use only letters, digits and `-`",
            );
        }
        Some(slug.into_owned())
    }

    fn required(&mut self, entry: &Node, key: &str, default: Option<&str>) -> String {
        let node = entry.get(key);
        let text = node.map_or(default, Node::text).filter(|text| !text.trim().is_empty());
        if text.is_none() {
            let fault = match node {
                None => "is missing",
                Some(node) if node.is_null() || node.text().is_some() => "is empty",
                Some(_) => "is not text",
            };
            self.disable(
                node.unwrap_or(entry).start,
                format!("`{key}` {fault}"),
                format!("write `{key}:` and some text"),
            );
        }
        text.unwrap_or_default().to_owned()
    }

    /// Optional text that has no bearing on rights.
    pub fn prose(&mut self, map: &Node, key: &str) -> Option<String> {
        let node = map.get(key).filter(|node| !node.is_null())?;
        if let Some((limit, key)) = stray::buried_limit(node) {
            self.misplaced(limit, limit, key);
        } else if node.text().is_none() {
            self.warn(
                node.start,
                format!("`{key}` is not text, and is ignored"),
                "quote it, or start it with `|`",
            );
        }
        node.text().map(str::to_owned)
    }

    fn unknown_key(&mut self, name: &str, key: &Node, value: &Node) {
        if let Some(limit) = stray::limit_meant(name) {
            self.misplaced(name, limit, key);
        } else if let Some((limit, key)) = stray::buried_limit(value) {
            self.misplaced(limit, limit, key);
        } else if stray::inherits(name) && !is_unset(value) {
            let message = format!("{} would limit nothing: modes do not inherit", Quoted(name));
            let fix = "write the groups out, or share them through a YAML anchor and `<<`";
            self.disable(key.start, message, fix);
        } else if stray::is_foreign_limit(name) && !is_unset(value) {
            let message = format!("{} is not a key of a mode, so it limits nothing", Quoted(name));
            let fix = "say it with `groups` and their options, such as `[edit, {deny: [src/]}]`";
            self.disable(key.start, message, fix);
        } else if name == "defaultMode" {
            let fix = "move it to the top of the file, beside `customModes`";
            self.refuse(key.start, "`defaultMode` inside a mode", fix);
        } else if name == "customModes" {
            self.refuse(
                key.start,
                "`customModes` inside a mode",
                "remove this line and align its modes with the others",
            );
        } else {
            let meant = KEYS.into_iter().find(|known| stray::resembles(name, known));
            let fix = meant.map_or("remove it".into(), |meant| format!("did you mean `{meant}`?"));
            self.warn(key.start, format!("unknown key {} is ignored", Quoted(name)), fix);
        }
    }

    fn misplaced(&mut self, name: &str, limit: &str, key: &Node) {
        let fix = match limit {
            "allowedMcpServers" => "write `allowedMcpServers` beside `groups`".into(),
            "fileRegex" => "put it in a group's options: `- [edit, {fileRegex: ...}]`".into(),
            _ => format!("put it in a group's options, such as `- [command, {{{limit}: ...}}]`"),
        };
        self.disable(key.start, format!("{} would limit nothing here", Quoted(name)), fix);
    }
}
