//! A position in a command's text.

use std::ops::Range;

use crate::shell::{Fault, MAX_NESTING};

pub(super) const CONTINUATION: &str = "\\\n";
pub(super) const SPLIT_TOKEN: Fault =
    Fault::Syntax("a line continuation inside an operator or a name");

pub(super) struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    pub depth: usize,
    /// False where `text` is an unescaped copy, whose positions are not the command's.
    pub is_original: bool,
    /// How many more times `((` may turn out not to be arithmetic. Each costs a second reading.
    pub retries: u8,
}

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, depth: usize) -> Self {
        Self { text, at: 0, depth, is_original: true, retries: 16 }
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    #[inline]
    pub fn eat(&mut self, expected: &str) -> bool {
        // The first byte nearly always settles it, without a call to `memcmp`.
        let found = self.peek() == expected.bytes().next() && self.rest().starts_with(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    #[inline]
    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.eat(choice))
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let taken = self.rest().get(..length).unwrap_or_default();
        self.at += taken.len();
        taken
    }

    pub fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        self.take(self.rest().bytes().position(stops).unwrap_or(self.rest().len()))
    }

    pub fn take_char(&mut self) -> &'a str {
        self.take(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    pub fn span_from(&self, start: usize) -> Range<usize> {
        if self.is_original { start..self.at } else { 0..0 }
    }

    /// The next word as it is written, if it is short enough to be a keyword.
    pub fn keyword(&self) -> &'a str {
        let length = self.rest().bytes().take(10).take_while(|byte| !ends_word(*byte)).count();
        self.rest().get(..length).unwrap_or_default()
    }

    /// Skips to the next token, which may be a newline.
    pub fn skip_blanks(&mut self) -> Result<(), Fault> {
        if !matches!(self.peek(), Some(b' ' | b'\t' | b'\\' | b'#')) {
            return Ok(());
        }
        let follows_operator = self
            .text
            .get(..self.at)
            .is_some_and(|text| text.ends_with(['<', '>', '&', '|', ';', '(']));
        let start = self.at;
        while self.eat(CONTINUATION) {}
        if follows_operator
            && self.at > start
            && self.rest().starts_with(['<', '>', '&', '|', ';', '(', '-'])
        {
            return Err(SPLIT_TOKEN);
        }
        while self.eat_any(&[" ", "\t", CONTINUATION]).is_some() {}
        if self.peek() == Some(b'#') {
            self.take_until(|byte| byte == b'\n');
        }
        Ok(())
    }

    pub fn descend(&mut self) -> Result<(), Fault> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(Fault::TooDeep) } else { Ok(()) }
    }

    /// Reads something one level deeper.
    pub fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let depth = self.depth;
        let result = self.descend().and_then(|()| read(self));
        self.depth = depth;
        result
    }
}
