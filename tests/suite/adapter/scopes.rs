//! Lines for a project and for a user, alone and together.

use std::{fs, thread};

use super::*;

const LOCAL_LOG: &str = "~/.local/state/modegate/audit/audit.jsonl";

fn repository() -> Scratch {
    let scratch = project();
    scratch.write(".roomodes", format!("defaultMode: docs{MODES}"));
    scratch.bash("git init -q && git add . && git commit -qm Start");
    scratch
}

/// What a line makes of a write by an agent that was started in `folder`.
fn write_from(scratch: &Scratch, runtime: &str, folder: &str, line: &str, path: &str) -> String {
    let path = scratch.path(folder).join(path);
    let payload = writing(runtime, path.to_str().unwrap());
    outcome(&Ran::of(&mut started_in(scratch, folder, line), payload))
}

#[test]
fn a_project_line_holds_no_path_and_works_in_every_clone() {
    for (runtime, file) in RUNTIMES.into_iter().zip(FILES) {
        let scratch = repository();
        scratch.write("tools.yaml", "runtimes: {}");
        install(
            &scratch,
            runtime,
            &["--tools", "{workspace}/tools.yaml", "--audit-log", "{home}/my log"],
        );
        let line = line_in(&scratch, file);
        assert!(!line.contains(scratch.root.to_str().unwrap()), "{line}");
        assert!(!line.contains(env!("CARGO_BIN_EXE_modegate")), "{line}");
        scratch.bash("git add . && git commit -qm Gate && git clone -q . ../clone && git worktree add -q ../side",
        );

        for folder in [".", "../clone", "../side"] {
            assert_eq!(write_from(&scratch, runtime, folder, &line, "docs/a.md"), "pass");
            assert!(write_from(&scratch, runtime, folder, &line, "src/a.txt").contains("^docs/"));
        }
        assert!(
            write_from(&scratch, runtime, "../clone/src", &line, "docs/a.md").contains("src/docs")
        );
        assert_eq!(records(&scratch.read("~/my log")).len(), 7);
    }
}

#[test]
fn a_teammate_without_modegate_is_told_how_to_get_it() {
    let scratch = project();
    install(&scratch, "codex", &["--mode", "docs"]);
    let line = line_in(&scratch, FILES[1]);
    let mut shell = scratch.program("/bin/sh");
    shell.args(["-c", &line]).env("HOME", scratch.path("src")).env("PATH", scratch.path("src"));
    assert_blocks(&Ran::of(&mut shell, writing("codex", "docs/a.md")), "cargo install");
}

#[test]
fn a_user_line_covers_subfolders_and_worktrees_and_is_silent_elsewhere() {
    for (runtime, file) in RUNTIMES.into_iter().zip(USER_FILES) {
        let scratch = repository();
        scratch.bash("git worktree add -q ../side && git init -q ../other");
        install(&scratch, runtime, &["--scope", "user", "--local-audit-log"]);
        let line = line_in(&scratch, file);

        assert_eq!(write_from(&scratch, runtime, "../other", &line, "AGENTS.md"), "pass");
        assert_eq!(outcome(&Ran::of(&mut started_in(&scratch, "../other", &line), "?")), "pass");
        assert!(!scratch.path(LOCAL_LOG).exists());
        for folder in ["src", "../side/src"] {
            assert_eq!(write_from(&scratch, runtime, folder, &line, "../docs/a.md"), "pass");
            assert!(write_from(&scratch, runtime, folder, &line, "a.txt").contains("^docs/"));
        }
    }
}

#[test]
fn the_model_cannot_move_a_user_line_out_of_the_project() {
    let scratch = repository();
    scratch.bash("git init -q ../other");
    for (runtime, file) in RUNTIMES.into_iter().zip(USER_FILES).take(2) {
        install(&scratch, runtime, &["--scope", "user"]);
        let mut payload: Value =
            serde_json::from_str(&scratch.fill(&writing(runtime, "{workspace}/src/a.txt")))
                .unwrap();
        payload["cwd"] = scratch.fill("{workspace}/../other").into();
        // Claude Code runs its hooks where the model has gone.
        let folder = if runtime == "claude-code" { "../other" } else { "." };
        let mut shell = started_in(&scratch, folder, &line_in(&scratch, file));
        shell.env("CLAUDE_PROJECT_DIR", scratch.workspace());
        assert_blocks(&Ran::of(&mut shell, payload.to_string()), "^docs/");
    }
}

#[test]
fn a_user_line_keeps_to_the_mode_and_files_of_the_project_line() {
    let scratch = repository();
    install(&scratch, "codex", &["--mode", "reader"]);
    install(&scratch, "codex", &["--scope", "user"]);
    let line = line_in(&scratch, USER_FILES[1]);
    assert!(write_from(&scratch, "codex", "src", &line, "../docs/a.md").contains("reader"));
    for file in [".roomodes", ".rooignore"] {
        fs::remove_file(scratch.path(file)).unwrap();
        assert!(write_from(&scratch, "codex", "src", &line, "a.txt").contains("missing"));
    }
}

