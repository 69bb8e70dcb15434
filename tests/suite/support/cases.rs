//! Runs a file of `tests/cases` through the binary, in process and through a sidecar.

use std::{collections::BTreeMap, fs, path::Path};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Ran, Scratch};

#[derive(Deserialize)]
struct CaseFile {
    #[serde(flatten)]
    common: Tree,
    scenario: Vec<Scenario>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tree {
    files: BTreeMap<String, String>,
    links: BTreeMap<String, String>,
    setup: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scenario {
    name: String,
    #[serde(flatten)]
    tree: Tree,
    flags: Vec<String>,
    server_refuses: bool,
    calls: Vec<Map<String, Value>>,
}

pub fn run(name: &str) {
    let text =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name))
            .unwrap();
    let file =
        if name.ends_with(".json") { from_regexes(&text) } else { toml::from_str(&text).unwrap() };
    assert!(
        file.scenario.iter().all(|scenario| !scenario.calls.is_empty())
            && !file.scenario.is_empty()
    );
    let failures: Vec<_> =
        file.scenario.iter().flat_map(|scenario| failures(&file.common, scenario)).collect();
    let shown = failures[..failures.len().min(30)].join("\n");
    assert!(failures.is_empty(), "{} wrong answers:\n{shown}", failures.len());
}

fn failures(common: &Tree, scenario: &Scenario) -> Vec<String> {
    let scratch = Scratch::new();
    for (name, content) in common.files.iter().chain(&scenario.tree.files) {
        scratch.write(name, content);
    }
    for (name, target) in common.links.iter().chain(&scenario.tree.links) {
        scratch.link(name, target);
    }
    scratch.bash(&format!("{}\n{}", common.setup, scenario.tree.setup));
    let flags: Vec<_> = scenario.flags.iter().map(String::as_str).collect();
    // Twice over, since a gate that has answered a few calls starts to remember paths.
    let cases = || scenario.calls.iter().cycle().take(2 * scenario.calls.len().max(16));
    let input: String = cases().map(|case| scratch.fill(&format!("{}\n", call(case)))).collect();
    let mut runs =
        vec![scratch.run_with_input(&[&["check", "--jsonl"], &flags[..]].concat(), &input)];
    let mut sidecar = scratch.serve(&flags);
    assert_eq!(
        sidecar.exit_code(),
        scenario.server_refuses.then_some(2),
        "{}: {}",
        scenario.name,
        sidecar.log()
    );
    if !scenario.server_refuses {
        // Run where it sees no policy, so that only the sidecar can answer rightly.
        let mut client = scratch.command(&["check", "--jsonl", "--server", &sidecar.address]);
        runs.push(Ran::of(client.current_dir("/").env("HOME", "/"), &input));
    }
    let mut failures = Vec::new();
    for ran in runs {
        let answers = ran.json_lines();
        assert_eq!(answers.len(), cases().count(), "{}: {}", scenario.name, ran.stderr);
        let wrong = cases().zip(answers).filter(|(case, answer)| !holds(case, answer));
        failures.extend(
            wrong.map(|(case, answer)| format!("{}: {} got {answer}", scenario.name, json!(case))),
        );
    }
    failures.sort();
    failures.dedup();
    failures
}

fn call(case: &Map<String, Value>) -> Value {
    let mut call = case.clone();
    call.retain(|key, _| !matches!(key.as_str(), "expect" | "error" | "says" | "run" | "bash"));
    if let Some(command) = case.get("run") {
        call.extend([
            ("tool".into(), json!("execute_command")),
            ("arguments".into(), json!({"command": command})),
        ]);
    }
    if let Some(command) = case.get("bash") {
        call.extend([
            ("runtime".into(), json!("claude-code")),
            ("tool".into(), json!("Bash")),
            ("arguments".into(), json!({"command": command})),
        ]);
    }
    call.into()
}

fn holds(case: &Map<String, Value>, answer: &Value) -> bool {
    let expect = case["expect"].as_str().unwrap();
    let (verdicts, reason) = expect.split_once(' ').unwrap_or((expect, ""));
    let mut fields = case.get("error").and_then(Value::as_object).into_iter().flatten();
    let mut texts = case.get("says").and_then(Value::as_array).into_iter().flatten();
    let message = answer["message"].as_str().unwrap();
    verdicts.split('|').any(|verdict| answer["verdict"] == verdict)
        && (reason.is_empty() || answer["reason"] == reason)
        && texts.all(|text| message.contains(text.as_str().unwrap()))
        && fields.all(|(field, value)| answer["file_restriction"][field] == *value)
}

/// One scenario with a mode for each pattern. `matches` holds JavaScript's own answers.
fn from_regexes(text: &str) -> CaseFile {
    let golden: Value = serde_json::from_str(text).unwrap();
    let (mut modes, mut calls) = (Vec::new(), Vec::new());
    for (number, entry) in golden["patterns"].as_array().unwrap().iter().enumerate() {
        let (slug, groups) =
            (format!("m{number}"), json!([["edit", {"fileRegex": entry["pattern"]}]]));
        modes.push(json!({"slug": slug, "name": "M", "roleDefinition": "r", "groups": groups}));
        for (index, path) in golden["paths"].as_array().unwrap().iter().enumerate() {
            let expect = match entry["matches"].as_array() {
                None => "deny invalid_policy",
                Some(matches) if matches.contains(&json!(index)) => "allow",
                Some(_) => "deny file_restriction",
            };
            calls.push(
                json!({"mode": slug, "tool": "write_to_file", "path": path, "expect": expect}),
            );
        }
    }
    let files = json!({".roomodes": json!({"customModes": modes}).to_string()});
    serde_json::from_value(
        json!({"scenario": [{"name": "regexes", "files": files, "calls": calls}]}),
    )
    .unwrap()
}
