//! `modegate run`, with real programs under the real kernel.
#![cfg(target_os = "linux")]

mod cases;
mod process;
mod random;

use std::{env, path::Path};

use crate::support::Scratch;

const MODES: &str = r"customModes:
  - {slug: docs, name: D, roleDefinition: r, groups: [read, [edit, {fileRegex: '^docs/.*\.md$'}], command]}
  - {slug: impl, name: I, roleDefinition: r, groups: [read, [edit, {fileRegex: '^src/'}], [command, {deny: [git tag]}]]}
  - {slug: review, name: R, roleDefinition: r, groups: [read, command]}
";

/// Whether a test that needs something can run. In CI it must.
fn has(is_there: bool, what: &str) -> bool {
    assert!(is_there || env::var_os("CI").is_none(), "CI must have {what}");
    is_there
}

fn can_confine() -> bool {
    let can = modegate::confine::check().is_ok() && !modegate::confine::is_confined();
    has(can, "a kernel that can confine")
}

fn has_program(name: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    has(env::split_paths(&path).any(|folder| Path::is_file(&folder.join(name))), name)
}

/// A workspace with `docs/a.md` and `src/lib.py`.
fn project() -> Scratch {
    let scratch = Scratch::with_modes(MODES);
    scratch.write("docs/a.md", "a\n");
    scratch.write("src/lib.py", "A = 'a'\n");
    scratch
}