fn identified(path: &str, id: &str) -> Value {
    let mut payload: Value = serde_json::from_str(&writing("codex", path)).unwrap();
    payload["tool_use_id"] = id.into();
    payload
}

#[test]
fn two_lines_judge_a_call_once_and_both_give_its_answer() {
    let scratch = repository();
    install(&scratch, "codex", &["--scope", "user", "--local-audit-log"]);
    install(&scratch, "codex", &["--mode", "docs"]);
    let lines = [FILES[1], USER_FILES[1]].map(|file| line_in(&scratch, file));
    for (id, path, expected) in [("1", "docs/a.md", "pass"), ("2", "src/a.txt", "block")] {
        thread::scope(|scope| {
            for line in &lines {
                let scratch = &scratch;
                scope.spawn(move || {
                    let outcome = outcome(&run_line(scratch, line, identified(path, id)));
                    assert!(outcome.starts_with(expected), "{outcome}");
                });
            }
        });
    }
    assert_eq!(records(&scratch.read(LOCAL_LOG)).len(), 2);
}

#[test]
fn no_line_leaves_a_call_to_another() {
    let scratch = repository();
    install(&scratch, "codex", &["--scope", "user", "--local-audit-log"]);
    install(&scratch, "codex", &[]);
    let [project, user] = [FILES[1], USER_FILES[1]].map(|file| line_in(&scratch, file));
    let write = |line: &str, id| outcome(&run_line(&scratch, line, identified("docs/a.md", id)));

    // Each line alone, and the same call again.
    for (line, id) in [(&project, "1"), (&user, "2"), (&user, "2")] {
        assert_eq!(write(line, id), "pass");
    }
    assert_eq!(records(&scratch.read(LOCAL_LOG)).len(), 3);

    // A stricter line does not take a laxer one's word.
    assert!(write(&project.replace("--scope", "--mode reader --scope"), "2").starts_with("block"));

    // Nor is a line stopped by a folder that it cannot use.
    fs::remove_dir_all(scratch.path("~/.local/state/modegate/replies")).unwrap();
    scratch.write("~/.local/state/modegate/replies", "");
    assert_blocks(&run_line(&scratch, &user, identified("src/a.txt", "3")), "^docs/");
}

#[test]
fn installing_again_changes_nothing() {
    let scratch = repository();
    scratch.write("~/.codex/config.toml", "# Mine.\nmodel = \"a\"");
    for runtime in RUNTIMES {
        for scope in ["project", "user"] {
            assert!(install(&scratch, runtime, &["--scope", scope]).starts_with("Installed"));
            assert!(install(&scratch, runtime, &["--scope", scope]).contains("already"));
        }
    }
    install(&scratch, "codex", &["--scope", "user", "--no-confine"]);
    let config = scratch.read("~/.codex/config.toml");
    assert!(config.starts_with("# Mine.\nmodel = \"a\"\n"), "{config}");
    assert_eq!(config.matches("trusted_hash").count(), 1);
}

#[test]
fn a_user_line_takes_the_project_lines_flags_but_for_a_log_or_sidecar() {
    let scratch = repository();
    scratch.write("ceiling.yaml", MODES.replace("^docs/", "^docs/open/"));
    install(&scratch, "codex", &["--scope", "user"]);
    let user = line_in(&scratch, USER_FILES[1]);
    let write = |path| write_from(&scratch, "codex", "src", &user, path);

    install(&scratch, "codex", &["--ceiling", "ceiling.yaml"]);
    assert_eq!(write("../docs/open/a.md"), "pass");
    assert!(write("../docs/a.md").contains("^docs/open/"));

    install(&scratch, "codex", &["--ceiling", "ceiling.yaml", "--audit-log", "{home}/chosen"]);
    fs::remove_file(scratch.path("~/chosen")).ok();
    assert!(write("../docs/a.md").contains("^docs/open/"));
    assert!(!scratch.path("~/chosen").exists());
}

#[test]
fn one_approval_serves_both_lines_whichever_says_to_wait() {
    let wait = ["--wait-for-approval", "1m"];
    for (project_flags, user_flags) in [(&wait[..], &[][..]), (&[], &wait)] {
        let scratch = repository();
        install(&scratch, "codex", project_flags);
        install(
            &scratch,
            "codex",
            &[&["--scope", "user", "--local-audit-log"], user_flags].concat(),
        );
        let lines = [FILES[1], USER_FILES[1]].map(|file| line_in(&scratch, file));
        let write = |line| outcome(&run_line(&scratch, line, identified("docs/AGENTS.md", "1")));
        thread::scope(|scope| {
            let waiting = lines.each_ref().map(|line| scope.spawn(|| write(line)));
            crate::support::eventually(|| !pending(&scratch).is_empty());
            succeeds(scratch.run(&["approve", &pending(&scratch)[0]]));
            assert_eq!(waiting.map(|line| line.join().unwrap()), ["pass"; 2]);
        });
        // The request, its answer, and the call.
        assert_eq!(records(&scratch.read(LOCAL_LOG)).len(), 3);
    }
}
