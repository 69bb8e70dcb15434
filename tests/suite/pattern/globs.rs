use std::collections::HashSet;
use std::{fs, process::Command};

use fastrand::Rng;
use modegate::pattern::{GlobError, Globs};

use super::random;

fn excludes(lines: &str, path: &str) -> bool {
    Globs::new(lines.split('\n'))
        .matching(path.trim_end_matches('/'), path.ends_with('/'))
        .is_some()
}

#[test]
fn reads_lines_as_git_does() {
    for (lines, path, expected) in [
        ("\u{feff}.env*\r\n", "app/.ENV.local", true),
        ("secrets/", "a/secrets/key", true),
        ("secrets/", "secrets", false),
        ("secrets/", "secrets/", true),
        ("/build", "src/build", false),
        ("a/\n!a/b", "a/b", true),
        ("a/*\n!a/b", "a/b/c", false),
        ("a/**", "a/", false),
        ("a/**/b", "a/b", true),
        ("*.{pem,key}", "a.pem", false),
        ("#a", "#a", false),
        (r"\#a", "#a", true),
        ("a  ", "a", true),
        (r"a\  ", "a ", true),
        (" a", "a", false),
        ("[A-C]x", "bX", true),
        ("[!a-c]x", "Bx", false),
        ("Résumé/", "rÉSUMÉ/a", true),
        ("ΟΔΟΣ", "οδος", true),
        ("secrets", "ſecrets", true),
        ("?", "語", true),
        ("*", "", false),
    ] {
        assert_eq!(excludes(lines, path), expected, "{lines:?} on {path}");
    }
}

#[test]
fn names_the_deciding_line_among_thousands() {
    let mut lines: Vec<String> = (0..10_000).map(|n| format!("name{n}")).collect();
    lines.push("!name7".into());
    let globs = Globs::new(&lines);
    assert_eq!(globs.matching("a/name4321/name9999", false), Some(4321));
    assert_eq!(globs.matching("a/name7", false), None);
}

#[test]
fn hostile_stars_end_and_fail_closed() {
    assert!(!excludes(&format!("{}b*", "*a".repeat(50)), &"a".repeat(4000)));
    assert!(excludes(&format!("**/{}b/**/*", "a/".repeat(1000)), &"a/".repeat(2000)));
}

#[test]
fn reports_lines_that_silently_miss() {
    for (line, error) in [
        ("a[bc", GlobError::UnclosedClass),
        ("[[:letter:]]", GlobError::UnknownClass),
        ("./secrets", GlobError::ImpossibleName),
        ("a//b", GlobError::ImpossibleName),
        ("secrets\\", GlobError::Backslash),
        (r"keys\prod", GlobError::Backslash),
        ("#notes#", GlobError::Comment),
        ("/ ", GlobError::Empty),
    ] {
        assert_eq!(Globs::check(line), Err(error), "{line}");
    }
    assert_eq!(Globs::check(r"!/a\\b/**/[]x]\ "), Ok(()));
}

/// Gives each of many folders the same files and its own ignore file, and asks git about all at once.
#[test]
fn agrees_with_git_on_random_rules() {
    let pieces = r"a a a b b B c * * * ? [ab] [!a] [a-c] []a] [b-] [[:alpha:]] [a/] \a \* [ .";
    let pieces: Vec<&str> = pieces.split(' ').collect();
    let files =
        ["a/a/b", "a/a/c/ab", "a/b", "a/ba/a", "ab", "b/A", "b/b/a", "b/c.a", "c", "aa/b", "b/*"];
    let root = tempfile::tempdir().unwrap();
    let mut rng = Rng::with_seed(2);
    let mut rule_sets = Vec::new();
    for n in 0..400 {
        let mut lines: Vec<String> =
            (0..rng.usize(1..5)).map(|_| random::glob(&mut rng, &pieces)).collect();
        // Old versions of git read `a**/b` as `a` and then `**/b`, against their own manual.
        lines.retain(|line| {
            !line.match_indices("**").any(|(at, _)| line[..at].ends_with(|c| c != '/'))
        });
        for file in files.map(|file| root.path().join(format!("{n}/{file}"))) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        fs::write(root.path().join(format!("{n}/.gitignore")), lines.join("\n")).unwrap();
        rule_sets.push(lines);
    }
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", env!("PATH"))
            .current_dir(root.path())
            .args(arguments.split(' '));
        String::from_utf8(git.output().unwrap().stdout).unwrap()
    };
    git("init");
    let kept =
        git("-c core.ignoreCase=true ls-files -z --others --exclude-per-directory=.gitignore");
    let kept: HashSet<&str> = kept.split('\0').collect();
    assert!((1000..4000).contains(&kept.len()), "{}", kept.len());
    for (n, lines) in rule_sets.iter().enumerate() {
        let globs = Globs::new(lines);
        for file in files {
            let expected = kept.contains(format!("{n}/{file}").as_str());
            assert_eq!(globs.matching(file, false).is_none(), expected, "{lines:?} on {file}");
        }
    }
}
