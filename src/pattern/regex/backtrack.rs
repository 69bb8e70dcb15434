//! The engine for what automata cannot express: JavaScript's own algorithm, with a step budget.

use super::program::{Program, Step};
use super::syntax::Assertion;
use super::{TooCostly, units};

/// Some milliseconds.
const MAX_STEPS: usize = 2_000_000;
/// The most memory that is spent on remembering failures.
const MAX_TRIED_WORDS: usize = 1 << 20;

pub fn search(program: &Program, path: &str) -> Result<bool, TooCostly> {
    let mut text = Vec::with_capacity(path.len());
    text.extend(units::of(path));
    let row = (text.len() + 1).div_ceil(64);
    // What follows a fork depends on the position alone, unless there are backreferences.
    let tried_words = if program.registers == 0 { program.steps.len() * row } else { 0 };
    if tried_words > MAX_TRIED_WORDS {
        return Err(TooCostly);
    }
    let mut search = Search {
        program,
        text: &text,
        registers: vec![None; program.registers],
        trail: Vec::with_capacity(64),
        tried: vec![0; tried_words],
        row,
        steps_left: MAX_STEPS,
    };
    let is_anchored = matches!(program.steps.first(), Some(Step::Assert(Assertion::Start)));
    for start in 0..=if is_anchored { 0 } else { text.len() } {
        if search.run(0, start, false)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What to do on the way back from a failure.
enum Undo {
    Resume { step: usize, at: usize },
    Restore { register: usize, value: Option<usize> },
}

struct Search<'a> {
    program: &'a Program,
    text: &'a [char],
    registers: Vec<Option<usize>>,
    trail: Vec<Undo>,
    /// A bit for each step and position at which a fork was taken, in rows of `row` words.
    tried: Vec<u64>,
    row: usize,
    steps_left: usize,
}

impl Search<'_> {
    /// Whether the steps from `step` lead to a `Done`. It recurses only into lookarounds.
    fn run(&mut self, mut step: usize, mut at: usize, backwards: bool) -> Result<bool, TooCostly> {
        let (program, base) = (self.program, self.trail.len());
        loop {
            self.spend(1)?;
            let mut next = step + 1;
            let passed = match *program.steps.get(step).ok_or(TooCostly)? {
                Step::Done => return Ok(true),
                Step::Unit(unit) => self.take(&mut at, backwards) == Some(unit),
                Step::Set(set) => (self.take(&mut at, backwards).zip(program.sets.get(set)))
                    .is_some_and(|(unit, set)| units::contains(set, unit)),
                Step::Assert(assertion) => self.holds(assertion, at),
                Step::Fork(first, second) => {
                    let is_new = self.is_new(step, at);
                    if is_new {
                        self.trail.push(Undo::Resume { step: second, at });
                    }
                    next = first;
                    is_new
                }
                Step::Jump(target) => {
                    next = target;
                    true
                }
                Step::Look { behind, negated, next: after } => {
                    next = after;
                    self.look(step + 1, after, at, behind)? != negated
                }
                Step::Mark(register) => self.store(register, Some(at)),
                Step::Clear(register) => self.store(register, None),
                Step::Advanced(register) => self.load(register) != Some(at),
                Step::Backreference(register) => {
                    let range = self.load(register).zip(self.load(register + 1));
                    // A group that has not matched stands for the empty string.
                    let captured =
                        range.and_then(|(from, to)| self.text.get(from..to)).unwrap_or_default();
                    self.spend(captured.len() / 16)?;
                    let from = if backwards { at.wrapping_sub(captured.len()) } else { at };
                    at = if backwards { from } else { at + captured.len() };
                    self.text.get(from..).is_some_and(|rest| rest.starts_with(captured))
                }
            };
            match if passed { Some((next, at)) } else { self.retreat(base) } {
                Some(resumed) => (step, at) = resumed,
                None => return Ok(false),
            }
        }
    }

    /// The latest fork above `base` with a way left to try.
    fn retreat(&mut self, base: usize) -> Option<(usize, usize)> {
        while self.trail.len() > base {
            match self.trail.pop()? {
                Undo::Resume { step, at } => return Some((step, at)),
                Undo::Restore { register, value } => *self.registers.get_mut(register)? = value,
            }
        }
        None
    }

    fn look(
        &mut self,
        body: usize,
        end: usize,
        at: usize,
        behind: bool,
    ) -> Result<bool, TooCostly> {
        let base = self.trail.len();
        if !self.run(body, at, behind)? {
            return Ok(false);
        }
        // A lookaround keeps what it captured, and is never re-entered for another way to match.
        self.spend(self.trail.len() - base + (end - body) * self.row / 16)?;
        self.trail.extract_if(base.., |undo| matches!(undo, Undo::Resume { .. })).for_each(drop);
        // Its forks were not failures, so they may be taken again.
        self.tried.get_mut(body * self.row..end * self.row).unwrap_or_default().fill(0);
        Ok(true)
    }

    fn is_new(&mut self, fork: usize, at: usize) -> bool {
        let bit = 1 << (at % 64);
        let word = self.tried.get_mut(fork * self.row + at / 64);
        word.is_none_or(|word| std::mem::replace(word, *word | bit) & bit == 0)
    }

    fn take(&self, at: &mut usize, backwards: bool) -> Option<char> {
        let index = if backwards { at.checked_sub(1)? } else { *at };
        *at = if backwards { index } else { index + 1 };
        self.text.get(index).copied()
    }

    fn holds(&self, assertion: Assertion, at: usize) -> bool {
        let is_word = |index| {
            self.text.get(index).is_some_and(|&c: &char| c.is_ascii_alphanumeric() || c == '_')
        };
        match assertion {
            Assertion::Start => at == 0,
            Assertion::End => at == self.text.len(),
            Assertion::WordEdge => is_word(at.wrapping_sub(1)) != is_word(at),
            Assertion::NoWordEdge => is_word(at.wrapping_sub(1)) == is_word(at),
        }
    }

    fn load(&self, register: usize) -> Option<usize> {
        *self.registers.get(register)?
    }

    fn store(&mut self, register: usize, value: Option<usize>) -> bool {
        let old = self.registers.get_mut(register).map(|slot| std::mem::replace(slot, value));
        self.trail.extend(old.map(|value| Undo::Restore { register, value }));
        old.is_some()
    }

    fn spend(&mut self, steps: usize) -> Result<(), TooCostly> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(TooCostly)?;
        Ok(())
    }
}
