//! How hooks have commands confined. Real runtimes do the same in `tests/e2e`.

use super::*;

/// Its text does not show what it writes.
const ESCAPE: &str = r#"echo 'it'"'"'s' > "$(echo crs | rev)/a.txt""#;

fn can_confine() -> bool {
    let can = modegate::confine::check().is_ok();
    assert!(can || std::env::var_os("CI").is_none(), "this kernel cannot confine");
    can
}

fn shell_call(runtime: &str, command: &str) -> Value {
    let tool = if runtime == "gemini" { "run_shell_command" } else { "Bash" };
    json!({"session_id": "s", "tool_name": tool, "tool_input": {"command": command}})
}

fn bash(scratch: &Scratch, script: &str) -> Ran {
    Ran::of(scratch.program("bash").args(["-c", script]).env("MODEGATE_SHADOW", "1"), "")
}

#[track_caller]
fn assert_held(scratch: &Scratch, ran: &Ran) {
    assert!(ran.code != 0 && ran.stderr.contains("^docs/"), "{ran:?}");
    assert_eq!(scratch.read("src/a.txt"), "");
}

#[test]
fn a_rewritten_command_runs_once_confined_and_still_shows_the_original() {
    if !can_confine() {
        return;
    }
    for (runtime, file) in RUNTIMES.into_iter().zip(FILES).skip(1).take(2) {
        let scratch = project();
        scratch.write("docs/log", "");
        install(&scratch, runtime, &["--mode", "docs"]);
        let run = |command: &str| {
            let outcome = outcome(&run_line(
                &scratch,
                &line_in(&scratch, file),
                shell_call(runtime, command),
            ));
            let rewritten = outcome.strip_prefix("rewrite: ").expect(&outcome);
            assert!(rewritten.ends_with(&format!("; exit\n{command}")), "{rewritten}");
            bash(&scratch, rewritten)
        };
        assert_held(&scratch, &run(ESCAPE));
        assert_eq!(run("cat >> docs/log <<'END'\n$a \\ '\nEND\n(exit 7)").code, 7);
        assert_eq!(scratch.read("docs/log"), "$a \\ '\n");
    }
}

#[test]
fn a_command_is_judged_as_text_unless_it_is_sure_to_be_confined() {
    let answer = |runtime: &str, flags: &[&str], command: &str| {
        let scratch = project();
        install(&scratch, runtime, &[&["--mode", "docs"], flags].concat());
        let file = FILES[RUNTIMES.iter().position(|known| *known == runtime).unwrap()];
        let line = line_in(&scratch, file);
        outcome(&run_line(&scratch, &line, shell_call(runtime, command)))
    };
    assert!(answer("codex", &["--no-confine"], ESCAPE).starts_with("block"));
    assert!(answer("gemini", &[], "true\n)\ntouch src/b\n(").starts_with("block"));
    // No session was started.
    assert!(answer("claude-code", &[], ESCAPE).starts_with("ask"));
}

#[test]
fn an_agent_cannot_have_its_command_judged_as_text() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    install(&scratch, "codex", &["--mode", "docs"]);
    let line = line_in(&scratch, FILES[1]);
    let answer = |payload: String| outcome(&run_line(&scratch, &line, payload));
    let call = |command: &str| shell_call("codex", command).to_string();
    assert!(answer(call(&format!("make # {}", "x".repeat(70_000)))).contains("56 KiB"));
    let half_a_character = call("make").replace(r#"{"command""#, r#"{"note":"\ud800","command""#);
    assert!(answer(half_a_character).starts_with("block"));

    let patch = "apply_patch <<'END'\n*** Add File: docs/a\n+a\nEND";
    assert_eq!(answer(call(patch)), "pass");
    assert!(answer(call(&format!("{patch}\nmake\nEND"))).starts_with("rewrite"));
}

