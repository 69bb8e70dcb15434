//! Judges a command, runs it, and compares the verdict with what git really did.

use modegate::{Reason, Verdict};

use super::{
    shell,
    verdicts::{judge, project},
};

const PRINTING: &str = "git diff
git diff --cached
git diff HEAD
git diff -- src
git diff -- . ':!config'
git diff --stat
git diff --stat -p
git diff --check -- src
git diff -U0 main...secret
git diff main topic
git diff main secret src
git diff --diff-filter=A main secret
git diff main:config secret:config
git diff $(git rev-parse main:config) $(git rev-parse secret:config)
git -C config diff
git -C src diff
git -C src diff .
git -C src diff -- ':/config'
git diff-files -p
git diff-index -p HEAD
git diff-tree -p secret
git diff-tree -r secret
git diff-tree -p main topic
git show
git show topic
git show secret
git show -2 topic
git show --stat secret
git show --format=%s secret
git show v1
git show joined
git show -m joined
git show --first-parent joined
git show BLOB
git show --stat BLOB
git cat-file -p BLOB
git cat-file blob BLOB
git cat-file -s BLOB
git cat-file --batch --batch-all-objects
git log
git log -p
git log -p -1 topic
git log -p -n2 topic
git log -p -10 -- src
git log -p --skip=1 -1 topic
git log -p --grep=topic --all
git log -p --all -S'SECRET two'
git log -p main..topic
git log -p main..secret
git log -p --full-diff -- src
git log -p -1 --follow renamed -- moved.yml
git log -p --follow renamed~1 -- README.md
git log -p --follow renamed -- moved.yml
git log --cc -1 joined
git whatchanged -p -1 secret
git reflog -p -1 secret
git stash show
git stash show -p
git stash list -p
git grep SECRET
git grep -e SECRET secret
git grep . src
git grep SECRET -- '*.yml'
git grep . -- '*.py'
git grep --cached SECRET
git status -vv
git commit --dry-run -av
git format-patch --stdout -1 secret
git format-patch --stdout -1 topic
git archive HEAD
git archive HEAD src
git fast-export --all";

#[test]
fn a_command_is_stopped_exactly_if_it_prints_a_file_that_may_not_be_read() {
    let scratch = project(
        "git tag -am note v1 secret
        git switch -qc joined topic; git merge -q --no-edit secret
        git switch -qc renamed main; git mv config/prod.yml moved.yml; git commit -qm moved
        git switch -q main; echo 'SECRET three' > config/prod.yml; git stash -q
        echo 'SECRET four' > config/prod.yml; echo y > src/a.py",
    );
    let engine = scratch.engine();
    let blob = shell(&scratch, "git rev-parse main:config/prod.yml");
    let mut wrong = Vec::new();
    for command in PRINTING.lines().map(|line| line.replace("BLOB", blob.trim())) {
        let answer = judge(&engine, "impl", &command);
        let output = scratch.program("bash").args(["-c", &command]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{command}");
        let leaks = String::from_utf8_lossy(&output.stdout).contains("SECRET");
        if leaks == (answer.verdict() == Verdict::Allow) {
            wrong.push(format!("{command}: leaks: {leaks}; {}", answer.message()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Each holds the word `WORK` in one place, or is only clutter.
const STATES: [&str; 8] = [
    "echo WORK > src/a.py",
    "echo WORK > src/a.py; git add src",
    "echo WORK > src/new.py",
    "mkdir -p new/deep; echo WORK > 'new/deep/é b'",
    "mkdir data; echo WORK > data/only.db",
    "echo WORK > src/a.py; git stash -q",
    "git switch -qc mine; echo WORK > src/a.py; git commit -qam mine; git switch -q main",
    "mkdir -p empty node_modules/a lib/__pycache__; touch node_modules/a/i.js lib/__pycache__/a.pyc
    rm README.md; git branch mine",
];

const DISCARDING: &str = "git reset --hard
git -C tests reset -q --har HEAD
git reset --keep topic
git checkout .
git checkout HEAD -- '*.py'
git checkout -f topic
git -C tests checkout -- .
git switch --discard-changes topic
git restore src
git restore --staged .
git restore -SW :/
git read-tree --reset -u HEAD
git checkout-index -fa
git clean -f
git clean -fd
git clean -xdf
git clean -fdX
git clean -fd -e new
git -C tests clean -fdx
git add -A && git reset --hard
git reset && git checkout .
git stash -u && git reset --hard && git clean -fd
git stash drop
git stash clear
git update-ref -d refs/stash
git branch -d mine
git branch -D mine
git branch --delete --force merged mine
git branch -M merged mine
git update-ref -d refs/heads/mine";

#[test]
fn a_command_asks_exactly_if_it_loses_work() {
    const FIND: &str = "grep -rs --exclude-dir=.git WORK . || git grep --cached WORK ||
        git grep WORK $(git rev-list --all) || true";
    let mut wrong = Vec::new();
    for state in STATES {
        let scratch = project(state);
        let engine = scratch.engine();
        let answers: Vec<_> = DISCARDING.lines().map(|it| judge(&engine, "code", it)).collect();
        for (command, answer) in DISCARDING.lines().zip(answers) {
            let script = format!(
                "rm -rf ~/copy; cp -a . ~/copy; cd ~/copy; git status >/dev/null
                ({command}) >/dev/null 2>&1 || true; {FIND}"
            );
            let loses = state.contains("WORK") && shell(&scratch, &script).is_empty();
            if loses != (answer.reason() == Reason::LosesWork) {
                wrong.push(format!("{state}\n    {command}: loses: {loses}; {}", answer.message()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// If the two differed on whether an option takes the next word, an option could hide as a value.
#[test]
fn no_option_of_log_is_wrongly_taken_to_have_a_value() {
    let scratch = project("");
    let engine = scratch.engine();
    let table = include_str!("../../../src/shell/git/table.rs");
    let (_, list) = table.split_once("const REVISIONS: &str = \"").unwrap();
    let (list, _) = list.split_once('"').unwrap();
    let mut options = Vec::new();
    for entry in list.split_whitespace().map(|entry| entry.trim_end_matches(['=', '?'])) {
        match entry.strip_prefix('-') {
            Some(name) if name.starts_with('-') => options.push(entry.to_owned()),
            Some(letters) => options.extend(letters.chars().map(|letter| format!("-{letter}"))),
            None => {}
        }
    }
    let commands = options.iter().map(|option| format!("git log {option} --output=out"));
    let allowed: Vec<_> =
        commands.filter(|it| judge(&engine, "plan", it).verdict() == Verdict::Allow).collect();
    assert!(allowed.len() > 20, "{allowed:?}");
    let writes = |command: &String| {
        let script =
            format!("{command} >/dev/null 2>&1 || true; ls out 2>/dev/null && rm out; true");
        !shell(&scratch, &script).is_empty()
    };
    assert_eq!(allowed.into_iter().filter(writes).collect::<Vec<_>>(), [""; 0]);
}
