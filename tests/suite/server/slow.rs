//! Slow calls: they hold up no quick one, take few threads, and stop with their caller.

use std::{fs, time::Duration};

use bytes::Bytes;
use http_body_util::Full;
use hyper_util::rt::{TokioExecutor, TokioIo};
use modegate::wire::{AuthorizeBatchRequest, AuthorizeRequest, Verdict};
use tokio::{net::UnixStream, task::JoinHandle, time::sleep};
use tonic::{Code, Status};

use super::{Stub, framed, settled, stub, write};
use crate::support::Scratch;

/// Deleting a folder is judged by walking it, since any file there might be protected.
fn with_large_folder() -> Scratch {
    let scratch = Scratch::new();
    for number in 0..2_000 {
        fs::create_dir_all(scratch.path(&format!("large/{number}"))).unwrap();
    }
    scratch
}

fn walk() -> AuthorizeRequest {
    AuthorizeRequest { tool: "delete_file".into(), ..write("code", "large") }
}

/// Starts walks through each of the three RPCs in turn, and waits for the first to end.
async fn start_walks(stub: &Stub, count: usize) -> Vec<JoinHandle<()>> {
    let start = |number| {
        let mut stub = stub.clone();
        tokio::spawn(async move {
            let answer = match number % 3 {
                0 => stub.authorize(walk()).await.unwrap().into_inner(),
                1 => {
                    let batch = AuthorizeBatchRequest { requests: vec![walk()] };
                    stub.authorize_batch(batch).await.unwrap().into_inner().responses.remove(0)
                }
                _ => {
                    let stream = stub.authorize_stream(tokio_stream::once(walk())).await;
                    stream.unwrap().into_inner().message().await.unwrap().unwrap()
                }
            };
            assert_eq!(answer.verdict(), Verdict::Allow);
        })
    };
    let walks: Vec<_> = (0..count).map(start).collect();
    while !walks.iter().any(JoinHandle::is_finished) {
        sleep(Duration::from_millis(5)).await;
    }
    walks
}

fn finished(walks: &[JoinHandle<()>]) -> usize {
    walks.iter().filter(|walk| walk.is_finished()).count()
}

#[tokio::test]
async fn walks_hold_up_no_quick_call_and_no_other_workspace() {
    let scratch = with_large_folder();
    scratch.write("other/small/a", "");
    let sidecar = scratch.serve(&["--threads", "1"]);
    let mut stub = stub(&sidecar).await;
    let walks = start_walks(&stub, 200).await;
    stub.authorize(write("code", "a")).await.unwrap();
    // Two workspaces may happen to share a queue, but hardly three.
    let mut others = tokio::task::JoinSet::new();
    for workspace in ["other", "other/", "other/."] {
        let mut stub = stub.clone();
        let call = AuthorizeRequest { path: "small".into(), workspace: workspace.into(), ..walk() };
        others.spawn(async move { stub.authorize(call).await.unwrap() });
    }
    others.join_next().await.unwrap().unwrap();
    assert!(finished(&walks) < 100, "{} walks went first", finished(&walks));
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn walks_take_few_threads_through_any_rpc() {
    let scratch = with_large_folder();
    let sidecar = scratch.serve(&["--threads", "1"]);
    let walks = start_walks(&stub(&sidecar).await, 240).await;
    while finished(&walks) < 10 {
        let threads = fs::read_dir(format!("/proc/{}/task", sidecar.process.id())).unwrap().count();
        assert!(threads < 40, "{threads} threads");
        sleep(Duration::from_millis(5)).await;
    }
}

#[tokio::test]
async fn slow_and_quick_calls_are_answered_in_order() {
    let scratch = with_large_folder();
    let sidecar = scratch.serve(&[]);
    let mut stub = stub(&sidecar).await;
    let denied = write("architect", "a.rs");
    let requests = vec![denied.clone(), walk(), walk(), denied.clone(), denied, walk()];
    let batch = AuthorizeBatchRequest { requests: requests.clone() };
    let answers = stub.authorize_batch(batch).await.unwrap().into_inner().responses;
    let allowed: Vec<_> = answers.iter().map(|it| it.verdict() == Verdict::Allow).collect();
    assert_eq!(allowed, [false, true, true, false, false, true]);
    let mut stream = stub.authorize_stream(tokio_stream::iter(requests)).await.unwrap();
    for answer in answers {
        assert_eq!(stream.get_mut().message().await.unwrap(), Some(answer));
    }
}

#[tokio::test]
async fn cancelled_calls_are_not_worked_on() {
    let scratch = with_large_folder();
    let sidecar = scratch.serve(&["--audit-log", "{tmp}/audit"]);
    let stub = stub(&sidecar).await;
    start_walks(&stub, 200).await.iter().for_each(JoinHandle::abort);
    let records = settled(|| scratch.read("../tmp/audit").lines().count()).await;
    assert!(records < 100, "{records} were judged");
}

/// The client here keeps no deadline of its own, so it is the server that gives up.
#[tokio::test]
async fn a_call_ends_at_its_deadline() {
    let scratch = with_large_folder();
    let sidecar = scratch.serve(&[]);
    let socket = TokioIo::new(UnixStream::connect(&sidecar.socket).await.unwrap());
    let (mut client, connection) =
        hyper::client::conn::http2::handshake(TokioExecutor::new(), socket).await.unwrap();
    tokio::spawn(connection);
    let batch = framed(&AuthorizeBatchRequest { requests: vec![walk(); 1_000] });
    let request =
        hyper::Request::post("http://localhost/modegate.v1.AuthorizationService/AuthorizeBatch")
            .header("content-type", "application/grpc")
            .header("grpc-timeout", "50m")
            .body(Full::new(Bytes::from(batch)));
    let response = client.send_request(request.unwrap()).await.unwrap();
    let status = Status::from_header_map(response.headers());
    assert_eq!(status.map(|status| status.code()), Some(Code::DeadlineExceeded));
}
