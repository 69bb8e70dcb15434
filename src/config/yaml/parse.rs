//! Text to a tree, with aliases and merge keys applied, within limits.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use serde_saphyr::granit_parser::{
    self, ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, Span, StrInput, StructureStyle,
};

use super::{Mark, Node, Style, Value};
use crate::config::MAX_FILE_BYTES;
use crate::text::Quoted;

const MAX_DEPTH: usize = 64;
/// The size of a tree with its aliases written out, counting a node as `NODE_BYTES` and its text.
const MAX_TREE_BYTES: usize = 4 * MAX_FILE_BYTES;
const NODE_BYTES: usize = 32;

#[derive(Debug)]
pub struct SyntaxError {
    pub at: Mark,
    pub message: String,
    pub fix: &'static str,
}

fn fail<T>(at: Mark, message: impl Into<String>, fix: &'static str) -> Result<T, SyntaxError> {
    Err(SyntaxError { at, message: message.into(), fix })
}

fn mark(marker: &Marker) -> Mark {
    let line = marker.line() as u32;
    let column = marker.col() as u32 + 1;
    Mark { offset: marker.byte_offset().unwrap_or_default(), line, column }
}

const QUOTE_IT: &str = "put the value in single quotes";

impl From<ScanError> for SyntaxError {
    fn from(error: ScanError) -> Self {
        use ErrorKind::*;
        let fix = match error.kind() {
            UnknownQuotedScalarEscape | InvalidQuotedScalarHexEscape => {
                "double each backslash, or in YAML use single quotes"
            }
            TabNotAllowed
            | TabInBlockIndentation
            | TabInIndentation
            | TabInPlainScalar
            | TabAtBlockScalarStart => "indent with spaces",
            UnexpectedCharacter { character: '`' } => {
                "remove the code fence, or put the value in single quotes"
            }
            UnknownAnchor | MissingAnchorOrAliasName | UnexpectedCharacter { .. } => QUOTE_IT,
            UnclosedQuotedScalar
            | InvalidTrailingSingleQuotedScalar
            | InvalidTrailingDoubleQuotedScalar => {
                "close the quotes, escape those inside the text, and check for a missing comma"
            }
            ExpectedFlowMappingSeparator
            | ExpectedFlowSequenceSeparator
            | UnclosedFlowCollection { .. }
            | MismatchedFlowCollectionEnd { .. }
            | MisplacedFlowCollectionEnd => {
                "check the commas and brackets, and quote values that hold either"
            }
            _ => {
                "check the indentation here and on the line above, and quote text that holds \": \""
            }
        };
        Self { at: mark(error.marker()), message: format!("bad syntax: {}", error.info()), fix }
    }
}

/// The one document in `text`; null if there is none.
pub fn parse(text: &str) -> Result<Node<'_>, SyntaxError> {
    build(text, false)
}

/// As [`parse`], but an alias has its own position, and `<<` is a key like any other.
pub fn parse_as_written(text: &str) -> Result<Node<'_>, SyntaxError> {
    build(text, true)
}

fn build(text: &str, as_written: bool) -> Result<Node<'_>, SyntaxError> {
    let events =
        Parser::new_from_str_with_options(text, granit_parser::options! { emit_comments: false });
    let mut builder =
        Builder { events, as_written, anchors: HashMap::default(), bytes: 0, deepest: 0, end: 0 };
    let mut root = Node {
        value: Value::Null,
        style: Style::Plain,
        start: Mark::START,
        end: 0,
        is_anchored: false,
    };
    while let Some(document) = builder.next(0, false)? {
        if root.is_null() {
            root = document;
        } else if !document.is_null() {
            return fail(
                document.start,
                "a second YAML document",
                "remove the `---` line and join the two",
            );
        }
    }
    Ok(root)
}

struct Anchored<'a> {
    node: Node<'a>,
    bytes: usize,
    height: usize,
}

struct Builder<'a> {
    events: Parser<'a, StrInput<'a>>,
    as_written: bool,
    anchors: HashMap<usize, Anchored<'a>>,
    /// The size of the tree so far, with aliases written out.
    bytes: usize,
    /// The depth reached under the node being built.
    deepest: usize,
    /// The offset after the latest event.
    end: usize,
}

