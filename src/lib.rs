//! A permission gate for coding agents: may this mode make this tool call?
//!
//! [`engine::Engine`] decides a [`call::Call`] and gives a [`decision::Answer`]. `docs/architecture.md` has
//! the design. The hidden modules are public only for the binary, the tests and the benchmarks.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)
)]

// Each module imports only from those above it.

mod input;

mod text;

pub mod decision;

#[doc(hidden)]
pub mod path;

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

mod system;

#[doc(hidden)]
pub mod repository;

pub mod workspace;

#[doc(hidden)]
pub mod manage;

#[doc(hidden)]
pub mod approval;

pub mod engine;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod report;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod confine;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod wire;

#[cfg(feature = "cli")]
mod server;

#[cfg(feature = "cli")]
mod client;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod adapter;

#[cfg(feature = "cli")]
mod setup;

#[cfg(feature = "cli")]
mod console;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
