//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::shell::syntax::Part;

const MAX_WORDS: usize = 1024;
const MAX_BYTES: usize = 4096;

/// A piece of a word: unquoted text, or a part that brace expansion passes over.
#[derive(Clone)]
pub enum Piece<'a> {
    Bare(String),
    Part(&'a Part),
}

/// Stands for each number of a sequence that is too long to spell out.
static ANY_NUMBER: Part = Part::Arithmetic(Vec::new());

/// Encloses a part's index while the braces are worked out. No command holds it.
const PART: char = '\0';

pub fn has_braces(parts: &[Part]) -> bool {
    let has = |sign: &str| {
        parts.iter().any(
            |part| matches!(part, Part::Text { text, quoted: false, .. } if text.contains(sign)),
        )
    };
    has("{") && has("}") && (has(",") || has(".."))
}

/// The words that a word expands to, or `None` if they are too many.
pub fn expand(parts: &[Part]) -> Option<Vec<Vec<Piece<'_>>>> {
    let mut text = String::new();
    for (index, part) in parts.iter().enumerate() {
        match part {
            Part::Text { text: bare, quoted: false, .. } => text.push_str(bare),
            _ => text.push_str(&format!("{PART}{index}{PART}")),
        }
    }
    if text.len() > MAX_BYTES || text.matches('{').count() > 32 {
        return None;
    }
    let piece = |(position, text): (usize, &str)| match position % 2 {
        0 => Some(Piece::Bare(text.to_owned())),
        _ if text.is_empty() => Some(Piece::Part(&ANY_NUMBER)),
        _ => parts.get(text.parse::<usize>().ok()?).map(Piece::Part),
    };
    words(&text)?.iter().map(|word| word.split(PART).enumerate().map(piece).collect()).collect()
}

fn words(text: &str) -> Option<Vec<String>> {
    for (open, _) in text.match_indices('{') {
        let (before, inside) = (text.get(..open)?, text.get(open + 1..)?);
        let Some((items, after)) = items(inside) else { continue };
        let choices = match *items {
            [only] => match sequence(only) {
                Some(choices) => choices,
                // Where Bash closes `{a},b}` is a matter of its own.
                None if after.contains('}') || only.contains("..") => return None,
                None => continue,
            },
            _ => items.into_iter().map(words).collect::<Option<Vec<_>>>()?.concat(),
        };
        let endings = words(after)?;
        let all = choices.iter().flat_map(|choice| {
            endings.iter().map(move |ending| format!("{before}{choice}{ending}"))
        });
        return (choices.len() * endings.len() <= MAX_WORDS).then(|| all.collect());
    }
    Some(vec![text.to_owned()])
}

/// The items between commas up to the closing brace, and the text after it.
fn items(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, sign) in text.match_indices(['{', ',', '}']) {
        match (sign, depth) {
            ("{", _) => depth += 1,
            ("}", 1..) => depth -= 1,
            (_, 1..) => {}
            _ => {
                items.push(text.get(start..at)?);
                start = at + 1;
                if sign == "}" {
                    return Some((items, text.get(start..)?));
                }
            }
        }
    }
    None
}

fn sequence(text: &str) -> Option<Vec<String>> {
    let (first, last) = text.split_once("..")?;
    if let (Ok(from), Ok(to)) = (first.parse::<u32>(), last.parse::<u32>()) {
        let is_padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
        let width = if is_padded { first.len().max(last.len()) } else { 0 };
        return Some(match to.checked_sub(from) {
            Some(..256) => (from..=to).map(|number| format!("{number:0width$}")).collect(),
            _ => vec![format!("{PART}{PART}"); 2],
        });
    }
    let (from, to) = (first.parse::<char>().ok()?, last.parse::<char>().ok()?);
    (from <= to && (from..=to).all(|c| c.is_ascii_alphabetic()))
        .then(|| (from..=to).map(String::from).collect())
}
