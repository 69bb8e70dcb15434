//! Hooks and the MCP proxy. `tests/e2e` tries them with the real runtimes and servers.

mod catalogue;
mod confinement;
mod doctor;
mod hook;
mod hook_input;
mod install;
mod mcp;
mod released;
mod scopes;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Ran, Scratch};

const RUNTIMES: [&str; 5] = ["claude-code", "codex", "gemini", "copilot", "cursor"];

/// The settings of each runtime in a project, and in the home folder.
const FILES: [&str; 5] = [
    ".claude/settings.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".github/hooks/modegate.json",
    ".cursor/hooks.json",
];
const USER_FILES: [&str; 5] = [
    "~/.claude/settings.json",
    "~/.codex/hooks.json",
    "~/.gemini/settings.json",
    "~/.copilot/hooks/modegate.json",
    "~/.cursor/hooks.json",
];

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
        "claude-code" | "cursor" => ("Write", json!({"file_path": path, "content": "x"})),
        "codex" => ("apply_patch", json!({"command": format!("*** Add File: {path}\n+x")})),
        "copilot" => ("create", json!({"path": path, "file_text": "x"})),
        _ => ("write_file", json!({"file_path": path, "content": "x"})),
    };
    json!({"tool_name": tool, "tool_input": input}).to_string()
}

/// What a runtime would make of a hook's run: `pass`, `block: REASON`, `ask: REASON`, `narrow: GLOB` or
/// `rewrite: COMMAND`.
#[track_caller]
fn outcome(ran: &Ran) -> String {
    match (ran.code, ran.stdout.trim(), ran.stderr.as_str()) {
        (0, "" | r#"{"permission":"allow"}"#, "") => "pass".into(),
        (2, printed, reason)
            if !reason.trim().is_empty()
                && serde_json::from_str::<Value>(reason).is_err()
                && (printed.is_empty() || printed.contains(r#":"deny""#)) =>
        {
            format!("block: {reason}")
        }
        (0, _, "") => {
            let printed = ran.json();
            let output = printed.get("hookSpecificOutput").unwrap_or(&printed);
            let input = output.get("updatedInput").unwrap_or(&output["tool_input"]);
            if let Some(command) = input["command"].as_str() {
                format!("rewrite: {command}")
            } else if let Some(decision) = output["permissionDecision"].as_str() {
                format!("{decision}: {}", output["permissionDecisionReason"].as_str().unwrap())
            } else {
                format!("narrow: {}", input["glob"].as_str().unwrap())
            }
        }
        _ => panic!("a runtime might run the tool: {ran:?}"),
    }
}

#[track_caller]
fn succeeds(ran: Ran) -> String {
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[track_caller]
fn install(scratch: &Scratch, runtime: &str, flags: &[&str]) -> String {
    succeeds(scratch.run(&[&["hook", "install", runtime], flags].concat()))
}

/// The last handler of the first event in some settings.
fn handler(settings: &str) -> Value {
    let settings: Value = serde_json::from_str(settings).unwrap();
    let list = settings["hooks"].as_object().unwrap().values().next().unwrap();
    let last = list.as_array().unwrap().last().unwrap();
    last.pointer("/hooks/0").unwrap_or(last).clone()
}

fn line_in(scratch: &Scratch, file: &str) -> String {
    let handler = handler(&scratch.read(file));
    handler.get("command").unwrap_or(&handler["bash"]).as_str().unwrap().into()
}

/// A line as a runtime that was started in `folder` would run it.
fn started_in(scratch: &Scratch, folder: &str, line: &str) -> Command {
    let mut shell = scratch.program("sh");
    shell.args(["-c", line]).current_dir(scratch.path(folder));
    shell
}

#[track_caller]
fn run_line(scratch: &Scratch, line: &str, payload: impl ToString) -> Ran {
    Ran::of(&mut started_in(scratch, ".", line), payload.to_string())
}

/// The ids of the requests that await a person.
fn pending(scratch: &Scratch) -> Vec<String> {
    let listed = scratch.run(&["approvals", "--json"]).json();
    listed
        .as_array()
        .unwrap()
        .iter()
        .map(|request| request["id"].as_str().unwrap().into())
        .collect()
}

fn records(log: &str) -> Vec<Value> {
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn assert_blocks(ran: &Ran, cause: &str) {
    assert!(
        outcome(ran).starts_with("block: ") && ran.stderr.contains(cause),
        "expected {cause:?}: {ran:?}"
    );
}
