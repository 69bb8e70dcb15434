use fastrand::Rng;
use modegate::pattern::{Pattern, PatternError, TooCostly};
use serde::Deserialize;

use super::random;

/// Answers from Node 20.
#[derive(Deserialize)]
pub struct Cases {
    pub paths: Vec<String>,
    pub patterns: Vec<Case>,
}

#[derive(Deserialize)]
pub struct Case {
    pub pattern: String,
    pub matches: Option<Vec<usize>>,
}

pub fn cases() -> Cases {
    serde_json::from_str(include_str!("../../cases/regex.json")).unwrap()
}

fn matches(pattern: &str, path: &str) -> Result<bool, TooCostly> {
    Pattern::new(pattern).unwrap().matches(path)
}

#[test]
fn agrees_with_node() {
    let Cases { paths, patterns } = cases();
    for case in patterns {
        let found = Pattern::new(&case.pattern).map(|pattern| {
            (0..paths.len()).filter(|&i| pattern.matches(&paths[i]).unwrap()).collect()
        });
        assert_eq!(found.ok(), case.matches, "{}", case.pattern);
    }
}

#[test]
fn agrees_with_regress_on_random_patterns() {
    let atoms = r"a a a b b / / \. é . .* .* [^/] [ab] [^aé] \w \W \s [^] \b \B \1 \2";
    let atoms: Vec<&str> = atoms.split(' ').collect();
    let letters = ["a", "a", "a", "a", "b", "b", "b", "/", "/", ".", "é", "語", "\u{2028}"];
    let mut rng = Rng::with_seed(1);
    // By engine and by answer.
    let mut seen = [[0; 2]; 2];
    for _ in 0..3000 {
        let source = random::regex(&mut rng, &atoms, 2);
        let (pattern, oracle) =
            (Pattern::new(&source).unwrap(), regress::Regex::new(&source).unwrap());
        for _ in 0..25 {
            let path = random::text(&mut rng, &letters, 6);
            let expected = oracle.find(&path).is_some();
            assert_eq!(pattern.matches(&path), Ok(expected), "{source} on {path:?}");
            seen[usize::from(pattern.backtracks())][usize::from(expected)] += 1;
        }
    }
    assert!(seen.as_flattened().iter().all(|&count| count > 5000), "{seen:?}");
}

#[test]
fn follows_javascript_where_other_dialects_differ() {
    for (pattern, path, expected) in [
        (r"^(a)?b\1$", "b", true),
        (r"^\1(a)$", "a", true),
        (r"^(?:(a)|b)+\1$", "ab", true),
        (r"^(?=(a+))\1a", "aaa", false),
        (r"(?<=\1(a))b", "aab", true),
        (r"(?<=\1(a))b", "xab", false),
        (r"(?<=^docs/.*)\.md$", "docs/a/b.md", true),
        (r"^(?=b)*a$", "a", true),
        (r"\B", "aéb", false),
        (r"^.$", "😀", false),
        (r"^😀/.*\.md$", "😀/a.md", true),
        (r"^\ud83d\ude00$", "😀", true),
        (r"^[\u0080-\uffff]+$", "é😀", true),
        (r"^(?!.*[\ud800-\udbff])", "a😀", false),
        (r"^docs/.*\.md$", "docs/a-name-of-some-length\u{2028}.md", false),
        (r"^a.*a$", "a", false),
        (r"^\k\8\101\cJ?\c$", r"k8A\c", true),
    ] {
        assert_eq!(matches(pattern, path), Ok(expected), "{pattern} on {path}");
    }
}

#[test]
fn runs_the_usual_lookarounds_as_automata() {
    for pattern in [
        r"^(?!.*\.test\.ts$)(?=.*api).*\.ts$",
        r"^docs/(?!security/).*\.md$",
        r"^(src|tests)/(?!gen/)",
        r"^packages/[^/]+/(?!dist/)",
        r"^.*(?<!\.test)\.(js|tsx?)$",
        r"\.md$|^(?!src/).*\.txt$",
    ] {
        assert!(!Pattern::new(pattern).unwrap().backtracks(), "{pattern}");
    }
}

#[test]
fn answers_patterns_that_explode_elsewhere() {
    let long = "a".repeat(4000);
    assert_eq!(matches(r"(a+)+(?=b)", &long), Ok(false));
    assert_eq!(matches(r"^.*a.{40}b", &format!("{long}b")), Ok(true));
    assert_eq!(matches(r".*/.*(?!x).*\.md$", &"a/".repeat(2000)), Ok(false));
}

#[test]
fn gives_up_past_its_budget() {
    assert_eq!(matches(r"^(a|a)+\1b", &"a".repeat(100)), Err(TooCostly));
    assert_eq!(matches(r"((a{999}){999}){999}", "a"), Err(TooCostly));
}

#[test]
fn names_the_cause_of_an_invalid_pattern() {
    let error = |source: &str| Pattern::new(source).unwrap_err();
    assert_eq!(error(&"a".repeat(4097)), PatternError::TooLong);
    assert_eq!(error(&"(".repeat(4000)), PatternError::TooDeep);
    assert_eq!(error("(?i)a"), PatternError::InlineFlags);
    assert_eq!(error("(?i:a)"), PatternError::InlineFlags);
    assert_eq!(error("(?<n>a)|(?<n>b)"), PatternError::RepeatedName("n".into()));
    assert_eq!(error("(a").to_string(), "unterminated capturing group");
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    let work = || {
        for open in ["(", "(?=", "(?:b|"] {
            let source = format!("{}a{}", open.repeat(64), ")+".repeat(64));
            assert_ne!(matches(&source, "a"), Ok(false));
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}
