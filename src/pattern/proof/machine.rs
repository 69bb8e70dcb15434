//! One lazily built DFA, fed a path piece by piece.

use regex_automata::hybrid::{LazyStateID, dfa};
use regex_automata::{MatchKind, util::start};
use regex_syntax::hir::Hir;

use super::Unknown;
use super::alphabet::Piece;
use crate::pattern::{Globs, regex::dfa::nfa};

const MAX_CACHE_BYTES: usize = 2 << 20;
/// More letters than this would not fit an NFA, so they are not even translated.
const MAX_RULES: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum State {
    Reading(LazyStateID),
    /// Whatever follows.
    Settled(bool),
}

pub struct Machine {
    pub regexes: Vec<Hir>,
    /// For each regex. Of those that match at one place the first decides, and a negated one lets the
    /// path pass for now.
    is_negated: Vec<bool>,
    /// Whether it reads UTF-16 units, as JavaScript does, or characters.
    reads_units: bool,
    dfa: dfa::DFA,
    cache: dfa::Cache,
}

impl Machine {
    pub fn of_regex(regex: &Hir) -> Option<Self> {
        Self::new(vec![regex.clone()], vec![false], true)
    }

    pub fn of_globs(globs: &Globs, is_folder: bool) -> Option<Self> {
        let (regexes, is_negated): (Vec<_>, _) = globs.regexes(is_folder).take(MAX_RULES).unzip();
        (regexes.len() < MAX_RULES).then(|| Self::new(regexes, is_negated, false))?
    }

    fn new(regexes: Vec<Hir>, is_negated: Vec<bool>, reads_units: bool) -> Option<Self> {
        // Clearing a full cache would change what the states that a search holds mean.
        let config = dfa::Config::new()
            .match_kind(MatchKind::All)
            .cache_capacity(MAX_CACHE_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa =
            dfa::Builder::new().configure(config).build_from_nfa(nfa(&regexes, false)?).ok()?;
        Some(Self { regexes, is_negated, reads_units, cache: dfa.create_cache(), dfa })
    }

    pub fn cost_to_build(&self) -> usize {
        1000 + 20 * self.dfa.get_nfa().states().len()
    }

    pub fn memory(&self) -> usize {
        self.cache.memory_usage()
    }

    /// Pieces with equal classes lead from any state to the same one.
    pub fn classes(&self, piece: &Piece) -> impl Iterator<Item = u8> {
        piece.bytes(self.reads_units).map(|byte| self.dfa.byte_classes().get(byte))
    }

    pub fn start(&mut self) -> Result<State, Unknown> {
        let start =
            self.dfa.start_state(&mut self.cache, &start::Config::new()).or(Err(Unknown))?;
        Ok(self.state(start))
    }

    pub fn after(&mut self, mut state: State, piece: &Piece) -> Result<State, Unknown> {
        for byte in piece.bytes(self.reads_units) {
            let State::Reading(id) = state else { break };
            let next = self.dfa.next_state(&mut self.cache, id, byte).or(Err(Unknown))?;
            state = self.state(next);
        }
        Ok(state)
    }

    /// Whether a path that ends here is matched.
    pub fn accepts(&mut self, state: State) -> Result<bool, Unknown> {
        let State::Reading(id) = state else { return Ok(state == State::Settled(true)) };
        let end = self.dfa.next_eoi_state(&mut self.cache, id).or(Err(Unknown))?;
        Ok(self.state(end) == State::Settled(true))
    }

    fn state(&self, id: LazyStateID) -> State {
        let count = if id.is_match() { self.dfa.match_len(&self.cache, id) } else { 0 };
        let first =
            (0..count).map(|index| self.dfa.match_pattern(&self.cache, id, index).as_usize()).min();
        match first.and_then(|first| self.is_negated.get(first)) {
            Some(false) => State::Settled(true),
            _ if id.is_dead() => State::Settled(false),
            _ => State::Reading(id),
        }
    }
}
