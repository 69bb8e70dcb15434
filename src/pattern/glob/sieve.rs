//! Rules out nearly every rule for an entry by looking at six of its bytes.

use super::rule::{Letter, Piece, Rule};

/// The first two bytes of the path, and the first two and last two of the name.
const PROBES: usize = 6;
/// A byte's low five bits, which are the same for both cases of a letter.
const BUCKETS: usize = 32;

/// Sets of rules, as bits.
#[derive(Clone, Debug)]
pub struct Sieve {
    /// For each probe and bucket, the rules that such a byte does not rule out.
    passes: [[u64; BUCKETS]; PROBES],
    for_files: u64,
}

impl Sieve {
    pub const RULES: usize = u64::BITS as usize;

    pub fn new(rules: &[Rule]) -> Self {
        let mut sieve = Self { passes: [[0; BUCKETS]; PROBES], for_files: 0 };
        let mut indifferent = [0; PROBES];
        for (index, rule) in rules.iter().enumerate() {
            let bit = 1 << index;
            let top = match rule.parents.as_ref().map(|parents| parents.first()) {
                Some(Some(Piece::One(folder))) => folder.as_slice(),
                Some(None) => &rule.name,
                Some(Some(Piece::AnyNumber)) | None => &[],
            };
            let needs =
                [two_bytes(top.iter()), two_bytes(rule.name.iter()), two_bytes(rule.name.iter().rev())];
            for ((need, passes), any) in
                needs.as_flattened().iter().zip(&mut sieve.passes).zip(&mut indifferent)
            {
                *need.and_then(|byte| passes.get_mut(usize::from(byte) % BUCKETS)).unwrap_or(any) |= bit;
            }
            sieve.for_files |= if rule.only_folders { 0 } else { bit };
        }
        for (passes, any) in sieve.passes.iter_mut().zip(indifferent) {
            passes.iter_mut().for_each(|rules| *rules |= any);
        }
        sieve
    }

    /// The indexes of the rules that may match, lowest first.
    #[inline]
    pub fn candidates(&self, entry: &str, name: &str, is_folder: bool) -> impl Iterator<Item = usize> {
        let (entry, name) = (entry.as_bytes(), name.as_bytes());
        let second_last = name.get(name.len().wrapping_sub(2));
        let probes = [entry.first(), entry.get(1), name.first(), name.get(1), name.last(), second_last];
        let mut left = if is_folder { u64::MAX } else { self.for_files };
        for (byte, passes) in probes.into_iter().zip(&self.passes) {
            left &= passes.get(byte.map_or(0, |&byte| usize::from(byte) % BUCKETS)).unwrap_or(&u64::MAX);
        }
        std::iter::from_fn(move || {
            let index = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(index)
        })
    }
}

/// The bytes that `pieces` must begin with, as far as they are fixed and ASCII.
fn two_bytes<'a>(pieces: impl Iterator<Item = &'a Piece<Letter>>) -> [Option<u8>; 2] {
    let mut bytes = pieces.map_while(|piece| match piece {
        Piece::One(Letter::Exactly(c)) if c.is_ascii() => Some(*c as u8),
        _ => None,
    });
    let first = bytes.next();
    [first, first.and(bytes.next())]
}
