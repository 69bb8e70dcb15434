//! The files that an `apply_patch` patch touches.

use memchr::{memchr, memmem, memrchr};

use super::Access;

/// JavaScript's `trim` and Rust's differ by one character each, and there are patch tools in both.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// Every path in the patch's headers, with what is done to it. Empty if it has no headers.
pub fn touched(patch: &str) -> Vec<(Access, &str)> {
    let mut touched = Vec::new();
    for header in headers(patch) {
        let Some((kind, path)) = header.split_once(':') else { continue };
        let access = match kind.trim_start_matches(is_blank) {
            "Add File" | "Update File" => Access::Write,
            "Move to" => {
                touched.extend(touched.last().map(|&(_, updated)| (Access::MoveAway, updated)));
                Access::Write
            }
            "Delete File" => Access::Remove,
            _ => continue,
        };
        touched.push((access, path.trim_matches(is_blank)));
    }
    let mut seen = foldhash::HashSet::default();
    touched.retain(|change| seen.insert(*change));
    touched
}

/// What follows `***` on each line that starts with it. Lines of content are skipped unread.
fn headers(patch: &str) -> impl Iterator<Item = &str> {
    let mut rest = patch;
    std::iter::from_fn(move || {
        loop {
            let (before, after) = rest.split_at(memmem::find(rest.as_bytes(), b"***")?);
            let line;
            (line, rest) = after.split_at(memchr(b'\n', after.as_bytes()).unwrap_or(after.len()));
            let (_, indent) = before.split_at(memrchr(b'\n', before.as_bytes()).unwrap_or(0));
            if indent.chars().all(is_blank) {
                return line.strip_prefix("***");
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_headers_however_they_are_spaced() {
        let patch = "*** Begin Patch\r\n\u{feff}\t*** Update File:a b.md \r\n\u{a0}*** Move to: c\r\n*** Delete File: d";
        assert_eq!(
            touched(patch),
            [
                (Access::Write, "a b.md"),
                (Access::MoveAway, "a b.md"),
                (Access::Write, "c"),
                (Access::Remove, "d")
            ]
        );
    }

    #[test]
    fn content_is_not_a_header() {
        assert_eq!(
            touched("*** Add File: a\n+*** Delete File: b\n+ *** *** Add File: c\n"),
            [(Access::Write, "a")]
        );
    }
}
