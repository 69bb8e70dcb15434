//! Paths as text, before the disk is asked.

use std::io;

use crate::text::{Quoted, any_pair};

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

/// The path relative to `root`, if it is spelled so plainly that only a link could make it name
/// another file. This is the common case, and takes one pass that the compiler can vectorise.
#[inline]
pub fn plain_path<'a>(root: &str, path: &'a str) -> Option<&'a str> {
    let relative = match path.starts_with('/') {
        true => under(root, path)?,
        false => path.strip_prefix("./").unwrap_or(path),
    };
    let bytes = relative.as_bytes();
    let (first, last) = (*bytes.first()?, *bytes.last()?);
    // 0xc2 starts the encoding of the control characters from U+0080.
    let is_odd = |byte: u8| (byte < b' ') | (byte == 0x7f) | (byte == 0xc2);
    let odd = is_odd(first)
        || any_pair(bytes, |a, b| is_odd(b) | (a == b'/') & ((b == b'/') | (b == b'.')));
    let is_plain = !odd
        && !matches!(first, b'.' | b'/' | b'~')
        && last != b'/'
        && path.len() <= MAX_PATH_BYTES;
    (is_plain || has_plain_parts(path, relative)).then_some(relative)
}

/// The exact test, for paths with dot files and the like.
fn has_plain_parts(path: &str, relative: &str) -> bool {
    check(path).is_ok() && relative.split('/').all(|part| !matches!(part, "" | "." | ".." | "~"))
}

pub(super) fn check(path: &str) -> Result<(), PathError> {
    if path.is_empty() {
        Err(PathError::Empty)
    } else if path.len() > MAX_PATH_BYTES {
        Err(PathError::TooLong)
    } else if path.contains(char::is_control) {
        Err(PathError::ControlCharacter(path.into()))
    } else {
        Ok(())
    }
}

/// What follows `folder` in `path`, if `path` is that folder or under it. Both are collapsed.
#[inline]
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

/// An absolute path without `.`, `..` or doubled slashes, going by its text alone.
pub(crate) fn collapse(absolute: &str) -> String {
    let mut collapsed = String::with_capacity(absolute.len());
    for part in absolute.split('/') {
        match part {
            "" | "." => {}
            ".." => collapsed.truncate(collapsed.rfind('/').unwrap_or(0)),
            name => collapsed.extend(["/", name]),
        }
    }
    if collapsed.is_empty() { "/".into() } else { collapsed }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unmistakable_spellings_are_plain() {
        for path in ["a/b.md", "./a/b.md", "/w/a/b.md"] {
            assert_eq!(plain_path("/w", path), Some("a/b.md"));
        }
        for path in [".env", "a/.b/c", "~a", "°.md"] {
            assert_eq!(plain_path("/w", path), Some(path));
        }
        for path in [
            "", ".", "a/..", "../a", "a//b", ".//a", "/w//a", "a/", "~/a", "/wx/a", "a\n",
            "\u{85}a",
        ] {
            assert_eq!(plain_path("/w", path), None, "{path:?}");
        }
    }
}
