//! Showing users' text without letting it act on a terminal, a log or a message.

use std::{
    fmt::{self, Write},
    path::Path,
};

/// Displays text on one line, with control and direction-changing characters escaped.
pub struct Plain<'a>(pub &'a str);

/// Displays a path as [`Plain`] does.
pub struct PlainPath<'a>(pub &'a Path);

/// Displays text as [`Plain`] does, in double quotes, and cut short if it is very long.
pub struct Quoted<'a>(pub &'a str);

const MAX_QUOTED_BYTES: usize = 300;

fn steers_a_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // No early exit, so that the compiler can vectorise the common case.
        if self.0.bytes().fold(true, |printable, byte| printable & (b' '..=b'~').contains(&byte)) {
            return f.write_str(self.0);
        }
        self.0.chars().try_for_each(|c| match steers_a_terminal(c) {
            true => write!(f, "{}", c.escape_default()),
            false => f.write_char(c),
        })
    }
}

impl fmt::Display for PlainPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Plain(&self.0.to_string_lossy()).fmt(f)
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, cut) = self.0.split_at(self.0.floor_char_boundary(MAX_QUOTED_BYTES));
        f.write_char('"')?;
        Plain(shown).fmt(f)?;
        f.write_str(if cut.is_empty() { "\"" } else { "…\"" })
    }
}

/// Whether any two neighbouring bytes pass `test`. Whole blocks are tested with no early exit, so
/// that a `test` without branches compiles to vector instructions.
#[inline]
pub(crate) fn any_pair(bytes: &[u8], test: impl Fn(u8, u8) -> bool) -> bool {
    let (Some((_, firsts)), Some((_, seconds))) = (bytes.split_last(), bytes.split_first()) else {
        return false;
    };
    let scan = |firsts: &[u8], seconds: &[u8]| {
        firsts.iter().zip(seconds).fold(false, |found, (&a, &b)| found | test(a, b))
    };
    let Some((last_firsts, last_seconds)) =
        firsts.last_chunk::<16>().zip(seconds.last_chunk::<16>())
    else {
        return scan(firsts, seconds);
    };
    let mut blocks = firsts.as_chunks::<16>().0.iter().zip(seconds.as_chunks::<16>().0);
    scan(last_firsts, last_seconds) || blocks.any(|(firsts, seconds)| scan(firsts, seconds))
}

/// The known name that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and no real name is this long.
    const MAX_COMPARED_BYTES: usize = 64;
    let fold =
        |text: &str| text.split_at(text.floor_char_boundary(MAX_COMPARED_BYTES)).0.to_lowercase();
    let name = fold(name);
    known.into_iter().min_by_key(|known| (strsim::osa_distance(&name, &fold(known)), *known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_would_steer_a_terminal() {
        assert_eq!(Plain("é\\.md\n\u{1b}[2J\u{202e}").to_string(), r"é\.md\n\u{1b}[2J\u{202e}");
    }

    #[test]
    fn cuts_long_text_between_characters() {
        assert_eq!(Quoted(&"語".repeat(500)).to_string(), format!("\"{}…\"", "語".repeat(100)));
    }

    #[test]
    fn finds_a_pair_at_any_place() {
        for (len, at) in (2..70).flat_map(|len| (0..len - 1).map(move |at| (len, at))) {
            let mut bytes = vec![0; len];
            bytes[at] = 1;
            assert!(!any_pair(&bytes, |a, b| a == 1 && b == 2));
            bytes[at + 1] = 2;
            assert!(any_pair(&bytes, |a, b| a == 1 && b == 2), "{at} of {len}");
        }
    }

    #[test]
    fn suggests_the_nearest_name() {
        assert_eq!(nearest("Cdoe", ["ask", "code", "debug"]), Some("code"));
    }
}
