//! Lists, pipelines, conditions, loops and functions.

use std::{mem, rc::Rc, sync::Arc};

use super::output::{echoed_text, printer};
use super::state::{Elements, Outcome, State, States, unknown};
use super::{Function, Input, Shell};
use crate::shell::syntax::{Node, Simple};
use crate::shell::{
    Fault, Reach,
    text::{Gap, Text},
};

const STEP_COST: usize = 48;
const MAX_FUNCTIONS: usize = 128;

impl Shell<'_> {
    fn node(&mut self, node: &Node, states: States) -> Outcome {
        if !self.spend(STEP_COST) {
            return Outcome::default();
        }
        // Code that cannot be reached is judged all the same, in the latest state, and leads nowhere.
        if states.iter().next().is_none() {
            self.subshell(node, Rc::clone(&self.latest).into());
            return Outcome::default();
        }
        let outcome = match node {
            Node::Simple(simple) => {
                self.in_each(&states, |shell, state| shell.simple(simple, state))
            }
            Node::Lines(lines) => lines.iter().fold(Outcome::either(states), |outcome, line| {
                let states = outcome.all().with(&mem::take(&mut self.abandoned));
                self.node(line, states)
            }),
            Node::Sequence(nodes) => nodes
                .iter()
                .fold(Outcome::either(states), |outcome, node| self.node(node, outcome.all())),
            Node::Chain(first, links) => self.chain(first, links, states),
            Node::Not(inner) => {
                let Outcome { succeeded, failed } = self.node(inner, states);
                Outcome { succeeded: failed, failed: succeeded }
            }
            Node::Pipeline(stages) => self.pipeline(stages, states),
            Node::Subshell(inner) => {
                self.subshell(inner, states.clone());
                Outcome::either(states)
            }
            Node::If(arms, otherwise) => self.branch(arms, otherwise, states),
            Node::Loop(condition, body) => self.repeat(states, |shell, states| {
                let tested = shell.node(condition, states).all();
                shell.node(body, tested.clone()).all().with(&tested)
            }),
            Node::For(head, body) => {
                self.in_each(&states, |shell, state| shell.for_loop(head, body, state))
            }
            Node::Case(head, arms) => self.case(head, arms, &states),
            Node::Function(name, body) => self.define(name, body, states),
            Node::Redirected(redirects, inner) => self.in_each(&states, |shell, state| {
                shell.redirected(redirects, state, |shell, state| shell.node(inner, state.into()))
            }),
        };
        if !self.traps.is_empty() {
            self.trapped_in.add(&outcome.succeeded);
            self.trapped_in.add(&outcome.failed);
        }
        outcome
    }

    fn in_each(
        &mut self,
        states: &States,
        mut follow: impl FnMut(&mut Self, Rc<State>) -> Outcome,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        for state in states.iter() {
            // Comparing and copying states takes time too.
            let names = state.variables.len()
                + state.functions.len()
                + state.made.len()
                + state.marks.len();
            self.spend(8 * names + state.folder.outline().len());
            self.latest = Rc::clone(state);
            let outer_has_default = mem::take(&mut self.has_default);
            outcome.add(&follow(self, Rc::clone(state)));
            // A variable that is not known may be empty, so its default is judged too.
            if self.has_default && !self.takes_defaults {
                self.takes_defaults = true;
                outcome.add(&follow(self, Rc::clone(state)));
                self.takes_defaults = false;
                self.printed = None;
            }
            self.has_default = outer_has_default;
        }
        outcome
    }

    /// Follows a node whose changes to the shell's state end with it.
    pub(super) fn subshell(&mut self, node: &Node, states: States) -> States {
        let flow = (mem::take(&mut self.jumps), mem::take(&mut self.abandoned));
        let traps = (mem::take(&mut self.traps), mem::take(&mut self.trapped_in));
        let ends = self.node(node, states).all();
        let trapped_in = mem::take(&mut self.trapped_in);
        for code in mem::take(&mut self.traps) {
            self.code(&code, trapped_in.clone());
        }
        (self.jumps, self.abandoned) = flow;
        (self.traps, self.trapped_in) = traps;
        ends
    }

    fn chain(&mut self, first: &Node, links: &[(bool, Node)], states: States) -> Outcome {
        let mut outcome = self.node(first, states);
        for (on_success, node) in links {
            let states =
                mem::take(if *on_success { &mut outcome.succeeded } else { &mut outcome.failed });
            outcome.add(&self.node(node, states));
        }
        outcome
    }

    /// Follows a node as a subshell. Gives the states that it ends in, and what it prints.
    pub(super) fn captured(&mut self, node: &Node, states: &States) -> (States, Input) {
        let simple = printer(node).filter(|simple| {
            let name = simple.words.first().and_then(|word| word.bare());
            name.is_some_and(|name| states.iter().all(|state| !state.functions.contains_key(name)))
        });
        let ends = self.subshell(node, states.clone());
        let listing = self.printed.take().filter(|_| states.only().is_some());
        let output = simple.and_then(|simple| {
            self.note_echoed_words(simple);
            listing.map(Input::Names).or_else(|| Some(Input::Text(Rc::new(echoed_text(simple)?))))
        });
        (ends, output.unwrap_or(Input::Piped))
    }

    fn pipeline(&mut self, stages: &[Node], states: States) -> Outcome {
        let input = self.input.clone();
        let mut ends = States::default();
        for stage in stages {
            (ends, self.input) = self.captured(stage, &states);
        }
        if let Input::Names(listing) = mem::replace(&mut self.input, input) {
            self.printed = Some(listing);
        }
        // zsh runs the last stage in the current shell. One state is easier to follow than two.
        let both = states.clone().with(&ends);
        let stays = |state: &Rc<State>| ends.iter().all(|end| end.folder == state.folder);
        Outcome::either(if states.only().is_some_and(stays) { both.merged() } else { both })
    }

    fn branch(&mut self, arms: &[(Node, Node)], otherwise: &Node, mut states: States) -> Outcome {
        let mut outcome = Outcome::default();
        for (condition, body) in arms {
            let tested = self.node(condition, states);
            outcome.add(&self.node(body, tested.succeeded));
            states = tested.failed;
        }
        outcome.add(&self.node(otherwise, states));
        outcome
    }

    fn case(&mut self, head: &Simple, arms: &[(Node, bool)], states: &States) -> Outcome {
        let mut entering = self.in_each(states, |shell, state| shell.simple(head, state)).all();
        let mut leaving = entering.clone();
        for (body, falls_through) in arms {
            let after = self.node(body, entering.clone()).all();
            leaving.add(&after);
            if *falls_through {
                entering.add(&after);
            }
        }
        Outcome::either(leaving)
    }

    /// Follows any number of rounds. What a round changes is unknown in the next, so they soon agree.
    pub(super) fn repeat(
        &mut self,
        mut states: States,
        mut round: impl FnMut(&mut Self, States) -> States,
    ) -> Outcome {
        loop {
            let after = round(self, states.clone()).with(&self.jumps);
            let widened = states.clone().with(&after).merged();
            if states.includes(&after) || states.includes(&widened) || self.fault.is_some() {
                return Outcome::either(states);
            }
            states = widened;
        }
    }

    fn for_loop(&mut self, head: &Simple, body: &Node, mut state: Rc<State>) -> Outcome {
        let Some((variable, list)) = head.words.split_first() else { return Outcome::default() };
        let values = match list.split_first() {
            Some((_in, words)) => self.fields(words, &mut state),
            None => self.variable("@", &state).to_vec(),
        };
        let name = variable.start();
        let mut states = States::from(state);
        for value in values {
            let is_single = value.is_known();
            let value: Elements =
                Rc::new([if value.is(Gap::Any) { value.not_empty() } else { value }]);
            self.check_assignment(name, &value, &Text::default());
            let round = |shell: &mut Self, states: States| {
                shell.node(body, states.changed(|state| state.set(name, Rc::clone(&value)))).all()
            };
            states = if is_single {
                round(self, states).with(&self.jumps)
            } else {
                self.repeat(states, round).all()
            };
        }
        Outcome::either(states)
    }

    fn define(&mut self, name: &str, body: &Arc<Node>, states: States) -> Outcome {
        let known = self.functions.iter().position(|function| Arc::ptr_eq(&function.body, body));
        let index = known.unwrap_or(self.functions.len());
        if index == MAX_FUNCTIONS {
            self.stop(Fault::TooMuch);
        } else if known.is_none() {
            self.functions.push(Function {
                body: Arc::clone(body),
                defined_in: states.clone(),
                is_called: false,
            });
        }
        if name == "command_not_found_handle" {
            self.unclear(Reach::Anything, name, "runs in place of other programs");
        }
        Outcome::either(
            states.changed(|state| drop(state.functions.insert(name.into(), vec![Some(index)]))),
        )
    }

    pub(super) fn call(
        &mut self,
        index: usize,
        arguments: Elements,
        mut state: Rc<State>,
    ) -> Outcome {
        if self.calls.contains(&index) {
            self.unclear(Reach::Anything, "a function", "calls itself");
            return Outcome::either(state);
        }
        let Some(function) = self.functions.get_mut(index) else { return Outcome::default() };
        function.is_called = true;
        let body = Arc::clone(&function.body);
        let caller = Rc::clone(&state);
        Rc::make_mut(&mut state).set("@", arguments);
        let jumps = mem::take(&mut self.jumps);
        self.calls.push(index);
        let after = self.nested(|shell| shell.node(&body, state.into())).all();
        self.calls.pop();
        let after = after.with(&mem::replace(&mut self.jumps, jumps));
        Outcome::either(after.changed(|state| {
            // Any variable that it changed may have been local.
            for (name, elements) in &mut state.variables {
                if caller.variables.get(name) != Some(elements) {
                    *elements = unknown();
                }
            }
            state.set("@", caller.variables.get("@").cloned().unwrap_or_else(unknown));
        }))
    }

    /// A shell that lives on may call them later.
    pub(super) fn uncalled_functions(&mut self) {
        let mut index = 0;
        while let Some(function) = self.functions.get(index) {
            if !function.is_called {
                self.in_each(&function.defined_in.clone(), |shell, state| {
                    shell.call(index, unknown(), state)
                });
            }
            index += 1;
        }
    }
}
