//! What an approval covers, and what it does not.

use std::{thread, time::Duration};

use modegate::approval;
use modegate::engine::audit::AuditLog;

use super::*;

const HOUR: Duration = Duration::from_secs(3600);

fn merge(number: u32) -> String {
    json!({"server_name": "github", "tool_name": "merge", "arguments": {"n": number}}).to_string()
}

#[test]
fn the_same_call_gives_the_same_request_and_an_approval_is_used_once() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    let first = run(&engine, "git push");
    let id = pending(first.clone());
    assert!(first.message().contains(&format!("`modegate approve {id}`")));
    assert_eq!(pending(run(&scratch.engine(), "git push")), id);

    answer(&scratch, &id, Response::ApproveOnce);
    let retry = run(&engine, "git push");
    assert_eq!((retry.verdict(), retry.approval_id), (Verdict::Allow, Some(id.clone())));
    assert_ne!(pending(run(&engine, "git push")), id);
}

#[test]
fn one_of_many_concurrent_retries_gets_through() {
    let scratch = Scratch::with_modes(MODES);
    answer(&scratch, &pending(run(&scratch.engine(), "git push")), Response::ApproveOnce);
    let answers: Vec<_> = thread::scope(|scope| {
        let retry = || run(&scratch.engine(), "git push");
        let retries: Vec<_> = (0..16).map(|_| scope.spawn(retry)).collect();
        retries.into_iter().map(|retry| retry.join().unwrap()).collect()
    });
    assert_eq!(answers.iter().filter(|answer| answer.verdict() == Verdict::Allow).count(), 1);
    assert_eq!(requests(&scratch).len(), 2, "the others share one new request");
}

#[test]
fn an_approval_for_a_time_lasts_until_it_is_taken_back() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    let id = pending(run(&engine, "git push"));
    answer(&scratch, &id, Response::ApproveFor(HOUR));
    for _ in 0..3 {
        assert_eq!(run(&engine, "git push").verdict(), Verdict::Allow);
    }
    answer(&scratch, &id, Response::Reject { reason: "Enough for today." });
    let refused = run(&engine, "git push");
    assert_eq!(refused.verdict(), Verdict::Deny);
    assert!(refused.message().contains("Enough for today."), "{refused:?}");
    assert!(store(&scratch).used(&id).is_err());
}

#[test]
fn an_approval_covers_no_other_command_mode_folder_or_workspace() {
    let scratch = Scratch::with_modes(MODES);
    scratch.write("sub/a", "");
    scratch.write("~/second/.roomodes", MODES);
    let second = scratch.path("~/second");
    let mut options = scratch.options();
    options.workspaces.push(second.clone());
    let engine = Engine::new(options).unwrap();
    answer(&scratch, &pending(run(&engine, "git push")), Response::ApproveFor(HOUR));

    pending(run(&engine, "git push origin main"));
    let arguments = command("git push");
    let push = asking("execute_command", &arguments);
    pending(engine.authorize(&Call { mode: "other", ..push }));
    pending(engine.authorize(&Call { agent_type: "other", ..push }));
    pending(engine.authorize(&Call { cwd: "sub", ..push }));
    pending(engine.authorize(&Call { workspace: second.to_str().unwrap(), ..push }));
    let root = scratch.fill("{workspace}");
    assert_eq!(engine.authorize(&Call { cwd: &root, ..push }).verdict(), Verdict::Allow);
}

#[test]
fn commands_that_redact_alike_are_approved_apart_and_leave_no_content() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    let writing = |text| format!("echo {text} > auth/key && cat > auth/b <<E\n{text}\nE");
    let first = pending(run(&engine, &writing("swordfish")));
    let whole = pending(run(&engine, "git push"));
    assert_eq!(
        [&first, &whole].map(|id| store(&scratch).find(id).unwrap().abridged),
        [true, false]
    );
    answer(&scratch, &first, Response::ApproveFor(HOUR));
    assert_ne!(pending(run(&engine, &writing("marlin"))), first);
    let write = json!({"path": "auth/c", "content": "swordfish"}).to_string();
    pending(engine.authorize(&asking("write_to_file", &write)));
    scratch.write(".roomodes", MODES.replace("helm", "echo"));
    pending(run(&scratch.engine(), "echo swordfish > notes.txt"));

    for file in scratch.path("~/.local/state/modegate/approvals").read_dir().unwrap() {
        let stored = std::fs::read_to_string(file.unwrap().path()).unwrap();
        assert!(!stored.contains("swordfish") && !stored.contains("marlin"), "{stored}");
    }
}

