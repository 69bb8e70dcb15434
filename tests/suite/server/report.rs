//! `report`, `replay --all`, and the library that reads logs.

use std::{fs, io::Write, time::SystemTime};

use modegate::decision::Verdict;
use modegate::engine::audit::{AuditLog, Entry, Outcome, Reply, Via};
use modegate::report::{Filter, Logs, Tally};
use serde_json::{Value, json};

use super::lines;
use crate::support::{Ran, Scratch, code_limited_to};

/// Written by release 0.1.0, in a workspace with these modes.
const RELEASED_LOG: &str = include_str!("released/audit.jsonl");
const RELEASED_MODES: &str = include_str!("released/modes.yaml");

fn edit(mode: &str, path: &str) -> Value {
    json!({"mode": mode, "tool": "write_to_file", "path": path})
}

fn run(mode: &str, command: &str) -> Value {
    json!({"mode": mode, "tool": "execute_command", "arguments": {"command": command}})
}

/// Makes the calls, on the local log.
fn make(scratch: &Scratch, calls: &[Value]) -> i32 {
    scratch.run_with_input(&["check", "--jsonl", "--local-audit-log"], lines(calls)).code
}

fn record(time: &str, mode: &str, path: &str) -> Value {
    json!({
        "version": 1, "time": time, "workspace": "/gone", "mode": mode, "tool": "write_to_file",
        "actions": [{"file": ["write", path]}], "verdict": "allow", "reason": "allowed",
    })
}

#[test]
fn a_log_of_the_first_release_opens_whole() {
    let scratch = Scratch::with_modes(RELEASED_MODES);
    let report = scratch.run_with_input(&["report", "-", "--json"], RELEASED_LOG).json();
    assert_eq!(report["totals"], json!({"allow": 13, "ask": 3, "deny": 7}));
    assert_eq!((&report["damaged_lines"], &report["allowed_in_shadow"]), (&json!(0), &json!(1)));
    let restricted = report["objections"].as_array().unwrap().iter();
    let restricted = restricted.filter(|it| it["rule"] == json!({"file": ".roomodes", "line": 8}));
    assert_eq!(restricted.map(|it| it["count"].as_u64().unwrap()).sum::<u64>(), 4);

    let replay = scratch.run_with_input(&["replay", "-", "--json"], RELEASED_LOG).json();
    let counts = ["replayed", "without_actions", "changed"].map(|key| replay[key].as_u64());
    assert_eq!(counts, [20, 3, 0].map(Some), "{replay}");
}

#[test]
fn objections_are_grouped_by_rule_with_their_commonest_examples() {
    let scratch = Scratch::with_modes(RELEASED_MODES);
    let mut calls: Vec<_> = (0..9).map(|n| edit("docs", &format!("src/{n}.rs"))).collect();
    calls.extend(vec![edit("docs", "src/\u{202e}.rs"); 4]);
    calls.extend([edit("docs", "a.md"), edit("code", "a.rs")]);
    calls.push(run("docs", "touch a.rs b.rs && git push"));
    make(&scratch, &calls);

    let report = scratch.run(&["report", "--json"]).json();
    assert_eq!(report["modes"][0], json!({"mode": "docs", "allow": 1, "ask": 0, "deny": 14}));
    let commonest = &report["objections"][0];
    assert_eq!((&commonest["count"], &commonest["rule"]["line"]), (&json!(14), &json!(8)));
    assert_eq!(commonest["examples"][0], "src/\u{202e}.rs");
    let text = scratch.run(&["report"]).stdout;
    assert!(text.contains("14  deny (file_restriction) in docs, by .roomodes:8"), "{text}");
    assert!(!text.contains('\u{202e}'), "{text}");
}

const LIMITED: &str = r"customModes:
  - slug: docs
    name: Docs
    roleDefinition: r
    groups:
      - [read, {deny: ['*.csv', '*.tsv']}]
      - [edit, {fileRegex: '^(?!src/).*\.md$'}]
      - [command, {allow: [make], ask: [git fetch, make install]}]
      - [mcp, {allow: [github]}]
  - {slug: viewer, name: Viewer, roleDefinition: r, groups: [read, command]}
";

