//! One reason why a call may not simply go ahead.

use std::{cmp::Reverse, fmt, sync::Arc};

use serde::{Deserialize, Serialize};

/// Ordered from lenient to strict, so that the strictest of several is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allow,
    /// Not without a person's approval.
    Ask,
    Deny,
}

/// Ordered by precedence: among equal verdicts the earliest is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Allowed,
    InvalidPolicy,
    InvalidCall,
    UnknownMode,
    UnknownTool,
    GroupNotGranted,
    OutsideWorkspace,
    LosesWork,
    HiddenFile,
    FileRestriction,
    ProtectedFile,
    GroupRule,
    UnclearCommand,
    WiderMode,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A path that a mode's `fileRegex` does not match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileRestrictionError {
    /// The mode's display name.
    pub mode: String,
    pub pattern: String,
    pub description: String,
    pub path: String,
    pub tool: String,
}

/// Where a rule is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rule {
    pub file: Arc<str>,
    pub line: u32,
}

/// One rule's objection to one thing that a call would do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    pub reason: Reason,
    /// Written for the agent: what was refused, by which rule, and what to do next.
    pub message: String,
    /// Relative to its checkout if it is in the workspace, else absolute.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    #[serde(skip)]
    pub file_restriction: Option<FileRestrictionError>,
    /// How much of the end of `message` is advice. Many findings share theirs, so a summary says it once.
    #[serde(skip)]
    advice_bytes: usize,
}

/// The outcome of one rule.
pub(crate) type Check = Result<(), Box<Finding>>;

impl Finding {
    pub(crate) fn new(verdict: Verdict, reason: Reason, cause: impl Into<String>) -> Box<Self> {
        let message = cause.into();
        Box::new(Self {
            verdict,
            reason,
            advice_bytes: 0,
            message,
            path: None,
            rule: None,
            file_restriction: None,
        })
    }

    pub(crate) fn deny(reason: Reason, cause: impl Into<String>) -> Box<Self> {
        Self::new(Verdict::Deny, reason, cause)
    }

    pub(crate) fn ask(reason: Reason, cause: impl Into<String>) -> Box<Self> {
        Self::new(Verdict::Ask, reason, cause)
    }

    pub(crate) fn invalid_call(cause: impl fmt::Display) -> Box<Self> {
        Self::deny(Reason::InvalidCall, format!("Invalid call: {cause}."))
    }

    /// For a call that made modegate panic.
    #[doc(hidden)]
    pub fn internal_fault() -> Box<Self> {
        Self::invalid_call("modegate failed while judging it")
    }

    pub(crate) fn invalid_policy(cause: impl fmt::Display) -> Box<Self> {
        let message = format!("Every call is refused until this is mended: {cause}");
        Self::deny(Reason::InvalidPolicy, message)
    }

    /// Adds a sentence that says what to do next.
    #[must_use]
    pub(crate) fn advise(mut self: Box<Self>, advice: &str) -> Box<Self> {
        self.message.extend([" ", advice]);
        self.advice_bytes += 1 + advice.len();
        self
    }

    /// Names the rule that decided.
    #[must_use]
    pub(crate) fn by(mut self: Box<Self>, rule: impl Into<Option<Rule>>) -> Box<Self> {
        self.rule = rule.into();
        self
    }

    /// Names the file that it is about.
    #[must_use]
    pub(crate) fn on(mut self: Box<Self>, path: &str) -> Box<Self> {
        self.path = Some(path.to_owned());
        self
    }

    /// The message's cause, and its advice.
    pub(super) fn parts(&self) -> (&str, &str) {
        self.message
            .split_at_checked(self.message.len().saturating_sub(self.advice_bytes))
            .unwrap_or((&self.message, ""))
    }

    /// Greater for the finding that is given first.
    pub(super) fn weight(&self) -> (Verdict, Reverse<Reason>) {
        (self.verdict, Reverse(self.reason))
    }
}
