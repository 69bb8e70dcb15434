//! A scratch workspace and home, and the real binary run in them.

pub mod cases;
mod scratch;

pub use scratch::*;

/// A modes file in which `code` may read, and edit what matches `pattern`.
pub fn code_limited_to(pattern: &str) -> String {
    format!(
        "customModes:\n  - slug: code\n    name: Code\n    roleDefinition: r\n    groups:\n      - read\n      \
         - - edit\n        - fileRegex: '{pattern}'\n"
    )
}
