//! `modegate hook RUNTIME` and `modegate use`.

use std::{collections::BTreeMap, fs, os::unix::net::UnixListener, process::Stdio};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{MODES, RUNTIMES, assert_blocks, outcome, project, records, writing};
use crate::support::Ran;

#[derive(Debug, Deserialize)]
struct Case(
    String,
    String,
    Value,
    String,
    #[serde(default)] String,
    #[serde(default)] Map<String, Value>,
);

#[test]
fn cases_get_the_same_answer_in_process_and_from_a_sidecar() {
    let scratch = project();
    scratch.bash("git init -q && git add . && git commit -qm a && git worktree add -q .claude/worktrees/real");
    let wide = "customModes: [{slug: docs, name: Wide, roleDefinition: r, groups: [edit]}]";
    scratch.write(".claude/worktrees/real/.roomodes", wide);
    for name in ["fake/docs/a.md", "../../src/.git"] {
        scratch.write(&format!(".claude/worktrees/{name}"), "");
    }
    scratch.link(".claude/worktrees/link", "../../src");
    scratch.write(
        "~/.copilot/mcp-config.json",
        r#"{"mcpServers": {"tiny_srv": {}, "a": {}, "a-b": {}}}"#,
    );
    let sidecar = scratch.serve(&[]);

    let cases: BTreeMap<String, Vec<Case>> =
        toml::from_str(include_str!("data/hooks.toml")).unwrap();
    let mut wrong = Vec::new();
    for (runtime, cases) in &cases {
        for case @ Case(mode, tool, input, start, text, fields) in cases {
            let mut payload = json!({"cwd": "{workspace}", "tool_name": tool, "tool_input": input});
            payload.as_object_mut().unwrap().extend(fields.clone());
            for gate in [&[][..], &["--server", &sidecar.address]] {
                let arguments = [&["hook", runtime, "--mode", mode], gate].concat();
                let outcome = outcome(
                    &scratch.run_with_input(&arguments, scratch.fill(&payload.to_string())),
                );
                if !outcome.starts_with(start) || !outcome.contains(text) {
                    wrong.push(format!("{runtime} {case:?}: {outcome}"));
                }
            }
        }
    }
    wrong.dedup();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_failure_blocks() {
    let scratch = project();
    scratch.write("broken/.roomodes", "customModes: [");
    let _never_answers = UnixListener::bind(scratch.path("hung")).unwrap();
    for runtime in RUNTIMES {
        let run = |flags: &[&str], input: &[u8]| {
            scratch.run_with_input(&[&["hook", runtime], flags].concat(), input)
        };
        let allowed = writing(runtime, "docs/a.md").into_bytes();
        assert_eq!(outcome(&run(&["--mode", "docs"], &allowed)), "pass");
        for (flags, cause) in [
            ("--mode dcos", "\"docs\""),
            ("", "modegate use"),
            ("--mode docs --typo", "--typo"),
            ("--mode docs --workspace broken", ".roomodes"),
            ("--mode docs --workspace missing", "missing"),
            ("--mode docs --require missing", "missing"),
            ("--mode docs --audit-log src", "src"),
            ("--mode docs --server unix:dead", "sidecar"),
            ("--mode docs --server unix:hung --deadline 50ms", "50ms"),
        ] {
            assert_blocks(&run(&flags.split_whitespace().collect::<Vec<_>>(), &allowed), cause);
        }
        let twice = br#"{"tool_name": "Skill", "tool_name": "Write", "tool_input": {}}"#;
        let (deep, long) = (b"[".repeat(100_000), b" ".repeat(17 << 20));
        for input in [&b""[..], b"{}", b"\xff", b"null", twice, &deep, &allowed.repeat(2)] {
            assert_blocks(&run(&["--mode", "code"], input), "not a tool call");
        }
        assert_blocks(&run(&["--mode", "code"], &long), "16 MiB");
    }
}

#[test]
fn input_that_never_ends_blocks() {
    let scratch = project();
    let mut command = scratch.command(&["hook", "gemini", "--mode", "code", "--deadline", "50ms"]);
    let mut hook = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let _held_open = hook.stdin.take();
    assert_blocks(&hook.wait_with_output().unwrap().into(), "--deadline");
}

#[test]
fn a_question_that_cannot_be_printed_blocks() {
    let scratch = project();
    let payload =
        fs::File::open(scratch.write("payload", writing("claude-code", "CLAUDE.md"))).unwrap();
    let mut command = scratch.command(&["hook", "claude-code", "--mode", "code"]);
    let (_, closed) = std::io::pipe().unwrap();
    assert_blocks(&command.stdin(payload).stdout(closed).output().unwrap().into(), "pipe");
}

#[test]
fn claude_code_names_the_workspace_when_it_starts_the_hook_elsewhere() {
    let scratch = project();
    let mut command = scratch.command(&["hook", "claude-code", "--mode", "code"]);
    command.current_dir(scratch.path("secrets")).env("CLAUDE_PROJECT_DIR", scratch.workspace());
    let payload = writing("claude-code", scratch.path("secrets/key.txt").to_str().unwrap());
    assert_blocks(&Ran::of(&mut command, payload), ".rooignore");
}

#[test]
fn the_plan_folder_may_be_linked_or_moved() {
    let scratch = project();
    scratch.write("~/dotfiles/settings.json", "");
    scratch.link("~/.claude", "dotfiles");
    for path in ["{home}/.claude/plans/a.md", "{home}/moved/plans/a.md"] {
        let mut command = scratch.command(&["hook", "claude-code", "--mode", "docs"]);
        command.env("CLAUDE_CONFIG_DIR", scratch.path("~/moved"));
        assert_eq!(
            outcome(&Ran::of(&mut command, writing("claude-code", &scratch.fill(path)))),
            "pass"
        );
    }
}

#[test]
fn use_sets_the_mode_of_one_workspace_where_no_agent_may_change_it() {
    let scratch = project();
    let state = scratch.root.join("tmp/state");
    let run = |arguments: &[&str], input: &str| {
        Ran::of(scratch.command(arguments).env("XDG_STATE_HOME", &state), input)
    };
    let write = |flags: &[&str], path| {
        run(&[&["hook", "gemini"], flags].concat(), &writing("gemini", path))
    };

    assert_eq!(run(&["use", "docs"], "").code, 0);
    assert_blocks(&write(&[], "src/a.txt"), "^docs/");
    assert_eq!(outcome(&write(&["--mode", "code"], "src/a.txt")), "pass");
    assert_blocks(&write(&["--workspace", "src"], "a.txt"), "modegate use");

    assert_blocks(&run(&["use", "cdoe"], ""), "\"code\"");
    assert_eq!(run(&["use"], "").stdout, "docs\n");
    assert_eq!(run(&["use", "code"], "").code, 0);
    assert_eq!(outcome(&write(&[], "src/a.txt")), "pass");

    let file =
        fs::read_dir(state.join("modegate/current-mode")).unwrap().next().unwrap().unwrap().path();
    assert_blocks(&write(&[], file.to_str().unwrap()), "approval");
}

#[test]
fn the_default_mode_applies_until_another_is_chosen() {
    let scratch = project();
    scratch.write(".roomodes", format!("defaultMode: docs{MODES}"));
    let sidecar = scratch.serve(&[]);
    let write = |flags: &[&str]| {
        let arguments = [&["hook", "codex"], flags].concat();
        outcome(&scratch.run_with_input(&arguments, writing("codex", "src/a.txt")))
    };
    assert!(write(&[]).contains("^docs/"));
    assert!(write(&["--server", &sidecar.address]).contains("^docs/"));
    assert_eq!(scratch.run(&["use"]).stdout, "docs\n");
    assert_eq!(scratch.run(&["use", "code"]).code, 0);
    assert_eq!(write(&[]), "pass");
    assert!(write(&["--mode", "docs"]).contains("^docs/"));
}

#[test]
fn one_tool_call_is_one_record() {
    let scratch = project();
    let sidecar = scratch.serve(&["--audit-log", "{home}/served"]);
    let script = "agent('a', {agentType: 'reader'}); agent('b', {agentType: 'Explore'})";
    let calls = [
        ("claude-code", json!({"tool_name": "Grep", "tool_input": {"pattern": "a"}}), "narrow"),
        (
            "gemini",
            json!({"tool_name": "write_file", "tool_input": {"file_path": "docs/a%2520b"}}),
            "pass",
        ),
        ("claude-code", json!({"tool_name": "Workflow", "tool_input": {"script": script}}), "pass"),
        (
            "claude-code",
            json!({"tool_name": "Read", "tool_input": {"file_path": "a"}, "agent_type": "reader"}),
            "pass",
        ),
    ];
    for (gate, log) in
        [(["--audit-log", "{home}/own"], "~/own"), (["--server", &sidecar.address], "~/served")]
    {
        for (runtime, payload, expected) in &calls {
            let arguments = [&["hook", runtime, "--mode", "docs"], &gate[..]].concat();
            let outcome = outcome(&scratch.run_with_input(&arguments, payload.to_string()));
            assert!(outcome.starts_with(expected), "{payload}: {outcome}");
        }
        let verdicts: Vec<_> =
            records(&scratch.read(log)).iter().map(|it| it["verdict"].clone()).collect();
        assert_eq!(verdicts, ["allow"; 4]);
    }
}

#[test]
fn a_narrowed_search_would_pass_by_itself() {
    let scratch = project();
    scratch.write(".rooignore", "/secrets/\n*.pem\n");
    scratch.write("src/my key, {old} [é]\u{a0}.pem", "");
    let grep = |input: &Value| {
        let payload = json!({"tool_name": "Grep", "tool_input": input}).to_string();
        scratch.run_with_input(&["hook", "claude-code", "--mode", "reader"], payload)
    };
    for input in [json!({"pattern": "a"}), json!({"path": "src"}), json!({"glob": "*.pem,*.txt"})] {
        let narrowed = &grep(&input).json()["hookSpecificOutput"]["updatedInput"];
        assert_eq!(outcome(&grep(narrowed)), "pass", "{narrowed}");
    }
}

#[test]
fn copilot_may_call_the_hook_of_claude_code() {
    let scratch = project();
    let call = |payload: Value| {
        let mut command = scratch.command(&["hook", "claude-code", "--mode", "docs"]);
        outcome(&Ran::of(command.env("COPILOT_CLI", "1"), payload.to_string()))
    };
    assert_eq!(call(json!({"tool_name": "Write", "tool_input": {"path": "docs/a"}})), "pass");
    assert!(
        call(json!({"tool_name": "Edit", "tool_input": "*** Add File: src/a"})).contains("^docs/")
    );
    let input = json!({"file_path": "docs/a"});
    assert_eq!(
        call(json!({"tool_name": "Write", "tool_input": input, "transcript_path": "t"})),
        "pass"
    );
}

#[test]
fn approval_is_requested_only_where_nobody_can_be_prompted() {
    for (runtime, attended, requests) in
        [("claude-code", "1", 0), ("claude-code", "0", 1), ("codex", "1", 1), ("cursor", "1", 1)]
    {
        let scratch = project();
        let write = || {
            let mut command = scratch.command(&["hook", runtime, "--mode", "code"]);
            command.env("CLAUDE_CODE_SESSION_ATTENDED", attended);
            outcome(&Ran::of(&mut command, writing(runtime, "AGENTS.md")))
        };
        let refusal = write();
        let pending = super::pending(&scratch);
        assert_eq!(pending.len(), requests, "{runtime}: {refusal}");
        for id in pending {
            assert!(refusal.contains(&format!("modegate approve {id}")), "{refusal}");
            assert_eq!(scratch.run(&["approve", &id]).code, 0);
            assert_eq!(write(), "pass");
            assert_ne!(write(), "pass");
        }
    }
}

#[test]
fn a_hook_can_wait_for_a_person() {
    let scratch = project();
    let wait = |time, path| {
        let arguments = ["hook", "codex", "--mode", "code", "--wait-for-approval", time];
        scratch.run_with_input(&arguments, writing("codex", path))
    };
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| wait("1m", "AGENTS.md"));
        crate::support::eventually(|| !super::pending(&scratch).is_empty());
        assert_eq!(scratch.run(&["approve", &super::pending(&scratch)[0]]).code, 0);
        assert_eq!(outcome(&waiting.join().unwrap()), "pass");
    });
    assert_blocks(&wait("10ms", "CLAUDE.md"), "modegate approve");
}
