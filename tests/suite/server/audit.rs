//! The audit log, shadow mode and replay.

use std::{fs, io::Write, os::unix::fs::PermissionsExt, thread};

use modegate::wire::{AuthorizeRequest, Verdict};
use rustix::process::Signal;
use serde_json::{Value, json};
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use super::{channel, http_get, stub, write};
use crate::support::{Scratch, code_limited_to, eventually};

fn records(scratch: &Scratch, name: &str) -> Vec<Value> {
    scratch.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn lines(calls: &[Value]) -> String {
    calls.iter().map(|call| format!("{call}\n")).collect()
}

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
        call("browser_action", json!({"url": "https://me:SECRET@example.org/SECRET?SECRET"})),
        call("mcp--db--query", json!({"sql": "SECRET"})),
    ];
    scratch.run_with_input(&["check", "--jsonl", "--audit-log", "audit"], lines(&calls));
    assert_eq!(records(&scratch, "audit").len(), calls.len());
    assert!(!scratch.read("audit").contains("SECRET"), "{}", scratch.read("audit"));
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

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_full_disk_denies_calls_and_fails_health_until_there_is_room() {
    let scratch = Scratch::new();
    scratch.link("audit", "/dev/full");
    let sidecar = scratch.serve(&["--audit-log", "audit", "--http", "127.0.0.1:0", "--shadow"]);
    let mut stub = stub(&sidecar).await;
    let answer = stub.authorize(write("code", "a")).await.unwrap().into_inner();
    assert!(
        answer.verdict() == Verdict::Deny && answer.message.contains("No space left"),
        "{answer:?}"
    );
    let readiness = http_get(&sidecar, "/readyz");
    assert!(
        readiness.starts_with("HTTP/1.1 503") && readiness.contains("No space left"),
        "{readiness}"
    );
    let mut health = HealthClient::new(channel(&sidecar).await)
        .watch(HealthCheckRequest::default())
        .await
        .unwrap();
    while health.get_mut().message().await.unwrap().unwrap().status() != ServingStatus::NotServing {
    }

    fs::remove_file(scratch.path("audit")).unwrap();
    sidecar.signal(Signal::HUP);
    eventually(|| http_get(&sidecar, "/readyz").starts_with("HTTP/1.1 200"));
    assert_eq!(
        stub.authorize(write("code", "a")).await.unwrap().into_inner().verdict(),
        Verdict::Allow
    );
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
