//! `add`, `set`, `remove` and `migrate`.

use std::{fs, os::unix::fs::PermissionsExt, process::Stdio};

use super::{DOCS, GLOBAL_FILE, is_refused, modes, rights, succeeds};
use crate::support::Scratch;

const JSON: &str = r#"{"x": 1, "customModes": [{"slug": "j", "name": "no", "roleDefinition": "a\nb: c", "groups": [["edit", {"fileRegex": "a\u2013b"}]]}]}"#;

#[test]
fn an_added_mode_is_enforced_and_its_removal_restores_the_file() {
    let scratch = Scratch::with_modes(DOCS);
    succeeds(&scratch, r"add code --role 'a: b # c' --groups read,edit --file-regex '\.py$'");
    let check =
        |path| scratch.run(&["check", "--mode", "code", "--tool", "write_to_file", path]).code;
    assert_eq!([check("a.py"), check("a.rs")], [0, 1]);
    assert_eq!(succeeds(&scratch, "prompt code"), "a: b # c\n");
    assert!(succeeds(&scratch, "remove code").contains("builtin mode code now has: read, edit,"));
    assert_eq!(scratch.read(".roomodes"), DOCS);
}

#[test]
fn set_changes_only_what_it_is_told_and_never_drops_a_limit_unasked() {
    let scratch = Scratch::with_modes(DOCS);
    succeeds(&scratch, "set docs --name Writer --when-to-use ''");
    assert_eq!(
        scratch.read(".roomodes"),
        DOCS.replace("Docs", "Writer").replace("    whenToUse: For the manual.\n", "")
    );
    succeeds(&scratch, "set docs --deny modes:code");
    succeeds(&scratch, "set docs --groups edit,command --deny command:rm");
    succeeds(&scratch, "set docs --deny 'command:git push'");
    assert_eq!(
        rights(&scratch, "docs"),
        r"edit (\.md$), command (deny: rm, git push), modes (deny: code)"
    );
    succeeds(&scratch, "set docs --unlimit edit --deny command: --allow modes:");
    assert_eq!(rights(&scratch, "docs"), "edit, command, modes (allow: nothing; deny: code)");
}

#[test]
fn set_copies_a_built_in_and_edits_an_agent_file_in_place() {
    let scratch = Scratch::new();
    succeeds(&scratch, "set architect --groups edit --global");
    assert!(rights(&scratch, "architect") == r"edit (\.md$)" && scratch.path(GLOBAL_FILE).exists());
    let agent = scratch.write(".nexgile/agents/a.md", "---\n# Why\ngroups: [read]\n---\nRole.\n");
    succeeds(&scratch, "set a --name A --role New.");
    assert_eq!(
        fs::read_to_string(&agent).unwrap(),
        "---\n# Why\ngroups: [read]\nname: A\n---\nNew.\n"
    );
    succeeds(&scratch, "remove a");
    assert!(!agent.exists());
}

#[test]
fn a_faulty_change_is_refused() {
    let scratch = Scratch::with_modes(DOCS);
    scratch.write(GLOBAL_FILE, DOCS.replace("docs", "wide"));
    for (line, cause) in [
        ("add docs --role r", "already in .roomodes"),
        ("add a/b --role r", "only letters"),
        ("add a", "needs --role"),
        ("add a --role r --file-regex x", "lacks the group `edit`"),
        ("set docs --file-regex '('", "Invalid regular expression pattern"),
        ("set docs --file-regex ''", "it is empty"),
        ("set docs --role ''", "`roleDefinition` is missing"),
        ("remove wide", "add --global"),
        ("remove code", "built in"),
    ] {
        is_refused(&scratch, line, cause);
    }
    scratch.write(".vjspmodes", DOCS);
    is_refused(&scratch, "set docs --groups read", "--brand");
    scratch.write(".roomodes", "customModes: [\n");
    for line in ["add a --role r", "remove docs", "migrate"] {
        is_refused(&scratch, line, "bad syntax");
    }
}

