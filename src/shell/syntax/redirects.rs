//! Redirects and heredocs.

use std::sync::{Arc, OnceLock};

use super::scanner::Scanner;
use super::words::Within;
use super::{Part, Redirect, RedirectKind, Word};
use crate::shell::Fault;
use crate::shell::text::split_name;

/// A heredoc whose body starts at the next newline.
pub(super) struct Heredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    body: Arc<OnceLock<Word>>,
}

impl Scanner<'_> {
    /// Reads a redirect, if one is next.
    pub(super) fn redirect(&mut self) -> Option<Redirect> {
        const OPERATORS: [&str; 12] =
            ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];
        self.skip_blanks();
        let start = self.at;
        let descriptor = match self.rest().strip_prefix('{').map(split_name) {
            Some((name, rest)) if rest.starts_with('}') => self.take(name.len() + 2),
            _ => self.take_until(|byte| !byte.is_ascii_digit()),
        };
        let is_next = matches!(self.peek(), Some(b'<' | b'>'))
            || (descriptor.is_empty() && self.peek() == Some(b'&'));
        let operator = if is_next { self.eat_any(&OPERATORS) } else { None };
        let Some(operator) =
            operator.filter(|operator| operator.len() > 1 || self.peek() != Some(b'('))
        else {
            self.at = start;
            return None;
        };
        // To zsh, `>!` is an operator and `<1-9>` a pattern.
        let after_range = self.rest().trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        let is_range = operator == "<" && after_range.starts_with('>');
        if is_range || (operator.contains('>') && self.peek() == Some(b'!')) {
            self.fail(Fault::Syntax("a redirect that zsh reads otherwise than Bash"));
        }
        self.skip_blanks();
        let word = self.word();
        let target = Arc::new(OnceLock::new());
        if matches!(operator, "<<" | "<<-") {
            let Some(delimiter) = word.literal() else {
                self.fail(Fault::Syntax("an expansion in a heredoc's delimiter"));
                return None;
            };
            self.heredocs.push(Heredoc {
                delimiter,
                expands: word.bare().is_some(),
                strips_tabs: operator == "<<-",
                body: Arc::clone(&target),
            });
        } else {
            target.get_or_init(|| word);
        }
        let kind = match operator {
            "<<" | "<<-" | "<<<" => RedirectKind::Text,
            "<&" | ">&" => RedirectKind::Duplicate,
            "<>" => RedirectKind::ReadWrite,
            "<" => RedirectKind::Read,
            _ => RedirectKind::Write,
        };
        let descriptor = match descriptor {
            "" => u32::from(!operator.starts_with('<')),
            _ => descriptor.parse().unwrap_or(u32::MAX),
        };
        self.count(2);
        Some(Redirect { descriptor, kind, target })
    }

    pub(super) fn heredoc_bodies(&mut self) {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let start = self.at;
            let end = self.skip_body(&heredoc);
            let body = self.apart(start..end, None, |body| {
                let parts = if heredoc.expands {
                    body.parts(Within::Heredoc)
                } else {
                    let text = body.take(body.rest().len()).to_owned();
                    vec![Part::Text { text, quoted: true, span: body.span_from(start) }]
                };
                Word { parts, span: body.span_from(start) }
            });
            if self.progress.fault.is_some() {
                return;
            }
            heredoc.body.get_or_init(|| body);
        }
    }

    /// Moves past the delimiter, and tells where the body ends.
    fn skip_body(&mut self, heredoc: &Heredoc) -> usize {
        let mut line = String::new();
        while self.peek().is_some() {
            let start = self.at;
            line.clear();
            loop {
                let piece = self.take(self.rest().find('\n').unwrap_or(self.rest().len()));
                line.push_str(piece);
                let backslashes = piece.bytes().rev().take_while(|byte| *byte == b'\\').count();
                if !(self.eat("\n") && heredoc.expands && backslashes % 2 == 1) {
                    break;
                }
                line.pop();
            }
            let stripped = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { &line };
            match stripped.strip_prefix(&heredoc.delimiter) {
                _ if line == heredoc.delimiter => return start,
                Some("") => return start,
                // In a substitution, Bash also ends the body at `EOF)`.
                Some(rest) if self.in_substitution && rest.contains(')') => {
                    self.at = start + line.len() - rest.len();
                    if !(rest.starts_with(')') && self.rest().starts_with(rest)) {
                        self.fail(Fault::Syntax("a heredoc whose end is in doubt"));
                    }
                    return start;
                }
                _ => {}
            }
        }
        self.at
    }
}
