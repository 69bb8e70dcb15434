//! The cases of `verdicts.txt`.

use modegate::{Answer, Call, Engine};

use super::{repository, shell};
use crate::support::Scratch;

const MODES: &str = "customModes:
  - {slug: impl, name: I, roleDefinition: r, groups: [[read, {deny: [config/prod.yml]}], [edit, {fileRegex: '^src/'}], command]}
  - {slug: open, name: O, roleDefinition: r, groups: [[read, {deny: [config/prod.yml]}], edit, command]}
  - {slug: review, name: R, roleDefinition: r, groups: [read, command]}
  - {slug: plan, name: P, roleDefinition: r, groups: [[read, {deny: [config/prod.yml]}]]}
  - {slug: blind, name: B, roleDefinition: r, groups: [command]}
  - {slug: trusting, name: T, roleDefinition: r, groups: [read, edit, [command, {trust: [git reset, git push]}]]}
";

/// Each branch changes one file. `pushed` is also on the remote, and `remote-only` nowhere else.
const SETUP: &str = r"
rm -rf .git/hooks
mkdir src tests config ~/other
echo 'SECRET one' > config/prod.yml
for file in src/a.py tests/a.py README.md; do echo x > $file; done
printf '.env*\nnode_modules/\ndata/\n' > .gitignore
git add -A; git commit -qm two; git branch merged
branch() {
    git switch -qc $1 main; mkdir -p $(dirname $2); echo $3 >> $2
    git add $2; git commit -qm $1; git switch -q main
}
branch topic tests/a.py y
branch secret config/prod.yml 'SECRET two'
branch wider .roomodes '#'
branch hooked .claude/settings.json {}
branch agent .claude/agents/a.md x
branch notes CLAUDE.md x
branch pushed src/a.py z
branch remote-only .roomodes '##'
git remote add origin http://localhost/a
for name in main pushed remote-only; do git update-ref refs/remotes/origin/$name $name; done
git branch -qD remote-only
git -C ~/other init -q
git gc -q
";

/// The repository that the cases are about, after `script` has run in it.
pub(super) fn project(script: &str) -> Scratch {
    let scratch = repository("");
    scratch.write(".roomodes", MODES);
    shell(&scratch, SETUP);
    shell(&scratch, script);
    scratch
}

pub(super) fn judge(engine: &Engine, mode: &str, command: &str) -> Answer {
    let arguments = serde_json::json!({ "command": command }).to_string();
    engine.authorize(&Call {
        runtime: "claude-code",
        arguments: &arguments,
        ..Call::new(mode, "Bash", "")
    })
}

#[test]
fn each_command_gets_its_verdict() {
    let mut wrong = Vec::new();
    for section in include_str!("verdicts.txt").split("\n$ ").skip(1) {
        let mut lines = section.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let scratch = project(lines.next().unwrap());
        let engine = scratch.engine();
        let mut heading = ("", "");
        for line in lines {
            if let Some(next) = line.strip_prefix("= ") {
                heading = next.split_once(' ').unwrap();
                continue;
            }
            let (mode, expected) = heading;
            let (command, text) = line.split_once(" => ").unwrap_or((line, ""));
            let answer = judge(&engine, mode, &scratch.fill(command));
            let found = format!("{} {}", answer.verdict(), answer.reason());
            if !found.starts_with(expected) || !answer.message().contains(text) {
                let message = answer.message();
                wrong.push(format!(
                    "{line}\n    {mode}: expected {expected}, got {found}: {message}"
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn confinement_lifts_no_objection_to_what_the_kernel_cannot_see() {
    let scratch = project("echo y > src/a.py");
    let engine = scratch.engine();
    for command in ["git show secret", "git reset --hard", "git checkout wider", "git push -f"] {
        let arguments = serde_json::json!({ "command": command }).to_string();
        let call = Call::new("impl", "execute_command", "");
        let answer = engine.authorize(&Call { arguments: &arguments, confined: true, ..call });
        assert_eq!(answer.verdict(), modegate::Verdict::Ask, "{command}");
    }
}

#[test]
fn what_the_kernel_would_refuse_is_asked_for_beforehand() {
    let scratch = project("git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib");
    let engine = scratch.engine();
    let cases: [(&str, &[&str]); 10] = [
        ("git remote add a b", &[".git/config"]),
        ("git config user.name Bob", &[".git/config"]),
        ("git submodule update --init", &[".git/config", ".git/modules", "lib"]),
        ("git submodule add ../a.git", &[".git/config", ".git/modules", "a"]),
        ("git init new && git -C new config user.name Bob", &["new"]),
        ("git init src", &["src/.git"]),
        ("git clone http://localhost/a x", &["x"]),
        ("git init && git submodule update --init src", &[]),
        ("git config branch.main.remote origin", &[]),
        ("git init {tmp}/a && cd {tmp}/a && git remote add a b", &[]),
    ];
    for (command, expected) in cases {
        let arguments = serde_json::json!({ "command": scratch.fill(command) }).to_string();
        let call = Call::new("impl", "execute_command", "");
        let answer = engine.authorize(&Call { arguments: &arguments, confined: true, ..call });
        let findings = answer.decision.findings();
        let paths: Vec<_> = findings.iter().filter_map(|it| it.path.as_deref()).collect();
        assert_eq!(paths, expected, "{command}");
        assert!(findings.iter().all(|it| it.reason == modegate::Reason::ProtectedFile));
    }
}

#[test]
fn git_is_asked_about_a_limited_number_of_parts() {
    let scratch = project("");
    let command: String = (0..200).map(|number| format!("git checkout b{number}\n")).collect();
    let message = judge(&scratch.engine(), "code", &command).message();
    assert!(message.contains("limit of 200 questions"), "{message}");
}
