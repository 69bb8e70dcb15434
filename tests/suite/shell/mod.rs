//! Commands: what they are seen to run, read and write.

mod differential;
mod everyday;
mod hostile;
mod options;
mod properties;
mod verdicts;

use std::{env, path::PathBuf};

use modegate::{call::Call, decision::Answer, engine::Engine};

use crate::support::cases;

fn judge(engine: &Engine, mode: &str, command: &str) -> Answer {
    let arguments = serde_json::json!({ "command": command }).to_string();
    engine.authorize(&Call { arguments: &arguments, ..Call::new(mode, "execute_command", "") })
}

/// Where a program is installed. A test that needs it is skipped without it, except in CI.
fn installed(program: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let found =
        env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file());
    // Debian's `yq` is a Python script with other options.
    let is_script =
        |path: &PathBuf| std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"#!"));
    let found = found.filter(|path| program != "yq" || !is_script(path));
    assert!(found.is_some() || env::var_os("CI").is_none(), "{program} is not installed");
    found
}

/// `SEED` and `ROUNDS` in the environment make a random test search elsewhere, or for longer.
fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// The entries of a list. A line that starts with a tab continues the one above.
fn lines(list: &str) -> Vec<String> {
    let joined = list.replace("\n\t", "\0");
    let entries = joined.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    entries.map(|line| line.replace('\0', "\n")).collect()
}

#[test]
fn limits() {
    cases::run("limits.toml");
}
