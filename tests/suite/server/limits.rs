//! Each limit, against a server whose memory is capped.
#![cfg(target_os = "linux")]

use std::{io::Read, os::unix::net::UnixStream};

use bytes::Bytes;
use http_body_util::StreamBody;
use hyper::body::Frame;
use modegate::wire::{AuthorizeBatchRequest, AuthorizeRequest, Reason, Verdict};
use tokio_stream::StreamExt;
use tonic::Code;
use tower::ServiceExt;

use super::{channel, settled, stub, write};
use crate::support::{Scratch, Sidecar, code_limited_to};

const MIB: usize = 1 << 20;

pub(super) fn capped(scratch: &Scratch, flags: &[&str]) -> Sidecar {
    let mut command = scratch.program("sh");
    command
        .args([
            "-c",
            r#"ulimit -d 400000 && exec "$@""#,
            "sh",
            env!("CARGO_BIN_EXE_modegate"),
            "serve",
        ])
        .args(flags);
    Sidecar::start(command, &scratch.root)
}

pub(super) fn with_arguments(tool: &str, arguments: serde_json::Value) -> AuthorizeRequest {
    AuthorizeRequest {
        tool: tool.into(),
        arguments_json: arguments.to_string(),
        ..write("code", "")
    }
}

pub(super) async fn assert_well(sidecar: &Sidecar) {
    assert_eq!(
        stub(sidecar).await.authorize(write("code", "a.md")).await.unwrap().into_inner().verdict(),
        Verdict::Allow
    );
    assert!(sidecar.megabytes("VmHWM") < 300.0, "{} MB", sidecar.megabytes("VmHWM"));
}

#[tokio::test]
async fn calls_past_a_limit_are_refused_by_name() {
    let scratch = Scratch::new();
    let sidecar = capped(&scratch, &[]);
    let mut stub = stub(&sidecar).await;
    let content = |bytes| {
        with_arguments(
            "write_to_file",
            serde_json::json!({"path": "a", "content": "x".repeat(bytes)}),
        )
    };
    let command =
        |text: String| with_arguments("execute_command", serde_json::json!({"command": text}));
    assert_eq!(
        stub.authorize(content(16 * MIB - 100)).await.unwrap().into_inner().verdict(),
        Verdict::Allow
    );
    for (request, limit) in [
        (write("code", &"a".repeat(4097)), "4096"),
        (command(format!("echo {}", "x".repeat(MIB))), "1 MiB"),
        (command("$(".repeat(100_000)), "64"),
        (AuthorizeRequest { within: vec!["code".into(); 65], ..write("code", "a") }, "64"),
    ] {
        let answer = stub.authorize(request).await.unwrap().into_inner();
        assert!(
            answer.reason() == Reason::InvalidCall && answer.message.contains(limit),
            "{answer:?}"
        );
    }
    let batch =
        |calls| AuthorizeBatchRequest { requests: vec![AuthorizeRequest::default(); calls] };
    assert_eq!(
        stub.authorize_batch(batch(10_000)).await.unwrap().into_inner().responses.len(),
        10_000
    );
    for (refusal, limit) in [
        (stub.authorize(content(16 * MIB)).await.unwrap_err(), "16 MiB"),
        (stub.authorize_batch(batch(10_001)).await.unwrap_err(), "10000"),
        (
            stub.authorize(AuthorizeRequest {
                within: vec![String::new(); MIB],
                ..write("code", "a")
            })
            .await
            .unwrap_err(),
            "64",
        ),
    ] {
        assert!(
            refusal.code() == Code::OutOfRange && refusal.message().contains(limit),
            "{refusal:?}"
        );
    }
    assert_well(&sidecar).await;
}

#[test]
fn policies_past_a_limit_are_refused_by_name() {
    let many: String = (0..10_001)
        .map(|n| format!("- {{slug: m{n}, name: M, roleDefinition: r, groups: []}}\n"))
        .collect();
    for (text, limit, starts) in [
        ("#".repeat(16 * MIB + 1), "16 MiB", false),
        (format!("customModes:\n{many}"), "10000", false),
        (code_limited_to(&"a".repeat(4097)), "4096", true),
    ] {
        let scratch = Scratch::with_modes(&text);
        let mut sidecar = capped(&scratch, &[]);
        assert!(sidecar.log().replace(',', "").contains(limit), "{}", sidecar.log());
        assert_eq!(sidecar.exit_code(), (!starts).then_some(2));
    }
}

#[tokio::test]
async fn clients_that_never_finish_a_message_cannot_starve_the_rest() {
    let scratch = Scratch::new();
    let sidecar = capped(&scratch, &[]);
    let most = Bytes::from([&[0, 0, 0xf0, 0, 0][..], &vec![0; 14 * MIB]].concat());
    let mut slow = Vec::new();
    for _ in 0..40 {
        let (sent, all_sent) = tokio::sync::oneshot::channel::<()>();
        // A second frame is asked for only once the first is on its way, or the call is over.
        let mut sent = Some(sent);
        let frames =
            tokio_stream::iter([most.clone(), Bytes::from_static(&[0]), Bytes::from_static(&[0])])
                .map(move |data| {
                    sent.take_if(|_| data.len() == 1);
                    Ok::<_, tonic::Status>(Frame::data(data))
                });
        let body = tonic::body::Body::new(StreamBody::new(frames.chain(tokio_stream::pending())));
        let request = hyper::Request::post("/modegate.v1.AuthorizationService/Authorize")
            .header("content-type", "application/grpc")
            .body(body)
            .unwrap();
        slow.push(tokio::spawn(channel(&sidecar).await.oneshot(request)));
        all_sent.await.ok();
    }
    let large = with_arguments(
        "write_to_file",
        serde_json::json!({"path": "a", "content": "x".repeat(12 * MIB)}),
    );
    assert_eq!(
        stub(&sidecar).await.authorize(large).await.unwrap().into_inner().verdict(),
        Verdict::Allow
    );
    assert!(slow.iter().filter(|call| call.is_finished()).count() >= 30);
    assert_well(&sidecar).await;
}

#[tokio::test]
async fn a_stream_that_never_reads_is_made_to_wait() {
    let scratch = Scratch::new();
    let sidecar = capped(&scratch, &["--audit-log", "../tmp/audit"]);
    let flood = tokio_stream::iter(std::iter::repeat_n(write("architect", "a.rs"), 5_000_000));
    let _unread = stub(&sidecar).await.authorize_stream(flood).await.unwrap();
    let decided = settled(|| scratch.read("../tmp/audit").lines().count()).await;
    assert!(decided < 50_000, "{decided}");
    assert_well(&sidecar).await;
}

#[tokio::test]
async fn idle_connections_make_way_for_new_ones() {
    let scratch = Scratch::new();
    let sidecar = capped(&scratch, &["--max-connections", "8"]);
    let mut open = stub(&sidecar).await;
    let calls = tokio_stream::once(write("code", "a")).chain(tokio_stream::pending());
    let mut working = open.authorize_stream(calls).await.unwrap().into_inner();
    working.message().await.unwrap();
    let mut idle: Vec<_> =
        (0..100).map(|_| UnixStream::connect(&sidecar.socket).unwrap()).collect();
    assert_well(&sidecar).await;
    // This returns only because the server has closed the connection.
    idle[0].read_to_end(&mut Vec::new()).unwrap();
    assert!(
        tokio::time::timeout(std::time::Duration::from_millis(50), working.message())
            .await
            .is_err()
    );
}
