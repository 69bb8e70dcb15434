//! What can be said about a policy without a call: lint and diff, and the format of a team's own tests.
//! No I/O.

mod diff;
mod expectation;
mod lint;

pub use diff::{Change, Diff, Direction, ModeDiff, diff};
pub use expectation::{Expectation, ExpectationError};
pub use lint::{Check, Finding, RulesPath, lint, lint_patterns, lint_regex, misnamed_file};
