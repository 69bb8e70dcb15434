//! A `fileRegex`, with JavaScript's meaning and a bounded cost.
//!
//! The source is parsed into one tree. Where the tree can be restated as a formula over plain regexes,
//! DFAs answer. A step-limited backtracker takes the rest.

mod backtrack;
pub(super) mod dfa;
pub(super) mod formula;
mod program;
mod syntax;
pub(super) mod units;

use std::fmt;
use std::sync::{Arc, OnceLock};

use dfa::Automata;
use program::Program;
pub use syntax::PatternError;

/// A match ran past its step budget or a size limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the pattern is too costly to match")]
pub struct TooCostly;

/// A flagless JavaScript regex. It is compiled on first use, and clones share the result.
#[derive(Clone)]
pub struct Pattern(Arc<Shared>);

struct Shared {
    source: Box<str>,
    automata: OnceLock<Option<Automata>>,
    program: OnceLock<Option<Program>>,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, PatternError> {
        syntax::parse(source)?;
        let (automata, program) = Default::default();
        Ok(Self(Arc::new(Shared { source: source.into(), automata, program })))
    }

    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    /// Whether the pattern is found anywhere in `path`.
    pub fn matches(&self, path: &str) -> Result<bool, TooCostly> {
        match self.automata().and_then(|automata| automata.matches(path)) {
            Some(found) => Ok(found),
            None => self.backtrack(path),
        }
    }

    /// Whether a match costs enough to be worth caching.
    pub fn backtracks(&self) -> bool {
        self.automata().is_none()
    }

    pub(super) fn formula(&self) -> formula::Formula<regex_syntax::hir::Hir> {
        self.tree().map_or(formula::Formula::Unknown, |tree| formula::of(&tree))
    }

    fn automata(&self) -> Option<&Automata> {
        self.0.automata.get_or_init(|| Automata::new(&self.tree()?)).as_ref()
    }

    fn backtrack(&self, path: &str) -> Result<bool, TooCostly> {
        let program = self.0.program.get_or_init(|| Program::new(&self.tree()?).ok());
        backtrack::search(program.as_ref().ok_or(TooCostly)?, path)
    }

    /// Parsed anew, because a tree is far larger than its source and most patterns are never used.
    fn tree(&self) -> Option<syntax::Node> {
        syntax::parse(self.as_str()).ok()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Pattern {}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.as_str()).finish()
    }
}
