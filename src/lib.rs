//! A permission gate for coding agents: may this mode make this tool call?
//!
//! An [`Engine`] reads the modes files of one or more workspaces, and keeps up with changes to
//! them. It [decides](Engine::authorize) a [`Call`], [lists the modes](Engine::modes) and gives a
//! mode's [prompt](Engine::prompt). It needs no async runtime, and can be shared between threads.
//!
//! ```
//! use modegate::{Call, Engine, Options, Verdict};
//!
//! let folder = tempfile::tempdir()?;
//! let options = Options { workspaces: vec![folder.path().into()], ..Options::default() };
//! let engine = Engine::new(options)?;
//! let answer = engine.authorize(&Call::new("architect", "write_to_file", "src/main.rs"));
//! assert_eq!(answer.verdict(), Verdict::Deny);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature, `cli`, adds the `modegate` binary. Turn it off to embed the gate.

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)
)]
// Some of the core serves only the binary.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(not(unix))]
compile_error!("modegate needs Linux or macOS. On Windows, install it inside WSL.");

#[doc(inline)]
pub use self::{
    call::{Call, Reading},
    decision::{Answer, Decision, FileRestrictionError, Finding, Reason, Revision, Rule, Verdict},
    engine::{Engine, Error, Mode},
    workspace::Options,
};

// The hidden modules are public only for the binary, the tests and the benchmarks.
// Each module imports only from those above it.

mod input;

mod text;

#[doc(hidden)]
pub mod decision;

#[doc(hidden)]
pub mod path;

#[doc(hidden)]
pub mod pattern;

#[doc(hidden)]
pub mod config;

#[doc(hidden)]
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

#[doc(hidden)]
pub mod workspace;

#[doc(hidden)]
pub mod manage;

#[doc(hidden)]
pub mod approval;

#[doc(hidden)]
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
