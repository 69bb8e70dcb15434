//! Decisions: modes, paths and reloads.

mod allocation;
mod cache;
mod check;
mod faults;
mod links;
mod mutations;
mod reload;
mod workspaces;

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

#[test]
fn edges() {
    cases::run("edges.toml");
}

#[test]
fn findings() {
    cases::run("findings.toml");
}

#[test]
fn misses() {
    cases::run("misses.toml");
}

#[test]
fn working_day() {
    cases::run("working-day.toml");
}

#[test]
fn files_and_folders() {
    cases::run("files.toml");
}
