//! `list`, `show`, `model` and `schema`.

use serde_json::json;

use super::{DOCS, GLOBAL_FILE, is_refused, modes, succeeds};
use crate::support::Scratch;

#[test]
fn list_gives_each_modes_source_and_rights_and_the_cause_of_a_fault() {
    let scratch = Scratch::with_modes(DOCS);
    scratch.write(GLOBAL_FILE, "customModes: [{slug: ask, name: \"\\e[2J\", groups: []}]");
    let table = succeeds(&scratch, "list");
    let rows: Vec<_> =
        table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows[1..3],
        [r"docs Docs project read, edit (\.md$)", r"ask \u{1b}[2J global disabled"]
    );

    let ran = modes(&scratch, "list --json");
    let list = ran.json();
    assert_eq!((list[0].get("error"), &list[2]["source"]), (None, &json!("builtin")));
    assert!(list[1]["error"].as_str().unwrap().contains("`roleDefinition` is missing"));
    assert!(ran.stderr.contains("warning: unknown key \"iconName\""), "{ran:?}");
}

#[test]
fn list_fails_on_a_refused_file() {
    let ran = is_refused(&Scratch::with_modes("customModes: [a"), "list --json", ".roomodes:1:");
    assert_eq!(ran.stdout, "");
}

#[test]
fn show_names_the_overridden_layers_and_only_the_tools_under_the_ceiling() {
    let scratch = Scratch::with_modes(&DOCS.replace("docs", "code"));
    scratch.write(GLOBAL_FILE, DOCS.replace("docs", "code"));
    scratch.write(
        "../ceiling",
        "customModes: [{slug: default, name: D, roleDefinition: r, groups: [read, mcp]}]",
    );
    let shown = modes(&scratch, "show code --json --ceiling ../ceiling").json();
    assert_eq!(
        shown["overrides"],
        json!([format!("{}:3:5", scratch.path(GLOBAL_FILE).display()), "built-in"])
    );
    let has = |tool| shown["tools"].as_array().unwrap().contains(&json!(tool));
    assert_eq!(
        ["read_file", "new_task", "write_to_file", "use_mcp_tool"].map(has),
        [true, true, false, false]
    );
    let shown = modes(&scratch, "show orchestrator --json --runtime claude-code").json();
    assert!(shown["tools"].as_array().unwrap().contains(&json!("TodoWrite")), "{shown}");
    is_refused(&scratch, "show cdoe", "did you mean \"code\"");
}

#[test]
fn each_mode_keeps_its_own_model_even_beside_other_writers() {
    let scratch = Scratch::new();
    let slugs = ["code", "debug", "ask", "architect"];
    let writers = slugs.map(|slug| {
        scratch.command(&["modes", "model", slug, &format!("for/{slug}")]).spawn().unwrap()
    });
    assert!(writers.into_iter().all(|mut writer| writer.wait().unwrap().success()));
    for slug in slugs {
        assert_eq!(succeeds(&scratch, &format!("model {slug}")), format!("for/{slug}\n"));
    }
    succeeds(&scratch, "model code ''");
    assert_eq!(succeeds(&scratch, "model code"), "");
    is_refused(&scratch, "model nobody x", "no mode");
    scratch.write("~/.local/state/modegate/models.json", r#"{"version": 2}"#);
    is_refused(&scratch, "model code x", "version 2");
}

#[test]
fn the_schema_gives_each_group_its_own_options() {
    let schema = Scratch::new().run(&["schema"]).json();
    let forms =
        &schema["properties"]["customModes"]["items"]["properties"]["groups"]["items"]["anyOf"];
    let takes = |group: &str, option: &str| {
        let pair = forms
            .as_array()
            .unwrap()
            .iter()
            .find(|form| form["items"][0]["const"] == group)
            .unwrap();
        pair["items"][1]["properties"].get(option).is_some()
    };
    assert!(
        takes("edit", "fileRegex") && takes("command", "unclear") && !takes("mcp", "fileRegex")
    );
}
