//! `modegate check` at a terminal and in a pipe.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::json;

use crate::support::{Scratch, code_limited_to};

const WRITE: [&str; 5] = ["check", "--mode", "code", "--tool", "write_to_file"];

#[test]
fn the_exit_status_tells_allowed_from_refused_from_undecided() {
    let scratch = Scratch::with_modes(&code_limited_to(r"\.md$"));
    let check = |more: &[&str]| scratch.run(&[&WRITE[..], more].concat());
    assert_eq!((check(&["a.md", "b.md"]).code, check(&["a.md"]).stdout.as_str()), (0, "allow\n"));
    let refused = check(&["a.md", "b.rs", "c.md", "--json"]);
    assert_eq!((refused.code, &refused.json()["file_restriction"]["path"]), (1, &json!("b.rs")));
    assert_eq!(refused.json()["rule"], json!({"file": ".roomodes", "line": 8}));
    assert_eq!(check(&["a.md", "--server", "unix:{tmp}/nobody"]).code, 2);
    assert_eq!(check(&["a.md", "--workspace", "missing"]).code, 2);
    scratch.write(".roomodes", "customModes: [");
    assert_eq!(check(&["a.md"]).code, 2);
}

#[test]
fn a_callers_text_cannot_steer_the_terminal() {
    let ran = Scratch::new().run(&["check", "--mode", "co\u{1b}[2Jde", "--tool", "skill"]);
    assert!(ran.stdout.contains(r#""co\u{1b}[2Jde". Did you mean "code"?"#), "{ran:?}");
}

#[test]
fn every_line_is_answered_whatever_it_holds() {
    let call = |fields: &str| {
        format!(r#"{{"mode": "architect", "tool": "write_to_file", {fields}}}"#).into_bytes()
    };
    let path = |bytes: usize| call(&format!(r#""path": "{}b.md""#, "a/".repeat(bytes / 2 - 2)));
    let lines = [
        (
            ["\u{feff}".as_bytes(), &call(r#""path": "a.md", "cwd": null"#), b"\r"].concat(),
            "allowed",
        ),
        (Vec::new(), "invalid_call"),
        (b"\xff\xfe".into(), "invalid_call"),
        (br#"["code", "skill"]"#.into(), "invalid_call"),
        (call(r#""path": "a.rs", "path": "a.md""#), "invalid_call"),
        (call(r#""arguments": {"path": "a.rs", "p\u0061th": "a.md"}"#), "file_restriction"),
        (call(r#""arguments": {"path": "a.md", "content": "half \ud83d"}"#), "allowed"),
        (
            call(&format!(
                r#""arguments": {{"path": "a.md", "x": {}{}}}"#,
                "[".repeat(99_999),
                "]".repeat(99_999)
            )),
            "allowed",
        ),
        (path(4096), "allowed"),
        (path(4098), "invalid_call"),
        (
            call(&format!(
                r#""arguments": {{"path": "a.md", "content": "{}"}}"#,
                "x".repeat(16 << 20)
            )),
            "invalid_call",
        ),
        (call(r#""path": "a.md""#), "allowed"),
    ];
    let (input, expected): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
    let answers =
        Scratch::new().run_with_input(&["check", "--jsonl"], input.join(&b'\n')).json_lines();
    assert_eq!(
        answers.iter().map(|answer| answer["reason"].as_str().unwrap()).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn each_answer_comes_before_the_next_line_is_sent() {
    let scratch = Scratch::new();
    let mut child = scratch
        .command(&["check", "--jsonl"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (mode, verdict) in [("code", "allow"), ("ask", "deny")] {
        writeln!(
            child.stdin.as_ref().unwrap(),
            "{}",
            json!({"mode": mode, "tool": "edit", "path": "a"})
        )
        .unwrap();
        assert!(
            answers.next().unwrap().unwrap().starts_with(&format!(r#"{{"verdict":"{verdict}""#))
        );
    }
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let scratch = Scratch::new();
    assert!(scratch.run(&["serve", "--help"]).stdout.contains("Examples:"));
    assert!(scratch.run(&["completions", "bash"]).stdout.contains("--audit-log"));
}

#[test]
fn a_mistyped_global_folder_or_a_subfolder_does_not_bring_back_the_built_in_modes() {
    let scratch =
        Scratch::with_modes("customModes: [{slug: code, name: C, roleDefinition: r, groups: []}]");
    scratch.write(".git/HEAD", "");
    scratch.write("src/a", "");
    let call = ["check", "--mode", "code", "--tool", "edit", "a"];
    for (flags, code, said) in [
        (&[][..], 2, "pass --workspace"),
        (&["--workspace", ".", "--global-dir", "typo"], 2, "--global-dir typo"),
        (&["--workspace", "."], 0, ""),
    ] {
        let ran =
            scratch.command(&call).args(flags).current_dir(scratch.path("src")).output().unwrap();
        assert!(
            ran.status.code() == Some(code) && String::from_utf8_lossy(&ran.stderr).contains(said),
            "{ran:?}"
        );
    }
}
