//! Lint, diff and proofs.

use crate::report::Bench;

pub fn run(_: &mut Bench) {}
