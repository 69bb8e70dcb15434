//! Lists, pipelines, conditions, loops and functions.

use std::{mem, rc::Rc, sync::Arc};

use super::output::printer;
use super::world::{Elements, Outcome, World, Worlds, unknown};
use super::{Function, Input, Listing, Shell};
use crate::shell::syntax::{Node, RedirectKind, Simple};
use crate::shell::value::is_known;

const STEP_COST: usize = 48;
const MAX_FUNCTIONS: usize = 128;

impl Shell<'_> {
    fn node(&mut self, node: &Node, worlds: Worlds) -> Outcome {
        if !self.spend(STEP_COST) {
            return Outcome::default();
        }
        // Code that cannot be reached is judged all the same, in the latest state, and leads nowhere.
        if worlds.iter().next().is_none() {
            self.subshell(node, Rc::clone(&self.latest).into());
            return Outcome::default();
        }
        let outcome = match node {
            Node::Simple(simple) => {
                self.in_each(&worlds, |shell, world| shell.simple(simple, world))
            }
            Node::Lines(lines) => lines.iter().fold(Outcome::either(worlds), |outcome, line| {
                let worlds = outcome.all().with(&mem::take(&mut self.abandoned));
                self.node(line, worlds)
            }),
            Node::Sequence(nodes) => nodes
                .iter()
                .fold(Outcome::either(worlds), |outcome, node| self.node(node, outcome.all())),
            Node::Chain(first, links) => self.chain(first, links, worlds),
            Node::Not(inner) => {
                let Outcome { succeeded, failed } = self.node(inner, worlds);
                Outcome { succeeded: failed, failed: succeeded }
            }
            Node::Pipeline(stages) => self.pipeline(stages, worlds),
            Node::Subshell(inner) => {
                self.subshell(inner, worlds.clone());
                Outcome::either(worlds)
            }
            Node::If(arms, otherwise) => self.branch(arms, otherwise, worlds),
            Node::Loop(condition, body) => self.repeat(worlds, |shell, worlds| {
                let tested = shell.node(condition, worlds).all();
                shell.node(body, tested.clone()).all().with(&tested)
            }),
            Node::For(head, body) => {
                self.in_each(&worlds, |shell, world| shell.for_loop(head, body, world))
            }
            Node::Case(head, arms) => self.case(head, arms, &worlds),
            Node::Function(name, body) => self.define(name, body, worlds),
            Node::Redirected(simple, inner) => self.in_each(&worlds, |shell, world| {
                shell.redirected(&simple.redirects, world, |shell, world| {
                    shell.node(inner, world.into())
                })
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
        worlds: &Worlds,
        mut follow: impl FnMut(&mut Self, Rc<World>) -> Outcome,
    ) -> Outcome {
        let mut outcome = Outcome::default();
        for world in worlds.iter() {
            // Comparing and copying states takes time too.
            self.spend(8 * (world.variables.len() + world.functions.len() + world.made.len()));
            self.latest = Rc::clone(world);
            outcome.add(&follow(self, Rc::clone(world)));
        }
        outcome
    }

    /// Follows a node whose changes to the shell's state end with it.
    pub(super) fn subshell(&mut self, node: &Node, worlds: Worlds) -> Worlds {
        let flow = (mem::take(&mut self.jumps), mem::take(&mut self.abandoned));
        let traps = (mem::take(&mut self.traps), mem::take(&mut self.trapped_in));
        let ends = self.node(node, worlds).all();
        let trapped_in = mem::take(&mut self.trapped_in);
        for code in mem::take(&mut self.traps) {
            self.code(&code, trapped_in.clone());
        }
        (self.jumps, self.abandoned) = flow;
        (self.traps, self.trapped_in) = traps;
        ends
    }

    fn chain(&mut self, first: &Node, links: &[(bool, Node)], worlds: Worlds) -> Outcome {
        let mut outcome = self.node(first, worlds);
        for (on_success, node) in links {
            let worlds =
                mem::take(if *on_success { &mut outcome.succeeded } else { &mut outcome.failed });
            outcome.add(&self.node(node, worlds));
        }
        outcome
    }

    /// Follows a node as a subshell, and gives the files whose names are all that it prints.
    pub(super) fn listing(&mut self, node: &Node, worlds: Worlds) -> Option<Rc<Listing>> {
        let name = printer(node).and_then(|simple| simple.words.first()?.bare());
        let is_plain = worlds
            .only()
            .zip(name)
            .is_some_and(|(world, name)| !world.functions.contains_key(name));
        self.subshell(node, worlds);
        self.printed.take().filter(|_| is_plain)
    }

    fn pipeline(&mut self, stages: &[Node], worlds: Worlds) -> Outcome {
        let input = self.input.clone();
        for stage in stages {
            let heredoc = printer(stage)
                .filter(|_| worlds.iter().all(|world| world.functions.is_empty()))
                .and_then(echoed_text);
            self.input = match (self.listing(stage, worlds.clone()), heredoc) {
                (Some(listing), _) => Input::Names(listing),
                (None, Some(text)) => Input::Text(text.into()),
                (None, None) => Input::Piped,
            };
        }
        if let Input::Names(listing) = mem::replace(&mut self.input, input) {
            self.printed = Some(listing);
        }
        Outcome::either(worlds)
    }

    fn branch(&mut self, arms: &[(Node, Node)], otherwise: &Node, mut worlds: Worlds) -> Outcome {
        let mut outcome = Outcome::default();
        for (condition, body) in arms {
            let tested = self.node(condition, worlds);
            outcome.add(&self.node(body, tested.succeeded));
            worlds = tested.failed;
        }
        outcome.add(&self.node(otherwise, worlds));
        outcome
    }

    fn case(&mut self, head: &Simple, arms: &[(Node, bool)], worlds: &Worlds) -> Outcome {
        let mut entering = self.in_each(worlds, |shell, world| shell.simple(head, world)).all();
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
    fn repeat(
        &mut self,
        mut worlds: Worlds,
        mut round: impl FnMut(&mut Self, Worlds) -> Worlds,
    ) -> Outcome {
        loop {
            let after = round(self, worlds.clone()).with(&self.jumps);
            let widened = worlds.clone().with(&after).merged();
            if worlds.includes(&after) || worlds.includes(&widened) || self.fault.is_some() {
                return Outcome::either(worlds);
            }
            worlds = widened;
        }
    }

    fn for_loop(&mut self, head: &Simple, body: &Node, mut world: Rc<World>) -> Outcome {
        let Some((variable, list)) = head.words.split_first() else {
            return self.repeat(world.into(), |shell, worlds| {
                let tested = shell.in_each(&worlds, |shell, world| shell.simple(head, world)).all();
                shell.node(body, tested.clone()).all().with(&tested)
            });
        };
        let values = match list.split_first() {
            Some((_in, words)) => self.fields(words, &mut world),
            None => self.variable("@", &world).to_vec(),
        };
        let name = variable.start();
        let mut worlds = Worlds::from(world);
        for value in values {
            let is_single = is_known(&value);
            let value: Elements = Rc::new([value]);
            self.check_assignment(name, &value, "");
            let round = |shell: &mut Self, worlds: Worlds| {
                shell.node(body, worlds.changed(|world| world.set(name, Rc::clone(&value)))).all()
            };
            worlds = if is_single {
                round(self, worlds).with(&self.jumps)
            } else {
                self.repeat(worlds, round).all()
            };
        }
        Outcome::either(worlds)
    }

    fn define(&mut self, name: &str, body: &Arc<Node>, worlds: Worlds) -> Outcome {
        let known = self.functions.iter().position(|function| Arc::ptr_eq(&function.body, body));
        let index = known.unwrap_or(self.functions.len());
        if known.is_none() && self.spend(if index < MAX_FUNCTIONS { 0 } else { usize::MAX }) {
            self.functions.push(Function {
                body: Arc::clone(body),
                defined_in: worlds.clone(),
                is_called: false,
            });
        }
        if name == "command_not_found_handle" {
            self.unclear(name, "runs in place of other programs");
        }
        Outcome::either(
            worlds.changed(|world| drop(world.functions.insert(name.into(), vec![Some(index)]))),
        )
    }

    pub(super) fn call(
        &mut self,
        index: usize,
        arguments: Elements,
        mut world: Rc<World>,
    ) -> Outcome {
        if self.calls.contains(&index) {
            self.unclear("a function", "calls itself");
            return Outcome::either(world);
        }
        let Some(function) = self.functions.get_mut(index) else { return Outcome::default() };
        function.is_called = true;
        let body = Arc::clone(&function.body);
        let caller = Rc::clone(&world);
        Rc::make_mut(&mut world).set("@", arguments);
        let jumps = mem::take(&mut self.jumps);
        self.calls.push(index);
        let after = self.nested(|shell| shell.node(&body, world.into())).all();
        self.calls.pop();
        let after = after.with(&mem::replace(&mut self.jumps, jumps));
        Outcome::either(after.changed(|world| {
            // Any variable that it changed may have been local.
            for (name, elements) in &mut world.variables {
                if caller.variables.get(name) != Some(elements) {
                    *elements = unknown();
                }
            }
            world.set("@", caller.variables.get("@").cloned().unwrap_or_else(unknown));
        }))
    }

    /// A shell that lives on may call them later.
    pub(super) fn uncalled_functions(&mut self) {
        let mut index = 0;
        while let Some(function) = self.functions.get(index) {
            if !function.is_called {
                self.in_each(&function.defined_in.clone(), |shell, world| {
                    shell.call(index, unknown(), world)
                });
            }
            index += 1;
        }
    }
}

/// The text of `cat <<EOF`.
fn echoed_text(simple: &Simple) -> Option<String> {
    let ([program], [redirect]) = (&*simple.words, &*simple.redirects) else { return None };
    (program.bare() == Some("cat") && redirect.kind == RedirectKind::Text)
        .then(|| redirect.target.literal())?
}
