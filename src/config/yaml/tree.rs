//! A document whose every node knows where it is written.

use std::{borrow::Cow, ops::Range, rc::Rc};

use serde_json::Value as Json;

/// A place in the text. Lines and columns count from 1.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub offset: usize,
    pub line: u32,
    pub column: u32,
}

impl Mark {
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Quoted,
    /// A `|` or `>` scalar, or a collection laid out by indentation.
    Block,
    /// A collection in brackets.
    Flow,
    /// Only in a tree [as written](super::parse_as_written).
    Alias,
}

/// Numbers and booleans stay text, so that `slug: 007` means what it says.
#[derive(Clone, Debug)]
pub enum Value<'a> {
    Null,
    Text(Cow<'a, str>),
    List(Rc<[Node<'a>]>),
    /// Keys are text and distinct; merge keys are already applied, unless the tree is as written.
    Map(Rc<[(Node<'a>, Node<'a>)]>),
}

#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub value: Value<'a>,
    pub style: Style,
    pub start: Mark,
    /// The offset after a scalar or a closing bracket.
    pub end: usize,
    pub is_anchored: bool,
}

impl<'a> Node<'a> {
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn list(&self) -> Option<&[Self]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    pub fn map(&self) -> Option<&[(Self, Self)]> {
        if let Value::Map(pairs) = &self.value { Some(pairs) } else { None }
    }

    /// The name, key and value of each pair, if this is a map.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &Self, &Self)> {
        self.map()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.text().unwrap_or_default(), key, value))
    }

    pub fn get(&self, name: &str) -> Option<&Self> {
        self.pairs().find(|pair| pair.0 == name).map(|pair| pair.2)
    }

    pub fn span(&self) -> Range<usize> {
        self.start.offset..self.end
    }

    /// Adds the span of each key and value under this node, in order.
    pub fn scalar_spans(&self, spans: &mut Vec<Range<usize>>) {
        match &self.value {
            Value::List(items) => items.iter().for_each(|item| item.scalar_spans(spans)),
            Value::Map(pairs) => pairs
                .iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|node| node.scalar_spans(spans)),
            Value::Text(_) => spans.push(self.span()),
            Value::Null => {}
        }
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Null => Json::Null,
            Value::Text(text) => {
                let typed =
                    (self.style == Style::Plain).then(|| text.parse::<Json>().ok()).flatten();
                let is_exact = |typed: &Json| {
                    (typed.is_number() || typed.is_boolean()) && *text == typed.to_string()
                };
                typed.filter(is_exact).unwrap_or_else(|| text.as_ref().into())
            }
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(_) => self.pairs().map(|(name, _, value)| (name, value.to_json())).collect(),
        }
    }
}
