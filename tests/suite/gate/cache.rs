//! A gate that answers from memory must see every change that was complete before the call.

use std::{fs, os::unix::fs::symlink, process::Command};

use fastrand::Rng;
use modegate::{Call, Engine, Reason, Verdict};

use crate::support::{Scratch, code_limited_to};

fn docs_only() -> Scratch {
    let scratch = Scratch::with_modes(&code_limited_to("^docs/"));
    scratch.write("src/a/b/x", "");
    scratch.write("docs/a/b/x", "");
    scratch
}

fn write(engine: &Engine, path: &str) -> Verdict {
    engine.authorize(&Call::new("code", "write_to_file", path)).verdict()
}

/// An engine starts to remember once it has answered a few calls.
fn warm(engine: &Engine, path: &str) {
    (0..40).for_each(|_| assert_eq!(write(engine, path), Verdict::Allow, "{path}"));
}

#[test]
fn links_folders_and_ancestors_that_are_swapped_just_before_a_call_are_seen() {
    let scratch = docs_only();
    let engine = scratch.engine();
    warm(&engine, "docs/a/b/x");
    let mut rng = Rng::with_seed(1);
    for round in 0..2_000 {
        let depth = ["", "/a", "/a/b", "/a/b/x"][rng.usize(..4)];
        let entry = scratch.path(&format!("docs{depth}"));
        let kept = scratch.path("kept");
        fs::rename(&entry, &kept).unwrap();
        if rng.bool() {
            assert_eq!(write(&engine, "docs/a/b/x"), Verdict::Allow, "round {round}");
        }
        symlink(scratch.path(&format!("src{depth}")), &entry).unwrap();
        assert_eq!(write(&engine, "docs/a/b/x"), Verdict::Deny, "round {round}");
        fs::remove_file(&entry).unwrap();
        fs::rename(&kept, &entry).unwrap();
        assert_eq!(write(&engine, "docs/a/b/x"), Verdict::Allow, "round {round}");
    }
}

#[test]
fn a_folder_that_is_removed_while_it_is_open_is_seen_to_be_gone() {
    let scratch = docs_only();
    fs::create_dir(scratch.path("docs/empty")).unwrap();
    let engine = scratch.engine();
    warm(&engine, "docs/empty/x");
    let _open = fs::File::open(scratch.path("docs/empty")).unwrap();
    fs::remove_dir(scratch.path("docs/empty")).unwrap();
    scratch.link("docs/empty", "../src");
    assert_eq!(write(&engine, "docs/empty/x"), Verdict::Deny);
}

#[test]
fn a_swapped_root_is_seen() {
    let scratch = docs_only();
    let engine = scratch.engine();
    warm(&engine, "docs/a/b/x");
    fs::rename(scratch.workspace(), scratch.root.join("old")).unwrap();
    fs::create_dir(scratch.workspace()).unwrap();
    scratch.link("docs", "src");
    assert_eq!(write(&engine, "docs/a/b/x"), Verdict::Deny);
}

#[test]
fn a_change_among_more_than_the_kernel_can_queue_is_seen() {
    let scratch = docs_only();
    let engine = scratch.engine();
    warm(&engine, "docs/new");
    let [one, other] = ["docs/one", "docs/other"].map(|name| scratch.path(name));
    fs::write(&one, "").unwrap();
    for _ in 0..6_000 {
        fs::rename(&one, &other).unwrap();
        fs::rename(&other, &one).unwrap();
    }
    scratch.link("docs/new", "../src/x");
    assert_eq!(write(&engine, "docs/new"), Verdict::Deny);
}

#[test]
fn folders_past_the_limit_on_watches_are_looked_up() {
    let scratch = docs_only();
    let engine = scratch.engine();
    for number in 0..8_300 {
        fs::create_dir(scratch.path(&format!("docs/{number}"))).unwrap();
        assert_eq!(write(&engine, &format!("docs/{number}/x")), Verdict::Allow);
    }
    scratch.link("docs/8299/x", "../../src/x");
    assert_eq!(write(&engine, "docs/8299/x"), Verdict::Deny);
}

