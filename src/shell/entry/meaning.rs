//! A command without its spelling: the subcommand, each option under one name, and the other words.

use std::collections::BTreeSet;

use super::{Caught, is_word};
use crate::shell::programs::{MAX_LETTERS, Switch, table, usual_name};
use crate::shell::text::{Gap, Text, is_among};

/// The commands whose first operand is a subcommand. So are all of `gh`'s but `gh api`.
const GROUPS: &str = "git,git stash,git remote,git worktree,git submodule,git reflog,npm,pnpm,yarn,bun,\
    cargo,go,go mod,docker,docker compose,podman,kubectl,helm,gh,terraform,tofu,uv,pip,poetry,brew,apt,\
    apt-get";

/// Other names for a subcommand: the program, the usual name, and the others.
const ALIASES: [(&str, &str, &str); 9] = [
    ("npm,pnpm,bun", "install", "i in"),
    ("npm", "install", "add"),
    ("npm,pnpm", "uninstall", "remove rm r un"),
    ("npm", "publish", "pub pu publ publi publis"),
    ("npm", "run", "run-script"),
    ("npm,pnpm", "test", "t tst"),
    ("git", "add", "stage"),
    ("git stash", "push", "save"),
    ("helm", "uninstall", "delete del un"),
];

/// Subcommands after which the next word may mean what it does without them.
const FILLERS: [(&str, &str); 4] = [
    ("docker", "container image"),
    ("pnpm", "recursive m run"),
    ("yarn", "npm global workspace workspaces foreach run"),
    ("bun", "run"),
];

/// A command, the spellings of one of its options, and the options that they stand for. The empty
/// command stands for nearly every program.
const SYNONYMS: [(&str, &str, &str); 24] = [
    ("git commit", "-n", "--no-verify"),
    ("git commit", "-a", "--all"),
    ("git commit", "-m", "--message"),
    ("git push", "-d", "--delete"),
    ("git push", "-n", "--dry-run"),
    ("git push", "-u", "--set-upstream"),
    ("git push", "--mirror", "--mirror --force --delete"),
    ("git branch", "-d", "--delete"),
    ("git branch", "-D", "--delete --force"),
    ("git branch", "-m", "--move"),
    ("git branch", "-M", "--move --force"),
    ("git tag", "-d", "--delete"),
    ("git add", "-A", "--all"),
    ("git rebase", "-i", "--interactive"),
    ("git switch", "--discard-changes", "--force"),
    ("curl", "-k", "--insecure"),
    ("curl", "-X", "--request"),
    ("npm install", "-g", "--global"),
    ("rm", "-R", "--recursive"),
    ("cp", "-R", "--recursive"),
    ("chmod", "-R", "--recursive"),
    ("chown", "-R", "--recursive"),
    ("", "-f", "--force"),
    ("", "-r", "--recursive"),
];

/// The options of Git's that take the next word, or the rest of theirs, for a value.
const GIT_VALUES: [(&str, &str); 4] = [
    ("git", "-C -c --git-dir --work-tree --namespace --config-env --attr-source"),
    ("git commit", "-m -F -C -c -t --message --file --author --date"),
    ("git stash", "-m --message"),
    ("git push", "-o --push-option"),
];

/// Programs whose options have one dash and a whole word.
const WHOLE_WORDS: &str = "find go ffmpeg terraform tofu java gcc clang openssl";

#[derive(Default)]
pub(super) struct Meaning {
    /// Each way to take the words, since an unknown option may or may not take a value.
    readings: Vec<Reading>,
}

#[derive(Clone, Default)]
struct Reading {
    /// The program and its subcommands, with blanks between them.
    command: String,
    options: BTreeSet<String>,
    /// The operands and the options' values, in order.
    words: Vec<Text>,
    /// An unknown word stands where a subcommand does.
    is_open: bool,
    may_have_any_option: bool,
}

const MAX_READINGS: usize = 16;

/// `git-push` and `docker-compose` are subcommands under another name.
pub(super) fn split_program(name: &str) -> (&str, Option<&str>) {
    match name.split_once('-') {
        Some((program @ ("git" | "docker"), subcommand)) => (program, Some(subcommand)),
        _ => (name, None),
    }
}

