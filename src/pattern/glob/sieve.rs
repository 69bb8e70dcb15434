//! Rules out nearly every rule for an entry by looking at a few of its bytes, for 64 rules at once.

use super::rule::{Letter, Name, Piece, Rule};

/// A byte's low five bits, which are the same for both cases of a letter.
const BUCKETS: usize = 32;

/// For each value of a byte, the rules that it does not rule out, as bits.
#[derive(Clone, Debug, Default)]
struct Probe {
    passes: [u64; BUCKETS],
    indifferent: u64,
}

impl Probe {
    fn require(&mut self, byte: Option<u8>, rule: u64) {
        let bucket = byte.and_then(|byte| self.passes.get_mut(usize::from(byte) % BUCKETS));
        *bucket.unwrap_or(&mut self.indifferent) |= rule;
    }

    fn matched_by(&self, byte: u8) -> u64 {
        self.passes.get(usize::from(byte) % BUCKETS).copied().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Sieve {
    /// The first two bytes of the path, and the first two and the last two of the name.
    ends: [Probe; 6],
    /// For a rule such as `*secret*`, which has no fixed end: letters that the path must hold in a row.
    run: [Probe; RUN],
    with_run: u64,
    for_files: u64,
}

const RUN: usize = 3;

impl Sieve {
    pub const RULES: usize = u64::BITS as usize;

    pub fn new(rules: &[Rule]) -> Self {
        let mut sieve = Self::default();
        for (index, rule) in rules.iter().enumerate() {
            let bit = 1 << index;
            let top = match rule.parents.as_ref().map(|parents| parents.first()) {
                Some(Some(Piece::One(folder))) => folder.as_slice(),
                Some(None) => &rule.name,
                Some(Some(Piece::AnyNumber)) | None => &[],
            };
            let ends = [
                two_bytes(top.iter()),
                two_bytes(rule.name.iter()),
                two_bytes(rule.name.iter().rev()),
            ];
            sieve
                .ends
                .iter_mut()
                .zip(ends.as_flattened())
                .for_each(|(probe, &byte)| probe.require(byte, bit));
            if ends.as_flattened().iter().all(Option::is_none)
                && let Some(run) = run_of(rule)
            {
                sieve.run.iter_mut().zip(run).for_each(|(probe, byte)| probe.require(byte, bit));
                sieve.with_run |= bit;
            }
            sieve.for_files |= if rule.only_folders { 0 } else { bit };
        }
        for probe in &mut sieve.ends {
            probe.passes = probe.passes.map(|rules| rules | probe.indifferent);
        }
        sieve
    }

    /// The rules that may match some entry on `path`.
    pub fn for_path(&self, path: &[u8]) -> u64 {
        let [first, second, ..] = &self.ends;
        let byte = |at: usize| path.get(at).copied().unwrap_or_default();
        let rules = first.matched_by(byte(0)) & second.matched_by(byte(1));
        if self.with_run == 0 {
            return rules;
        }
        let [one, two, three] = &self.run;
        let runs = path
            .array_windows()
            .map(|&[a, b, c]| one.matched_by(a) & two.matched_by(b) & three.matched_by(c));
        rules & runs.fold(!self.with_run, |found, rules| found | rules)
    }

    /// The indexes of those `rules` that may match an entry of this name, lowest first.
    pub fn for_name(
        &self,
        mut rules: u64,
        name: &[u8],
        is_folder: bool,
    ) -> impl Iterator<Item = usize> {
        let [_, _, probes @ ..] = &self.ends;
        for (probe, at) in
            probes.iter().zip([0, 1, name.len().wrapping_sub(1), name.len().wrapping_sub(2)])
        {
            rules &= probe.matched_by(name.get(at).copied().unwrap_or_default());
        }
        rules &= if is_folder { u64::MAX } else { self.for_files };
        std::iter::from_fn(move || {
            let index = (rules != 0).then(|| rules.trailing_zeros() as usize)?;
            rules &= rules - 1;
            Some(index)
        })
    }
}

fn fixed_byte(piece: &Piece<Letter>) -> Option<u8> {
    match piece {
        Piece::One(Letter::Exactly(c)) if c.is_ascii() => Some(*c as u8),
        _ => None,
    }
}

/// The bytes that `pieces` must begin with, as far as they are fixed and ASCII.
fn two_bytes<'a>(mut pieces: impl Iterator<Item = &'a Piece<Letter>>) -> [Option<u8>; 2] {
    let first = pieces.next().and_then(fixed_byte);
    [first, first.and(pieces.next().and_then(fixed_byte))]
}

fn run_of(rule: &Rule) -> Option<[Option<u8>; RUN]> {
    let folders = rule.parents.iter().flatten().filter_map(|folder| match folder {
        Piece::One(name) => Some(name),
        Piece::AnyNumber => None,
    });
    let windows = folders.chain([&rule.name]).flat_map(|name: &Name| name.array_windows());
    windows
        .map(|pieces| pieces.each_ref().map(fixed_byte))
        .find(|run| run.iter().all(Option::is_some))
}
