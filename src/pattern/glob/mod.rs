//! Gitignore rules, matched without regard to letter case.

mod regex;
mod rule;
mod sieve;
mod syntax;

use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use rule::Rule;
use sieve::Sieve;
pub use syntax::GlobError;

/// Only contrived rules on a contrived path come near it.
const MAX_STEPS: usize = 20_000_000;

/// The lines of an ignore file, or a list in the same syntax.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    /// Last line first, since the last line that matches decides.
    rules: Vec<Rule>,
    /// One for each run of [`Sieve::RULES`] rules.
    sieves: Vec<Sieve>,
}

impl Globs {
    /// Lines that can match nothing are skipped, as git skips them.
    pub fn new(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let parse = |(index, line): (usize, _)| syntax::parse(AsRef::as_ref(&line), index).ok();
        let mut rules: Vec<Rule> = lines.into_iter().enumerate().filter_map(parse).collect();
        rules.reverse();
        let sieves = rules.chunks(Sieve::RULES).map(Sieve::new).collect();
        Self { rules, sieves }
    }

    /// Says why `line` would silently miss what it seems to name. Blanks and comments are errors too.
    pub fn check(line: &str) -> Result<(), GlobError> {
        syntax::check(line)
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// The index of the line that excludes the workspace-relative `path` or a folder above it.
    ///
    /// If matching is too costly, the path counts as excluded by the line that was being tried.
    pub fn matching(&self, path: &str, is_folder: bool) -> Option<usize> {
        if self.is_empty() {
            return None;
        }
        if path.is_ascii() {
            return self.search(path, is_folder);
        }
        // A rule and a path may spell one accented letter in different ways.
        let forms = [path.to_owned(), path.nfc().collect(), path.nfd().collect()];
        forms.iter().find_map(|form| self.search(&fold_text(form), is_folder))
    }

    /// Whether some path under `folder` could be excluded.
    pub fn may_match_below(&self, folder: &str) -> bool {
        !folder.is_ascii() && !self.is_empty()
            || self.rules.iter().any(|rule| !rule.is_negated && rule.may_match_below(folder))
    }

    fn search(&self, path: &str, is_folder: bool) -> Option<usize> {
        let mut possible = SmallVec::<u64, 8>::new();
        self.sieves.iter().for_each(|sieve| possible.push(sieve.for_path(path.as_bytes())));
        let (mut steps_left, mut start) = (MAX_STEPS, 0);
        for end in memchr::memchr_iter(b'/', path.as_bytes()).chain([path.len()]) {
            let name = path.as_bytes().get(start..end).unwrap_or_default();
            let is_folder = is_folder || end < path.len();
            'entry: for (block, (sieve, &rules)) in self.sieves.iter().zip(&possible).enumerate() {
                let candidates =
                    sieve.for_name(rules, name, is_folder).filter(|_| !name.is_empty());
                for rule in
                    candidates.filter_map(|index| self.rules.get(block * Sieve::RULES + index))
                {
                    let (folders, name) = path.split_at(end).0.split_at(start);
                    match rule.matches(folders, name, &mut steps_left) {
                        Ok(false) => {}
                        Ok(true) if rule.is_negated => break 'entry,
                        Ok(true) | Err(_) => return Some(rule.line),
                    }
                }
            }
            start = end + 1;
        }
        None
    }
}

/// The one form that a letter shares with its other cases.
fn fold(c: char) -> char {
    match c {
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        // The Turkish dotless i is a letter of its own.
        'ı' => c,
        _ => only(upper(c).to_lowercase()).unwrap_or(c),
    }
}

fn upper(c: char) -> char {
    only(c.to_uppercase()).unwrap_or(c)
}

fn only(mut chars: impl ExactSizeIterator<Item = char>) -> Option<char> {
    if chars.len() == 1 { chars.next() } else { None }
}

fn fold_text(text: &str) -> String {
    text.chars().map(fold).collect()
}
