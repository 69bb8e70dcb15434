//! Redirects and heredocs.

use super::scanner::Scanner;
use super::tokens::List;
use super::words::Within;
use super::{Part, Redirect, RedirectKind, Simple, Word};
use crate::shell::Fault;
use crate::shell::value::{is_known, name_length};

/// A heredoc whose body starts at the next newline.
pub(super) struct Heredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    simple: usize,
    redirect: usize,
}

impl Scanner<'_> {
    /// Reads a redirect, if one is next.
    pub(super) fn redirect(&mut self, list: &mut List, simple: &mut Simple) -> Result<bool, Fault> {
        const OPERATORS: [&str; 12] =
            ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];
        self.skip_blanks()?;
        let start = self.at;
        let named = self.rest().strip_prefix('{').map(name_length).map(|length| length + 2);
        let descriptor = match named
            .filter(|length| self.rest().get(..*length).is_some_and(|name| name.ends_with('}')))
        {
            Some(length) => self.take(length),
            None => self.take_until(|byte| !byte.is_ascii_digit()),
        };
        let is_next = matches!(self.peek(), Some(b'<' | b'>'))
            || (descriptor.is_empty() && self.peek() == Some(b'&'));
        let operator = if is_next { self.eat_any(&OPERATORS) } else { None };
        let Some(operator) =
            operator.filter(|operator| operator.len() > 1 || self.peek() != Some(b'('))
        else {
            self.at = start;
            return Ok(false);
        };
        self.skip_blanks()?;
        let mut target = self.word()?;
        let kind = match operator {
            "<<" | "<<-" => {
                let delimiter = target
                    .literal()
                    .filter(|text| is_known(text))
                    .ok_or(Fault::Syntax("an expansion in a heredoc's delimiter"))?;
                let (expands, strips_tabs) = (target.bare().is_some(), operator == "<<-");
                let (simple, redirect) = (list.outline.next_simple(), simple.redirects.len());
                list.heredocs.push(Heredoc { delimiter, expands, strips_tabs, simple, redirect });
                target = Word::default();
                RedirectKind::Text
            }
            "<<<" => RedirectKind::Text,
            "<&" | ">&" => RedirectKind::Duplicate,
            "<>" => RedirectKind::ReadWrite,
            "<" => RedirectKind::Read,
            _ => RedirectKind::Write,
        };
        let descriptor = match descriptor {
            "" => u32::from(!operator.starts_with('<')),
            _ => descriptor.parse().unwrap_or(u32::MAX),
        };
        simple.redirects.push(Redirect { descriptor, kind, target });
        Ok(true)
    }

    pub(super) fn heredoc_bodies(
        &mut self,
        list: &mut List,
        in_substitution: bool,
    ) -> Result<(), Fault> {
        for heredoc in std::mem::take(&mut list.heredocs) {
            let start = self.at;
            let end = self.skip_body(&heredoc, in_substitution)?;
            let mut body =
                Scanner { text: self.text.get(..end).unwrap_or_default(), at: start, ..*self };
            let parts = if heredoc.expands {
                body.parts(Within::Heredoc)?
            } else {
                let text = body.take(end - start).to_owned();
                vec![Part::Text { text, quoted: true, span: body.span_from(start) }]
            };
            self.retries = body.retries;
            list.outline.set_target(
                heredoc.simple,
                heredoc.redirect,
                Word { parts, span: body.span_from(start) },
            );
        }
        Ok(())
    }

    /// Moves past the delimiter, and tells where the body ends.
    fn skip_body(&mut self, heredoc: &Heredoc, in_substitution: bool) -> Result<usize, Fault> {
        let mut line = String::new();
        while self.peek().is_some() {
            let start = self.at;
            line.clear();
            loop {
                let piece = self.take(
                    memchr::memchr(b'\n', self.rest().as_bytes()).unwrap_or(self.rest().len()),
                );
                line.push_str(piece);
                let backslashes = piece.bytes().rev().take_while(|byte| *byte == b'\\').count();
                if !(self.eat("\n") && heredoc.expands && backslashes % 2 == 1) {
                    break;
                }
                line.pop();
            }
            let stripped = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { &line };
            match stripped.strip_prefix(&heredoc.delimiter) {
                _ if line == heredoc.delimiter => return Ok(start),
                Some("") => return Ok(start),
                // In a substitution, Bash also ends the body at `EOF)`.
                Some(rest) if in_substitution && rest.contains(')') => {
                    self.at = start + line.len() - rest.len();
                    return match rest.starts_with(')') && self.rest().starts_with(rest) {
                        true => Ok(start),
                        false => Err(Fault::Syntax("a heredoc whose end is in doubt")),
                    };
                }
                _ => {}
            }
        }
        Ok(self.at)
    }
}
