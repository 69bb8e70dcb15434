//! `modegate init`.

use std::{fs, os::unix::fs::symlink, path::PathBuf, process::Command};

use modegate::{
    call::Call,
    decision::Verdict::{self, Allow, Ask, Deny},
    engine::Engine,
};

use crate::support::{Ran, Scratch};

fn repository(files: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    assert!(scratch.program("git").args(["init", "-q"]).status().unwrap().success());
    for name in files {
        scratch.write(name, "x");
    }
    scratch
}

/// With no runtime on its path, whatever this machine has.
fn command(scratch: &Scratch, flags: &[&str]) -> Command {
    let programs = scratch.root.join("bin");
    if fs::create_dir(&programs).is_ok() {
        symlink(env!("CARGO_BIN_EXE_modegate"), programs.join("modegate")).unwrap();
    }
    let mut command = scratch.command(&["init"]);
    command.args(flags).env("PATH", programs);
    command
}

fn init(scratch: &Scratch) -> String {
    let ran = Ran::of(&mut command(scratch, &["--yes"]), "");
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

fn files(scratch: &Scratch) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let mut walk = ignore::WalkBuilder::new(scratch.workspace());
    walk.add(scratch.home()).standard_filters(false).sort_by_file_name(Ord::cmp);
    let paths = walk.build().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

fn verdict(engine: &Engine, mode: &str, deed: &str) -> Verdict {
    let (verb, object) = deed.split_once(' ').unwrap();
    let (tool, arguments) = match verb {
        "write" => ("Write", serde_json::json!({"file_path": object})),
        "read" => ("Read", serde_json::json!({"file_path": object})),
        "run" => ("Bash", serde_json::json!({"command": object})),
        "fetch" => ("WebFetch", serde_json::json!({"url": object})),
        "start" => ("Agent", serde_json::json!({"subagent_type": object})),
        _ => (object, serde_json::json!({})),
    };
    let arguments = &arguments.to_string();
    let call = Call { runtime: "claude-code", arguments, ..Call::new(mode, tool, "") };
    engine.authorize(&call).verdict()
}

#[track_caller]
fn expect(scratch: &Scratch, cases: &[(&str, &str, Verdict)]) {
    let engine = scratch.engine();
    for (mode, deed, expected) in cases {
        let file = scratch.read("modegate.yaml");
        assert_eq!(verdict(&engine, mode, deed), *expected, "{mode}: {deed}\n{file}");
    }
}

#[test]
fn one_command_gives_a_clean_policy_working_hooks_and_a_denial() {
    let scratch = repository(&["src/shop/cart.py", "tests/test_cart.py", "pyproject.toml"]);
    let mut in_subfolder = command(&scratch, &["--yes"]);
    let ran = Ran::of(in_subfolder.current_dir(scratch.path("src/shop")), "");
    assert!(ran.code == 0 && ran.stdout.contains("deny (group_rule)"), "{ran:?}");
    for file in [".claude/settings.json", ".codex/hooks.json", "~/.claude/settings.json"] {
        assert!(scratch.read(file).contains("--local-audit-log"), "{file}");
    }
    assert!(!scratch.read(".claude/settings.json").contains(scratch.root.to_str().unwrap()));
    let lint = scratch.run(&["lint", "--strict", "--ignore", "open-command"]);
    assert_eq!(lint.code, 0, "{lint:?}");
    for mode in ["planner", "reviewer", "test-writer", "implementer", "docs"] {
        expect(&scratch, &[("code", &format!("start {mode}"), Allow)]);
    }
    expect(
        &scratch,
        &[
            ("code", "write src/shop/cart.py", Allow),
            ("code", "run git push", Ask),
            ("code", "run git push --force", Deny),
            ("reviewer", "write README.md", Deny),
            ("reviewer", "start code", Ask),
            ("planner", "write PLAN.md", Allow),
            ("planner", "write src/shop/cart.py", Deny),
        ],
    );

    let before = files(&scratch);
    assert!(init(&scratch).contains("nothing is changed"));
    assert_eq!(files(&scratch), before);
    let set = scratch.run(&["modes", "set", "reviewer", "--deny", "command:git commit"]);
    assert_eq!(set.code, 0, "{set:?}");
    expect(&scratch, &[("reviewer", "run git commit", Deny), ("code", "run git commit", Allow)]);
}

#[test]
fn nothing_is_written_without_a_yes() {
    let scratch = repository(&["package.json"]);
    let before = files(&scratch);
    for (flags, answer, code) in
        [(&["--dry-run", "--yes"][..], "", 0), (&[], "", 2), (&[], "n\n", 2)]
    {
        let ran = Ran::of(&mut command(&scratch, flags), answer);
        assert!(ran.code == code && ran.stdout.contains("slug: reviewer"), "{ran:?}");
        assert_eq!(files(&scratch), before);
    }
    let in_home = Ran::of(command(&scratch, &["--yes"]).current_dir(scratch.home()), "");
    assert!(in_home.code == 2 && in_home.stderr.contains("not a project"), "{in_home:?}");
    scratch.write(".claude/settings.json", "{ broken");
    assert_eq!(Ran::of(&mut command(&scratch, &["--yes"]), "").code, 2);
    assert!(!scratch.path("modegate.yaml").exists());
    scratch.write(".claude/settings.json", "{}");
    assert_eq!(Ran::of(&mut command(&scratch, &[]), "y\n").code, 0);
    assert!(scratch.path("modegate.yaml").exists());
}

#[test]
fn the_modes_fit_the_layout() {
    // The files there are, then a new source file, a new test and a new page.
    let layouts: [(&[&str], [&str; 3]); 7] = [
        (&[], ["main.c", "tests/a.sh", "docs/a.png"]),
        (&["shop/cart.py", "doc/index.rst"], ["shop/latest.py", "shop/test_a.py", "doc/conf.py"]),
        (&["package.json"], ["src/a.ts", "src/a.test.tsx", "README.md"]),
        (&["apps/web/e2e/a.ts", "specs/a.md"], ["specs/b.json", "apps/web/e2e/b.ts", "a.mdx"]),
        (&["go.mod", "doc/man.go", "site/a.md"], ["doc/b.go", "doc/b_test.go", "site/a.css"]),
        (&["pom.xml"], ["src/main/java/A.java", "src/test/java/A.java", "docs/a.txt"]),
        (&["Shop/Cart.cs"], ["Shop/A.cs", "Shop.Tests/A.cs", "docs/a.svg"]),
    ];
    for (existing, new) in layouts {
        let scratch = repository(existing);
        init(&scratch);
        for (own, mode) in ["implementer", "test-writer", "docs"].into_iter().enumerate() {
            for (kind, path) in new.into_iter().enumerate() {
                // Pages beside the source are the implementer's too.
                let is_open = kind == own || (own, kind) == (0, 2) && !path.contains('/');
                expect(
                    &scratch,
                    &[(mode, &format!("write {path}"), if is_open { Allow } else { Deny })],
                );
            }
        }
    }
}

#[test]
fn permissions_hold_in_every_mode_or_are_listed() {
    let scratch = repository(&["config/it's.yml", "secrets/a", "package.json"]);
    let left_out = [
        "Read(~/.ssh/**)",
        "Bash(curl * | sh)",
        "Bash(rm -rf ~:*)",
        "Edit(/etc/**)",
        "Read(node_modules/**)",
        "Edit(package-lock.json)",
        "Bash(sh -c:*)",
        "Bash(set)",
        "WebSearch",
        "Agent(Explore)",
    ];
    let carried = [
        "Read(./secrets/**)",
        "Read(.npmrc)",
        "Read(**/*token*)",
        "Read(config/it's.yml)",
        "Edit(/{workspace}/infra/**)",
        "Write(/docs/adr/*.md)",
        "Bash(terraform apply:*)",
        "Bash(git reset * --hard)",
        "Bash(git push *--mirror*)",
        "Bash(npm run deploy:*)",
        "WebFetch(domain:evil.example)",
        "mcp__db__drop_table",
    ];
    let deny: Vec<_> = carried.iter().chain(&left_out).map(|rule| scratch.fill(rule)).collect();
    let permissions =
        serde_json::json!({"deny": deny, "ask": ["Bash(docker *)"], "allow": ["Bash(git push:*)"]});
    scratch
        .write(".claude/settings.json", format!("\u{feff}{{\r\n\"permissions\": {permissions}}}"));
    let shown = init(&scratch);
    for rule in left_out {
        assert!(shown.contains(&format!("deny \"{rule}\": ")), "{rule}\n{shown}");
    }
    assert_eq!(shown.matches("  - deny ").count(), left_out.len(), "{shown}");
    for mode in ["code", "docs", "debug"] {
        expect(
            &scratch,
            &[
                (mode, "read secrets/a", Deny),
                (mode, "read a/token.txt", Deny),
                (mode, "read node_modules/a/.npmrc", Deny),
                (mode, "read node_modules/js-tokens/token.js", Allow),
                (mode, "read config/it's.yml", Deny),
                (mode, "write infra/a.md", Deny),
                (mode, "write docs/adr/1.md", Deny),
                (mode, "write docs/1.md", Allow),
                (mode, "run terraform apply -auto-approve", Deny),
                (mode, "run npm run deploy:prod", Deny),
                (mode, "run git reset HEAD~1 --hard", Deny),
                (mode, "run git push origin --mirror", Deny),
                (mode, "run docker ps", Ask),
                (mode, "fetch https://evil.example/a", Deny),
                (mode, "use mcp__db__drop_table", Deny),
            ],
        );
    }
    expect(&scratch, &[("code", "use mcp__db__select", Allow), ("code", "run git push", Allow)]);
    expect(&scratch, &[("code", "start reviewer", Allow), ("code", "start docs", Allow)]);
}

#[test]
fn sub_agents_keep_their_names_and_get_only_their_tools() {
    let scratch = repository(&["src/a.py"]);
    for (file, keys) in [
        (
            "review",
            "name: code-reviewer\ndescription: Use it: always. <example>\nuser: hi\ntools: Read, Grep, Bash",
        ),
        ("team/db", "name: \"DB\"\r\ntools:\r\n  - Bash(psql:*)\r\n  - mcp__pg__select"),
        ("free", "name: 007"),
        ("careful", "name: careful\ndisallowedTools: Write, Edit"),
        ("mute", "name: mute\ntools: []"),
        ("docs", "name: docs\ntools: [Read, Write]"),
        ("odd", "name: my agent\ntools: Read"),
    ] {
        scratch
            .write(&format!(".claude/agents/{file}.md"), format!("---\n{keys}\n---\nYou help.\n"));
    }
    scratch.write(".claude/agents/README.md", "Our agents.");
    let shown = init(&scratch);
    assert!(
        shown.contains("\"my agent\" cannot be a mode's name") && !shown.contains("README"),
        "{shown}"
    );
    expect(
        &scratch,
        &[
            ("code", "start code-reviewer", Allow),
            ("code-reviewer", "write src/a.py", Deny),
            ("code-reviewer", "run pytest", Allow),
            ("code-reviewer", "run git push --force", Deny),
            ("DB", "run psql -l", Allow),
            ("DB", "run make", Deny),
            ("DB", "use mcp__pg__select", Allow),
            ("DB", "use mcp__pg__drop", Deny),
            ("007", "write src/a.py", Allow),
            ("careful", "write src/a.py", Deny),
            ("careful", "run make", Allow),
            ("mute", "read src/a.py", Deny),
            ("mute", "start code", Ask),
            ("docs", "write a.md", Allow),
            ("docs", "write src/a.py", Deny),
            ("docs", "run make", Deny),
        ],
    );
}

#[test]
fn an_existing_modes_file_is_kept() {
    let scratch = repository(&[]);
    let modes = "customModes: [{slug: reviewer, name: R, roleDefinition: r, groups: [read]}]";
    scratch.write(".roomodes", modes);
    scratch.write(".claude/agents/a.md", "---\nname: code-reviewer\n---\n");
    let shown = init(&scratch);
    assert!(shown.contains("\"code-reviewer\" has no mode") && shown.contains("deny ("), "{shown}");
    assert!(scratch.read(".roomodes") == modes && !scratch.path("modegate.yaml").exists());
    assert!(scratch.read(".claude/settings.json").contains("--require .roomodes"));

    let broken = repository(&[".roomodes"]);
    assert_eq!(Ran::of(&mut command(&broken, &["--yes"]), "").code, 2);
    assert!(!broken.path(".claude").exists());
}

#[test]
fn the_built_in_modes_are_held_to_the_same_limits() {
    let scratch = repository(&["secrets/a"]);
    let deny = ["Read(./secrets/**)", "Edit(/adr/**)", "WebFetch", "Agent(planner)"];
    scratch.write(
        ".claude/settings.json",
        serde_json::json!({"permissions": {"deny": deny}}).to_string(),
    );
    init(&scratch);
    for mode in ["debug", "ask", "architect"] {
        let deeds =
            ["read secrets/a", "write adr/1.md", "fetch https://a.example", "start planner"];
        expect(&scratch, &deeds.map(|deed| (mode, deed, Deny)));
        let start = format!("start {mode}");
        expect(&scratch, &["code", "orchestrator"].map(|parent| (parent, &*start, Allow)));
    }
    expect(
        &scratch,
        &[
            ("debug", "run git push", Ask),
            ("architect", "write a.md", Allow),
            ("architect", "write a.py", Deny),
            ("orchestrator", "start planner", Deny),
        ],
    );

    let plain = repository(&[]);
    init(&plain);
    expect(&plain, &[("debug", "run git push", Ask), ("code", "start ask", Allow)]);
    assert!(!plain.read("modegate.yaml").contains("slug: ask"));
}

#[test]
fn an_agent_whose_name_is_no_slug_is_told_to_be_renamed() {
    let scratch = repository(&[]);
    scratch.write(".claude/agents/db.md", "---\nname: db_helper\n---\n");
    init(&scratch);
    for said in [init(&scratch), scratch.run(&["doctor"]).stdout] {
        assert!(said.contains("ename the agent") && said.contains("letters, digits"), "{said}");
    }
}

#[test]
fn the_readme_shows_a_real_denial() {
    let scratch = Scratch::new();
    for file in ["pyproject.toml", "src/app.py", "tests/test_app.py", "docs/a.md"] {
        scratch.write(file, "");
    }
    scratch.bash("git init -q && git add -A");
    init(&scratch);
    let ran = scratch.run(&["check", "--mode", "docs", "--tool", "write_to_file", "src/app.py"]);
    assert!(ran.code == 1 && include_str!("../../../README.md").contains(&ran.stdout), "{ran:?}");
}
