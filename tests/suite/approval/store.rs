//! Expiry, limits and damage.

use std::{
    fs,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use modegate::approval::{ApprovalError, Asked, Status};
use modegate::call::Action;

use super::*;

fn in_minutes<const MINUTES: u64>() -> SystemTime {
    SystemTime::now() + Duration::from_secs(MINUTES * 60)
}

fn files(scratch: &Scratch) -> Vec<PathBuf> {
    let entries = scratch.path("~/.local/state/modegate/approvals").read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// What the store says about `git push` at the time that `now` gives.
fn status_at(scratch: &Scratch, now: fn() -> SystemTime) -> Status {
    let arguments = command("git push");
    let call = asking("execute_command", &arguments);
    let decision = scratch.engine().judge(&call).answer.decision;
    let asked = Asked {
        call: &call,
        workspace: &scratch.fill("{workspace}"),
        mode: "dev",
        actions: &[Action::Run { command: "git push".into(), cwd: None }],
        findings: decision.findings(),
    };
    store(scratch).with_clock(now).request(&asked, Vec::new(), None).unwrap().status
}

#[test]
fn requests_and_answers_expire() {
    let answered = |response| {
        let scratch = Scratch::with_modes(MODES);
        answer(&scratch, &pending(run(&scratch.engine(), "git push")), response);
        scratch
    };
    let timed = answered(Response::ApproveFor(Duration::from_secs(600)));
    assert_eq!(status_at(&timed, in_minutes::<5>), Status::ApprovedForATime);
    assert_eq!(status_at(&timed, in_minutes::<11>), Status::Pending);
    assert!(store(&timed).with_clock(in_minutes::<1500>).list().unwrap().requests.is_empty());

    assert_eq!(status_at(&answered(Response::ApproveOnce), in_minutes::<61>), Status::Pending);

    let rejected = answered(Response::Reject { reason: "" });
    assert_eq!(status_at(&rejected, in_minutes::<300>), Status::Rejected);
    assert_eq!(status_at(&rejected, in_minutes::<300>), Status::Rejected);
    assert_eq!(status_at(&rejected, in_minutes::<310>), Status::Pending);
}

#[test]
fn confinement_honours_an_approval_only_once_a_call_has_used_it() {
    let scratch = Scratch::with_modes(MODES);
    let id = pending(run(&scratch.engine(), "git push"));
    assert!(store(&scratch).used(&id).is_err());
    answer(&scratch, &id, Response::ApproveOnce);
    assert!(store(&scratch).used(&id).is_err());
    run(&scratch.engine(), "git push");
    let used = store(&scratch).used(&id).unwrap();
    assert!(used.is_for_command("git push") && !used.is_for_command("git push --force"));
    assert!(store(&scratch).with_clock(in_minutes::<61>).used(&id).is_err());
    let again = respond(&scratch.options(), &id, Response::ApproveOnce, Via::Terminal);
    assert!(matches!(again, Err(ApprovalError::Spent(_))));
}

#[test]
fn a_flood_pushes_out_the_oldest_request_and_no_approval() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    answer(&scratch, &pending(run(&engine, "git push")), Response::ApproveOnce);
    let ids: Vec<_> = (0..260).map(|n| pending(run(&engine, &format!("helm {n}")))).collect();
    assert_eq!(files(&scratch).len(), 256);
    assert!(store(&scratch).find(&ids[0]).is_err());
    assert!(store(&scratch).find(&ids[259]).is_ok());
    assert_eq!(run(&engine, "git push").verdict(), Verdict::Allow);
}

#[test]
fn a_call_too_large_to_show_leaves_no_request() {
    let scratch = Scratch::with_modes(MODES);
    let refused = run(&scratch.engine(), &format!("helm {}", "a".repeat(200_000)));
    assert_eq!((refused.verdict(), &refused.approval_id), (Verdict::Ask, &None));
    assert!(refused.message().contains("split it"), "{}", refused.message());
}

#[test]
fn a_damaged_store_grants_nothing_and_recovers() {
    let damages: [fn(&str) -> String; 4] = [
        |_| String::new(),
        |text| text[..text.len() - 2].into(),
        |text| text.replace(r#""version":1"#, r#""version":2"#),
        |text| text.replace("approved_once", "approved"),
    ];
    for damage in damages {
        let scratch = Scratch::with_modes(MODES);
        answer(&scratch, &pending(run(&scratch.engine(), "git push")), Response::ApproveOnce);
        let file = &files(&scratch)[0];
        fs::write(file, damage(&fs::read_to_string(file).unwrap())).unwrap();
        assert!(scratch.run(&["approvals"]).stderr.contains("is damaged"));
        answer(&scratch, &pending(run(&scratch.engine(), "git push")), Response::ApproveOnce);
        assert_eq!(run(&scratch.engine(), "git push").verdict(), Verdict::Allow);
    }
}

#[test]
fn an_approval_copied_over_another_request_grants_nothing() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    let writing = |text| format!("echo {text} > auth/a");
    answer(&scratch, &pending(run(&engine, &writing("one"))), Response::ApproveOnce);
    let approved = files(&scratch).remove(0);
    pending(run(&engine, &writing("two")));
    let other = files(&scratch).into_iter().find(|file| *file != approved).unwrap();
    fs::copy(approved, other).unwrap();
    pending(run(&engine, &writing("two")));
}

#[test]
fn a_store_that_cannot_be_written_leaves_the_call_refused_and_says_why() {
    let scratch = Scratch::with_modes(MODES);
    scratch.write("~/.local/state/modegate/approvals", "in the way");
    let refused = run(&scratch.engine(), "git push");
    assert_eq!((refused.verdict(), &refused.approval_id), (Verdict::Ask, &None));
    assert!(refused.message().contains("Approval could not be asked for"));
}
