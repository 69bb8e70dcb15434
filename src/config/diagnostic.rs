//! What is wrong with a policy file, where, and how to fix it.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use super::Position;
use crate::text::Plain;

/// How much of a long line is shown on each side of a fault.
const CONTEXT_BYTES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Warning,
    Error,
}

/// Displays as a compiler would show it, over several lines.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    #[serde(flatten)]
    pub position: Position,
    pub message: String,
    pub fix: String,
    /// The line at `position`, or the part of it around the fault. Empty if there is none to show.
    pub source_line: String,
    /// The fault's offset in `source_line`.
    #[serde(skip)]
    caret: usize,
}

impl Diagnostic {
    pub fn new(
        severity: Severity,
        position: Position,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            severity,
            position,
            message: message.into(),
            fix: fix.into(),
            source_line: String::new(),
            caret: 0,
        }
    }

    /// Shows `line`, which is the file's line at this position.
    #[must_use]
    pub fn with_line(self, line: &str) -> Self {
        let column = self.position.column.saturating_sub(1) as usize;
        let offset = line.char_indices().nth(column).map_or(line.len(), |(offset, _)| offset);
        self.with_text(line, offset)
    }

    /// Shows the line of `text` that holds `offset`, in time that does not depend on its length.
    pub(super) fn with_text(mut self, text: &str, offset: usize) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let before = before
            .split_at(before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES)))
            .1;
        let after = after.split_at(after.floor_char_boundary(CONTEXT_BYTES)).0;
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        self.caret = before.len();
        self.source_line = [before, after].concat();
        self
    }

    /// One line of plain text: place, cause and fix.
    pub fn summary(&self) -> String {
        format!("{}: {} ({})", self.position, Plain(&self.message), Plain(&self.fix))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let harmless = |text: &str| Plain(&text.replace('\t', " ")).to_string();
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let Position { file, line, column } = &self.position;
        let origin =
            Origin::path(harmless(file)).line(*line as usize).char_column(*column as usize);
        let title = level.primary_title(harmless(&self.message));
        let group = match self.source_line.split_at_checked(self.caret) {
            Some((before, after)) if !self.source_line.is_empty() => {
                let before = harmless(before);
                let after = harmless(after);
                let word = after.find([' ', ',', ':', ']', '}']).unwrap_or(after.len());
                let mark = AnnotationKind::Primary.span(before.len()..before.len() + word);
                let is_whole = before.chars().count() + 1 == *column as usize;
                let snippet =
                    Snippet::source(before + &after).line_start(*line as usize).annotation(mark);
                // The renderer counts the column itself, which is wrong for a trimmed line.
                if is_whole {
                    title.element(snippet.path(harmless(file)))
                } else {
                    title.element(origin).element(snippet)
                }
            }
            _ => title.element(origin),
        };
        f.write_str(
            &Renderer::plain().render(&[group.element(Level::HELP.message(harmless(&self.fix)))]),
        )
    }
}

/// A fault in a file as a whole, which leaves no policy to judge by.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", summarize(.diagnostics))]
pub struct Refused {
    /// Every fault found, starting with those that refuse a file.
    pub diagnostics: Vec<Diagnostic>,
}

impl From<Diagnostic> for Refused {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic] }
    }
}

/// The first few errors, on one line.
pub(super) fn summarize(diagnostics: &[Diagnostic]) -> String {
    let mut errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let shown = errors.by_ref().take(3).map(Diagnostic::summary).collect::<Vec<_>>().join("; ");
    match errors.count() {
        0 => shown,
        more => format!("{shown}; and {more} more"),
    }
}
