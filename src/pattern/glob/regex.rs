//! Rules as plain regexes, for proofs.

use regex_syntax::hir::{Hir, Look};

use super::Globs;
use super::rule::{Letter, Name, Piece, Rule};
use crate::pattern::regex::formula::{anything, one_of, repeat};
use crate::pattern::regex::units;

impl Globs {
    /// For each rule, highest precedence first: a regex that matches a path up to the end of each
    /// entry that the rule names, and whether the rule is negated.
    pub(in crate::pattern) fn regexes(&self, is_folder: bool) -> impl Iterator<Item = (Hir, bool)> {
        self.rules.iter().map(move |rule| (regex(rule, is_folder), rule.is_negated))
    }
}

fn regex(rule: &Rule, is_folder: bool) -> Hir {
    let slash = || Hir::literal(*b"/");
    let mut parts = vec![Hir::look(Look::Start)];
    for folder in rule.parents.as_deref().unwrap_or(&[Piece::AnyNumber]) {
        parts.push(match folder {
            Piece::One(folder) => Hir::concat(vec![name(folder), slash()]),
            Piece::AnyNumber => repeat(Hir::concat(vec![anything(), slash()]), 0, Some(1)),
        });
    }
    parts.push(name(&rule.name));
    parts.push(match rule.only_folders && !is_folder {
        true => slash(),
        false => Hir::alternation(vec![slash(), Hir::look(Look::End)]),
    });
    Hir::concat(parts)
}

fn name(name: &Name) -> Hir {
    let pieces = name.iter().map(|piece| match piece {
        Piece::One(one) => letter(one),
        Piece::AnyNumber => repeat(letter(&Letter::Any), 0, None),
    });
    Hir::concat(pieces.collect())
}

fn letter(letter: &Letter) -> Hir {
    let (mut set, is_negated) = match letter {
        Letter::Exactly(c) => (units::set(&[(*c, *c)]), false),
        Letter::Any => (units::set(&[]), true),
        Letter::Class { members, is_negated } => (units::Set::clone(members), *is_negated),
    };
    set.case_fold_simple();
    if is_negated {
        set.negate();
    }
    set.difference(&units::set(&[('/', '/')]));
    one_of(&set)
}
