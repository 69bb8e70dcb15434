//! The kinds of line in the audit log. `docs/audit.md` describes the format, which users store.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Record;
use crate::approval::rfc3339;

/// Later releases add fields and events to this version. Only a changed meaning makes a new one.
pub(super) const VERSION: u32 = 1;

/// How every line starts. It cannot occur inside one, where quotes are escaped.
const START: &[u8] = br#"{"version":"#;

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "nearly every entry is the large kind")]
pub enum Entry {
    Call(Record<'static>),
    Reply(Reply),
}

/// A person's answer to a request for approval.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    version: u32,
    #[serde(with = "rfc3339")]
    pub time: SystemTime,
    #[serde(rename = "event")]
    pub outcome: Outcome,
    pub approval_id: String,
    /// The name of the user who answered.
    pub by: String,
    pub via: Via,
    pub workspace: String,
    pub mode: String,
    /// How long an approval lasts. Without it, an approval is for one call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub for_seconds: Option<u64>,
    /// The reason given for a rejection.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Approved,
    Rejected,
}

/// Where a person answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Terminal,
    Console,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("not a whole record")]
    Damaged,
    #[error("the record has version {0}, which is newer than this modegate")]
    Newer(u32),
}

impl Reply {
    pub fn new(approval_id: &str, outcome: Outcome, by: &str, via: Via) -> Self {
        Self {
            version: VERSION,
            time: SystemTime::now(),
            outcome,
            approval_id: approval_id.into(),
            by: by.into(),
            via,
            workspace: String::new(),
            mode: String::new(),
            for_seconds: None,
            note: String::new(),
        }
    }
}

impl Entry {
    /// Reads a line. Half a record, left before it by a writer that died, is passed over.
    pub fn parse(line: &[u8]) -> Result<Self, RecordError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let whole = |line| {
            let line = str::from_utf8(line).ok()?;
            let call = serde_json::from_str(line).map(Self::Call);
            call.or_else(|_| serde_json::from_str(line).map(Self::Reply)).ok()
        };
        let last = || line.split_at(memchr::memmem::rfind(line, START).unwrap_or(0)).1;
        match whole(line).or_else(|| whole(last())) {
            Some(entry) if entry.version() <= VERSION => Ok(entry),
            _ => match serde_json::from_slice(last()) {
                Ok(Versioned { version }) if version > VERSION => Err(RecordError::Newer(version)),
                _ => Err(RecordError::Damaged),
            },
        }
    }

    fn version(&self) -> u32 {
        match self {
            Self::Call(record) => record.version,
            Self::Reply(reply) => reply.version,
        }
    }

    pub fn time(&self) -> SystemTime {
        match self {
            Self::Call(record) => record.time,
            Self::Reply(reply) => reply.time,
        }
    }

    pub fn mode(&self) -> &str {
        match self {
            Self::Call(record) => record.judged_mode(),
            Self::Reply(reply) => &reply.mode,
        }
    }
}
