use modegate::analysis::{Check, Finding, lint};

use super::{modes, sources};
use crate::support::Scratch;

fn findings(groups: &str) -> Vec<Finding> {
    lint(&sources(&modes(&[("docs", groups), ("lead", "[modes, {allow: [code]}]")])), &[])
        .into_iter()
        .filter(|finding| finding.check != Check::IdeLimit)
        .collect()
}

fn of_pattern(pattern: &str) -> Vec<Finding> {
    findings(&format!("[edit, {{fileRegex: '{pattern}'}}]"))
}

#[test]
fn each_slip_has_a_fix_that_ends_it() {
    for (pattern, check, mended) in [
        (r"^(?!.*(test|spec))\.(js|ts)$", Check::NoMatch, r"^(?!.*(test|spec)).*\.(js|ts)$"),
        (r"/\.md$/", Check::NoMatch, r"\.md$"),
        (r"^docs\\.*\.md$", Check::NoMatch, r"^docs/.*\.md$"),
        (r"\\.md$", Check::DoubleEscape, r"\.md$"),
        (r"README$|\\.(md|txt)$", Check::DoubleEscape, r"README$|\.(md|txt)$"),
        ("docs/*.md", Check::Glob, r"^docs/[^/]*\.md$"),
        (r"\.{js,ts}$", Check::Glob, r"\.(js|ts)$"),
        ("^/src/", Check::AbsolutePath, "^src/"),
        (r"^\./src/", Check::AbsolutePath, "^src/"),
        (r"/home/me/app/docs/.*\.md$", Check::AbsolutePath, r"^docs/.*\.md$"),
        (r"docs/.*\.md$", Check::Unanchored, r"^docs/.*\.md$"),
        (r"^docs/|(plans|notes)/", Check::Unanchored, r"^docs/|^(plans|notes)/"),
        (r"\.(md|txt)", Check::Unanchored, r"\.(md|txt)$"),
        (r"(?!.*test).*\.ts$", Check::Unanchored, r"^(?!.*test).*\.ts$"),
        (".md$", Check::UnescapedDot, r"\.md$"),
    ] {
        let found = of_pattern(pattern);
        let [finding] = found.as_slice() else { panic!("{pattern}: {found:?}") };
        assert_eq!((finding.check, finding.diagnostic.position.line), (check, 2), "{pattern}");
        assert!(finding.diagnostic.fix.contains(&format!("'{mended}'")), "{finding}");
        assert!(finding.example.is_some() && of_pattern(mended).is_empty(), "{mended}");
    }
}

#[test]
fn is_quiet_on_sound_rules() {
    for pattern in [
        r"\.(md|mdx)$|README$",
        r"(^|/)docs/.*\.md$",
        r"^\.env$",
        r"^src[\\/].*\.tsx?$",
        r"(__tests__/.*|\.test\.(ts|js)$|/test/.*)",
        r"^docs/(?!security/).*\.md$",
        r"^\d{1,3}/.*",
        r"Dockerfile|\.dockerignore",
    ] {
        assert!(of_pattern(pattern).is_empty(), "{}", of_pattern(pattern)[0]);
    }
    for groups in [
        "read, edit, command, mcp",
        "[edit, {fileRegex: '.*'}], command",
        "[edit, {deny: [a]}], [command, {allow: [make]}]",
    ] {
        assert!(findings(groups).is_empty(), "{groups}");
    }
}

#[test]
fn finds_ways_round_a_restriction() {
    for (rest, check, text) in [
        ("command", Check::OpenCommand, "src/main.rs"),
        ("mcp", Check::OpenMcp, "src/main.rs"),
        ("[modes, {allow: [lead]}]", Check::HandOff, "docs -> lead -> code"),
        ("[read, {deny: [/home/me/app/keys/]}]", Check::AbsolutePath, "root"),
        ("[modes, {allow: [cdoe]}]", Check::DeadEntry, "`code`"),
    ] {
        let found = findings(&format!(r"[edit, {{fileRegex: '\.md$'}}], {rest}"));
        let [finding] = found.as_slice() else { panic!("{rest}: {found:?}") };
        assert!(finding.check == check && finding.to_string().contains(text), "{finding}");
    }
}

#[test]
fn warnings_fail_only_when_strict_and_can_be_left_out() {
    let scratch = Scratch::with_modes(&modes(&[
        ("docs", "[read, {deny: [.env]}]"),
        ("more", "[mcp, {allow: [db]}]"),
    ]));
    scratch.write(".roo/rules-doc/a.md", "");
    scratch.write(".roo/rules-code/a.md", "");
    scratch.write(".rooignore", "# keys\n./secrets\n*.{pem,key}\n");
    let ran = scratch.run(&["lint", "--json"]);
    let found: Vec<_> = ran
        .json()
        .as_array()
        .unwrap()
        .iter()
        .map(|found| {
            format!("{} {}:{}", found["check"], found["file"], found["line"]).replace('"', "")
        })
        .collect();
    assert_eq!(
        found,
        [
            "orphan-rules .roo/rules-doc:1",
            "dead-entry .rooignore:2",
            "dead-entry .rooignore:3",
            "ide-limit .roomodes:2"
        ]
    );
    assert_eq!((ran.code, scratch.run(&["lint", "--strict"]).code), (0, 1));
    let quiet = scratch.run(&["lint", "--strict", "--ignore", "orphan-rules,dead-entry,ide-limit"]);
    assert_eq!((quiet.code, quiet.stdout.as_str()), (0, "Nothing to report.\n"));
}

#[test]
fn the_loaders_errors_fail() {
    for text in ["customModes: [", &modes(&[("docs", "[edit, {fileRegex: '*.md'}]")])] {
        let ran = Scratch::with_modes(text).run(&["lint"]);
        assert!(ran.code == 1 && ran.stdout.contains(".roomodes:"), "{ran:?}");
    }
}

#[test]
fn a_file_that_is_nearly_a_modes_file_is_pointed_out() {
    let scratch = Scratch::new();
    for name in [
        ".roomodes.yaml",
        ".roomode",
        "~/.config/modegate/custom_modes.yml",
        ".roomodes.json.bak",
        ".vjspmodes",
    ] {
        scratch.write(name, "");
    }
    assert_eq!(scratch.run(&["lint"]).stdout.matches("[misnamed-file]").count(), 3);
}

#[test]
fn a_pattern_given_to_modes_add_is_linted() {
    let ran = Scratch::new().run(&[
        "modes",
        "add",
        "a",
        "--role",
        "r",
        "--groups",
        "edit",
        "--file-regex",
        "docs/*.md",
    ]);
    assert!(ran.code == 0 && ran.stderr.contains("[glob]"), "{ran:?}");
}
