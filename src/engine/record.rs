//! Turns a judged call into its one record, and then its answer.

use super::audit::{Receipt, Record};
use super::{Engine, Judged, approve::Recording};
use crate::decision::{Answer, Decision, Finding, Verdict};
use crate::text::Plain;

/// An answer that may be given once its audit record is written. Records made before any of them
/// is committed share one write.
#[must_use]
pub struct Uncommitted<'a> {
    answer: Answer,
    receipt: Option<Receipt<'a>>,
}

impl Uncommitted<'_> {
    pub fn needs_write(&self) -> bool {
        self.receipt.is_some()
    }

    pub fn commit(mut self) -> Answer {
        if let Some(Err(fault)) = self.receipt.as_ref().map(Receipt::written) {
            self.answer.decision = Finding::invalid_policy(fault).into();
        }
        self.answer
    }
}

impl Judged<'_> {
    /// The MCP proxy asks about each tool that a server lists, only to hide the unusable ones.
    pub(crate) fn is_listing(&self) -> bool {
        self.call.runtime == "mcp" && self.call.tool == "tools/list"
    }
}

impl Engine {
    pub(crate) fn is_shadow(&self) -> bool {
        self.is_shadow
    }

    pub(crate) fn record(&self, mut judged: Judged<'_>) -> Uncommitted<'_> {
        let needs_person = judged.answer.verdict() == Verdict::Ask && !self.is_shadow;
        if needs_person && self.settle(&mut judged) == Recording::Skip {
            return Uncommitted { answer: judged.answer, receipt: None };
        }
        let call = judged.call;
        let is_recorded = !judged.is_listing();
        let receipt = self.audit.as_ref().filter(|_| is_recorded).map(|audit| {
            let actions = judged.actions.as_deref();
            let mut record =
                Record::new(&call, judged.root(), actions, &judged.answer, self.is_shadow);
            record.as_agent =
                !call.agent_type.is_empty() && judged.known_mode() == Some(call.agent_type);
            audit.append(&record)
        });
        let mut answer = judged.answer;
        if self.is_shadow {
            if is_recorded && receipt.is_none() && !answer.decision.is_allowed() {
                let mode = Plain(call.mode);
                let tool = Plain(call.tool);
                let verdict = answer.verdict();
                let reason = answer.reason();
                tracing::warn!(%mode, %tool, %verdict, %reason, "allowed in shadow");
            }
            answer.decision = Decision::default();
        }
        Uncommitted { answer, receipt }
    }
}
