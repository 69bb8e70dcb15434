//! Changing a value by rewriting only the parts that differ, so that comments, aliases and merge
//! keys stay. The nodes here are as written.

use std::{collections::VecDeque, ops::Range};

use serde_json::{Value as Json, json};

use super::layout::{Layout, Splice, block, insert};
use super::{EditError, Entry};
use crate::config::yaml::{Node, Style};

const MERGE: &str = "<<";

/// A pair of a map, or an item of a list.
struct Member<'a> {
    key: Option<&'a Node<'a>>,
    value: &'a Node<'a>,
    /// Where the member before it ends, so that comments and a comma lie between.
    after: usize,
    /// From its key or dash. In a block it includes a comment at the end of the line.
    span: Range<usize>,
}

/// What a member of the changed map or list comes from.
enum Wanted<'a> {
    Kept(usize),
    Changed(usize, &'a Json, &'a Json),
    Added(Option<&'a str>, &'a Json),
}

impl Layout<'_> {
    /// Turns the mode `old`, which is written at `node`, into `new`.
    pub fn update(
        &self,
        root: &Node,
        node: &Node,
        old: Entry,
        new: &Entry,
    ) -> Result<Splice, EditError> {
        let new = Json::from(new.clone());
        if node.is_null() {
            return Ok(insert(0, block(new, 0)? + "\n"));
        } else if root.style == Style::Flow
            && serde_json::from_str::<Json>(self.slice(node.span())).is_ok()
        {
            // JSON has nothing to keep, and must stay JSON.
            return Ok((node.span(), self.flow(new, node).0));
        }
        let splice = self.change(node, node.start.offset, &old.into(), &new, false);
        Ok(self.narrowed(splice.ok_or(EditError::Entangled)?))
    }

    fn slice(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    /// Without the lines at either end that stay, since the file may have pasted characters there.
    fn narrowed(&self, (mut range, new): Splice) -> Splice {
        let mut rest = new.as_str();
        for line in self.slice(range.clone()).split_inclusive('\n') {
            let Some(after) = rest.strip_prefix(line) else { break };
            rest = after;
            range.start += line.len();
        }
        for line in self.slice(range.clone()).split_inclusive('\n').rev() {
            let Some(before) = rest.strip_suffix(line) else { break };
            rest = before;
            range.end -= line.len();
        }
        (range, rest.replace("\r\n", "\n"))
    }

    /// `None` if the value cannot be changed where it stands. `from` is past its key or dash.
    fn change(
        &self,
        node: &Node,
        from: usize,
        old: &Json,
        new: &Json,
        in_flow: bool,
    ) -> Option<Splice> {
        let text = match (node.style, old, new) {
            (Style::Alias, Json::Object(old), Json::Object(new))
                if old.keys().all(|name| new.contains_key(name)) =>
            {
                let own = new.iter().filter(|(name, value)| old.get(*name) != Some(value));
                let own = own.map(|(name, value)| inline_member(Some(name), value));
                let merge = format!("{MERGE}: {}", self.slice(node.span()));
                format!("{{{}}}", [merge].into_iter().chain(own).collect::<Vec<_>>().join(", "))
            }
            (Style::Alias, ..) => inline(new),
            (_, Json::Object(old), Json::Object(new)) => {
                return self.rebuild(node, from, &wanted_pairs(node, old, new));
            }
            (_, Json::Array(old), Json::Array(new)) => {
                return self.rebuild(node, from, &wanted_items(old, new));
            }
            _ if node.style == Style::Block || node.text().is_none() => return None,
            _ if in_flow => inline(new),
            (.., Json::Array(_) | Json::Object(_)) => return None,
            _ => block(new.clone(), 0).ok().filter(|text| !text.contains('\n'))?,
        };
        Some((node.span(), text))
    }

    fn members<'n>(&self, node: &'n Node<'n>, from: usize) -> Option<Vec<Member<'n>>> {
        let pairs = node.pairs().map(|(_, key, value)| (Some(key), value));
        let items = node.list().into_iter().flatten().map(|item| (None, item));
        let mut members: Vec<Member> = Vec::new();
        for (key, value) in pairs.chain(items) {
            let after = members.last().map(|last| last.span.end);
            let span = if node.style == Style::Flow {
                key.unwrap_or(value).start.offset..value.end
            } else {
                let start = key.map(|key| key.start.offset);
                let start = start.or_else(|| self.next_dash(after.unwrap_or(from)))?;
                start..self.block_end(start, key.is_some())
            };
            members.push(Member { key, value, after: after.unwrap_or(span.start), span });
        }
        Some(members)
    }

    fn next_dash(&self, mut from: usize) -> Option<usize> {
        self.text.get(from..)?.split_inclusive('\n').find_map(|line| {
            let code = line.split('#').next()?;
            let dash = ["- ", "-\n", "-\r"].into_iter().filter_map(|dash| code.find(dash)).min();
            from += line.len();
            Some(from - line.len() + dash?)
        })
    }

    /// A map or list with the `wanted` members, each with the comments that it had.
    fn rebuild(&self, node: &Node, from: usize, wanted: &[Wanted]) -> Option<Splice> {
        let in_flow = node.style == Style::Flow;
        let members = self.members(node, from)?;
        let span = members.first()?.span.start..members.last()?.span.end;
        // In `[edit, fileRegex: x]`, the map has no braces to hold a second pair.
        if wanted.is_empty() || in_flow && span.start == node.start.offset {
            return None;
        }
        let indent = self.before(span.start).len();
        let separator = if in_flow { ", ".into() } else { format!("\n{:indent$}", "") };
        let mut dropped: Vec<_> = members.iter().map(Some).collect();
        let mut text = String::new();
        for wanted in wanted {
            let (member, written) = match *wanted {
                Wanted::Added(name, new) => (None, fresh(name, new, indent, in_flow)?),
                Wanted::Kept(place) => {
                    let member = dropped.get_mut(place)?.take()?;
                    (Some(member), self.slice(member.span.clone()).into())
                }
                Wanted::Changed(place, old, new) => {
                    let member = dropped.get_mut(place)?.take()?;
                    (Some(member), self.changed_member(member, old, new, indent, in_flow)?)
                }
            };
            let gap = member.map(|member| self.slice(member.after..member.span.start));
            let gap = gap.filter(|gap| !gap.is_empty()).unwrap_or(&separator);
            text +=
                if text.is_empty() { gap.trim_start_matches([',', ' ', '\r', '\n']) } else { gap };
            text += &written;
        }
        let comments = |member: &Member| self.comments(member, member.after, indent);
        Some((span, dropped.into_iter().flatten().map(comments).chain([text]).collect()))
    }

    fn changed_member(
        &self,
        member: &Member,
        old: &Json,
        new: &Json,
        indent: usize,
        in_flow: bool,
    ) -> Option<String> {
        let Range { start, end } = member.span;
        let from = member.key.map_or(start + 1, |key| key.end);
        if let Some((part, text)) = self.change(member.value, from, old, new, in_flow) {
            return Some(
                [self.slice(start..part.start), &text, self.slice(part.end..end)].concat(),
            );
        }
        let written = fresh(member.key.and_then(Node::text), new, indent, in_flow)?;
        Some(self.comments(member, start, indent) + &written)
    }

    /// The comments from `done` to the end of a member that goes, as lines to put above another.
    fn comments(&self, member: &Member, mut done: usize, indent: usize) -> String {
        let mut scalars = Vec::new();
        member
            .key
            .into_iter()
            .chain([member.value])
            .for_each(|node| node.scalar_spans(&mut scalars));
        scalars.retain(|span| member.span.contains(&span.start));
        scalars.push(member.span.end..member.span.end);
        let mut text = String::new();
        for span in scalars {
            let lines = self.slice(done..span.start).lines();
            let comments = lines.filter_map(|line| line.split_once('#'));
            text.extend(comments.map(|(_, comment)| format!("#{comment}\n{:indent$}", "")));
            done = done.max(span.end);
        }
        text
    }
}

