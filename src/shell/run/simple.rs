//! One simple command: its assignments, words and redirects.

use std::rc::Rc;

use super::world::{Outcome, World};
use super::{Input, Shell};
use crate::call::Access;
use crate::shell::Effect;
use crate::shell::syntax::{Part, Redirect, RedirectKind, Simple};
use crate::shell::value::NUMBER;

impl Shell<'_> {
    pub(super) fn simple(&mut self, simple: &Simple, mut world: Rc<World>) -> Outcome {
        let tests: Vec<_> =
            simple.tests.iter().map(|test| self.text(&test.parts, &mut world)).collect();
        tests.iter().for_each(|test| self.check_subscript(test));
        for test in tests.windows(3) {
            if let [left, sign, right] = test
                && matches!(&**sign, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge")
            {
                self.calculate(&format!("{left} {right}"), &mut world);
            }
        }
        if let Some((program, operands)) = simple.words.split_first()
            && let Some(program @ ("export" | "local" | "declare" | "typeset" | "readonly")) =
                program.bare()
            && simple.assignments.is_empty()
            && !world.functions.contains_key(program)
        {
            return self.redirected(&simple.redirects, world, |shell, world| {
                shell.declare(program, operands, world)
            });
        }
        let words = self.fields(&simple.words, &mut world);
        if words.is_empty() {
            simple.assignments.iter().for_each(|word| self.assign(word, &mut world));
            return self.redirected(&simple.redirects, world, |_, world| Outcome::either(world));
        }
        self.redirected(&simple.redirects, world, |shell, mut world| {
            let before = Rc::clone(&world);
            simple.assignments.iter().for_each(|word| shell.assign(word, &mut world));
            let outcome = shell.command(words, world);
            if simple.assignments.is_empty() {
                return outcome;
            }
            // Assignments before a program last only as long as it does.
            let restore = |world: &mut World| {
                for name in simple.assignments.iter().filter_map(|word| word.assigned()) {
                    match before.variables.contains_key(name) {
                        true => world.forget(name),
                        false => drop(world.variables.remove(name)),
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
    fn command(&mut self, words: Vec<String>, world: Rc<World>) -> Outcome {
        let Some(bodies) = words.first().and_then(|name| world.functions.get(name.as_str())) else {
            return self.builtin_or_program(&words, world);
        };
        let mut outcome = Outcome::default();
        for body in bodies {
            outcome.add(&match body {
                Some(index) => {
                    self.call(*index, words.iter().skip(1).cloned().collect(), Rc::clone(&world))
                }
                None => self.builtin_or_program(&words, Rc::clone(&world)),
            });
        }
        outcome
    }

    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        mut world: Rc<World>,
        follow: impl FnOnce(&mut Self, Rc<World>) -> Outcome,
    ) -> Outcome {
        if redirects.is_empty() {
            return follow(self, world);
        }
        let input = self.input.clone();
        let mut may_fail = false;
        for redirect in redirects {
            may_fail |= self.redirect(redirect, &mut world);
        }
        let mut outcome = follow(self, Rc::clone(&world));
        if may_fail {
            outcome.failed.add(&world.into());
        }
        self.input = input;
        outcome
    }

    /// Reports a redirect's effects, and tells whether it may fail and so keep its command from running.
    fn redirect(&mut self, redirect: &Redirect, world: &mut Rc<World>) -> bool {
        let Redirect { descriptor, kind, target } = redirect;
        if *kind == RedirectKind::Text {
            let text = self.text(&target.parts, world);
            if *descriptor == 0 {
                self.input = Input::Text(text.into());
            }
            return false;
        }
        let targets = self.fields(std::slice::from_ref(target), world);
        if *descriptor == 0 {
            let listing =
                self.printed.take().filter(|_| matches!(*target.parts, [Part::Process(_)]));
            self.input = listing.map_or(Input::Other, Input::Names);
        }
        for target in &targets {
            let source = target.trim_end_matches('-');
            let is_copy = *kind == RedirectKind::Duplicate
                && source.chars().all(|c| c.is_ascii_digit() || c == NUMBER);
            let is_input = match is_copy {
                true => {
                    !matches!(source, "" | "1" | "2")
                        && (self.holds_input || source.trim_matches('0').is_empty())
                }
                false => *kind == RedirectKind::Read,
            };
            self.holds_input |= is_input && *descriptor > 2;
            // A write to /dev/stdout would open that file again, for writing.
            if is_input && matches!(descriptor, 1 | 2) {
                self.unclear(target, "is opened for reading in place of an output");
            }
            if matches!(kind, RedirectKind::Read | RedirectKind::ReadWrite) {
                self.touch(&world.folder, target, |path| Effect::File(Access::Read, path));
            }
            if *kind != RedirectKind::Read && !is_copy {
                self.touch(&world.folder, target, |path| Effect::File(Access::Write, path));
            }
        }
        !matches!(&*targets, [target] if target == "/dev/null" || (*kind == RedirectKind::Duplicate && matches!(&**target, "1" | "2")))
    }
}