/// Git's arguments from the subcommand on.
pub(super) fn git_subcommand(mut arguments: &[Text]) -> &[Text] {
    while let [first, rest @ ..] = arguments
        && let Some(option) = first.known().filter(|option| option.starts_with('-'))
    {
        arguments = rest.get(usize::from(takes_value("git", option))..).unwrap_or_default();
    }
    arguments
}

fn takes_value(command: &str, option: &str) -> bool {
    if command.starts_with("git") {
        return GIT_VALUES
            .iter()
            .any(|(name, options)| *name == command && is_among(option, options));
    }
    table::find(command).is_some_and(|program| {
        let is_letter = !program.has(Switch::Whole) && !option.starts_with("--");
        let name = if is_letter { option.trim_start_matches('-') } else { option };
        program.option(|listed| listed == name).is_some_and(|(_, _, ending)| ending == "=")
    })
}

impl Meaning {
    pub fn of(words: &[Text]) -> Self {
        let mut meaning = Self::default();
        let Some((path, arguments)) = words.split_first() else { return meaning };
        let name = usual_name(path.outline());
        let (program, subcommand) = split_program(&name);
        let mut reading = Reading { command: program.to_owned(), ..Reading::default() };
        subcommand.into_iter().for_each(|name| reading.operand(&name.into()));
        let mut open = vec![(reading, arguments)];
        while let Some((mut reading, mut rest)) = open.pop() {
            while let [word, after @ ..] = rest {
                rest = after;
                let text = word.outline();
                let may_take_value = if text == "--" && !reading.awaits_subcommand() {
                    rest.iter().for_each(|word| reading.operand(word));
                    rest = &[];
                    false
                } else if text.len() > 1 && text.starts_with('-') {
                    reading.option(word, &mut rest)
                } else {
                    reading.may_have_any_option |= word.starts_with(Gap::Any);
                    let is_filler = |(name, words): &(&str, &str)| {
                        *name == reading.command && is_among(text, words)
                    };
                    let has_next = rest.iter().any(|next| !next.outline().starts_with(['-', '*']));
                    if has_next && FILLERS.iter().any(is_filler) {
                        // The name of a workspace comes between.
                        let after = rest.get(usize::from(text == "workspace")..);
                        meaning.fork(&mut open, reading.clone(), after.unwrap_or_default());
                    }
                    reading.operand(word);
                    false
                };
                if let [value, after @ ..] = rest
                    && may_take_value
                    && reading.awaits_subcommand()
                    && !value.outline().starts_with('-')
                {
                    let mut other = reading.clone();
                    other.words.push(value.clone());
                    meaning.fork(&mut open, other, after);
                }
            }
            meaning.readings.push(reading);
        }
        meaning
    }

    /// Adds a reading to finish. Past the limit, it may go on in any way.
    fn fork<'a>(
        &self,
        open: &mut Vec<(Reading, &'a [Text])>,
        mut other: Reading,
        rest: &'a [Text],
    ) {
        let count = open.len() + self.readings.len();
        other.is_open |= count == MAX_READINGS;
        if count <= MAX_READINGS {
            let rest = if other.is_open { &[] } else { rest };
            open.push((other, rest));
        }
    }

    pub fn is_case_of(&self, entry: &Self) -> Option<Caught> {
        let pairs = self
            .readings
            .iter()
            .flat_map(|ours| entry.readings.iter().map(move |theirs| (ours, theirs)));
        pairs.filter_map(|(ours, theirs)| ours.is_case_of(theirs)).min()
    }
}

impl Reading {
    fn awaits_subcommand(&self) -> bool {
        let is_of_gh = self
            .command
            .strip_prefix("gh ")
            .is_some_and(|rest| rest != "api" && !rest.contains(' '));
        !self.is_open && (GROUPS.split(',').any(|group| group == self.command) || is_of_gh)
    }

    fn operand(&mut self, word: &Text) {
        let text = word.outline();
        if self.command == "git push" {
            // A refspec can force or delete, and names the branch that it changes last.
            self.options.extend(text.starts_with('+').then(|| "--force".to_owned()));
            self.options.extend(text.starts_with(':').then(|| "--delete".to_owned()));
            let branch = text.trim_start_matches('+').rsplit(':').next().unwrap_or(text);
            let branch = branch.trim_start_matches("refs/heads/");
            self.words.push(word.after(text.len() - branch.len()));
        } else if !self.awaits_subcommand() {
            self.words.push(word.clone());
        } else if !word.is_known() {
            self.is_open = true;
        } else if !text.starts_with('+') {
            let alias = ALIASES.iter().find(|(names, _, others)| {
                names.split(',').any(|name| name == self.command) && is_among(text, others)
            });
            self.command = format!(
                "{} {}",
                self.command,
                alias.map_or(text, |(_, usual, _)| usual).to_lowercase()
            );
        }
    }

