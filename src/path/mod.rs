//! Paths as types. No I/O.

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Anything that exists and is not a folder.
    File,
    Folder,
    Missing,
}
