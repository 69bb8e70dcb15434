//! One line of the audit log. `docs/operating.md` describes the format, which users store.

use std::{borrow::Cow, time::SystemTime};

use serde::{Deserialize, Serialize, Serializer};

use crate::call::{Action, Call};
use crate::decision::{Answer, Reason, Revision, Rule, Verdict};
use crate::policy::Address;
use crate::shell;

const VERSION: u32 = 1;

/// How every record starts. It cannot occur inside one, where quotes are escaped.
const START: &[u8] = br#"{"version":"#;

#[derive(Debug, Serialize, Deserialize)]
pub struct Record<'a> {
    version: u32,
    #[serde(serialize_with = "rfc3339", skip_deserializing, default = "SystemTime::now")]
    time: SystemTime,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    trace_id: Cow<'a, str>,
    workspace: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    cwd: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    runtime: Cow<'a, str>,
    mode: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    agent_type: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    within: Cow<'a, [String]>,
    tool: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "is_false")]
    filters_results: bool,
    /// Absent if the call could not be understood.
    #[serde(serialize_with = "without_content")]
    pub actions: Option<Cow<'a, [Action<'a>]>>,
    pub verdict: Verdict,
    pub reason: Reason,
    #[serde(skip_deserializing)]
    rule: Option<&'a Rule>,
    #[serde(skip_deserializing)]
    revision: Option<&'a str>,
    #[serde(default, skip_serializing_if = "is_false")]
    stale: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    shadow: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("not a whole record")]
    Damaged,
    #[error("the record has version {0}, which is newer than this modegate")]
    Newer(u32),
}

impl<'a> Record<'a> {
    pub(in crate::engine) fn new(
        call: &Call<'a>,
        workspace: &'a str,
        actions: Option<&'a [Action<'a>]>,
        answer: &'a Answer,
        shadow: bool,
    ) -> Self {
        Self {
            version: VERSION,
            time: SystemTime::now(),
            trace_id: call.trace_id.into(),
            workspace: workspace.into(),
            cwd: call.cwd.into(),
            runtime: call.runtime.into(),
            mode: call.mode.into(),
            agent_type: call.agent_type.into(),
            within: call.within.into(),
            tool: call.tool.into(),
            filters_results: call.filters_results,
            actions: actions.map(Into::into),
            verdict: answer.verdict(),
            reason: answer.reason(),
            rule: answer.decision.strictest().and_then(|finding| finding.rule.as_ref()),
            revision: answer.revision.as_ref().map(Revision::as_str),
            stale: answer.stale,
            shadow,
        }
    }

    /// Reads a line. Half a record, left before it by a writer that died, is passed over.
    pub fn parse(line: &[u8]) -> Result<Self, RecordError> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let (_, line) = line.split_at(memchr::memmem::rfind(line, START).unwrap_or(0));
        match serde_json::from_slice::<Self>(line) {
            Ok(record) if record.version <= VERSION => Ok(record),
            _ => match serde_json::from_slice(line) {
                Ok(Versioned { version }) if version > VERSION => Err(RecordError::Newer(version)),
                _ => Err(RecordError::Damaged),
            },
        }
    }

    /// The call, less its arguments, for which `actions` stands.
    pub fn call(&self) -> Call<'_> {
        Call {
            workspace: &self.workspace,
            cwd: &self.cwd,
            runtime: &self.runtime,
            within: &self.within,
            filters_results: self.filters_results,
            trace_id: &self.trace_id,
            agent_type: &self.agent_type,
            ..Call::new(&self.mode, &self.tool, "")
        }
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

fn rfc3339<S: Serializer>(time: &SystemTime, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&humantime::format_rfc3339_micros((*time).max(SystemTime::UNIX_EPOCH)))
}

/// Commands carry file content and URLs carry secrets; neither is needed to judge them again.
fn without_content<S: Serializer>(
    actions: &Option<Cow<'_, [Action<'_>]>>,
    to: S,
) -> Result<S::Ok, S::Error> {
    let Some(actions) = actions else { return to.serialize_none() };
    to.collect_seq(actions.iter().map(|action| match action {
        Action::Run { command, cwd } => {
            Cow::Owned(Action::Run { command: shell::redact(command).into(), cwd: cwd.clone() })
        }
        Action::Browse(url) => Cow::Owned(Action::Browse(
            Address::parse(url).map(|address| address.redacted()).unwrap_or_default().into(),
        )),
        other => Cow::Borrowed(other),
    }))
}
