//! The state of reading one file: its text, and the faults found so far.

use std::{borrow::Cow, sync::Arc};

use foldhash::HashMap;

use super::yaml::{Mark, Node};
use super::{Diagnostic, Located, MAX_MODES, Position, Severity, SourceFile, pasted};
use crate::pattern::Pattern;

/// Bounds the memory that a file of nothing but faults can take.
const MAX_DIAGNOSTICS: usize = 2 * MAX_MODES;

/// What the files read so far have in common.
#[derive(Default)]
pub(super) struct Findings {
    /// Faults that refuse a file.
    pub refusals: Vec<Diagnostic>,
    pub diagnostics: Vec<Diagnostic>,
    /// Equal patterns are checked, and later compiled, once.
    pub patterns: HashMap<String, Pattern>,
    pub default_mode: Option<Located<String>>,
}

pub(super) struct Reader<'a> {
    pub file: &'a SourceFile,
    pub text: &'a str,
    pub findings: &'a mut Findings,
    /// The errors of the mode being read.
    pub faults: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a SourceFile, text: &'a str, findings: &'a mut Findings) -> Self {
        Self { file, text, findings, faults: Vec::new() }
    }

    pub fn position(&self, at: Mark) -> Position {
        Position { file: Arc::clone(&self.file.name), line: at.line, column: at.column }
    }

    fn diagnostic(&self, severity: Severity, at: Mark, message: String, fix: String) -> Diagnostic {
        Diagnostic::new(severity, self.position(at), message, fix).with_text(self.text, at.offset)
    }

    /// A mistake that cannot widen rights.
    pub fn warn(&mut self, at: Mark, message: impl Into<String>, fix: impl Into<String>) {
        if self.findings.diagnostics.len() < MAX_DIAGNOSTICS {
            let warning = self.diagnostic(Severity::Warning, at, message.into(), fix.into());
            self.findings.diagnostics.push(warning);
        }
    }

    /// A mistake that disables the mode being read.
    pub fn disable(&mut self, at: Mark, message: impl Into<String>, fix: impl Into<String>) {
        let has_room = self.findings.diagnostics.len() < MAX_DIAGNOSTICS;
        if has_room || self.faults.is_empty() {
            let error = self.diagnostic(Severity::Error, at, message.into(), fix.into());
            self.findings.diagnostics.push(error.clone());
            self.faults.push(error);
        }
    }

    /// A mistake that leaves it unknown which modes the file means to limit.
    pub fn refuse(&mut self, at: Mark, message: impl Into<String>, fix: impl Into<String>) {
        if self.findings.refusals.len() < MAX_DIAGNOSTICS {
            let error = self.diagnostic(Severity::Error, at, message.into(), fix.into());
            self.findings.refusals.push(error);
        }
    }

    /// The node as it is spelled in the file.
    pub fn spelling(&self, node: &Node) -> &'a str {
        self.text.get(node.span()).unwrap_or_default()
    }

    /// The text of a name or pattern, without pasted characters. Those written as escapes are meant.
    pub fn typed<'n>(&self, node: &'n Node) -> Option<Cow<'n, str>> {
        Some(self.part_as_typed(node, node.text()?))
    }

    pub fn part_as_typed<'t>(&self, node: &Node, text: &'t str) -> Cow<'t, str> {
        let is_pasted = !text.is_ascii() && self.spelling(node).contains(pasted::is_pasted);
        if is_pasted { pasted::as_typed(text).into() } else { text.into() }
    }
}