fn wanted_pairs<'a>(node: &Node, old: &'a Entry, new: &'a Entry) -> Vec<Wanted<'a>> {
    // A key can be overridden but not taken away, so a merge that supplies a removed one must go.
    let mut removed = old.keys().filter(|name| !new.contains_key(*name));
    let merges = node.get(MERGE).is_some_and(|merged| !removed.any(|name| supplies(merged, name)));
    let own = node.pairs().enumerate().filter_map(|(place, (name, ..))| match name {
        MERGE => merges.then_some(Wanted::Kept(place)),
        _ => Some(compared(place, old.get(name)?, new.get(name)?)),
    });
    let is_inherited = |name: &str, value| merges && old.get(name) == Some(value);
    let added =
        new.iter().filter(|(name, value)| node.get(name).is_none() && !is_inherited(name, *value));
    own.chain(added.map(|(name, value)| Wanted::Added(Some(name), value))).collect()
}

fn supplies(merged: &Node, name: &str) -> bool {
    let mut further = merged.list().into_iter().flatten().chain(merged.get(MERGE));
    merged.get(name).is_some() || further.any(|merged| supplies(merged, name))
}

fn wanted_items<'a>(old: &'a [Json], new: &'a [Json]) -> Vec<Wanted<'a>> {
    // A group is known by its name, and has one map of options.
    let name = |item: &'a Json| (!item.is_object()).then(|| item.get(0).unwrap_or(item));
    let mut unused: VecDeque<_> = old.iter().enumerate().collect();
    let wanted = new.iter().map(|new| {
        let found = unused.iter().position(|(_, old)| name(old) == name(new));
        match found.and_then(|found| unused.remove(found)) {
            Some((place, old)) => compared(place, old, new),
            None => Wanted::Added(None, new),
        }
    });
    wanted.collect()
}

fn compared<'a>(place: usize, old: &'a Json, new: &'a Json) -> Wanted<'a> {
    if old == new { Wanted::Kept(place) } else { Wanted::Changed(place, old, new) }
}

/// A new pair or item.
fn fresh(name: Option<&str>, value: &Json, indent: usize, in_flow: bool) -> Option<String> {
    if in_flow {
        return Some(inline_member(name, value));
    }
    block(name.map_or_else(|| json!([value]), |name| json!({name: value})), indent).ok()
}

fn inline_member(name: Option<&str>, value: &Json) -> String {
    name.map(|name| inline(&name.into()) + ": ").unwrap_or_default() + &inline(value)
}

/// YAML on one line. Single quotes keep a pattern readable.
fn inline(value: &Json) -> String {
    match value {
        Json::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Json::Object(pairs) => {
            let pairs = pairs.iter().map(|(name, value)| inline_member(Some(name), value));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        Json::String(text) if !text.contains(char::is_control) => {
            let plain = block(value.clone(), 0).ok();
            let plain = plain.filter(|plain| plain.chars().all(|c| c.is_ascii_alphanumeric()));
            plain.unwrap_or_else(|| format!("'{}'", text.replace('\'', "''")))
        }
        _ => value.to_string(),
    }
}
