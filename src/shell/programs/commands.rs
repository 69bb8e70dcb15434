//! The operands that are commands of their own.

use std::{mem, rc::Rc};

use super::{Role, Run, opaque, table};
use crate::shell::run::{Input, State};
use crate::shell::text::{Gap, Text, outlines};
use crate::shell::{Effect, Invocation, Reach};

const MAX_CANDIDATES: usize = 32;

impl Run<'_, '_> {
    /// The state that a command started by this program sees.
    pub fn moved(&self) -> Rc<State> {
        if self.folder == self.state.folder {
            return Rc::clone(self.state);
        }
        Rc::new(State { folder: self.folder.clone(), ..State::clone(self.state) })
    }

    /// The words from each place where a subcommand or program may stand, given that an unknown
    /// option before it may or may not take a value.
    pub(super) fn candidates<'w>(&self, words: &'w [Text]) -> Vec<&'w [Text]> {
        let mut candidates = Vec::new();
        let mut is_doubtful = self.arguments.is_doubtful;
        for (index, word) in words.iter().map(Text::outline).enumerate() {
            if word.starts_with('-') {
                is_doubtful = !word.contains('=');
                continue;
            }
            candidates.extend(words.get(index..));
            if !mem::take(&mut is_doubtful) || candidates.len() == MAX_CANDIDATES {
                break;
            }
        }
        candidates
    }

    /// Follows the row of the subcommand, and tells whether it has one.
    pub(super) fn subcommand(&mut self) -> bool {
        let operands = self.arguments.operands.clone();
        for (word, rest) in self.candidates(&operands).into_iter().filter_map(<[_]>::split_first) {
            let name = format!("{} {word}", self.name);
            if let Some(program) = table::find(&name) {
                let state = self.moved();
                self.shell.row(&name, program, rest, &state);
                return true;
            }
            if !word.is_known() && !word.outline().starts_with('+') {
                self.unclear(
                    Reach::Code,
                    "has a subcommand that is only known once the command runs",
                );
            }
        }
        false
    }

    /// Runs a file that the program looks for by itself.
    pub(super) fn load(&mut self, file: &str) {
        if self.folder.is_known() {
            self.touch(&file.into(), Effect::Load);
        }
    }

    pub(super) fn launch(&mut self, words: &[Text]) {
        if let Some(dash) = words.first().filter(|first| *first == "-") {
            return self.script(dash);
        }
        let state = self.moved();
        for words in self.candidates(words) {
            let invocation = Invocation { launched: true, ..Invocation::new(words) };
            self.shell.nested(|shell| shell.program(invocation, &state));
            // `uv run x.py` and `python -m x` run a file that is named like a program.
            let Some(first) = words.first().and_then(Text::known) else { continue };
            match first {
                _ if first.contains('/') => {}
                _ if self.name == "python" => self.load(&format!("{first}.py")),
                _ if first.contains('.') => self.load(first),
                _ => {}
            }
            if table::find(&table::usual_name(first)).is_some() {
                break;
            }
        }
    }

    pub(super) fn command(&mut self, mut words: &[Text]) {
        let mut state = self.moved();
        while let [first, rest @ ..] = words
            && let Some((name, value)) = first.split_once('=').filter(|(name, _)| name.is_known())
        {
            self.shell.set(name.outline(), Rc::new([value]), &mut state);
            self.shell.passes_on(name.outline());
            words = rest;
        }
        // If an argument of the wrapper is empty, the command starts at another word.
        let values = self.arguments.options.iter().filter_map(|option| option.value.as_ref());
        let may_vanish =
            |word: &Text| word.starts_with(Gap::Inherited) && !word.outline().contains('/');
        if words.first().is_some_and(|first| first.outline().starts_with('-'))
            || values.chain(self.arguments.operands.first()).any(may_vanish)
        {
            return opaque(self);
        }
        self.shell.nested(|shell| shell.program(Invocation::new(words), &state));
    }

    /// Follows a command that gets `item` for each placeholder, or else any number of times at its end.
    pub(super) fn command_for_each(&mut self, item: &Text, placeholder: Option<&str>) {
        let mut words = self.arguments.operands.clone();
        if words.is_empty()
            || !self.shell.spend(words.iter().map(|word| 16 * word.outline().len()).sum())
        {
            return;
        }
        match placeholder {
            Some(placeholder) => {
                words.iter_mut().for_each(|word| *word = word.replace(placeholder, item))
            }
            None => words.extend([item.clone(), item.clone()]),
        }
        let input = mem::take(&mut self.shell.input);
        self.command(&words);
        self.shell.input = input;
        self.shell.printed = None;
    }
}

pub fn xargs(run: &mut Run<'_, '_>) {
    let found_before = run.shell.found.len();
    let item = match run.shell.input.clone() {
        Input::Names(listing) if !run.has("-ad --arg-file --delimiter") => {
            run.shell.any_of(&listing)
        }
        _ => Gap::Any.into(),
    };
    match run.value("-IJi --replace").as_ref().map(Text::known) {
        Some(None) => opaque(run),
        Some(Some("")) => run.command_for_each(&item, Some("{}")),
        placeholder => run.command_for_each(&item, placeholder.flatten()),
    }
    // Only its own command gets these names.
    run.shell.found.truncate(found_before);
}

/// `watch` and the like join their operands, and give them to a shell.
pub fn shell_line(run: &mut Run<'_, '_>) {
    if run.has("-x --exec") {
        return run.operands(&[Role::Command]);
    }
    run.argument(Role::Shell, &Text::joined(&run.arguments.operands, " "));
}

/// `rtk` shortens the output of the program that it names, and has a few commands of its own.
pub fn rtk(run: &mut Run<'_, '_>) {
    let mut words = run.arguments.operands.clone();
    let program = match *outlines(&words) {
        ["err" | "test" | "summary" | "run", ..] => {
            let line = words.iter().skip(1).skip_while(|word| *word == "-c");
            return run.argument(Role::Shell, &Text::joined(line, " "));
        }
        ["proxy", ..] => "env",
        ["read" | "smart" | "json" | "log", ..] => "less",
        ["grep", ..] => "rgrep",
        ["lint", ..] => "eslint",
        _ => return run.command(&words),
    };
    words.splice(..1, [program.into()]);
    run.launch(&words);
}

/// The program of this name. With `-v` it only tells where another is.
pub fn command(run: &mut Run<'_, '_>) {
    if !run.has("-vV") {
        run.operands(&[Role::Command]);
    }
}
