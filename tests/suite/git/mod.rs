//! Tests against the installed git.

mod checkouts;
mod differential;
mod products;
mod runner;
mod verdicts;
mod verify;

use crate::support::{Ran, Scratch};

/// A workspace that is a repository with one commit, after `script` has run in it.
fn repository(script: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("~/.gitconfig", "[user]\nname = T\nemail = t@example.com\n");
    shell(&scratch, "git init -qb main; echo a > a; git add a; git commit -qm one");
    shell(&scratch, script);
    scratch
}

#[track_caller]
fn shell(scratch: &Scratch, script: &str) -> String {
    let ran = Ran::from(scratch.program("bash").args(["-ec", script]).output().unwrap());
    assert_eq!(ran.code, 0, "{script}: {ran:?}");
    ran.stdout
}
