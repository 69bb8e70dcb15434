//! Between wire messages and the gate's own types.

use super::{AuthorizeRequest, AuthorizeResponse, FileRestrictionError, Reason, Rule, Verdict};
use crate::call::Call;
use crate::decision::{self, Answer, Objection, Revision};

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
    HiddenFile, FileRestriction, ProtectedFile, GroupRule, UnclearCommand, WiderMode);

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
        }
    }
}

impl From<Answer> for AuthorizeResponse {
    fn from(answer: Answer) -> Self {
        let mut response = Self {
            verdict: Verdict::from(answer.verdict()).into(),
            reason: Reason::from(answer.reason()).into(),
            revision: answer.revision.as_ref().map_or("", Revision::as_str).into(),
            stale: answer.stale,
            ..Self::default()
        };
        if let Err(objection) = answer.decision {
            response.message = objection.message;
            response.exclude = objection.exclude;
            response.rule = objection
                .rule
                .map(|rule| Rule { file: rule.file.as_ref().into(), line: rule.line });
            response.file_restriction = objection.file_restriction.map(|error| {
                let decision::FileRestrictionError { mode, pattern, description, path, tool } =
                    error;
                FileRestrictionError { mode, pattern, description, path, tool }
            });
        }
        response
    }
}

/// A verdict that this version does not know is a denial.
impl From<AuthorizeResponse> for Answer {
    fn from(response: AuthorizeResponse) -> Self {
        let (revision, stale) = (Revision::from_hex(&response.revision), response.stale);
        let decision = match response.verdict().known().unwrap_or(decision::Verdict::Deny) {
            decision::Verdict::Allow => Ok(()),
            verdict => Err(Box::new(Objection {
                verdict,
                reason: response.reason().known().unwrap_or(decision::Reason::InvalidPolicy),
                message: response.message,
                exclude: response.exclude,
                rule: response
                    .rule
                    .map(|rule| decision::Rule { file: rule.file.into(), line: rule.line }),
                file_restriction: response.file_restriction.map(|error| {
                    let FileRestrictionError { mode, pattern, description, path, tool } = error;
                    decision::FileRestrictionError { mode, pattern, description, path, tool }
                }),
            })),
        };
        Self { decision, revision, stale }
    }
}
