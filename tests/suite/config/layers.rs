//! Which definition of a slug stands.

use modegate::config::{self, Layer, Source, SourceFile};

use super::{file, outcome, rights};

fn code(layer: Layer, name: &str, groups: &str) -> SourceFile {
    file(
        layer,
        name,
        format!("customModes: [{{slug: code, name: C, roleDefinition: r, groups: {groups}}}]"),
    )
}

fn agent(text: &str) -> SourceFile {
    file(Layer::ProjectAgent, ".nexgile/agents/code.md", text)
}

#[test]
fn the_built_in_modes_need_no_file() {
    let all = "read edit browser command mcp";
    let expected = format!(
        r"code: {all}; debug: {all}; architect: read edit(/\.md$/) browser mcp; ask: read browser mcp; orchestrator: "
    );
    assert_eq!(outcome(&config::load(&[])), expected);
}

#[test]
fn the_highest_layer_replaces_a_mode_whole_and_says_what_it_overrides() {
    let files =
        [code(Layer::Global, "global", "[edit]"), agent("---\ngroups: [read]\n---\nRole.\n")];
    let modes = config::load(&files).unwrap();
    let mode = modes.get("code").unwrap();
    assert_eq!((rights(mode).as_str(), mode.source), ("read", Source::Project));
    assert_eq!(
        mode.overrides.iter().map(|at| &*at.file).collect::<Vec<_>>(),
        ["global", "built-in"]
    );
}

#[test]
fn a_misspelled_override_does_not_pass_unnoticed() {
    for (slug, is_disabled) in [("code.", true), ("💻 Code", true), ("Code", false)] {
        let text =
            format!("customModes: [{{slug: {slug}, name: C, roleDefinition: r, groups: [read]}}]");
        let modes = config::load(&[file(Layer::Project, ".roomodes", text)]).unwrap();
        assert_eq!(modes.get("code").unwrap().error.is_some(), is_disabled, "{slug}");
        assert!(modes.diagnostics.last().unwrap().message.contains("does not override"), "{slug}");
    }
}

#[test]
fn brands_must_agree_on_rights_but_not_on_order() {
    let load = |groups| {
        let roo = code(Layer::Project, ".roomodes", "[read, [command, {deny: [a, b]}]]");
        config::load(&[roo, code(Layer::Project, ".vjspmodes", groups)])
            .unwrap()
            .modes
            .remove(0)
            .error
    };
    assert_eq!(load("[[command, {deniedCommands: [b, a], description: d}], read]"), None);
    let error = load("[read, [command, {deny: [a]}]]").unwrap();
    assert!(
        [".roomodes", ".vjspmodes", "--brand"].iter().all(|part| error.contains(part)),
        "{error}"
    );
}

#[test]
fn agent_files_as_people_save_them() {
    for (text, expected) in [
        ("\u{feff}\r\n--- \r\ngroups: [read]\r\n---\r\nRole.\r\n---\r\nMore.", "code: read"),
        ("—\nslug: “other”\ngroups:\n\u{a0}\u{a0}– read\n—\nRole.", "other: read"),
        ("---\ngroups: [read]\n---\n", "code: disabled"),
        ("Only a role.", "code: disabled"),
        ("---\nslug: debug\ngroups: [read]\nRole.", "refused"),
        ("---\nSlug: debug\ngroups: [read]\n---\nRole.", "refused"),
        ("---\ngroups: [read\n---\nRole.", "refused"),
        ("\n", ""),
    ] {
        assert_eq!(outcome(&config::load_alone(&agent(text))), expected, "{text}");
    }
}

#[test]
fn positions_in_an_agent_file_are_the_files_own() {
    for newline in ["\n", "\r\n"] {
        let text = "\n---\nname: N\ngroups: [read]\n---\nRole.".replace('\n', newline);
        let mode = config::load_alone(&agent(&text)).unwrap().modes.remove(0);
        assert_eq!((mode.grants[0].at.line, mode.grants[0].at.column), (4, 10));
    }
}
