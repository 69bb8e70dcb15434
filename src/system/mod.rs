//! Calls that only some operating systems have.

#[cfg(all(target_os = "linux", feature = "cli"))]
pub(crate) mod memory;
pub(crate) mod notify;
pub(crate) mod writers;
