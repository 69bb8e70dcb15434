//! Rules that load but probably do not do what their author meant.

mod names;
mod regex;
mod slips;
mod undercut;

use std::{borrow::Cow, fmt};

use foldhash::HashMap;
use serde::Serialize;

pub use names::{RulesPath, misnamed_file};
pub use regex::{check as lint_patterns, lint_regex};

use crate::config::{self, Diagnostic, Mode, Position, Severity, Source};
use crate::policy::{Policy, PolicyError, Sources};
use crate::text::Plain;

/// A longer line is not shown, since a file may be one line with thousands of findings.
const MAX_SHOWN_LINE_BYTES: usize = 8192;

/// A kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// What the loader reports.
    #[cfg_attr(feature = "cli", value(skip))]
    Load,
    NoMatch,
    DoubleEscape,
    Glob,
    AbsolutePath,
    Unanchored,
    UnescapedDot,
    DeadEntry,
    OpenCommand,
    OpenMcp,
    HandOff,
    OrphanRules,
    MisnamedFile,
    IdeLimit,
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub check: Check,
    #[serde(flatten)]
    pub diagnostic: Diagnostic,
    /// A path or call that shows the fault. The message has it too.
    pub example: Option<String>,
}

impl Finding {
    fn new(
        check: Check,
        at: &Position,
        message: String,
        example: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        let diagnostic = Diagnostic::new(Severity::Warning, at.clone(), message, fix);
        Self { check, diagnostic, example: Some(example.into()) }
    }

    fn of_loader(diagnostic: &Diagnostic) -> Self {
        Self { check: Check::Load, diagnostic: diagnostic.clone(), example: None }
    }

    /// What to report for a policy that does not load at all.
    pub fn of_refusal(fault: &PolicyError) -> Vec<Self> {
        let (file, cause) = match fault {
            PolicyError::Refused(refused) => {
                return refused.diagnostics.iter().map(Self::of_loader).collect();
            }
            PolicyError::File { file, cause } => (file, cause.clone()),
            PolicyError::Unreadable { file, cause } => {
                (file, format!("the file cannot be read: {cause}"))
            }
        };
        vec![Self::of_loader(&Diagnostic::new(
            Severity::Error,
            start_of(file),
            cause,
            "mend or remove the file",
        ))]
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut diagnostic = self.diagnostic.clone();
        if self.check != Check::Load {
            diagnostic.message += &format!(" [{}]", self.check);
        }
        diagnostic.fmt(f)
    }
}

/// The loader's diagnostics and every finding, in the order of their positions.
pub fn lint(sources: &Sources, rules: &[RulesPath]) -> Vec<Finding> {
    let policy = match Policy::compile(sources) {
        Ok(policy) => policy,
        Err(fault) => return Finding::of_refusal(&fault),
    };
    let rows = policy.modes().iter().chain(policy.bounding_modes());
    let written: Vec<&Mode> =
        rows.map(|row| &row.mode).filter(|mode| mode.source != Source::Builtin).collect();
    let mut found = regex::check(&written);
    found.extend(undercut::check(&policy));
    found.extend(names::check(&policy, &written, sources, rules));

    let mut findings = with_source_lines(found, sources);
    findings.extend(policy.diagnostics().iter().map(Finding::of_loader));
    findings.sort_by_key(|finding| {
        let Position { file, line, column } = &finding.diagnostic.position;
        (file.clone(), *line, *column)
    });
    findings
}

fn with_source_lines(findings: Vec<Finding>, sources: &Sources) -> Vec<Finding> {
    let modes = sources.modes_files().map(|file| (&file.name, &file.bytes));
    let files = modes.chain(sources.ignores.iter().map(|file| (&file.name, &file.bytes)));
    let texts: Vec<(_, Cow<str>)> =
        files.map(|(name, bytes)| (name, config::decode(bytes).unwrap_or_default())).collect();
    // A worktree's file has the name of the served checkout's, so a position may be in either.
    let is_unique = |name| texts.iter().filter(|(other, _)| *other == name).count() == 1;
    let unique = texts.iter().filter(|(name, _)| sources.worktrees.is_empty() || is_unique(*name));
    let lines: HashMap<_, Vec<&str>> =
        unique.map(|(name, text)| (*name, text.lines().collect())).collect();
    let with_line = |finding: Finding| {
        let at = &finding.diagnostic.position;
        let line =
            lines.get(&at.file).and_then(|lines| lines.get((at.line as usize).checked_sub(1)?));
        let line =
            line.copied().filter(|line| line.len() <= MAX_SHOWN_LINE_BYTES).unwrap_or_default();
        Finding { diagnostic: finding.diagnostic.with_line(line), ..finding }
    };
    findings.into_iter().map(with_line).collect()
}

fn start_of(file: &str) -> Position {
    Position { file: file.into(), line: 1, column: 1 }
}

/// Keeps the first finding in each file and names the other modes in it, for a fault that tends to be
/// in many modes at once.
fn once_a_file<'a>(findings: impl Iterator<Item = (&'a Mode, Finding)>) -> Vec<Finding> {
    const MAX_NAMED: usize = 20;
    let mut files: HashMap<_, (Finding, Vec<&str>)> = HashMap::default();
    for (mode, finding) in findings {
        let others = files.entry(&mode.at.file).and_modify(|(_, others)| others.push(&mode.slug));
        others.or_insert((finding, Vec::new()));
    }
    let with_others = |(mut finding, others): (Finding, Vec<&str>)| {
        let (named, rest) = others.split_at(others.len().min(MAX_NAMED));
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        if !named.is_empty() {
            finding.diagnostic.message +=
                &format!(" (likewise {}{more})", Plain(&named.join(", ")));
        }
        finding
    };
    files.into_values().map(with_others).collect()
}
