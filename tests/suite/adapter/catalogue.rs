//! The runtimes' tools are all known, and ordinary use of them draws no objection.

use std::collections::BTreeMap;

use modegate::{call::Call, decision::Reason};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{outcome, project};
use crate::support::Scratch;

#[test]
fn no_offered_tool_is_unknown() {
    let offered: BTreeMap<String, Vec<String>> =
        toml::from_str(include_str!("data/offered-tools.toml")).unwrap();
    let scratch = Scratch::new();
    let engine = scratch.engine();
    let mut unknown = Vec::new();
    for (runtime, tools) in &offered {
        for tool in tools {
            // Codex joins a namespace to a name in its own way when it calls a hook.
            let tool = &tool.replace('.', if tool.starts_with("mcp__") { "__" } else { "" });
            if engine.authorize(&Call { runtime, ..Call::new("code", tool, "") }).reason()
                != Reason::Allowed
            {
                unknown.push(format!("{runtime} {tool}"));
            }
        }
    }
    // The plugin turns OpenCode's MCP names into calls of their server; `tests/e2e` covers that.
    assert_eq!(unknown, ["opencode tiny_srv_echo_note"]);
}

#[derive(Deserialize)]
struct Day {
    planning: Vec<Step>,
    building: Vec<Step>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Step {
    Shell(String),
    Tool(String, Value),
}

fn answer(scratch: &Scratch, runtime: &str, mode: &str, step: &Step) -> String {
    let (tool, input) = match step {
        Step::Shell(command) => ("Bash", json!({"command": command})),
        Step::Tool(tool, input) => (tool.as_str(), input.clone()),
    };
    let (call, answer);
    if runtime == "opencode" {
        call = scratch.fill(&input.to_string());
        let decision = scratch
            .engine()
            .authorize(&Call { runtime, arguments: &call, ..Call::new(mode, tool, "") })
            .decision;
        answer = if decision.is_allowed() { "pass".into() } else { decision.message() };
    } else {
        call = scratch.fill(
            &json!({"cwd": "{workspace}", "tool_name": tool, "tool_input": input}).to_string(),
        );
        answer = outcome(&scratch.run_with_input(&["hook", runtime, "--mode", mode], &call));
    }
    format!("{runtime} {mode} {call}: {answer}")
}

#[test]
fn a_working_day_draws_no_objection() {
    let days: BTreeMap<String, Day> =
        toml::from_str(include_str!("data/working-day.toml")).unwrap();
    let scratch = Scratch::new();
    for (name, content) in
        [(".gitignore", "target\n"), (".git/HEAD", ""), ("target/a.o", ""), ("src/a.txt", "")]
    {
        scratch.write(name, content);
    }
    let mut answers = Vec::new();
    for (runtime, Day { planning, building }) in &days {
        answers.extend(planning.iter().map(|step| answer(&scratch, runtime, "architect", step)));
        answers.extend(
            planning.iter().chain(building).map(|step| answer(&scratch, runtime, "code", step)),
        );
    }
    answers.retain(|answer| !answer.ends_with(": pass"));
    assert!(answers.is_empty(), "{}", answers.join("\n"));
}

#[test]
fn captured_payloads_pass_in_code_and_their_writes_stop_in_a_mode_that_only_reads() {
    let scratch = project();
    let mut writes = 0;
    for line in include_str!("data/payloads.jsonl").lines() {
        let captured: Value = serde_json::from_str(&scratch.fill(line)).unwrap();
        let (name, payload) = (captured["name"].as_str().unwrap(), captured["payload"].to_string());
        let (runtime, _) = name.split_once('/').unwrap();
        let run =
            |mode| outcome(&scratch.run_with_input(&["hook", runtime, "--mode", mode], &payload));
        // This agent's type is the mode `docs`.
        let expected = if name.ends_with("main-agent") { "block" } else { "pass" };
        assert!(run("code").starts_with(expected), "{name}: {}", run("code"));
        if ["Write", "Edit", "write_file", "replace", "apply_patch", " > "].iter().any(|sign| {
            captured["payload"]["tool_name"].as_str().unwrap().ends_with(sign)
                || *sign == " > " && payload.contains(sign)
        }) {
            assert!(run("reader").starts_with("block"), "{name}");
            writes += 1;
        }
    }
    assert!(writes > 15);
}
