//! The cases of `verdicts.txt`, and the same cases once redacted.

use modegate::{call::Call, shell::redact};
use modegate::{decision::Verdict, engine::Engine};

use super::lines;
use crate::support::Scratch;

const MODES: &str = r"customModes:
  - {slug: docs, name: D, roleDefinition: r, groups: [read, [edit, {fileRegex: '^docs/.*\.md$'}], command]}
  - {slug: vcs, name: V, roleDefinition: r, groups: [read, edit, [command, {allow: [git, cargo test, echo], deny: [git push]}]]}
  - {slug: guarded, name: G, roleDefinition: r, groups: [read, edit, [command, {deny: [rm -rf, npm publish, git push --force]}]]}
  - {slug: trusting, name: T, roleDefinition: r, groups: [read, [command, {unclear: allow}]]}
  - {slug: wary, name: W, roleDefinition: r, groups: [read, edit, [command, {unclear: deny}]]}
";

fn workspace() -> Scratch {
    let scratch = Scratch::with_modes(MODES);
    scratch.write(".rooignore", "*.key\nvault/\n");
    for name in [
        "id.key",
        "vault/tool",
        "src/main.rs",
        "docs/a.md",
        "docs/api/c.md",
        "docs/dashed/-i",
        ".git/HEAD",
    ] {
        scratch.write(name, "x");
    }
    std::fs::create_dir(scratch.path("docs/empty")).unwrap();
    scratch.link("docs/to-main.md", "../src/main.rs");
    scratch.link("docs/to-src", "../src");
    scratch
}

/// Each command, with its mode and its expected answer.
fn cases(scratch: &Scratch) -> Vec<(String, String, String)> {
    let (mut cases, mut heading) = (Vec::new(), String::new());
    for line in lines(include_str!("verdicts.txt")) {
        if let Some(next) = line.strip_prefix("= ") {
            heading = next.into();
        } else {
            let (mode, expected) = heading.split_once(' ').unwrap();
            cases.push((scratch.fill(&line), mode.into(), expected.into()));
        }
    }
    cases
}

/// The verdict and reason, and the message. `MODE@RUNTIME` calls that runtime's shell tool.
fn answer(engine: &Engine, mode: &str, command: &str) -> (String, String) {
    let arguments = serde_json::json!({ "command": command }).to_string();
    let call = match mode.split_once('@') {
        Some((mode, runtime)) => Call { runtime, ..Call::new(mode, "Bash", "") },
        None => Call::new(mode, "execute_command", ""),
    };
    let answer = engine.authorize(&Call { arguments: &arguments, ..call });
    match answer.verdict() {
        Verdict::Allow => (Verdict::Allow.to_string(), String::new()),
        verdict => (format!("{verdict} {}", answer.reason()), answer.message()),
    }
}

#[test]
fn each_command_gets_its_verdict_also_from_the_cache() {
    let scratch = workspace();
    let engine = scratch.engine();
    let mut wrong = Vec::new();
    for (command, mode, expected) in cases(&scratch) {
        let (found, message) = answer(&engine, &mode, &command);
        if !expected.split('|').any(|expected| found.starts_with(expected)) {
            wrong.push(format!(
                "{command}\n    {mode}: expected {expected}, got {found}: {message}"
            ));
        }
        for _ in 0..2 {
            assert_eq!(answer(&engine, &mode, &command).0, found, "{command}");
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_disk_is_looked_at_anew_each_time() {
    let scratch = workspace();
    let engine = scratch.engine();
    let verdicts = || {
        ["touch docs/new.md", "rm docs/api/*", "cp docs/a.md docs/b.md"]
            .map(|command| answer(&engine, "docs", command).0)
    };
    assert_eq!([verdicts(), verdicts(), verdicts()], [["allow"; 3]; 3]);
    scratch.link("docs/new.md", "../src/main.rs");
    scratch.write("docs/api/d.rs", "x");
    scratch.link("docs/b.md", "../src");
    assert_eq!(verdicts(), ["deny file_restriction"; 3]);
}

#[test]
fn redacting_keeps_the_verdict() {
    let scratch = workspace();
    let engine = scratch.engine();
    let mut changed = Vec::new();
    for (command, mode, _) in cases(&scratch) {
        let redacted = redact(&command);
        if answer(&engine, &mode, &command).0 != answer(&engine, &mode, &redacted).0 {
            changed.push(format!("{command}\n    {redacted}"));
        }
    }
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

#[test]
fn redacting_leaves_no_content() {
    for command in [
        "echo -n SECRET 'SECRET' \"SECRET $(printf SECRET) SECRET\" $'SECRET' > a",
        "cat > a <<'E'\nSECRET\nE",
        "cat > a <<E\nSECRET $x \\$ SECRET\nE",
        "tee a <<< SECRET",
        "sudo env A=1 bash -lc 'echo SECRET > a'",
        "uv run python -cSECRET",
        "sed -i -e s/a/SECRET/ --expression=s/a/SECRET/ a",
        "sed -i \"s/$a/SECRET/\" a",
        "apply_patch '*** Add File: a\n+SECRET'",
        "sed -i -e '1i\\' -e SECRET a; sed s/a/SECRET/e a",
        "curl -d SECRET localhost",
        "x='SECRET\n'; f() { echo `echo SECRET`; }",
        "echo 'SECRET",
    ] {
        assert!(!redact(command).contains("SECRET"), "{}", redact(command));
    }
}
