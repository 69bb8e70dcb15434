//! What release 0.1.0 wrote still works as it did. Its paths are placeholders in the fixtures.

use std::{fs, path::Path};

use super::*;

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/adapter/data/0.1.0").join(name)
}

fn install_released(scratch: &Scratch, runtime: &str, file: &str) {
    let settings = fs::read_to_string(fixture(&format!("{runtime}.json"))).unwrap();
    let settings = settings.replace("{modegate}", env!("CARGO_BIN_EXE_modegate"));
    scratch.write(file, scratch.fill(&settings));
}

#[test]
fn its_lines_judge_a_command_by_its_text_and_rewrite_nothing() {
    for (runtime, file) in RUNTIMES.into_iter().zip(FILES).take(3) {
        let scratch = project();
        install_released(&scratch, runtime, file);
        let line = line_in(&scratch, file);
        let run =
            |payload: String| outcome(&Ran::of(&mut started_in(&scratch, "/", &line), payload));
        assert_eq!(run(writing(runtime, "docs/a.md")), "pass");
        assert!(run(writing(runtime, "src/a.md")).contains("^docs/"));

        let tool = if runtime == "gemini" { "run_shell_command" } else { "Bash" };
        let shell = |command| {
            run(json!({"tool_name": tool, "tool_input": {"command": command}}).to_string())
        };
        assert_eq!(shell("touch docs/a.md"), "pass");
        let inline = shell("python3 -c 'print(1)'");
        assert!(inline.starts_with("ask") || inline.starts_with("block"), "{inline}");

        fs::remove_file(scratch.path(".roomodes")).unwrap();
        assert!(run(writing(runtime, "docs/a.md")).contains("missing"));
    }
}

#[test]
fn its_lines_are_replaced_and_removed() {
    let scratch = project();
    install_released(&scratch, "codex", FILES[1]);
    install(&scratch, "codex", &["--mode", "docs"]);
    assert_eq!(scratch.read(FILES[1]).matches(" hook codex ").count(), 1);
    assert!(scratch.read(FILES[1]).contains("--scope project"));

    install_released(&scratch, "codex", FILES[1]);
    succeeds(scratch.run(&["hook", "uninstall", "codex"]));
    assert!(!scratch.read(FILES[1]).contains("modegate"));
}

/// The file is named after its workspace, so that is a folder that every machine has.
#[test]
fn its_chosen_mode_is_still_chosen() {
    let scratch = Scratch::new();
    for file in fs::read_dir(fixture("current-mode")).unwrap().map(Result::unwrap) {
        let name = format!("~/.local/state/modegate/current-mode/{}", file.file_name().display());
        scratch.write(&name, fs::read(file.path()).unwrap());
    }
    assert_eq!(succeeds(scratch.run(&["use", "--workspace", "/usr"])), "architect\n");
}
