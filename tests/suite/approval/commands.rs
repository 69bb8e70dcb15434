//! `approvals`, `approve` and `reject`, with calls judged in process and by a sidecar.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use serde_json::Value;

use super::*;

fn check(scratch: &Scratch, flags: &[&str], text: &str) -> Value {
    let call = json!({
        "mode": "dev",
        "tool": "execute_command",
        "arguments": {"command": text},
        "request_approval": true,
    });
    scratch.run_with_input(&[&["check", "--jsonl"], flags].concat(), call.to_string()).json()
}

#[test]
fn the_log_shows_the_request_who_answered_and_the_call_that_used_it() {
    for is_served in [false, true] {
        let scratch = Scratch::with_modes(MODES);
        let logged = ["--audit-log", "{home}/audit.jsonl"];
        let sidecar = is_served.then(|| scratch.serve(&logged));
        let flags = sidecar.as_ref().map_or(logged, |sidecar| ["--server", &sidecar.address]);

        let asked = check(&scratch, &flags, "git push");
        let id = asked["approval_id"].as_str().unwrap();
        let approved = scratch.command(&["approve", id]).env("USER", "tester").output().unwrap();
        assert!(approved.stdout.starts_with(format!("{id}  approved once").as_bytes()));
        assert_eq!(check(&scratch, &flags, "git push")["verdict"], "allow");

        let log = scratch.read("~/audit.jsonl");
        let lines: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(lines.len(), 3);
        assert!(lines.iter().all(|line| line["approval_id"] == id));
        assert_eq!([&lines[0]["verdict"], &lines[2]["verdict"]], ["ask", "allow"]);
        assert_eq!([&lines[1]["event"], &lines[1]["by"]], ["approved", "tester"]);
    }
}

#[test]
fn the_list_shows_what_waits_and_keeps_it_from_steering_the_terminal() {
    let scratch = Scratch::with_modes(MODES);
    assert_eq!(scratch.run(&["approvals"]).stdout, "Nothing is waiting for approval.\n");
    assert_eq!(scratch.run(&["approvals", "--json"]).json(), json!([]));
    let id = pending(run(&scratch.engine(), "git push 'a\u{1b}[2J'\nhelm up"));

    let text = scratch.run(&["approvals"]).stdout;
    let workspace = scratch.fill("{workspace}");
    for part in [&id, "dev", &workspace, r"git push 'a\u{1b}[2J'", "   helm up", ".roomodes:8"] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(!text.contains('\u{1b}'));
    let listed = &scratch.run(&["approvals", "--json"]).json()[0];
    assert_eq!([&listed["id"], &listed["status"]], [&id, "pending"]);

    assert_eq!(scratch.run(&["reject", &id, "--reason", "Not on main."]).code, 0);
    assert_eq!(scratch.run(&["approvals", "--json"]).json(), json!([]));
    assert_eq!(scratch.run(&["approvals", "--json", "--all"]).json()[0]["reason"], "Not on main.");
}

#[test]
fn following_prints_each_request_once() {
    let scratch = Scratch::with_modes(MODES);
    let first = pending(run(&scratch.engine(), "git push"));
    let mut follow = scratch.command(&["approvals", "--follow", "--json"]);
    let mut follow = follow.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(follow.stdout.take().unwrap()).lines();
    let mut next = || lines.next().unwrap().unwrap().parse::<Value>().unwrap()["id"].clone();
    let shown_first = next();
    let second = pending(run(&scratch.engine(), "helm up"));
    let shown_second = next();
    follow.kill().unwrap();
    follow.wait().unwrap();
    assert_eq!([shown_first, shown_second], [first, second]);
}

#[test]
fn an_answer_that_cannot_be_given_or_logged_changes_nothing() {
    let scratch = Scratch::with_modes(MODES);
    fs::create_dir(scratch.path("~/logs")).unwrap();
    let asked = check(&scratch, &["--audit-log", "{home}/logs/audit.jsonl"], "git push");
    let id = asked["approval_id"].as_str().unwrap();
    fs::remove_dir_all(scratch.path("~/logs")).unwrap();
    let cases: [(&[&str], &str); 4] = [
        (&["approve", "../nothing"], "there is no request"),
        (&["approve", id, "--for", "0s"], "30 days"),
        (&["approve", id, "--for", "100y"], "30 days"),
        (&["approve", id], "audit log"),
    ];
    for (arguments, cause) in cases {
        let ran = scratch.run(arguments);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
    assert_eq!(check(&scratch, &[], "git push")["verdict"], "ask");
}
