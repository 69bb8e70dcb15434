//! Words: quotes, escapes and expansions.

use super::scanner::{CONTINUATION, SPLIT_TOKEN, Scanner, UNCLOSED, ends_word};
use super::{Operator, Part, Word};
use crate::shell::Fault;
use crate::shell::text::split_name;

const MAX_RETRIES: u8 = 16;

/// What surrounds the text being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    Nothing,
    Quotes,
    Heredoc,
    Braces { quoted: bool },
    Arithmetic { open: u8, close: u8 },
}

impl Within {
    fn is_quoted(self) -> bool {
        !matches!(self, Self::Nothing | Self::Braces { quoted: false })
    }

    fn is_special(self, byte: u8) -> bool {
        matches!(byte, b'\\' | b'$' | b'`')
            || match self {
                Self::Nothing => ends_word(byte) || matches!(byte, b'"' | b'\''),
                Self::Quotes => byte == b'"',
                Self::Heredoc => false,
                Self::Braces { .. } => matches!(byte, b'"' | b'\'' | b'}' | b'<' | b'>'),
                Self::Arithmetic { open, close } => [b'"', b'\'', open, close].contains(&byte),
            }
    }
}

impl<'a> Scanner<'a> {
    pub(super) fn word(&mut self) -> Word {
        let start = self.at;
        let parts = self.parts(Within::Nothing);
        if parts.is_empty() {
            self.fail(Fault::Syntax("an operator where a word should be"));
        }
        Word { parts, span: self.span_from(start) }
    }

    /// Reads up to the end of what the text is within, and past its closing character.
    pub(super) fn parts(&mut self, within: Within) -> Vec<Part> {
        let mut parts = Vec::with_capacity(1);
        // In a pattern such as `"${a%.*}"`, the outer quotes do not disarm wildcards.
        let quoted = within.is_quoted() && !matches!(within, Within::Braces { .. });
        while let Some(byte) = self.peek() {
            let start = self.at;
            match (byte, within) {
                _ if !within.is_special(byte) => {
                    let text = self.take_until(|byte| within.is_special(byte));
                    self.push_text(&mut parts, text, quoted, start);
                }
                (b'\\', _) => self.escape(&mut parts, within),
                (b'$', _) => self.dollar(&mut parts, within),
                (b'`', _) => parts.push(self.backquotes(within)),
                (b'"', Within::Quotes) | (b'}' | b')' | b']', _) if within != Within::Nothing => {
                    self.at += 1;
                    return parts;
                }
                (b'"', _) => self.double_quotes(&mut parts),
                (b'\'', _) => {
                    self.at += 1;
                    let text = self.take_until(|byte| byte == b'\'');
                    self.close_single_quotes(&mut parts, text, start + 1, within);
                }
                (_, Within::Arithmetic { .. }) => {
                    self.at += 1;
                    parts.extend(self.nested(|inner| inner.parts(within)));
                }
                _ if !within.is_quoted() && self.eat_any(&["<(", ">("]).is_some() => {
                    parts.push(Part::Process(self.substitution()));
                }
                (_, Within::Nothing) => break,
                _ => {
                    let text = self.take_char();
                    self.push_text(&mut parts, text, quoted, start);
                }
            }
            self.count(1);
        }
        if !matches!(within, Within::Nothing | Within::Heredoc) {
            self.fail(UNCLOSED);
        }
        parts
    }

    fn push_text(&self, parts: &mut Vec<Part>, text: &str, quoted: bool, start: usize) {
        let span = self.span_from(start);
        match parts.last_mut() {
            Some(Part::Text { text: earlier, quoted: false, span: whole }) if !quoted => {
                earlier.push_str(text);
                whole.end = span.end;
            }
            _ => parts.push(Part::Text { text: text.to_owned(), quoted, span }),
        }
    }

    fn escape(&mut self, parts: &mut Vec<Part>, within: Within) {
        let start = self.at;
        if self.eat(CONTINUATION) {
            return;
        }
        self.at += 1;
        let escapes = match (self.peek(), within) {
            (None, _) => false,
            (Some(byte), Within::Quotes | Within::Heredoc) => within.is_special(byte),
            _ => true,
        };
        let text = if escapes { self.take_char() } else { "\\" };
        self.push_text(parts, text, true, start);
    }

