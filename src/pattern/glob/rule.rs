//! One gitignore rule, and whether it names an entry.

use regex_syntax::hir::ClassUnicode;

use crate::pattern::TooCostly;

#[derive(Clone, Debug)]
pub struct Rule {
    pub line: usize,
    pub is_negated: bool,
    pub only_folders: bool,
    /// The folders above the entry, or nothing if it may be at any depth.
    pub parents: Option<Vec<Piece<Name>>>,
    pub name: Name,
}

pub type Name = Vec<Piece<Letter>>;

/// Part of a pattern over letters, or over the names in a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece<T> {
    One(T),
    /// `*` among letters, `**` among names.
    AnyNumber,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Letter {
    /// Case-folded.
    Exactly(char),
    Any,
    Class {
        members: Box<ClassUnicode>,
        is_negated: bool,
    },
}

impl Rule {
    /// `folders` is the path above the entry called `name`.
    pub fn matches(
        &self,
        folders: &str,
        name: &str,
        steps_left: &mut usize,
    ) -> Result<bool, TooCostly> {
        if !name_matches(&self.name, name, steps_left)? {
            return Ok(false);
        }
        let Some(parents) = &self.parents else { return Ok(true) };
        let folders = folders.split_terminator('/');
        wildcard(parents, folders, steps_left, |glob, folder, steps_left| {
            name_matches(glob, folder, steps_left)
        })
    }

    /// Whether it could name `folder`, something under it, or a folder above it.
    pub fn may_match_below(&self, folder: &str) -> bool {
        let Some(parents) = &self.parents else { return true };
        let mut steps_left = super::MAX_STEPS;
        let mut fits = |glob, name| name_matches(glob, name, &mut steps_left) != Ok(false);
        let mut names = folder.split_terminator('/');
        for piece in parents {
            let (Piece::One(glob), Some(name)) = (piece, names.next()) else { return true };
            if !fits(glob, name) {
                return false;
            }
        }
        names.next().is_none_or(|name| fits(&self.name, name))
    }
}

fn name_matches(glob: &Name, name: &str, steps_left: &mut usize) -> Result<bool, TooCostly> {
    wildcard(glob, name.chars(), steps_left, |letter, c, _| {
        Ok(letter.matches(c.to_ascii_lowercase()))
    })
}

impl Letter {
    fn matches(&self, folded: char) -> bool {
        match self {
            Self::Exactly(letter) => *letter == folded,
            Self::Any => true,
            Self::Class { members, is_negated } => {
                let holds = |c| crate::pattern::regex::units::contains(members, c);
                (holds(folded) || holds(super::upper(folded))) != *is_negated
            }
        }
    }
}

/// Matches all of `items`. Only the latest wildcard is ever widened, so the cost is at worst quadratic.
fn wildcard<T, I: Iterator + Clone>(
    mut pieces: &[Piece<T>],
    mut items: I,
    steps_left: &mut usize,
    fits: impl Fn(&T, I::Item, &mut usize) -> Result<bool, TooCostly>,
) -> Result<bool, TooCostly> {
    let mut latest_wildcard = None;
    loop {
        *steps_left = steps_left.checked_sub(1).ok_or(TooCostly)?;
        match pieces {
            [Piece::AnyNumber] => return Ok(true),
            [Piece::AnyNumber, rest @ ..] => {
                pieces = rest;
                latest_wildcard = Some((rest, items.clone()));
                continue;
            }
            [Piece::One(piece), rest @ ..] => {
                let Some(item) = items.next() else { return Ok(false) };
                if fits(piece, item, steps_left)? {
                    pieces = rest;
                    continue;
                }
            }
            [] if items.next().is_none() => return Ok(true),
            [] => {}
        }
        let Some((rest, unread)) = &mut latest_wildcard else { return Ok(false) };
        unread.next();
        (pieces, items) = (rest, unread.clone());
    }
}
