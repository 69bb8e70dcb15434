//! To its parent, `modegate run` is the program: its status, signals, streams and terminal.

use std::{
    io::{BufRead, BufReader, Read, Write},
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Child, ChildStdin, ChildStdout, Stdio},
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::{Value, json};

use super::{MODES, can_confine, has_program, project};
use crate::support::{Ran, Scratch, eventually};

fn run(scratch: &Scratch, flags: &[&str], script: &str) -> Ran {
    scratch.run(&[&["run", "--mode", "docs"], flags, &["--", "bash", "-c", script]].concat())
}

fn remarks(ran: &Ran) -> Vec<&str> {
    ran.stderr.lines().filter(|line| line.starts_with("modegate:")).collect()
}

/// A script in the mode `docs`, in a process group of its own.
struct Running {
    front: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Running {
    fn start(scratch: &Scratch, script: &str) -> Self {
        let mut command = scratch.command(&["run", "--mode", "docs", "--", "bash", "-c", script]);
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut front = command.spawn().unwrap();
        let input = front.stdin.take().unwrap();
        let output = BufReader::new(front.stdout.take().unwrap());
        Self { front, input, output }
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.front)
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    fn go_on(&mut self) {
        self.input.write_all(b"\n").unwrap();
    }

    /// All further output, once every process has closed it.
    fn rest(&mut self) -> String {
        let mut rest = String::new();
        self.output.read_to_string(&mut rest).unwrap();
        rest
    }
}

#[test]
fn its_own_failures_have_the_statuses_of_env() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    for (arguments, status) in [
        (&["--mode", "docs", "--", "no-such-program"][..], 127),
        (&["--mode", "docs", "--", "docs/a.md"], 126),
        (&["--mode", "docs", "--", "./docs"], 126),
        (&["--mode", "nobody", "--", "touch", "docs/ran.md"], 125),
        (&["--mode", "docs", "--within", "nobody", "--", "touch", "docs/ran.md"], 125),
        (&["--mode", "docs", "--ceiling", "missing.yaml", "--", "touch", "docs/ran.md"], 125),
        (&["--mode", "docs", "--audit-log", "src", "--", "touch", "docs/ran.md"], 125),
        (&["--mode", "docs", "--revision", "0", "--", "touch", "docs/ran.md"], 125),
        (&["--mode", "docs", "--approval", "0", "--", "touch", "docs/ran.md"], 125),
    ] {
        let ran = scratch.run(&[&["run"], arguments].concat());
        assert_eq!((ran.code, remarks(&ran).len()), (status, 1), "{arguments:?}: {ran:?}");
    }
    assert_eq!(scratch.run(&["run", "--mode", "docs"]).code, 125);
    scratch.write(".roomodes", "customModes: [");
    assert_eq!(run(&scratch, &[], "touch docs/ran.md").code, 125);
    assert!(!scratch.path("docs/ran.md").exists());
}

#[test]
fn a_program_inherits_what_it_would_without_modegate() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    let show = "umask; ls /proc/self/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status; env -u _ | sort";
    let seen = |prefix: &str| {
        let script = format!("umask 027; trap '' HUP; exec 7< docs/a.md; {prefix} sh -c \"$1\"");
        let binary = env!("CARGO_BIN_EXE_modegate");
        Ran::of(scratch.program("bash").args(["-c", &script, binary, show]), "").stdout
    };
    let bare = seen("");
    assert!(bare.starts_with("0027\n") && bare.contains("\n7\n"), "{bare}");
    assert_eq!(seen("\"$0\" run --mode docs --audit-log ../tmp/log --"), bare);
}

