//! Files and calls that once crashed or wedged the sidecar.
#![cfg(target_os = "linux")]

use std::time::Duration;

use modegate::wire::{AuthorizeRequest, AuthorizeResponse, Verdict};
use rustix::fs::{CWD, Mode, mkfifoat};
use serde_json::json;

use super::limits::{assert_well, capped, with_arguments};
use super::{stub, write};
use crate::support::{Scratch, Sidecar, code_limited_to};

/// The time limit only keeps a failing test from hanging.
async fn ask(sidecar: &Sidecar, call: AuthorizeRequest) -> AuthorizeResponse {
    let mut stub = stub(sidecar).await;
    let answer = tokio::time::timeout(Duration::from_secs(60), stub.authorize(call)).await;
    answer.unwrap().unwrap().into_inner()
}

fn grep(arguments: serde_json::Value) -> AuthorizeRequest {
    AuthorizeRequest { runtime: "claude-code".into(), ..with_arguments("Grep", arguments) }
}

#[tokio::test]
async fn a_gitignore_that_is_no_regular_file_is_not_read_and_hides_nothing_from_the_gate() {
    let scratch = Scratch::new();
    scratch.write(".rooignore", "*.key");
    scratch.write(".git/HEAD", "ref: refs/heads/main\n");
    for folder in ["endless", "pipe", "huge"] {
        scratch.write(&format!("{folder}/a.key"), "");
    }
    scratch.link("endless/.gitignore", "/dev/zero");
    mkfifoat(CWD, scratch.path("pipe/.gitignore"), Mode::RWXU).unwrap();
    let huge = std::fs::File::create(scratch.path("huge/.gitignore")).unwrap();
    huge.set_len(1 << 30).unwrap();
    let sidecar = capped(&scratch, &[]);
    for path in ["endless", "pipe", "huge", "."] {
        let search = grep(json!({"pattern": "x", "path": path, "output_mode": "content"}));
        assert_ne!(ask(&sidecar, search).await.verdict(), Verdict::Allow, "{path}");
    }
    assert_well(&sidecar).await;
}

#[tokio::test]
async fn no_call_takes_more_than_its_budget_of_memory() {
    let scratch = Scratch::with_modes(&(code_limited_to("md$") + "      - command\n"));
    scratch.write(".rooignore", "*.key");
    scratch.write("a.key", "");
    let command =
        |start: String| with_arguments("execute_command", json!({"command": start + "touch a.rs"}));
    let search = |glob: String| {
        grep(json!({"pattern": "x", "glob": glob + " *.key", "output_mode": "content"}))
    };
    for (name, call) in [
        ("a glob of 1 MB", search("*a".repeat(500_000))),
        ("a glob of 8 MB", search("?[ab]{c,d}".repeat(800_000))),
        ("many globs", search("a* ".repeat(300_000))),
        ("pipes", command("a|".repeat(250_000))),
        ("changes of folder", command("cd a&&".repeat(40_000))),
    ] {
        let sidecar = capped(&scratch, &[]);
        ask(&sidecar, write("code", "a.md")).await;
        let before = sidecar.megabytes("VmHWM");
        assert_ne!(ask(&sidecar, call).await.verdict(), Verdict::Allow, "{name}");
        let taken = sidecar.megabytes("VmHWM") - before;
        assert!(taken < 100.0, "{name} took {taken} MB");
    }
}
