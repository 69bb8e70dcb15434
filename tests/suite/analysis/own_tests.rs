use crate::support::{Ran, Scratch};

fn run(tests: &str) -> Ran {
    let scratch = Scratch::new();
    scratch.write("tests.yaml", tests);
    scratch.run(&["test", "tests.yaml"])
}

#[test]
fn passes_when_every_verdict_is_as_expected() {
    let ran = run("\u{feff}- {mode: architect, tool: write_to_file, path: a.md, expect: allow}\r
- {mode: architect, tool: write_to_file, path: a.rs, expect: deny file_restriction}\r
- {mode: code, tool: execute_command, arguments: {command: touch a.rs}, within: [ask], expect: ask|deny}\r
- {mode: nobody, tool: read_file, path: a.md, expect: deny unknown_mode}");
    assert_eq!((ran.code, ran.stdout.as_str()), (0, "4 passed, 0 failed.\n"), "{ran:?}");
}

#[test]
fn names_each_failure_and_takes_no_slip_for_a_denial() {
    let ran =
        run("- {name: no code, mode: architect, tool: write_to_file, path: a.rs, expect: allow}
- {mode: architect, tool: write_to_file, path: a.rs, expect: deny hidden_file}
- {mode: archtect, tool: write_to_file, path: a.rs, expect: deny}");
    assert_eq!(ran.code, 1);
    assert!(
        ran.stdout
            .starts_with("FAILED tests.yaml, test 1: \"no code\": architect write_to_file a.rs\n"),
        "{ran:?}"
    );
    assert!(ran.stdout.ends_with("0 passed, 3 failed.\n"), "{ran:?}");
}

#[test]
fn a_faulty_file_names_the_cause() {
    for (tests, cause) in [
        ("# none yet", "no tests"),
        ("- {mode: ask, tool: read_file, pth: a, expect: allow}", "pth"),
        ("- {mode: ask, tool: read_file, expect: permit}", "permit"),
        ("- {mode: ask, tool: read_file}", "expect"),
        ("- {mode: ask", "line 1"),
    ] {
        let ran = run(tests);
        assert!(
            ran.code == 2 && ran.stderr.contains("tests.yaml") && ran.stderr.contains(cause),
            "{ran:?}"
        );
    }
}
