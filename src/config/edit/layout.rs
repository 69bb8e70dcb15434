//! Where in a file's text an entry or key lies, and how a new one is laid out to match.

use std::ops::Range;

use serde_json::Value as Json;

use super::{EditError, Entry};
use crate::config::yaml::{self, Node, Style};

/// A part of the text and what replaces it.
pub type Splice = (Range<usize>, String);

pub struct Layout<'a> {
    pub text: &'a str,
}

fn insert(at: usize, text: String) -> Splice {
    (at..at, text)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Block YAML for a place that is `indent` columns in, with no line break at either end.
fn block(value: Json, indent: usize) -> Result<String, EditError> {
    let text = yaml::to_fragment(&value)?;
    let margin = " ".repeat(indent);
    let indented = text
        .split_terminator('\n')
        .map(|line| if line.is_empty() { String::new() } else { format!("{margin}{line}") });
    Ok(indented.collect::<Vec<_>>().join("\n").split_off(indent))
}

impl Layout<'_> {
    /// The line up to `offset`.
    fn before(&self, offset: usize) -> &str {
        self.text.get(..offset).and_then(|text| text.rsplit('\n').next()).unwrap_or_default()
    }

    /// Where the line that holds `offset` ends, before its line break.
    fn line_end(&self, offset: usize) -> usize {
        offset + self.text.get(offset..).and_then(|rest| rest.lines().next()).map_or(0, str::len)
    }

    /// Where the line above the one that holds `offset` ends.
    fn previous_line_end(&self, offset: usize) -> usize {
        let above = self.text.split_at(offset - self.before(offset).len()).0;
        above
            .strip_suffix('\n')
            .map_or(above, |above| above.strip_suffix('\r').unwrap_or(above))
            .len()
    }

    /// The lines below the one that holds `offset`, each with where it ends.
    fn lines_below(&self, offset: usize) -> impl Iterator<Item = (&str, usize)> {
        let mut end = offset;
        let lines = self.text.split_at(offset).1.split_inclusive('\n').map(move |whole| {
            let line = whole.trim_end_matches(['\n', '\r']);
            end += whole.len();
            (line, end - whole.len() + line.len())
        });
        lines.skip(1)
    }

    /// Where the block that starts at `offset` ends: a list item at its dash, or a pair at its key.
    fn block_end(&self, offset: usize, is_pair: bool) -> usize {
        let indent = self.before(offset).len();
        let mut end = self.line_end(offset);
        let mut after_comment = false;
        for (line, line_end) in self.lines_below(offset) {
            let is_deeper = indentation(line) > indent;
            match line.trim_start().chars().next() {
                None => {}
                // It may be about what comes next.
                Some('#') if !is_deeper || after_comment => after_comment = true,
                Some(c)
                    if is_deeper
                        || matches!(c, ']' | '}')
                        || is_pair && c == '-' && indentation(line) == indent =>
                {
                    (end, after_comment) = (line_end, false);
                }
                Some(_) => break,
            }
        }
        end
    }

    /// The dash of an item in a block list.
    fn dash(&self, item: &Node) -> Option<usize> {
        let mut start = item.start.offset;
        self.text.get(..start)?.rsplit('\n').find_map(|line| {
            let dash = line
                .trim_start()
                .starts_with('-')
                .then_some(start - line.len() + indentation(line));
            start = start.saturating_sub(line.len() + 1);
            dash
        })
    }

    /// JSON, which is YAML too, laid out like `neighbour`; and the space that goes before it.
    fn flow(&self, value: Json, neighbour: &Node) -> (String, String) {
        let margin = self.before(neighbour.start.offset);
        if self.text.get(neighbour.span()).is_some_and(|text| !text.contains('\n'))
            || !margin.trim().is_empty()
        {
            return (
                value.to_string(),
                if margin.trim().is_empty() { format!("\n{margin}") } else { " ".into() },
            );
        }
        let space = format!("\n{margin}");
        (format!("{value:#}").replace('\n', &space), space)
    }

    /// Makes the document's one-line key `name` as it is in `new`.
    pub fn set_top_key(
        &self,
        root: &Node,
        name: &str,
        new: &Entry,
    ) -> Result<Vec<Splice>, EditError> {
        let written = root.pairs().find(|pair| pair.0 == name);
        let line = |value: &Json| block(serde_json::json!({name: value}), 0);
        let splice = match (written, new.get(name)) {
            (None, None) => return Ok(Vec::new()),
            (Some((_, _, old)), Some(value)) if root.style == Style::Flow => {
                (old.span(), value.to_string())
            }
            _ if root.style == Style::Flow => (root.span(), self.flow(new.clone().into(), root).0),
            (Some((_, key, old)), Some(value)) => (key.start.offset..old.end, line(value)?),
            (Some((_, key, old)), None) => {
                let next_line = self.text.split_at(old.end).1.find('\n').map(|at| old.end + at + 1);
                (key.start.offset..next_line.unwrap_or(self.text.len()), String::new())
            }
            (None, Some(value)) => {
                let first = root.pairs().next().map_or(0, |(_, key, _)| key.start.offset);
                insert(first, format!("{}\n{}", line(value)?, self.before(first)))
            }
        };
        Ok(vec![splice])
    }

    /// Rewrites only the keys that differ, where the layout allows.
    pub fn update(&self, node: &Node, old: &Entry, new: &Entry) -> Result<Vec<Splice>, EditError> {
        let start = node.start.offset;
        let indent = self.before(node.start.offset).len();
        if node.style == Style::Flow {
            return Ok(vec![(node.span(), self.flow(new.clone().into(), node).0)]);
        } else if node.is_null() {
            return Ok(vec![insert(0, block(new.clone().into(), 0)? + "\n")]);
        }
        let end = self.dash(node).map_or_else(
            || self.previous_line_end(self.text.len()),
            |dash| self.block_end(dash, false),
        );
        // The other keys come from a merge.
        let own: Vec<_> =
            node.pairs().filter(|(_, key, _)| (start..end).contains(&key.start.offset)).collect();
        let is_removed = |name: &String| !new.contains_key(name);
        if old.keys().take(1).chain(old.keys().skip(own.len())).any(is_removed) {
            return Ok(vec![(start..end, block(new.clone().into(), indent)?)]);
        }
        let mut splices = Vec::new();
        for (_, key, _) in own.iter().filter(|pair| !new.contains_key(pair.0)) {
            splices.push((
                self.previous_line_end(key.start.offset)..self.block_end(key.start.offset, true),
                String::new(),
            ));
        }
        for (name, value) in new.iter().filter(|(name, value)| old.get(*name) != Some(value)) {
            let written = own.iter().find(|own| own.0 == name);
            if let Some(by_item) =
                written.and_then(|(_, key, list)| self.update_items(key, list, value))
            {
                splices.extend(by_item);
                continue;
            }
            let pair = block([(name, value.clone())].into_iter().collect(), indent)?;
            splices.push(match written {
                // A comment after a short value stays.
                Some((_, key, was))
                    if was.text().is_some()
                        && was.style != Style::Block
                        && was.end > key.end
                        && !pair.contains('\n') =>
                {
                    (key.start.offset..was.end, pair)
                }
                Some((_, key, was)) if !self.before(key.start.offset).contains('-') => self
                    .replace(
                        key.start.offset..self.block_end(key.start.offset, true),
                        &[key, was],
                        pair,
                    ),
                Some((_, key, _)) => {
                    (key.start.offset..self.block_end(key.start.offset, true), pair)
                }
                None => insert(end, format!("\n{:indent$}{pair}", "")),
            });
        }
        Ok(splices)
    }

    /// Rewrites only the items of a block list that differ, if each group keeps its place.
    fn update_items(&self, key: &Node, list: &Node, new: &Json) -> Option<Vec<Splice>> {
        let items = list.list().filter(|_| list.style == Style::Block)?;
        let new = new.as_array()?;
        let (kept, added) = new.split_at_checked(items.len())?;
        let mut splices = Vec::new();
        let mut end = key.end;
        let mut indent = 0;
        for (item, new) in items.iter().zip(kept) {
            // An item that is itself a list starts at a dash of its own, and an alias lies elsewhere.
            let dash = self.dash(item).filter(|dash| *dash > end)?;
            let old = item.to_json();
            if old.get(0).unwrap_or(&old) != new.get(0).unwrap_or(new) {
                return None;
            }
            (end, indent) = (self.block_end(dash, false), self.before(dash).len());
            if old != *new {
                splices.push(self.replace(
                    dash..end,
                    &[item],
                    block([new.clone()].into(), indent).ok()?,
                ));
            }
        }
        if !added.is_empty() {
            splices.push(insert(
                end,
                format!("\n{:indent$}{}", "", block(added.into(), indent).ok()?),
            ));
        }
        Some(splices)
    }

    /// Puts `new` in place of the lines that hold `nodes`. Their comments move to the lines above it.
    fn replace(&self, lines: Range<usize>, nodes: &[&Node], new: String) -> Splice {
        let mut scalars = Vec::new();
        nodes.iter().for_each(|node| node.scalar_spans(&mut scalars));
        let margin = self.before(lines.start);
        let mut text = String::new();
        let mut done = lines.start;
        scalars.retain(|span| lines.contains(&span.start));
        for span in scalars.into_iter().chain(std::iter::once(lines.end..lines.end)) {
            for line in self.text.get(done..span.start).unwrap_or_default().lines() {
                text.extend(
                    line.split_once('#').map(|(_, comment)| format!("#{comment}\n{margin}")),
                );
            }
            done = done.max(span.end);
        }
        (lines, text + &new)
    }

    pub fn append(&self, root: &Node, entries: &[Entry]) -> Result<Vec<Splice>, EditError> {
        let items = || entries.iter().cloned().collect::<Json>();
        let Some((_, key, list)) = root.pairs().find(|pair| pair.0 == "customModes") else {
            let gap = if self.before(self.text.len()).is_empty() { "" } else { "\n" };
            return Ok(vec![insert(
                self.text.len(),
                format!("{gap}customModes:\n  {}\n", block(items(), 2)?),
            )]);
        };
        Ok(match list.list().and_then(<[_]>::last) {
            Some(last) if list.style == Style::Flow => {
                let laid_out = entries.iter().map(|entry| self.flow(entry.clone().into(), last));
                laid_out
                    .map(|(entry, space)| insert(last.end, format!(",{space}{entry}")))
                    .collect()
            }
            Some(last) => {
                let dash = self.dash(last).ok_or(EditError::Entangled)?;
                let indent = self.before(dash).len();
                let end = self.block_end(dash, false);
                // Blank lines can be part of a block scalar.
                let blanks = self.lines_below(end).take_while(|(line, _)| line.trim().is_empty());
                let end = blanks.last().map_or(end, |(_, end)| end);
                vec![insert(end, format!("\n{:indent$}{}", "", block(items(), indent)?))]
            }
            None if root.style == Style::Flow => {
                vec![(list.span(), format!("{:#}", items()).replace('\n', "\n  "))]
            }
            None => {
                let colon = self.after_colon(key).ok_or(EditError::Entangled)?;
                let indent = self.before(key.start.offset).len() + 2;
                let end = list.end.max(colon);
                let items = format!("\n{:indent$}{}", "", block(items(), indent)?);
                vec![(colon..end, String::new()), insert(self.line_end(end), items)]
            }
        })
    }

    fn after_colon(&self, key: &Node) -> Option<usize> {
        Some(key.end + self.text.get(key.end..)?.find(':')? + 1)
    }

    pub fn remove(&self, root: &Node, place: usize) -> Option<Vec<Splice>> {
        let (_, key, list) = root.pairs().find(|pair| pair.0 == "customModes")?;
        let (earlier, [item, later @ ..]) = list.list()?.split_at_checked(place)? else {
            return None;
        };
        if list.style != Style::Flow {
            let dash = self.dash(item)?;
            let mut splices =
                vec![(self.previous_line_end(dash)..self.block_end(dash, false), String::new())];
            if earlier.is_empty() && later.is_empty() {
                splices.insert(0, insert(self.after_colon(key)?, " []".into()));
            }
            return Some(splices);
        }
        let gap = match (earlier.last(), later.first()) {
            (Some(previous), _) => previous.end..item.start.offset,
            (None, Some(next)) => item.end..next.start.offset,
            (None, None) => return Some(vec![(list.span(), "[]".into())]),
        };
        let comments =
            self.text.get(gap.clone()).filter(|gap| gap.contains('#')).unwrap_or_default();
        Some(vec![(item.span(), String::new()), (gap, comments.replacen(',', "", 1))])
    }
}