#[test]
fn a_worktree_counts_from_the_moment_that_it_is_made_moved_or_removed() {
    let scratch = docs_only();
    scratch.bash("git init -q && git add -A && git commit -qm one");
    let engine = scratch.engine();
    for (script, path, verdict) in [
        ("git worktree add -q docs/w", "docs/w/src/x", Verdict::Deny),
        ("git worktree move docs/w docs/moved", "docs/moved/src/x", Verdict::Deny),
        ("git worktree remove docs/moved", "docs/moved/src/x", Verdict::Allow),
    ] {
        warm(&engine, "docs/x");
        assert_ne!(write(&engine, path), verdict, "before {script}");
        scratch.bash(script);
        assert_eq!(write(&engine, path), verdict, "after {script}");
    }
}

#[test]
fn a_readable_folder_that_is_a_link_is_followed_anew() {
    let scratch = docs_only();
    scratch.write("~/one/x", "");
    scratch.write("~/two/x", "");
    scratch.link("~/open", "one");
    let mut options = scratch.options();
    options.allow_read.push(scratch.path("~/open"));
    let engine = Engine::new(options).unwrap();
    let read =
        |name| engine.authorize(&Call::new("code", "read_file", &scratch.fill(name))).reason();
    warm(&engine, "docs/x");
    assert_eq!(
        [read("{home}/one/x"), read("{home}/two/x")],
        [Reason::Allowed, Reason::OutsideWorkspace]
    );
    fs::remove_file(scratch.path("~/open")).unwrap();
    scratch.link("~/open", "two");
    assert_eq!(
        [read("{home}/one/x"), read("{home}/two/x")],
        [Reason::OutsideWorkspace, Reason::Allowed]
    );
}

/// Runs a script with mounts of its own, in which `ask PATH` prints the verdict of one long-lived
/// gate. `None` where mounts cannot be made.
fn with_mounts(scratch: &Scratch, script: &str) -> Option<String> {
    let unshare = ["--mount", "--map-root-user"];
    if !Command::new("unshare").args(unshare).arg("true").status().is_ok_and(|it| it.success()) {
        assert!(std::env::var_os("CI").is_none(), "CI must be able to make mounts");
        return None;
    }
    let whole = format!(
        r#"        coproc "$0" check --jsonl --mode code
        ask() {{
          echo "{{\"tool\": \"write_to_file\", \"path\": \"$1\"}}" >&${{COPROC[1]}}
          read -r answer <&${{COPROC[0]}}; cut -d'"' -f4 <<< "$answer"
        }}
        for _ in {{1..40}}; do ask docs/a/b/x > /dev/null; done
        {script}"#
    );
    let mut command = scratch.program("unshare");
    command.args(unshare).args(["bash", "-ec", &whole, env!("CARGO_BIN_EXE_modegate")]);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap().replace('\n', " "))
}

#[test]
fn a_mount_that_is_made_or_removed_just_before_a_call_is_seen() {
    let scratch = docs_only();
    scratch.link("~/layer/b", "{workspace}/src");
    let script = "for _ in 1 2 3; do
        mount --bind ~/layer docs/a; ask docs/a/b/x; umount docs/a; ask docs/a/b/x
    done";
    if let Some(verdicts) = with_mounts(&scratch, script) {
        assert_eq!(verdicts, "deny allow ".repeat(3));
    }
}

#[test]
fn where_case_is_ignored_the_stored_name_is_judged() {
    let has_exfat = Command::new("mount.exfat-fuse").arg("-V").output().is_ok();
    if !has_exfat || !rustix::process::geteuid().is_root() {
        return assert!(std::env::var_os("CI").is_none(), "CI must have exfat-fuse, and be root");
    }
    let scratch = Scratch::new();
    scratch.write("~/modes", code_limited_to("^(?!src/)"));
    let script = r#"
        mkdir ~/blind; truncate -s 8M ~/image; mkfs.exfat ~/image > /dev/null
        mount -t exfat-fuse -o loop ~/image ~/blind; trap 'umount -l ~/blind' EXIT
        mkdir -p ~/blind/work/{src,docs}; cp ~/modes ~/blind/work/.roomodes; touch ~/blind/work/src/main.rs
        for path in SRC/main.rs Src/new.rs DOCS/a.md ~/blind/WORK/src/main.rs; do
          "$0" check --workspace ~/blind/Work --mode code --tool write_to_file "$path" | head -n 1
        done"#;
    let mut command = scratch.program("unshare");
    let output = command
        .args(["--mount", "bash", "-ec", script, env!("CARGO_BIN_EXE_modegate")])
        .output()
        .unwrap();
    let denial = "deny (file_restriction)\n";
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        [denial, denial, "allow\n", denial].concat(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
