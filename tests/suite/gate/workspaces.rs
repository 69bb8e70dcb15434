//! Many workspaces in one engine.

use std::{fs, sync::Arc};

use modegate::{
    call::Call,
    decision::Reason,
    engine::Engine,
    workspace::{Options, policy_root},
};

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

const SERVED_MODES: &str = "customModes:
- {slug: review, name: R, roleDefinition: r, groups: [read]}
- {slug: docs, name: D, roleDefinition: r, groups: [read, [edit, {fileRegex: md$}]]}
";

const BRANCH_MODES: &str = "defaultMode: extra
customModes:
- {slug: review, name: R, roleDefinition: r, groups: [read, edit]}
- {slug: docs, name: D, roleDefinition: r, groups: [read, [edit, {fileRegex: ^docs/}]]}
- {slug: extra, name: E, roleDefinition: r, groups: [read, edit]}
";

fn git(scratch: &Scratch, arguments: &str) {
    let mut git = scratch.program("git");
    git.args(["-c", "user.name=n", "-c", "user.email=n@example.com"]).args(arguments.split(' '));
    let output = git.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn repository_with_worktrees(scratch: &Scratch, names: &[&str]) {
    git(scratch, "init -q");
    git(scratch, "add -A");
    git(scratch, "commit -q --allow-empty -m first");
    for name in names {
        git(scratch, &format!("worktree add -q --detach {name}"));
    }
}

fn reason(engine: &Engine, workspace: &str, mode: &str, path: &str) -> Reason {
    engine.authorize(&Call { workspace, ..Call::new(mode, "write_to_file", path) }).reason()
}

#[test]
fn a_worktree_narrows_the_served_checkout_and_never_widens_it() {
    let scratch = Scratch::with_modes(SERVED_MODES);
    scratch.write(".rooignore", "old.md");
    repository_with_worktrees(&scratch, &["inner/pr", "../side"]);
    let served = scratch.engine();
    for name in ["inner/pr", "../side"] {
        scratch.write(&format!("{name}/.roomodes"), BRANCH_MODES);
        scratch.write(&format!("{name}/.rooignore"), "new.md\n!.env");
        let options = Options { workspaces: vec![scratch.path(name)], ..scratch.options() };
        let started_there = Engine::new(options).unwrap();
        for (engine, workspace) in [(&served, name), (&started_there, "")] {
            for (mode, path, expected) in [
                ("review", "a.md", Reason::GroupNotGranted),
                ("extra", "a.md", Reason::UnknownMode),
                ("docs", "docs/a.md", Reason::Allowed),
                ("docs", "docs/a.rs", Reason::FileRestriction),
                ("docs", "a.md", Reason::FileRestriction),
                ("docs", "docs/old.md", Reason::HiddenFile),
                ("docs", "docs/new.md", Reason::HiddenFile),
            ] {
                assert_eq!(reason(engine, workspace, mode, path), expected, "{name} {mode} {path}");
            }
            let policy = engine.workspace(workspace).unwrap().snapshot().policy.clone().unwrap();
            assert_eq!(policy.default_mode(), None);
            assert!(!policy.hidden("").lifts(".env"));
        }
    }
}

#[test]
fn only_a_worktree_that_the_repository_lists_may_be_named() {
    let scratch = Scratch::with_modes(SERVED_MODES);
    repository_with_worktrees(&scratch, &["../side"]);
    scratch.write("../copy/.git", scratch.read("../side/.git"));
    let engine = scratch.engine();
    assert_eq!(reason(&engine, "../copy", "docs", "a.md"), Reason::InvalidCall);
    assert_eq!(reason(&engine, "../side", "docs", "a.md"), Reason::Allowed);
    let policy = |name| engine.workspace(name).unwrap().snapshot().policy.clone().unwrap();
    assert!(Arc::ptr_eq(&policy("../side"), &policy("")));

    git(&scratch, "worktree remove ../side");
    scratch.write("../side/.roomodes", BRANCH_MODES);
    eventually(|| reason(&engine, "../side", "docs", "a.md") == Reason::InvalidCall);
}

#[test]
fn a_branch_that_brings_the_first_modes_can_use_them_within_the_usual_mode() {
    let scratch = Scratch::new();
    scratch.write("~/.config/modegate/custom_modes.yaml", code_limited_to("md$"));
    repository_with_worktrees(&scratch, &["../side"]);
    scratch.write("../side/modegate.yaml", BRANCH_MODES.replace("slug: review", "slug: ask"));
    let engine = scratch.engine();
    assert_eq!(reason(&engine, "../side", "extra", "a.md"), Reason::Allowed);
    assert_eq!(reason(&engine, "../side", "extra", "a.rs"), Reason::FileRestriction);
    assert_eq!(reason(&engine, "../side", "ask", "a.md"), Reason::GroupNotGranted);
}

#[test]
fn worktrees_of_a_bare_repository_are_held_to_the_served_one() {
    let scratch = Scratch::with_modes(SERVED_MODES);
    repository_with_worktrees(&scratch, &[]);
    git(&scratch, "clone -q --bare . ../bare.git");
    git(&scratch, "-C ../bare.git worktree add -q --detach ../one");
    git(&scratch, "-C ../bare.git worktree add -q --detach ../two");
    scratch.write("../two/.roomodes", BRANCH_MODES);
    let options = Options { workspaces: vec![scratch.path("../one")], ..scratch.options() };
    let engine = Engine::new(options).unwrap();
    assert_eq!(reason(&engine, "../two", "review", "a.md"), Reason::GroupNotGranted);
    assert_eq!(reason(&engine, "../two", "docs", "docs/a.md"), Reason::Allowed);
}

#[test]
fn the_policy_is_found_from_a_subfolder_and_from_a_worktree_that_lacks_it() {
    let scratch = Scratch::new();
    scratch.write("~/.nexgile/agents/a.md", "");
    scratch.write("~/notes/a", "");
    scratch.write("src/a", "");
    repository_with_worktrees(&scratch, &["../side"]);
    let root = |folder| policy_root(&scratch.root.join(folder), &scratch.options());
    assert_eq!([root("ws/src"), root("side/src"), root("home/notes")], [None, None, None]);
    scratch.write("src/.rooignore", "a");
    assert_eq!(root("ws/src"), Some(scratch.path("src")));
    scratch.write("../side/src/.rooignore", "a");
    scratch.write("modegate.yaml", SERVED_MODES);
    assert_eq!(root("ws/src"), Some(scratch.workspace()));
    assert_eq!(root("side/src"), Some(scratch.root.join("side")));
}

#[test]
fn every_ceiling_must_pass_and_none_needs_a_flag() {
    let scratch = Scratch::new();
    let system = scratch.write("~/etc/ceiling.yaml", code_limited_to("^docs/"));
    let user = scratch.write("~/.config/modegate/ceiling.yaml", code_limited_to("md$"));
    let ceiling = Some(scratch.write("~/flag.yaml", code_limited_to("a")));
    let default_ceilings = vec![system, scratch.path("~/absent.yaml"), user];
    let engine = Engine::new(Options { ceiling, default_ceilings, ..scratch.options() }).unwrap();
    assert_eq!(write(&engine, "", "docs/a.md"), Reason::Allowed);
    for path in ["a.md", "docs/a.rs", "docs/b.md"] {
        assert_eq!(write(&engine, "", path), Reason::FileRestriction, "{path}");
    }
    let check = |path| scratch.run(&["check", "--mode", "code", "--tool", "write_to_file", path]);
    assert!(check("a.rs").stdout.contains("ceiling") && check("a.md").code == 0);
    let system = std::path::PathBuf::from("/etc/modegate/ceiling.yaml");
    assert!(Options::from_environment().default_ceilings.contains(&system));
}

#[test]
fn an_entry_that_spells_out_the_workspace_disables_its_mode() {
    let scratch = Scratch::new();
    let engine = |entry: &str| {
        let mode = format!(
            "{{slug: code, name: C, roleDefinition: r, groups: [[edit, {{deny: ['{entry}']}}]]}}"
        );
        scratch.write(".roomodes", scratch.fill(&format!("customModes: [{mode}]")));
        scratch.engine()
    };
    for entry in ["{workspace}/src/", "{workspace}", "{home}/notes/**", "/etc/passwd"] {
        let answer = engine(entry).authorize(&Call::new("code", "write_to_file", "a"));
        assert_eq!(answer.reason(), Reason::InvalidPolicy, "{entry}");
        assert!(answer.message().contains("relative to the workspace root"));
    }
    assert_eq!(write(&engine("{workspace}s/"), "", "a"), Reason::Allowed);
    scratch.write(".roomodes", code_limited_to(&scratch.fill("^(?!{workspace}/src/)")));
    assert_eq!(write(&scratch.engine(), "", "src/a"), Reason::InvalidPolicy);
    // As in a workspace at /app that has a folder `app`.
    scratch.write(scratch.fill("{workspace}/src/a").trim_start_matches('/'), "");
    assert_eq!(write(&engine("{workspace}/src/"), "", "a"), Reason::Allowed);
}

#[test]
fn a_worktree_cannot_give_itself_trust_or_products() {
    let modes = |options: &str| {
        let groups = format!("[read, edit, [command, {{{options}}}]]");
        format!("customModes: [{{slug: code, name: C, roleDefinition: r, groups: {groups}}}]")
    };
    let branch = modes("trust: [python3, node --eval], products: [/local.db, /site/]");
    // Without a modes file in the main checkout, the built-in `code` is the one to stay within.
    for (served, shared_reason) in [
        (Some(modes("trust: [node], products: [/site/]")), Reason::Allowed),
        (None, Reason::HiddenFile),
    ] {
        let scratch = served.as_deref().map_or_else(Scratch::new, Scratch::with_modes);
        scratch.write(".rooignore", "local.db\nsite/");
        repository_with_worktrees(&scratch, &["../side"]);
        scratch.write("../side/.roomodes", &branch);
        scratch.write("../side/local.db", "x");
        scratch.write("../side/site/a.html", "x");
        let engine = scratch.engine();
        for (command, expected) in [
            ("python3 -c 'open(\"local.db\")'", Reason::HiddenFile),
            ("rm local.db", Reason::HiddenFile),
            ("node --eval 'open(\"local.db\")'", shared_reason),
            ("rm site/a.html", shared_reason),
        ] {
            let arguments = &serde_json::json!({ "command": command }).to_string();
            let call = Call::new("code", "execute_command", "");
            let answer = engine.authorize(&Call { workspace: "../side", arguments, ..call });
            assert_eq!(answer.reason(), expected, "{command}: {}", answer.message());
        }
    }
}

#[test]
fn a_new_mode_of_a_branch_is_held_to_the_ceiling_of_the_usual_mode() {
    let scratch = Scratch::new();
    let open = "{slug: default, name: D, roleDefinition: r, groups: [read, edit]}";
    let ceiling = format!(
        "customModes: [{{slug: code, name: C, roleDefinition: r, groups: [read]}}, {open}]"
    );
    let ceiling = Some(scratch.write("~/ceiling.yaml", ceiling));
    repository_with_worktrees(&scratch, &["../side"]);
    scratch.write("../side/modegate.yaml", BRANCH_MODES.replace("Mode: extra", "Mode: debug"));
    let engine = Engine::new(Options { ceiling, ..scratch.options() }).unwrap();
    assert_eq!(reason(&engine, "../side", "extra", "a.md"), Reason::GroupNotGranted);
    let policy = engine.workspace("../side").unwrap().snapshot().policy.clone().unwrap();
    assert_eq!(policy.default_mode(), None);
}

#[test]
fn zoo_codes_global_modes_are_read_unless_an_earlier_extension_has_some() {
    let scratch = Scratch::new();
    let settings =
        if cfg!(target_os = "macos") { "~/Library/Application Support" } else { "~/.config" };
    let save = |extension: &str, text: &str| {
        let folder = format!("{settings}/Code/User/globalStorage/{extension}/settings");
        scratch.write(&format!("{folder}/custom_modes.yaml"), text);
        scratch.run(&["check", "--mode", "code", "--tool", "write_to_file", "a.rs"]).code
    };
    assert_eq!(save("zoocodeorganization.zoo-code", &code_limited_to("md$")), 1);
    assert_eq!(save("rooveterinaryinc.roo-cline", "customModes: []\n"), 1);
    assert_eq!(save("rooveterinaryinc.roo-cline", &code_limited_to("rs$")), 0);
}
