//! The lists of a group. An entry that could never match must not pass unnoticed.

use std::fmt;

use super::flaw::{self, Flaw, flaw};
use super::reader::Reader;
use super::yaml::{Node, Style};
use super::{Group, Located, pasted};
use crate::text::Quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Allow,
    Ask,
    Deny,
    Trust,
    Products,
}

impl List {
    pub const ALL: [Self; 5] = [Self::Allow, Self::Ask, Self::Deny, Self::Trust, Self::Products];

    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
            Self::Trust => "trust",
            Self::Products => "products",
        }
    }

    /// Whether an entry takes rights away, so that losing it would widen the mode.
    fn restricts(self) -> bool {
        matches!(self, Self::Ask | Self::Deny)
    }

    fn holds_paths(self, group: Group) -> bool {
        group.acts_on_files() || self == Self::Products
    }
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The entries that `text` loads as in a list, or why it could never match.
pub fn check_entry(group: Group, list: List, text: &str) -> Result<Vec<String>, String> {
    readings(group, list, text.trim()).map_err(|flaw| flaw.cause)
}

impl Reader<'_> {
    pub fn list(&mut self, group: Group, list: List, node: &Node) -> Vec<Located<String>> {
        let Some(items) = node.list() else {
            let fix = "write the entries in brackets, such as `[first, second]`, or `[]` for none";
            self.disable(node.start, format!("the `{list}` list of `{group}` is not a list"), fix);
            return Vec::new();
        };
        let mut entries = Vec::with_capacity(items.len());
        for item in items {
            let at = self.position(item.start);
            let values = self.entry(group, list, item);
            entries.extend(values.into_iter().map(|value| Located { value, at: at.clone() }));
        }
        let only_exceptions = entries.iter().all(|entry| entry.value.starts_with('!'));
        if list.restricts() && only_exceptions && !entries.is_empty() {
            let message = format!("the `{list}` list has only exceptions, so it limits nothing");
            self.disable(node.start, message, "list what they are exceptions to before them");
        }
        entries
    }

    fn entry(&mut self, group: Group, list: List, item: &Node) -> Vec<String> {
        let Some(text) = item.text() else {
            let fix = "put it in single quotes, or remove it";
            self.disable(item.start, "a list entry that is not text", fix);
            return Vec::new();
        };
        match self.pasted_readings(group, list, item, text.trim()) {
            Ok(mut values) => {
                let parts = self.run_together(group, list, item, text);
                if !parts.is_empty() {
                    let message =
                        format!("{} is also read as one entry for each part", Quoted(text));
                    self.warn(item.start, message, "give each entry its own place in the list");
                }
                values.extend(parts);
                values
            }
            Err(Flaw { cause, fix }) => {
                let message = format!("{} can never match: {cause}", Quoted(text));
                if list.restricts() || text.trim_start().starts_with('!') {
                    self.disable(item.start, message, fix);
                } else {
                    self.warn(item.start, message, fix);
                }
                Vec::new()
            }
        }
    }

    /// The parts of `a,b`, which may be one name or two. Taking it both ways only narrows rights.
    fn run_together(&self, group: Group, list: List, item: &Node, text: &str) -> Vec<String> {
        if !list.restricts() || !text.contains(',') || text.contains(['[', '!', '\\', '"', '\'']) {
            return Vec::new();
        }
        text.split(',')
            .flat_map(|part| self.pasted_readings(group, list, item, part.trim()))
            .flatten()
            .collect()
    }

    /// What an entry stands for: several things, where pasting has made it ambiguous.
    fn pasted_readings(
        &self,
        group: Group,
        list: List,
        item: &Node,
        written: &str,
    ) -> Result<Vec<String>, Flaw> {
        if item.style == Style::Plain && self.spelling(item).contains('\n') {
            let fix = "align the entries, or put a comma between them";
            return flaw("it runs on to the next line", fix);
        }
        let typed = self.part_as_typed(item, written);
        let entry = typed.trim();
        let mut readings = readings(group, list, entry)?;
        if list.holds_paths(group) {
            // Files do have such characters in their names.
            if entry != written.replace(pasted::is_invisible, "").trim() {
                readings.push(flaw::file_pattern(written)?);
            }
        } else if group == Group::Command && entry != written {
            readings.extend(flaw::command(&with_double_dashes(written))?);
        }
        readings.dedup();
        Ok(readings)
    }
}

fn readings(group: Group, list: List, entry: &str) -> Result<Vec<String>, Flaw> {
    if entry.is_empty() {
        return flaw("it is empty", "remove it");
    } else if entry.contains(char::is_control) {
        return flaw("it holds a control character", "write it on one line, in single quotes");
    } else if entry.contains(", ") || entry.ends_with(',') || entry.contains(['，', '、']) {
        let fix = "give each entry its own place in the list";
        return flaw("it holds a comma that separates nothing", fix);
    }
    flaw::not_a_runtime_rule(entry)?;
    if !list.holds_paths(group) {
        if entry.contains(|c| ('！'..='～').contains(&c)) {
            return flaw("it has full-width characters", "type it in ASCII");
        } else if entry.starts_with('!') && !(group == Group::Command && list.restricts()) {
            let fix = "name what is meant exactly, or put this entry, without the `!`, in `deny`";
            return flaw("this list has no exceptions", fix);
        }
    }
    let reading = match group {
        Group::Command if list != List::Products => return flaw::command(entry),
        Group::Read | Group::Edit | Group::Command => flaw::file_pattern(entry),
        Group::Mcp => flaw::mcp_name(entry),
        Group::Browser => flaw::host(entry),
        Group::Modes => flaw::slug(entry),
    };
    Ok(vec![reading?])
}

/// Undoes autocorrection, which makes one long dash of `--`.
fn with_double_dashes(command: &str) -> String {
    let words = command.split_whitespace().map(|word| match word.strip_prefix(pasted::is_dash) {
        Some(flag) if flag.len() > 1 && !flag.starts_with(pasted::is_dash) => format!("--{flag}"),
        _ => word.to_owned(),
    });
    pasted::as_typed(&words.collect::<Vec<_>>().join(" "))
}
