//! A permission gate for coding agents: may this mode make this tool call?
//!
//! [`engine::Engine`] decides a [`call::Call`] and gives a [`decision::Answer`]. `docs/architecture.md` has
//! the design. The hidden modules are public only for the binary, the tests and the benchmarks.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)
)]

// Each module imports only from those above it.
pub mod decision;
mod input;
mod text;

#[doc(hidden)]
pub mod pattern;

#[doc(hidden)]
pub mod config;

pub mod call;

#[doc(hidden)]
pub mod shell;

#[doc(hidden)]
pub mod policy;

#[doc(hidden)]
pub mod analysis;

pub mod workspace;

mod manage;

pub mod engine;

pub mod wire;

mod server;

mod client;

#[doc(hidden)]
pub mod adapter;

#[doc(hidden)]
pub mod cli;
