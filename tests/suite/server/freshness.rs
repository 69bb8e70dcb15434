//! Calls that arrive together share one look at the disk, and still see all that came before them.

use std::{fs, os::unix::fs::symlink};

use modegate::wire::{AuthorizeBatchRequest, AuthorizeRequest, Verdict};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{stub, write};
use crate::support::{Scratch, code_limited_to};

#[tokio::test]
async fn a_folder_that_is_swapped_just_before_a_call_is_seen_through_each_rpc() {
    let scratch = Scratch::with_modes(&code_limited_to("^docs/"));
    scratch.write("src/x", "");
    scratch.write("docs/a/x", "");
    let sidecar = scratch.serve(&[]);
    let mut stub = stub(&sidecar).await;
    let call = write("code", "docs/a/x");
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
