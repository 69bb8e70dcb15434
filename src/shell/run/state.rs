//! What is known of the shell's state at one point of a command.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::shell::text::{Gap, Text};

/// Past this many possible states, only what they agree on is kept.
const MAX_STATES: usize = 8;
const MAX_NAMES: usize = 128;

/// A variable's elements. A plain variable has one.
pub type Elements = Rc<[Text]>;

/// One state that the shell may be in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    /// Empty in the folder where the command starts.
    pub folder: Text,
    /// Those that the command has set. The positional parameters are `@`.
    pub variables: BTreeMap<Rc<str>, Elements>,
    /// The bodies that each name may have, as indexes; `None` if it may be no function.
    pub functions: BTreeMap<Rc<str>, Vec<Option<usize>>>,
    /// Folders that the command is sure to have made, each with the count of removals at the time.
    pub made: Vec<(Rc<str>, usize)>,
    /// Left by the runs of Git that are sure to have succeeded by now.
    pub marks: BTreeSet<usize>,
    /// Expansions no longer work in the usual way, so no variable or glob is known.
    pub expands_oddly: bool,
}

pub fn unknown() -> Elements {
    Rc::new([Gap::Any.into()])
}

impl State {
    pub fn set(&mut self, name: &str, elements: Elements) {
        self.expands_oddly |= self.variables.len() >= MAX_NAMES;
        if !self.expands_oddly {
            self.variables.insert(name.into(), elements);
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.set(name, unknown());
    }

    pub fn forget_all(&mut self) {
        self.variables.values_mut().for_each(|elements| *elements = unknown());
    }

    pub fn make(&mut self, folder: &str, removals: usize) {
        self.made.retain(|(_, then)| *then == removals);
        if self.made.len() < MAX_NAMES {
            self.made.push((folder.trim_end_matches('/').into(), removals));
        }
    }

    /// Whether the command has made `folder`, and has removed nothing since.
    pub fn has_made(&self, folder: &str, removals: usize) -> bool {
        let leads_to = |made: &str| {
            made.strip_prefix(folder.trim_end_matches('/'))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.made.iter().any(|(made, then)| *then == removals && leads_to(made))
    }

    /// Keeps only what is true of `other` as well.
    pub fn merge(&mut self, other: &Self) {
        if self.folder != other.folder {
            self.folder = Text::from(Gap::Any).not_empty();
        }
        let names: Vec<_> = self.variables.keys().chain(other.variables.keys()).cloned().collect();
        for name in names {
            let both = [self.variables.get(&name), other.variables.get(&name)];
            if both[0] != both[1] {
                // So that a loop's counter stays a number.
                let is_counter = both.iter().flatten().all(
                    |elements| matches!(&elements[..], [value] if value.is_number() && !value.outline().contains(' ')),
                );
                self.variables.insert(
                    name,
                    if is_counter { Rc::new([Gap::Inherited.into()]) } else { unknown() },
                );
            }
        }
        let names: Vec<_> = self.functions.keys().chain(other.functions.keys()).cloned().collect();
        for name in names {
            let theirs = other.functions.get(&name).map_or(&[None][..], Vec::as_slice);
            let bodies = self.functions.entry(name).or_insert_with(|| vec![None]);
            bodies.extend(theirs);
            bodies.sort_unstable();
            bodies.dedup();
        }
        self.made.retain(|folder| other.made.contains(folder));
        self.marks.retain(|mark| other.marks.contains(mark));
        self.expands_oddly |= other.expands_oddly;
    }
}

/// Every state that the shell may be in. Empty where the shell cannot be.
#[derive(Clone, Debug, Default)]
pub struct States(Vec<Rc<State>>);

impl States {
    pub fn iter(&self) -> impl Iterator<Item = &Rc<State>> {
        self.0.iter()
    }

    pub fn only(&self) -> Option<&Rc<State>> {
        self.0.first().filter(|_| self.0.len() == 1)
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.iter().all(|state| self.0.contains(state))
    }

    pub fn add(&mut self, other: &Self) {
        for state in other.iter() {
            if !self.0.contains(state) {
                self.0.push(Rc::clone(state));
            }
        }
        if self.0.len() > MAX_STATES {
            *self = self.merged();
        }
    }

    #[must_use]
    pub fn with(mut self, other: &Self) -> Self {
        self.add(other);
        self
    }

    #[must_use]
    pub fn merged(&self) -> Self {
        let merged = self.iter().cloned().reduce(|mut merged, state| {
            Rc::make_mut(&mut merged).merge(&state);
            merged
        });
        Self(merged.into_iter().collect())
    }

    #[must_use]
    pub fn changed(mut self, mut change: impl FnMut(&mut State)) -> Self {
        self.0.iter_mut().for_each(|state| change(Rc::make_mut(state)));
        Self::default().with(&self)
    }
}

impl From<Rc<State>> for States {
    fn from(state: Rc<State>) -> Self {
        Self(vec![state])
    }
}

/// The states after a command, by its exit status.
#[derive(Debug, Default)]
pub struct Outcome {
    pub succeeded: States,
    pub failed: States,
}

impl Outcome {
    /// The status tells nothing.
    pub fn either(states: impl Into<States>) -> Self {
        let states = states.into();
        Self { succeeded: states.clone(), failed: states }
    }

    pub fn add(&mut self, other: &Self) {
        self.succeeded.add(&other.succeeded);
        self.failed.add(&other.failed);
    }

    pub fn all(self) -> States {
        self.succeeded.with(&self.failed)
    }
}