    fn double_quotes(&mut self, parts: &mut Vec<Part>) {
        self.at += 1;
        let inner = self.parts(Within::Quotes);
        if inner.is_empty() {
            self.push_text(parts, "", true, self.at);
        }
        parts.extend(inner);
    }

    fn close_single_quotes(
        &mut self,
        parts: &mut Vec<Part>,
        text: &str,
        start: usize,
        within: Within,
    ) {
        // Whether these quotes protect anything depends on the operator and on Bash's version.
        if within != Within::Nothing && text.contains(['$', '`', '}']) {
            self.fail(Fault::Syntax("an expansion in single quotes inside another expansion"));
        }
        self.push_text(parts, text, true, start);
        if !self.eat("'") {
            self.fail(UNCLOSED);
        }
    }

    /// Takes the text before the first `close` that has no backslash before it.
    fn take_escaped(&mut self, close: u8) -> &'a str {
        let mut escaped = false;
        let length = self.rest().bytes().position(|byte| {
            let closes = byte == close && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        self.take(length.unwrap_or(self.rest().len()))
    }

    fn backquotes(&mut self, within: Within) -> Part {
        self.at += 1;
        let start = self.at;
        let mut chars = self.take_escaped(b'`').chars().peekable();
        let mut code = String::new();
        while let Some(c) = chars.next() {
            let is_escaped = |next: &char| {
                matches!(next, '$' | '`' | '\\') || (*next == '"' && within == Within::Quotes)
            };
            code.push(if c == '\\' { chars.next_if(is_escaped).unwrap_or(c) } else { c });
        }
        let range = start..self.at;
        if !self.eat("`") {
            self.fail(UNCLOSED);
        }
        let copy = (code.len() != range.len()).then_some(code.as_str());
        let script = self.apart(range, copy, |inner| inner.nested(|inner| inner.script()));
        Part::Substitution { script: Box::new(script), quoted: within.is_quoted() }
    }

    /// Reads `((...))`, unless it turns out to be two subshells.
    pub(super) fn arithmetic(&mut self) -> Option<Part> {
        let start = self.at;
        if !self.eat("((") {
            return None;
        }
        let parts =
            self.nested(|inner| inner.parts(Within::Arithmetic { open: b'(', close: b')' }));
        if self.eat(")") {
            return Some(Part::Arithmetic(parts));
        }
        self.progress.retries = self.progress.retries.saturating_add(1);
        if self.progress.retries > MAX_RETRIES {
            self.fail(Fault::Syntax("unbalanced parentheses"));
        }
        self.failed_from(start);
        self.at = start;
        None
    }

    fn dollar(&mut self, parts: &mut Vec<Part>, within: Within) {
        let start = self.at;
        let quoted = within.is_quoted();
        let takes_quotes = !matches!(within, Within::Quotes | Within::Heredoc);
        let opaque = Part::Opaque { parts: Vec::new(), quoted };
        self.at += 1;
        if let Some(arithmetic) = self.arithmetic() {
            parts.push(arithmetic);
        } else if self.eat("(") {
            parts.push(Part::Substitution { script: self.substitution(), quoted });
        } else if self.eat("[") {
            let within = Within::Arithmetic { open: b'[', close: b']' };
            parts.push(Part::Arithmetic(self.nested(|inner| inner.parts(within))));
        } else if self.eat("{") {
            parts.extend(self.nested(|inner| Some(inner.braces(quoted))));
        } else if takes_quotes && self.eat("'") {
            let text = decode_escapes(self.take_escaped(b'\''));
            self.close_single_quotes(parts, text.as_deref().unwrap_or_default(), start + 2, within);
            parts.extend(text.is_none().then_some(opaque));
        } else if takes_quotes && self.peek() == Some(b'"') {
            self.double_quotes(parts);
        } else {
            let name = self.parameter();
            if let Some(next) = self.rest().strip_prefix(CONTINUATION)
                && (name.is_empty()
                    || next.starts_with(|c: char| c.is_ascii_alphanumeric() || "_\\".contains(c)))
            {
                self.fail(SPLIT_TOKEN);
            }
            let after_flags = self.rest().trim_start_matches(['~', '=', '^']);
            match name {
                // Brace expansion comes first, and may lengthen the name.
                _ if within == Within::Nothing && self.rest().starts_with(['{', ',', '}']) => {
                    parts.push(opaque)
                }
                // zsh's `$~name` and `$10`.
                "" if !split_name(after_flags).0.is_empty() => parts.push(opaque),
                "1" if self.peek().is_some_and(|byte| byte.is_ascii_digit()) => parts.push(opaque),
                "" => self.push_text(parts, "$", quoted, start),
                _ => parts.push(self.variable(name, quoted)),
            }
        }
    }

    /// Reads what zsh takes for a part of `$name`.
    fn variable(&mut self, name: &str, quoted: bool) -> Part {
        let start = self.at;
        const MODIFIERS: [&str; 12] =
            [":a", ":A", ":c", ":e", ":h", ":l", ":P", ":q", ":Q", ":r", ":t", ":u"];
        while self.eat_any(&MODIFIERS).is_some() {}
        let mut operand = Vec::new();
        let replaces = [":s", ":gs"].iter().filter_map(|sign| self.rest().strip_prefix(sign));
        let is_modified = self.at > start
            || self.peek() == Some(b'[')
            || replaces.into_iter().any(|rest| rest.starts_with(|c: char| !c.is_alphanumeric()));
        if is_modified {
            self.count(2);
            let modifiers = self.text.get(start..self.at).unwrap_or_default();
            self.push_text(&mut operand, modifiers, true, start);
        }
        let operator = if is_modified { Operator::Modified } else { Operator::None };
        Part::Variable { name: name.to_owned(), operator, operand, quoted }
    }

    /// Reads what follows `${`.
    fn braces(&mut self, quoted: bool) -> Part {
        let start = self.at;
        let name = self.parameter();
        if name.is_empty() {
            self.fail(Fault::Syntax("a `${` without a name"));
        }
        let operator = match self.eat_any(&[":-", ":?", "##", "#", "%%", "%", "[@]"]) {
            Some(":-") => Some(Operator::Default),
            Some(":?") => Some(Operator::Required),
            Some(sign) if sign != "[@]" => {
                Some(Operator::Drop { from_start: sign.starts_with('#'), longest: sign.len() == 2 })
            }
            _ if self.peek() != Some(b'}') => None,
            Some(_) => Some(Operator::Elements),
            None => Some(Operator::None),
        };
        let Some(operator) =
            operator.filter(|operator| *operator == Operator::None || !"@*#".contains(name))
        else {
            self.at = start;
            let parts = self.parts(Within::Braces { quoted });
            // `"${a[@]:1}"` makes many words, as an unquoted expansion does.
            let is_one_word = self.text.get(start..self.at).is_some_and(|text| !text.contains('@'));
            return Part::Opaque { parts, quoted: quoted && is_one_word };
        };
        let operand = self.parts(Within::Braces { quoted });
        Part::Variable { name: name.to_owned(), operator, operand, quoted }
    }

    /// Takes a variable's name, or the one character of a special parameter.
    fn parameter(&mut self) -> &'a str {
        let is_special =
            self.peek().is_some_and(|byte| byte.is_ascii_digit() || b"@*#?-$!".contains(&byte));
        self.take(if is_special { 1 } else { split_name(self.rest()).0.len() })
    }
}

/// Decodes the backslash escapes of `$'...'`. `None` if the result is not text.
fn decode_escapes(escaped: &str) -> Option<String> {
    const LETTERS: &str = "abeEfnrtv\\'\"?";
    const MEANINGS: &str = "\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\'\"?";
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
            Some('c') => return None,
            Some(letter) => {
                match LETTERS.find(letter) {
                    Some(index) => text.extend(MEANINGS.chars().nth(index)),
                    None => text.extend(['\\', letter]),
                }
                continue;
            }
        };
        let digits = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix));
        let code = digits.take(most).fold(0, |code, digit| code * radix + digit);
        text.push(char::from_u32(code).filter(|c| *c != '\0' && (c.is_ascii() || most > 3))?);
    }
    Some(text)
}
