//! The lists of commands, and what becomes of a command that cannot be seen through.

use std::fmt::{self, Display};

use super::Rights;
use crate::config::Group;
use crate::decision::{Decision, Objection, Reason, Verdict};
use crate::shell::value::{self, UNKNOWN, base_name};
use crate::shell::{Fault, Invocation, usual_name};
use crate::text::Quoted;

impl Rights {
    /// Judges one simple command by the lists. One that `is_read` needs no `allow` entry.
    #[inline]
    pub fn command(&self, invocation: &Invocation, is_read: bool) -> Decision {
        let Some(grant) = self.mode.grant(Group::Command).filter(|_| self.limits(Group::Command))
        else {
            return Ok(());
        };
        let words = &invocation.words;
        let caught = |is_wary| {
            grant.deny.iter().chain(&grant.ask).find(|entry| catches(&entry.value, words, is_wary))
        };
        if !(is_read || invocation.launched) || caught(false).is_some() {
            self.listed(Group::Command, Running(words), |verdict, entry| match verdict {
                Verdict::Allow => is_prefix(entry, words),
                _ => catches(entry, words, false),
            })?;
        }
        caught(true).map_or(Ok(()), |entry| {
            self.unclear(format_args!(
                "it would {}, which may turn out to be {}",
                Running(words),
                Quoted(&entry.value)
            ))
        })
    }

    /// Judges a command that cannot be seen through, for the reason given.
    pub fn unclear(&self, why: impl Display) -> Decision {
        let has_limits = !self.grants(Group::Edit)
            || [Group::Read, Group::Edit, Group::Command].iter().any(|group| self.limits(*group));
        let verdict = self.unclear_setting().unwrap_or(if has_limits {
            Verdict::Ask
        } else {
            Verdict::Allow
        });
        self.object(verdict, why, "Name each program and file plainly, or use the file tools.")
    }

    /// Judges a command that cannot be followed to its end. Bash would still run the start of it.
    pub fn unreadable_command(&self, fault: Fault) -> Decision {
        self.require(Group::Command)?;
        let verdict = self.unclear_setting().unwrap_or(Verdict::Ask).max(Verdict::Ask);
        self.object(verdict, fault, "Send it as plain, valid Bash.")
    }

    fn unclear_setting(&self) -> Option<Verdict> {
        self.mode.grant(Group::Command)?.unclear
    }

    fn object(&self, verdict: Verdict, why: impl Display, advice: &str) -> Decision {
        let outcome = match verdict {
            Verdict::Allow => return Ok(()),
            Verdict::Ask => "needs a person's approval to run",
            Verdict::Deny => "may not run",
        };
        let message = format!(
            "{} {outcome} a command that cannot be checked: {why}. {advice} {}",
            self.subject(),
            self.summary()
        );
        let at = self.mode.grant(Group::Command).map_or(&self.mode.at, |grant| &grant.at);
        Err(Objection::new(verdict, Reason::UnclearCommand, message).by(self.rule(at)))
    }
}

/// Only the first words are shown, since later ones may be a file's content.
struct Running<'a>(&'a [String]);

impl Display for Running<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_name = |word: &&String| word.len() < 40 && !word.contains(char::is_whitespace);
        let shown: Vec<_> = self
            .0
            .iter()
            .take(1)
            .chain(self.0.iter().skip(1).take(3).take_while(is_name))
            .map(|word| value::shown(word))
            .collect();
        write!(
            f,
            "run {}",
            Quoted(&(shown.join(" ") + if shown.len() < self.0.len() { " …" } else { "" }))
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
