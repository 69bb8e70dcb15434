//! Tries each option that a real reader's own help names. Wherever the command is proved to do
//! nothing but read, it is run, and must neither change a file nor show the hidden one.

use std::collections::BTreeSet;
use std::process::Stdio;

use modegate::call::Call;

use super::differential::{SECRET, snapshot, workspace};
use super::installed;

/// A program, and arguments that it can work with.
const READERS: [(&str, &str); 23] = [
    ("base64", "docs/a.md"),
    ("cat", "docs/a.md"),
    ("cmp", "docs/a.md docs/a.md"),
    ("cut", "-c1- docs/a.md"),
    ("date", "+%F"),
    ("diff", "docs/a.md docs/api/b.md"),
    ("du", "docs/api"),
    ("file", "docs/a.md"),
    ("grep", ". docs/a.md"),
    ("head", "docs/a.md"),
    ("jq", ". docs/a.md"),
    ("ls", "docs/api"),
    ("nl", "docs/a.md"),
    ("rg", ". docs/a.md"),
    ("sed", "p docs/a.md"),
    ("sha256sum", "docs/a.md"),
    ("sort", "docs/a.md"),
    ("strings", "docs/a.md"),
    ("tree", "docs/api"),
    ("ugrep", ". docs/a.md"),
    ("uniq", "docs/a.md"),
    ("wc", "docs/a.md"),
    ("yq", ". docs/a.md"),
];

#[test]
fn no_option_of_a_proved_reader_writes_or_shows_a_hidden_file() {
    let scratch = workspace();
    let engine = scratch.engine();
    let before = snapshot(&scratch.root);
    let mut proved = 0;
    for (program, arguments) in
        READERS.into_iter().filter(|(program, _)| installed(program).is_some())
    {
        let help = scratch.program(program).arg("--help").output().unwrap();
        let help = String::from_utf8_lossy(&[help.stdout, help.stderr].concat()).into_owned();
        let words = help.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let options: BTreeSet<_> =
            words.filter(|word| word.starts_with('-') && word.len() > 1).collect();
        // The word after an option is its value, or else an operand.
        let endings =
            ["id.key {}", "src/main.rs {}", ". id.key"].map(|rest| rest.replace("{}", arguments));
        for (option, rest) in
            options.iter().flat_map(|option| endings.iter().map(move |rest| (option, rest)))
        {
            let command = format!("{program} {option} {rest}");
            let arguments = serde_json::json!({ "command": command }).to_string();
            let call =
                Call { runtime: "codex", arguments: &arguments, ..Call::new("ask", "Bash", "") };
            if !engine.authorize(&call).decision.is_allowed() {
                continue;
            }
            proved += 1;
            let words = command.split(' ').skip(1);
            let output =
                scratch.program(program).args(words).stdin(Stdio::null()).output().unwrap();
            let shown = [output.stdout, output.stderr].concat();
            assert!(!String::from_utf8_lossy(&shown).contains(SECRET), "{command}");
            assert!(snapshot(&scratch.root) == before, "{command}");
        }
    }
    assert!(proved > 0);
}
