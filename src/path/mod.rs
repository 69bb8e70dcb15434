//! Paths as types: where a file is, and whether that is in the workspace. No I/O.

mod text;

use std::{borrow::Borrow, ops::Deref, path::Path};

pub use text::{MAX_PATH_BYTES, PathError};
pub(crate) use text::{check, join, last_name, under};

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Anything that exists and is not a folder.
    File,
    Folder,
    Missing,
}

/// Where a file is, as far as a mode's rules are concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place<'a> {
    Inside(Inside<'a>),
    Outside(&'a Absolute),
}

/// A place in the served checkout, or in a worktree of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inside<'a> {
    /// From the root of its checkout, which is itself the empty path.
    pub path: &'a str,
    /// The agent works in a worktree, and this is another checkout.
    pub is_in_other_checkout: bool,
}

impl<'a> Place<'a> {
    /// A path from the root of the agent's own checkout.
    pub fn inside(path: &'a str) -> Self {
        Self::Inside(Inside { path, is_in_other_checkout: false })
    }

    /// How a message names it.
    pub fn name(self) -> &'a str {
        match self {
            Self::Inside(Inside { path: "", .. }) => ".",
            Self::Inside(inside) => inside.path,
            Self::Outside(path) => path,
        }
    }
}

/// An absolute path without `.`, `..` or needless slashes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Absolute(String);

impl Absolute {
    /// Goes by the text alone. A relative path counts from `/`.
    pub fn new(path: impl Into<String>) -> Self {
        let path = path.into();
        if is_collapsed(&path) {
            return Self(path);
        }
        let mut collapsed = Self("/".to_owned());
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." => collapsed.pop(),
                name => collapsed.push(name),
            }
        }
        collapsed
    }

    /// The entry called `name` in this folder.
    #[must_use]
    pub fn child(&self, name: &str) -> Self {
        Self([self.0.trim_end_matches('/'), "/", name].concat())
    }

    pub fn push(&mut self, name: &str) {
        if self.0 != "/" {
            self.0.push('/');
        }
        self.0.push_str(name);
    }

    pub fn pop(&mut self) {
        self.0.truncate(self.0.rfind('/').unwrap_or(0).max(1));
    }

    /// This path, and then each folder above it.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        self.as_path().ancestors().filter_map(Path::to_str)
    }

    pub fn is_within(&self, folder: &str) -> bool {
        under(folder, self).is_some()
    }

    pub fn as_path(&self) -> &Path {
        Path::new(&self.0)
    }
}

/// Errs towards "no", as for a name that starts with a dot.
fn is_collapsed(path: &str) -> bool {
    let pairs = path.bytes().zip(path.bytes().skip(1));
    let is_odd = |(first, second)| (first == b'/') & ((second == b'/') | (second == b'.'));
    let has_odd_part = pairs.fold(false, |found, pair| found | is_odd(pair));
    path.starts_with('/') && !path.ends_with('/') && !has_odd_part
}

impl Deref for Absolute {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Absolute {
    fn borrow(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_absolute_path_is_collapsed_by_its_text() {
        let cases =
            [("/a//b/./c/", "/a/b/c"), ("/a/../../b", "/b"), ("/", "/"), ("/a/.b", "/a/.b")];
        for (spelled, collapsed) in cases {
            assert_eq!(&*Absolute::new(spelled), collapsed);
        }
    }
}
