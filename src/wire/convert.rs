//! Between wire messages and the gate's own types.

use super::{
    AuthorizeRequest, AuthorizeResponse, FileRestrictionError, Finding, Reason, Rule, Verdict,
};
use crate::call::Call;
use crate::decision::{self, Answer, Decision, Revision};

/// Pairs each variant with its namesake on the wire, both ways.
macro_rules! namesakes {
    ($kind:ident: $($variant:ident),+) => {
        impl From<decision::$kind> for $kind {
            fn from(own: decision::$kind) -> Self {
                match own {
                    $(decision::$kind::$variant => Self::$variant,)+
                }
            }
        }

        impl $kind {
            fn known(self) -> Option<decision::$kind> {
                match self {
                    Self::Unspecified => None,
                    $(Self::$variant => Some(decision::$kind::$variant),)+
                }
            }
        }
    };
}

namesakes!(Verdict: Allow, Ask, Deny);
namesakes!(Reason: Allowed, InvalidPolicy, InvalidCall, UnknownMode, UnknownTool, GroupNotGranted, OutsideWorkspace,
    HiddenFile, FileRestriction, ProtectedFile, GroupRule, LosesWork, UnclearCommand, WiderMode);

impl AuthorizeRequest {
    pub fn as_call(&self) -> Call<'_> {
        Call {
            mode: &self.mode,
            tool: &self.tool,
            path: &self.path,
            arguments: &self.arguments_json,
            workspace: &self.workspace,
            cwd: &self.cwd,
            runtime: &self.runtime,
            within: &self.within,
            filters_results: self.filters_results,
            trace_id: &self.trace_id,
            agent_type: &self.agent_type,
            confined: self.confined,
            request_approval: self.request_approval,
            narrows_search: self.narrows_search,
            readings: &self.readings,
            callback_outcome: &self.callback_outcome,
            awaited_approval: &self.awaited_approval,
        }
    }
}

impl From<&Call<'_>> for AuthorizeRequest {
    fn from(call: &Call<'_>) -> Self {
        Self {
            mode: call.mode.into(),
            tool: call.tool.into(),
            path: call.path.into(),
            arguments_json: call.arguments.into(),
            workspace: call.workspace.into(),
            cwd: call.cwd.into(),
            runtime: call.runtime.into(),
            within: call.within.into(),
            filters_results: call.filters_results,
            trace_id: call.trace_id.into(),
            agent_type: call.agent_type.into(),
            confined: call.confined,
            request_approval: call.request_approval,
            narrows_search: call.narrows_search,
            readings: call.readings.into(),
            callback_outcome: call.callback_outcome.into(),
            awaited_approval: call.awaited_approval.into(),
        }
    }
}

impl From<Answer> for AuthorizeResponse {
    fn from(mut answer: Answer) -> Self {
        let mut response = Self {
            verdict: Verdict::from(answer.verdict()).into(),
            reason: Reason::from(answer.reason()).into(),
            message: answer.message(),
            revision: answer.revision.as_ref().map_or("", Revision::as_str).into(),
            stale: answer.stale,
            confine: answer.confine,
            approval_id: answer.approval_id.unwrap_or_default(),
            exclude: std::mem::take(&mut answer.decision.exclude),
            ..Self::default()
        };
        let shown = answer.decision.shown_findings().len();
        let mut findings = answer.decision.into_findings();
        if let Some(first) = findings.first_mut() {
            response.rule = first.rule.as_ref().map(Rule::from);
            response.file_restriction = first.file_restriction.take().map(Into::into);
        }
        response.findings = findings.into_iter().take(shown).map(Into::into).collect();
        response
    }
}

/// A verdict that this version does not know is a denial.
impl From<AuthorizeResponse> for Answer {
    fn from(mut response: AuthorizeResponse) -> Self {
        let mut decision = Decision::default();
        if response.verdict() != Verdict::Allow {
            // The response's own fields decide, whatever its list holds.
            let mut listed = std::mem::take(&mut response.findings).into_iter();
            let first = listed.next().unwrap_or_default();
            let mut first = decision::Finding::from(Finding {
                verdict: response.verdict,
                reason: response.reason,
                rule: response.rule,
                ..first
            });
            first.file_restriction = response.file_restriction.map(Into::into);
            decision.add(first);
            listed.for_each(|finding| decision.add(finding.into()));
            decision = decision.worded(response.message);
        }
        decision.exclude = response.exclude;
        Self {
            decision,
            revision: Revision::from_hex(&response.revision),
            stale: response.stale,
            confine: response.confine,
            approval_id: Some(response.approval_id).filter(|id| !id.is_empty()),
        }
    }
}

impl From<decision::Finding> for Finding {
    fn from(finding: decision::Finding) -> Self {
        Self {
            verdict: Verdict::from(finding.verdict).into(),
            reason: Reason::from(finding.reason).into(),
            rule: finding.rule.as_ref().map(Rule::from),
            message: finding.message,
            path: finding.path.unwrap_or_default(),
        }
    }
}

impl From<Finding> for decision::Finding {
    fn from(sent: Finding) -> Self {
        let verdict = match sent.verdict().known() {
            Some(decision::Verdict::Ask) => decision::Verdict::Ask,
            _ => decision::Verdict::Deny,
        };
        let reason = sent.reason().known().unwrap_or(decision::Reason::InvalidPolicy);
        let mut finding = *Self::new(verdict, reason, sent.message);
        finding.path = Some(sent.path).filter(|path| !path.is_empty());
        finding.rule =
            sent.rule.map(|rule| decision::Rule { file: rule.file.into(), line: rule.line });
        finding
    }
}

impl From<&decision::Rule> for Rule {
    fn from(rule: &decision::Rule) -> Self {
        Self { file: rule.file.as_ref().into(), line: rule.line }
    }
}

impl From<decision::FileRestrictionError> for FileRestrictionError {
    fn from(error: decision::FileRestrictionError) -> Self {
        let decision::FileRestrictionError { mode, pattern, description, path, tool } = error;
        Self { mode, pattern, description, path, tool }
    }
}

impl From<FileRestrictionError> for decision::FileRestrictionError {
    fn from(error: FileRestrictionError) -> Self {
        let FileRestrictionError { mode, pattern, description, path, tool } = error;
        Self { mode, pattern, description, path, tool }
    }
}
