//! Damaged and shuffled payloads never crash a hook, and never get a forbidden write past it.

use fastrand::Rng;
use modegate::adapter::Runtime;
use modegate::adapter::hook::{Payload, Reply, reply};
use modegate::call::Call;
use serde_json::Value;

use super::project;

const SNIPPETS: [&str; 16] = [
    "\"",
    "\\",
    "{",
    "}",
    "[",
    ",",
    "null",
    "\\ud800",
    "\\u0000",
    "../",
    "%2e",
    "@",
    "*",
    "é",
    "agentType",
    "mcp__",
];

fn damage(rng: &mut Rng, payload: &str) -> Vec<u8> {
    let mut bytes = payload.as_bytes().to_vec();
    // Most of a payload is bookkeeping; the tool and its input come last.
    let start = if rng.bool() { payload.find("\"tool_name").unwrap() } else { 0 };
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(start.min(bytes.len())..=bytes.len());
        let end = (at + rng.usize(..6)).min(bytes.len());
        let new = match rng.u8(..3) {
            0 => vec![rng.u8(..)],
            1 => bytes[rng.usize(..=at)..at].to_vec(),
            _ => rng.choice(SNIPPETS).unwrap().into(),
        };
        bytes.splice(at..end, new);
    }
    bytes
}

/// Set `HOOK_INPUT_ROUNDS` to fuzz for longer.
#[test]
fn whatever_passes_in_a_mode_that_only_reads_is_json_and_no_edit() {
    let scratch = project();
    let engine = scratch.engine();
    let judge = |call: Call<'_>| {
        let answer = engine.authorize(&Call { mode: "reader", request_approval: false, ..call });
        assert!(!answer.message().contains("failed while judging"), "{call:?}");
        answer
    };
    let captured = include_str!("data/payloads.jsonl").lines().map(|line| {
        let captured: Value = serde_json::from_str(&scratch.fill(line)).unwrap();
        let is_its_own =
            |runtime: &Runtime| captured["name"].as_str().unwrap().starts_with(runtime.name());
        (Runtime::ALL.into_iter().find(is_its_own).unwrap(), captured["payload"].to_string())
    });
    let captured: Vec<_> = captured.collect();
    let rounds = std::env::var("HOOK_INPUT_ROUNDS").map_or(5_000, |rounds| rounds.parse().unwrap());
    let mut rng = Rng::with_seed(7);
    let mut passed = 0;
    for _ in 0..rounds {
        let (runtime, payload) = rng.choice(&captured).unwrap();
        let input = damage(&mut rng, payload);
        let text = String::from_utf8_lossy(&input);
        let reply = Payload::parse(*runtime, &input).map_or_else(
            |cause| Reply::Block(cause.to_string()),
            |payload| reply(&payload, None, &judge),
        );
        match reply {
            Reply::Block(reason) => {
                assert!(!reason.is_empty() && !reason.contains('\u{1b}'), "{text}")
            }
            Reply::Ask(_) | Reply::Narrow(_) => assert_eq!(*runtime, Runtime::ClaudeCode, "{text}"),
            Reply::Confine(_) => panic!("nothing offered to confine {text}"),
            Reply::Pass => {
                // `Value` cannot hold half a surrogate pair, which JavaScript does send.
                let payload: Value =
                    serde_json::from_str(&text.replace("\\ud", "\\u0")).expect(&text);
                let edits =
                    ["Write", "Edit", "NotebookEdit", "apply_patch", "write_file", "replace"];
                assert!(!edits.contains(&payload["tool_name"].as_str().unwrap()), "{text}");
                passed += 1;
            }
        }
    }
    assert!(passed > rounds / 50, "the damage is too heavy to reach the gate");
}
