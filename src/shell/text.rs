//! Text of which only some pieces are known before the command runs.

use std::fmt;

/// Stands for each gap in an outline. The same character in known text is no gap.
const ELLIPSIS: &str = "…";

/// What may fill an unknown piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    /// Anything at all, options included.
    Any,
    /// A number, a date or the like: not an option, and within one component of a path.
    Number,
    /// Text that the command does not choose, such as an inherited variable. Not an option.
    Inherited,
    /// Any one of the files that `find` or the like has listed.
    Found,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Unknown {
    /// Where its ellipsis is in the outline.
    at: usize,
    gap: Gap,
    may_be_empty: bool,
}

/// A word or a value: known text, with unknown pieces in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text {
    outline: String,
    unknowns: Vec<Unknown>,
}

impl Text {
    /// The text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        self.is_known().then_some(&self.outline)
    }

    pub fn is_known(&self) -> bool {
        self.unknowns.is_empty()
    }

    /// The known text with an ellipsis for each unknown piece, to show or to find punctuation in.
    pub fn outline(&self) -> &str {
        &self.outline
    }

    /// Whether every unknown piece is of one of these kinds.
    pub fn has_only(&self, gaps: &[Gap]) -> bool {
        self.unknowns.iter().all(|unknown| gaps.contains(&unknown.gap))
    }

    pub fn has(&self, gap: Gap) -> bool {
        self.unknowns.iter().any(|unknown| unknown.gap == gap)
    }

    pub fn starts_with(&self, gap: Gap) -> bool {
        self.unknowns.first().is_some_and(|unknown| unknown.at == 0 && unknown.gap == gap)
    }

    /// Whether the text is one unknown piece and nothing else.
    pub fn is(&self, gap: Gap) -> bool {
        self.starts_with(gap) && self.outline == ELLIPSIS
    }

    pub fn may_be_empty(&self) -> bool {
        let vanishing = self.unknowns.iter().filter(|unknown| unknown.may_be_empty);
        vanishing.count() * ELLIPSIS.len() == self.outline.len()
    }

    /// The same text, now that it is known not to be empty.
    #[must_use]
    pub fn not_empty(mut self) -> Self {
        self.unknowns.iter_mut().for_each(|unknown| unknown.may_be_empty = false);
        self
    }

    /// The known pieces, before, between and after the unknown ones.
    pub fn known_pieces(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        let ends = self.unknowns.iter().map(|unknown| unknown.at).chain([self.outline.len()]);
        ends.filter_map(move |end| {
            let piece = self.outline.get(start..end);
            start = end + ELLIPSIS.len();
            piece
        })
    }

    /// The text before the first unknown piece.
    pub fn known_start(&self) -> &str {
        self.known_pieces().next().unwrap_or_default()
    }

    /// The text with `filler` for each unknown piece.
    pub fn filled(&self, filler: &str) -> String {
        self.known_pieces().collect::<Vec<_>>().join(filler)
    }

    /// One value that the text may have, if it is known but for numbers.
    pub fn example(&self) -> Option<String> {
        self.has_only(&[Gap::Number]).then(|| self.filled("0"))
    }

    /// Whether arithmetic on this text runs no code that the command chose.
    pub fn is_number(&self) -> bool {
        self.has_only(&[Gap::Number, Gap::Inherited])
            && self.filled("").chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | ' '))
    }

    pub fn push(&mut self, other: &Self) {
        let start = self.outline.len();
        let moved = |unknown: &Unknown| Unknown { at: start + unknown.at, ..*unknown };
        self.unknowns.extend(other.unknowns.iter().map(moved));
        self.outline.push_str(&other.outline);
    }

    /// The text with a known ending added.
    #[must_use]
    pub fn plus(mut self, ending: &str) -> Self {
        self.outline.push_str(ending);
        self
    }

    /// The text between two positions of the outline.
    #[must_use]
    pub fn slice(&self, start: usize, end: usize) -> Self {
        let first = self.unknowns.partition_point(|unknown| unknown.at < start);
        let inside = self.unknowns.iter().skip(first).take_while(|unknown| unknown.at < end);
        Self {
            outline: self.outline.get(start..end).unwrap_or_default().to_owned(),
            unknowns: inside
                .map(|unknown| Unknown { at: unknown.at - start, ..*unknown })
                .collect(),
        }
    }

    /// What follows the first `length` bytes of the outline.
    #[must_use]
    pub fn after(&self, length: usize) -> Self {
        self.slice(length, self.outline.len())
    }

    pub fn split_once(&self, separator: char) -> Option<(Self, Self)> {
        let at = self.outline.find(separator)?;
        Some((self.slice(0, at), self.after(at + separator.len_utf8())))
    }

    /// Splits at ASCII characters.
    pub fn split<'a>(&'a self, separators: &'a [char]) -> impl Iterator<Item = Self> + 'a {
        let mut start = 0;
        self.outline.split(separators).map(move |piece| {
            let text = self.slice(start, start + piece.len());
            start += piece.len() + 1;
            text
        })
    }

    #[must_use]
    pub fn replace(&self, placeholder: &str, value: &Self) -> Self {
        let mut replaced = Self::default();
        let mut start = 0;
        for (at, _) in self.outline.match_indices(placeholder) {
            replaced.push(&self.slice(start, at));
            replaced.push(value);
            start = at + placeholder.len();
        }
        replaced.push(&self.after(start));
        replaced
    }

    pub fn joined<'a>(texts: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, text) in texts.into_iter().enumerate() {
            joined.outline.push_str(if index > 0 { separator } else { "" });
            joined.push(text);
        }
        joined
    }

    /// `path` as seen from this folder. The empty folder is where the command starts.
    #[must_use]
    pub fn join(&self, path: &Self) -> Self {
        match &*self.outline {
            _ if path.outline.starts_with('/') => path.clone(),
            // The shell has had its chance to expand this tilde.
            "" if path.outline.starts_with('~') => Self::from(".").join(path),
            "" => path.clone(),
            folder => Self::joined([&self.slice(0, folder.trim_end_matches('/').len()), path], "/"),
        }
    }
}

impl From<Gap> for Text {
    fn from(gap: Gap) -> Self {
        let may_be_empty = matches!(gap, Gap::Any | Gap::Inherited);
        Self { outline: ELLIPSIS.to_owned(), unknowns: vec![Unknown { at: 0, gap, may_be_empty }] }
    }
}

impl From<String> for Text {
    fn from(outline: String) -> Self {
        Self { outline, unknowns: Vec::new() }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl PartialEq<str> for Text {
    fn eq(&self, other: &str) -> bool {
        self.known() == Some(other)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.outline)
    }
}

/// The outline of each word, to match against known words.
pub fn outlines(words: &[Text]) -> Vec<&str> {
    words.iter().map(Text::outline).collect()
}

/// Whether `word` is in a list that has blanks between its words.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The last component of a path.
pub fn base_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// Splits off the variable's name that `text` starts with, which may be empty.
pub fn split_name(text: &str) -> (&str, &str) {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return ("", text);
    }
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}
