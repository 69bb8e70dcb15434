//! Turns a judged call into its one record, and then its answer.

use super::{Engine, Judged, approve::Recording, audit};
use crate::decision::{Answer, Decision, Finding, Verdict};
use crate::text::Plain;

/// An answer that may be given once its audit record is written. Records made before any of them
/// is committed share one write.
#[must_use]
pub struct Uncommitted<'a> {
    answer: Answer,
    receipt: Option<audit::Receipt<'a>>,
}

impl Uncommitted<'_> {
    pub fn needs_write(&self) -> bool {
        self.receipt.is_some()
    }

    pub fn commit(mut self) -> Answer {
        if let Some(Err(fault)) = self.receipt.as_ref().map(audit::Receipt::written) {
            self.answer.decision = Finding::invalid_policy(fault).into();
        }
        self.answer
    }
}

impl Engine {
    pub fn record(&self, mut judged: Judged<'_>) -> Uncommitted<'_> {
        let needs_person = judged.answer.verdict() == Verdict::Ask && !self.is_shadow;
        if needs_person && self.settle(&mut judged) == Recording::Skip {
            return Uncommitted { answer: judged.answer, receipt: None };
        }
        let call = judged.call;
        if let Some(metrics) = &self.metrics {
            let timed = judged.policy.as_deref().map(|policy| (policy, std::time::Instant::now()));
            metrics.count(&call, &judged.answer, timed);
        }
        let receipt = self.audit.as_ref().map(|audit| {
            let actions = judged.actions.as_deref();
            audit.append(&audit::Record::new(
                &call,
                judged.root(),
                actions,
                &judged.answer,
                self.is_shadow,
            ))
        });
        let mut answer = judged.answer;
        if self.is_shadow {
            if receipt.is_none() && !answer.decision.is_allowed() {
                let mode = Plain(call.mode);
                let tool = Plain(call.tool);
                tracing::warn!(%mode, %tool, verdict = %answer.verdict(), reason = %answer.reason(), "allowed in shadow");
            }
            answer.decision = Decision::default();
        }
        Uncommitted { answer, receipt }
    }
}
