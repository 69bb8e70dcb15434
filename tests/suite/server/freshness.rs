//! Calls share looks at the disk, and findings are remembered. Neither may change an answer.

use std::{fs, os::unix::fs::symlink, time::Duration};

use modegate::wire::{AuthorizeBatchRequest, AuthorizeRequest, Reason, Verdict};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{Stub, stub, write};
use crate::support::{Scratch, code_limited_to};

/// A server starts to remember once it has answered a few calls.
async fn warm(stub: &mut Stub, call: &AuthorizeRequest) {
    for _ in 0..40 {
        assert_eq!(reason(stub, call).await, Reason::Allowed);
    }
}

async fn reason(stub: &mut Stub, call: &AuthorizeRequest) -> Reason {
    stub.authorize(call.clone()).await.unwrap().into_inner().reason()
}

#[tokio::test]
async fn a_folder_that_is_swapped_just_before_a_call_is_seen_through_each_rpc() {
    let scratch = Scratch::with_modes(&code_limited_to("^docs/"));
    scratch.write("src/x", "");
    scratch.write("docs/a/x", "");
    let sidecar = scratch.serve(&[]);
    let mut stub = stub(&sidecar).await;
    let call = write("code", "docs/a/x");
    warm(&mut stub, &call).await;
    let (calls, sent) = mpsc::channel(3);
    let mut stream = stub.authorize_stream(ReceiverStream::new(sent)).await.unwrap().into_inner();
    for round in 0..300 {
        let expected = if round % 2 == 0 {
            fs::rename(scratch.path("docs/a"), scratch.path("docs/kept")).unwrap();
            symlink("../src", scratch.path("docs/a")).unwrap();
            Verdict::Deny
        } else {
            fs::remove_file(scratch.path("docs/a")).unwrap();
            fs::rename(scratch.path("docs/kept"), scratch.path("docs/a")).unwrap();
            Verdict::Allow
        };
        let mut answers = Vec::new();
        match round % 3 {
            0 => answers.push(stub.authorize(call.clone()).await.unwrap().into_inner()),
            1 => {
                let batch = AuthorizeBatchRequest { requests: vec![call.clone(); 3] };
                answers = stub.authorize_batch(batch).await.unwrap().into_inner().responses;
            }
            _ => {
                (0..3).for_each(|_| calls.try_send(call.clone()).unwrap());
                while answers.len() < 3 {
                    answers.push(stream.message().await.unwrap().unwrap());
                }
            }
        }
        assert!(!answers.is_empty());
        assert!(answers.iter().all(|answer| answer.verdict() == expected), "round {round}");
    }
}

#[tokio::test]
async fn each_call_of_a_batch_is_judged_in_its_own_workspace() {
    let scratch = Scratch::with_modes(&code_limited_to("^docs/"));
    scratch.write("~/other/.roomodes", code_limited_to("^src/"));
    let sidecar = scratch.serve(&["--workspace={workspace}", "--workspace={home}/other"]);
    let names = ["", "{home}/other", "{home}/other", "{tmp}", "{home}/other", "{workspace}"];
    let requests = names
        .map(|name| AuthorizeRequest { workspace: scratch.fill(name), ..write("code", "src/a") });
    let batch = AuthorizeBatchRequest { requests: requests.into() };
    let answers = stub(&sidecar).await.authorize_batch(batch).await.unwrap().into_inner().responses;
    let allowed: Vec<_> = answers.iter().map(|answer| answer.verdict() == Verdict::Allow).collect();
    assert_eq!(allowed, [false, true, true, false, true, false]);
}

#[tokio::test]
async fn an_allow_is_not_recalled_for_a_call_that_differs() {
    let scratch = Scratch::with_modes(&code_limited_to("^docs/"));
    let sidecar = scratch.serve(&[]);
    let mut stub = stub(&sidecar).await;
    let allowed = write("code", "docs/a");
    warm(&mut stub, &allowed).await;
    let changes: [fn(&mut AuthorizeRequest); 7] = [
        |call| call.mode = "ask".into(),
        |call| call.agent_type = "ask".into(),
        |call| call.within = vec!["ask".into()],
        |call| call.cwd = "src".into(),
        |call| call.path = "docs/AGENTS.md".into(),
        |call| call.arguments_json = r#"{"path": "src/a"}"#.into(),
        |call| (call.cwd, call.path) = ("do".into(), "cs/a".into()),
    ];
    for change in changes {
        let mut call = allowed.clone();
        change(&mut call);
        let first = stub.authorize(call.clone()).await.unwrap().into_inner();
        assert_ne!(first.verdict(), Verdict::Allow, "{call:?}");
        assert_eq!(stub.authorize(call).await.unwrap().into_inner(), first);
    }
}

#[tokio::test]
async fn an_allow_through_a_link_or_an_unwatched_name_is_not_recalled() {
    let scratch = Scratch::with_modes(&code_limited_to("^docs/"));
    scratch.link("docs/link", "é/x");
    let sidecar = scratch.serve(&[]);
    let mut stub = stub(&sidecar).await;
    let calls = [write("code", "docs/link"), write("code", "docs/é/x")];
    for call in &calls {
        warm(&mut stub, call).await;
    }
    scratch.link("docs/é", "../src");
    for call in &calls {
        assert_eq!(reason(&mut stub, call).await, Reason::FileRestriction);
    }
}

#[tokio::test]
async fn an_allow_ends_with_a_change_of_policy_or_of_what_is_protected() {
    let scratch = Scratch::with_modes(&code_limited_to("^docs/"));
    let sidecar = scratch.serve(&[]);
    let mut stub = stub(&sidecar).await;
    let call = write("code", "docs/a");
    warm(&mut stub, &call).await;
    let changes = async {
        scratch.link("AGENTS.md", "docs/a");
        while reason(&mut stub, &call).await != Reason::ProtectedFile {}
        scratch.write(".roomodes", code_limited_to("^src/"));
        while reason(&mut stub, &call).await != Reason::FileRestriction {}
    };
    tokio::time::timeout(Duration::from_secs(60), changes).await.unwrap();
}

#[tokio::test]
async fn a_link_is_seen_in_a_folder_where_new_names_need_no_look_up() {
    let scratch = Scratch::with_modes(&code_limited_to("^docs/"));
    scratch.link("docs/Old", "../src");
    let sidecar = scratch.serve(&[]);
    let mut stub = stub(&sidecar).await;
    for number in 0..40 {
        let call = write("code", &format!("docs/{number}"));
        assert_eq!(reason(&mut stub, &call).await, Reason::Allowed);
    }
    assert_eq!(reason(&mut stub, &write("code", "docs/Old/a")).await, Reason::FileRestriction);
    let call = write("code", "docs/new/a");
    warm(&mut stub, &call).await;
    scratch.link("docs/new", "../src");
    assert_eq!(reason(&mut stub, &call).await, Reason::FileRestriction);
}
