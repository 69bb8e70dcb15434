//! Changing some modes of a file while every other byte of it stays as it is.
//!
//! An edit is a few splices. It is accepted only if the result reads back as the old document with
//! exactly that change, so an unusual layout can cause a refusal but never a loss.

mod layout;
mod update;

use foldhash::HashMap;
use serde_json::{Map, Value as Json};

use super::yaml::{self, Node, SyntaxError};
use super::{NotText, SourceFile, agent, decode, pasted};
use crate::text::{Plain, Quoted};
use layout::{Layout, Splice};

/// A mode's keys as written, known or not.
pub type Entry = Map<String, Json>;

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error(transparent)]
    NotText(#[from] NotText),
    #[error("{}", Plain(.0))]
    Syntax(String),
    #[error(transparent)]
    Yaml(#[from] yaml::Error),
    #[error("the slug {} is used twice; rename or remove one of the two by hand", Quoted(.0))]
    Repeated(String),
    #[error("the change would alter other modes too, as through a YAML anchor; make it by hand")]
    Entangled,
}

impl From<SyntaxError> for EditError {
    fn from(error: SyntaxError) -> Self {
        Self::Syntax(error.message)
    }
}

/// The whole of a YAML or JSON file.
pub fn document(file: &SourceFile) -> Result<Json, EditError> {
    read(&decode(&file.bytes)?)
}

fn read(text: &str) -> Result<Json, EditError> {
    let mut repaired = String::new();
    let (root, parsed) = pasted::parse(text, &mut repaired)?;
    Ok(to_json(&root, parsed))
}

fn to_json(root: &Node, text: &str) -> Json {
    let mut json = root.to_json();
    keep_escapes(root, &mut json, text);
    json
}

/// A dash or space that a pattern has by an escape must not look pasted once it is written out again.
fn keep_escapes(node: &Node, json: &mut Json, text: &str) {
    for (item, json) in
        node.list().into_iter().flatten().zip(json.as_array_mut().into_iter().flatten())
    {
        keep_escapes(item, json, text);
    }
    for ((name, _, value), json) in
        node.pairs().zip(json.as_object_mut().into_iter().flat_map(Map::values_mut))
    {
        match value.text() {
            Some(regex)
                if name == "fileRegex"
                    && text.get(value.span()).is_some_and(str::is_ascii)
                    && !regex.is_ascii() =>
            {
                let escape = |c| {
                    if pasted::is_pasted(c) { format!("\\u{:04x}", c as u32) } else { c.into() }
                };
                *json = regex.chars().map(escape).collect::<String>().into();
            }
            _ => keep_escapes(value, json, text),
        }
    }
}

pub fn slug_of(entry: &Entry) -> String {
    let text = |slug: &Json| slug.as_str().map_or_else(|| slug.to_string(), pasted::as_typed);
    entry.get("slug").map(text).unwrap_or_default()
}

/// The entries of a file that loads. That of an agent file may lack `slug` and `name`.
pub fn entries(file: &SourceFile) -> Result<Vec<Entry>, EditError> {
    let text = decode(&file.bytes)?;
    if !file.is_agent() {
        return Ok(take_entries(&mut read(&text)?));
    }
    let (front, body) = agent::split(&text).unwrap_or_default();
    let mut entry =
        read(text.get(front).unwrap_or_default())?.as_object().cloned().unwrap_or_default();
    let role = text.split_at(body).1.trim();
    if !role.is_empty() {
        entry.insert("roleDefinition".into(), role.into());
    }
    Ok(vec![entry])
}

fn take_entries(document: &mut Json) -> Vec<Entry> {
    let entries =
        document.get_mut("customModes").and_then(Json::as_array_mut).into_iter().flatten();
    entries.filter_map(|entry| entry.as_object_mut().map(std::mem::take)).collect()
}

fn with_entries(mut document: Json, entries: Vec<Entry>) -> Json {
    let mut keys = document.as_object_mut().map(std::mem::take).unwrap_or_default();
    keys.insert("customModes".into(), entries.into_iter().collect());
    keys.into()
}

/// Finds entries by slug.
struct Index(HashMap<String, Option<usize>>);

impl Index {
    fn of(entries: &[Entry]) -> Self {
        let mut places = HashMap::default();
        for (place, entry) in entries.iter().enumerate() {
            places
                .entry(slug_of(entry))
                .and_modify(|repeated| *repeated = None)
                .or_insert(Some(place));
        }
        Self(places)
    }

    fn find(&self, slug: &str) -> Result<Option<usize>, EditError> {
        self.0
            .get(slug)
            .map(|place| place.ok_or_else(|| EditError::Repeated(slug.into())))
            .transpose()
    }
}

/// The file with each of `new` in place of the entry of its slug, or else at the end.
pub fn put(file: &SourceFile, new: &[Entry]) -> Result<Vec<u8>, EditError> {
    let text = decode(&file.bytes)?;
    if let ([entry], true) = (new, file.is_agent()) {
        return Ok(encode(file, put_agent(&text, entry.clone())?));
    }
    let edited = rewrite(&text, |layout, root, mut document| {
        let mut entries = take_entries(&mut document);
        let index = Index::of(&entries);
        let count = entries.len();
        let written = yaml::parse_as_written(layout.text)?;
        let nodes = written.get("customModes").and_then(Node::list).unwrap_or_default();
        let mut splices = Vec::new();
        for entry in new {
            match index
                .find(&slug_of(entry))?
                .and_then(|place| nodes.get(place).zip(entries.get_mut(place)))
            {
                Some((node, old)) => {
                    let old = std::mem::replace(old, entry.clone());
                    splices.push(layout.update(root, node, old, entry)?);
                }
                None => entries.push(entry.clone()),
            }
        }
        if let Some(added @ [_, ..]) = entries.get(count..) {
            splices.extend(layout.append(root, added)?);
        }
        Ok((splices, with_entries(document, entries)))
    })?;
    Ok(encode(file, edited))
}

fn put_agent(text: &str, mut entry: Entry) -> Result<String, EditError> {
    let (front, body) = agent::split(text).ok_or(EditError::Entangled)?;
    let mut text = text.to_owned();
    let old_role = text.split_at(body).1.trim();
    if !old_role.is_empty()
        && let Some(Json::String(role)) = entry.shift_remove("roleDefinition")
        && role != old_role
    {
        text.replace_range(body.., &format!("{role}\n"));
    }
    let edited = rewrite(text.get(front.clone()).unwrap_or_default(), |layout, root, old| {
        let written = yaml::parse_as_written(layout.text)?;
        let old = old.as_object().cloned().unwrap_or_default();
        Ok((vec![layout.update(root, &written, old, &entry)?], entry.into()))
    })?;
    text.replace_range(front, &edited);
    Ok(text)
}

/// The values that a mode takes through aliases in the file `old`, but no longer in `new`.
pub fn unshared(old: &[u8], new: &[u8], slug: &str) -> Vec<String> {
    let old = sharing(old, slug).unwrap_or_default();
    let new = sharing(new, slug).unwrap_or_default();
    let lost = old.shared.into_iter().filter(|value| !new.shared.contains(value));
    let named = lost.filter_map(|(group, key)| match group {
        Some(group) => new.groups.contains(&group).then(|| format!("`{key}` of `{group}`")),
        None => Some(format!("`{key}`")),
    });
    named.collect()
}

#[derive(Default)]
struct Sharing {
    groups: Vec<String>,
    /// Keys of the mode, or of a group's options.
    shared: Vec<(Option<String>, String)>,
}

fn sharing(file: &[u8], slug: &str) -> Option<Sharing> {
    let text = decode(file).ok()?;
    let mut repaired = String::new();
    let (root, _) = pasted::parse(&text, &mut repaired).ok()?;
    let modes = root.get("customModes")?.list()?;
    let mode = modes.iter().find(|mode| mode.get("slug").and_then(Node::text) == Some(slug))?;
    let mut sharing = Sharing::default();
    let mut add = |group: Option<&str>, map: &Node| {
        // An alias has the position of its anchor, which comes earlier.
        let shared = map.pairs().filter(|(.., value)| value.start.offset < mode.start.offset);
        sharing.shared.extend(shared.map(|(key, ..)| (group.map(Into::into), key.into())));
    };
    add(None, mode);
    for grant in mode.get("groups").and_then(Node::list).unwrap_or_default() {
        let (group, options) = grant.list().and_then(<[_]>::split_first).unwrap_or((grant, &[]));
        options.iter().for_each(|options| add(group.text(), options));
        sharing.groups.extend(group.text().map(Into::into));
    }
    Some(sharing)
}

/// The modes file without the entry of `slug`.
pub fn remove(file: &SourceFile, slug: &str) -> Result<Vec<u8>, EditError> {
    let edited = rewrite(&decode(&file.bytes)?, |layout, root, mut document| {
        let mut entries = take_entries(&mut document);
        let place = Index::of(&entries).find(slug)?.ok_or(EditError::Entangled)?;
        entries.remove(place);
        Ok((
            layout.remove(root, place).ok_or(EditError::Entangled)?,
            with_entries(document, entries),
        ))
    })?;
    Ok(encode(file, edited))
}

/// The modes file with `slug` as its `defaultMode`, or with none.
pub fn set_default_mode(file: &SourceFile, slug: Option<&str>) -> Result<Vec<u8>, EditError> {
    const KEY: &str = "defaultMode";
    let edited = rewrite(&decode(&file.bytes)?, |layout, root, old| {
        let mut new = old.as_object().cloned().unwrap_or_default();
        match slug {
            Some(slug) => new.insert(KEY.into(), slug.into()),
            None => new.shift_remove(KEY),
        };
        let splices = layout.set_top_key(root, KEY, &new)?;
        let is_left_empty = new.is_empty() && root.style != yaml::Style::Flow;
        Ok((splices, if is_left_empty { Json::Null } else { new.into() }))
    })?;
    Ok(encode(file, edited))
}

/// Applies the splices that `plan` gives, and checks the result against the document that it expects.
fn rewrite(
    text: &str,
    plan: impl FnOnce(&Layout, &Node, Json) -> Result<(Vec<Splice>, Json), EditError>,
) -> Result<String, EditError> {
    let mut repaired = String::new();
    let (root, parsed) = pasted::parse(text, &mut repaired)?;
    let (mut splices, expected) = plan(&Layout { text: parsed }, &root, to_json(&root, parsed))?;
    splices.sort_by_key(|(range, _)| range.start);
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut offsets = pasted::offsets(text, parsed);
    let mut edited = String::with_capacity(text.len());
    let mut done = 0;
    for (range, new) in splices {
        edited += text.get(done..offsets(range.start)).ok_or(EditError::Entangled)?;
        edited += &new.replace('\n', newline);
        done = offsets(range.end);
    }
    edited += text.split_at(done).1;
    if read(&edited).is_ok_and(|found| found == expected) {
        Ok(edited)
    } else {
        Err(EditError::Entangled)
    }
}

fn encode(file: &SourceFile, text: String) -> Vec<u8> {
    let had_mark = encoding_rs::Encoding::for_bom(&file.bytes).is_some();
    if had_mark { format!("\u{feff}{text}") } else { text }.into_bytes()
}
