//! A workspace's folder.

use std::{
    fs,
    io::{self, ErrorKind},
    path::Path,
};

use super::{RealDisk, resolve::stored_spelling};
use crate::path::{Absolute, join, under};

/// A workspace's folder as it is stored, with its own links resolved.
#[derive(Debug)]
pub struct Root {
    path: Absolute,
    home: Option<String>,
}

impl Root {
    pub fn new(folder: &Path, home: Option<&Path>) -> io::Result<Self> {
        let path = fs::canonicalize(folder)?;
        if !path.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        let path = path.to_str().ok_or_else(|| io::Error::other("its name is not UTF-8"))?;
        let home = home.map(|home| home.to_string_lossy().into_owned());
        Ok(Self { path: stored_spelling(&RealDisk, path), home })
    }

    pub fn as_str(&self) -> &str {
        &self.path
    }

    pub fn path(&self) -> &Path {
        self.path.as_path()
    }

    pub(crate) fn folder(&self) -> &Absolute {
        &self.path
    }

    pub(crate) fn home(&self) -> Option<&str> {
        self.home.as_deref()
    }

    /// A path that is absolute or counts from the root, made absolute.
    pub(crate) fn absolute(&self, path: &str) -> String {
        join(&self.path, path)
    }

    /// What a path means to a tool that expands `~`, if it starts with one.
    pub(crate) fn in_home(&self, path: &str) -> Option<String> {
        let rest = under("~", path)?;
        Some(join(self.home()?, rest.trim_start_matches('/')))
    }
}
