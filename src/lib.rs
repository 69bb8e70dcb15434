//! A permission gate for coding agents: may this mode make this tool call?

#![cfg_attr(
    not(test),
    deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)
)]

pub mod decision;
pub mod text;

pub mod pattern;

pub mod config;

pub mod call;

pub mod policy;

pub mod analysis;

pub mod workspace;

pub mod manage;

pub mod engine;

pub mod wire;

pub mod server;

pub mod client;

pub mod adapter;

pub mod cli;
