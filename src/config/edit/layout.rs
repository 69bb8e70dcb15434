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

pub fn insert(at: usize, text: String) -> Splice {
    (at..at, text)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Block YAML for a place that is `indent` columns in, with no line break at either end.
pub fn block(value: Json, indent: usize) -> Result<String, EditError> {
    let text = yaml::to_fragment(&value)?;
    let margin = " ".repeat(indent);
    let indented = text
        .split_terminator('\n')
        .map(|line| if line.is_empty() { String::new() } else { format!("{margin}{line}") });
    Ok(indented.collect::<Vec<_>>().join("\n").split_off(indent))
}

impl Layout<'_> {
    /// The line up to `offset`.
    pub fn before(&self, offset: usize) -> &str {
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
    pub fn block_end(&self, offset: usize, is_pair: bool) -> usize {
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
    pub fn flow(&self, value: Json, neighbour: &Node) -> (String, String) {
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
