//! Many workspaces in one engine.

use std::{fs, sync::Arc};

use modegate::{call::Call, decision::Reason, engine::Engine, workspace::Options};

use crate::support::{Scratch, code_limited_to, eventually};

fn write(engine: &Engine, workspace: &str, path: &str) -> Reason {
    engine.authorize(&Call { workspace, ..Call::new("code", "write_to_file", path) }).reason()
}

#[test]
fn a_folder_takes_what_it_lacks_from_its_nearest_served_ancestor() {
    let scratch = Scratch::with_modes(&code_limited_to("md$"));
    scratch.write(".rooignore", "secret.*");
    scratch.write("team/.roomodes", code_limited_to("py$"));
    let workspaces = vec![scratch.workspace(), scratch.path("team")];
    let engine = Engine::new(Options { workspaces, ..scratch.options() }).unwrap();
    scratch.write("team/tree/a", "");
    scratch.write("own/.roomodes", code_limited_to("rs$"));
    for (workspace, extension) in [("team/tree", "py"), ("own", "rs"), ("", "md")] {
        let workspace = scratch.path(workspace).display().to_string();
        assert_eq!(write(&engine, &workspace, &format!("a.{extension}")), Reason::Allowed);
        assert_eq!(write(&engine, &workspace, &format!("secret.{extension}")), Reason::HiddenFile);
        assert_eq!(write(&engine, &workspace, "a.go"), Reason::FileRestriction);
    }
}

#[test]
fn only_existing_folders_under_a_served_one_may_be_named() {
    let scratch = Scratch::new();
    scratch.write("tree/file", "");
    scratch.link("out", "{home}");
    let engine = scratch.engine();
    for name in ["missing", "out", "..", "tree/file", "tree\0"] {
        assert_eq!(
            write(&engine, &scratch.fill(&format!("{{workspace}}/{name}")), "a"),
            Reason::InvalidCall,
            "{name}"
        );
    }
    let tree = scratch.fill("{workspace}/tree");
    assert_eq!(write(&engine, &tree, "a"), Reason::Allowed);
    fs::remove_dir_all(&tree).unwrap();
    eventually(|| write(&engine, &tree, "a") == Reason::InvalidCall);
}

#[test]
fn equal_policies_share_one_table_and_a_broken_one_stands_alone() {
    let scratch = Scratch::new();
    for (name, text) in [
        ("a", code_limited_to("md$")),
        ("b", code_limited_to("md$")),
        ("c", "customModes: [".into()),
    ] {
        scratch.write(&format!("{name}/.roomodes"), text);
    }
    let engine = scratch.engine();
    assert_eq!(write(&engine, "c", "a.md"), Reason::InvalidPolicy);
    let policy = |name| engine.workspace(name).unwrap().snapshot().policy.clone().unwrap();
    assert!(Arc::ptr_eq(&policy("a"), &policy("b")) && !Arc::ptr_eq(&policy("a"), &policy("")));
}
