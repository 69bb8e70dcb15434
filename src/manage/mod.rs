//! Prompts, and changes to the files that hold modes.

mod change;
pub mod disk;
mod error;
mod fields;
mod lint;
mod migrate;
pub mod models;
mod rules;
mod store;
mod swap;
mod transfer;
mod view;

pub use change::Change;
pub use error::ManageError;
pub use fields::{Fields, Limit, option};
pub use lint::{lint, lint_file, sources_with};
pub use rules::Rules;
pub use store::{Level, Store};
pub use transfer::{Import, Plan, export};
pub use view::{GrantView, ModeView, find, working};
