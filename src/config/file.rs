//! One file to its modes.

use super::reader::{Findings, Reader};
use super::yaml::{Mark, Node};
use super::{MAX_FILE_BYTES, MAX_MODES, Mode, SourceFile, agent, decode, pasted, stray};
use crate::text::Quoted;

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
        let Some(list) = root.get("customModes") else {
            if !root.is_null() {
                self.refuse(
                    root.start,
                    "the file has no `customModes`",
                    "list the modes under a `customModes:` key",
                );
            }
            return Vec::new();
        };
        for (name, key, value) in root.pairs().filter(|pair| pair.0 != "customModes") {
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
        } else if name != "$schema" && !value.is_anchored {
            self.warn(key.start, format!("unknown key {} is ignored", Quoted(name)), "remove it");
        }
    }
}
