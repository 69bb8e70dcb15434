//! Hooks and the MCP proxy.

use crate::report::Bench;

pub fn run(_: &mut Bench) {}
