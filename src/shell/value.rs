//! Paths as plain strings.

use super::text::Text;
pub use super::text::base_name;

pub const NUMBER: char = '\0';

pub fn shown(text: &str) -> String {
    text.to_owned()
}

pub fn join(folder: &str, path: &str) -> String {
    Text::from(folder).join(&path.into()).to_string()
}
