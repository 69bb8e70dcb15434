//! A position in a command's text.

use std::ops::Range;

use super::redirects::Heredoc;
use crate::shell::{Fault, MAX_NESTING, MAX_WORDS};

pub(super) const CONTINUATION: &str = "\\\n";
pub(super) const SPLIT_TOKEN: Fault =
    Fault::Syntax("a line continuation inside an operator or a name");
pub(super) const UNEXPECTED: Fault = Fault::Syntax("a keyword or operator out of place");
pub(super) const UNCLOSED: Fault = Fault::Syntax("an unclosed quote, block or expansion");

pub(super) struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    /// False where `text` is an unescaped copy, whose positions are not the command's.
    pub is_original: bool,
    pub in_substitution: bool,
    /// Those whose text starts at the next newline.
    pub heredocs: Vec<Heredoc>,
    pub progress: Progress,
}

/// What the scanners of a command's parts share.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    depth: usize,
    words: usize,
    pub fault: Option<(Fault, usize)>,
    /// How often `((` has turned out not to be arithmetic. Each time costs a second reading.
    pub retries: u8,
}

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, depth: usize) -> Self {
        let progress = Progress { depth, ..Progress::default() };
        Self { text, at: 0, is_original: true, in_substitution: false, heredocs: vec![], progress }
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).filter(|_| self.progress.fault.is_none()).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().bytes().next()
    }

    pub fn fail(&mut self, fault: Fault) {
        self.progress.fault.get_or_insert((fault, self.at));
    }

    /// Tells whether there is a fault, and if so gives up all the text from `start` on.
    pub fn failed_from(&mut self, start: usize) -> bool {
        self.progress.fault = self.progress.fault.map(|(fault, _)| (fault, start));
        self.progress.fault.is_some()
    }

    /// Counts against the limit on words, which bounds the tree's memory.
    pub fn count(&mut self, words: usize) {
        self.progress.words += words;
        if self.progress.words > MAX_WORDS {
            self.fail(Fault::TooMuch);
        }
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        self.eat_any(&[expected]).is_some()
    }

    pub fn eat_any<'c>(&mut self, choices: &[&'c str]) -> Option<&'c str> {
        let rest = self.rest();
        let found = choices.iter().find(|choice| rest.starts_with(**choice))?;
        self.at += found.len();
        Some(found)
    }

    /// Takes what closes or continues a construct.
    pub fn expect(&mut self, token: &str) {
        let is_there = if token == ")" { self.eat(token) } else { self.eat_keyword(token) };
        if !is_there {
            self.fail(if self.peek().is_none() { UNCLOSED } else { UNEXPECTED });
        }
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

    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.keyword() == keyword && self.eat(keyword)
    }

    /// Skips to the next token, which may be a newline.
    pub fn skip_blanks(&mut self) {
        const OPERATORS: [char; 6] = ['<', '>', '&', '|', ';', '('];
        if !matches!(self.peek(), Some(b' ' | b'\t' | b'\\' | b'#')) {
            return;
        }
        let before = self.text.get(..self.at).unwrap_or_default();
        while self.eat(CONTINUATION) {
            if before.ends_with(OPERATORS)
                && self.rest().starts_with(|c| OPERATORS.contains(&c) || c == '-')
            {
                self.fail(SPLIT_TOKEN);
            }
        }
        while self.eat_any(&[" ", "\t", CONTINUATION]).is_some() {}
        if self.peek() == Some(b'#') {
            self.take_until(|byte| byte == b'\n');
        }
    }

    /// Reads something one level deeper.
    pub fn nested<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.progress.depth >= MAX_NESTING {
            self.fail(Fault::TooDeep);
            return T::default();
        }
        self.progress.depth += 1;
        let result = read(self);
        self.progress.depth -= 1;
        result
    }

    /// Reads the text in `range` by itself, or else an unescaped copy of it.
    pub fn apart<T>(
        &mut self,
        range: Range<usize>,
        copy: Option<&str>,
        read: impl FnOnce(&mut Scanner<'_>) -> T,
    ) -> T {
        let mut inner = Scanner {
            at: if copy.is_some() { 0 } else { range.start },
            is_original: self.is_original && copy.is_none(),
            progress: self.progress,
            ..Scanner::new(copy.or(self.text.get(..range.end)).unwrap_or_default(), 0)
        };
        let result = read(&mut inner);
        self.progress = inner.progress;
        self.failed_from(range.start);
        result
    }
}