#[test]
fn an_edit_is_approved_whatever_it_writes_and_however_its_path_is_spelled() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    let write = |path: &str, content: &str| {
        let arguments = json!({"path": scratch.fill(path), "content": content}).to_string();
        engine.authorize(&asking("write_to_file", &arguments))
    };
    answer(&scratch, &pending(write("auth/a.rs", "one")), Response::ApproveOnce);
    pending(write("auth/b.rs", "one"));
    assert_eq!(write("{workspace}/./auth/a.rs", "two").verdict(), Verdict::Allow);
}

#[test]
fn one_use_of_an_mcp_tool_is_held_to_its_arguments_and_a_time_is_not() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    let merge = |number| engine.authorize(&asking("use_mcp_tool", &merge(number)));
    answer(&scratch, &pending(merge(1)), Response::ApproveOnce);
    let second = pending(merge(2));
    assert_eq!(merge(1).verdict(), Verdict::Allow);
    answer(&scratch, &second, Response::ApproveFor(HOUR));
    assert_eq!(merge(3).verdict(), Verdict::Allow);
}

#[test]
fn a_rejected_call_stays_refused_while_its_tool_is_approved_for_a_time() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    let first = pending(engine.authorize(&asking("use_mcp_tool", &merge(1))));
    let second = pending(engine.authorize(&asking("use_mcp_tool", &merge(2))));
    answer(&scratch, &first, Response::Reject { reason: "" });
    answer(&scratch, &second, Response::ApproveFor(HOUR));
    let arguments = merge(1);
    let again = asking("use_mcp_tool", &arguments);
    assert_eq!(engine.authorize(&again).verdict(), Verdict::Deny);
    assert_eq!(
        engine.authorize(&Call { request_approval: false, ..again }).verdict(),
        Verdict::Ask
    );
}

#[test]
fn an_approved_search_still_leaves_out_hidden_files() {
    let scratch = Scratch::with_modes(&MODES.replace("- read", "- [read, {ask: [auth/]}]"));
    scratch.write(".rooignore", "*.key\n");
    scratch.write("auth/a.key", "secret");
    let engine = scratch.engine();
    let arguments = json!({"path": "auth", "pattern": "secret", "output_mode": "content"});
    let arguments = arguments.to_string();
    let search =
        Call { runtime: "claude-code", narrows_search: true, ..asking("Grep", &arguments) };
    answer(&scratch, &pending(engine.authorize(&search)), Response::ApproveOnce);
    let retry = engine.authorize(&search);
    assert_eq!(retry.verdict(), Verdict::Allow);
    assert_eq!(retry.decision.exclude, ["a.key"]);
}

#[test]
fn an_approval_lifts_neither_a_denial_nor_a_new_finding() {
    let scratch = Scratch::with_modes(MODES);
    let both = "git push && touch NOTES";
    let id = pending(run(&scratch.engine(), both));
    answer(&scratch, &id, Response::ApproveFor(HOUR));

    scratch.write(".roomodes", MODES.replace("ask: [git push, helm]", "deny: [git push]"));
    let denied = run(&scratch.engine(), both);
    assert_eq!((denied.verdict(), denied.approval_id), (Verdict::Deny, None));

    scratch.write(".roomodes", MODES.replace("[auth/]", "[auth/, NOTES]"));
    assert_ne!(pending(run(&scratch.engine(), both)), id);

    scratch.write(".roomodes", format!("# Every rule moves down a line.\n{MODES}"));
    assert_eq!(run(&scratch.engine(), both).verdict(), Verdict::Allow);
}

