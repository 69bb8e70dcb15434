//! The pieces that example paths are built from: a character for each kind that the automata can tell
//! apart, and a few words. The more natural a piece, the less it costs.

use std::collections::BTreeSet;

use foldhash::HashSet;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::machine::Machine;
use super::{Budget, Unknown};
use crate::pattern::regex::units;

const WORDS: [(&str, u32); 2] = [("src/", 2), (".txt", 2)];
/// Where a run of valid units starts, whatever the patterns are, after one that reads well.
const RUN_STARTS: [u32; 6] = [0xe9, 0xa0, 0x202a, 0xe000, 0xd800, 0xdc00];

pub struct Piece {
    pub text: String,
    pub cost: u32,
    units: String,
}

impl Piece {
    fn new(text: String, cost: u32) -> Self {
        Self { units: units::of(&text).collect(), text, cost }
    }

    pub fn bytes(&self, as_units: bool) -> impl Iterator<Item = u8> {
        if as_units { &self.units } else { &self.text }.bytes()
    }
}

pub fn of(
    machines: &[Machine],
    with_words: bool,
    budget: &mut Budget,
) -> Result<Vec<Piece>, Unknown> {
    let mut starts = BTreeSet::new();
    machines
        .iter()
        .flat_map(|machine| &machine.regexes)
        .for_each(|regex| add_run_starts(regex, &mut starts));
    let starts = || RUN_STARTS.into_iter().chain(starts.iter().copied());
    let (high, low) = (
        |unit: &u32| (0xd800..0xdc00).contains(unit),
        |unit: &u32| (0xdc00..0xe000).contains(unit),
    );
    let pairs = starts().filter(high).flat_map(|high| {
        starts().filter(low).map(move |low| 0x1_0000 + ((high - 0xd800) << 10) + (low - 0xdc00))
    });
    let others = starts().filter(|&unit| unit <= 0xffff).chain(pairs).filter_map(char::from_u32);
    let ascii = ('a'..='z')
        .chain('1'..='9')
        .chain("0./-_".chars())
        .chain('A'..='Z')
        .chain('!'..='~')
        .chain([' ']);

    let words = WORDS.into_iter().filter(|_| with_words);
    let mut pieces: Vec<_> = words.map(|(word, cost)| Piece::new(word.into(), cost)).collect();
    let mut kinds = HashSet::default();
    for c in
        ascii.chain(others).filter(|&c| !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}'))
    {
        budget.spend(10 * machines.len())?;
        let piece = Piece::new(c.into(), cost(c));
        let classes: Vec<u8> =
            machines.iter().flat_map(|machine| machine.classes(&piece)).collect();
        if kinds.insert((classes, c.len_utf8(), c == '.', c == '/')) {
            pieces.push(piece);
        }
    }
    Ok(pieces)
}

fn cost(c: char) -> u32 {
    match c {
        'a'..='z' => 3,
        'A'..='Z' | '0'..='9' | '.' | '/' | '-' | '_' => 4,
        _ if c.is_alphanumeric() => 20,
        _ => 40,
    }
}

/// Adds each unit at which the regex may begin to behave differently from the one before.
fn add_run_starts(regex: &Hir, starts: &mut BTreeSet<u32>) {
    let mut add = |first: char, last: char| {
        for edge in [first, last].into_iter().filter(|edge| !edge.is_ascii()) {
            // Above U+FFFF it is a character in a glob and a stand-in in a regex. Both are covered.
            let as_character = edge.encode_utf16(&mut [0; 2]).to_vec();
            for unit in as_character.into_iter().map(u32::from).chain([units::value(edge)]) {
                starts.extend([unit, unit + 1]);
            }
        }
    };
    match regex.kind() {
        HirKind::Literal(literal) => {
            String::from_utf8_lossy(&literal.0).chars().for_each(|c| add(c, c))
        }
        HirKind::Class(Class::Unicode(set)) => {
            set.iter().for_each(|range| add(range.start(), range.end()))
        }
        other => other.subs().iter().for_each(|part| add_run_starts(part, starts)),
    }
}
