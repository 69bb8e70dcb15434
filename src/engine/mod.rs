//! The one entry that every interface calls: gather, judge, record.

mod approve;
pub mod audit;
mod budget;
mod commands;
mod gather;
mod modes;
mod record;
mod session;
mod site;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use self::budget::{Budget, Pace, Stop};
pub use self::{
    approve::respond,
    budget::Cancel,
    modes::{Error, Mode},
    record::Uncommitted,
    session::Session,
};
use self::{audit::AuditLog, commands::CommandCache, gather::Outcome, site::Site};
pub(crate) use session::command_text;

use crate::call::{Action, Actions, Call};
use crate::decision::{Answer, Finding};
use crate::policy::Policy;
use crate::workspace::{
    Options, RealDisk, Resolver, Snapshot, Workspace, WorkspaceError, Workspaces,
};

/// Arguments above this size take long enough to read that other calls should not wait for them.
const LARGE_ARGUMENTS_BYTES: usize = 64 << 10;

/// Decides calls for a set of workspaces, by the policy that is on disk now.
pub struct Engine {
    workspaces: Workspaces,
    commands: CommandCache,
    audit: Option<AuditLog>,
    is_shadow: bool,
}

/// A call with its answer, before anything is recorded.
#[must_use]
pub struct Judged<'a> {
    pub call: Call<'a>,
    pub answer: Answer,
    /// Absent if the call could not be understood.
    pub(crate) actions: Option<Actions<'a>>,
    /// Absent if the call names none that is served.
    pub(crate) workspace: Option<Arc<Workspace>>,
    /// Absent if the call reached none.
    pub(crate) policy: Option<Arc<Policy>>,
}

impl<'a> Judged<'a> {
    fn refused(call: &Call<'a>, workspace: Option<Arc<Workspace>>, finding: Box<Finding>) -> Self {
        Self { call: *call, answer: finding.into(), actions: None, workspace, policy: None }
    }

    /// The workspace's real path, or else its name in the call.
    pub fn root(&self) -> &str {
        self.workspace.as_ref().map_or(self.call.workspace, |workspace| workspace.root().as_str())
    }

    /// The slug of the mode that the call was judged in, if that mode works.
    pub fn known_mode(&self) -> Option<&str> {
        let policy = self.policy.as_ref()?;
        let mode = &policy.mode(policy.mode_of(&self.call))?.mode;
        mode.error.is_none().then_some(&mode.slug)
    }
}

impl Engine {
    /// Policies load on first use.
    pub fn new(options: Options) -> Result<Self, Error> {
        let workspaces = Workspaces::new(options).map_err(Error::new)?;
        Ok(Self { workspaces, commands: CommandCache::default(), audit: None, is_shadow: false })
    }

    /// Records every decision, and denies one that cannot be recorded.
    #[must_use]
    #[doc(hidden)]
    pub fn with_audit(self, audit: Option<AuditLog>) -> Self {
        Self { audit, ..self }
    }

    /// In shadow, every call is allowed, and only the record has the real verdict.
    #[must_use]
    pub fn with_shadow(self, is_shadow: bool) -> Self {
        Self { is_shadow, ..self }
    }

    /// Judges a call, and records it.
    pub fn authorize(&self, call: &Call<'_>) -> Answer {
        self.record(self.judge(call)).commit()
    }

