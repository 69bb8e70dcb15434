//! The audit log, shadow mode and replay.

use std::{fs, io::Write, os::unix::fs::PermissionsExt, thread};

use modegate::wire::{AuthorizeRequest, Verdict};
use rustix::process::Signal;
use serde_json::json;

use super::{lines, records, stub, write};
use crate::support::{Scratch, code_limited_to, eventually};

#[tokio::test]
async fn a_record_is_on_disk_before_its_answer_and_follows_a_rotation() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    let sidecar = scratch.serve(&["--audit-log", "audit"]);
    let mut stub = stub(&sidecar).await;
    let answer = stub
        .authorize(AuthorizeRequest { trace_id: "a\nb".into(), ..write("code", "a.rs") })
        .await
        .unwrap();
    let mut record = records(&scratch, "audit").remove(0);
    assert!(humantime::parse_rfc3339(record["time"].take().as_str().unwrap()).is_ok());
    let expected = json!({
        "version": 1, "time": null, "trace_id": "a\nb", "workspace": scratch.workspace(), "mode": "code",
        "tool": "write_to_file", "actions": [{"file": ["write", "a.rs"]}], "verdict": "deny",
        "reason": "file_restriction", "rule": {"file": ".roomodes", "line": 8}, "revision": answer.get_ref().revision,
        "findings": [{"verdict": "deny", "reason": "file_restriction", "path": "a.rs", "rule": {"file": ".roomodes", "line": 8}}],
    });
    assert_eq!(record, expected);
    assert_eq!(scratch.path("audit").metadata().unwrap().permissions().mode() & 0o777, 0o600);

    fs::rename(scratch.path("audit"), scratch.path("old")).unwrap();
    sidecar.signal(Signal::HUP);
    eventually(|| sidecar.log().contains("reopened"));
    assert_eq!(
        stub.authorize(write("debug", "audit")).await.unwrap().into_inner().verdict(),
        Verdict::Deny
    );
    assert_eq!((records(&scratch, "old").len(), records(&scratch, "audit").len()), (1, 1));
    fs::remove_file(scratch.path("audit")).unwrap();
    eventually(|| scratch.path("audit").exists());
}

#[test]
fn content_is_never_recorded() {
    let scratch = Scratch::new();
    let call = |tool, arguments| json!({"mode": "code", "tool": tool, "arguments": arguments});
    let calls = [
        call("write_to_file", json!({"path": "a", "content": "SECRET"})),
        call("write_to_file", json!("SECRET")),
        call("apply_patch", json!({"patch": "*** Add File: a\n+SECRET"})),
        call("execute_command", json!({"command": "cat > a <<E\nSECRET\nE\necho SECRET > b"})),
        call("execute_command", json!({"command": "PYPI_TOKEN=SECRET twine upload"})),
        call(
            "execute_command",
            json!({"command": "export API_KEY='SECRET'; env NPM_TOKEN=SECRET npm i"}),
        ),
        call("browser_action", json!({"url": "https://me:SECRET@example.org/SECRET?SECRET"})),
        call("mcp--db--query", json!({"sql": "SECRET"})),
    ];
    scratch.run_with_input(&["check", "--jsonl", "--audit-log", "audit"], lines(&calls));
    assert_eq!(records(&scratch, "audit").len(), calls.len());
    assert!(!scratch.read("audit").contains("SECRET"), "{}", scratch.read("audit"));
}

#[test]
fn a_name_in_inline_code_that_decided_is_kept_for_replay() {
    let scratch = Scratch::new();
    scratch.write(".env", "");
    let command = r#"python3 -c "print(open('.env').read(), 'SECRET')""#;
    let call =
        json!({"mode": "code", "tool": "execute_command", "arguments": {"command": command}});
    scratch.run_with_input(&["check", "--jsonl", "--audit-log", "audit"], lines(&[call]));
    assert_eq!(records(&scratch, "audit")[0]["verdict"], "ask");
    assert!(!scratch.read("audit").contains("SECRET"));
    assert!(scratch.run(&["replay", "audit"]).stdout.starts_with("0 of 1 verdicts change"));
}

