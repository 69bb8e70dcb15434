//! Undoing what chat windows and word processors do to text, while leaving prose as it is.

use std::{borrow::Cow, ops::Range};

use super::yaml::{self, Mark, Node, Style, SyntaxError, Value};

fn is_space(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
}

pub(super) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

fn is_gap(c: char) -> bool {
    is_space(c) || is_invisible(c)
}

pub(super) fn is_dash(c: char) -> bool {
    matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// The straight quote that a curly one stands for.
fn straight(c: char) -> Option<char> {
    match c {
        '\u{2018}'..='\u{201b}' => Some('\''),
        '\u{201c}'..='\u{201f}' => Some('"'),
        _ => None,
    }
}

fn is_curly(c: char) -> bool {
    straight(c).is_some()
}

pub(super) fn is_pasted(c: char) -> bool {
    !c.is_ascii() && (is_gap(c) || is_dash(c) || is_curly(c) || c == '…')
}

/// A name, pattern or list entry as it was typed.
pub(crate) fn as_typed(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    straighten(&mend_layout(text)).replace(is_dash, "-").replace('…', "...")
}

fn straighten(text: &str) -> String {
    text.chars().map(|c| straight(c).unwrap_or(c)).collect()
}

/// Straightens quotes, except between two straight ones on a line, where they are prose.
fn straighten_unquoted(text: &str) -> String {
    let parts = text.split_inclusive('\n').flat_map(|line| line.split_inclusive('"').enumerate());
    parts
        .map(
            |(index, part)| {
                if index % 2 == 1 && part.ends_with('"') { part.into() } else { straighten(part) }
            },
        )
        .collect()
}

/// Restores spaces, and the dashes that start list items or end `>-`.
fn mend_layout(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut in_margin = true;
    let mut previous = '\n';
    for c in text.chars() {
        previous = match c {
            // Joiners belong in emoji and in some scripts.
            '\u{200c}' | '\u{200d}' if !previous.is_ascii() && !is_pasted(previous) => c,
            _ if is_invisible(c) => continue,
            _ if is_space(c) => ' ',
            _ if is_dash(c) && (in_margin || matches!(previous, '>' | '|')) => '-',
            _ => c,
        };
        in_margin = matches!(previous, '\n' | '\r')
            || in_margin && matches!(previous, ' ' | '-') && !mended.ends_with("--");
        mended.push(previous);
    }
    mended
}

/// The scalars of a document that pasting has changed.
#[derive(Default)]
struct Damage {
    /// Keys, and values that bear on rights.
    structure: Vec<Range<usize>>,
    /// Prose in curly quotes. By itself it is no sign of pasting.
    wrapped_prose: Vec<Range<usize>>,
}

impl Damage {
    fn of(root: &Node) -> Self {
        let mut damage = Self::default();
        damage.visit(root, true, false);
        damage
    }

    fn visit(&mut self, node: &Node, bears_rights: bool, in_flow: bool) {
        let is_flow = node.style == Style::Flow;
        match &node.value {
            Value::List(items) => {
                items.iter().for_each(|item| self.visit(item, bears_rights, is_flow))
            }
            Value::Map(_) => {
                for (name, key, value) in node.pairs() {
                    let mut name = Cow::from(name);
                    if !name.is_ascii()
                        && (name.contains(|c| is_gap(c) || is_curly(c)) || starts_item(&name))
                    {
                        self.structure.push(key.span());
                        name =
                            as_typed(&name).trim_matches([' ', '-', '"', '\'']).to_owned().into();
                    }
                    self.visit(value, holds_rights(&name), is_flow);
                }
            }
            Value::Text(text) if node.style == Style::Plain && !text.is_ascii() => {
                let is_wrapped = text.starts_with(is_curly) || in_flow && text.ends_with(is_curly);
                if bears_rights && (is_wrapped || starts_item(text) || text.contains(is_gap)) {
                    self.structure.push(node.span());
                } else if is_wrapped && (in_flow || is_one_quotation(text)) {
                    self.wrapped_prose.push(node.span());
                }
            }
            _ => {}
        }
    }
}

fn holds_rights(key: &str) -> bool {
    matches!(key, "customModes" | "slug" | "source" | "groups")
        || super::stray::LIMITS.contains(&key)
}

fn starts_item(text: &str) -> bool {
    text.strip_prefix(is_dash).is_some_and(|rest| rest.starts_with(' '))
}

/// Whether the quote that opens `text` is closed only at its end, if at all.
fn is_one_quotation(text: &str) -> bool {
    let mut chars = text.chars();
    let quote = chars.next().and_then(straight);
    chars.next_back();
    !chars.any(|c| Some(straight(c).unwrap_or(c)) == quote || c == '\\')
}

/// Cleans only the damaged scalars of a text that parses.
fn mend_scalars(text: &str) -> Option<String> {
    let Damage { structure: mut spans, wrapped_prose } = Damage::of(&yaml::parse(text).ok()?);
    spans.extend(wrapped_prose);
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup();
    let mut mended = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        mended += text.get(done..span.start)?;
        done = span.end;
        mended += &straighten(&mend_layout(text.get(span)?));
    }
    Some(mended + text.get(done..)?)
}

fn parse_undamaged(text: &str) -> Result<Node<'_>, SyntaxError> {
    let root = yaml::parse(text)?;
    let Some(span) = Damage::of(&root).structure.into_iter().next() else { return Ok(root) };
    let line = text.get(..span.start).unwrap_or_default().split('\n').count() as u32;
    let at = Mark { offset: span.start, line, column: 1 };
    Err(SyntaxError {
        at,
        message: "a pasted quote, dash or space".into(),
        fix: "type this line again",
    })
}

/// Parses `text` as written if that is sound, else with the lightest repair that makes it so.
/// Also returns the text that was parsed, which has the same lines.
pub(super) fn parse<'a>(
    text: &'a str,
    repaired: &'a mut String,
) -> Result<(Node<'a>, &'a str), SyntaxError> {
    if text.is_ascii() {
        return Ok((yaml::parse(text)?, text));
    }
    let mut error = match parse_undamaged(text) {
        Ok(root) => return Ok((root, text)),
        Err(error) if !text.contains(is_pasted) => return Err(error),
        Err(error) => error,
    };
    let laid_out = mend_layout(text);
    let repairs: [&dyn Fn() -> Option<String>; 4] = [
        &|| mend_scalars(text),
        &|| mend_scalars(&laid_out),
        &|| Some(straighten_unquoted(&laid_out)),
        &|| Some(straighten(&laid_out)),
    ];
    for candidate in repairs.iter().filter_map(|repair| repair()) {
        match parse_undamaged(&candidate).err() {
            None => {
                *repaired = candidate;
                return Ok((yaml::parse(repaired)?, repaired));
            }
            // The reading that gets furthest has met the fault that pasting does not explain.
            Some(later) if later.at.line >= error.at.line => error = later,
            Some(_) => {}
        }
    }
    Err(error)
}

/// Turns rising offsets in `repaired` into offsets in `text`. A repair swaps characters or drops invisible ones.
pub(super) fn offsets(text: &str, repaired: &str) -> impl FnMut(usize) -> usize {
    let mut original = text.chars();
    let mut kept = repaired.char_indices().peekable();
    move |offset| {
        while let Some((_, kept)) = kept.next_if(|(at, _)| *at < offset) {
            original.find(|&c| c == kept || !is_invisible(c));
        }
        text.len() - original.as_str().len()
    }
}
