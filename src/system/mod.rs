//! Calls that only some operating systems have.

pub(crate) mod writers;
