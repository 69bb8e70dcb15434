//! `modegate doctor`.

use super::*;

/// Each problem and its fix, but for the kernel's, which depends on the machine.
fn problems(scratch: &Scratch, folder: &str) -> Vec<String> {
    let mut command = scratch.command(&["doctor", "--json"]);
    // Without the runtimes that this machine may have.
    command.current_dir(scratch.path(folder)).env("PATH", scratch.path("~/nothing"));
    let ran: Ran = command.output().unwrap().into();
    let report = ran.json();
    let all =
        report["checks"].as_array().unwrap().iter().filter(|check| check["status"] == "problem");
    assert_eq!(ran.code, i32::from(all.clone().count() > 0), "{ran:?}");
    assert_eq!(report["ok"], ran.code == 0);
    all.filter(|check| check["subject"] != "confinement")
        .map(|check| format!("{} {}", check["message"], check["fix"].as_str().unwrap()))
        .collect()
}

#[track_caller]
fn assert_one_problem(scratch: &Scratch, folder: &str, texts: &[&str]) {
    let problems = problems(scratch, folder);
    assert!(
        problems.len() == 1 && texts.iter().all(|text| problems[0].contains(text)),
        "{problems:#?}"
    );
}

fn guarded() -> Scratch {
    let scratch = project();
    install(&scratch, "claude-code", &["--mode", "docs"]);
    scratch
}

#[test]
fn a_runtime_needs_a_hook_that_is_read_where_it_starts() {
    assert_one_problem(&project(), ".", &["modegate init"]);
    let scratch = guarded();
    assert_eq!(problems(&scratch, "."), [""; 0]);
    assert!(scratch.run(&["doctor"]).stdout.contains("stopped a trial call"));
    assert_one_problem(&scratch, "src", &["subfolder", "--scope user"]);
    install(&scratch, "claude-code", &["--scope", "user"]);
    assert_eq!(problems(&scratch, "src"), [""; 0]);
    scratch.write("GEMINI.md", "");
    assert_one_problem(&scratch, ".", &["Gemini CLI has no hook", "hook install gemini"]);
}

#[test]
fn a_hook_must_be_trusted() {
    for (runtime, file, trust) in [
        ("gemini", "~/.gemini/trustedFolders.json", r#"{"{workspace}": "TRUST_FOLDER"}"#),
        (
            "copilot",
            "~/.copilot/config.json",
            r#"// Managed.
            {"trustedFolders": ["{workspace}"]}"#,
        ),
    ] {
        let scratch = project();
        install(&scratch, runtime, &["--mode", "docs"]);
        assert_one_problem(&scratch, ".", &["not trusted", "trust the folder"]);
        scratch.write(file, scratch.fill(trust));
        assert_eq!(problems(&scratch, "."), [""; 0]);
    }
    let scratch = project();
    install(&scratch, "codex", &["--mode", "docs"]);
    assert_one_problem(&scratch, ".", &["not trusted", "/hooks"]);
    install(&scratch, "codex", &["--scope", "user"]);
    assert_eq!(problems(&scratch, "."), [""; 0]);
    scratch.write(USER_FILES[1], scratch.read(USER_FILES[1]).replace("35", "36"));
    assert_eq!(problems(&scratch, ".").len(), 2);
}

#[test]
fn a_hook_must_work() {
    let working = guarded().read(FILES[0]);
    for (from, to, text) in [
        ("--mode docs", "--mode dcos", "blocks every call"),
        ("--mode docs", "--mode docs --shadow", "in shadow"),
        ("--mode docs", "--mode docs --workspace /usr", "another workspace"),
        ("\"*\"", "\"Bash\"", "matcher"),
        ("unset ", "touch ran; unset ", "edited"),
        ("SessionStart", "Notification", "not confined"),
        ("\"hooks\": {", "\"disableAllHooks\": true, \"hooks\": {", "disableAllHooks"),
    ] {
        let scratch = guarded();
        scratch.write(FILES[0], working.replace(from, to));
        assert_one_problem(&scratch, ".", &[text]);
        assert!(!scratch.path("ran").exists());
    }
}

#[test]
fn what_looks_like_policy_but_limits_nothing_is_a_problem() {
    for (file, content, texts) in [
        (
            ".claude/agents/a.md",
            "---\nname: code-reader\n---\n",
            &["code-reader", "\"reader\""][..],
        ),
        (".aiignore", "keys/\n", &[".aiignore is not read", ".modegateignore"]),
        ("src/.rooignore", "a.txt\n", &["src/.rooignore is not read"]),
    ] {
        let scratch = guarded();
        scratch.write(".claude/agents/b.md", "---\r\nname: \"reader\"\r\n---\r\n");
        scratch.write(file, content);
        assert_one_problem(&scratch, ".", texts);
    }
}

#[test]
fn a_faulty_policy_is_a_problem() {
    let scratch = guarded();
    scratch.write(".roomodes", "customModes: [");
    assert!(problems(&scratch, ".")[0].contains(".roomodes:1"));
}