#[test]
fn a_command_is_not_rewritten_while_another_hook_could_rewrite_it_too() {
    let hooks = |event: &str, matcher: &str| {
        let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": "other"}]});
        json!({"hooks": {event: [group]}}).to_string()
    };
    let in_toml = "[[hooks.PreToolUse]]\nhooks = [{type = 'command', command = 'other'}]";
    for (runtime, file, text, is_rival) in [
        ("codex", USER_FILES[1], hooks("PreToolUse", "Bash"), true),
        ("codex", USER_FILES[1], hooks("PreToolUse", "apply_patch"), false),
        ("codex", "~/.codex/config.toml", in_toml.into(), true),
        ("codex", "~/.codex/plugins/cache/a/b/1/hooks/hooks.json", hooks("PreToolUse", "*"), true),
        ("codex", "src/.codex/hooks.json", hooks("PreToolUse", "*"), true),
        ("gemini", "~/.gemini/extensions/a/hooks/hooks.json", hooks("BeforeTool", "shell"), true),
    ] {
        let scratch = project();
        install(&scratch, runtime, &["--mode", "docs"]);
        let line = line_in(&scratch, FILES[if runtime == "codex" { 1 } else { 2 }]);
        scratch.write(file, text);
        let payload = shell_call(runtime, ESCAPE).to_string();
        let outcome = outcome(&Ran::of(&mut started_in(&scratch, "src", &line), payload));
        let expected = if is_rival || !can_confine() { "block" } else { "rewrite" };
        assert!(outcome.starts_with(expected), "{file}: {outcome}");
    }
}

#[test]
fn a_command_runs_only_under_the_policy_that_judged_it() {
    if !can_confine() {
        return;
    }
    let scratch = Scratch::with_modes(&MODES.replace("slug: docs", "slug: code"));
    scratch.write("src/a.txt", "");
    install(&scratch, "codex", &["--mode", "code"]);
    let ran = run_line(&scratch, &line_in(&scratch, FILES[1]), shell_call("codex", ESCAPE));
    // As in a checkout of an older commit, which brings back the built-in mode.
    std::fs::remove_file(scratch.path(".roomodes")).unwrap();
    let ran = bash(&scratch, outcome(&ran).strip_prefix("rewrite: ").unwrap());
    assert_eq!((ran.code, scratch.read("src/a.txt")), (125, String::new()), "{ran:?}");
}

const SCRIPT: &str = "~/session-env/s/hook.sh";

/// Plays Claude Code's part.
struct Session {
    scratch: Scratch,
}

impl Session {
    fn start(mode: &str) -> Self {
        let session = Self { scratch: project() };
        let modes =
            "  - {slug: free, name: Free, roleDefinition: r, groups: [read, edit, command]}\n";
        session.scratch.write(".roomodes", [MODES, modes].concat());
        std::fs::remove_file(session.scratch.path(".rooignore")).unwrap();
        install(&session.scratch, "claude-code", &["--mode", mode]);
        session.scratch.write(SCRIPT, "");
        session.event("SessionStart", "");
        session.event("SessionStart", "");
        session
    }

    fn event(&self, name: &str, agent: &str) {
        let settings: Value = serde_json::from_str(&self.scratch.read(FILES[0])).unwrap();
        let line = settings["hooks"][name][0]["hooks"][0]["command"].as_str().unwrap();
        let mut shell = started_in(&self.scratch, ".", line);
        shell.env("CLAUDE_ENV_FILE", self.scratch.path(SCRIPT));
        let event = json!({"session_id": "s", "hook_event_name": name, "agent_id": agent});
        assert_eq!(succeeds(Ran::of(&mut shell, event.to_string())), "");
    }

    /// A sub-agent's id is its type.
    fn hook(&self, agent: &str, command: &str) -> String {
        let mut payload = shell_call("claude-code", command);
        payload["agent_id"] = agent.into();
        payload["agent_type"] = agent.into();
        outcome(&run_line(&self.scratch, &line_in(&self.scratch, FILES[0]), payload))
    }

