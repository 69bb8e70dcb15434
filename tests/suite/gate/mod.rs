//! Decisions: modes, paths and reloads.

use crate::support::cases;

#[test]
fn modes() {
    cases::run("modes.toml");
}

#[test]
fn paths() {
    cases::run("paths.toml");
}

#[test]
fn javascript_regexes() {
    cases::run("regex.json");
}