impl<'a> Builder<'a> {
    /// The next node, or `None` at the end of a collection or of the text.
    fn next(&mut self, depth: usize, in_flow: bool) -> Result<Option<Node<'a>>, SyntaxError> {
        while let Some((event, span)) = self.events.next_event().transpose()? {
            self.end = mark(&span.end).offset;
            match event {
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. } => {
                    break;
                }
                Event::Alias { anchor_id, .. } => {
                    return self.alias(anchor_id, span, depth).map(Some);
                }
                _ if event.is_node() => return self.node(event, span, depth, in_flow).map(Some),
                _ => {}
            }
        }
        Ok(None)
    }

    fn alias(&mut self, id: usize, span: Span, depth: usize) -> Result<Node<'a>, SyntaxError> {
        let at = mark(&span.start);
        let Some(anchored) = self.anchors.get(&id) else {
            return fail(at, "an alias inside its own anchor", "write the value out");
        };
        self.bytes += anchored.bytes;
        self.deepest = self.deepest.max(depth + anchored.height);
        if self.bytes > MAX_TREE_BYTES || self.deepest > MAX_DEPTH {
            return fail(
                at,
                "aliases expand past the limit of 64 MiB or 64 levels",
                "use fewer aliases",
            );
        }
        let node = anchored.node.clone();
        if self.as_written {
            return Ok(Node { style: Style::Alias, start: at, end: self.end, ..node });
        }
        Ok(node)
    }

    fn node(
        &mut self,
        event: Event<'a>,
        span: Span,
        depth: usize,
        in_flow: bool,
    ) -> Result<Node<'a>, SyntaxError> {
        let start = mark(&span.start);
        let anchor = event.anchor_id();
        if depth > MAX_DEPTH {
            return fail(start, "nested deeper than the limit of 64 levels", "flatten it");
        } else if self.bytes > MAX_TREE_BYTES {
            return fail(
                start,
                "more values than the limit of about 2 million",
                "shorten the lists",
            );
        }
        if let Some(tag) = event.tag().filter(|tag| !tag.is_yaml_core_schema()) {
            let at = span.tag_start().map_or(start, |marker| mark(&marker));
            return fail(at, format!("YAML reads {} as a tag", Quoted(&tag.original())), QUOTE_IT);
        }
        let bytes_before = self.bytes;
        let deepest_before = std::mem::replace(&mut self.deepest, depth);
        self.bytes += NODE_BYTES;
        let (value, style) = match event {
            Event::Scalar { value, style, .. } => {
                self.bytes += value.len();
                scalar(value, style, start, in_flow)?
            }
            Event::SequenceStart { style, .. } => self.list(depth + 1, style_of(style))?,
            Event::MappingStart { style, .. } => self.map(depth + 1, style_of(style))?,
            _ => (Value::Null, Style::Plain),
        };
        let node = Node { value, style, start, end: self.end, is_anchored: anchor.is_some() };
        if let Some(id) = anchor {
            let bytes = self.bytes - bytes_before;
            let height = self.deepest - depth;
            self.anchors.insert(id, Anchored { node: node.clone(), bytes, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn list(&mut self, depth: usize, style: Style) -> Result<(Value<'a>, Style), SyntaxError> {
        let mut items = Vec::new();
        while let Some(item) = self.next(depth, style == Style::Flow)? {
            items.push(item);
        }
        Ok((Value::List(items.into()), style))
    }

    fn map(&mut self, depth: usize, style: Style) -> Result<(Value<'a>, Style), SyntaxError> {
        let mut pairs = Vec::new();
        let mut merged = Vec::new();
        let mut names = HashSet::default();
        while let Some(key) = self.next(depth, style == Style::Flow)?
            && let Some(value) = self.next(depth, style == Style::Flow)?
        {
            let Value::Text(name) = &key.value else {
                return fail(key.start, "a key that is not text", "write `key: value`");
            };
            if !names.insert(name.clone()) {
                let fix =
                    "keep one of the two; if a new mode starts here, put `- ` before its first key";
                return fail(key.start, format!("the key {} is given twice", Quoted(name)), fix);
            }
            match (name.as_ref(), value.list()) {
                _ if self.as_written => pairs.push((key, value)),
                ("<<", Some(maps)) => merged.extend_from_slice(maps),
                ("<<", None) => merged.push(value),
                _ => pairs.push((key, value)),
            }
        }
        for source in &merged {
            let Some(inherited) = source.map() else {
                return fail(
                    source.start,
                    "`<<` merges something that is not a map",
                    "give it the alias of a map",
                );
            };
            let is_new = |pair: &&(Node<'a>, _)| matches!(&pair.0.value, Value::Text(name) if names.insert(name.clone()));
            pairs.extend(inherited.iter().filter(is_new).cloned());
        }
        Ok((Value::Map(pairs.into()), style))
    }
}

fn style_of(style: StructureStyle) -> Style {
    if style == StructureStyle::Flow { Style::Flow } else { Style::Block }
}

fn scalar(
    text: Cow<'_, str>,
    style: ScalarStyle,
    at: Mark,
    in_flow: bool,
) -> Result<(Value<'_>, Style), SyntaxError> {
    Ok(match style {
        ScalarStyle::Plain { .. } if matches!(&*text, "" | "~" | "null" | "Null" | "NULL") => {
            (Value::Null, Style::Plain)
        }
        // YAML would read the comment and the key or entry after it as one text.
        ScalarStyle::Plain { .. }
            if in_flow
                && (text.starts_with("//")
                    || text.starts_with("/*") && text.contains([' ', '"'])) =>
        {
            return fail(
                at,
                "a `//` or `/*` comment, which neither JSON nor YAML has",
                "remove the comment",
            );
        }
        ScalarStyle::Plain { .. } => (Value::Text(text), Style::Plain),
        ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => {
            (Value::Text(text), Style::Quoted)
        }
        _ => (Value::Text(text), Style::Block),
    })
}
