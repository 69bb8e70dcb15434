//! Words: quotes, escapes and expansions.

use super::escapes::decode_escapes;
use super::scanner::{CONTINUATION, SPLIT_TOKEN, Scanner, ends_word};
use super::{Operator, Part, Word};
use crate::shell::Fault;
use crate::shell::value::name_length;

const UNCLOSED: Fault = Fault::Syntax("an unclosed quote or expansion");
const NOT_ARITHMETIC: Fault = Fault::Syntax("unbalanced parentheses");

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

impl Scanner<'_> {
    pub(super) fn word(&mut self) -> Result<Word, Fault> {
        let start = self.at;
        let parts = self.parts(Within::Nothing)?;
        if parts.is_empty() {
            return Err(Fault::Syntax("an operator where a word should be"));
        }
        Ok(Word { parts, span: self.span_from(start) })
    }

    /// Reads up to the end of what the text is within, and past its closing character.
    pub(super) fn parts(&mut self, within: Within) -> Result<Vec<Part>, Fault> {
        let mut parts = Vec::with_capacity(1);
        // In a pattern such as `"${a%.*}"`, the outer quotes do not disarm wildcards.
        let quoted = within.is_quoted() && !matches!(within, Within::Braces { .. });
        loop {
            let start = self.at;
            let Some(byte) = self.peek() else {
                return if matches!(within, Within::Nothing | Within::Heredoc) {
                    Ok(parts)
                } else {
                    Err(UNCLOSED)
                };
            };
            match (byte, within) {
                _ if !within.is_special(byte) => {
                    let text = self.take_until(|byte| within.is_special(byte));
                    self.push_text(&mut parts, text, quoted, start);
                }
                (b'\\', _) => self.escape(&mut parts, within),
                (b'$', _) => self.dollar(&mut parts, within)?,
                (b'`', _) => parts.push(self.backquotes(within)?),
                (b'"', Within::Quotes) | (b'}', _) => break,
                (b'"', _) => self.double_quotes(&mut parts)?,
                (b'\'', _) => {
                    self.at += 1;
                    let text = self.take_until(|byte| byte == b'\'');
                    self.close_single_quotes(&mut parts, text, start + 1, within)?;
                }
                (_, Within::Arithmetic { close, .. }) if byte == close => break,
                (_, Within::Arithmetic { .. }) => {
                    self.at += 1;
                    parts.extend(self.nested(|inner| inner.parts(within))?);
                }
                _ if !within.is_quoted() && self.eat_any(&["<(", ">("]).is_some() => {
                    parts.push(Part::Process(self.nested(|inner| inner.script(true))?));
                }
                (_, Within::Nothing) => return Ok(parts),
                _ => {
                    let text = self.take_char();
                    self.push_text(&mut parts, text, quoted, start);
                }
            }
        }
        self.at += 1;
        Ok(parts)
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

    fn double_quotes(&mut self, parts: &mut Vec<Part>) -> Result<(), Fault> {
        self.at += 1;
        let inner = self.parts(Within::Quotes)?;
        if inner.is_empty() {
            self.push_text(parts, "", true, self.at);
        }
        parts.extend(inner);
        Ok(())
    }

    fn close_single_quotes(
        &mut self,
        parts: &mut Vec<Part>,
        text: &str,
        start: usize,
        within: Within,
    ) -> Result<(), Fault> {
        // Whether these quotes protect anything depends on the operator and on Bash's version.
        if within != Within::Nothing && text.contains(['$', '`', '}']) {
            return Err(Fault::Syntax("an expansion in single quotes inside another expansion"));
        }
        self.push_text(parts, text, true, start);
        if self.eat("'") { Ok(()) } else { Err(UNCLOSED) }
    }

    /// Takes the text before the first `close` that has no backslash before it.
    fn take_escaped(&mut self, close: u8) -> &str {
        let mut escaped = false;
        let length = self.rest().bytes().position(|byte| {
            let closes = byte == close && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        self.take(length.unwrap_or(self.rest().len()))
    }

    fn backquotes(&mut self, within: Within) -> Result<Part, Fault> {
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
        let mut inner = match self.text.get(..self.at).filter(|_| code.len() == self.at - start) {
            Some(text) => Scanner { text, at: start, ..*self },
            None => Scanner { text: &code, at: 0, is_original: false, ..*self },
        };
        if !self.eat("`") {
            return Err(UNCLOSED);
        }
        let script = inner.nested(|inner| inner.script(false))?;
        self.retries = inner.retries;
        Ok(Part::Substitution { script, quoted: within.is_quoted() })
    }

    /// Reads `((...))`, unless it turns out to be two subshells.
    pub(super) fn arithmetic(&mut self) -> Result<Option<Part>, Fault> {
        let start = self.at;
        if !self.eat("((") {
            return Ok(None);
        }
        let parts =
            self.nested(|inner| inner.parts(Within::Arithmetic { open: b'(', close: b')' }))?;
        if self.eat(")") {
            return Ok(Some(Part::Arithmetic(parts)));
        }
        self.retries = self.retries.checked_sub(1).ok_or(NOT_ARITHMETIC)?;
        self.at = start;
        Ok(None)
    }

    fn dollar(&mut self, parts: &mut Vec<Part>, within: Within) -> Result<(), Fault> {
        let (start, quoted) = (self.at, within.is_quoted());
        let takes_quotes = !matches!(within, Within::Quotes | Within::Heredoc);
        self.at += 1;
        if let Some(arithmetic) = self.arithmetic()? {
            parts.push(arithmetic);
        } else if self.eat("(") {
            parts.push(Part::Substitution {
                script: self.nested(|inner| inner.script(true))?,
                quoted,
            });
        } else if self.eat("[") {
            let within = Within::Arithmetic { open: b'[', close: b']' };
            parts.push(Part::Arithmetic(self.nested(|inner| inner.parts(within))?));
        } else if self.eat("{") {
            parts.push(self.nested(|inner| inner.braces(quoted))?);
        } else if takes_quotes && self.eat("'") {
            let text = decode_escapes(self.take_escaped(b'\''));
            self.close_single_quotes(parts, &text, start + 2, within)?;
        } else if takes_quotes && self.peek() == Some(b'"') {
            self.double_quotes(parts)?;
        } else {
            let name = self.parameter();
            if let Some(next) = self.rest().strip_prefix(CONTINUATION)
                && (name.is_empty()
                    || next.starts_with(|c: char| c.is_ascii_alphanumeric() || "_\\".contains(c)))
            {
                return Err(SPLIT_TOKEN);
            }
            match name {
                // Brace expansion comes first, and may lengthen the name.
                _ if within == Within::Nothing && self.rest().starts_with(['{', ',', '}']) => {
                    parts.push(Part::Opaque { parts: Vec::new(), quoted })
                }
                "" => self.push_text(parts, "$", quoted, start),
                _ => parts.push(Part::Variable {
                    name: name.to_owned(),
                    operator: Operator::None,
                    operand: Vec::new(),
                    quoted,
                }),
            }
        }
        Ok(())
    }

    /// Reads what follows `${`.
    fn braces(&mut self, quoted: bool) -> Result<Part, Fault> {
        let start = self.at;
        let name = self.parameter();
        if name.is_empty() {
            return Err(Fault::Syntax("a `${` without a name"));
        }
        let operator = match self.eat_any(&[":-", "##", "#", "%%", "%", "[@]"]) {
            Some(":-") => Some(Operator::Default),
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
            let parts = self.parts(Within::Braces { quoted })?;
            // `"${a[@]:1}"` makes many words, as an unquoted expansion does.
            let is_one_word = self.text.get(start..self.at).is_some_and(|text| !text.contains('@'));
            return Ok(Part::Opaque { parts, quoted: quoted && is_one_word });
        };
        let operand = self.parts(Within::Braces { quoted })?;
        Ok(Part::Variable { name: name.to_owned(), operator, operand, quoted })
    }
}

impl<'a> Scanner<'a> {
    /// Takes a variable's name, or the one character of a special parameter.
    fn parameter(&mut self) -> &'a str {
        let is_special =
            self.peek().is_some_and(|byte| byte.is_ascii_digit() || b"@*#?-$!".contains(&byte));
        self.take(if is_special { 1 } else { name_length(self.rest()) })
    }
}
