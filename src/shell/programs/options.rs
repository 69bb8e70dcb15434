//! Sorts a program's arguments into options and operands, as getopt would.
//!
//! A list of options has blanks between its entries. `-abc` stands for three options, unless the
//! program has [`Switch::Whole`]. An entry ends in `=` if it takes a value, in `==` if it takes two,
//! and in `?` if it takes one only when it is attached.

use std::slice::Iter;

use super::table::{Program, Role, Switch};
use crate::shell::text::{Gap, Text};

/// A longer run of letters is not read to its end, and counts as an unknown option.
pub const MAX_LETTERS: usize = 64;

/// An option that the table lists, as it was given.
#[derive(Clone)]
pub struct Given {
    /// A letter without its dash, or else the whole name.
    pub name: &'static str,
    pub role: Role,
    pub value: Option<Text>,
    pub follows_operand: bool,
}

#[derive(Default)]
pub struct Arguments {
    pub options: Vec<Given>,
    pub operands: Vec<Text>,
    /// The options that are not listed or are abbreviated, and the words that could be any option.
    pub unknown: Vec<Text>,
    /// The first operand directly follows an unknown option, and so may be its value.
    pub is_doubtful: bool,
    /// How many operands come before `--` or a [`Role::Rest`], if there is one.
    pub before_dashes: Option<usize>,
}

/// A listed option: its name, its role, and how the entry ends.
type Listed = (&'static str, Role, &'static str);

impl Program {
    /// Each option in a list, with how its entry ends.
    pub fn spellings<'a>(
        &self,
        list: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let is_whole = self.has(Switch::Whole);
        list.split_ascii_whitespace().flat_map(move |entry| {
            let (names, ending) = entry.split_at(entry.trim_end_matches(['=', '?']).len());
            let letters =
                names.strip_prefix('-').filter(|rest| !is_whole && !rest.starts_with('-'));
            let names = letters.unwrap_or(names).split_inclusive(move |_| letters.is_some());
            names.map(move |name| (name, ending))
        })
    }

    pub fn option(&self, matches: impl Fn(&str) -> bool) -> Option<Listed> {
        self.roles.iter().copied().chain([(Role::Text, self.options)]).find_map(|(role, list)| {
            let (name, ending) = self.spellings(list).find(|(name, _)| matches(name))?;
            Some((name, role, ending))
        })
    }
}

impl Arguments {
    pub fn parse(program: &Program, words: &[Text]) -> Self {
        let mut parsed = Self::default();
        let mut rest = words.iter();
        let mut follows_unknown = false;
        while let Some(word) = rest.next() {
            let text = word.outline();
            if text == "--" {
                parsed.before_dashes = Some(parsed.operands.len());
                parsed.operands.extend(rest.by_ref().cloned());
            } else if text.len() > 1 && text.starts_with('-') {
                let is_known = parsed.option(program, word, &mut rest);
                follows_unknown = !is_known && !text.contains('=');
                parsed.unknown.extend((!is_known).then(|| word.clone()));
            } else {
                parsed.unknown.extend(word.starts_with(Gap::Any).then(|| word.clone()));
                if parsed.operands.is_empty() {
                    parsed.is_doubtful = follows_unknown || text.starts_with('+');
                }
                parsed.operands.push(word.clone());
                if program.ends_options_early() {
                    parsed.operands.extend(rest.by_ref().cloned());
                }
            }
        }
        parsed
    }

    /// Reads one word of options, and tells whether the table lists them as they are spelled.
    fn option(&mut self, program: &Program, word: &Text, rest: &mut Iter<'_, Text>) -> bool {
        let text = word.outline();
        let is_whole = program.has(Switch::Whole);
        if !is_whole && !text.starts_with("--") {
            return self.letters(program, word, rest);
        }
        let name = text.split('=').next().unwrap_or(text);
        let value = (name != text).then(|| word.after(name.len() + 1));
        if let Some(listed) = program.option(|listed| listed == name) {
            return self.take(listed, value, rest);
        }
        if !is_whole {
            // It may also be short for an option that is not listed.
            if let Some(listed) = program.option(|listed| listed.starts_with(name)) {
                self.take(listed, value, rest);
            }
            return false;
        }
        // Even where letters are not combined, a value may be attached to one.
        let letter = program.option(|listed| text.get(..2) == Some(listed));
        letter.is_some_and(|listed| listed.2 == "=" && self.take(listed, Some(word.after(2)), rest))
    }

    fn letters(&mut self, program: &Program, word: &Text, rest: &mut Iter<'_, Text>) -> bool {
        let mut is_known = true;
        let mut end = 1;
        for letter in word.outline().split_inclusive(|_| true).skip(1) {
            end += letter.len();
            if end > MAX_LETTERS {
                return false;
            }
            match program.option(|listed| listed == letter) {
                None => is_known = false,
                Some(listed @ (_, _, "")) => is_known &= self.take(listed, None, rest),
                Some(listed) => {
                    let value = Some(word.after(end)).filter(|value| value != "");
                    return self.take(listed, value, rest) && is_known;
                }
            }
        }
        is_known
    }

    fn take(&mut self, listed: Listed, attached: Option<Text>, rest: &mut Iter<'_, Text>) -> bool {
        let (name, role, ending) = listed;
        let value = match ending {
            // Such as `--check=false`.
            "" if attached.is_some() && role == Role::Dry => return false,
            "=" => attached.or_else(|| rest.next().cloned()),
            "==" => rest.nth(1).cloned(),
            _ => attached,
        };
        let is_known = !(ending.is_empty() && value.is_some());
        if role == Role::Rest {
            self.before_dashes = Some(self.operands.len());
            self.operands.extend(value.clone().into_iter().chain(rest.cloned()));
        }
        self.options.push(Given { name, role, value, follows_operand: !self.operands.is_empty() });
        is_known
    }
}
