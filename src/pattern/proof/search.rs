//! Walks all automata in step, cheapest path first.

use std::{cmp::Reverse, collections::BinaryHeap};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::alphabet::{self, Piece};
use super::machine::{Machine, State};
use super::{Budget, Unknown};
use crate::pattern::regex::formula::Formula;

/// What keeping a place, and trying a path on the real matchers, cost in steps.
const KEEP_COST: usize = 100;
const TRY_COST: usize = 2000;
/// Added so that `docs/a.txt` is preferred to `docs/a`, and that to `docs/.txt`.
const NO_EXTENSION_COST: u32 = 6;
const LEADING_DOT_COST: u32 = 12;

/// What has been read of the last name. It keeps paths valid.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Empty,
    Dot,
    DotDot,
    Stem,
    StemAndDot,
    WithExtension,
}

impl Name {
    fn after(self, c: char) -> Option<Self> {
        Some(match (self, c) {
            (Self::Empty | Self::Dot | Self::DotDot, '/') => return None,
            (_, '/') => Self::Empty,
            (Self::Empty, '.') => Self::Dot,
            (Self::Dot, '.') => Self::DotDot,
            (_, '.') => Self::StemAndDot,
            (Self::StemAndDot | Self::WithExtension, _) => Self::WithExtension,
            _ => Self::Stem,
        })
    }

    /// What it costs to end a path here, if that is valid.
    fn cost_to_end(self, is_folder: bool) -> Option<u32> {
        match self {
            Self::Empty | Self::Dot | Self::DotDot => None,
            Self::Stem if is_folder => Some(0),
            Self::WithExtension if !is_folder => Some(0),
            Self::Stem | Self::WithExtension => Some(NO_EXTENSION_COST),
            Self::StemAndDot => Some(NO_EXTENSION_COST + LEADING_DOT_COST),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    name: Name,
    states: SmallVec<State, 4>,
}

/// A place, and the visit and piece that led to it.
struct Visit<'a> {
    place: Place,
    from: Option<(usize, &'a Piece)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Try,
    Extend,
}

/// The cheapest path that may satisfy `formula`, whose terms are `machines`, and is an example.
pub fn cheapest(
    formula: &Formula<usize>,
    mut machines: Vec<Machine>,
    is_folder: bool,
    budget: &mut Budget,
    is_example: impl Fn(&str) -> bool,
) -> Result<Option<String>, Unknown> {
    // Without words the free parts of a path are all alike, which is what a backreference needs.
    let pieces = alphabet::of(&machines, formula.is_exact(), budget)?;
    let states = machines.iter_mut().map(Machine::start).collect::<Result<_, _>>()?;
    let mut visits = vec![Visit { place: Place { name: Name::Empty, states }, from: None }];
    let mut best_costs: HashMap<Place, u32> = HashMap::default();
    let mut queue = BinaryHeap::from([Reverse((0, Task::Extend, 0))]);
    let (mut otherwise, mut memory) = (Ok(None), 0);

    while let Some(Reverse((cost, task, index))) = queue.pop() {
        if task == Task::Try {
            budget.spend(TRY_COST)?;
            let path = spell(&visits, index);
            if is_example(&path) {
                return Ok(Some(path));
            }
            otherwise = Err(Unknown);
            continue;
        }
        let place = visits.get(index).ok_or(Unknown)?.place.clone();
        if best_costs.get(&place).is_some_and(|&best| best < cost) {
            continue;
        }
        if let Some(extra) = place.name.cost_to_end(is_folder)
            && place.may_end(formula, &mut machines)?
        {
            queue.push(Reverse((cost + extra, Task::Try, index)));
        }
        for piece in &pieces {
            let Some(next) = place.after(piece, formula, &mut machines)? else { continue };
            let hides = place.name == Name::Empty && piece.text.starts_with('.');
            let cost = cost + piece.cost + if hides { LEADING_DOT_COST } else { 0 };
            if best_costs.get(&next).is_none_or(|&best| cost < best) {
                budget.spend(KEEP_COST + 4 * machines.len())?;
                best_costs.insert(next.clone(), cost);
                queue.push(Reverse((cost, Task::Extend, visits.len())));
                visits.push(Visit { place: next, from: Some((index, piece)) });
            }
        }
        // A new DFA state takes time in proportion to its size, once for each piece.
        let before = std::mem::replace(&mut memory, machines.iter().map(Machine::memory).sum());
        budget.spend(pieces.len() * (2 + machines.len() + memory.saturating_sub(before) / 32))?;
    }
    otherwise
}

impl Place {
    /// Nothing, if the path would be invalid or could no longer satisfy the formula.
    fn after(
        &self,
        piece: &Piece,
        formula: &Formula<usize>,
        machines: &mut [Machine],
    ) -> Result<Option<Self>, Unknown> {
        let Some(name) = piece.text.chars().try_fold(self.name, Name::after) else {
            return Ok(None);
        };
        let mut states = self.states.clone();
        for (state, machine) in states.iter_mut().zip(machines) {
            *state = machine.after(*state, piece)?;
        }
        let settled = |&term: &usize| match states.get(term)? {
            State::Settled(value) => Some(*value),
            State::Reading(_) => None,
        };
        Ok((formula.value(&settled) != Some(false)).then_some(Self { name, states }))
    }

    fn may_end(&self, formula: &Formula<usize>, machines: &mut [Machine]) -> Result<bool, Unknown> {
        let ends =
            machines.iter_mut().zip(&self.states).map(|(machine, state)| machine.accepts(*state));
        let ends: Vec<bool> = ends.collect::<Result<_, _>>()?;
        Ok(formula.value(&|&term| ends.get(term).copied()) != Some(false))
    }
}

fn spell(visits: &[Visit], last: usize) -> String {
    let from = |index: usize| visits.get(index)?.from;
    let steps: Vec<_> = std::iter::successors(from(last), |(index, _)| from(*index)).collect();
    steps.iter().rev().map(|(_, piece)| piece.text.as_str()).collect()
}
