//! JavaScript regexes and gitignore rules as matchers, and proofs about them. No I/O.

/// A `fileRegex`.
#[derive(Clone, Debug)]
pub struct Pattern;