#[test]
fn the_command_that_a_report_gives_permits_the_call_and_little_else() {
    let read = |path| json!({"mode": "docs", "tool": "read_file", "path": path});
    let mcp = |tool| json!({"mode": "docs", "tool": tool});
    let within =
        |path| json!({"mode": "code", "tool": "write_to_file", "path": path, "within": ["docs"]});
    let hand_off = |to| json!({"mode": "viewer", "tool": "new_task", "arguments": {"mode": to}});
    for (refused, still_refused) in [
        (edit("docs", "src/it's (1).rs"), edit("docs", "src/b.md")),
        (within("src/a.rs"), within("src/a_rs")),
        (edit("viewer", "a.md"), edit("viewer", "b.md")),
        (edit("architect", "a.rs"), edit("architect", "b.rs")),
        (read("a.csv"), read("b.csv")),
        (run("docs", "make install"), run("docs", "git fetch")),
        (run("docs", "git fetch origin"), run("docs", "git fetch upstream")),
        (run("docs", "cargo test -q"), run("docs", "cargo build")),
        (mcp("mcp--db--query"), mcp("mcp--db--drop")),
        (hand_off("docs"), hand_off("code")),
    ] {
        let scratch = Scratch::with_modes(LIMITED);
        assert_eq!(make(&scratch, std::slice::from_ref(&refused)), 1, "{refused}");
        let report = scratch.run(&["report", "--json"]).json();
        let command = report["objections"][0]["permit"].as_str();
        let words = shlex::split(command.unwrap_or_else(|| panic!("{report}"))).unwrap();
        let set = scratch.run(&words[1..].iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(set.code, 0, "{words:?}: {set:?}");
        assert_eq!(
            [refused, still_refused].map(|call| make(&scratch, &[call])),
            [0, 1],
            "{words:?}"
        );
    }
}

#[test]
fn no_command_is_offered_where_none_would_help() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    scratch.write(".rooignore", "secret.*");
    let ceiling = scratch.write("../tmp/ceiling.yaml", code_limited_to("md$"));
    make(&scratch, &[edit("code", "secret.md"), edit("code", "AGENTS.md"), edit("code", "a.rs")]);
    let report = scratch.run(&["report", "--json", "--ceiling", ceiling.to_str().unwrap()]).json();
    let permits = report["objections"].as_array().unwrap().iter().map(|it| &it["permit"]);
    assert_eq!(permits.collect::<Vec<_>>(), [&Value::Null; 3]);
}

#[test]
fn the_command_for_another_project_names_it() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    make(&scratch, &[edit("code", "a.rs")]);
    let report =
        Ran::of(scratch.command(&["report", "--json"]).current_dir(scratch.home()), "").json();
    let command = "modegate modes set code --file-regex 'md$|^a\\.rs$' --workspace {workspace}";
    assert_eq!(report["objections"][0]["permit"], scratch.fill(command));
}

#[test]
fn since_takes_a_span_a_date_or_a_time() {
    let scratch = Scratch::new();
    let now = humantime::format_rfc3339(SystemTime::now()).to_string();
    let times = ["2020-01-01T10:00:00Z", "2020-01-02T10:00:00Z", &now];
    scratch.write("log", lines(&times.map(|time| record(time, "code", "a"))));
    for (since, count) in [
        ("1h", 1),
        ("2020-01-02", 2),
        ("2020-01-01 10:00", 3),
        ("2020-01-01T10:00:01Z", 2),
        ("2020-01-02T11:00:00+02:00", 2),
        ("2020-01-02T09:00:00-02:00", 1),
    ] {
        let report = scratch.run(&["report", "log", "--json", "--since", since]).json();
        assert_eq!(report["totals"]["allow"], count, "{since}");
        let steps = report["timeline"]["steps"].as_array().unwrap();
        assert!(steps.len() <= 96);
        assert_eq!(steps.iter().map(|step| step["allow"].as_u64().unwrap()).sum::<u64>(), count);
    }
}

