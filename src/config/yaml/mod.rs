//! YAML 1.2, and so JSON, read and written. The only module that knows the YAML library.

mod parse;
mod tree;

use serde::de::DeserializeOwned;

use crate::text::Plain;
pub(super) use parse::{SyntaxError, parse};
pub(super) use tree::{Mark, Node, Style, Value};

#[derive(Debug, thiserror::Error)]
#[error("{}", Plain(.0))]
pub struct Error(String);

/// Reads a YAML or JSON document that is not a modes file.
pub fn from_str<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        reject_unsupported_tags: true,
        with_snippet: false,
        emit_comments: false,
    };
    serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| Error(error.render_with_formatter(&serde_saphyr::UserMessageFormatter)))
}

/// Block YAML that reads back as `value`.
pub fn to_string(value: &serde_json::Value) -> Result<String, Error> {
    // Block scalars read best, but cannot hold every text.
    let written = [true, false].into_iter().find_map(|blocks| {
        let options = serde_saphyr::ser_options! {
            compact_list_indent: false,
            prefer_block_scalars: blocks,
            quote_all: !blocks,
            folded_wrap_chars: usize::MAX,
        };
        let text = serde_saphyr::to_string_with_options(value, options).ok()?;
        let reads_back = parse(&text).is_ok_and(|root| root.to_json() == *value);
        // Blank lines at the end would run together with those of the file that this goes into.
        let ends_blank = text.lines().next_back().is_some_and(|line| line.trim().is_empty());
        (reads_back && !ends_blank).then_some(text)
    });
    written.ok_or_else(|| Error("the text cannot be written as YAML".into()))
}
