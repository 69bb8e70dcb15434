//! A simple command, and the entries of `allow`, `ask`, `deny` and `trust` lists that it matches.

mod meaning;

use std::cell::OnceCell;
use std::fmt::{self, Display};
use std::sync::Arc;

use super::programs::usual_name;
use super::redact::open_words;
use super::text::{Text, base_name, is_among, outlines};
use crate::text::Quoted;
use meaning::{Meaning, git_subcommand};

/// A simple command, after expansion.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    /// The program, then its arguments.
    pub(super) words: Arc<[Text]>,
    /// Started by a launcher such as `npx`, so an `allow` entry for the launcher covers it.
    pub launched: bool,
    pub(super) folder: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caught {
    Surely,
    /// An argument that is not known could complete the entry.
    Perhaps,
}

impl Invocation {
    pub(super) fn new(words: &[Text]) -> Self {
        Self { words: words.into(), launched: false, folder: None }
    }

    /// A program that is really being started, so every word is known.
    pub fn of(words: &[&str]) -> Self {
        Self::new(&words.iter().map(|word| Text::from(*word)).collect::<Vec<_>>())
    }

    /// The folder that the program starts in, if it is known. It is written as an effect's path is.
    pub fn folder(&self) -> Option<&str> {
        self.folder.as_deref()
    }

    /// Whether an `allow` or `trust` list covers it.
    pub fn is_covered_by(&self, list: &[impl AsRef<str>]) -> bool {
        let entries = || list.iter().map(AsRef::as_ref);
        entries().any(|entry| self.starts_as(entry))
            && exceptions(list).all(|exception| self.caught(exception, &OnceCell::new()).is_none())
    }

    /// The entry of an `ask` or `deny` list that catches it, a sure one first.
    pub fn caught_by<'a, E: AsRef<str>>(&self, list: &'a [E]) -> Option<(&'a E, Caught)> {
        // An exception lifts only the entries that it is a case of.
        let lifts = |exception: &str, entry: &str| {
            let case = Self::new(&words_of(exception));
            case.caught(entry, &OnceCell::new()).is_some() && self.is_excepted_by(&case.words)
        };
        let meaning = OnceCell::new();
        let caught =
            list.iter().filter_map(|entry| Some((entry, self.caught(entry.as_ref(), &meaning)?)));
        caught
            .filter(|(entry, _)| {
                !exceptions(list).any(|exception| lifts(exception, entry.as_ref()))
            })
            .min_by_key(|(_, caught)| *caught)
    }

    /// Whether the entry is the start of the command. Git's own options are passed over.
    fn starts_as(&self, entry: &str) -> bool {
        let Some((program, arguments)) = self.words.split_first() else { return false };
        if !entry.ends_with('*')
            && !entry.trim_start_matches(['"', '\'']).starts_with(program.outline())
        {
            return false;
        }
        let wanted = words_of(entry);
        let subcommand = if program == "git" { git_subcommand(arguments) } else { arguments };
        [arguments, subcommand].iter().any(|arguments| {
            let mut words = [program].into_iter().chain(*arguments);
            wanted.iter().enumerate().all(|(index, word)| {
                match word.outline().strip_suffix('*').filter(|_| index + 1 == wanted.len()) {
                    Some(start) => words.next().map_or("", Text::known_start).starts_with(start),
                    None => words.next() == Some(word),
                }
            })
        })
    }

    /// An exception's options may stand anywhere, as long as nothing could make them mean less.
    fn is_excepted_by(&self, exception: &[Text]) -> bool {
        let is_option = |word: &&Text| word.outline().starts_with('-');
        let (options, start): (Vec<_>, Vec<_>) = exception.iter().partition(is_option);
        let is_given = |option: &&Text| {
            self.words.windows(2).any(|pair| {
                matches!(pair, [before, word] if word == *option && (!is_option(&before) || options.contains(&before)))
            })
        };
        let may_undo = |word: &Text| {
            !options.contains(&word)
                && (!word.is_known() || word == "--" || word.outline().starts_with("--no-"))
        };
        let has_more_targets = self.has_targets_beyond(&start, &options);
        let starts_as = |words: Vec<&Text>| {
            let entry = shlex::try_join(words.into_iter().map(Text::outline)).unwrap_or_default();
            self.starts_as(&entry) || self.without_scope().starts_as(&entry)
        };
        (starts_as(start) || starts_as(exception.iter().collect()))
            && !has_more_targets
            && options.iter().all(is_given)
            && (options.is_empty() || !self.words.iter().any(may_undo))
    }

    /// Whether an exception names what to push or delete, and the command may take more.
    fn has_targets_beyond(&self, start: &[&Text], options: &[&Text]) -> bool {
        const HARMLESS: &str = "-f -n -q -r -u -v -- --dry-run --force --force-with-lease \
            --no-verify --quiet --set-upstream --verbose";
        let arguments = self.words.get(1..).unwrap_or_default();
        let (targets, arguments) = match start {
            [git, push, targets @ ..] if *git == "git" && *push == "push" && targets.len() > 1 => {
                (targets, git_subcommand(arguments).get(1..).unwrap_or_default())
            }
            [rm, paths @ ..] if *rm == "rm" => (paths, arguments),
            _ => return false,
        };
        let is_covered = |word: &Text| {
            let Some(text) = word.known() else { return false };
            // `feat*` stands for neither `feat:main` nor `feat/../src`.
            let stays = !(text.contains(':') || text.contains("..") || text.starts_with('-'));
            targets.iter().any(|named| *named == word || (stays && is_word(named.outline(), text)))
                || options.contains(&word)
                || is_among(text, HARMLESS)
        };
        !targets.is_empty() && !arguments.iter().all(is_covered)
    }

    /// The command without the namespace and context that come before kubectl's subcommand.
    fn without_scope(&self) -> Self {
        let is_scope = |option: &str| is_among(option, "-n --namespace --context");
        let mut words = self.words.to_vec();
        let known = words.iter().take_while(|word| word.is_known()).count();
        let outlines = outlines(&self.words);
        let Some(["kubectl", arguments @ ..]) = outlines.get(..known) else { return self.clone() };
        let mut rest = arguments;
        loop {
            rest = match rest {
                [option, _, rest @ ..] if is_scope(option) => rest,
                [option, rest @ ..] if option.split('=').next().is_some_and(is_scope) => rest,
                _ => break,
            };
        }
        words.drain(1..known - rest.len());
        Self::new(&words)
    }

    /// Whether the command is a case of the entry, however it is spelled.
    fn caught(&self, entry: &str, meaning: &OnceCell<Meaning>) -> Option<Caught> {
        let listed = entry.split_whitespace().next()?.trim_matches(['"', '\'']);
        let program = self.words.first()?.outline();
        if listed.starts_with('!') {
            return None;
        }
        // `docker-compose` is also `docker compose`.
        let names = [base_name(program), &usual_name(program)].map(str::to_ascii_lowercase);
        let listed = base_name(listed).to_ascii_lowercase();
        let family = |name: &str| meaning::split_program(name).0.to_owned();
        if !names.iter().any(|name| is_word(&family(&listed), &family(name))) {
            return None;
        }
        meaning.get_or_init(|| Meaning::of(&self.words)).is_case_of(&Meaning::of(&words_of(entry)))
    }
}

