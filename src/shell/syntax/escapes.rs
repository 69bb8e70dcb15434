//! The backslash escapes of `$'...'`.

use crate::shell::value::UNKNOWN;

pub fn decode_escapes(escaped: &str) -> String {
    let mut text = String::new();
    let mut chars = escaped.chars().peekable();
    while let Some(c) = chars.next() {
        if c != '\\' {
            text.push(c);
            continue;
        }
        let (radix, most) = match chars.next_if(|c| !c.is_digit(8)) {
            None => (8, 3),
            Some('x') => (16, 2),
            Some('u') => (16, 4),
            Some('U') => (16, 8),
            Some(letter) => {
                match "abeEfnrtv\\'\"?c"
                    .chars()
                    .zip("\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\'\"?\0".chars())
                    .find(|(name, _)| *name == letter)
                {
                    Some((_, meaning)) => text.push(meaning),
                    None => text.extend(['\\', letter]),
                }
                continue;
            }
        };
        let digits = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix));
        let code = digits.take(most).fold(0, |code, digit| code * radix + digit);
        // A lone byte above ASCII is not text.
        text.push(char::from_u32(code).filter(|c| c.is_ascii() || most > 3).unwrap_or(UNKNOWN));
    }
    text
}
