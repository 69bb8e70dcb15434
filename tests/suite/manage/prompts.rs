//! Which rules end a prompt.

use super::{DOCS, GLOBAL_FILE, is_refused, modes, succeeds};
use crate::support::Scratch;

fn parts(scratch: &Scratch) -> String {
    succeeds(scratch, "prompt docs").trim_end().replace("\n\n", " ")
}

#[test]
fn rules_follow_the_role_and_instructions_in_alphabetical_order() {
    let scratch = Scratch::with_modes(DOCS);
    for (name, text) in [
        ("c.md", "c\r\n"),
        ("B/1.txt", "\u{feff}b"),
        ("a.md", "a\n"),
        (".DS_Store", "x"),
        ("d.png", "\0"),
    ] {
        scratch.write(&format!(".roo/rules-docs/{name}"), text);
    }
    scratch.write(".roorules-docs", "single");
    assert_eq!(parts(&scratch), "Role. Instructions. a b c");
    assert!(modes(&scratch, "prompt docs").stderr.contains("d.png is left out"));
}

#[test]
fn the_single_file_stands_in_for_an_empty_folder() {
    let scratch = Scratch::with_modes(DOCS);
    scratch.write(".roo/rules-docs/empty/.gitkeep", "");
    scratch.write(".roorules-docs", "single");
    assert_eq!(parts(&scratch), "Role. Instructions. single");
}

#[test]
fn a_mode_takes_the_rules_of_its_own_level_and_brand() {
    let scratch = Scratch::new();
    for (name, text) in [("~/.roo", "home"), (".roo", "roo"), (".vjsp", "vjsp")] {
        scratch.write(&format!("{name}/rules-docs/a.md"), text);
    }
    scratch.write(GLOBAL_FILE, DOCS);
    assert_eq!(parts(&scratch), "Role. Instructions. home");
    scratch.write(".vjspmodes", DOCS);
    assert_eq!(parts(&scratch), "Role. Instructions. vjsp");
}

#[test]
fn links_bring_in_nothing_from_outside_and_nothing_hidden() {
    let scratch = Scratch::with_modes(DOCS);
    for (name, text) in [
        ("~/secret", "LEAK"),
        (".env", "LEAK"),
        (".env.local", "LEAK"),
        (".rooignore", ".env"),
        ("STYLE.md", "style"),
    ] {
        scratch.write(name, text);
    }
    for (name, target) in [
        ("a", "{home}/secret"),
        ("local", "{workspace}/.env.local"),
        ("b", "{home}"),
        ("c", "../../.env"),
        ("d", "."),
        ("e", "e"),
        ("f", "../../STYLE.md"),
    ] {
        scratch.link(&format!(".roo/rules-docs/{name}"), target);
    }
    assert_eq!(parts(&scratch), "Role. Instructions. style");

    for (modes_file, link, target) in [
        (".roomodes", ".roo", "{home}/store"),
        (".roomodes", ".roorules-docs", "{home}/store/rules-docs/a.md"),
        (GLOBAL_FILE, "~/.roo/rules-docs/a.md", "{home}/store/rules-docs/a.md"),
        (GLOBAL_FILE, "~/.roo/rules-docs", "{home}/store/rules-docs"),
    ] {
        let scratch = Scratch::new();
        scratch.write("~/store/rules-docs/a.md", "LEAK");
        scratch.link(link, target);
        scratch.write(modes_file, DOCS);
        assert_eq!(parts(&scratch), "Role. Instructions.", "{link}");
    }
}

#[test]
fn a_disabled_mode_has_no_prompt() {
    is_refused(
        &Scratch::with_modes(&DOCS.replace("[read,", "[edit,")),
        "prompt docs",
        "listed twice",
    );
}
