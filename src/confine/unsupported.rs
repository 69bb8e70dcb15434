//! Stands in for `linux` on other systems.

use std::process::ExitCode;

use super::{Request, RunError, Unavailable};
use crate::engine::{Engine, Session};

fn unavailable() -> Unavailable {
    let cause = "that needs Linux on x86-64 or ARM64; `modegate verify` checks changes afterwards";
    Unavailable(cause.to_owned())
}

pub(super) fn check() -> Result<(), Unavailable> {
    Err(unavailable())
}

pub(super) fn is_confined() -> bool {
    false
}

pub(super) fn run(_: &Engine, _: Session<'_>, _: &Request<'_>) -> Result<ExitCode, RunError> {
    Err(unavailable().into())
}
