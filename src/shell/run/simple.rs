//! One simple command: its assignments, words and redirects.

use std::rc::Rc;

use super::state::{Outcome, State};
use super::variables::DECLARERS;
use super::{Input, Shell};
use crate::call::Access;
use crate::shell::Reach;
use crate::shell::syntax::{Operator, Part, Redirect, RedirectKind, Simple};
use crate::shell::text::{Text, is_among};

/// The option and the variable of a test such as `[ -n "$name" ]`, which tells if it is empty.
fn tested_variable(simple: &Simple) -> Option<(&str, &str)> {
    let (option, operand) = match (&*simple.words, &*simple.tests) {
        ([], [option, operand]) => (option, operand),
        ([test, option, operand, ..], [])
            if simple.words.len() < 5 && matches!(test.bare(), Some("[" | "test")) =>
        {
            (option, operand)
        }
        _ => return None,
    };
    let [Part::Variable { name, operator: Operator::None, quoted, .. }] = &*operand.parts else {
        return None;
    };
    let option = option.bare().filter(|option| is_among(option, "-n -z -d -e"))?;
    (*quoted || simple.words.is_empty()).then_some((option, name))
}

/// Whether it is another way to source a file, such as `eval "$(cat .env)"`.
fn loads_settings(simple: &Simple, state: &State) -> bool {
    let [program, settings, command @ ..] = &*simple.words else { return false };
    match (program.bare().filter(|name| !state.functions.contains_key(*name)), &*settings.parts) {
        (Some("eval"), [Part::Substitution { .. }]) => true,
        (Some("source" | "."), [Part::Process(_)]) => true,
        // Without a command, it prints them.
        (Some("env"), [Part::Substitution { .. }]) => !command.is_empty(),
        _ => false,
    }
}

impl Shell<'_> {
    pub(super) fn simple(&mut self, simple: &Simple, state: Rc<State>) -> Outcome {
        let mut outcome = self.words_and_redirects(simple, state);
        if let Some((option, name)) = tested_variable(simple) {
            let states = if option == "-z" { &mut outcome.failed } else { &mut outcome.succeeded };
            for state in std::mem::take(states).iter() {
                let mut state = Rc::clone(state);
                self.learn_not_empty(name, &mut state);
                states.add(&state.into());
            }
        }
        outcome
    }

    fn words_and_redirects(&mut self, simple: &Simple, mut state: Rc<State>) -> Outcome {
        let tests: Vec<_> =
            simple.tests.iter().map(|test| self.text(&test.parts, &mut state)).collect();
        tests.iter().for_each(|test| self.check_subscript(test));
        for test in tests.windows(3) {
            if let [left, sign, right] = test
                && is_among(sign.outline(), "-eq -ne -lt -le -gt -ge")
            {
                self.calculate(&Text::joined([left, right], " "), &mut state);
            }
        }
        if let Some((program, operands)) = simple.words.split_first()
            && let Some(program) = program.bare().filter(|name| is_among(name, DECLARERS))
            && simple.assignments.is_empty()
            && !state.functions.contains_key(program)
        {
            return self.redirected(&simple.redirects, state, |shell, state| {
                shell.declare(program, operands, state)
            });
        }
        let readings = self.readings(&simple.words, loads_settings(simple, &state), &mut state);
        if readings.iter().all(Vec::is_empty) {
            simple.assignments.iter().for_each(|word| self.assign(word, &mut state));
            return self.redirected(&simple.redirects, state, |_, state| Outcome::either(state));
        }
        self.redirected(&simple.redirects, state, |shell, mut state| {
            let before = Rc::clone(&state);
            for word in &simple.assignments {
                shell.assign(word, &mut state);
                shell.passes_on(word.assigned().unwrap_or_default());
            }
            let mut outcome = Outcome::default();
            for words in &readings {
                outcome.add(&shell.command(words, Rc::clone(&state)));
            }
            if readings.len() > 1 {
                shell.printed = None;
            }
            if simple.assignments.is_empty() {
                return outcome;
            }
            // Assignments before a program last only as long as it does.
            let restore = |state: &mut State| {
                for name in simple.assignments.iter().filter_map(|word| word.assigned()) {
                    if before.variables.contains_key(name) {
                        state.forget(name);
                    } else {
                        state.variables.remove(name);
                    }
                }
            };
            Outcome {
                succeeded: outcome.succeeded.changed(restore),
                failed: outcome.failed.changed(restore),
            }
        })
    }

    /// Follows a function, a builtin or a program, whichever the first word names.
    pub(super) fn command(&mut self, words: &[Text], state: Rc<State>) -> Outcome {
        let Some(bodies) = words.first().and_then(|name| state.functions.get(name.known()?)) else {
            return self.builtin_or_program(words, state);
        };
        let mut outcome = Outcome::default();
        for body in bodies {
            let state = Rc::clone(&state);
            outcome.add(&match body {
                Some(index) => self.call(*index, words.iter().skip(1).cloned().collect(), state),
                None => self.builtin_or_program(words, state),
            });
        }
        outcome
    }

    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        mut state: Rc<State>,
        follow: impl FnOnce(&mut Self, Rc<State>) -> Outcome,
    ) -> Outcome {
        if redirects.is_empty() {
            return follow(self, state);
        }
        self.is_sourcing &= redirects.iter().all(Redirect::leaves_output);
        let input = self.input.clone();
        let mut may_fail = false;
        for redirect in redirects {
            may_fail |= self.redirect(redirect, &mut state);
        }
        let mut outcome = follow(self, Rc::clone(&state));
        if may_fail {
            outcome.failed.add(&state.into());
        }
        self.input = input;
        outcome
    }

    /// Reports a redirect's effects, and tells whether it may fail and so keep its command from running.
    fn redirect(&mut self, redirect: &Redirect, state: &mut Rc<State>) -> bool {
        let Redirect { descriptor, kind, .. } = *redirect;
        let target = redirect.target();
        if kind == RedirectKind::Text {
            let text = self.text(&target.parts, state);
            if descriptor == 0 {
                self.input = Input::Text(Rc::new(text));
            }
            return false;
        }
        let targets = self.fields(std::slice::from_ref(target), state);
        if descriptor == 0 {
            let listing =
                self.printed.take().filter(|_| matches!(*target.parts, [Part::Process(_)]));
            self.input = listing.map_or(Input::Other, Input::Names);
        }
        let mut may_fail = targets.len() != 1;
        for target in &targets {
            let example = target.example().filter(|_| kind == RedirectKind::Duplicate);
            let source = example.as_deref().map(|source| source.trim_end_matches('-'));
            let copied = source.filter(|source| source.chars().all(|c| c.is_ascii_digit()));
            let is_input = match copied {
                Some("" | "1" | "2") => false,
                Some(source) => self.holds_input || source.trim_matches('0').is_empty(),
                None => kind == RedirectKind::Read,
            };
            self.holds_input |= is_input && descriptor > 2;
            // A write to /dev/stdout would open that file again, for writing.
            if is_input && matches!(descriptor, 1 | 2) {
                let does = "is opened for reading in place of an output";
                self.unclear(Reach::Edits, target.outline(), does);
            }
            if matches!(kind, RedirectKind::Read | RedirectKind::ReadWrite) {
                self.file(&state.folder, Access::Read, target);
            }
            if kind != RedirectKind::Read && copied.is_none() {
                self.file(&state.folder, Access::Write, target);
            }
            may_fail |= target != "/dev/null" && !matches!(copied, Some("1" | "2"));
        }
        may_fail
    }
}
