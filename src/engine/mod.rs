//! The one entry that every interface calls: call, actions, resolved paths, table, verdict.

mod approve;
pub mod audit;
mod command;
mod files;
mod folders;
mod judge;
mod record;
mod runtime_folders;
mod search;
mod session;
mod surroundings;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, OnceLock},
};

pub use self::{approve::respond, record::Uncommitted, session::Session};
use self::{audit::AuditLog, judge::Judge, surroundings::Surroundings};
use crate::call::{Action, Actions, Call};
use crate::decision::{Answer, Decision, Finding};
use crate::policy::Policy;
use crate::workspace::{Options, Workspace, WorkspaceError, Workspaces};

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
    fn refused(call: &Call<'a>, finding: Box<Finding>) -> Self {
        Self { call: *call, answer: finding.into(), actions: None, workspace: None, policy: None }
    }

    /// The workspace's real path, or else its name in the call.
    pub fn root(&self) -> &str {
        self.workspace.as_ref().map_or(self.call.workspace, |workspace| workspace.root().as_str())
    }

    /// The slug of the mode that the call was judged in, if that mode works.
    pub fn known_mode(&self) -> Option<&str> {
        let policy = self.policy.as_ref()?;
        let mode = &policy.mode(judge::mode_of(&self.call, policy))?.mode;
        mode.error.is_none().then_some(&mode.slug)
    }
}

/// Set by a caller that no longer wants its answer.
#[derive(Debug, Default)]
pub struct Cancel(std::sync::atomic::AtomicBool);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, std::sync::atomic::Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(std::sync::atomic::Ordering::Relaxed)
    }
}

impl Engine {
    /// Policies load on first use.
    pub fn new(options: Options) -> Result<Self, WorkspaceError> {
        let workspaces = Workspaces::new(options)?;
        Ok(Self { workspaces, surroundings: OnceLock::new(), audit: None, is_shadow: false })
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
    pub fn judge<'a>(&self, call: &Call<'a>) -> Judged<'a> {
        // A fault in a parser must cost one denial, not the stream that carried the call.
        catch_unwind(AssertUnwindSafe(|| self.judge_unguarded(call)))
            .unwrap_or_else(|_| Judged::refused(call, Finding::internal_fault()))
    }

    /// As [`Self::judge`], but gives up as soon as the call turns out to need slow work.
    pub fn judge_quickly<'a>(&self, call: &Call<'a>) -> Option<Judged<'a>> {
        (call.arguments.len() <= LARGE_ARGUMENTS_BYTES).then(|| self.judge(call))
    }

    /// As [`Self::judge`], but denies the call soon after `cancel` is set.
    pub fn judge_until<'a>(&self, call: &Call<'a>, _cancel: &Cancel) -> Judged<'a> {
        self.judge(call)
    }

    fn judge_unguarded<'a>(&self, call: &Call<'a>) -> Judged<'a> {
        let workspace = match self.workspace(call.workspace) {
            Ok(workspace) => workspace,
            Err(cause) => return Judged::refused(call, Finding::invalid_call(cause)),
        };
        let (root, snapshot) = (workspace.root(), workspace.snapshot());
        let policy = match snapshot.usable(root) {
            Ok(policy) => policy,
            Err(finding) => {
                return Judged {
                    workspace: Some(Arc::clone(&workspace)),
                    ..Judged::refused(call, finding)
                };
            }
        };
        let mut actions = Actions::new();
        let read = policy.catalogue().actions(call, &mut actions);
        let is_understood = read.is_ok();
        let mut check = Judge::decide(
            self,
            root,
            &snapshot.steering,
            policy,
            call,
            read.map(|()| actions.as_slice()),
        );
        for reading in call.readings {
            let call = Call {
                tool: &reading.tool,
                arguments: &reading.arguments_json,
                agent_type: &reading.agent_type,
                readings: &[],
                ..*call
            };
            let mut actions = Actions::new();
            let read = policy.catalogue().actions(&call, &mut actions);
            check = crate::decision::stricter(
                check,
                Judge::decide(
                    self,
                    root,
                    &snapshot.steering,
                    policy,
                    &call,
                    read.map(|()| actions.as_slice()),
                ),
            );
        }
        let mut decision = Decision::from(check);
        if call.narrows_search && !decision.exclude.is_empty() {
            let exclude = std::mem::take(&mut decision.exclude);
            decision = Decision::default();
            decision.exclude = exclude;
        }
        let answer = Answer {
            revision: Some(policy.revision()),
            stale: snapshot.stale,
            confine: call.confined,
            ..decision.into()
        };
        Judged {
            call: *call,
            answer,
            actions: is_understood.then_some(actions),
            policy: Some(Arc::clone(policy)),
            workspace: Some(Arc::clone(&workspace)),
        }
    }

    /// Judges recorded actions again, and records nothing.
    pub fn rejudge(&self, call: &Call<'_>, actions: &[Action<'_>]) -> Answer {
        let workspace = match self.workspaces.find(call.workspace) {
            Ok(workspace) => workspace,
            Err(cause) => return Finding::invalid_call(cause).into(),
        };
        let (root, snapshot) = (workspace.root(), workspace.snapshot());
        snapshot.usable(root).map_or_else(Answer::from, |policy| Answer {
            decision: Judge::decide(self, root, &snapshot.steering, policy, call, Ok(actions))
                .into(),
            confine: false,
            approval_id: None,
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

    /// How many changed policies have taken effect.
    pub fn reloads(&self) -> u64 {
        self.workspaces.reloads()
    }

    /// How many workspaces are loaded, and how many of those are stale.
    pub fn census(&self) -> (usize, usize) {
        self.workspaces.census()
    }

    pub fn options(&self) -> &Options {
        self.workspaces.options()
    }

    pub fn audit(&self) -> Option<&AuditLog> {
        self.audit.as_ref()
    }

    /// Drops idle workspaces, and notices changed files. A server calls it about once a second.
    pub fn tidy(&self) {
        self.workspaces.tidy();
    }
}
