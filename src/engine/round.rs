//! Judges calls that have all arrived. They share one look at their workspace.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use super::budget::{Budget, Pace, Stop};
use super::memo::{Basis, Key, Memo, WatchedDisk};
use super::{Engine, Judged, gather, gather::Outcome, site::Site};
use crate::call::{Action, Actions, Call};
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
    /// Absent without the watch or the checkouts.
    memo: Option<Arc<Memo>>,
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
        let now = engine.workspaces.watch().begin_call();
        let checkouts = workspace.checkouts(now.map(|(epoch, _)| epoch)).ok();
        let memo = now.zip(checkouts.clone()).map(|((_, generation), checkouts)| {
            engine.memos.on(Basis {
                workspace: Arc::clone(&workspace),
                policy: Arc::clone(&policy),
                protected: Arc::clone(&snapshot.protected),
                checkouts,
                generation,
            })
        });
        let snapshot = Arc::clone(&snapshot);
        Ok(Self { workspace, snapshot, policy, checkouts, is_watched: now.is_some(), memo })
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
        self.in_workspace(call, budget, |site, memo, outcome| {
            Readings { site, memo, budget, outcome }.judge_all(call)
        })
    }

    /// Has `judge` fill in an outcome by the call's workspace and policy, and give the actions.
    pub(super) fn in_workspace<'c: 'a>(
        &mut self,
        call: &Call<'c>,
        budget: &Budget<'_>,
        judge: impl FnOnce(Site<'_>, Option<&Memo>, &mut Outcome) -> Option<Actions<'c>>,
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
        let disk = WatchedDisk::new(engine.workspaces.watch());
        if view.is_watched {
            site.resolver.disk = &disk;
        }
        let mut outcome = Outcome::default();
        // A fault in a parser must cost one denial, not the stream that carried the call.
        let actions =
            catch_unwind(AssertUnwindSafe(|| judge(site, view.memo.as_deref(), &mut outcome)))
                .unwrap_or_else(|_| {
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

/// Judges each way in which the runtime may take one call.
struct Readings<'r> {
    site: Site<'r>,
    memo: Option<&'r Memo>,
    budget: &'r Budget<'r>,
    outcome: &'r mut Outcome,
}

impl Readings<'_> {
    fn judge_all<'a>(&mut self, call: &Call<'a>) -> Option<Actions<'a>> {
        let budget = self.budget;
        let mut actions = self.judge_one(call);
        for reading in call.readings.iter().take_while(|_| budget.allows_step()) {
            let other = Call {
                tool: &reading.tool,
                arguments: &reading.arguments_json,
                agent_type: &reading.agent_type,
                ..*call
            };
            let before = self.outcome.decision.findings().len();
            let more = self.judge_one(&other);
            // A record needs another reading only to explain a finding.
            if self.outcome.decision.findings().len() > before
                && let Some(actions) = &mut actions
            {
                let new: Vec<_> =
                    more.into_iter().flatten().filter(|action| !actions.contains(action)).collect();
                actions.extend(new);
            }
        }
        actions
    }

    /// Gives the reading's actions, if it can be understood.
    fn judge_one<'a>(&mut self, call: &Call<'a>) -> Option<Actions<'a>> {
        if call.arguments.len() > LARGE_ARGUMENTS_BYTES && !self.budget.allows_slow_work() {
            return None;
        }
        let mut actions = Actions::new();
        if let Err(finding) = self.site.policy.catalogue().actions(call, &mut actions) {
            self.outcome.decision.add(*finding);
            self.judge_actions(call, &[]);
            return None;
        }
        self.judge_actions(call, &actions);
        Some(actions)
    }

    fn judge_actions(&mut self, call: &Call<'_>, actions: &[Action<'_>]) {
        let (Some(memo), Some(key)) = (self.memo, Key::of(call, actions)) else {
            return gather::judge_actions(self.site, call, actions, self.budget, self.outcome);
        };
        if memo.recall(&key, &mut self.outcome.decision) {
            return;
        }
        let disk = WatchedDisk::new(self.site.engine.workspaces.watch());
        let mut site = self.site;
        site.resolver.disk = &disk;
        let mut found = Outcome::default();
        gather::judge_actions(site, call, actions, self.budget, &mut found);
        if !disk.looked_past_watch() && self.budget.stop().is_none() {
            memo.keep(&key, found.decision.findings());
        }
        self.outcome.decision = std::mem::take(&mut self.outcome.decision).and(found.decision);
    }
}
