//! Every integration test, in one binary, because linking is slow.

mod adapter;
mod analysis;
mod config;
mod manage;
mod pattern;
mod shell;
