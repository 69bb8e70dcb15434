//! A scratch workspace and home, and the real binary run in them.

pub mod cases;
mod scratch;

pub use scratch::*;
