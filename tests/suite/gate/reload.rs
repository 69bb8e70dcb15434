//! Policy follows the disk, and a save in progress never widens it.

use std::{fs, thread, time::Duration};

use modegate::{
    call::Call,
    decision::{Answer, Reason},
    engine::Engine,
};

use crate::support::{Scratch, code_limited_to, eventually};

fn write(engine: &Engine, path: &str) -> Answer {
    engine.authorize(&Call::new("code", "write_to_file", path))
}

#[test]
fn creations_edits_and_deletions_apply_in_every_layer() {
    let scratch = Scratch::new();
    let engine = scratch.engine();
    let first = write(&engine, "a.md").revision;
    let files = [
        ("~/.config/modegate/custom_modes.yaml", code_limited_to("py$"), Reason::FileRestriction),
        (
            ".nexgile/agents/code.md",
            "---\ngroups: [read]\n---\nRole.\n".into(),
            Reason::GroupNotGranted,
        ),
        (".roomodes", code_limited_to("md$"), Reason::Allowed),
        (".roomodes", code_limited_to("rs$"), Reason::FileRestriction),
        (".vjspignore", "*.md".into(), Reason::HiddenFile),
    ];
    for (name, text, reason) in &files {
        scratch.write(name, text);
        eventually(|| write(&engine, "a.md").reason() == *reason);
        assert_ne!(write(&engine, "a.md").revision, first);
    }
    files.iter().for_each(|(name, ..)| drop(fs::remove_file(scratch.path(name))));
    eventually(|| write(&engine, "a.md").revision == first);
    assert_eq!(write(&engine, "a.md").reason(), Reason::Allowed);
}

#[test]
fn a_broken_file_leaves_the_last_good_policy_marked_stale() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    let engine = scratch.engine();
    let good = write(&engine, "a.rs");
    scratch.write(".roomodes", "customModes: [");
    eventually(|| write(&engine, "a.rs").stale);
    assert_eq!(write(&engine, "a.rs"), Answer { stale: true, ..good });
    scratch.write(".roomodes", code_limited_to("rs$"));
    eventually(|| !write(&engine, "a.rs").stale);
    assert_eq!(write(&engine, "a.rs").reason(), Reason::Allowed);
}

#[test]
fn a_first_decision_waits_for_a_save_in_progress() {
    let scratch = Scratch::new();
    let engine = scratch.engine();
    fs::write(scratch.path(".roomodes"), "").unwrap();
    thread::scope(|scope| {
        let asked = scope.spawn(|| write(&engine, "a.rs"));
        thread::sleep(Duration::from_millis(100));
        fs::write(scratch.path(".roomodes"), code_limited_to("md$")).unwrap();
        assert_eq!(asked.join().unwrap().reason(), Reason::FileRestriction);
    });
}

#[test]
fn a_link_is_never_remembered() {
    let scratch = Scratch::with_modes(&code_limited_to(r"^(\w)\1\.md$"));
    let engine = scratch.engine();
    assert_eq!(write(&engine, "aa.md").reason(), Reason::Allowed);
    scratch.link("aa.md", "main.rs");
    assert_eq!(write(&engine, "aa.md").reason(), Reason::FileRestriction);
}
