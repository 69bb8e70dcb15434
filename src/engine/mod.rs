//! The one entry that every interface calls: gather, judge, record.

mod approve;
pub mod audit;
mod budget;
mod commands;
mod gather;
mod memo;
mod modes;
mod record;
mod round;
mod session;
mod site;

use std::sync::Arc;

use self::budget::{Budget, Pace};
pub(crate) use self::round::Round;
pub use self::{
    approve::respond,
    budget::Cancel,
    modes::{Error, Mode},
    record::Uncommitted,
    session::Session,
};
use self::{audit::AuditLog, commands::CommandCache, memo::Memos, site::Site};
pub(crate) use session::command_text;

use crate::call::{Action, Actions, Call};
use crate::decision::Answer;
use crate::policy::Policy;
use crate::workspace::{
    Options, RealDisk, Resolver, Snapshot, Workspace, WorkspaceError, Workspaces,
};

/// Decides calls for a set of workspaces, by the policy that is on disk now.
pub struct Engine {
    workspaces: Workspaces,
    commands: CommandCache,
    memos: Memos,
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

impl Judged<'_> {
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
        Ok(Self {
            workspaces,
            commands: CommandCache::default(),
            memos: Memos::default(),
            audit: None,
            is_shadow: false,
        })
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
        Round::new(self).judge(call, &Budget::new(Pace::ToTheEnd))
    }

    /// As [`Self::judge`], but denies the call soon after `cancel` is set.
    pub(crate) fn judge_until<'a>(&self, call: &Call<'a>, cancel: &Cancel) -> Judged<'a> {
        Round::new(self).judge(call, &Budget::new(Pace::Until(cancel)))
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
        let judged = Round::new(self).in_workspace(call, &budget, |site, _, outcome| {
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
            checkouts: None,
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
        let (hits, misses) = self.workspaces.watch().counts();
        (hits + self.memos.hits(), misses)
    }

    /// What the engine was made with.
    pub fn options(&self) -> &Options {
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
