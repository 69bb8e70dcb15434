//! Saves and vanishing clients, under load.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    os::unix::fs::symlink,
    process::Stdio,
    thread,
    time::Duration,
};

use modegate::wire::{AuthorizeBatchRequest, AuthorizeRequest, AuthorizeResponse, Verdict};
use tokio_stream::StreamExt;

use super::{http_get, settled, stub, write};
use crate::support::{Scratch, Sidecar, code_limited_to};

/// Every complete version keeps `code` to Markdown.
fn version(number: usize) -> String {
    match number % 7 {
        3 => format!("customModes: [ # {number}"),
        _ => code_limited_to(&format!(r"\.md$|^v{number}$")),
    }
}

fn save(scratch: &Scratch, number: usize) {
    let (path, text, beside) = (scratch.path(".roomodes"), version(number), scratch.path("new"));
    match number % 4 {
        0 => {
            let mut file = fs::File::create(&path).unwrap();
            thread::sleep(Duration::from_millis(2));
            file.write_all(text.as_bytes()).unwrap();
        }
        1 => fs::write(&beside, text).and_then(|()| fs::rename(&beside, &path)).unwrap(),
        2 => {
            fs::rename(&path, scratch.path("backup")).unwrap();
            thread::sleep(Duration::from_millis(2));
            fs::write(&path, text).unwrap();
        }
        _ => {
            let swap = |target: &str, name| {
                symlink(target, &beside).and_then(|()| fs::rename(&beside, scratch.path(name)))
            };
            fs::create_dir(scratch.path(&format!("..{number}"))).unwrap();
            fs::write(scratch.path(&format!("..{number}/modes")), text).unwrap();
            swap(&format!("..{number}"), "..data")
                .and_then(|()| swap("..data/modes", ".roomodes"))
                .unwrap();
            fs::remove_dir_all(scratch.path(&format!("..{}", number.wrapping_sub(4)))).ok();
        }
    }
}

#[tokio::test]
async fn a_thousand_saves_never_fail_a_call_or_widen_the_policy() {
    let scratch = std::sync::Arc::new(Scratch::with_modes(&version(0)));
    let sidecar = scratch.serve(&[]);
    let mut stub = stub(&sidecar).await;
    let saving = std::sync::Arc::clone(&scratch);
    let saver = thread::spawn(move || {
        for number in 0..1_000 {
            save(&saving, number);
            // Now and then a version stays long enough to be loaded.
            thread::sleep(Duration::from_millis(if number % 25 == 0 { 150 } else { 1 }));
        }
    });
    let (mut revisions, mut was_stale) = (std::collections::HashSet::new(), false);
    while !saver.is_finished() {
        let answer = stub.authorize(write("code", "src/main.rs")).await.unwrap().into_inner();
        assert!(
            answer.verdict() == Verdict::Deny && answer.file_restriction.is_some(),
            "{answer:?}"
        );
        was_stale |= answer.stale;
        revisions.insert(answer.revision);
    }
    saver.join().unwrap();
    assert!(revisions.len() > 5 && was_stale, "{} revisions", revisions.len());
}