    /// Answers in order. The calls share one audit write.
    pub fn authorize_all<'a>(
        &self,
        calls: impl Iterator<Item = Call<'a>>,
    ) -> impl Iterator<Item = Answer> {
        let recorded: Vec<_> = calls.map(|call| self.record(self.judge(&call))).collect();
        recorded.into_iter().map(Uncommitted::commit)
    }

    /// Judges a call, and records nothing.
    #[doc(hidden)]
    pub fn judge<'a>(&self, call: &Call<'a>) -> Judged<'a> {
        self.judge_within(call, &Budget::new(Pace::ToTheEnd))
    }

    /// As [`Self::judge`], but gives up as soon as the call turns out to need slow work.
    pub(crate) fn judge_quickly<'a>(&self, call: &Call<'a>) -> Option<Judged<'a>> {
        let budget = Budget::new(Pace::Quick);
        let judged = self.judge_within(call, &budget);
        (budget.stop() != Some(Stop::Slow)).then_some(judged)
    }

    /// As [`Self::judge`], but denies the call soon after `cancel` is set.
    pub(crate) fn judge_until<'a>(&self, call: &Call<'a>, cancel: &Cancel) -> Judged<'a> {
        self.judge_within(call, &Budget::new(Pace::Until(cancel)))
    }

    /// Judges recorded actions again, and records nothing.
    pub(crate) fn rejudge(&self, call: &Call<'_>, actions: &[Action<'_>]) -> Answer {
        self.judge_again(call, actions, None)
    }

    /// As [`Self::rejudge`], but by a policy that is not on disk.
    pub(crate) fn rejudge_by(
        &self,
        policy: &Policy,
        call: &Call<'_>,
        actions: &[Action<'_>],
    ) -> Answer {
        self.judge_again(call, actions, Some(policy))
    }

    fn judge_again(
        &self,
        call: &Call<'_>,
        actions: &[Action<'_>],
        policy: Option<&Policy>,
    ) -> Answer {
        let budget = Budget::new(Pace::ToTheEnd);
        let judged = self.in_workspace(call, &budget, |site, outcome| {
            gather::judge_actions(
                Site { policy: policy.unwrap_or(site.policy), ..site },
                call,
                actions,
                &budget,
                outcome,
            );
            None
        });
        judged.answer
    }

    fn judge_within<'a>(&self, call: &Call<'a>, budget: &Budget<'_>) -> Judged<'a> {
        self.in_workspace(call, budget, |site, outcome| {
            let mut actions = judge_reading(site, call, budget, outcome);
            for reading in call.readings.iter().take_while(|_| budget.allows_step()) {
                let other = Call {
                    tool: &reading.tool,
                    arguments: &reading.arguments_json,
                    agent_type: &reading.agent_type,
                    ..*call
                };
                let before = outcome.decision.findings().len();
                let more = judge_reading(site, &other, budget, outcome);
                // A record needs another reading only to explain a finding.
                if outcome.decision.findings().len() > before
                    && let Some(actions) = &mut actions
                {
                    let new: Vec<_> = more
                        .into_iter()
                        .flatten()
                        .filter(|action| !actions.contains(action))
                        .collect();
                    actions.extend(new);
                }
            }
            actions
        })
    }

    /// Has `judge` fill in an outcome by the call's workspace and policy, and give the actions.
    fn in_workspace<'a>(
        &self,
        call: &Call<'a>,
        budget: &Budget<'_>,
        judge: impl FnOnce(Site<'_>, &mut Outcome) -> Option<Actions<'a>>,
    ) -> Judged<'a> {
        let workspace = match self.workspace(call.workspace) {
            Ok(workspace) => workspace,
            Err(cause) => return Judged::refused(call, None, Finding::invalid_call(cause)),
        };
        let snapshot = workspace
            .try_snapshot()
            .or_else(|| budget.allows_waiting().then(|| workspace.snapshot()));
        let Some(snapshot) = snapshot else {
            return Judged::refused(call, Some(workspace), Finding::invalid_call(Stop::Slow));
        };
        let policy = match snapshot.usable(workspace.root()) {
            Ok(policy) => Arc::clone(policy),
            Err(finding) => return Judged::refused(call, Some(workspace), finding),
        };
        let mut site = self.site(&workspace, &snapshot, &policy, call);
        site.epoch = self.workspaces.watch().begin_call();
        if site.epoch.is_some() {
            site.resolver.disk = self.workspaces.watch();
        }
        let mut outcome = Outcome::default();
        // A fault in a parser must cost one denial, not the stream that carried the call.
        let actions =
            catch_unwind(AssertUnwindSafe(|| judge(site, &mut outcome))).unwrap_or_else(|_| {
                outcome.decision.add(*Finding::internal_fault());
                None
            });
        if let Some(stop) = budget.stop() {
            outcome.decision.add(*Finding::invalid_call(stop));
        }
        let answer = Answer {
            decision: outcome.decision,
            revision: Some(policy.revision()),
            stale: snapshot.stale,
            confine: outcome.confine,
            approval_id: None,
        };
        Judged { call: *call, answer, actions, workspace: Some(workspace), policy: Some(policy) }
    }

    fn site<'a>(
        &'a self,
        workspace: &'a Workspace,
        snapshot: &'a Snapshot,
        policy: &'a Policy,
        call: &Call<'_>,
    ) -> Site<'a> {
        Site {
            engine: self,
            workspace,
            policy,
            protected: &snapshot.protected,
            runtime: policy.catalogue().runtime(call.runtime),
            resolver: Resolver { disk: &RealDisk, root: workspace.root() },
            epoch: None,
        }
    }

    /// The workspace that a call with this `workspace` field is judged in.
    #[doc(hidden)]
    pub fn workspace(&self, name: &str) -> Result<Arc<Workspace>, WorkspaceError> {
        self.workspaces.find(name).map(std::borrow::Cow::into_owned)
    }

    pub(crate) fn served(&self) -> impl Iterator<Item = &Arc<Workspace>> {
        self.workspaces.served()
    }

    /// How many changed policies have taken effect.
    pub(crate) fn reloads(&self) -> u64 {
        self.workspaces.reloads()
    }

    /// How many workspaces are loaded, and how many of those are stale.
    pub(crate) fn census(&self) -> (usize, usize) {
        self.workspaces.census()
    }

    /// How many paths were answered from memory, and how many were looked up on the disk.
    pub(crate) fn cache_counts(&self) -> (u64, u64) {
        self.workspaces.watch().counts()
    }

    pub(crate) fn options(&self) -> &Options {
        self.workspaces.options()
    }

    pub(crate) fn audit(&self) -> Option<&AuditLog> {
        self.audit.as_ref()
    }

    /// Drops idle workspaces, and notices changed files. A server calls it about once a second.
    pub(crate) fn tidy(&self) {
        self.workspaces.tidy();
    }
}

/// Judges one reading of a call, and gives its actions if it can be understood.
fn judge_reading<'a>(
    site: Site<'_>,
    call: &Call<'a>,
    budget: &Budget<'_>,
    outcome: &mut Outcome,
) -> Option<Actions<'a>> {
    if call.arguments.len() > LARGE_ARGUMENTS_BYTES && !budget.allows_slow_work() {
        return None;
    }
    let mut actions = Actions::new();
    let understood = site.policy.catalogue().actions(call, &mut actions);
    let actions = understood.is_ok().then_some(actions);
    outcome.decision.note(understood);
    gather::judge_actions(site, call, actions.as_deref().unwrap_or_default(), budget, outcome);
    actions
}
