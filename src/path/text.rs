//! Paths as text, before the disk is asked.

use std::io;

use crate::text::{Quoted, is_printable_ascii};

pub const MAX_PATH_BYTES: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error("the path is empty")]
    Empty,
    #[error("the path is longer than the limit of {MAX_PATH_BYTES} bytes")]
    TooLong,
    #[error("the path {} has a control character", Quoted(.0))]
    ControlCharacter(String),
    #[error("the path {} leads into a loop of links", Quoted(.0))]
    LinkLoop(String),
    #[error("the path {} cannot be looked up: {}", Quoted(.0), .1)]
    Unreadable(String, io::Error),
}

/// Refuses text that no tool should be given as a path.
pub(crate) fn check(path: &str) -> Result<(), PathError> {
    if path.is_empty() {
        Err(PathError::Empty)
    } else if path.len() > MAX_PATH_BYTES {
        Err(PathError::TooLong)
    } else if !is_printable_ascii(path) && path.contains(char::is_control) {
        Err(PathError::ControlCharacter(path.into()))
    } else {
        Ok(())
    }
}

/// What follows `folder` in `path`, if `path` is that folder or under it. Both are collapsed.
pub(crate) fn under<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    match folder {
        "" => (!path.starts_with('/')).then_some(path),
        "/" => path.strip_prefix('/'),
        _ => path
            .strip_prefix(folder)
            .and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }),
    }
}

/// `path` as seen from `base`.
pub(crate) fn join(base: &str, path: &str) -> String {
    match (base, path) {
        (base, "") => base.into(),
        (base, path) if base.is_empty() || path.starts_with('/') => path.into(),
        (base, path) => [base.trim_end_matches('/'), "/", path].concat(),
    }
}

/// The last part of a path.
pub(crate) fn last_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