#[test]
fn what_is_not_a_log_is_refused_by_name() {
    let scratch = Scratch::with_modes(RELEASED_MODES);
    scratch.write("newer", r#"{"version":2}"#);
    for (arguments, cause) in [
        (&["report"][..], "no local audit log"),
        (&["report", "missing"], "missing cannot be read"),
        (&["report", ".roomodes"], "holds no audit record"),
        (&["report", "newer"], "newer than this modegate"),
        (&["report", "--since", "soon"], "such as 2h"),
    ] {
        let ran = scratch.run(arguments);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn answers_to_requests_are_counted_apart_from_calls_and_not_replayed() {
    let scratch = Scratch::new();
    let with = |fields: Value| {
        let mut record = record("2020-01-01T00:00:00Z", "code", "AGENTS.md");
        record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        record
    };
    let request = with(json!({"verdict": "ask", "reason": "protected_file", "approval_id": "a1"}));
    let used = with(json!({"approval_id": "a1"}));
    let callback = with(json!({"event": "callback", "callback_outcome": "rejected"}));
    let log = scratch.write("log", lines(&[request.clone(), request, used, callback]));
    let reply = Reply::new("a1", Outcome::Approved, "me", Via::Terminal);
    AuditLog::open(&log).unwrap().write_reply(&reply).unwrap();

    let report = scratch.run(&["report", "log", "--json"]).json();
    assert_eq!(report["totals"], json!({"allow": 1, "ask": 2, "deny": 0}));
    let approvals = json!({"requested": 1, "approved": 1, "rejected": 1, "used": 1});
    assert_eq!(report["approvals"], approvals);
    assert_eq!(scratch.run(&["replay", "log"]).stdout, "0 of 3 verdicts change.\n");
}

#[test]
fn replay_can_list_every_changed_call() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    let records = ["a.rs", "b.md", "c.rs"].map(|path| record("2020-01-01T00:00:00Z", "code", path));
    scratch.write("log", lines(&records));
    let text = scratch.run(&["replay", "log", "--all"]).stdout;
    assert!(text.starts_with("line 1: allow -> deny (file_restriction)  code write_to_file"));
    assert!(text.lines().nth(1).unwrap().contains("c.rs"), "{text}");
    let listed = scratch.run(&["replay", "log", "--all", "--json"]).json();
    assert_eq!((&listed["calls"][1]["line"], &listed["changed"]), (&json!(3), &json!(2)));
    let none = scratch.run_with_input(&["replay", "-", "--all", "--json"], "");
    assert_eq!(none.json()["calls"], json!([]));
}

#[test]
fn the_newest_entries_come_first_across_files_and_blocks() {
    let scratch = Scratch::new();
    let file = |name, numbers: std::ops::Range<usize>| {
        let record = |number: usize| {
            let padding = "x".repeat(if number % 1_000 == 999 { 600_000 } else { 0 });
            let mode = if number.is_multiple_of(2) { "even" } else { "odd" };
            record("2020-01-01T00:00:00Z", mode, &format!("File-{number}.{padding}"))
        };
        scratch.write(name, lines(&numbers.map(record).collect::<Vec<_>>()) + "{\"version\":1,")
    };
    let logs =
        Logs::new(vec![file("old", 0..3_000), scratch.path("gone"), file("new", 3_000..3_002)]);
    let newest = |filter: Filter, limit| -> Vec<usize> {
        let number = |entry| match entry {
            Entry::Call(record) => record.target().split(['-', '.']).nth(1)?.parse().ok(),
            Entry::Reply(_) => None,
        };
        logs.newest(&filter, limit).unwrap().into_iter().filter_map(number).collect()
    };
    assert!(newest(Filter::default(), usize::MAX).into_iter().eq((0..3_002).rev()));
    assert_eq!(newest(Filter { mode: Some("odd".into()), ..Filter::default() }, 2), [3_001, 2_999]);
    assert_eq!(newest(Filter { text: "file-7.".into(), ..Filter::default() }, 9), [7]);
    assert!(newest(Filter { verdict: Some(Verdict::Deny), ..Filter::default() }, 9).is_empty());
}

#[test]
fn a_tally_reads_each_record_once_through_growth_and_rotation() {
    let scratch = Scratch::new();
    let line = |second| lines(&[record(&format!("2020-01-01T00:00:0{second}Z"), "code", "a")]);
    let logs = Logs::new(vec![scratch.path("old"), scratch.path("new")]);
    let mut tally = Tally::new(None);
    let mut caught_up = || {
        tally.catch_up(&logs, |_, _| {}).unwrap();
        (tally.entries(), tally.damaged_lines())
    };
    let second = line(2);
    let (start, end) = second.split_at(30);
    let path = scratch.write("new", line(1) + start);
    assert_eq!(caught_up(), (1, 0));
    fs::File::options().append(true).open(&path).unwrap().write_all(end.as_bytes()).unwrap();
    fs::rename(&path, scratch.path("old")).unwrap();
    scratch.write("new", line(3));
    assert_eq!([caught_up(), caught_up()], [(3, 0); 2]);
}

#[test]
fn the_path_of_a_refusal_under_run_counts_from_the_root() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    scratch.write("src/a.md", "");
    let mut refusal = record("2020-01-01T00:00:00Z", "code", "src/z.js");
    let fields = json!({
        "event": "run", "workspace": scratch.workspace(), "cwd": scratch.path("src"),
        "verdict": "deny", "reason": "file_restriction",
        "findings": [{"verdict": "deny", "reason": "file_restriction", "path": "src/z.js"}],
    });
    refusal.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let report = scratch.run_with_input(&["report", "-", "--json"], lines(&[refusal])).json();
    let command = r"modegate modes set code --file-regex 'md$|^src/z\.js$'";
    assert_eq!(report["objections"][0]["permit"], command);
}

#[test]
fn replay_reads_the_local_log_and_skips_other_projects() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    assert!(scratch.run(&["replay"]).stderr.contains("no local audit log"));
    make(&scratch, &[edit("code", "a.md"), edit("code", "a.rs")]);
    let mut theirs = record("2020-01-01T00:00:00Z", "code", "a.rs");
    let mut older = vec![theirs.clone()];
    theirs["workspace"] = json!(scratch.home());
    older.splice(..0, vec![theirs; 5_000]);
    scratch.write("~/.local/state/modegate/audit/audit.1.jsonl", lines(&older));
    let text = scratch.run(&["replay"]).stdout;
    for part in ["line 5001 of audit.1.jsonl:", "1 of 3 verdicts change", "workspaces: 5000 calls"]
    {
        assert!(text.contains(part), "{text}");
    }
}
