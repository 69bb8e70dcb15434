//! Brace expansion: `a{b,c}` and `{1..3}`.

use crate::shell::syntax::Part;

/// How many pieces all the words that come of one word may have.
const MAX_PIECES: usize = 8192;
/// The work that it takes to reach that limit.
pub const COST_OF_TOO_MANY: usize = 64 * MAX_PIECES;
const MAX_BYTES: usize = 4096;
const MAX_BRACES: usize = 32;

/// A piece of a word: unquoted text, or a part that brace expansion passes over.
#[derive(Clone)]
pub enum Piece<'a> {
    Bare(String),
    Part(&'a Part),
}

type Word<'a> = Vec<Piece<'a>>;

/// Stands for each number of a sequence that is too long to spell out.
static ANY_NUMBER: Part = Part::Arithmetic(Vec::new());

impl Piece<'_> {
    fn bare(&self) -> &str {
        if let Self::Bare(text) = self { text } else { "" }
    }
}

/// The words that a word expands to, or `None` if they are too many.
pub fn expand(parts: &[Part]) -> Option<Vec<Word<'_>>> {
    let word: Word = parts
        .iter()
        .map(|part| match part {
            Part::Text { text, quoted: false, .. } => Piece::Bare(text.clone()),
            _ => Piece::Part(part),
        })
        .collect();
    let count = |sign| word.iter().map(|piece| piece.bare().matches(sign).count()).sum::<usize>();
    if count("{") == 0 || count("}") == 0 || count(",") + count("..") == 0 {
        return Some(vec![word]);
    }
    let size: usize = word.iter().map(|piece| piece.bare().len() + 1).sum();
    if size > MAX_BYTES || count("{") > MAX_BRACES {
        return None;
    }
    // Each brace and comma becomes a piece of its own.
    let is_sign = |byte: &u8| b"{,}".contains(byte);
    let mut pieces = Vec::new();
    for piece in word {
        let runs =
            piece.bare().as_bytes().chunk_by(|left, right| !is_sign(left) && !is_sign(right));
        pieces.extend(runs.map(|run| Piece::Bare(String::from_utf8_lossy(run).into())));
        pieces.extend(matches!(piece, Piece::Part(_)).then_some(piece));
    }
    Some(words(&pieces)?.into_iter().map(joined).collect())
}

fn joined(pieces: Word<'_>) -> Word<'_> {
    let mut word = Vec::new();
    for piece in pieces {
        match (word.last_mut(), piece) {
            (Some(Piece::Bare(text)), Piece::Bare(more)) => text.push_str(&more),
            (_, piece) => word.push(piece),
        }
    }
    word
}

fn words<'a>(pieces: &[Piece<'a>]) -> Option<Vec<Word<'a>>> {
    for (open, _) in pieces.iter().enumerate().filter(|(_, piece)| piece.bare() == "{") {
        let before = pieces.get(..open)?;
        let Some((items, after)) = items(pieces.get(open + 1..)?) else { continue };
        let choices = match *items {
            [[only]] if only.bare().contains("..") => sequence(only.bare())?,
            // Where Bash closes `{a},b}` is a matter of its own.
            [_] if after.iter().any(|piece| piece.bare() == "}") => return None,
            [only] if only.iter().any(|piece| piece.bare().contains("..")) => return None,
            [_] => continue,
            _ => items.into_iter().map(words).collect::<Option<Vec<_>>>()?.concat(),
        };
        let endings = words(after)?;
        let mut all = Vec::new();
        let mut size = 0;
        for choice in &choices {
            for ending in &endings {
                let word = [before, choice, ending].concat();
                size += word.iter().map(|piece| 1 + piece.bare().len() / 64).sum::<usize>() + 1;
                if size > MAX_PIECES {
                    return None;
                }
                all.push(word);
            }
        }
        return Some(all);
    }
    Some(vec![pieces.to_vec()])
}

/// The items between commas up to the closing brace, and the pieces after it.
fn items<'p, 'a>(pieces: &'p [Piece<'a>]) -> Option<(Vec<&'p [Piece<'a>]>, &'p [Piece<'a>])> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (at, piece) in pieces.iter().enumerate() {
        match (piece.bare(), depth) {
            ("{", _) => depth += 1,
            ("}", 1..) => depth -= 1,
            (sign @ ("," | "}"), 0) => {
                items.push(pieces.get(start..at)?);
                start = at + 1;
                if sign == "}" {
                    return Some((items, pieces.get(start..)?));
                }
            }
            _ => {}
        }
    }
    None
}

fn sequence(text: &str) -> Option<Vec<Word<'static>>> {
    let (first, last) = text.split_once("..")?;
    let word = |text: String| vec![Piece::Bare(text)];
    if let (Ok(from), Ok(to)) = (first.parse::<u32>(), last.parse::<u32>()) {
        let is_padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
        let width = if is_padded { first.len().max(last.len()) } else { 0 };
        return Some(match to.checked_sub(from) {
            Some(..256) => (from..=to).map(|number| word(format!("{number:0width$}"))).collect(),
            _ => vec![vec![Piece::Part(&ANY_NUMBER)]; 2],
        });
    }
    let letters = first.parse::<char>().ok()?..=last.parse::<char>().ok()?;
    (!letters.is_empty() && letters.clone().all(|c| c.is_ascii_alphabetic()))
        .then(|| letters.map(|letter| word(letter.into())).collect())
}
