//! A gitignore line to a rule, read as git reads it.

use std::str::Chars;

use super::rule::{Letter, Name, Piece, Rule};
use crate::pattern::regex::units;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GlobError {
    #[error("it names nothing")]
    Empty,
    #[error(r"it is a comment; write \# for a name that starts with #")]
    Comment,
    #[error(r"a [ is never closed; write \[ for the character itself")]
    UnclosedClass,
    #[error("it names an unknown [:class:]")]
    UnknownClass,
    #[error("a backslash escapes the next character; separate folders with /")]
    Backslash,
    #[error("no path has an empty, . or .. part; start with / to mean the workspace root")]
    ImpossibleName,
}

pub fn check(line: &str) -> Result<(), GlobError> {
    parse(line, 0)?;
    // Git reads `keys\prod` as `keysprod`.
    let mut rest = line.chars();
    while rest.any(|c| c == '\\') {
        if rest.next().is_some_and(char::is_alphanumeric) {
            return Err(GlobError::Backslash);
        }
    }
    Ok(())
}

pub fn parse(text: &str, line: usize) -> Result<Rule, GlobError> {
    let text = if line == 0 { text.trim_start_matches('\u{feff}') } else { text };
    if text.starts_with('#') {
        return Err(GlobError::Comment);
    }
    let text = without_trailing_spaces(text.strip_suffix('\r').unwrap_or(text));
    let (is_negated, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
    let (only_folders, text) = text.strip_suffix('/').map_or((false, text), |rest| (true, rest));
    if text.is_empty() {
        return Err(GlobError::Empty);
    }

    let mut rest = text.strip_prefix('/').unwrap_or(text).chars();
    let mut parents = Vec::new();
    let name = loop {
        match component(&mut rest)? {
            (Piece::One(name), true) => break name,
            (Piece::AnyNumber, true) => {
                // A final `**` is everything inside, but not the folder itself.
                parents.push(Piece::AnyNumber);
                break vec![Piece::AnyNumber];
            }
            (folder, false) => parents.push(folder),
        }
    };
    let is_anchored = text.contains('/') && parents != [Piece::AnyNumber];
    Ok(Rule { line, is_negated, only_folders, parents: is_anchored.then_some(parents), name })
}

fn without_trailing_spaces(text: &str) -> &str {
    let trimmed = text.trim_end_matches(' ');
    let backslashes = trimmed.bytes().rev().take_while(|&byte| byte == b'\\').count();
    text.get(..trimmed.len() + backslashes % 2).unwrap_or(text)
}

/// Reads up to the next slash, and says whether that was the last component.
fn component(rest: &mut Chars) -> Result<(Piece<Name>, bool), GlobError> {
    let mut name = Name::with_capacity(rest.as_str().len().min(16));
    let mut stars = 0;
    let is_last = loop {
        let letter = match rest.next() {
            None => break true,
            Some('/') => break false,
            Some('*') => {
                stars += 1;
                name.extend((name.last() != Some(&Piece::AnyNumber)).then_some(Piece::AnyNumber));
                continue;
            }
            Some('?') => Letter::Any,
            Some('[') => class(rest)?,
            Some('\\') => match rest.next().ok_or(GlobError::Backslash)? {
                '/' => break false,
                c => Letter::Exactly(super::fold(c)),
            },
            Some(c) => Letter::Exactly(super::fold(c)),
        };
        name.push(Piece::One(letter));
    };
    const DOT: Piece<Letter> = Piece::One(Letter::Exactly('.'));
    match name.as_slice() {
        dots if dots.len() <= 2 && dots.iter().all(|piece| *piece == DOT) => {
            Err(GlobError::ImpossibleName)
        }
        [Piece::AnyNumber] if stars > 1 => Ok((Piece::AnyNumber, is_last)),
        _ => Ok((Piece::One(name), is_last)),
    }
}

/// Reads what follows a `[`.
fn class(rest: &mut Chars) -> Result<Letter, GlobError> {
    let next = |rest: &mut Chars| rest.next().ok_or(GlobError::UnclosedClass);
    let unescaped = |c, rest: &mut Chars| if c == '\\' { next(rest) } else { Ok(c) };
    let is_negated = rest.as_str().starts_with(['!', '^']) && rest.next().is_some();
    let mut ranges = Vec::new();
    let mut range_start = None;
    loop {
        match (next(rest)?, range_start.take()) {
            (']', _) if !ranges.is_empty() => break,
            ('-', Some(first)) if !rest.as_str().starts_with(']') => {
                let last = unescaped(next(rest)?, rest)?;
                ranges.extend((first <= last).then_some((first, last)));
            }
            ('[', _) if let Some((name, after)) = class_name(rest.as_str()) => {
                ranges.extend_from_slice(named_class(name).ok_or(GlobError::UnknownClass)?);
                *rest = after.chars();
            }
            (c, _) => {
                let c = unescaped(c, rest)?;
                ranges.extend([(c, c), (super::fold(c), super::fold(c))]);
                range_start = Some(c);
            }
        }
    }
    Ok(Letter::Class { members: Box::new(units::set(&ranges)), is_negated })
}

/// Splits `:alpha:]rest`.
fn class_name(text: &str) -> Option<(&str, &str)> {
    // Bounded, or a line of many `[:` would take quadratic time.
    let end = text.bytes().take(256).position(|byte| byte == b']')?;
    Some((text.get(..end)?.strip_prefix(':')?.strip_suffix(':')?, text.get(end + 1..)?))
}

fn named_class(name: &str) -> Option<&'static [(char, char)]> {
    Some(match name {
        "alnum" => &[('0', '9'), ('a', 'z')],
        "alpha" | "lower" | "upper" => &[('a', 'z')],
        "blank" => &[('\t', '\t'), (' ', ' ')],
        "cntrl" => &[('\0', '\x1f'), ('\x7f', '\x7f')],
        "digit" => &[('0', '9')],
        "graph" => &[('!', '~')],
        "print" => &[(' ', '~')],
        "punct" => &[('!', '/'), (':', '@'), ('[', '`'), ('{', '~')],
        "space" => &[('\t', '\n'), ('\r', '\r'), (' ', ' ')],
        "xdigit" => &[('0', '9'), ('a', 'f')],
        _ => return None,
    })
}
