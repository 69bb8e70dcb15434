//! Commands at and past the limits. Each test runs on an ordinary 2 MiB thread.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use modegate::decision::Reason;
use modegate::shell::{Fault, MAX_COMMAND_BYTES, analyse, redact};

use super::{judge, lines, setting};
use crate::support::Scratch;

const NESTS: [(&str, &str); 11] = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("echo $(", ")"),
    ("echo \"$(", ")\""),
    ("cat <(", ")"),
    ("if :; then ", "; fi"),
    ("while :; do ", "; done"),
    ("for a in b; do ", "; done"),
    ("env ", ""),
    ("timeout 1 ", ""),
    ("npx ", ""),
];

#[test]
fn nesting_is_followed_up_to_the_limit_and_refused_past_it() {
    let scratch = Scratch::new();
    let engine = scratch.engine();
    for (open, close) in NESTS {
        let reason = |depth| {
            let command = format!("{}touch .roomodes{}", open.repeat(depth), close.repeat(depth));
            judge(&engine, "code", &command).reason()
        };
        assert_eq!(
            [64, 65, 20_000].map(reason),
            [Reason::ProtectedFile, Reason::InvalidCall, Reason::InvalidCall],
            "{open}"
        );
    }
}

#[test]
fn no_kind_of_nesting_overflows_the_stack() {
    for open in [
        "(",
        "${a:-",
        "\"${a:-",
        "$((",
        "$[",
        "a=(",
        "${a[",
        "case a in a) ",
        "f() { ",
        "cat <<E\n$(",
        "find -exec ",
    ] {
        let command = open.repeat(50_000);
        assert!(analyse(&command).is_err(), "{open}");
        redact(&command);
    }
}

#[test]
fn quoted_brackets_are_not_nesting() {
    let brackets = "$({[".repeat(1000);
    assert!(analyse(&format!("echo '{brackets}' # {brackets}\ncat <<'E'\n{brackets}\nE")).is_ok());
}

#[test]
fn what_multiplies_is_given_up() {
    let calls: String =
        (0..40).map(|level| format!("f{level}() {{ f{0}; f{0}; }}; ", level + 1)).collect();
    let loops = format!("{}:{}", "for a in 1 2 3; do ".repeat(40), "; done".repeat(40));
    for command in
        [calls + "f0", loops, format!("{};;;", "case a in a) ".repeat(40)) + &" esac".repeat(40)]
    {
        assert!(matches!(analyse(&command), Err(Fault::TooMuch | Fault::Syntax(_))), "{command}");
    }
    assert!(analyse(&format!("a=aaaa; {}", "a=$a$a; ".repeat(100))).is_ok());
    assert!(analyse(&format!("echo {}", "{a,b}".repeat(30))).is_ok());
}

#[test]
fn the_longest_commands_are_judged_to_their_end() {
    let scratch = Scratch::new();
    let engine = scratch.engine();
    let end = "touch .roomodes";
    for (start, piece, close) in [
        ("cat <<E\n", "Some text, with $x in it.\n", "E\n"),
        ("", "echo a-line-of-a-long-script; ", ""),
        ("", "a-step-of-a-long-chain-of-them && ", ""),
        ("echo ", "one-word-of-many ", ";"),
    ] {
        let count = (MAX_COMMAND_BYTES - start.len() - close.len() - end.len()) / piece.len();
        let answer =
            |count| judge(&engine, "code", &[start, &piece.repeat(count), close, end].concat());
        assert!(
            answer(count)
                .decision
                .findings()
                .iter()
                .any(|found| found.reason == Reason::ProtectedFile),
            "{piece}"
        );
        assert_eq!(answer(count + 1).reason(), Reason::InvalidCall, "{piece}");
    }
}

#[test]
fn a_command_with_too_many_words_is_never_allowed() {
    let scratch = Scratch::new();
    let answer = judge(&scratch.engine(), "code", &"a ".repeat(200_001));
    assert!(answer.message().contains("200000 words"), "{}", answer.message());
}

#[test]
fn scrambled_commands_never_panic_and_stay_valid_when_redacted() {
    let commands = lines(concat!(include_str!("everyday.txt"), include_str!("verdicts.txt")));
    let mut random = fastrand::Rng::with_seed(setting("SEED", 5));
    let signs: Vec<_> =
        "' \" ` \\ $ ( ) { } [ ] $( ${ $(( << <<- < > & | ; \n # * ~ = , .. - -- é \\\n $' \u{1} \u{3}"
            .split(' ')
            .collect();
    for _ in 0..setting("ROUNDS", 3000) {
        let mut command = random.choice(&commands).unwrap().clone();
        for _ in 0..random.usize(1..5) {
            command.insert_str(
                command.floor_char_boundary(random.usize(..=command.len())),
                random.choice(&signs).unwrap(),
            );
        }
        // A log that is replayed must not turn a command that parses into one that does not.
        let redacted = redact(&command);
        assert!(analyse(&command).is_err() || analyse(&redacted).is_ok(), "{command}\n{redacted}");
    }
}

/// The start of a command, a piece that is repeated to fill it, and its end.
const FLOODS: [(&str, &str, &str); 20] = [
    ("", "a|", "a"),
    ("", "cd a&&", "a"),
    ("", "mv a b;", ""),
    ("", ">a", ""),
    ("", "cat <<E ", ""),
    ("echo ", "a ", ""),
    ("echo ", "$(a)", ""),
    ("echo ", "* ", ""),
    ("echo ", "{1..99}", ""),
    ("echo ", "{a..z}{a..z}{a..z} ", ""),
    ("git ", "-x a ", ""),
    ("sed -n '", "/[[:a:]", "'"),
    ("", "npm i a;", ""),
    ("", "a=$a.b;", ""),
    ("cat ", "a/", ""),
    ("cat ", "**/", ""),
    ("rg ", "-i ", ""),
    ("rg -", "i", ""),
    ("python -c '", "a.b ", "'"),
    ("awk '", "/[/]/", "'"),
];

#[test]
fn no_flood_takes_much_memory() {
    let scratch = Scratch::with_modes(super::verdicts::MODES);
    for (start, piece, end) in FLOODS {
        let count = (MAX_COMMAND_BYTES - 64) / piece.len();
        let command = ["touch src/a.rs\n", start, &piece.repeat(count), end].concat();
        let call = serde_json::json!({"mode": "docs", "tool": "execute_command", "arguments": {"command": command}});
        let mut check = scratch.command(&["check", "--jsonl"]);
        let mut check = check.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        writeln!(check.stdin.as_ref().unwrap(), "{call}").unwrap();
        let mut answer = String::new();
        BufReader::new(check.stdout.take().unwrap()).read_line(&mut answer).unwrap();
        assert!(answer.contains("file_restriction"), "{piece}: {answer}");
        // Only Linux tells.
        if let Ok(status) = fs::read_to_string(format!("/proc/{}/status", check.id())) {
            let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
            assert!(peak.parse::<u32>().unwrap() < 100_000, "{start}{piece}: {peak} KB");
        }
        check.wait().unwrap();
    }
}
