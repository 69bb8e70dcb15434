//! The fast path: DFAs that read only as much of each end of a path as they need.

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_automata::util::{primitives::StateID, start};
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Hir, HirKind, Look};

use super::formula::{self, Formula};
use super::syntax::Node;
use super::units;

/// For each NFA, and for all DFAs of a pattern together. With the next, it bounds the time to compile.
const MAX_BYTES: usize = 256 << 10;
const MAX_SCRATCH_BYTES: usize = 48 << 10;

pub struct Automata {
    formula: Formula<Ends>,
    /// Whether line breaks and surrogates, which the formula leaves out, could change the answer.
    minds_rare_units: bool,
}

impl Automata {
    /// Nothing, if the pattern is not regular or its automata would be too large.
    pub fn new(tree: &Node) -> Option<Self> {
        let formula = Some(formula::of(tree)).filter(Formula::is_exact)?;
        let minds_rare_units = tree.descendants().any(|node| match node {
            Node::Unit(unit) => units::is_surrogate(*unit),
            Node::Set(set) => set.iter().any(|range| units::is_surrogate(range.end())),
            _ => false,
        });
        let mut room = MAX_BYTES;
        let formula = formula.try_map(&mut |term| Ends::new(term, &mut room).map(Formula::Term))?;
        Some(Self { formula, minds_rare_units })
    }

    /// Nothing, if the path is one of the few that need the backtracker.
    pub fn matches(&self, path: &str) -> Option<bool> {
        if self.minds_rare_units && has_rare_unit(path) {
            return None;
        }
        match &self.formula {
            Formula::Term(ends) => Some(ends.matches(path)),
            formula => formula.value(&|ends| Some(ends.matches(path))),
        }
    }
}

fn has_rare_unit(path: &str) -> bool {
    // Whole blocks with no early exit, so that the compiler uses vector instructions.
    let is_printable =
        |block: &[u8]| block.iter().fold(true, |all, &byte| all & (byte as i8 >= 0x20));
    let bytes = path.as_bytes();
    let is_ordinary = match bytes.last_chunk::<16>() {
        Some(last) => bytes
            .as_chunks::<16>()
            .0
            .iter()
            .fold(is_printable(last), |all, b| all & is_printable(b)),
        None => is_printable(bytes),
    };
    !is_ordinary
        && path.contains(|c| matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}' | '\u{10000}'..))
}

/// A plain regex as `HEAD.*TAIL$`, so that the middle of a path is never read.
struct Ends {
    head: Option<Box<Dfa>>,
    tail: Option<Box<Dfa>>,
}

impl Ends {
    fn new(regex: &Hir, room: &mut usize) -> Option<Self> {
        let (head, tail) = split(regex);
        let mut build = |half: Hir, reverse: bool| match half.kind() {
            HirKind::Empty => Some(None),
            HirKind::Look(Look::Start) if !reverse => Some(None),
            _ => Dfa::new(&half, reverse, room).map(|dfa| Some(Box::new(dfa))),
        };
        Some(Self { head: build(head, false)?, tail: build(tail, true)? })
    }

    fn matches(&self, path: &str) -> bool {
        let tail = self.tail.as_ref().map_or(Some(0), |dfa| dfa.shortest(path.bytes().rev()));
        let head = || self.head.as_ref().map_or(Some(0), |dfa| dfa.shortest(path.bytes()));
        tail.is_some_and(|tail| head().is_some_and(|head| head + tail <= path.len()))
    }
}

fn split(regex: &Hir) -> (Hir, Hir) {
    let is_tail = |regex: &Hir| regex.properties().look_set_suffix().contains(Look::End);
    if let HirKind::Concat(parts) = regex.kind()
        && let gap = formula::anything()
        && let Some(at) = parts.iter().rposition(|part| *part == gap)
        && let Some((head, [_, tail @ ..])) = parts.split_at_checked(at)
        && let tail = Hir::concat(tail.to_vec())
        && is_tail(&tail)
    {
        return (Hir::concat(head.to_vec()), tail);
    }
    if is_tail(regex) && !regex.properties().look_set_prefix().contains(Look::Start) {
        return (Hir::empty(), regex.clone());
    }
    (regex.clone(), Hir::empty())
}

pub fn nfa(regexes: &[Hir], reverse: bool) -> Option<NFA> {
    let config = thompson::Config::new()
        .utf8(false)
        .reverse(reverse)
        .which_captures(WhichCaptures::None)
        .nfa_size_limit(Some(MAX_BYTES));
    thompson::Compiler::new().configure(config).build_many_from_hir(regexes).ok()
}

struct Dfa {
    table: dense::DFA<Vec<u32>>,
    start: StateID,
}

impl Dfa {
    fn new(regex: &Hir, reverse: bool, room: &mut usize) -> Option<Self> {
        let (kind, anchored) = match reverse {
            true => (StartKind::Anchored, Anchored::Yes),
            false => (StartKind::Unanchored, Anchored::No),
        };
        let config = dense::Config::new()
            .start_kind(kind)
            .match_kind(MatchKind::LeftmostFirst)
            .accelerate(false)
            .dfa_size_limit(Some(*room))
            .determinize_size_limit(Some(MAX_SCRATCH_BYTES));
        let nfa = nfa(std::slice::from_ref(regex), reverse)?;
        let table = dense::Builder::new().configure(config).build_from_nfa(&nfa).ok()?;
        let start = table.start_state(&start::Config::new().anchored(anchored)).ok()?;
        *room = room.checked_sub(table.memory_usage())?;
        Some(Self { table, start })
    }

    /// How few of `bytes` hold a match.
    fn shortest(&self, bytes: impl ExactSizeIterator<Item = u8>) -> Option<usize> {
        let length = bytes.len();
        let mut state = self.start;
        for (read, byte) in bytes.enumerate() {
            state = self.table.next_state(state, byte);
            // A match shows one byte late. The only other special state is the dead one.
            if self.table.is_special_state(state) {
                return self.table.is_match_state(state).then_some(read);
            }
        }
        self.table.is_match_state(self.table.next_eoi_state(state)).then_some(length)
    }
}
