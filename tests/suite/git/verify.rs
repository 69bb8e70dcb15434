use super::{repository, shell};
use crate::support::{Ran, Scratch};

const PROJECT: &str = r#"
    cat > .roomodes <<'EOF'
customModes:
  - {slug: docs, name: D, roleDefinition: r, groups: [read, [edit, {fileRegex: '^docs/'}], [command, {products: [gen/]}]]}
EOF
    echo '*.key' > .rooignore; echo '*.log' > .gitignore
    mkdir docs src; echo a | tee docs/a.md docs/b.md docs/a.key src/a.py src/b.py src/c.py
    git add .; git commit -qm two; git tag start
"#;

fn project(script: &str) -> Scratch {
    repository(&format!("{PROJECT}\n{script}"))
}

fn verify(scratch: &Scratch, flags: &[&str]) -> Ran {
    scratch.run(&[&["verify", "--mode", "docs"], flags].concat())
}

#[track_caller]
fn assert_lists(ran: &Ran, paths: &[&str]) {
    assert_eq!(ran.stdout.lines().collect::<Vec<_>>(), paths, "{ran:?}");
    assert_eq!(ran.code, i32::from(!paths.is_empty()), "{ran:?}");
}

#[test]
fn changes_within_the_mode_pass_in_silence() {
    let scratch = project(
        "echo b >> docs/a.md; git mv docs/b.md docs/c.md; git worktree add -q trees/w
         mkdir gen src/__pycache__; touch docs/new.md x.log gen/a src/__pycache__/a.pyc src/a.py",
    );
    let ran = verify(&scratch, &[]);
    assert_lists(&ran, &[]);
    assert_eq!(ran.stderr, "");
}

#[test]
fn every_kind_of_change_is_listed() {
    let scratch = project(
        r"git mv src/a.py docs/a.py; git mv docs/b.md b.md; git commit -qm three
          echo b > src/b.py; git add src/b.py; echo a > src/b.py
          chmod +x src/c.py; rm a; echo b > docs/a.key; touch docs/AGENTS.md
          mkdir -p new/deep gen; touch new/deep/$'é\n.py' gen/a; git add gen",
    );
    let uncommitted =
        ["a", "docs/AGENTS.md", "docs/a.key", "gen/a", r"new/deep/é\n.py", "src/b.py", "src/c.py"];
    assert_lists(&verify(&scratch, &[]), &uncommitted);
    let mut all = [&uncommitted[..], &["b.md", "src/a.py"]].concat();
    all.sort_unstable();
    assert_lists(&verify(&scratch, &["--since", "start"]), &all);
}

#[test]
fn the_policy_is_the_one_at_the_revision() {
    let scratch = project(
        r"git show :.roomodes | sed 's,\^docs/,.,' > .roomodes; rm .rooignore
          echo b | tee src/a.py docs/a.key",
    );
    let expected = [".rooignore", ".roomodes", "docs/a.key", "src/a.py"];
    assert_lists(&verify(&scratch, &[]), &expected);
    shell(&scratch, "git commit -qam wider; echo c > src/a.py");
    assert_lists(&verify(&scratch, &[]), &[]);
    assert_lists(&verify(&scratch, &["--since", "start"]), &expected);

    let mut from_below = scratch.command(&["verify", "--mode", "docs", "--since", "start"]);
    assert_lists(&from_below.current_dir(scratch.path("docs")).output().unwrap().into(), &expected);
}

#[test]
fn modegates_own_files_are_read_and_a_worktree_can_be_named() {
    let scratch = project(
        "git mv .roomodes modegate.yaml; git mv .rooignore .modegateignore; git commit -qm own
         git worktree add -q ../side; cd ../side; echo b | tee docs/a.md docs/a.key src/a.py",
    );
    assert_lists(&verify(&scratch, &["--workspace", "../side"]), &["docs/a.key", "src/a.py"]);
}

#[test]
fn a_linked_modes_file_and_a_tracked_ceiling_are_read_at_the_revision() {
    let scratch = project(
        r#"git mv .roomodes docs/modes; ln -s docs/modes .roomodes
           ceiling() { echo "customModes: [{slug: default, name: C, roleDefinition: r, groups: [[edit, {fileRegex: '$1'}]]}]"; }
           ceiling 'md$' > docs/ceiling.md; git add .; git commit -qm three
           ceiling . > docs/ceiling.md; touch docs/a.txt src/d.md"#,
    );
    let ran = verify(&scratch, &["--ceiling", "docs/ceiling.md"]);
    assert_lists(&ran, &["docs/a.txt", "docs/ceiling.md", "src/d.md"]);
}

#[test]
fn what_only_the_other_branch_changed_does_not_count() {
    let scratch = project(
        "echo b > src/a.py; git commit -qam theirs
         git switch -qc mine start; echo b | tee docs/a.md src/b.py; git commit -qam mine",
    );
    assert_lists(&verify(&scratch, &["--since", "main"]), &["src/b.py"]);
}

#[test]
fn a_workspace_can_be_a_folder_of_the_repository() {
    let scratch = project(
        "mkdir p; git mv .roomodes docs src p; git commit -qm three; echo b | tee p/docs/a.md p/src/a.py a",
    );
    assert_lists(&verify(&scratch, &["--workspace", "p"]), &["a", "p/src/a.py"]);
}

#[test]
fn submodules_are_looked_into() {
    let scratch = project(
        "git -c protocol.file.allow=always submodule -q add ./ sub; git commit -qm three; echo b > sub/a",
    );
    assert_lists(&verify(&scratch, &[]), &["sub/a"]);
}

#[test]
fn json_gives_each_file_its_finding() {
    let scratch = project("echo b | tee src/a.py docs/a.md");
    let ran = verify(&scratch, &["--json"]);
    let report = ran.json();
    assert_eq!((ran.code, &report["changed"]), (1, &2.into()));
    assert_eq!(report["since"], shell(&scratch, "git rev-parse HEAD").trim());
    let offence = &report["offending"][0];
    assert_eq!(offence["path"], "src/a.py");
    assert_eq!(offence["reason"], "file_restriction");
    assert_eq!(offence["rule"]["file"], ".roomodes");
}

#[test]
fn what_cannot_be_decided_exits_with_2() {
    let scratch = project("");
    let cases: [(&[&str], &str); 4] = [
        (&["--since", "nowhere"], "\"nowhere\" names no commit"),
        (&["--since=--output=x"], "names no commit"),
        (&["--since", "start~1"], "by the policy at start~1"),
        (&["--workspace", "{home}"], "is not in a git repository"),
    ];
    for (flags, cause) in cases {
        let ran = verify(&scratch, flags);
        assert!(ran.code == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
    scratch.write(".git/index", "damaged");
    assert_eq!(verify(&scratch, &[]).code, 2);
}
