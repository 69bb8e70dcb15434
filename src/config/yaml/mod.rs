//! YAML 1.2, and so JSON, read and written. The only module that knows the YAML library.

mod parse;
mod tree;

use serde::de::DeserializeOwned;

use crate::text::Plain;
pub(super) use parse::{SyntaxError, parse, parse_as_written};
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
    write(value, true).or_else(|_| write(value, false))
}

/// As [`to_string`], but with no blank lines at the end to run together with those of a file.
pub(super) fn to_fragment(value: &serde_json::Value) -> Result<String, Error> {
    let text = to_string(value)?;
    if text.lines().next_back().is_some_and(|line| line.trim().is_empty()) {
        write(value, false)
    } else {
        Ok(text)
    }
}

fn write(value: &serde_json::Value, with_blocks: bool) -> Result<String, Error> {
    let options = serde_saphyr::ser_options! {
        compact_list_indent: false,
        prefer_block_scalars: with_blocks,
        quote_all: !with_blocks,
        folded_wrap_chars: usize::MAX,
    };
    let text = serde_saphyr::to_string_with_options(value, options).ok();
    text.filter(|text| parse(text).is_ok_and(|root| root.to_json() == *value))
        .ok_or_else(|| Error("the text cannot be written as YAML".into()))
}
