//! Judges calls that have all arrived. They share one look at their workspace.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use super::budget::{Budget, Pace, Stop};
use super::{Engine, Judged, gather, gather::Outcome, site::Site};
use crate::call::{Actions, Call};
use crate::decision::{Answer, Finding};
use crate::policy::Policy;
use crate::workspace::{Checkouts, Snapshot, Workspace};

/// Arguments above this size take long enough to read that other calls should not wait for them.
const LARGE_ARGUMENTS_BYTES: usize = 64 << 10;

/// Give it only calls that had arrived when it was made. A later one could miss a change that was
/// complete before it was sent.
pub(crate) struct Round<'a> {
    engine: &'a Engine,
    /// The last call's workspace, under the name that the call gave.
    last: Option<(&'a str, View)>,
}

/// A workspace as it is for the calls at hand.
struct View {
    workspace: Arc<Workspace>,
    snapshot: Arc<Snapshot>,
    policy: Arc<Policy>,
    /// Absent if they could not be listed.
    checkouts: Option<Arc<Checkouts>>,
    /// The watch has taken in every change so far, so its memory may stand for the disk.
    is_watched: bool,
}

/// Why no call in a workspace can be judged.
struct Unusable {
    workspace: Option<Arc<Workspace>>,
    finding: Box<Finding>,
}

impl View {
    fn take(engine: &Engine, name: &str, budget: &Budget<'_>) -> Result<Self, Unusable> {
        let workspace = engine
            .workspace(name)
            .map_err(|cause| Unusable { workspace: None, finding: Finding::invalid_call(cause) })?;
        let unusable = |finding| Unusable { workspace: Some(Arc::clone(&workspace)), finding };
        let snapshot = workspace
            .try_snapshot()
            .or_else(|| budget.allows_waiting().then(|| workspace.snapshot()))
            .ok_or_else(|| unusable(Finding::invalid_call(Stop::Slow)))?;
        let policy = Arc::clone(snapshot.usable(workspace.root()).map_err(unusable)?);
        let epoch = engine.workspaces.watch().begin_call();
        Ok(Self {
            snapshot: Arc::clone(&snapshot),
            policy,
            checkouts: workspace.checkouts(epoch).ok(),
            is_watched: epoch.is_some(),
            workspace,
        })
    }
}

impl<'a> Round<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, last: None }
    }

    /// As [`Engine::judge`], but gives up as soon as the call turns out to need slow work.
    pub fn judge_quickly(&mut self, call: &Call<'a>) -> Option<Judged<'a>> {
        let budget = Budget::new(Pace::Quick);
        let judged = self.judge(call, &budget);
        (budget.stop() != Some(Stop::Slow)).then_some(judged)
    }

    pub(super) fn judge<'c: 'a>(&mut self, call: &Call<'c>, budget: &Budget<'_>) -> Judged<'c> {
        self.in_workspace(call, budget, |site, outcome| judge_readings(site, call, budget, outcome))
    }

    /// Has `judge` fill in an outcome by the call's workspace and policy, and give the actions.
    pub(super) fn in_workspace<'c: 'a>(
        &mut self,
        call: &Call<'c>,
        budget: &Budget<'_>,
        judge: impl FnOnce(Site<'_>, &mut Outcome) -> Option<Actions<'c>>,
    ) -> Judged<'c> {
        let engine = self.engine;
        let (_, view) = match &mut self.last {
            Some(last) if last.0 == call.workspace => last,
            last => match View::take(engine, call.workspace, budget) {
                Ok(view) => last.insert((call.workspace, view)),
                Err(Unusable { workspace, finding }) => {
                    let answer = finding.into();
                    return Judged { call: *call, answer, actions: None, workspace, policy: None };
                }
            },
        };
        let mut site = engine.site(&view.workspace, &view.snapshot, &view.policy, call);
        site.checkouts = view.checkouts.as_ref();
        if view.is_watched {
            site.resolver.disk = engine.workspaces.watch();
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
            revision: Some(view.policy.revision()),
            stale: view.snapshot.stale,
            confine: outcome.confine,
            approval_id: None,
        };
        let workspace = Some(Arc::clone(&view.workspace));
        Judged { call: *call, answer, actions, workspace, policy: Some(Arc::clone(&view.policy)) }
    }
}

/// Judges each way in which the runtime may take a call.
fn judge_readings<'a>(
    site: Site<'_>,
    call: &Call<'a>,
    budget: &Budget<'_>,
    outcome: &mut Outcome,
) -> Option<Actions<'a>> {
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
            let new: Vec<_> =
                more.into_iter().flatten().filter(|action| !actions.contains(action)).collect();
            actions.extend(new);
        }
    }
    actions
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
