//! A simple command, and the entries of `allow`, `ask`, `deny` and `trust` lists that it matches.

use std::fmt::{self, Display};

use super::usual_name;
use super::value::{self, UNKNOWN, base_name};
use crate::text::Quoted;

/// A simple command, after expansion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    /// The program, then its arguments.
    pub(super) words: Vec<String>,
    /// Started by a launcher such as `npx`, so an `allow` entry for the launcher covers it.
    pub launched: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caught {
    Surely,
    /// An argument that is not known could complete the entry.
    Perhaps,
}

impl Invocation {
    pub(super) fn new(words: &[&str], launched: bool) -> Self {
        Self { words: words.iter().map(|word| (*word).to_owned()).collect(), launched }
    }

    /// A program that is really being started, so every word is known.
    pub fn of(words: &[&str]) -> Self {
        Self::new(words, false)
    }

    /// Whether an `allow` or `trust` list covers it.
    pub fn is_covered_by(&self, list: &[impl AsRef<str>]) -> bool {
        list.iter().any(|entry| is_prefix(entry.as_ref(), &self.words))
    }

    /// The entry of an `ask` or `deny` list that catches it, a sure one first.
    pub fn caught_by<'a, E: AsRef<str>>(&self, list: &'a [E]) -> Option<(&'a E, Caught)> {
        let find =
            |is_wary| list.iter().find(|entry| catches(entry.as_ref(), &self.words, is_wary));
        let sure = find(false).map(|entry| (entry, Caught::Surely));
        sure.or_else(|| Some((find(true)?, Caught::Perhaps)))
    }
}

/// The entry of an `ask` or `deny` list that inline code may run, going by its words.
pub fn mentioned_in<'a, E: AsRef<str>>(code: &str, list: &'a [E]) -> Option<&'a E> {
    list.iter().find(|entry| {
        entry.as_ref() == "*" || words_of(entry.as_ref()).iter().all(|word| code.contains(word))
    })
}

/// Only the first words are shown, since later ones may be a file's content.
impl Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_name = |word: &&String| word.len() < 40 && !word.contains(char::is_whitespace);
        let shown: Vec<_> = self
            .words
            .iter()
            .take(1)
            .chain(self.words.iter().skip(1).take(3).take_while(is_name))
            .map(|word| value::shown(word))
            .collect();
        write!(
            f,
            "{}",
            Quoted(&(shown.join(" ") + if shown.len() < self.words.len() { " …" } else { "" }))
        )
    }
}

/// An entry's words. Quotes group them, as in a command.
fn words_of(entry: &str) -> Vec<String> {
    shlex::split(entry)
        .filter(|_| entry.contains(['"', '\'']))
        .unwrap_or_else(|| entry.split_whitespace().map(str::to_owned).collect())
}

fn is_prefix(entry: &str, words: &[String]) -> bool {
    entry == "*"
        || (words.first().is_some_and(|program| {
            entry.starts_with(program.as_str()) || entry.starts_with(['"', '\''])
        }) && words.starts_with(&words_of(entry)))
}

/// Whether the command has the entry's program, in any folder, and then its words in order.
/// If `is_wary`, an argument that is not known counts for any word that could take effect there.
fn catches(entry: &str, words: &[String], is_wary: bool) -> bool {
    let Some((program, arguments)) = words.split_first() else { return false };
    let listed = entry.split_whitespace().next().unwrap_or_default().trim_matches(['"', '\'']);
    let is_named = |name: &str| name.eq_ignore_ascii_case(base_name(listed));
    if entry != "*" && !is_named(base_name(program)) && !is_named(&usual_name(program)) {
        return false;
    }
    let mut rest = arguments.iter();
    words_of(entry).iter().skip(1).all(|wanted| {
        if wanted.starts_with('-') {
            // Options mean the same in any order.
            return has_option(arguments, wanted)
                || (is_wary && arguments.iter().any(|word| word.starts_with(UNKNOWN)));
        }
        // Past the first operand, a word can no longer be the subcommand.
        let (mut is_open, mut follows_option) = (is_wary, false);
        rest.any(|word| {
            let is_option = word.starts_with('-');
            let may_be = is_open && !is_option && !value::is_nearly_known(word);
            is_open &= is_option || follows_option;
            follows_option = is_option;
            may_be || word.eq_ignore_ascii_case(wanted)
        })
    })
}

/// Options that have these two spellings in nearly every program.
const SYNONYMS: [(char, &str); 2] = [('f', "--force"), ('r', "--recursive")];

/// Whether an option is there: whole, as `--option=value`, or as letters that may be combined.
fn has_option(arguments: &[String], option: &str) -> bool {
    let is_whole = |word: &String| {
        [word, word.split('=').next().unwrap_or(word)]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(option))
    };
    let is_given = |letter: char| {
        arguments
            .iter()
            .flat_map(|word| letters(word))
            .any(|found| found.eq_ignore_ascii_case(&letter))
    };
    arguments.iter().any(is_whole)
        || (letters(option).next().is_some() && letters(option).all(is_given))
}

/// The letters of `-rf`. A longer word, such as `-delete`, is an option's name.
fn letters(word: &str) -> impl Iterator<Item = char> {
    let are_letters =
        |letters: &&str| letters.len() <= 4 && letters.chars().all(|c| c.is_ascii_alphabetic());
    let synonym = SYNONYMS.into_iter().find(|(_, long)| *long == word).map(|(letter, _)| letter);
    word.strip_prefix('-').filter(are_letters).unwrap_or_default().chars().chain(synonym)
}