#[test]
fn several_writers_leave_whole_lines() {
    let scratch = Scratch::new();
    let input =
        lines(&vec![json!({"mode": "code", "tool": "skill", "trace_id": "x".repeat(5_000)}); 200]);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                scratch.run_with_input(&["check", "--jsonl", "--audit-log", "{tmp}/audit"], &input)
            });
        }
    });
    assert_eq!(records(&scratch, "../tmp/audit").len(), 800);
}

#[test]
fn the_local_log_is_rotated_and_bounded_and_loses_nothing_with_many_writers() {
    const FULL: u64 = 16 << 20;
    let scratch = Scratch::new();
    let name = |age: &str| format!("~/.local/state/modegate/audit/audit{age}.jsonl");
    let call = lines(&[json!({"mode": "code", "tool": "skill"})]);
    let check = || scratch.run_with_input(&["check", "--jsonl", "--local-audit-log"], &call).code;
    assert_eq!(check(), 0);
    let folder = scratch.path(&name("")).parent().unwrap().to_owned();
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    for _ in 0..4 {
        let log = fs::File::options().write(true).open(scratch.path(&name(""))).unwrap();
        log.set_len(FULL).unwrap();
        thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| assert_eq!(check(), 0)))));
        // A writer that gives up on the lock adds to the full file, and the next one rotates it.
        assert_eq!(check(), 0);
        let full = fs::read(scratch.path(&name(".1"))).unwrap();
        let late = str::from_utf8(&full[FULL as usize..]).unwrap().matches("version").count();
        assert_eq!(late + scratch.read(&name("")).matches("version").count(), 9);
    }
    assert_eq!(folder.read_dir().unwrap().count(), 4);
    let erase =
        ["check", "--local-audit-log", "--mode", "code", "--tool", "write_to_file", &name("")];
    assert!(scratch.run(&erase).stdout.starts_with("deny"));
}

#[test]
fn a_record_says_how_a_call_was_made_and_what_a_callback_answered() {
    let scratch = Scratch::new();
    let calls = [
        json!({"mode": "code", "tool": "skill", "agent_type": "ask", "confined": true}),
        json!({"mode": "code", "tool": "write_to_file", "path": "AGENTS.md", "callback_outcome": "approved"}),
    ];
    let ran = scratch.run_with_input(&["check", "--jsonl", "--audit-log", "audit"], lines(&calls));
    assert_eq!(ran.json_lines()[1]["verdict"], "ask");
    let [first, second] = &records(&scratch, "audit")[..] else { panic!() };
    assert_eq!((&first["as_agent"], &first["confined"]), (&json!(true), &json!(true)));
    assert_eq!([&second["event"], &second["callback_outcome"]], ["callback", "approved"]);
}

#[tokio::test]
async fn a_shadow_log_replays_after_a_kill_and_a_restart() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    for _ in 0..2 {
        let sidecar = scratch.serve(&["--audit-log", "{tmp}/audit", "--shadow"]);
        for path in ["a.md", "a.rs", "{workspace}/b.rs"] {
            let answer =
                stub(&sidecar).await.authorize(write("code", &scratch.fill(path))).await.unwrap();
            assert_eq!(answer.into_inner().verdict(), Verdict::Allow);
        }
        drop(sidecar);
        let mut log = fs::File::options().append(true).open(scratch.path("../tmp/audit")).unwrap();
        log.write_all(br#"{"version":1,"time":"20"#).unwrap();
    }
    let same = scratch.run(&["replay", "{tmp}/audit"]);
    assert!(same.code == 0 && same.stdout.starts_with("0 of 6 verdicts change"), "{same:?}");

    let elsewhere = Scratch::with_modes(&code_limited_to("^b|md$"));
    fs::remove_dir_all(scratch.workspace()).unwrap();
    let changed = elsewhere.run(&["replay", &scratch.fill("{tmp}/audit"), "--json"]);
    assert_eq!(
        (changed.code, &changed.json()["changed"], &changed.json()["damaged_lines"]),
        (1, &json!(2), &json!(2))
    );
    assert_eq!(changed.json()["changes"][0]["now"], "allow");
    assert_eq!(elsewhere.run(&["replay", ".roomodes"]).code, 2);
    assert!(
        elsewhere.run_with_input(&["replay", "-"], r#"{"version":2}"#).stderr.contains("newer")
    );
}
