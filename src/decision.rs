//! What the gate says about a call, and why.

use std::{cmp::Reverse, fmt, sync::Arc};

use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};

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
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rule {
    pub file: Arc<str>,
    pub line: u32,
}

/// Why a call may not simply go ahead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objection {
    pub verdict: Verdict,
    pub reason: Reason,
    /// Written for the agent: what was refused, by which rule, and what the mode may do.
    pub message: String,
    pub file_restriction: Option<FileRestrictionError>,
    pub rule: Option<Rule>,
    /// What a content search must leave out to be allowed, relative to the searched folder.
    pub exclude: Vec<String>,
}

/// The outcome of a check. An allow carries nothing, so it costs nothing.
pub type Decision = Result<(), Box<Objection>>;

/// Identifies the content of the files that a policy was compiled from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision([u8; 16]);

impl Revision {
    /// Of a policy that no files stand behind.
    pub(crate) const NONE: Self = Self([b'0'; 16]);

    /// The first 16 characters of a hexadecimal digest, if it has that many.
    pub fn from_hex(digest: &str) -> Option<Self> {
        digest.as_bytes().first_chunk().copied().map(Self)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl From<blake3::Hash> for Revision {
    fn from(digest: blake3::Hash) -> Self {
        Self::from_hex(&digest.to_hex()).unwrap_or(Self::NONE)
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A decision, and the policy that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub decision: Decision,
    /// Absent if the call never reached a policy.
    pub revision: Option<Revision>,
    /// The files on disk are faulty, so the last good policy decided.
    pub stale: bool,
}

impl Answer {
    pub fn verdict(&self) -> Verdict {
        self.objection().map_or(Verdict::Allow, |objection| objection.verdict)
    }

    pub fn reason(&self) -> Reason {
        self.objection().map_or(Reason::Allowed, |objection| objection.reason)
    }

    pub fn message(&self) -> &str {
        self.objection().map_or("", |objection| &objection.message)
    }

    pub fn objection(&self) -> Option<&Objection> {
        self.decision.as_ref().err().map(AsRef::as_ref)
    }
}

impl From<Box<Objection>> for Answer {
    fn from(objection: Box<Objection>) -> Self {
        Self { decision: Err(objection), revision: None, stale: false }
    }
}

/// The JSON form has the field names of `AuthorizeResponse`.
impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("verdict", &self.verdict())?;
        map.serialize_entry("reason", &self.reason())?;
        map.serialize_entry("message", self.message())?;
        if let Some(objection) = self.objection() {
            if let Some(error) = &objection.file_restriction {
                map.serialize_entry("file_restriction", error)?;
            }
            if let Some(rule) = &objection.rule {
                map.serialize_entry("rule", rule)?;
            }
            if !objection.exclude.is_empty() {
                map.serialize_entry("exclude", &objection.exclude)?;
            }
        }
        map.serialize_entry("revision", self.revision.as_ref().map_or("", Revision::as_str))?;
        map.serialize_entry("stale", &self.stale)?;
        map.end()
    }
}

impl Objection {
    pub fn new(verdict: Verdict, reason: Reason, message: impl Into<String>) -> Box<Self> {
        let message = message.into();
        Box::new(Self {
            verdict,
            reason,
            message,
            file_restriction: None,
            rule: None,
            exclude: Vec::new(),
        })
    }

    pub fn deny(reason: Reason, message: impl Into<String>) -> Box<Self> {
        Self::new(Verdict::Deny, reason, message)
    }

    pub fn ask(reason: Reason, message: impl Into<String>) -> Box<Self> {
        Self::new(Verdict::Ask, reason, message)
    }

    pub fn invalid_call(cause: impl fmt::Display) -> Box<Self> {
        Self::deny(Reason::InvalidCall, format!("Invalid call: {cause}."))
    }

    /// For a call that made modegate panic.
    pub fn internal_fault() -> Box<Self> {
        Self::invalid_call("modegate failed while judging it")
    }

    pub fn invalid_policy(cause: impl fmt::Display) -> Box<Self> {
        Self::deny(
            Reason::InvalidPolicy,
            format!("Every call is refused until this is mended: {cause}"),
        )
    }

    /// Names the rule that decided.
    #[must_use]
    pub fn by(mut self: Box<Self>, rule: impl Into<Option<Rule>>) -> Box<Self> {
        self.rule = rule.into();
        self
    }

    fn weight(&self) -> (Verdict, Reverse<Reason>) {
        (self.verdict, Reverse(self.reason))
    }
}

/// The stricter of two decisions; the first, if they weigh the same.
#[inline]
pub fn stricter(first: Decision, second: Decision) -> Decision {
    match (first, second) {
        (Ok(()), other) | (other, Ok(())) => other,
        (Err(first), Err(second)) => {
            Err(if second.weight() > first.weight() { second } else { first })
        }
    }
}

/// The strictest of many decisions.
#[inline]
pub fn strictest(decisions: impl IntoIterator<Item = Decision>) -> Decision {
    let mut worst = Ok(());
    for decision in decisions {
        worst = stricter(worst, decision);
    }
    worst
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strictest_verdict_wins_and_then_the_earliest_reason() {
        let worst = strictest([
            Ok(()),
            Err(Objection::ask(Reason::OutsideWorkspace, "ask")),
            Err(Objection::deny(Reason::GroupRule, "late")),
            Err(Objection::deny(Reason::HiddenFile, "early")),
            Err(Objection::deny(Reason::HiddenFile, "second")),
        ]);
        assert_eq!(worst.unwrap_err().message, "early");
    }
}