    /// Reads one word of options, and tells whether it may take the next word for a value.
    fn option(&mut self, word: &Text, rest: &mut &[Text]) -> bool {
        let text = word.outline();
        let name = text.split('=').next().unwrap_or(text);
        self.may_have_any_option |= !word.slice(0, name.len()).is_known();
        let program = self.command.split(' ').next().unwrap_or_default();
        let is_whole = text.starts_with("--") || is_among(program, WHOLE_WORDS);
        let mut last = name.to_owned();
        let mut end = text.len().min(name.len() + 1);
        if is_whole {
            self.options.insert(last.clone());
        } else {
            for (at, letter) in text.char_indices().skip(1) {
                if !letter.is_ascii_alphanumeric() && letter != '#' {
                    break;
                }
                last = format!("-{letter}");
                end = at + 1;
                self.options.insert(last.clone());
                // These take a value only if it is attached, as in `-uno`.
                let takes_rest = self.command == "git commit" && matches!(letter, 'u' | 'S');
                if takes_rest || (at < MAX_LETTERS && takes_value(&self.command, &last)) {
                    break;
                }
            }
        }
        if end < text.len() {
            self.words.push(word.after(end + usize::from(text.get(end..=end) == Some("="))));
            return false;
        }
        if let [value, after @ ..] = *rest
            && takes_value(&self.command, &last)
        {
            self.words.push(value.clone());
            *rest = after;
            return false;
        }
        self.command != "git"
    }

    /// The options under their usual names, going by the synonyms of `command`.
    fn options<'a>(&'a self, command: &'a str) -> impl Iterator<Item = &'a str> {
        self.options.iter().flat_map(move |option| {
            let synonym = SYNONYMS.iter().find(|(name, spelling, _)| {
                (name.is_empty() || *name == command) && spelling == option
            });
            synonym.map_or(option.as_str(), |(_, _, usual)| usual).split(' ')
        })
    }

    fn is_case_of(&self, entry: &Self) -> Option<Caught> {
        let mut caught = Caught::Surely;
        // A bare `git stash` pushes.
        let command = if self.command == "git stash" && !self.is_open {
            "git stash push"
        } else {
            &self.command
        };
        let mut subcommands = command.split(' ').skip(1);
        for wanted in entry.command.split(' ').skip(1) {
            match subcommands.next() {
                Some(found) if is_word(wanted, found) => {}
                None if wanted == "*" => {}
                None if self.is_open => return Some(Caught::Perhaps),
                _ => return None,
            }
        }
        for wanted in entry.options(&self.command) {
            // A long option may be cut short, but not so that it becomes another.
            let is_short_for = |given: &str| {
                let rest = wanted
                    .strip_prefix(given)
                    .filter(|_| given.starts_with("--") && given.len() > 2);
                rest.is_some_and(|rest| !rest.starts_with('-')) && given != "--all"
            };
            let is_wanted = |given: &str| match wanted.strip_suffix('*') {
                Some(start) => given.starts_with(start),
                None => given == wanted || is_short_for(given),
            };
            if !self.options(&self.command).any(is_wanted) {
                if !self.may_have_any_option {
                    return None;
                }
                caught = Caught::Perhaps;
            }
        }
        let mut words = self.words.as_slice();
        for wanted in entry.words.iter().map(Text::outline).filter(|wanted| *wanted != "*") {
            let found = words
                .iter()
                .position(|word| word.known().is_some_and(|word| is_word(wanted, word)));
            let may_be = |word: &Text| {
                !word.has_only(&[Gap::Number]) && wanted.starts_with(word.known_start())
            };
            if found.is_none() {
                if !words.first().is_some_and(may_be) {
                    return None;
                }
                caught = Caught::Perhaps;
            }
            words = words.get(found.unwrap_or(0) + 1..).unwrap_or_default();
        }
        Some(caught)
    }
}
