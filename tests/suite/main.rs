//! Every integration test, in one binary, because linking is slow.

mod support;

mod adapter;
mod analysis;
mod approval;
mod config;
mod confine;
mod console;
mod gate;
mod git;
mod manage;
mod pattern;
mod server;
mod setup;
mod shell;
