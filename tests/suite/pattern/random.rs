//! Random patterns and paths over alphabets so small that they often meet.

use fastrand::Rng;

pub fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

pub fn text(rng: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..rng.usize(1..=most)).map(|_| pick(rng, pieces)).collect()
}

/// A JavaScript regex, nearly always a valid one.
pub fn regex(rng: &mut Rng, atoms: &[&str], depth: usize) -> String {
    let branches: Vec<String> = (0..1 + usize::from(rng.u8(..4) == 0))
        .map(|_| {
            let terms: String = (0..rng.usize(1..4)).map(|_| term(rng, atoms, depth)).collect();
            let anchored = if depth > 1 { 2 } else { 8 };
            let mut anchor = |anchor| if rng.u8(..anchored) == 0 { anchor } else { "" };
            format!("{}{terms}{}", anchor("^"), anchor("$"))
        })
        .collect();
    branches.join("|")
}

fn term(rng: &mut Rng, atoms: &[&str], depth: usize) -> String {
    let repeat =
        pick(rng, &["", "", "", "", "", "", "", "*", "+", "?", "*?", "{2}", "{0,2}", "{1,}?"]);
    if depth == 0 || rng.u8(..3) > 0 {
        let atom = pick(rng, atoms);
        let repeats = !matches!(atom, r"\b" | r"\B" | ".*");
        return format!("{atom}{}", if repeats { repeat } else { "" });
    }
    // The oracle can loop for ever on a repeated group inside another.
    let repeat = if depth > 1 && repeat != "?" { "" } else { repeat };
    let open = pick(rng, &["(", "(", "(", "(?:", "(?=", "(?!", "(?!", "(?<=", "(?<!"]);
    format!(
        "{open}{}){}",
        regex(rng, atoms, depth - 1),
        if open.starts_with("(?<") { "" } else { repeat }
    )
}

/// A gitignore line, nearly always a valid one.
pub fn glob(rng: &mut Rng, pieces: &[&str]) -> String {
    let names: Vec<String> = (0..rng.usize(1..=3).min(rng.usize(1..=4)))
        .map(|_| if rng.u8(..6) == 0 { "**".into() } else { text(rng, pieces, 2) })
        .collect();
    let start = pick(rng, &["", "", "", "", "/", "!", "!/"]);
    format!("{start}{}{}", names.join("/"), pick(rng, &["", "", "", "/", " "]))
}
