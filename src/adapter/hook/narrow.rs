//! Rewrites a Claude Code search to leave out what the mode may not read.

use serde_json::{Map, Value};

use super::Payload;
use crate::adapter::Runtime;

/// The input of a search that can be narrowed.
pub(super) struct Search(Map<String, Value>);

impl Search {
    pub fn of(payload: &Payload<'_>) -> Option<Self> {
        if payload.runtime != Runtime::ClaudeCode || payload.tool != "Grep" {
            return None;
        }
        serde_json::from_str(&payload.arguments).ok().map(Self)
    }

    /// The input with a glob for each of `paths`. They come last, since the last match wins.
    pub fn without(mut self, paths: &[String]) -> Value {
        let own = self.0.get("glob").and_then(Value::as_str).map(String::from);
        let globs: Vec<_> =
            own.into_iter().chain(paths.iter().map(|path| excluding(path))).collect();
        self.0.insert("glob".into(), globs.join(" ").into());
        self.0.into()
    }
}

/// Blanks and commas would split the glob, so wildcards stand in for them and for glob syntax.
fn excluding(path: &str) -> String {
    let literal = path.chars().map(|c| match c {
        '/' | '.' | '-' | '_' => c,
        c if c.is_alphanumeric() => c,
        c if c.is_ascii() => '?',
        // To ripgrep, `?` is one byte.
        _ => '*',
    });
    let mut literal: Vec<char> = literal.collect();
    literal.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    "!/".chars().chain(literal).collect()
}
