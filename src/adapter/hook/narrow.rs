//! Rewrites a Claude Code search to leave out what the mode may not read.

use serde_json::{Map, Value};

use super::payload::Payload;
use crate::adapter::{Judge, Runtime};
use crate::decision::Decision;

/// An objection speaks for one set of rules, and the ceiling or a second mode may add their own.
const MAX_ROUNDS: usize = 4;

/// The tool's input with excluding globs added, if the gate then allows it.
pub(super) fn search(
    payload: &Payload<'_>,
    objection: &Decision,
    judge: &impl Judge,
) -> Option<Value> {
    if payload.tool_name != "Grep" {
        return None;
    }
    let mut input: Map<String, Value> = serde_json::from_str(payload.arguments()).ok()?;
    let mut globs: Vec<String> =
        input.get("glob").and_then(Value::as_str).map(String::from).into_iter().collect();
    let mut exclude = objection.exclude.clone();
    for _ in 0..MAX_ROUNDS {
        if exclude.is_empty() {
            break;
        }
        globs.extend(exclude.iter().map(|path| excluding(path)));
        input.insert("glob".into(), globs.join(" ").into());
        match payload.decide(Runtime::ClaudeCode, &serde_json::to_string(&input).ok()?, judge) {
            decision if decision.is_allowed() => return Some(input.into()),
            decision => exclude = decision.exclude,
        }
    }
    None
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