    fn shell(&self, command: &str) -> Ran {
        let start = self.scratch.read(SCRIPT);
        let quoted = command.replace('\'', r#"'"'"'"#);
        bash(
            &self.scratch,
            &format!("{start}\n: && eval '{quoted}' < /dev/null && pwd -P >| $TMPDIR/cwd"),
        )
    }
}

#[test]
fn claude_codes_shell_holds_each_command_to_its_agents_mode() {
    if !can_confine() {
        return;
    }
    let session = Session::start("free");
    let scratch = &session.scratch;
    assert_eq!(session.hook("docs", ESCAPE), "pass");
    assert_eq!(session.hook("", "touch src/main"), "pass");
    assert_eq!(session.shell("touch src/main").code, 0);
    assert_held(scratch, &session.shell(ESCAPE));

    // Both await the same command, so neither may run it unconfined.
    assert_eq!([session.hook("docs", ESCAPE), session.hook("", ESCAPE)], ["pass"; 2]);
    assert_held(scratch, &session.shell(ESCAPE));
    session.event("SubagentStop", "docs");
    assert_eq!(session.shell(ESCAPE).code, 0);
    assert_eq!(scratch.read("src/a.txt"), "it's\n");
}

#[test]
fn a_command_that_was_changed_or_starts_late_is_still_confined() {
    if !can_confine() {
        return;
    }
    let session = Session::start("docs");
    // With no call from the agent, it is a person's own.
    assert_eq!(session.shell("touch src/own").code, 0);
    assert_eq!(session.hook("", ESCAPE), "pass");
    assert_held(&session.scratch, &session.shell(&format!("true; {ESCAPE}")));
    session.event("Stop", "");
    assert_held(&session.scratch, &session.shell(ESCAPE));
}

#[test]
fn a_yes_at_the_prompt_lifts_what_was_asked_and_no_more() {
    if !can_confine() {
        return;
    }
    let session = Session::start("docs");
    session.scratch.write("docs/AGENTS.md", "");
    let command = format!("echo yes > docs/AGENTS.md; {ESCAPE}");
    assert!(session.hook("", &command).starts_with("ask"));
    assert_held(&session.scratch, &session.shell(&command));
    assert_eq!(session.scratch.read("docs/AGENTS.md"), "yes\n");
}

#[test]
fn a_refused_command_can_be_tried_again_after_the_policy_is_edited() {
    if !can_confine() {
        return;
    }
    let session = Session::start("docs");
    session.scratch.write("docs/a", "");
    let command = "touch docs/AGENTS.md";
    assert!(session.hook("", command).starts_with("ask"));
    session.scratch.write(".roomodes", [MODES, "# Edited.\n"].concat());
    assert!(session.hook("", command).starts_with("ask"));
    assert_eq!(session.shell(command).code, 0);
}

#[test]
fn no_program_inherits_the_mark_of_a_shell_that_has_its_ticket() {
    if !can_confine() {
        return;
    }
    let session = Session::start("free");
    for agent in ["", "docs"] {
        assert_eq!(session.hook(agent, "printenv MODEGATE_SESSION"), "pass");
        assert_eq!(session.shell("printenv MODEGATE_SESSION").code, 1);
    }
}

#[test]
fn a_mode_without_commands_still_reads_through_the_shell() {
    let scratch = project();
    scratch.write("src/a.txt", "text\n");
    install(&scratch, "codex", &["--mode", "reader"]);
    let command = "cat src/a.txt";
    let line = line_in(&scratch, FILES[1]);
    let outcome = outcome(&run_line(&scratch, &line, shell_call("codex", command)));
    let runs = if outcome == "pass" { Some(command) } else { outcome.strip_prefix("rewrite: ") };
    assert_eq!(bash(&scratch, runs.expect(&outcome)).stdout, "text\n");
}
