//! Tool calls to actions: the catalogue, arguments, patches and the shell. No I/O.

mod action;
pub mod patch;
pub mod shell;

pub use action::{Access, Action, HandOff, SearchFilter};
