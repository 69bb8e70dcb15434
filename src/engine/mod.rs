//! The one entry that every interface calls: call, actions, resolved paths, table, verdict.

pub mod audit;
mod command;
mod files;
mod folders;
mod judge;
mod metrics;
mod runtime_folders;
mod search;
mod surroundings;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock},
    time::Instant,
};

use self::{audit::AuditLog, judge::Judge, metrics::Metrics, surroundings::Surroundings};
use crate::call::{Action, Actions, Call};
use crate::decision::{Answer, Objection};
use crate::policy::Policy;
use crate::text::Plain;
use crate::workspace::{Options, Workspace, WorkspaceError, Workspaces, blocking};

/// Arguments above this size take long enough to read that other calls should not wait for them.
const LARGE_ARGUMENTS_BYTES: usize = 64 << 10;

/// Decides calls for a set of workspaces, by the policy that is on disk now.
///
/// ```
/// use modegate::{call::Call, decision::Verdict, engine::Engine, workspace::Options};
///
/// let folder = tempfile::tempdir()?;
/// let engine = Engine::new(Options { workspaces: vec![folder.path().into()], ..Options::default() })?;
/// let answer = engine.authorize(&Call::new("architect", "write_to_file", "src/main.rs"));
/// assert_eq!(answer.verdict(), Verdict::Deny);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Engine {
    workspaces: Workspaces,
    surroundings: OnceLock<Surroundings>,
    audit: Option<AuditLog>,
    metrics: Option<Metrics>,
    is_shadow: bool,
}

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

    #[inline]
    pub fn commit(mut self) -> Answer {
        if let Some(Err(fault)) = self.receipt.as_ref().map(audit::Receipt::written) {
            self.answer.decision = Err(Objection::invalid_policy(fault));
        }
        self.answer
    }
}

impl Engine {
    /// Policies load on first use.
    pub fn new(options: Options) -> Result<Self, WorkspaceError> {
        let workspaces = Workspaces::new(options)?;
        Ok(Self {
            workspaces,
            surroundings: OnceLock::new(),
            audit: None,
            metrics: None,
            is_shadow: false,
        })
    }

    /// Records every decision, and denies one that cannot be recorded.
    #[must_use]
    pub fn with_audit(self, audit: Option<AuditLog>) -> Self {
        Self { audit, ..self }
    }

    /// In shadow, every call is allowed, and only the record has the real verdict.
    #[must_use]
    pub fn with_shadow(self, is_shadow: bool) -> Self {
        Self { is_shadow, ..self }
    }

    #[inline]
    pub fn authorize(&self, call: &Call<'_>) -> Answer {
        self.decide(call).commit()
    }

    /// Answers in order. The calls share one audit write.
    pub fn authorize_all<'a>(
        &self,
        calls: impl Iterator<Item = Call<'a>>,
    ) -> impl Iterator<Item = Answer> {
        let decided: Vec<_> = calls.map(|call| self.decide(&call)).collect();
        decided.into_iter().map(Uncommitted::commit)
    }

    /// The first half of [`Self::authorize`].
    pub fn decide(&self, call: &Call<'_>) -> Uncommitted<'_> {
        // A fault in a parser must cost one denial, not the stream that carried the call.
        let decided =
            catch_unwind(AssertUnwindSafe(|| match call.arguments.len() > LARGE_ARGUMENTS_BYTES {
                true => blocking(|| self.judge_and_record(call)),
                false => self.judge_and_record(call),
            }));
        decided.unwrap_or_else(|_| {
            self.record(call, Objection::internal_fault().into(), None, "", None)
        })
    }

    fn judge_and_record(&self, call: &Call<'_>) -> Uncommitted<'_> {
        let started = self.metrics.as_ref().map(|_| Instant::now());
        let workspace = match self.workspaces.find(call.workspace) {
            Ok(workspace) => workspace,
            Err(cause) => {
                return self.record(
                    call,
                    Objection::invalid_call(cause).into(),
                    None,
                    call.workspace,
                    None,
                );
            }
        };
        let (root, snapshot) = (workspace.root(), workspace.snapshot());
        let policy = match snapshot.usable(root) {
            Ok(policy) => policy,
            Err(objection) => {
                return self.record(call, objection.into(), None, root.as_str(), None);
            }
        };
        let mut actions = Actions::new();
        let read = policy.catalogue().actions(call, &mut actions);
        let understood = read.is_ok().then_some(actions.as_slice());
        let decision = Judge::decide(
            self,
            root,
            &snapshot.steering,
            policy,
            call,
            read.map(|()| actions.as_slice()),
        );
        let answer = Answer { decision, revision: Some(policy.revision()), stale: snapshot.stale };
        self.record(
            call,
            answer,
            understood,
            root.as_str(),
            started.map(|started| (policy.as_ref(), started)),
        )
    }

    #[inline]
    fn record(
        &self,
        call: &Call<'_>,
        mut answer: Answer,
        actions: Option<&[Action<'_>]>,
        workspace: &str,
        timed: Option<(&Policy, Instant)>,
    ) -> Uncommitted<'_> {
        if let Some(metrics) = &self.metrics {
            metrics.count(call, &answer, timed);
        }
        let record = || audit::Record::new(call, workspace, actions, &answer, self.is_shadow);
        let receipt = self.audit.as_ref().map(|audit| audit.append(&record()));
        if self.is_shadow
            && let Err(objection) = std::mem::replace(&mut answer.decision, Ok(()))
            && receipt.is_none()
        {
            let (mode, tool) = (Plain(call.mode), Plain(call.tool));
            tracing::warn!(%mode, %tool, verdict = %objection.verdict, reason = %objection.reason, "allowed in shadow");
        }
        Uncommitted { answer, receipt }
    }

    /// Judges recorded actions again, and records nothing.
    pub fn rejudge(&self, call: &Call<'_>, actions: &[Action<'_>]) -> Answer {
        let workspace = match self.workspaces.find(call.workspace) {
            Ok(workspace) => workspace,
            Err(cause) => return Objection::invalid_call(cause).into(),
        };
        let (root, snapshot) = (workspace.root(), workspace.snapshot());
        snapshot.usable(root).map_or_else(Answer::from, |policy| Answer {
            decision: Judge::decide(self, root, &snapshot.steering, policy, call, Ok(actions)),
            revision: Some(policy.revision()),
            stale: snapshot.stale,
        })
    }

    /// The workspace that a call with this `workspace` field is judged in.
    pub fn workspace(&self, name: &str) -> Result<Arc<Workspace>, WorkspaceError> {
        self.workspaces.find(name).map(std::borrow::Cow::into_owned)
    }

    pub fn served(&self) -> impl Iterator<Item = &Arc<Workspace>> {
        self.workspaces.served()
    }

    pub fn options(&self) -> &Options {
        self.workspaces.options()
    }

    pub fn audit(&self) -> Option<&AuditLog> {
        self.audit.as_ref()
    }

    /// Drops idle workspaces, and notices changed files and a deleted log. A server calls it about once a second.
    pub fn tidy(&self) {
        if let Some(Err(fault)) = self.audit().filter(|log| log.is_deleted()).map(AuditLog::reopen)
        {
            tracing::error!(%fault, "the audit log was deleted");
        }
        self.workspaces.tidy();
    }
}