#[test]
fn a_write_goes_to_the_brand_in_use_through_links_and_keeps_permissions() {
    let scratch = Scratch::new();
    let real = scratch.write("config/modes.yaml", DOCS);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    scratch.link(".syphamodes", "config/modes.yaml");
    succeeds(&scratch, "add a --role r");
    assert!(
        scratch.read("config/modes.yaml").contains("slug: a\n")
            && scratch.path(".syphamodes").is_symlink()
    );
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn writers_side_by_side_lose_nothing() {
    let scratch = Scratch::new();
    let add = |n| {
        scratch
            .command(&["modes", "add", &format!("m{n}"), "--role", "r"])
            .stdout(Stdio::null())
            .spawn()
    };
    let writers: Vec<_> = (0..16).map(|n| add(n).unwrap()).collect();
    assert!(writers.into_iter().all(|mut writer| writer.wait().unwrap().success()));
    assert_eq!(modes(&scratch, "list --json").json().as_array().unwrap().len(), 16 + 5);
}

#[test]
fn migrate_keeps_the_originals_and_the_meaning() {
    let scratch = Scratch::with_modes(JSON);
    scratch.write(".roomodes.json.bak", "older");
    scratch.write("~/.config/modegate/custom_modes.json", JSON);
    succeeds(&scratch, "migrate");
    for (yaml, original) in [
        (".roomodes", ".roomodes.json.bak.bak"),
        (GLOBAL_FILE, "~/.config/modegate/custom_modes.json"),
    ] {
        assert!(scratch.read(yaml).starts_with("x: 1\ncustomModes:\n"), "{}", scratch.read(yaml));
        assert_eq!(scratch.read(original), JSON);
    }
    let check = |path| scratch.run(&["check", "--mode", "j", "--tool", "write_to_file", path]).code;
    assert_eq!([check("a–b"), check("a-b")], [0, 1]);
    assert_eq!(succeeds(&scratch, "prompt j"), "a\nb: c\n");
    assert!(succeeds(&scratch, "migrate").starts_with("No modes file"));
}

#[test]
fn a_changed_mode_follows_its_shared_limits_or_says_that_it_stops() {
    let limits = "limits: &edit\n  ask: [a]\n  deny: [first]\ncustomModes:\n";
    let start = "- slug: docs\n  name: D\n  roleDefinition: r\n  groups:";
    for mode in [
        format!("{start}\n  - read # Why\n  - - edit\n    - <<: *edit # Why\n      fileRegex: x\n"),
        format!("{start}\n    - read\n    # Why\n    - [edit, *edit]\n").replace('\n', "\r\n"),
        format!("{start} [read, [edit, {{fileRegex: x, <<: [*edit]}}]] # Why\n"),
        "- {slug: docs, name: D, roleDefinition: r, groups: [read, [edit, *edit]]} # Why\n".into(),
    ] {
        for (flags, ended) in [
            (r"--file-regex '^docs/|^it''s\.yml$' --name 'A, b'", ""),
            ("--groups edit,command,read --file-description 'a: b'", ""),
            ("--groups edit --deny modes:code", ""),
            ("--ask edit:b", "`ask` of `edit`:"),
            ("--deny edit:b", "`deny` of `edit`:"),
            ("--unlist edit:ask:a", "`ask` of `edit`, `deny` of `edit`:"),
            ("--unlimit edit", "`ask` of `edit`, `deny` of `edit`:"),
        ] {
            let scratch = Scratch::with_modes(&format!("{limits}{mode}"));
            let said = succeeds(&scratch, &format!("set docs {flags}"));
            let text = scratch.read(".roomodes");
            assert_eq!(said.contains("no longer"), !ended.is_empty(), "{said}{text}");
            assert!(said.contains(ended), "{said}{text}");
            assert_eq!(text.matches("# Why").count(), mode.matches("# Why").count(), "{text}");
            scratch.write(".roomodes", text.replacen("first", "later", 1));
            assert_eq!(
                rights(&scratch, "docs").contains("later"),
                !ended.contains("deny"),
                "{text}"
            );
        }
    }
}
