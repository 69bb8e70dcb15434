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
        if is_printable_ascii(self.0) {
            return f.write_str(self.0);
        }
        for c in self.0.chars() {
            if steers_a_terminal(c) {
                write!(f, "{}", c.escape_default())?;
            } else {
                f.write_char(c)?;
            }
        }
        Ok(())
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

/// It has no early exit, so that it compiles to vector instructions.
pub(crate) fn is_printable_ascii(text: &str) -> bool {
    text.bytes().fold(true, |printable, byte| printable & (b' '..=b'~').contains(&byte))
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
    fn suggests_the_nearest_name() {
        assert_eq!(nearest("Cdoe", ["ask", "code", "debug"]), Some("code"));
    }
}
