//! The `modes` commands and the mode service.

mod changes;
mod prompts;
mod released;
mod service;
mod showing;
mod transfer;

use std::{collections::BTreeMap, fs, path::PathBuf};

use crate::support::{Ran, Scratch};

const DOCS: &str = r"# Our modes
customModes:
  - slug: docs # the writer
    name: Docs
    iconName: book
    whenToUse: For the manual.
    roleDefinition: Role.
    customInstructions: Instructions.
    groups: [read, [edit, {fileRegex: '\.md$'}]]
";

const GLOBAL_FILE: &str = "~/.config/modegate/custom_modes.yaml";

/// Runs `modegate modes`. The words of `line` are split as a shell would.
fn modes(scratch: &Scratch, line: &str) -> Ran {
    let words = shlex::split(line).unwrap();
    scratch.run(&["modes"].into_iter().chain(words.iter().map(String::as_str)).collect::<Vec<_>>())
}

#[track_caller]
fn succeeds(scratch: &Scratch, line: &str) -> String {
    let ran = modes(scratch, line);
    assert_eq!(ran.code, 0, "{line}: {ran:?}");
    ran.stdout
}

/// Checks that a command fails, names `cause`, and leaves every file as it was.
#[track_caller]
fn is_refused(scratch: &Scratch, line: &str, cause: &str) -> Ran {
    let before = contents(scratch);
    let ran = modes(scratch, line);
    assert!(ran.code == 2 && ran.stderr.contains(cause), "{line}: {ran:?}");
    assert_eq!(contents(scratch), before, "{line}");
    ran
}

/// Every file and folder.
fn contents(scratch: &Scratch) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let walk = ignore::WalkBuilder::new(&scratch.root).standard_filters(false).build();
    walk.map(|entry| entry.unwrap().into_path())
        .map(|path| (path.clone(), fs::read(path).ok()))
        .collect()
}

fn rights(scratch: &Scratch, slug: &str) -> String {
    let shown = succeeds(scratch, &format!("show {slug}"));
    shown.lines().find_map(|line| line.strip_prefix("Rights")).unwrap().trim().into()
}