#[test]
fn a_signal_reaches_the_program_once_and_ends_the_run_as_it_ends_the_program() {
    if !can_confine() {
        return;
    }
    let script = "trap 'echo caught' USR1; trap 'echo next' USR2; echo ready
        while :; do read -t 0.02; done";
    let scratch = project();
    let mut running = Running::start(&scratch, script);
    assert_eq!(running.line(), "ready");
    for send in [kill_process, kill_process_group, kill_process] {
        send(running.id(), Signal::USR1).unwrap();
        assert_eq!(running.line(), "caught");
        // A signal that is passed on after this one shows that no copy is still on its way.
        kill_process(running.id(), Signal::USR2).unwrap();
        assert_eq!(running.line(), "next");
    }
    kill_process(running.id(), Signal::TERM).unwrap();
    assert_eq!(running.front.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!(running.rest(), "");
}

#[test]
fn a_terminal_is_the_programs_own() {
    if can_confine() && has_program("python3") {
        let scratch = project();
        let arguments = ["-c", include_str!("terminal.py"), env!("CARGO_BIN_EXE_modegate")];
        let ran = Ran::of(scratch.program("python3").args(arguments), "");
        assert_eq!(ran.code, 0, "{ran:?}");
    }
}

#[test]
fn background_processes_go_on_confined_however_the_run_ends() {
    if !can_confine() {
        return;
    }
    let background = "{ read; echo b > src/lib.py; echo b > docs/a.md; } <&0 & echo ready";
    for is_killed in [false, true] {
        let scratch = project();
        let ending = if is_killed { "; wait; echo survived" } else { "" };
        let mut running = Running::start(&scratch, &format!("{background}{ending}"));
        assert_eq!(running.line(), "ready");
        if is_killed {
            running.front.kill().unwrap();
        }
        assert_eq!(running.front.wait().unwrap().success(), !is_killed);
        running.go_on();
        running.rest();
        assert_eq!([scratch.read("docs/a.md"), scratch.read("src/lib.py")], ["b\n", "A = 'a'\n"]);
    }
}

#[test]
fn nothing_is_written_once_the_supervisor_is_dead() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    let script = "echo b > docs/a.md.tmp
        { read; echo b > docs/a.md; echo b > src/lib.py; echo tried; } <&0 & echo $PPID; wait";
    let mut running = Running::start(&scratch, script);
    let supervisor = Pid::from_raw(running.line().parse().unwrap()).unwrap();
    kill_process(supervisor, Signal::KILL).unwrap();
    assert_eq!(running.front.wait().unwrap().code(), Some(125));
    running.go_on();
    assert_eq!(running.rest(), "tried\n");
    assert_eq!([scratch.read("docs/a.md"), scratch.read("src/lib.py")], ["a\n", "A = 'a'\n"]);
    assert!(!scratch.path("docs/a.md.tmp").exists());
}

#[test]
fn a_temporary_name_goes_when_the_whole_group_is_killed() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    let script = "echo b > docs/a.md.tmp; : < docs/a.md; echo ready; read";
    let mut running = Running::start(&scratch, script);
    assert_eq!(running.line(), "ready");
    assert!(scratch.path("docs/a.md.tmp").exists());
    kill_process_group(running.id(), Signal::KILL).unwrap();
    running.front.wait().unwrap();
    eventually(|| !scratch.path("docs/a.md.tmp").exists());
}

#[test]
fn a_file_that_is_made_later_is_hidden_too_and_the_policy_stays_that_of_the_start() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    scratch.write(".rooignore", ".env\n");
    scratch.write(".gitignore", ".env\n");
    let mut running = Running::start(&scratch, "echo ready; read; cat src/.env; echo $?");
    assert_eq!(running.line(), "ready");
    scratch.write("src/.env", "secret");
    scratch.write(".rooignore", "");
    running.go_on();
    assert_eq!(running.rest(), "1\n");
    assert!(running.front.wait().unwrap().success());
}

#[test]
fn ten_distinct_refusals_are_told_and_all_are_logged() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    let script = "for n in {1..13} 1 2; do touch src/$n.py; done 2> /dev/null";
    let ran = run(&scratch, &["--audit-log", "{home}/log", "--trace-id", "t1"], script);
    let told = remarks(&ran);
    assert_eq!(told.len(), 11, "{ran:?}");
    for part in ["\"src/1.py\"", ".roomodes:2", r"^docs/.*\.md$", "a person can"] {
        assert!(told[0].contains(part), "{part} is not in {}", told[0]);
    }
    assert_eq!(told[10], "modegate: refused 3 more.");

    let log = scratch.read("~/log");
    let records: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(records.len(), 13);
    assert!(records.iter().all(|it| it["verdict"] == "deny" && it["trace_id"] == "t1"), "{log}");
}

#[test]
fn a_sub_agents_refusal_is_logged_in_the_mode_that_its_type_names() {
    if !can_confine() {
        return;
    }
    for (agent_type, names_mode) in [("review", true), ("explorer", false), ("", false)] {
        let scratch = project();
        run(&scratch, &["--audit-log", "{home}/log", "--agent-type", agent_type], "touch src/b.py");
        let record: Value = scratch.read("~/log").parse().unwrap();
        assert_eq!(record["as_agent"] == true, names_mode, "{record}");
    }
}

/// Has a person approve a command, and the gate let it through. Gives the approval's id.
fn approve(scratch: &Scratch, script: &str) -> String {
    let call = json!({
        "mode": "docs",
        "tool": "execute_command",
        "arguments": {"command": script},
        "confined": true,
        "request_approval": true,
    });
    let check = || scratch.run_with_input(&["check", "--jsonl"], call.to_string()).json();
    let asked = check();
    let id = asked["approval_id"].as_str().unwrap_or_else(|| panic!("{asked}"));
    assert_eq!(run(scratch, &["--approval", id], script).code, 125);
    assert_eq!(scratch.run(&["approve", id]).code, 0);
    assert_eq!(check()["verdict"], "allow");
    id.to_owned()
}

