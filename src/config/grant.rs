//! A mode's `groups` to its grants.

use super::reader::Reader;
use super::yaml::{Node, Style};
use super::{Grant, Group, List, Located, stray};
use crate::decision::Verdict;
use crate::pattern::Pattern;
use crate::text::Quoted;

const ENTRY_FORMS: &str =
    "write a group's name, or a pair such as `- [edit, {fileRegex: '\\.md$'}]`";

/// The keys that a group's options may have.
pub fn options_of(group: Group) -> &'static [&'static str] {
    match group {
        Group::Read | Group::Edit => &["fileRegex", "ask", "deny", "description"],
        Group::Command => &[
            "allow",
            "ask",
            "deny",
            "unclear",
            "trust",
            "products",
            "allowedCommands",
            "deniedCommands",
            "description",
        ],
        Group::Browser | Group::Mcp | Group::Modes => &["allow", "ask", "deny", "description"],
    }
}

/// A pattern or an option that has lost its place among `groups` is not just an unknown group.
fn is_lost_limit(text: &str) -> bool {
    text.contains(['\\', '^', '$', '{'])
        || stray::limit_meant(text)
            .is_some_and(|limit| limit == "fileRegex" || text.contains([':', '=']))
}

impl Reader<'_> {
    pub fn grants(&mut self, mode: &Node) -> Vec<Grant> {
        let groups = mode.get("groups");
        let Some(entries) = groups.and_then(Node::list) else {
            let message =
                if groups.is_some() { "`groups` is not a list" } else { "`groups` is missing" };
            self.disable(
                groups.unwrap_or(mode).start,
                message,
                "write `groups: [read]`, or `groups: []` for none",
            );
            return Vec::new();
        };
        let mut grants: Vec<Grant> = Vec::new();
        for entry in entries {
            let Some(grant) = self.grant(entry) else { continue };
            if grants.iter().any(|earlier| earlier.group == grant.group) {
                let fix = "keep one entry; patterns can be joined with `|`";
                self.disable(
                    entry.start,
                    format!("the group `{}` is listed twice", grant.group),
                    fix,
                );
            } else {
                grants.push(grant);
            }
        }
        if let Some(servers) = mode.get("allowedMcpServers") {
            match grants.iter_mut().find(|grant| grant.group == Group::Mcp) {
                Some(grant) => self.allow(grant, servers),
                None => self.warn(
                    servers.start,
                    "`allowedMcpServers` without the group `mcp`",
                    "add `mcp` to `groups`",
                ),
            }
        }
        grants
    }

    fn grant(&mut self, entry: &Node) -> Option<Grant> {
        let (name, options) = match entry.list() {
            Some([name, options]) if options.map().is_some() => (name, Some(options)),
            _ => (entry, None),
        };
        if entry.get("slug").is_some() {
            self.refuse(
                entry.start,
                "a mode inside another's `groups`",
                "align it with the other modes",
            );
        }
        let Some(name) =
            self.typed(name).filter(|name| Group::named(name).is_some() || !is_lost_limit(name))
        else {
            self.disable(entry.start, "malformed group entry", ENTRY_FORMS);
            return None;
        };
        let Some(group) = Group::named(&name) else {
            let fix = "the groups are read, edit, browser, command, mcp and modes";
            match options {
                Some(_) => self.disable(
                    entry.start,
                    format!("options on the unknown group {}", Quoted(&name)),
                    fix,
                ),
                None => self.warn(
                    entry.start,
                    format!("unknown group {} grants nothing", Quoted(&name)),
                    fix,
                ),
            }
            return None;
        };
        let mut grant = Grant::unlimited(group, self.position(entry.start));
        if let Some(options) = options {
            self.options(&mut grant, options);
        }
        Some(grant)
    }

    fn options(&mut self, grant: &mut Grant, options: &Node) {
        let group = grant.group;
        let known = options_of(group);
        for (name, key, value) in options.pairs() {
            match name {
                _ if !known.contains(&name) => {
                    let message =
                        format!("{} is not an option of the group `{group}`", Quoted(name));
                    let similar = known.iter().copied().find(|key| stray::resembles(name, key));
                    let limit = stray::limit_meant(name).filter(|meant| known.contains(meant));
                    let fix = match limit.or(similar) {
                        Some(meant) => format!("did you mean `{meant}`?"),
                        None => format!("its options are {}", known.join(", ")),
                    };
                    self.disable(key.start, message, fix);
                }
                "fileRegex" => grant.file_regex = self.file_regex(key, value),
                "allow" | "allowedCommands" => self.allow(grant, value),
                "ask" => grant.ask = self.list(group, List::Ask, value),
                "deny" | "deniedCommands" => grant.deny.extend(self.list(group, List::Deny, value)),
                "trust" => grant.trust = self.list(group, List::Trust, value),
                "products" => grant.products = self.list(group, List::Products, value),
                "unclear" => grant.unclear = self.verdict(value),
                _ if self.swallows_limit(value, options) => {
                    self.disable(
                        value.start,
                        "a limit is indented into `description`",
                        "align it with `description`",
                    );
                }
                _ => grant.description = self.prose(options, name),
            }
        }
    }

    fn swallows_limit(&self, description: &Node, options: &Node) -> bool {
        let mut keys =
            self.spelling(description).lines().filter_map(|line| line.trim_start().split_once(':'));
        description.style == Style::Block
            && description.text().is_some()
            && keys.any(|(key, _)| stray::LIMITS.contains(&key) && options.get(key).is_none())
    }

    fn allow(&mut self, grant: &mut Grant, list: &Node) {
        // Either list may be meant to narrow the other, so joining them could widen rights.
        if grant.allow.replace(self.list(grant.group, List::Allow, list)).is_some() {
            self.disable(
                list.start,
                format!("the group `{}` has two allow lists", grant.group),
                "keep only `allow`",
            );
        }
    }

    fn verdict(&mut self, node: &Node) -> Option<Verdict> {
        match self.typed(node).as_deref() {
            Some("allow") => Some(Verdict::Allow),
            Some("ask") => Some(Verdict::Ask),
            Some("deny") => Some(Verdict::Deny),
            _ => {
                self.disable(
                    node.start,
                    "`unclear` is not a verdict",
                    "write `allow`, `ask` or `deny`",
                );
                None
            }
        }
    }

    fn file_regex(&mut self, key: &Node, node: &Node) -> Option<Located<Pattern>> {
        let source = self.typed(node).unwrap_or_default();
        let pattern = match self.misreading(node, &source) {
            Some((cause, fix)) => Err((cause.to_owned(), fix)),
            None => self
                .pattern(&source)
                .map_err(|cause| (cause, "write a JavaScript regex, such as '\\.md$'")),
        };
        match pattern {
            Ok(value) => {
                if node.text() != Some(&source) {
                    let message =
                        format!("pasted characters: the pattern is read as {}", Quoted(&source));
                    self.warn(
                        node.start,
                        message,
                        "type it again, or write such a character as \\uXXXX to match it",
                    );
                }
                Some(Located { value, at: self.position(node.start) })
            }
            Err((cause, fix)) => {
                let at = if node.is_null() { key.start } else { node.start };
                self.disable(at, format!("Invalid regular expression pattern: {cause}"), fix);
                None
            }
        }
    }

    fn pattern(&mut self, source: &str) -> Result<Pattern, String> {
        if let Some(pattern) = self.findings.patterns.get(source) {
            return Ok(pattern.clone());
        }
        let pattern = Pattern::new(source).map_err(|error| error.to_string())?;
        self.findings.patterns.insert(source.to_owned(), pattern.clone());
        Ok(pattern)
    }

    /// How YAML has turned a pattern into something other than what was meant, and the fix.
    fn misreading(&self, node: &Node, source: &str) -> Option<(&'static str, &'static str)> {
        let comment = self
            .text
            .get(node.end..)
            .and_then(|rest| rest.strip_prefix(" #")?.split([' ', '\n']).next());
        let is_cut = !source.ends_with('$')
            && comment.is_some_and(|word| word.contains(['\\', '$', '/', '|']));
        Some(match node.style {
            _ if node.text().is_none() && !node.is_null() => {
                ("it is not text", "put it in single quotes")
            }
            _ if source.is_empty() => {
                ("it is empty", "give a pattern; to allow no file, remove the group")
            }
            Style::Plain if matches!(source, "true" | "false") => {
                ("it is not text", "give a pattern, in quotes")
            }
            Style::Plain if is_cut => {
                ("YAML reads the part from ` #` as a comment", "put it in single quotes")
            }
            Style::Block if source.contains('\n') => {
                ("it holds a line break", "write it on one line, in single quotes")
            }
            _ if self.spelling(node).trim().contains('\n')
                && (source.contains("| ") || source.contains(" |")) =>
            {
                (
                    "YAML puts a space where the line is broken",
                    "write it on one line, in single quotes",
                )
            }
            _ if source.starts_with('*') => {
                ("it is a glob", "write a regex, such as '\\.md$' for *.md")
            }
            _ if source.contains(|c: char| c.is_control() && !c.is_whitespace()) => (
                "in double quotes an escape such as \\b is a control character",
                "double each backslash, or in YAML use single quotes",
            ),
            _ => return None,
        })
    }
}
