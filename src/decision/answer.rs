//! A decision as a caller gets it.

use std::fmt;

use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{Decision, Finding, Reason, Verdict};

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
    /// The command was judged as confined, so it must be run under `modegate run`.
    pub confine: bool,
    /// The request that awaits a person's answer, or the approval that let the call through.
    pub approval_id: Option<String>,
}

impl Answer {
    pub fn verdict(&self) -> Verdict {
        self.decision.verdict()
    }

    pub fn reason(&self) -> Reason {
        self.decision.reason()
    }

    pub fn message(&self) -> String {
        self.decision.message()
    }
}

impl From<Decision> for Answer {
    fn from(decision: Decision) -> Self {
        Self { decision, revision: None, stale: false, confine: false, approval_id: None }
    }
}

impl From<Box<Finding>> for Answer {
    fn from(finding: Box<Finding>) -> Self {
        Decision::from(finding).into()
    }
}

/// The JSON form has the field names of `AuthorizeResponse`.
impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("verdict", &self.verdict())?;
        map.serialize_entry("reason", &self.reason())?;
        map.serialize_entry("message", &self.message())?;
        if let Some(strictest) = self.decision.strictest() {
            if let Some(error) = &strictest.file_restriction {
                map.serialize_entry("file_restriction", error)?;
            }
            if let Some(rule) = &strictest.rule {
                map.serialize_entry("rule", rule)?;
            }
        }
        if !self.decision.exclude.is_empty() {
            map.serialize_entry("exclude", &self.decision.exclude)?;
        }
        map.serialize_entry("findings", self.decision.shown_findings())?;
        if self.confine {
            map.serialize_entry("confine", &true)?;
        }
        if let Some(id) = &self.approval_id {
            map.serialize_entry("approval_id", id)?;
        }
        map.serialize_entry("revision", self.revision.as_ref().map_or("", Revision::as_str))?;
        map.serialize_entry("stale", &self.stale)?;
        map.end()
    }
}
