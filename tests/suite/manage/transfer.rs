//! `export` and `import`.

use std::{process::Stdio, thread, time::Duration};

use serde_json::{Value, json};

use super::{DOCS, contents, is_refused, rights, succeeds};
use crate::support::Scratch;

fn export(role: &str, paths: &[&str]) -> String {
    let files: Value =
        paths.iter().map(|path| json!({"relativePath": path, "content": role})).collect();
    let mode = json!({"slug": "docs", "name": "D", "roleDefinition": role, "groups": ["edit"], "rulesFiles": files});
    json!({"customModes": [mode]}).to_string()
}

#[test]
fn an_export_imports_as_the_same_mode_at_either_level_and_under_a_new_slug() {
    let source = Scratch::with_modes(DOCS);
    // The folder's name looks like the prefix of an older export.
    source.write(".roo/rules-docs/rules-extra/a.md", "  indented\r\n\n");
    source.write(".roo/rules-docs/rules-extra/deep/b.md", "b: 語");
    let exported = succeeds(&source, "export docs");
    assert!(exported.contains("iconName: book"), "{exported}");
    for (flag, base) in [("", ".modegate"), ("--global", "~/.roo")] {
        let target = Scratch::new();
        target.write("../e.yaml", exported.replace("slug: docs", "slug: manual"));
        succeeds(&target, &format!("import ../e.yaml {flag}"));
        assert_eq!(succeeds(&target, "prompt manual"), succeeds(&source, "prompt docs"));
        assert_eq!(rights(&target, "manual"), rights(&source, "docs"));
        assert_eq!(
            target.read(&format!("{base}/rules-manual/rules-extra/a.md")),
            "  indented\r\n\n"
        );
    }
}

#[test]
fn an_older_export_loses_its_prefix() {
    let scratch = Scratch::new();
    scratch.write("../e.yaml", export("r", &["rules-old/a.md", r"rules-old\sub\b.md"]));
    succeeds(&scratch, "import ../e.yaml");
    assert_eq!(
        [scratch.read(".modegate/rules-docs/a.md"), scratch.read(".modegate/rules-docs/sub/b.md")],
        ["r", "r"]
    );
    assert!(!scratch.read("modegate.yaml").contains("rulesFiles"));
}

#[test]
fn replacing_shows_what_would_go_and_needs_force() {
    let scratch = Scratch::with_modes(DOCS);
    scratch.write(".roo/rules-docs/old.md", "old");
    scratch.write("../e.yaml", export("new", &["a.md"]));
    let shown = is_refused(&scratch, "import ../e.yaml", "--force").stdout;
    assert!(
        shown.contains("the mode docs at .roomodes:3") && shown.contains(".roo/rules-docs/old.md"),
        "{shown}"
    );
    assert!(shown.contains("wider") && shown.contains("narrower"), "{shown}");
    succeeds(&scratch, "import ../e.yaml --force");
    assert_eq!(succeeds(&scratch, "prompt docs"), "new\n\nnew\n");
    scratch.write("../e.yaml", export("bare", &[]));
    succeeds(&scratch, "import ../e.yaml --force");
    assert_eq!(scratch.path(".roo").read_dir().unwrap().count(), 0);
}

#[test]
fn a_faulty_import_changes_nothing() {
    let scratch = Scratch::with_modes(DOCS);
    scratch.write(".roo/rules-docs/old.md", "old");
    for (text, cause) in [
        (export("r", &["a.md", "../b.md"]), "leaves the rules folder"),
        (export("r", &[r"rules-docs\..\..\b.md"]), "leaves the rules folder"),
        (export("r", &[&scratch.fill("{home}/b.md")]), "leaves the rules folder"),
        (export("r", &["a.md", "./a.md"]), "given twice"),
        (export("r", &["a", "a.md", "a/b.md"]), "also a folder"),
        (export("r", &["a.md", &"x".repeat(300)]), "too long"),
        (export("r", &["a.md"]).replace("content", "text"), "`rulesFiles`"),
        (export("r", &[]).replace("}]}", r#"}, {"slug": "b"}]}"#), "`groups` is missing"),
        ("# nothing".into(), "holds no modes"),
    ] {
        scratch.write("../e.yaml", text);
        is_refused(&scratch, "import ../e.yaml --force", cause);
    }
}

#[test]
fn an_import_does_not_write_through_a_link_that_leaves_the_workspace() {
    let scratch = Scratch::new();
    scratch.write("~/rules-docs/mine.md", "mine");
    scratch.link(".roo", "{home}");
    scratch.write("../e.yaml", export("r", &["a.md"]));
    is_refused(&scratch, "import ../e.yaml --force", "leaves the workspace");
}

#[test]
fn a_killed_import_leaves_all_old_or_all_new_and_the_next_one_tidies_up() {
    let scratch = Scratch::new();
    let start = |role: &str| {
        scratch.write("../e.yaml", export(role, &["a.md", "b/c.md", "d.md"]));
        scratch
            .command(&["modes", "import", "../e.yaml", "--force"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    start("first").wait().unwrap();
    let (mut rng, mut current) = (fastrand::Rng::with_seed(4), "first".to_owned());
    for round in 0..40 {
        let role = format!("r{round}");
        let mut import = start(&role);
        while !scratch.path(".roo/.import").exists() && import.try_wait().unwrap().is_none() {}
        thread::sleep(Duration::from_micros(1 << rng.u32(..14)));
        import.kill().unwrap();
        import.wait().unwrap();
        let prompt = succeeds(&scratch, "prompt docs");
        let parts: Vec<_> = prompt.split_whitespace().collect();
        assert!(parts == [&current; 4] || parts == [&role; 4], "{parts:?}");
        current = parts[0].into();
    }
    start("last").wait().unwrap();
    assert!(!contents(&scratch).keys().any(|path| path.ends_with(".import")));
}
