//! One file to its modes.

use super::reader::{Findings, Reader};
use super::yaml::{Mark, Node};
use super::{Layer, Located, MAX_FILE_BYTES, MAX_MODES, Mode, SourceFile};
use super::{agent, decode, is_slug, pasted, stray};
use crate::text::Quoted;

const KEYS: [&str; 3] = ["customModes", "defaultMode", "$schema"];

pub(super) fn read(file: &SourceFile, findings: &mut Findings) -> Vec<Mode> {
    let mut reader = Reader::new(file, "", findings);
    if file.bytes.len() > MAX_FILE_BYTES {
        reader.refuse(
            Mark::START,
            "the file is larger than the limit of 16 MiB",
            "move long prompts to rules files",
        );
        return Vec::new();
    }
    match decode(&file.bytes) {
        Ok(text) if file.is_agent() => agent::read(file, &text, findings),
        Ok(text) => read_yaml(file, &text, findings, |reader, root| reader.modes(root)),
        Err(error) => {
            reader.refuse(
                Mark { line: error.line as u32, ..Mark::START },
                error.to_string(),
                "save the file as UTF-8",
            );
            Vec::new()
        }
    }
}

/// Hands the document in `text` to `read`, or refuses the file.
pub(super) fn read_yaml(
    file: &SourceFile,
    text: &str,
    findings: &mut Findings,
    read: impl FnOnce(&mut Reader, &Node) -> Vec<Mode>,
) -> Vec<Mode> {
    match pasted::parse(text, &mut String::new()) {
        Ok((root, parsed)) => read(&mut Reader::new(file, parsed, findings), &root),
        Err(error) => {
            // The offset may be that of a repaired text, but the line is the same.
            let line =
                text.lines().nth(error.at.line.saturating_sub(1) as usize).unwrap_or_default();
            let offset = line.chars().take(error.at.column as usize - 1).map(char::len_utf8).sum();
            Reader::new(file, line, findings).refuse(
                Mark { offset, ..error.at },
                error.message,
                error.fix,
            );
            Vec::new()
        }
    }
}

impl Reader<'_> {
    fn modes(&mut self, root: &Node) -> Vec<Mode> {
        if let Some(slug) = root.get("defaultMode") {
            self.default_mode(slug);
        }
        let mut others = root.pairs().filter(|pair| !KEYS.contains(&pair.0));
        let Some(list) = root.get("customModes") else {
            let has_only_a_default = root.get("defaultMode").is_some() && others.next().is_none();
            if !root.is_null() && !has_only_a_default {
                self.refuse(
                    root.start,
                    "the file has no `customModes`",
                    "list the modes under a `customModes:` key",
                );
            }
            return Vec::new();
        };
        for (name, key, value) in others {
            self.key_beside_modes(root, name, key, value);
        }
        match list.list() {
            Some(entries) if entries.len() <= MAX_MODES => {
                return entries.iter().filter_map(|entry| self.mode(entry, None)).collect();
            }
            Some(_) => self.refuse(
                list.start,
                "the file has more than the limit of 10,000 modes",
                "remove some",
            ),
            None if list.is_null() => {}
            None => self.refuse(
                list.start,
                "`customModes` is not a list",
                "start each mode with `- slug:`",
            ),
        }
        Vec::new()
    }

    /// A fault here refuses the file, since a hook would otherwise fall back to `code`.
    fn default_mode(&mut self, node: &Node) {
        if self.file.layer != Layer::Project {
            let message = "`defaultMode` counts only in a project's modes file";
            return self.warn(node.start, message, "move it there");
        }
        let Some(slug) = self.typed(node).filter(|slug| is_slug(slug)) else {
            let fix = "name a mode by its slug, such as `defaultMode: code`";
            return self.refuse(node.start, "`defaultMode` is not a slug", fix);
        };
        let this = Located { value: slug.into_owned(), at: self.position(node.start) };
        let first = self.findings.default_mode.get_or_insert_with(|| this.clone());
        if first.value != this.value {
            let message = format!("{} names another `defaultMode`", first.at);
            self.refuse(node.start, message, "make them agree, or remove one");
        }
    }

    fn key_beside_modes(&mut self, root: &Node, name: &str, key: &Node, value: &Node) {
        let is_mode = |node: &Node| node.get("slug").is_some();
        let is_stray = match name {
            "slug" => root.get("groups").is_some(),
            _ if stray::resembles(name, "customModes") => {
                value.list().is_some_and(|items| items.iter().any(is_mode))
            }
            _ => {
                value.map().is_none()
                    && stray::LIMITS.iter().any(|limit| stray::resembles(name, limit))
            }
        };
        if is_stray && !value.is_anchored {
            let message =
                format!("{} is outside `customModes`, where it would have no effect", Quoted(name));
            self.refuse(key.start, message, "move it into `customModes`, indented to match");
        } else if value.is_anchored {
            // It is there to be used through its aliases.
        } else if stray::resembles(name, "defaultMode") && !name.ends_with('l') {
            let message = format!("unknown key {}", Quoted(name));
            self.refuse(key.start, message, "did you mean `defaultMode`?");
        } else if stray::inherits(name) && value.map().is_none() && !value.is_null() {
            let message = format!("{} would limit nothing: no other file is read", Quoted(name));
            self.refuse(key.start, message, "copy the modes here, or use that file as a ceiling");
        } else {
            self.warn(key.start, format!("unknown key {} is ignored", Quoted(name)), "remove it");
        }
    }
}