/// A call of one of several kinds, on a path of its own.
fn mixed(number: usize) -> (AuthorizeRequest, Verdict) {
    let tool = |mode, tool: &str, arguments_json| AuthorizeRequest {
        tool: tool.into(),
        arguments_json,
        ..write(mode, "")
    };
    match number % 16 {
        0 => (write("code", &format!("docs/../{number}.rs")), Verdict::Deny),
        1 => (write("debug", &format!("{number}/AGENTS.md")), Verdict::Ask),
        2 => (write("code", "link.md"), Verdict::Deny),
        3 => (
            tool("code", "apply_patch", format!(r#"{{"patch": "*** Add File: {number}.md\n+x"}}"#)),
            Verdict::Allow,
        ),
        4 => (
            tool("debug", "execute_command", format!(r#"{{"command": "cat {number}.key"}}"#)),
            Verdict::Deny,
        ),
        5 => (write("twice", &format!("{number}/{number}")), Verdict::Allow),
        6 => (write(&format!("m{number}"), "a"), Verdict::Deny),
        7..12 => (write("code", &format!("docs/{number}.md")), Verdict::Allow),
        _ => (write("code", &format!("src/{number}.rs")), Verdict::Deny),
    }
}

const ROUND: usize = 5_000;

async fn round(sidecar: &Sidecar, first: usize) {
    let (requests, expected): (Vec<_>, Vec<_>) = (first..first + ROUND).map(mixed).unzip();
    let (unary, rest) = requests.split_at(50);
    let (batch, stream) = rest.split_at(2_000);
    let (mut stub, mut answers) = (stub(sidecar).await, Vec::new());
    for request in unary {
        answers.push(stub.authorize(request.clone()).await.unwrap().into_inner());
    }
    answers.extend(
        stub.authorize_batch(AuthorizeBatchRequest { requests: batch.into() })
            .await
            .unwrap()
            .into_inner()
            .responses,
    );
    let mut stream =
        stub.authorize_stream(tokio_stream::iter(stream.to_vec())).await.unwrap().into_inner();
    while let Some(answer) = stream.message().await.unwrap() {
        answers.push(answer);
    }
    assert!(
        answers.iter().map(AuthorizeResponse::verdict).eq(expected),
        "a wrong verdict from call {first} on"
    );
}

/// Its runtime is dropped in the middle of a stream, which cuts the socket without a goodbye.
fn vanish(sidecar: &Sidecar) {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let calls = tokio_stream::iter((0..200).map(|number| mixed(number).0))
            .chain(tokio_stream::pending());
        stub(sidecar)
            .await
            .authorize_stream(calls)
            .await
            .unwrap()
            .into_inner()
            .message()
            .await
            .unwrap();
    });
}

/// `SOAK_CALLS` sets the length. The second half repeats the first half's calls, so caches have
/// nothing more to hold, and memory that still grows has leaked.
#[test]
#[cfg(target_os = "linux")]
fn soak() {
    let calls = std::env::var("SOAK_CALLS").map_or(60_000, |calls| calls.parse::<usize>().unwrap());
    let scratch = Scratch::with_modes(&version(0));
    scratch.write(".rooignore", "*.key");
    scratch.write(".vjspmodes", r"customModes: [{slug: twice, name: T, roleDefinition: r, groups: [[edit, {fileRegex: '^(\d+)/\1$'}]]}]");
    scratch.link("link.md", "main.rs");
    let mut command = scratch.command(&["serve", "--audit-log", "-", "--http", "127.0.0.1:0"]);
    command.stdout(Stdio::piped());
    let mut sidecar = Sidecar::start(command, &scratch.root);
    let log = BufReader::new(sidecar.process.stdout.take().unwrap());
    let lines =
        thread::spawn(|| log.lines().filter(|line| line.as_ref().unwrap().ends_with('}')).count());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mut memory = Vec::new();
    let rounds = calls / ROUND;
    for number in 0..rounds {
        runtime.block_on(round(&sidecar, number % (rounds / 2) * ROUND));
        vanish(&sidecar);
        if number % 40 == 0 {
            save(&scratch, number / 40 + 1);
        }
        memory.push(sidecar.megabytes("RssAnon"));
    }
    let total = |name: &str| {
        let metrics = http_get(&sidecar, "/metrics");
        let counts = metrics
            .lines()
            .filter(|line| line.starts_with(name))
            .filter_map(|line| line.rsplit(' ').next());
        counts.map(|count| count.parse::<usize>().unwrap()).sum::<usize>()
    };
    let decisions = runtime.block_on(settled(|| total("modegate_decisions_total")));
    let reloads = total("modegate_reloads_total");
    assert!(sidecar.terminate().success() && decisions >= calls && reloads > 0);
    assert_eq!(lines.join().unwrap(), decisions);
    // The allocator keeps freed memory for a while, so a leak is what lifts the late troughs.
    let (early, late) = memory.split_at(rounds / 2);
    let peak = early.iter().copied().fold(0.0, f64::max);
    let trough = late[late.len() / 2..].iter().copied().fold(f64::MAX, f64::min);
    assert!(trough < peak * 1.1, "MB after each round: {memory:.1?}");
    println!("{decisions} decisions, {reloads} reloads; MB after each round: {memory:.1?}");
}
