//! Every integration test, in one binary, because linking is slow.

mod support;

mod adapter;
mod analysis;
mod config;
mod gate;
mod manage;
mod pattern;
mod server;
mod shell;
