//! The cases of `verdicts.txt` and `spellings.txt`, and the same cases once redacted.

use modegate::{
    call::Call,
    shell::{redact, redact_but},
};
use modegate::{decision::Verdict, engine::Engine};

use super::lines;
use crate::support::Scratch;

pub const MODES: &str = r"customModes:
  - {slug: docs, name: D, roleDefinition: r, groups: [read, [edit, {fileRegex: '^docs/.*\.md$'}], command]}
  - {slug: vcs, name: V, roleDefinition: r, groups: [read, edit, [command, {allow: [git, cargo test, echo], deny: [git push]}]]}
  - {slug: guarded, name: G, roleDefinition: r, groups: [read, edit, [command, {deny: [rm -rf, npm publish, git push --force]}]]}
  - {slug: listed, name: L, roleDefinition: r, groups: [read, edit, [command, {deny: [curl -k, prisma migrate reset, git commit --no-verify,
      git push --force, git branch -D, git stash, '!git stash list', docker compose down, kubectl delete, gh pr merge, npm publish,
      '!npm publish --dry-run', yarn publish, terraform destroy, make deploy*, ./scripts/release.sh, pnpm deploy, docker rm,
      docker image, uv pip]}]]}
  - {slug: excepting, name: E, roleDefinition: r, groups: [read, edit, [command, {deny: [git push, '!git push origin feat*',
      '!git push fork', kubectl, '!kubectl get', rm -rf, '!rm -rf build']}]]}
  - {slug: few, name: F, roleDefinition: r, groups: [read, edit, [command, {allow: [git add, git commit, npm test, 'npm run test:*']}]]}
  - {slug: trusting, name: T, roleDefinition: r, groups: [read, [command, {unclear: allow}]]}
  - {slug: wary, name: W, roleDefinition: r, groups: [read, edit, [command, {unclear: deny}]]}
";

pub fn workspace() -> Scratch {
    let scratch = Scratch::with_modes(MODES);
    scratch.write(".rooignore", "*.key\nvault/\n");
    for name in [
        ".env",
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
pub fn cases(scratch: &Scratch) -> Vec<(String, String, String)> {
    let mut cases = Vec::new();
    let mut heading = String::new();
    for line in lines(concat!(include_str!("verdicts.txt"), include_str!("spellings.txt"))) {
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
pub fn answer(engine: &Engine, mode: &str, command: &str) -> (String, String) {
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
        let (verdict, message) = answer(&engine, &mode, &command);
        let redacted = redact_but(&command, &message);
        if verdict != answer(&engine, &mode, &redacted).0 {
            changed.push(redacted);
        }
    }
    // These verdicts rest on what the hidden code would run.
    assert_eq!(changed, ["bash <<'E'\n…,src/main.rs,\nE", "python3 -c '…'"]);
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
        "echo SECRET; cat <<E\nSECRET $(\nE",
        "PYPI_TOKEN=SECRET twine upload; X=SECRET Y='a SECRET' make; Z=\"SECRET$x\" make",
        "export API_KEY=SECRET B=SECRET; env C=SECRET make; curl -H \"A: $API_KEY\" localhost",
        "docker run -e DB_PASSWORD=SECRET app; login --password SECRET --api-token=SECRET",
        "git clone https://me:SECRET@localhost/a; curl -u me:SECRET localhost",
        "URL=postgres://me:SECRET@localhost/a; psql $URL",
        "timeout 5 env A=SECRET make",
        "node -pe SECRET; gh api x -f body=SECRET",
    ] {
        assert!(!redact(command).contains("SECRET"), "{}", redact(command));
    }
}

#[test]
fn a_message_quotes_no_content() {
    let scratch = Scratch::with_modes(
        "customModes: [{slug: m, name: M, roleDefinition: r, groups: [read, edit, [command, \
         {unclear: ask, ask: [echo, printf, sed, curl, env, export, python, login, cp, sh]}]]}]",
    );
    let engine = scratch.engine();
    for command in [
        "echo SECRET > a",
        "printf %s SECRET > a",
        "sed -i s/a/SECRET/ a",
        "sed -i -es/a/SECRET/e a",
        "curl -d SECRET localhost",
        "curl https://me:SECRET@localhost",
        "env A=SECRET make; export B=SECRET",
        "env echo SECRET",
        "sh -c 'echo SECRET'",
        "python -c SECRET",
        "login --password SECRET",
        "cp --token=SECRET a b",
        "cp \"$(cat a) SECRET\" --backup",
    ] {
        let (found, message) = answer(&engine, "m", command);
        assert!(found.starts_with("ask") && !message.contains("SECRET"), "{command}: {message}");
    }
}

#[test]
fn what_the_last_release_logged_is_judged_as_it_was() {
    let scratch = workspace();
    let engine = scratch.engine();
    for (logged, expected) in [
        ("'…", "ask unclear_command"),
        (&"$(".repeat(65), "deny invalid_call"),
        ("sed -i '#…' docs/a.md", "allow"),
        ("sed 'e …' docs/a.md", "ask unclear_command"),
        ("echo '…' > docs/a.md; cat > docs/b.md <<'E'\n…\nE", "allow"),
        ("python3 -c '…'", "ask unclear_command"),
        ("apply_patch '…\n*** Update File: docs/a…b.md'", "allow"),
        ("apply_patch '…\n*** Delete File: src/main.rs'", "deny file_restriction"),
    ] {
        assert_eq!(answer(&engine, "docs", logged).0, expected, "{logged}");
    }
}
