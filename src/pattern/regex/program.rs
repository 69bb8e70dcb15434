//! A pattern as instructions for the backtracker.

use super::TooCostly;
use super::syntax::{Assertion, Node};
use super::units::Set;

/// Counted repeats are written out, so a short pattern can be a long program.
const MAX_NODES: usize = 50_000;

pub enum Step {
    Unit(char),
    /// An index into the program's sets.
    Set(usize),
    Assert(Assertion),
    /// Goes on at the first, and if that fails, at the second.
    Fork(usize, usize),
    Jump(usize),
    /// The lookaround's body follows, up to `next`.
    Look {
        behind: bool,
        negated: bool,
        next: usize,
    },
    /// Stores the position in a register.
    Mark(usize),
    Clear(usize),
    /// Fails if the position is the one in the register, since a loop may not repeat on nothing.
    Advanced(usize),
    /// Matches the text between the positions in this register and the next.
    Backreference(usize),
    Done,
}

#[derive(Default)]
pub struct Program {
    pub steps: Vec<Step>,
    pub sets: Vec<Set>,
    /// Two for each group, then one for each loop. None in a pattern without backreferences.
    pub registers: usize,
    nodes: usize,
}

impl Program {
    pub fn new(tree: &Node) -> Result<Self, TooCostly> {
        let registers = groups_in(tree).into_iter().max().map_or(0, |last| 2 * (last + 1));
        let mut program = Self { registers, ..Self::default() };
        program.add(tree, false)?;
        program.steps.push(Step::Done);
        Ok(program)
    }

    /// Inside a lookbehind JavaScript matches `backwards`, which shows in what groups capture.
    fn add(&mut self, node: &Node, backwards: bool) -> Result<(), TooCostly> {
        self.count(1)?;
        match node {
            Node::Unit(unit) => self.steps.push(Step::Unit(*unit)),
            Node::Set(set) => {
                let known = self.sets.iter().position(|known| known == set);
                self.steps.push(Step::Set(known.unwrap_or(self.sets.len())));
                self.sets.extend(known.is_none().then(|| set.clone()));
            }
            Node::Assert(assertion) => self.steps.push(Step::Assert(*assertion)),
            Node::Backreference(group) => self.steps.push(Step::Backreference(2 * group)),
            Node::Sequence(nodes) if backwards => {
                nodes.iter().rev().try_for_each(|n| self.add(n, true))?
            }
            Node::Sequence(nodes) => nodes.iter().try_for_each(|node| self.add(node, false))?,
            Node::Choice(branches) => self.add_choice(branches, backwards)?,
            Node::Repeat { body, min, max, greedy } => {
                self.add_repeat(body, *min, *max, *greedy, backwards)?
            }
            Node::Capture(group, body) => {
                self.steps.push(Step::Mark(2 * group + usize::from(backwards)));
                self.add(body, backwards)?;
                self.steps.push(Step::Mark(2 * group + usize::from(!backwards)));
            }
            Node::Look { body, behind, negated } => {
                let look = self.reserve();
                self.add(body, *behind)?;
                self.steps.push(Step::Done);
                self.fill(
                    look,
                    Step::Look { behind: *behind, negated: *negated, next: self.steps.len() },
                );
            }
        }
        Ok(())
    }

    fn add_choice(&mut self, branches: &[Node], backwards: bool) -> Result<(), TooCostly> {
        let Some((last, others)) = branches.split_last() else { return Ok(()) };
        let mut exits = Vec::new();
        for branch in others {
            let fork = self.reserve();
            self.add(branch, backwards)?;
            exits.push(self.reserve());
            self.fill(fork, Step::Fork(fork + 1, self.steps.len()));
        }
        self.add(last, backwards)?;
        exits.into_iter().for_each(|exit| self.fill(exit, Step::Jump(self.steps.len())));
        Ok(())
    }

    fn add_repeat(
        &mut self,
        body: &Node,
        min: u32,
        max: Option<u32>,
        greedy: bool,
        backwards: bool,
    ) -> Result<(), TooCostly> {
        let groups = groups_in(body);
        let add_round = |program: &mut Self| {
            // Each round forgets what the last one captured.
            program.count(groups.len())?;
            program
                .steps
                .extend(groups.iter().flat_map(|g| [Step::Clear(2 * g), Step::Clear(2 * g + 1)]));
            program.add(body, backwards)
        };
        (0..min).try_for_each(|_| add_round(self))?;

        // Without registers the backtracker tries no fork twice at one position, which ends empty loops.
        let may_stall = self.registers > 0 && !matches!(body, Node::Unit(_) | Node::Set(_));
        let round_start = may_stall.then_some(self.registers);
        self.registers += usize::from(may_stall);
        let mut forks = Vec::new();
        for _ in 0..max.map_or(1, |max| max.saturating_sub(min)) {
            let fork = self.reserve();
            forks.push(fork);
            self.steps.extend(round_start.map(Step::Mark));
            add_round(self)?;
            self.steps.extend(round_start.map(Step::Advanced));
            self.steps.extend(max.is_none().then_some(Step::Jump(fork)));
        }
        let exit = self.steps.len();
        for fork in forks {
            self.fill(
                fork,
                if greedy { Step::Fork(fork + 1, exit) } else { Step::Fork(exit, fork + 1) },
            );
        }
        Ok(())
    }

    fn count(&mut self, nodes: usize) -> Result<(), TooCostly> {
        self.nodes += nodes;
        if self.nodes > MAX_NODES { Err(TooCostly) } else { Ok(()) }
    }

    /// Keeps a place for a step whose target is not known yet.
    fn reserve(&mut self) -> usize {
        self.steps.push(Step::Jump(usize::MAX));
        self.steps.len() - 1
    }

    fn fill(&mut self, place: usize, step: Step) {
        if let Some(reserved) = self.steps.get_mut(place) {
            *reserved = step;
        }
    }
}

fn groups_in(node: &Node) -> Vec<usize> {
    let group = |node: &Node| if let Node::Capture(group, _) = node { Some(*group) } else { None };
    node.descendants().filter_map(group).collect()
}
