//! Hooks and the MCP proxy. `tests/e2e` tries them with the real runtimes and servers.

mod catalogue;
mod hook;
mod hook_input;
mod install;
mod mcp;

use serde_json::{Value, json};

use crate::support::{Ran, Scratch};

const RUNTIMES: [&str; 3] = ["claude-code", "codex", "gemini"];

const MODES: &str = r#"
customModes:
  - {slug: docs, name: Docs, roleDefinition: r, groups: [read, [edit, {fileRegex: '^docs/'}], command, mcp]}
  - {slug: reader, name: Reader, roleDefinition: r, groups: [read]}
  - slug: picky
    name: Picky
    roleDefinition: r
    groups:
      - read
      - [edit, {fileRegex: '^docs/'}]
      - [browser, {allow: [example.com]}]
      - [mcp, {allow: [tiny_srv, my.notes, filesystem], ask: [tiny_srv/send], deny: [filesystem/move_file, "*/drop"]}]
"#;

fn project() -> Scratch {
    let scratch = Scratch::with_modes(MODES);
    scratch.write(".rooignore", "/secrets/\n");
    scratch.write("secrets/key.txt", "");
    scratch.write("src/a.txt", "");
    scratch
}

/// The payload with which `runtime` would write `path`.
fn writing(runtime: &str, path: &str) -> String {
    let (tool, input) = match runtime {
        "claude-code" => ("Write", json!({"file_path": path, "content": "x"})),
        "codex" => ("apply_patch", json!({"command": format!("*** Add File: {path}\n+x")})),
        _ => ("write_file", json!({"file_path": path, "content": "x"})),
    };
    json!({"tool_name": tool, "tool_input": input}).to_string()
}

/// What a runtime would make of a hook's run: `pass`, `block: REASON`, `ask: REASON` or `narrow: GLOB`.
#[track_caller]
fn outcome(ran: &Ran) -> String {
    match (ran.code, ran.stdout.as_str(), ran.stderr.as_str()) {
        (0, "", "") => "pass".into(),
        (2, "", reason)
            if !reason.trim().is_empty() && serde_json::from_str::<Value>(reason).is_err() =>
        {
            format!("block: {reason}")
        }
        (0, _, "") => {
            let output = &ran.json()["hookSpecificOutput"];
            assert_eq!(output["hookEventName"], "PreToolUse");
            match output["permissionDecision"].as_str() {
                Some(decision) => {
                    format!("{decision}: {}", output["permissionDecisionReason"].as_str().unwrap())
                }
                None => format!("narrow: {}", output["updatedInput"]["glob"].as_str().unwrap()),
            }
        }
        _ => panic!("a runtime might run the tool: {ran:?}"),
    }
}

#[track_caller]
fn assert_blocks(ran: &Ran, cause: &str) {
    assert!(
        outcome(ran).starts_with("block: ") && ran.stderr.contains(cause),
        "expected {cause:?}: {ran:?}"
    );
}