#[test]
fn a_link_that_now_leads_elsewhere_needs_a_new_approval() {
    let scratch = Scratch::with_modes(MODES);
    scratch.link("link", "auth/a");
    let write = || scratch.engine().authorize(&asking("write_to_file", r#"{"path": "link"}"#));
    answer(&scratch, &pending(write()), Response::ApproveOnce);
    std::fs::remove_file(scratch.path("link")).unwrap();
    scratch.link("link", "auth/b");
    pending(write());
}

#[test]
fn only_a_call_that_is_enforced_leaves_or_spends_anything() {
    let scratch = Scratch::with_modes(MODES);
    let arguments = command("git push");
    let push = asking("execute_command", &arguments);
    let plain = Call { request_approval: false, ..push };
    let engine = scratch.engine();
    let shadow = scratch.engine().with_shadow(true);
    assert_eq!(engine.authorize(&plain).approval_id, None);
    assert_eq!(shadow.authorize(&push).approval_id, None);
    assert!(requests(&scratch).is_empty());

    answer(&scratch, &pending(engine.authorize(&push)), Response::ApproveOnce);
    assert_eq!(shadow.authorize(&push).approval_id, None);
    assert_eq!(engine.judge(&push).answer.verdict(), Verdict::Ask);
    let reported = Call { callback_outcome: "approved", ..push };
    assert_eq!(engine.authorize(&reported).verdict(), Verdict::Ask);
    assert_eq!(engine.authorize(&plain).verdict(), Verdict::Allow);
}

#[test]
fn a_waiting_caller_is_logged_when_it_starts_and_when_it_ends() {
    let cases =
        [(Response::ApproveOnce, Verdict::Allow), (Response::Reject { reason: "" }, Verdict::Deny)];
    for (response, verdict) in cases {
        let scratch = Scratch::with_modes(MODES);
        let log = AuditLog::open(&scratch.path("~/audit.jsonl")).unwrap();
        let engine = scratch.engine().with_audit(Some(log));
        let arguments = command("git push");
        let mut calls = 0;
        let last = approval::wait(HOUR, |awaited_approval| {
            calls += 1;
            if calls == 4 {
                answer(&scratch, awaited_approval, response);
            }
            engine.authorize(&Call { awaited_approval, ..asking("execute_command", &arguments) })
        });
        assert_eq!((last.verdict(), calls), (verdict, 4));
        assert_eq!(scratch.read("~/audit.jsonl").lines().count(), 3, "ask, answer and retry");
    }
}

#[test]
fn a_wait_that_times_out_refuses() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    pending(approval::wait(Duration::from_millis(20), |_| run(&engine, "git push")));
}

#[test]
fn a_request_shows_every_finding_or_is_not_made() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    let patch = |files: usize| {
        let added: String = (0..files).map(|n| format!("*** Add File: auth/{n}\n+x\n")).collect();
        let arguments = json!({"patch": format!("*** Begin Patch\n{added}*** End Patch")});
        engine.authorize(&asking("apply_patch", &arguments.to_string()))
    };
    let id = pending(patch(25));
    assert_eq!(store(&scratch).find(&id).unwrap().findings.len(), 25);
    let refused = patch(1001);
    assert_eq!((refused.verdict(), refused.approval_id), (Verdict::Ask, None));
}

#[test]
fn no_agent_can_answer_a_request_or_edit_the_store() {
    let scratch = Scratch::with_modes(MODES);
    let engine = scratch.engine();
    let id = pending(run(&engine, "git push"));
    let folder = scratch.fill("{home}/.local/state/modegate/approvals");
    let commands = [
        format!("modegate approve {id}"),
        format!("env A=1 /usr/local/bin/modegate reject {id}"),
        format!("bash -c 'modegate approve {id} --for 1h'"),
        format!("echo {id} | xargs modegate approve"),
        format!("modegate run --mode dev --approval {id} -- modegate approve {id}"),
        "nohup modegate console &".into(),
        format!("sed -i s/pending/approved_once/ {folder}/*.json"),
        format!("cp a.json {folder}/"),
        "rm -r ~/.local/state".into(),
        format!("python3 -c \"open('{folder}/a.json', 'w')\""),
    ];
    for text in commands {
        let arguments = command(&text);
        let call = Call { mode: "code", ..asking("execute_command", &arguments) };
        assert_eq!(engine.authorize(&call).verdict(), Verdict::Deny, "{text}");
    }
    // Or one use could be made many, where the agent's own command is not confined.
    pending(run(&engine, &format!("modegate run --mode dev --approval {id} -- git push")));
    let write = engine.authorize(&Call::new("code", "write_to_file", &format!("{folder}/a.json")));
    assert_eq!(write.verdict(), Verdict::Deny);
    assert_eq!(run(&engine, "modegate approvals").verdict(), Verdict::Allow);
}
