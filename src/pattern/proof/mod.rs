//! Finds a path that lies in some sets and outside others, or proves that there is none.
//!
//! Proofs cover every workspace-relative path without control characters or Unicode line breaks.

mod alphabet;
mod machine;
mod search;

use super::regex::formula::Formula;
use super::{Globs, Pattern};
use machine::Machine;

/// Tried first, since they read best and cost no automaton.
const USUAL_FILES: [&str; 10] = [
    "src/main.rs",
    "README.md",
    "docs/notes.md",
    "src/app.ts",
    "src/app.js",
    "src/app.py",
    "notes.txt",
    "package.json",
    "config.yaml",
    "src/app.test.ts",
];
const USUAL_FOLDERS: [&str; 2] = ["src", "docs"];

/// A pattern or a size limit rules a proof out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unknown;

/// The work that proofs may still do. It counts steps, not time, so that answers are repeatable.
#[derive(Debug)]
pub struct Budget(usize);

impl Default for Budget {
    /// A few tenths of a second at most.
    fn default() -> Self {
        Self(10_000_000)
    }
}

impl Budget {
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Unknown> {
        self.0 = self.0.saturating_sub(steps);
        if self.0 == 0 { Err(Unknown) } else { Ok(()) }
    }
}

/// A set of paths.
#[derive(Clone, Copy, Debug)]
pub enum Paths<'a> {
    Matching(&'a Pattern),
    ExcludedBy(&'a Globs),
}

/// Asks for a path that is in every set of `inside` and in none of `outside`.
#[derive(Clone, Debug, Default)]
pub struct Query<'a> {
    pub inside: Vec<Paths<'a>>,
    pub outside: Vec<Paths<'a>>,
    pub is_folder: bool,
}

impl<'a> Query<'a> {
    /// Asks for a file that `first` matches and `second` does not.
    pub fn difference(first: &'a Pattern, second: &'a Pattern) -> Self {
        Self {
            inside: vec![Paths::Matching(first)],
            outside: vec![Paths::Matching(second)],
            is_folder: false,
        }
    }

    /// A short and natural such path, or `None` if there is none.
    ///
    /// An example has passed the real matchers and `confirm`. If paths exist and `confirm` turns down
    /// all that are tried, the answer is unknown.
    pub fn example(
        &self,
        budget: &mut Budget,
        confirm: impl Fn(&str) -> bool,
    ) -> Result<Option<String>, Unknown> {
        let mut patterns = self.inside.iter().filter_map(Paths::pattern);
        if patterns.any(|pattern| self.outside.iter().any(|other| other.pattern() == Some(pattern)))
        {
            return Ok(None);
        }
        let is_example = |path: &str| self.holds(path) && confirm(path);
        let usual: &[&str] = if self.is_folder { &USUAL_FOLDERS } else { &USUAL_FILES };
        if let Some(path) = usual.iter().find(|path| is_example(path)) {
            return Ok(Some((*path).into()));
        }

        let mut machines = Vec::new();
        let mut conditions = Vec::new();
        for (sets, is_inside) in [(&self.inside, true), (&self.outside, false)] {
            for set in sets {
                let formula = self.formula(set, &mut machines, budget)?;
                conditions.push(if is_inside { formula } else { Formula::Not(Box::new(formula)) });
            }
        }
        search::cheapest(&Formula::All(conditions), machines, self.is_folder, budget, is_example)
    }

    fn holds(&self, path: &str) -> bool {
        let contains = |set: &Paths| match set {
            Paths::Matching(pattern) => pattern.matches(path).ok(),
            Paths::ExcludedBy(globs) => Some(globs.matching(path, self.is_folder).is_some()),
        };
        self.inside.iter().all(|set| contains(set) == Some(true))
            && self.outside.iter().all(|set| contains(set) == Some(false))
    }

    /// Membership of `set`, in terms of indexes into `machines`.
    fn formula(
        &self,
        set: &Paths,
        machines: &mut Vec<Machine>,
        budget: &mut Budget,
    ) -> Result<Formula<usize>, Unknown> {
        let mut add = |machine: Option<Machine>| {
            let Some(machine) = machine else { return Some(Formula::Unknown) };
            budget.spend(machine.cost_to_build()).ok()?;
            machines.push(machine);
            Some(Formula::Term(machines.len() - 1))
        };
        let formula = match set {
            Paths::Matching(pattern) => {
                pattern.formula().try_map(&mut |regex| add(Machine::of_regex(regex)))
            }
            Paths::ExcludedBy(globs) if globs.is_empty() => Some(Formula::Any(Vec::new())),
            Paths::ExcludedBy(globs) => add(Machine::of_globs(globs, self.is_folder)),
        };
        formula.ok_or(Unknown)
    }
}

impl Paths<'_> {
    fn pattern(&self) -> Option<&Pattern> {
        match self {
            Self::Matching(pattern) => Some(pattern),
            Self::ExcludedBy(_) => None,
        }
    }
}