#[test]
fn only_an_approved_push_reaches_a_repository_outside() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    scratch.bash("git init -q && git add -A && git commit -qm one && git init -q --bare ../remote");
    let script = "git push -q ../remote HEAD:refs/heads/x";
    assert_ne!(run(&scratch, &[], script).code, 0);

    scratch.write(".roomodes", MODES.replace("'}], command", "'}], [command, {ask: [git push]}]"));
    let ran = run(&scratch, &["--approval", &approve(&scratch, script)], script);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
    scratch.bash("git -C ../remote rev-parse x");
}

/// A project whose upstream, `../team`, has gone on to change code and two policy files.
fn behind_a_change_of_policy() -> Scratch {
    let scratch = project();
    scratch.write("~/.gitconfig", "[user]\nname = T\nemail = t@example.com\n");
    scratch.bash(
        "git init -qb main && git add -A && git commit -qm one && git clone -q . ../team &&
        git remote add -f origin ../team && git branch -qu origin/main && cd ../team &&
        echo '#' | tee -a .roomodes .rooignore src/lib.py src/new.py &&
        git add -A && git commit -qm two",
    );
    scratch
}

#[test]
fn a_pull_that_changes_the_policy_changes_nothing_until_it_is_approved() {
    if !can_confine() {
        return;
    }
    let diverge = "echo b > docs/a.md && git commit -qam own";
    for (setup, script) in
        [(":", "git pull"), (diverge, "git pull --rebase"), (diverge, "git pull --no-rebase")]
    {
        let scratch = behind_a_change_of_policy();
        scratch.bash(&format!("{setup} && git tag before"));
        let ran = run(&scratch, &[], script);
        assert_ne!(ran.code, 0);
        assert!(matches!(remarks(&ran)[..], [only] if only.contains("would change")), "{ran:?}");
        scratch.bash("test -z \"$(git status --porcelain)\" && git diff --quiet before");

        let ran = run(&scratch, &["--approval", &approve(&scratch, script)], script);
        assert_eq!((ran.code, remarks(&ran).len()), (0, 0), "{script}: {ran:?}");
        scratch.bash("test -z \"$(git status --porcelain)\" && git diff --quiet @{u} -- ':!docs'");
    }
}

#[test]
fn an_approved_pull_brings_no_policy_file_that_the_person_was_not_shown() {
    if !can_confine() {
        return;
    }
    let scratch = behind_a_change_of_policy();
    scratch.bash("git fetch -q");
    let id = approve(&scratch, "git pull");
    scratch.bash("cd ../team && touch modegate.yaml && git add -A && git commit -qm three");
    let ran = run(&scratch, &["--approval", &id], "git pull");
    assert!(matches!(remarks(&ran)[..], [only] if only.contains("modegate.yaml")), "{ran:?}");
    assert!(!scratch.path("src/new.py").exists());
}

#[test]
fn an_approved_command_gets_what_was_approved_and_no_more() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    scratch.write(".roomodes", MODES.replace(r"fileRegex: '^docs/.*\.md$'", "ask: [src/]"));
    scratch.write("src/other.py", "a");
    let script = "sed -i s/a/b/ src/lib.py; awk 'BEGIN { print > (\"src/oth\" \"er.py\") }'";
    let id = &approve(&scratch, script);
    assert_eq!(run(&scratch, &["--approval", id], "rm src/lib.py").code, 125);
    let ran = run(&scratch, &["--approval", id], script);
    assert_eq!(scratch.read("src/lib.py"), "A = 'b'\n", "{ran:?}");
    assert!(matches!(remarks(&ran)[..], [only] if only.contains("src/other.py")), "{ran:?}");
}

#[test]
fn a_command_in_a_worktree_has_the_main_checkouts_modes_and_may_not_edit_it() {
    if !can_confine() {
        return;
    }
    let scratch = project();
    scratch.bash("git init -q && git add -A && git commit -qm one && git worktree add -q ../tree");
    scratch.write("../tree/.roomodes", MODES.replace("^docs/", "^"));
    let script = "echo b > docs/a.md && git add docs && echo staged
        echo b > top.md; echo b > ../ws/docs/a.md";
    let mut command = scratch.command(&["run", "--mode", "docs", "--", "bash", "-c", script]);
    let ran = Ran::of(command.current_dir(scratch.root.join("tree")), "");
    assert_eq!((ran.stdout.as_str(), remarks(&ran).len()), ("staged\n", 2), "{ran:?}");
    assert_eq!(scratch.read("docs/a.md"), "a\n");
    assert!(!scratch.path("../tree/top.md").exists());
}
