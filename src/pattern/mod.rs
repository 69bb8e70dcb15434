//! JavaScript regexes and gitignore rules as matchers, and proofs about them. No I/O.

mod glob;
mod proof;
mod regex;

pub use self::regex::{Pattern, PatternError, TooCostly};
pub use glob::{GlobError, Globs};
pub use proof::{Budget, Paths, Query, Unknown};
