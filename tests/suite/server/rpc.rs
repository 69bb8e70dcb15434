//! The three RPCs, health, reflection and metrics.

use bytes::Bytes;
use http_body_util::{BodyExt, StreamBody};
use hyper::{body::Frame, http::response::Parts};
use modegate::wire::{AuthorizeBatchRequest, FileRestrictionError, Reason, Verdict};
use tokio_stream::StreamExt;
use tonic::{Code, Status};
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
    server_reflection_request::MessageRequest,
};
use tower::ServiceExt;

use super::{Stub, channel, framed, http_get, logged_address, stub, write};
use crate::support::{Scratch, Sidecar, code_limited_to, eventually};

#[tokio::test]
async fn a_denial_over_tcp_is_a_successful_rpc_with_a_structured_error() {
    let scratch =
        Scratch::with_modes(&(code_limited_to(r"\.md$") + "          description: Markdown\n"));
    let sidecar = scratch.serve(&["--listen", "127.0.0.1:0"]);
    let mut stub =
        Stub::connect(format!("http://{}", logged_address(&sidecar, "listening"))).await.unwrap();
    let answer = stub.authorize(write("code", "docs/../a.rs")).await.unwrap().into_inner();
    assert_eq!(
        (answer.verdict(), answer.reason(), answer.revision.len()),
        (Verdict::Deny, Reason::FileRestriction, 16)
    );
    let [mode, pattern, description, path, tool] =
        ["Code", r"\.md$", "Markdown", "a.rs", "write_to_file"].map(Into::into);
    assert_eq!(
        answer.file_restriction,
        Some(FileRestrictionError { mode, pattern, description, path, tool })
    );
}

#[tokio::test]
async fn batches_and_streams_answer_in_order() {
    let scratch = Scratch::new();
    let sidecar = scratch.serve(&[]);
    let mut stub = stub(&sidecar).await;
    let requests: Vec<_> = (0..3_000).map(|n| write("architect", &format!("{n}.rs"))).collect();
    let batch = stub
        .authorize_batch(AuthorizeBatchRequest { requests: requests.clone() })
        .await
        .unwrap()
        .into_inner();
    let stream =
        stub.authorize_stream(tokio_stream::iter(requests.clone())).await.unwrap().into_inner();
    assert_eq!(stream.map(Result::unwrap).collect::<Vec<_>>().await, batch.responses);
    let answered = batch.responses.into_iter().map(|answer| answer.file_restriction.unwrap().path);
    assert!(answered.eq(requests.into_iter().map(|request| request.path)));
}

#[tokio::test]
async fn health_and_reflection_are_served() {
    let scratch = Scratch::new();
    let sidecar = scratch.serve(&[]);
    let service = "modegate.v1.AuthorizationService";
    let health = HealthClient::new(channel(&sidecar).await)
        .check(HealthCheckRequest { service: service.into() })
        .await;
    assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
    let list = ServerReflectionRequest {
        host: String::new(),
        message_request: Some(MessageRequest::ListServices(String::new())),
    };
    let listed = ServerReflectionClient::new(channel(&sidecar).await)
        .server_reflection_info(tokio_stream::once(list))
        .await;
    assert!(format!("{:?}", listed.unwrap().into_inner().message().await).contains(service));
}

#[tokio::test]
async fn metrics_name_only_known_modes_and_count_stale_workspaces() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    let sidecar = scratch.serve(&["--http", "127.0.0.1:0"]);
    for mode in ["code", "code", "x\"} 9\n"] {
        stub(&sidecar).await.authorize(write(mode, "a.rs")).await.unwrap();
    }
    let metrics = http_get(&sidecar, "/metrics");
    for line in [
        r#"modegate_decisions_total{verdict="deny",reason="file_restriction",mode="code"} 2"#,
        r#"modegate_decisions_total{verdict="deny",reason="unknown_mode",mode=""} 1"#,
        "modegate_decision_seconds_count 3",
        "modegate_stale_workspaces 0",
    ] {
        assert!(metrics.lines().any(|found| found == line), "{line} in {metrics}");
    }
    scratch.write(".roomodes", "customModes: [");
    eventually(|| http_get(&sidecar, "/metrics").contains("modegate_stale_workspaces 1"));
    assert!(
        ["/livez", "/readyz"]
            .iter()
            .all(|probe| http_get(&sidecar, probe).starts_with("HTTP/1.1 200"))
    );
}

/// Sends a body to `Authorize` three bytes at a time, and gives the response's head and status.
async fn post(sidecar: &Sidecar, headers: &[(&str, &str)], body: &[u8]) -> (Parts, Code) {
    let piece = |piece| Ok::<_, Status>(Frame::data(Bytes::copy_from_slice(piece)));
    let pieces = tokio_stream::iter(body.chunks(3).map(piece).collect::<Vec<_>>());
    let mut request =
        hyper::Request::post("http://localhost/modegate.v1.AuthorizationService/Authorize");
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let request = request.body(tonic::body::Body::new(StreamBody::new(pieces))).unwrap();
    let (head, body) = channel(sidecar).await.oneshot(request).await.unwrap().into_parts();
    let in_head = Status::from_header_map(&head.headers);
    let status = match in_head {
        Some(status) => status,
        None => Status::from_header_map(body.collect().await.unwrap().trailers().unwrap()).unwrap(),
    };
    (head, status.code())
}

const GRPC: (&str, &str) = ("content-type", "application/grpc");

#[tokio::test]
async fn a_unary_message_may_come_in_pieces_but_must_be_one_whole_message() {
    let scratch = Scratch::new();
    let sidecar = scratch.serve(&[]);
    let whole = framed(&write("code", "a"));
    for (body, code) in [
        (&whole[..], Code::Ok),
        (&[], Code::Internal),
        (&whole[..9], Code::Internal),
        (&whole.repeat(2), Code::Internal),
        (&[0, 0, 0, 0, 1, 0xff], Code::InvalidArgument),
    ] {
        assert_eq!(post(&sidecar, &[GRPC], body).await.1, code, "{body:?}");
    }
}

#[tokio::test]
async fn other_content_types_and_compression_get_the_statuses_that_grpc_lays_down() {
    let scratch = Scratch::new();
    let sidecar = scratch.serve(&[]);
    let whole = framed(&write("code", "a"));
    for (headers, status) in [
        (&[("content-type", "application/grpc+proto")][..], 200),
        (&[("content-type", "application/json")], 415),
        (&[("content-type", "application/grpc-web")], 415),
        (&[], 415),
    ] {
        let (head, code) = post(&sidecar, headers, &whole).await;
        assert_eq!((head.status.as_u16(), code == Code::Ok), (status, status == 200));
    }
    let compressed = [&[1], &whole[1..]].concat();
    let (head, code) = post(&sidecar, &[GRPC, ("grpc-encoding", "gzip")], &compressed).await;
    assert_eq!(code, Code::Unimplemented);
    assert_eq!(head.headers["grpc-accept-encoding"], "identity");
    assert_eq!(post(&sidecar, &[GRPC], &compressed).await.1, Code::Internal);
}
