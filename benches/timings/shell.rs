//! Commands.

use crate::report::Bench;

pub fn run(_: &mut Bench) {}
