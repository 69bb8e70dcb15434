//! The audit log when its file is moved, torn or full, or its reader stops.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    process::Stdio,
    thread,
};

use modegate::wire::{AuthorizeRequest, Verdict};
use serde_json::json;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use super::{Stub, channel, http_get, records, stub, write};
use crate::support::{Scratch, Sidecar, eventually};

/// Disturbs the log before each call, and expects the call's record where the log's path leads.
fn check_that_the_log_is_followed(scratch: &Scratch, mut call: impl FnMut()) {
    let log = scratch.path("../tmp/audit");
    let count = |name: &str| records(scratch, &format!("../tmp/{name}")).len();
    call();
    fs::rename(&log, log.with_file_name("old")).unwrap();
    call();
    assert_eq!((count("old"), count("audit")), (1, 1));
    fs::remove_file(&log).unwrap();
    call();
    assert_eq!(count("audit"), 1);
    fs::write(&log, "").unwrap();
    call();
    assert_eq!(count("audit"), 1);

    let mut other_writer = File::options().append(true).open(&log).unwrap();
    other_writer.write_all(br#"{"version":1,"ti"#).unwrap();
    call();
    let text = scratch.read("../tmp/audit");
    let is_whole = |line| serde_json::from_str::<serde_json::Value>(line).is_ok();
    assert_eq!(text.lines().map(is_whole).collect::<Vec<_>>(), [true, false, true]);
}

/// For a command that answers each line with a line.
fn check_that_the_log_is_followed_by(arguments: &[&str], line: &serde_json::Value) {
    let scratch = Scratch::new();
    let mut command = scratch.command(arguments);
    command.env("MODEGATE_AUDIT_LOG", scratch.path("../tmp/audit"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    check_that_the_log_is_followed(&scratch, || {
        writeln!(input, "{line}").unwrap();
        answers.next().unwrap().unwrap();
    });
    drop(input);
    child.wait().unwrap();
}

#[test]
fn check_follows_its_log() {
    let call = json!({"mode": "code", "tool": "skill"});
    check_that_the_log_is_followed_by(&["check", "--jsonl"], &call);
}

#[test]
fn the_proxy_follows_its_log() {
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a"}});
    let arguments = ["mcp", "--mode", "orchestrator", "--name", "db", "--", "cat"];
    check_that_the_log_is_followed_by(&arguments, &call);
}

#[test]
fn the_sidecar_follows_its_log_without_a_signal() {
    let scratch = Scratch::new();
    let sidecar = scratch.serve(&["--audit-log", "{tmp}/audit"]);
    let check = ["check", "--mode", "code", "--tool", "skill", "--server", &sidecar.address];
    check_that_the_log_is_followed(&scratch, || assert_eq!(scratch.run(&check).code, 0));
}

async fn verdict(stub: &mut Stub) -> Verdict {
    stub.authorize(write("code", "a")).await.unwrap().into_inner().verdict()
}

#[tokio::test]
async fn a_log_whose_folder_is_gone_denies_calls_until_it_is_back() {
    let scratch = Scratch::new();
    let folder = scratch.path("../tmp/logs");
    fs::create_dir(&folder).unwrap();
    let sidecar = scratch.serve(&["--audit-log", "{tmp}/logs/audit"]);
    let mut stub = stub(&sidecar).await;
    eventually(|| fs::remove_dir_all(&folder).is_ok());
    assert_eq!(verdict(&mut stub).await, Verdict::Deny);
    fs::create_dir(&folder).unwrap();
    assert_eq!(verdict(&mut stub).await, Verdict::Allow);
    assert_eq!(records(&scratch, "../tmp/logs/audit").len(), 1);
}

fn is_ready(sidecar: &Sidecar) -> bool {
    http_get(sidecar, "/readyz").starts_with("HTTP/1.1 200")
}

/// Calls until one is denied, and gives its message.
async fn fill_the_log(stub: &mut Stub) -> String {
    let call = AuthorizeRequest { trace_id: "x".repeat(3_000), ..write("code", "a") };
    for _ in 0..1_000 {
        let answer = stub.authorize(call.clone()).await.unwrap().into_inner();
        if answer.verdict() == Verdict::Deny {
            return answer.message;
        }
    }
    panic!("the log never filled");
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_full_disk_denies_calls_and_fails_health_until_there_is_room() {
    let scratch = Scratch::new();
    scratch.link("audit", "/dev/full");
    let sidecar = scratch.serve(&["--audit-log", "audit", "--http", "127.0.0.1:0", "--shadow"]);
    let mut stub = stub(&sidecar).await;
    assert!(fill_the_log(&mut stub).await.contains("No space left"));
    let mut health = HealthClient::new(channel(&sidecar).await);
    let mut health = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    while health.message().await.unwrap().unwrap().status() != ServingStatus::NotServing {}
    let readiness = http_get(&sidecar, "/readyz");
    assert!(readiness.starts_with("HTTP/1.1 503") && readiness.contains("No space left"));

    fs::remove_file(scratch.path("audit")).unwrap();
    while health.message().await.unwrap().unwrap().status() != ServingStatus::Serving {}
    assert!(is_ready(&sidecar));
    assert_eq!(verdict(&mut stub).await, Verdict::Allow);
}

#[tokio::test]
async fn readiness_returns_without_a_call_once_a_full_log_is_emptied() {
    let scratch = Scratch::new();
    let mut command = scratch.program("sh");
    command.args(["-c", r#"ulimit -f 64 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_modegate")]);
    command.args(["serve", "--audit-log", "audit", "--http", "127.0.0.1:0"]);
    let sidecar = Sidecar::start(command, &scratch.root);
    fill_the_log(&mut stub(&sidecar).await).await;
    assert!(!is_ready(&sidecar));
    fs::write(scratch.path("audit"), "").unwrap();
    eventually(|| is_ready(&sidecar));
    assert_eq!(scratch.read("audit"), "");
}

#[tokio::test]
async fn a_stalled_reader_is_reported_and_denies_calls_until_it_reads_again() {
    let scratch = Scratch::new();
    let flags = ["serve", "--audit-log", "-", "--http", "127.0.0.1:0", "--threads", "1"];
    let mut command = scratch.command(&flags);
    command.stdout(Stdio::piped());
    let mut sidecar = Sidecar::start(command, &scratch.root);
    let mut stub = stub(&sidecar).await;
    assert!(fill_the_log(&mut stub).await.contains("stopped reading"));
    assert!(http_get(&sidecar, "/readyz").contains("stopped reading"));
    assert!(sidecar.log().contains("stopped reading"));

    let mut log = sidecar.process.stdout.take().unwrap();
    thread::spawn(move || io::copy(&mut log, &mut io::sink()));
    eventually(|| is_ready(&sidecar));
    assert_eq!(verdict(&mut stub).await, Verdict::Allow);
}

#[tokio::test]
async fn a_stalled_reader_of_both_outputs_cannot_keep_the_sidecar_from_stopping() {
    let scratch = Scratch::new();
    let mut command = scratch.program("sh");
    command.args(["-c", r#"exec "$@" 2>&1"#, "sh", env!("CARGO_BIN_EXE_modegate")]);
    command.args(["serve", "--audit-log", "-"]).stdout(Stdio::piped());
    let mut sidecar = Sidecar::start(command, &scratch.root);
    fill_the_log(&mut stub(&sidecar).await).await;
    sidecar.signal(rustix::process::Signal::TERM);
    eventually(|| sidecar.exit_code() == Some(0));
}
