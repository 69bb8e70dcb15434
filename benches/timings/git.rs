//! Commands that need the repository's state, and `verify`, against git's own time for the same look.

use modegate::{Call, Verdict};

use crate::report::{Bench, Target};
use crate::scratch::Scratch;

const FOLDERS: usize = 500;
const FILES_IN_EACH: usize = 100;

const MODES: &str = "customModes: [{slug: impl, name: I, roleDefinition: r, groups: \
    [[read, {deny: [secrets/]}], [edit, {fileRegex: '^src/'}], command]}]";

/// `topic` and the work tree each differ from `main` in one folder.
fn large_repository() -> Scratch {
    let scratch = Scratch::with_modes(MODES);
    for folder in 0..FOLDERS {
        for file in 0..FILES_IN_EACH {
            scratch.write(&format!("src/m{folder}/f{file}.rs"), "x\n");
        }
    }
    // A file as new as the index would be read again by every `git status`.
    scratch.bash(
        "find . -type f -exec touch -t 202001010000 {} +
        git init -qb main; git add -A; git -c gc.auto=0 commit -qm one
        git switch -qc topic; echo y | tee src/m1/* >/dev/null; git -c gc.auto=0 commit -qam two
        git switch -q main; echo z | tee src/m2/* >/dev/null; git status >/dev/null",
    );
    scratch
}

pub fn run(bench: &mut Bench) {
    if !bench.wants("git") {
        return;
    }
    const BASE: &str = "git/git status itself, 50,000 files";
    let scratch = large_repository();
    bench.time_process(BASE, 0, || {
        let mut git = scratch.program("git");
        git.args(["--no-optional-locks", "status", "--porcelain"]);
        git
    });
    let engine = scratch.engine();
    for (command, verdict) in [
        ("git log --oneline -5", Verdict::Allow),
        ("git commit -am x", Verdict::Allow),
        ("git checkout topic", Verdict::Allow),
        ("git diff", Verdict::Allow),
        ("git grep x", Verdict::Allow),
        ("git reset --hard", Verdict::Ask),
        ("git clean -fd", Verdict::Allow),
    ] {
        let name = format!("git/{command}");
        let arguments = serde_json::json!({ "command": command }).to_string();
        let call = Call { arguments: &arguments, ..Call::new("impl", "execute_command", "") };
        bench.time(&name, || assert_eq!(engine.authorize(&call).verdict(), verdict));
        bench.ratio(&name, BASE, Target::None);
    }
    bench.time_process("git/verify", 0, || scratch.command(&["verify", "--mode", "impl"]));
    bench.ratio("git/verify", BASE, Target::None);
}
