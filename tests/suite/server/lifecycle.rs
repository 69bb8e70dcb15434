//! Starting and stopping.

use std::time::Duration;

use modegate::wire::{AuthorizeBatchRequest, Verdict};
use rustix::process::Signal;
use tokio_stream::StreamExt;

use super::{stub, write};
use crate::support::{Scratch, Sidecar, eventually};

#[test]
fn a_dead_servers_socket_is_reclaimed_and_a_live_ones_is_not() {
    let scratch = Scratch::new();
    let first = scratch.serve(&[]);
    let address = first.address.clone();
    let check =
        || scratch.run(&["check", "--mode", "code", "--tool", "skill", "--server", &address]).code;
    let second = scratch.run(&["serve", "--listen", &address]);
    assert!(second.code == 2 && second.stderr.contains("already listening"), "{second:?}");
    assert_eq!(check(), 0);
    drop(first);
    assert_eq!(check(), 2);
    let _third = scratch.serve(&[]);
    assert_eq!(check(), 0);
}

#[test]
fn a_file_in_the_sockets_place_is_left_alone() {
    let scratch = Scratch::new();
    scratch.write("notes", "mine");
    assert_eq!(scratch.run(&["serve", "--listen", "unix:notes"]).code, 2);
    assert_eq!(scratch.read("notes"), "mine");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn sigterm_finishes_calls_in_flight_and_ends_idle_streams() {
    let scratch = Scratch::new();
    let mut sidecar = scratch.serve(&["--audit-log", "{tmp}/audit"]);
    let _silent = std::os::unix::net::UnixStream::connect(&sidecar.socket).unwrap();
    let mut stub = stub(&sidecar).await;
    let mut idle = stub.authorize_stream(tokio_stream::pending()).await.unwrap().into_inner();
    let requests = vec![write("code", "a/../b"); 10_000];
    let batch =
        tokio::spawn(async move { stub.authorize_batch(AuthorizeBatchRequest { requests }).await });
    eventually(|| !scratch.read("../tmp/audit").is_empty());
    sidecar.signal(Signal::TERM);
    let answers = batch.await.unwrap().unwrap().into_inner().responses;
    assert_eq!(answers.iter().filter(|answer| answer.verdict() == Verdict::Allow).count(), 10_000);
    assert_eq!(idle.next().await.unwrap().unwrap_err().code(), tonic::Code::Unavailable);
    assert!(sidecar.process.wait().unwrap().success() && !sidecar.socket.exists());
    assert_eq!(scratch.read("../tmp/audit").lines().count(), 10_000);
    assert!(!sidecar.log().contains("did not finish"));
}

#[tokio::test]
async fn sigterm_leaves_a_slow_reader_its_answer() {
    // All of the answer but its last frame fits in Linux's default socket buffer.
    const CALLS: usize = 8_000;
    let scratch = Scratch::new();
    let mut sidecar = scratch.serve(&["--audit-log", "{tmp}/audit"]);
    let (mut stub, requests) = (stub(&sidecar).await, vec![write("code", "a/../b"); CALLS]);
    let batch =
        tokio::spawn(async move { stub.authorize_batch(AuthorizeBatchRequest { requests }).await });
    while scratch.read("../tmp/audit").is_empty() && !batch.is_finished() {
        tokio::task::yield_now().await;
    }
    // The client shares this thread, so it reads nothing until the next `await`.
    sidecar.signal(Signal::TERM);
    eventually(|| scratch.read("../tmp/audit").lines().count() == CALLS);
    std::thread::sleep(Duration::from_millis(200));
    assert_eq!(batch.await.unwrap().unwrap().into_inner().responses.len(), CALLS);
    assert!(sidecar.process.wait().unwrap().success());
}

#[test]
fn a_private_sidecar_ends_when_its_stdin_closes() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["serve", "--until-stdin-closes"]);
    command.stdin(std::process::Stdio::piped());
    let mut sidecar = Sidecar::start(command, &scratch.root);
    let check = ["check", "--mode", "code", "--tool", "skill", "--server", &sidecar.address];
    assert_eq!(scratch.run(&check).code, 0);
    drop(sidecar.process.stdin.take());
    eventually(|| sidecar.exit_code() == Some(0));
    assert!(!sidecar.socket.exists());
}

#[test]
fn the_log_can_be_json() {
    let scratch =
        Scratch::with_modes("customModes: [{slug: a, name: A, roleDefinition: r, groups: [todo]}]");
    let mut sidecar = scratch.serve(&["--log-format", "json"]);
    sidecar.terminate();
    let lines: Vec<serde_json::Value> =
        sidecar.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.iter().any(|line| line["level"] == "WARN")
            && lines.iter().any(|line| line["message"] == "listening")
    );
}