fn exceptions(list: &[impl AsRef<str>]) -> impl Iterator<Item = &str> {
    list.iter().filter_map(|entry| entry.as_ref().strip_prefix('!')).map(str::trim_start)
}

/// Whether `word` is the one that an entry wants, where a final `*` stands for any ending.
fn is_word(wanted: &str, word: &str) -> bool {
    let (wanted, word) = match wanted.strip_suffix('*') {
        Some(start) => (start, word.get(..start.len()).unwrap_or(word)),
        None => (wanted, word),
    };
    word.eq_ignore_ascii_case(wanted)
}

/// The entry of an `ask` or `deny` list that inline code may run, going by its words.
pub fn mentioned_in<'a, E: AsRef<str>>(code: &str, list: &'a [E]) -> Option<&'a E> {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    // Options have too many spellings to look for.
    let is_mentioned = |wanted: &Text| {
        let wanted = wanted.outline();
        let pieces =
            wanted.trim_end_matches('*').split(is_separator).filter(|piece| !piece.is_empty());
        wanted.starts_with('-')
            || pieces.into_iter().all(|piece| {
                let piece = if wanted.ends_with('*') { &format!("{piece}*") } else { piece };
                code.split(is_separator).any(|word| is_word(piece, word))
            })
    };
    list.iter().find(|entry| {
        !entry.as_ref().starts_with('!') && words_of(entry.as_ref()).iter().all(is_mentioned)
    })
}

/// Only the first words are shown, since later ones may be a file's content.
impl Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_name = |word: &&Text| {
            let text = word.outline();
            text.len() < 40 && !text.contains(|c: char| c.is_whitespace() || c == '=' || c == '@')
        };
        let count = 1 + self
            .words
            .iter()
            .take(open_words(&self.words))
            .skip(1)
            .take(3)
            .take_while(is_name)
            .count();
        let shown = Text::joined(self.words.iter().take(count), " ");
        Quoted(shown.plus(if count < self.words.len() { " …" } else { "" }).outline()).fmt(f)
    }
}

/// An entry's words. Quotes group them, as in a command.
fn words_of(entry: &str) -> Vec<Text> {
    match shlex::split(entry).filter(|_| entry.contains(['"', '\''])) {
        Some(words) => words.into_iter().map(Text::from).collect(),
        None => entry.split_whitespace().map(Text::from).collect(),
    }
}
