use serde_json::json;

use super::modes;
use crate::support::{Ran, Scratch};

fn diff(old: &str, new: &str, flags: &[&str]) -> Ran {
    let scratch = Scratch::new();
    scratch.write("old.yaml", old);
    scratch.write("new.yaml", new);
    scratch.run(&[&["diff", "old.yaml", "new.yaml"], flags].concat())
}

fn docs(groups: &str) -> String {
    modes(&[("docs", groups)])
}

#[test]
fn shows_both_directions_and_fails_on_wider() {
    let ran = diff(
        &docs(r"[edit, {fileRegex: '^docs/'}], mcp"),
        &docs(r"[edit, {fileRegex: 'docs/'}]"),
        &[],
    );
    assert_eq!(ran.code, 1);
    assert_eq!(
        ran.stdout,
        "docs
  wider     edit     deny -> allow   write_to_file src/docs/a.txt
  narrower  mcp      allow -> deny   use_mcp_tool {\"server_name\":\"other\",\"tool_name\":\"other\"}
"
    );
}

#[test]
fn passes_what_is_narrower_or_only_spelled_differently() {
    for (old, new) in [
        (r"[edit, {fileRegex: '\.(md|mdx)$'}]", r"[edit, {fileRegex: '.*\.mdx?$'}]"),
        ("[command, {allow: [git commit]}]", "[command, {allow: [], ask: [git commit]}]"),
        ("read, [modes, {allow: [code, ask]}]", "read, [modes, {allow: [ask]}]"),
        ("read, edit", "read"),
        ("[command, {allow: [make]}]", "[command, {allow: [make, echo]}]"),
    ] {
        let ran = diff(&docs(old), &docs(new), &[]);
        assert_eq!(ran.code, 0, "{ran:?}");
    }
    assert_eq!(diff(&docs("read"), "", &[]).code, 0);
}

#[test]
fn counts_a_built_in_that_reappears() {
    let ran = diff(&modes(&[("code", "read")]), "", &["--json"]);
    let mode = &ran.json()["modes"][0];
    assert_eq!(
        (ran.code, &mode["slug"], &mode["new_source"]),
        (1, &json!("code"), &json!("builtin"))
    );
    let example = json!({"tool": "write_to_file", "path": "src/main.rs"});
    assert_eq!(
        mode["changes"][0],
        json!({"group": "edit", "direction": "wider", "example": example, "old": "deny", "new": "allow"})
    );
}

#[test]
fn counts_hand_offs_that_open() {
    for (old, new) in [
        ("read", "read, [modes, {allow: [code]}]"),
        ("read", ""),
        ("read, mcp, browser, [modes, {deny: [ask]}]", "read, mcp, browser"),
    ] {
        let ran = diff(&docs(old), &docs(new), &[]);
        assert!(ran.code == 1 && ran.stdout.contains("wider     modes"), "{ran:?}");
    }
}

#[test]
fn counts_trust_and_products() {
    for (others, option, line) in [
        ("read, edit", "trust: [make]", "now trusted     execute_command {\"command\":\"make\"}"),
        (
            "read",
            "products: [/site/]",
            "deny -> allow   execute_command {\"command\":\"touch site/",
        ),
        (
            "read, edit",
            "products: [/a.db]",
            "ask -> allow    execute_command {\"command\":\"git clean -f a.db",
        ),
    ] {
        let without = docs(&format!("{others}, command"));
        let with = docs(&format!("{others}, [command, {{{option}}}]"));
        let ran = diff(&without, &with, &[]);
        assert!(ran.code == 1 && ran.stdout.contains(line), "{ran:?}");
        let ran = diff(&with, &without, &[]);
        assert!(ran.code == 0 && ran.stdout.contains("narrower  command"), "{ran:?}");
    }
}

#[test]
fn fails_on_unknown() {
    let ran = diff(
        &docs("[edit, {fileRegex: 'a.{30}$'}]"),
        &docs("[edit, {fileRegex: 'a.{29}.$'}]"),
        &[],
    );
    assert!(ran.code == 1 && ran.stdout.contains("unknown   edit"), "{ran:?}");
}

#[test]
fn a_faulty_file_is_a_diagnostic() {
    for faulty in ["customModes: [", &docs("[edit, {fileRegex: '('}]")] {
        let ran = diff(&docs("read"), faulty, &[]);
        assert!(ran.code == 2 && ran.stderr.contains("new.yaml:"), "{ran:?}");
    }
    let ran = Scratch::new().run(&["diff", "/dev/null", "missing.yaml"]);
    assert!(ran.code == 2 && ran.stderr.contains("missing.yaml cannot be read"), "{ran:?}");
}

#[test]
fn counts_another_default_mode() {
    let starting_in = |slug: &str| format!("defaultMode: {slug}\n{}", docs("read"));
    for wider in [starting_in("architect"), docs("read")] {
        let ran = diff(&starting_in("docs"), &wider, &[]);
        assert!(ran.code == 1 && ran.stdout.starts_with("defaultMode (docs -> "), "{ran:?}");
        let ran = diff(&wider, &starting_in("docs"), &["--json"]);
        assert_eq!((ran.code, &ran.json()["default_mode"]["new"]), (0, &json!("docs")));
    }
}
