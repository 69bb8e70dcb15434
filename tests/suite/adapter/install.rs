//! `modegate hook install` and `modegate hook uninstall`.

use std::fs;

use serde_json::json;

use super::*;

fn run_installed(scratch: &Scratch, command: &str, payload: &str) -> Ran {
    Ran::of(&mut started_in(scratch, "/", command), payload)
}

#[test]
fn a_local_line_works_from_anywhere_and_fails_closed() {
    for (runtime, file) in RUNTIMES.into_iter().zip(FILES) {
        let scratch = Scratch::new();
        let folder = "it's \"$HOME\" `x` \\ é";
        let modes = scratch.write(&format!("{folder}/.roomodes"), MODES);
        scratch.write("ceiling.yaml", MODES.replace("slug: reader", "slug: default"));
        let flags = [
            "--scope",
            "local",
            "--mode",
            "docs",
            "--workspace",
            folder,
            "--ceiling",
            "ceiling.yaml",
            "--audit-log",
            "log",
        ];
        let said = succeeds(scratch.run(&[&["hook", "install", runtime], &flags[..]].concat()));
        assert!(
            said.contains("^docs/")
                && (matches!(runtime, "claude-code" | "cursor") || said.contains("trust")),
            "{said}"
        );

        let file = match runtime {
            "claude-code" | "copilot" => {
                format!("{folder}/{}", file.replace(".json", ".local.json"))
            }
            _ => format!("{folder}/{file}"),
        };
        let handler = handler(&scratch.read(&file));
        assert_eq!(handler["onFailure"] == "block", matches!(runtime, "claude-code" | "codex"));
        assert_eq!(handler["failClosed"] == true, runtime == "cursor");
        let command = &line_in(&scratch, &file);
        assert!(!command.contains("$HOME"), "a runtime would expand it: {command}");
        let write = |command: &str, path| run_installed(&scratch, command, &writing(runtime, path));
        assert_eq!(outcome(&write(command, "docs/a.md")), "pass");
        assert_blocks(&write(command, "src/last.md"), "^docs/");
        assert!(scratch.read("log").contains("src/last.md"));
        assert_blocks(
            &write(&format!("export MODEGATE_SHADOW=1; {command}"), "src/a.md"),
            "^docs/",
        );

        assert_blocks(
            &write(&command.replacen(" hook ", "-gone hook ", 1), "docs/a.md"),
            "could not run",
        );
        fs::remove_file(modes).unwrap();
        assert_blocks(&write(command, "docs/a.md"), "is missing");
    }
}

#[test]
fn a_restricted_built_in_does_not_come_back_whole_when_its_file_is_emptied() {
    let scratch = Scratch::new();
    let file = "~/.config/modegate/custom_modes.yaml";
    scratch.write(file, MODES.replace("slug: docs", "slug: code"));
    succeeds(scratch.run(&["hook", "install", "codex", "--mode", "code"]));
    scratch.write(file, "");
    let line = line_in(&scratch, FILES[1]);
    assert_blocks(&run_line(&scratch, &line, writing("codex", "src/a")), "empty");
}

#[test]
fn the_ignore_file_is_required_too() {
    let scratch = project();
    install(&scratch, "codex", &["--mode", "docs"]);
    fs::remove_file(scratch.path(".rooignore")).unwrap();
    let line = line_in(&scratch, FILES[1]);
    assert_blocks(&run_line(&scratch, &line, writing("codex", "docs/a")), ".rooignore");
}

#[test]
fn every_other_byte_is_kept() {
    let theirs = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]});
    let others = format!(
        "\"n\": 1.0e2,\r\n\t\"hooks\": {{\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{theirs}\r\n\t\t]\r\n\t}}"
    );
    for (runtime, file, comment) in
        [("claude-code", FILES[0], ""), ("gemini", FILES[2], "// Mine.\r\n\t")]
    {
        let scratch = project();
        let before = format!("{{\r\n\t{comment}{others}\r\n}}\r\n");
        scratch.write("~/dotfiles/settings.json", &before);
        scratch.link(file, "{home}/dotfiles/settings.json");

        succeeds(scratch.run(&["hook", "install", runtime, "--mode", "docs"]));
        let once = scratch.read(file);
        assert!(once.contains(&theirs.to_string()) && once.contains("--mode docs"), "{once}");
        succeeds(scratch.run(&["hook", "install", runtime, "--mode", "reader"]));
        succeeds(scratch.run(&["hook", "install", runtime, "--mode", "docs"]));
        assert_eq!(scratch.read(file), once);

        for said in ["Removed", "There is no"] {
            assert!(succeeds(scratch.run(&["hook", "uninstall", runtime])).starts_with(said));
            assert_eq!(scratch.read("~/dotfiles/settings.json"), before);
        }
        assert!(scratch.path(file).is_symlink());
    }
}

#[test]
fn nothing_changes_when_the_hook_would_not_work() {
    let scratch = project();
    for (settings, mode, cause) in [
        ("{}", "dcos", "\"docs\""),
        ("{\"a\": 1,}", "docs", "line 1"),
        ("// Not here.\n{}", "docs", "not valid JSON"),
        ("[]", "docs", "not an object"),
        ("{\"hooks\": {\"PreToolUse\": {}}}", "docs", "PreToolUse is not a list"),
        ("{\"hooks\": {}, \"hooks\": {}}", "docs", "twice"),
    ] {
        scratch.write(FILES[0], settings);
        assert_blocks(&scratch.run(&["hook", "install", "claude-code", "--mode", mode]), cause);
        assert_eq!(scratch.read(FILES[0]), settings);
    }
}

#[test]
fn it_says_what_is_still_in_the_way() {
    let scratch = project();
    scratch.write(FILES[0], "\u{feff}{\"disableAllHooks\": true}");
    let install = |flags: &[&str]| {
        succeeds(scratch.run(&[&["hook", "install", "claude-code"], flags].concat()))
    };
    assert!(install(&["--mode", "code"]).contains("disableAllHooks"));
    assert!(install(&[]).contains("modegate use"));
    assert!(install(&["--mode", "code", "--shadow"]).contains("denies nothing"));
    assert!(install(&["--mode", "code", "--server", "unix:later"]).contains("sidecar"));
    assert!(scratch.read(FILES[0]).contains("--server unix:later"));
}
