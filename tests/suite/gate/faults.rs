//! A disk or an input that is out of the ordinary costs one refusal, and nothing more.

use modegate::{Answer, Call, Engine, Reason, Verdict};
use serde_json::{Value, json};

use crate::support::Scratch;

fn judge(engine: &Engine, tool: &str, arguments: &Value) -> Answer {
    let call = Call { runtime: "claude-code", ..Call::new("code", tool, "") };
    engine.authorize(&Call { arguments: &arguments.to_string(), ..call })
}

fn with_hidden_file() -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".rooignore", "*.secret\n");
    scratch.write("src/a.secret", "x");
    scratch
}

#[test]
fn an_ignore_file_that_never_ends_is_not_read() {
    for make in ["ln -s /dev/zero .gitignore", "mkfifo .gitignore", "truncate -s 1G .gitignore"] {
        let scratch = with_hidden_file();
        scratch.bash(&format!("git init -q && {make}"));
        let answer = judge(&scratch.engine(), "Bash", &json!({"command": "rg x"}));
        assert_eq!(
            (answer.verdict(), answer.reason()),
            (Verdict::Ask, Reason::HiddenFile),
            "{make}"
        );
        assert!(answer.message().contains(".gitignore cannot be read"), "{}", answer.message());
    }
}

#[test]
fn a_search_with_huge_globs_is_refused_by_its_limit() {
    let scratch = with_hidden_file();
    let answer =
        judge(&scratch.engine(), "Grep", &json!({"pattern": "x", "glob": "a*".repeat(1 << 20)}));
    assert_eq!(answer.reason(), Reason::InvalidCall);
    assert!(answer.message().contains("limit of 32 KiB"), "{}", answer.message());
}

#[test]
fn a_glob_over_a_folder_that_cannot_be_listed_is_refused() {
    let scratch = with_hidden_file();
    scratch.link("loop", "loop");
    let answer = judge(&scratch.engine(), "Bash", &json!({"command": "cat loop/*"}));
    assert_eq!((answer.verdict(), answer.reason()), (Verdict::Deny, Reason::InvalidCall));
    assert!(answer.message().contains("cannot be listed"), "{}", answer.message());
}

#[test]
fn a_repository_whose_worktrees_cannot_be_listed_asks() {
    let scratch = Scratch::new();
    scratch.bash("git init -q && ln -s worktrees .git/worktrees");
    let answer = scratch.engine().authorize(&Call::new("code", "write_to_file", "a.md"));
    assert_eq!(answer.verdict(), Verdict::Ask, "{}", answer.message());
}

#[test]
fn an_answer_lists_twenty_distinct_findings_strictest_first() {
    let scratch = with_hidden_file();
    let files: String =
        (0..30).map(|number| format!(" d{number}/CLAUDE.md d{number}/CLAUDE.md")).collect();
    let command = format!("touch{files} src/a.secret");
    let answer = json!(judge(&scratch.engine(), "Bash", &json!({"command": command})));
    let findings = answer["findings"].as_array().unwrap();
    let paths: Vec<_> = findings.iter().map(|finding| finding["path"].as_str().unwrap()).collect();
    assert_eq!(paths.len(), 20);
    assert_eq!(paths[..3], ["src/a.secret", "d0/CLAUDE.md", "d1/CLAUDE.md"]);
    assert_eq!(
        (&findings[0]["verdict"], &findings[0]["rule"]["line"]),
        (&json!("deny"), &json!(1))
    );
    assert!(answer["message"].as_str().unwrap().ends_with("There are more objections than these."));
}
