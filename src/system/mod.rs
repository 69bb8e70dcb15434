//! Calls that only some operating systems have.

pub(crate) mod notify;
pub(crate) mod writers;
