//! UTF-16 code units, which are what a flagless JavaScript regex matches, held as `char`s.
//!
//! A surrogate is no `char`, so each has a stand-in above U+FFFF. Every other unit is itself.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

pub type Set = ClassUnicode;

const FIRST_SURROGATE: u32 = 0xd800;
const FIRST_STAND_IN: u32 = 0x1_0000;

pub const DIGITS: &[(char, char)] = &[('0', '9')];
pub const WORD: &[(char, char)] = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
pub const LINE_BREAKS: &[(char, char)] = &[('\n', '\n'), ('\r', '\r'), ('\u{2028}', '\u{2029}')];
pub const SPACES: &[(char, char)] = &[
    ('\t', '\r'),
    (' ', ' '),
    ('\u{a0}', '\u{a0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200a}'),
    ('\u{2028}', '\u{2029}'),
    ('\u{202f}', '\u{202f}'),
    ('\u{205f}', '\u{205f}'),
    ('\u{3000}', '\u{3000}'),
    ('\u{feff}', '\u{feff}'),
];

pub fn unit(value: u32) -> char {
    char::from_u32(value)
        .or_else(|| char::from_u32(value - FIRST_SURROGATE + FIRST_STAND_IN))
        .unwrap_or(char::REPLACEMENT_CHARACTER)
}

pub fn value(unit: char) -> u32 {
    let value = u32::from(unit);
    value.checked_sub(FIRST_STAND_IN).map_or(value, |offset| FIRST_SURROGATE + offset)
}

pub fn of(text: &str) -> impl Iterator<Item = char> {
    text.encode_utf16().map(|value| unit(value.into()))
}

pub fn is_surrogate(unit: char) -> bool {
    u32::from(unit) >= FIRST_STAND_IN
}

/// The units from `first` to `last`.
pub fn span(first: u32, last: u32) -> Set {
    let pieces = [(0, 0xd7ff), (FIRST_SURROGATE, 0xdfff), (0xe000, 0xffff)]
        .map(|(low, high)| (first.max(low), last.min(high)));
    let ranges = pieces.into_iter().filter(|(low, high)| low <= high);
    Set::new(ranges.map(|(low, high)| ClassUnicodeRange::new(unit(low), unit(high))))
}

pub fn set(ranges: &[(char, char)]) -> Set {
    Set::new(ranges.iter().map(|&(first, last)| ClassUnicodeRange::new(first, last)))
}

pub fn complement(mut set: Set) -> Set {
    set.negate();
    set
}

pub fn contains(set: &Set, unit: char) -> bool {
    let ranges = set.ranges();
    ranges
        .get(ranges.partition_point(|range| range.end() < unit))
        .is_some_and(|range| range.start() <= unit)
}
