//! The operands that are commands of their own.

use std::{borrow::Cow, rc::Rc};

use super::model::{Role, Switch};
use super::{REWRITES, Run, table};
use crate::shell::run::{Input, World};
use crate::shell::value::{INHERITED, UNKNOWN, is_known};

impl Run<'_, '_> {
    /// The state that a command started by this program sees.
    pub(super) fn moved(&self) -> Rc<World> {
        match &self.folder {
            Cow::Borrowed(_) => Rc::clone(self.world),
            Cow::Owned(folder) => {
                Rc::new(World { folder: folder.clone(), ..World::clone(self.world) })
            }
        }
    }

    /// The places in `words` where a subcommand or program may stand, given that an unlisted
    /// option before it may or may not take a value.
    fn candidates(&self, words: &[&str]) -> Vec<usize> {
        let mut places = Vec::new();
        let mut is_doubtful = !self.arguments.doubtful.is_empty();
        for (index, word) in words.iter().enumerate().take(32) {
            if word.starts_with('-') {
                is_doubtful = !word.contains('=');
                continue;
            }
            places.push(index);
            if !std::mem::take(&mut is_doubtful) {
                break;
            }
        }
        places
    }

    pub(super) fn subcommand(&mut self, words: &[&str]) -> bool {
        for place in self.candidates(words) {
            let Some([word, rest @ ..]) = words.get(place..) else { continue };
            let name = [self.name, word].join(" ");
            if let Some(program) = table::find(&name) {
                let world = self.moved();
                self.shell.row(&name, program, rest, &world);
                return true;
            }
            if self.has(Switch::RunsOperand) {
                self.argument(Role::Test, word);
            }
            if self.has(Switch::Rewrites) && !self.arguments.is_dry() {
                self.shell.unclear(&name, REWRITES);
            } else if !is_known(word) && !word.starts_with('+') {
                self.unclear("has a subcommand that is only known once the command runs");
            }
        }
        false
    }

    pub(super) fn launch(&mut self, words: &[&str]) {
        if let ["-", ..] = words {
            return self.argument(Role::Script, "-");
        }
        let world = self.moved();
        for words in self.candidates(words).into_iter().filter_map(|place| words.get(place..)) {
            self.shell.nested(|shell| shell.program(words, &world, true));
            // `uv run x.py` and `python -m x` run a file that is named like a program.
            let Some(first) = words.first() else { continue };
            match first {
                _ if first.contains('/') || !is_known(first) => {}
                _ if self.name == "python" => self.load(&format!("{first}.py")),
                _ if first.contains('.') => self.load(first),
                _ => {}
            }
            if table::find(&table::usual_name(first)).is_some() {
                break;
            }
        }
    }

    pub(super) fn command(&mut self, mut words: &[&str]) {
        let mut world = self.moved();
        while let [first, rest @ ..] = words
            && let Some((name, value)) = first.split_once('=').filter(|(name, _)| is_known(name))
        {
            self.shell.set(name, Rc::new([value.to_owned()]), &mut world);
            words = rest;
        }
        // If an argument of the wrapper is empty, the command starts at another word.
        let mut own = self
            .arguments
            .values
            .iter()
            .map(|(_, value)| value)
            .chain(self.arguments.operands.first());
        if words.first().is_some_and(|first| first.starts_with('-'))
            || own.any(|word| word.starts_with(INHERITED) && !word.contains('/'))
        {
            return self.unclear("is used in a way that cannot be followed");
        }
        if !self.has(Switch::TakesInput) {
            return self.shell.nested(|shell| shell.program(words, &world, false));
        }
        let input = std::mem::take(&mut self.shell.input);
        let item = match &input {
            Input::Names(listing) if !self.has(Switch::Unfiltered) => self.shell.find_in(listing),
            _ => UNKNOWN,
        }
        .to_string();
        let words: Vec<String> = match self.arguments.value(Role::Placeholder) {
            Some(placeholder) if !is_known(placeholder) => vec![item],
            Some(placeholder) => words
                .iter()
                .map(|word| {
                    word.replace(if placeholder.is_empty() { "{}" } else { placeholder }, &item)
                })
                .collect(),
            None => {
                words.iter().map(|word| (*word).to_owned()).chain([item.clone(), item]).collect()
            }
        };
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        self.shell.nested(|shell| shell.program(&words, &world, false));
        (self.shell.input, self.shell.printed) = (input, None);
    }
}
