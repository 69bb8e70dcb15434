//! The line that records one decision.

use std::{borrow::Cow, time::SystemTime};

use serde::{Deserialize, Serialize};

use super::entry::VERSION;
use crate::approval::rfc3339;
use crate::call::{Action, Call};
use crate::decision::{Answer, Finding, Reason, Revision, Rule, Verdict};
use crate::policy::Address;
use crate::shell;

/// The fields that come from the call have its names. An empty one is left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record<'a> {
    pub(super) version: u32,
    #[serde(with = "rfc3339")]
    pub time: SystemTime,
    /// Absent for a tool call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<Event>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub trace_id: Cow<'a, str>,
    pub workspace: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub cwd: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub runtime: Cow<'a, str>,
    pub mode: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub agent_type: Cow<'a, str>,
    /// `agent_type` named a mode, which replaced `mode`.
    #[serde(default, skip_serializing_if = "is_false")]
    pub as_agent: bool,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub within: Cow<'a, [String]>,
    pub tool: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub filters_results: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    pub narrows_search: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    pub confined: bool,
    /// Without content. Absent if the call could not be understood.
    pub actions: Option<Cow<'a, [Action<'a>]>>,
    pub verdict: Verdict,
    pub reason: Reason,
    pub rule: Option<Cow<'a, Rule>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<LoggedFinding<'a>>,
    /// With `ask`, the request that was left for a person. With `allow`, the approval that was used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub callback_outcome: Cow<'a, str>,
    pub revision: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub stale: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    pub shadow: bool,
}

/// What a record stands for, if not a tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Something that a program tried under `modegate run`, and was refused.
    Run,
    /// What a client's own `approve` callback said of a call that has a record already.
    Callback,
}

/// A finding without its message, which may quote content.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LoggedFinding<'a> {
    pub verdict: Verdict,
    pub reason: Reason,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<Cow<'a, Rule>>,
}

impl<'a> From<&'a Finding> for LoggedFinding<'a> {
    fn from(finding: &'a Finding) -> Self {
        Self {
            verdict: finding.verdict,
            reason: finding.reason,
            path: finding.path.as_deref().map(Cow::Borrowed),
            rule: finding.rule.as_ref().map(Cow::Borrowed),
        }
    }
}

impl<'a> Record<'a> {
    pub fn new(
        call: &Call<'a>,
        workspace: &'a str,
        actions: Option<&'a [Action<'a>]>,
        answer: &'a Answer,
        shadow: bool,
    ) -> Self {
        let findings = answer.decision.shown_findings();
        Self {
            version: VERSION,
            time: SystemTime::now(),
            event: (!call.callback_outcome.is_empty()).then_some(Event::Callback),
            trace_id: call.trace_id.into(),
            workspace: workspace.into(),
            cwd: call.cwd.into(),
            runtime: call.runtime.into(),
            mode: call.mode.into(),
            agent_type: call.agent_type.into(),
            as_agent: false,
            within: call.within.into(),
            tool: call.tool.into(),
            filters_results: call.filters_results,
            narrows_search: call.narrows_search,
            confined: call.confined,
            actions: actions.map(|actions| without_content(actions, findings)),
            verdict: answer.verdict(),
            reason: answer.reason(),
            rule: findings.first().and_then(|finding| finding.rule.as_ref().map(Cow::Borrowed)),
            findings: findings.iter().map(Into::into).collect(),
            approval_id: answer.approval_id.as_deref().map(Into::into),
            callback_outcome: call.callback_outcome.into(),
            revision: answer.revision.as_ref().map(Revision::as_str).map(Into::into),
            stale: answer.stale,
            shadow,
        }
    }

    /// Marks it as a refusal under `modegate run`.
    #[must_use]
    pub fn under_run(self) -> Self {
        Self { event: Some(Event::Run), ..self }
    }

    /// The call, less its arguments, for which `actions` stands.
    pub fn call(&self) -> Call<'_> {
        Call {
            workspace: &self.workspace,
            cwd: &self.cwd,
            runtime: &self.runtime,
            within: &self.within,
            filters_results: self.filters_results,
            narrows_search: self.narrows_search,
            confined: self.confined,
            trace_id: &self.trace_id,
            agent_type: &self.agent_type,
            ..Call::new(&self.mode, &self.tool, "")
        }
    }

    /// The mode that the call was judged in.
    pub fn judged_mode(&self) -> &str {
        if self.as_agent { &self.agent_type } else { &self.mode }
    }

    /// The command or the paths, in one line.
    pub fn target(&self) -> String {
        self.actions.as_deref().map(describe).unwrap_or_default()
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// A verdict may rest on a file that inline code names. That name is kept, since the record's
/// findings show it anyway, and the call could not be judged again without it.
fn without_content<'a>(actions: &'a [Action<'a>], findings: &[Finding]) -> Cow<'a, [Action<'a>]> {
    if actions.iter().all(|action| matches!(action, Action::File(..))) {
        return actions.into();
    }
    let paths = findings.iter().filter_map(|finding| finding.path.as_deref());
    let kept: String = paths.map(|path| format!("\"{path}\"")).collect();
    actions.iter().map(|action| redacted_but(action, &kept).into_owned()).collect()
}

/// Commands carry file content and URLs carry secrets; neither is needed to judge them again.
pub fn redacted<'a>(action: &'a Action<'a>) -> Cow<'a, Action<'a>> {
    redacted_but(action, "")
}

/// `kept` holds names in double quotes.
fn redacted_but<'a>(action: &'a Action<'a>, kept: &str) -> Cow<'a, Action<'a>> {
    match action {
        Action::Run { command, cwd } => {
            let command = shell::redact_but(command, kept).into();
            Cow::Owned(Action::Run { command, cwd: cwd.clone() })
        }
        Action::Browse(url) => {
            let origin = Address::parse(url).map(|address| address.redacted());
            Cow::Owned(Action::Browse(origin.unwrap_or_default().into()))
        }
        Action::RunUnread(_) => Cow::Owned(Action::RunUnread("…".into())),
        other => Cow::Borrowed(other),
    }
}

/// What the actions act on, each thing once. It is users' text, and needs escaping to be shown.
pub fn describe(actions: &[Action<'_>]) -> String {
    let target = |action: &Action<'_>| match action {
        Action::Blind(group) | Action::Use(group) => format!("({group})"),
        Action::Move { from, to, .. } => format!("{from} -> {to}"),
        Action::Mcp { server, tool: Some(tool) } => format!("{server}/{tool}"),
        Action::WebSearch => "(web search)".to_owned(),
        Action::File(_, text)
        | Action::RunUnread(text)
        | Action::Discard(text)
        | Action::Search(text, _)
        | Action::Run { command: text, .. }
        | Action::Mcp { server: text, tool: None }
        | Action::Browse(text)
        | Action::HandOff(_, text)
        | Action::StartAgent(text) => text.to_string(),
    };
    let mut targets: Vec<_> = actions.iter().map(target).collect();
    targets.dedup();
    targets.join(", ")
}
