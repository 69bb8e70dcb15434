//! Keeps one workspace's policy in step with its files.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, Mutex, Weak},
    thread,
    time::{Duration, Instant},
};

use arc_swap::{ArcSwap, Guard};

use super::{Options, Root, Survey, blocking, lock, settle::Pending, steering::Steering};
use crate::decision::Finding;
use crate::policy::{Policy, PolicyError, Sources};
use crate::text::{Plain, Quoted};

/// The files are looked at on use, because watchers miss events on some mounts and on link swaps.
const LOOK_EVERY: Duration = Duration::from_millis(100);

const LOOK_AGAIN_WHILE_SAVING: Duration = Duration::from_millis(10);

/// How long a first load waits for files that keep changing.
const MAX_FIRST_WAIT: Duration = Duration::from_secs(3);

/// What a workspace decides by, until `expires`.
#[derive(Clone)]
pub struct Snapshot {
    pub policy: Result<Arc<Policy>, Arc<PolicyError>>,
    /// The files on disk are faulty, and `policy` is the last good one.
    pub stale: bool,
    pub(crate) steering: Arc<Steering>,
    exists: bool,
    expires: Instant,
}

impl Snapshot {
    /// The policy, or what to answer every call with.
    #[inline]
    pub fn usable(&self, root: &Root) -> Result<&Arc<Policy>, Box<Finding>> {
        if !self.exists {
            let cause = format!("the workspace {} no longer exists", Quoted(root.as_str()));
            return Err(Finding::invalid_call(cause));
        }
        self.policy.as_ref().map_err(Finding::invalid_policy)
    }
}

/// What all workspaces of one engine have in common.
#[derive(Default)]
pub(super) struct Shared {
    pub options: Options,
    policies: Mutex<HashMap<blake3::Hash, Weak<Policy>>>,
    pub reloads: std::sync::atomic::AtomicU64,
}

pub struct Workspace {
    root: Root,
    /// The root and its served ancestors, nearest first.
    lineage: Vec<PathBuf>,
    shared: Arc<Shared>,
    snapshot: ArcSwap<Snapshot>,
    watch: Mutex<Watch>,
}

#[derive(Default)]
struct Watch {
    in_force: Option<Survey>,
    pending: Option<Pending>,
}

impl Workspace {
    pub(super) fn new(root: Root, lineage: Vec<PathBuf>, shared: Arc<Shared>) -> Self {
        let unloaded = PolicyError::file(root.as_str(), "its policy files keep changing");
        let snapshot = Snapshot {
            policy: Err(Arc::new(unloaded)),
            stale: false,
            steering: Arc::default(),
            exists: true,
            expires: Instant::now(),
        };
        Self {
            root,
            lineage,
            shared,
            snapshot: ArcSwap::from_pointee(snapshot),
            watch: Mutex::default(),
        }
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The policy files that apply now.
    pub fn survey(&self) -> Survey {
        Survey::take(&self.lineage, &self.shared.options)
    }

    /// The policy that is on disk now, loaded first if need be.
    #[inline]
    pub fn snapshot(&self) -> Guard<Arc<Snapshot>> {
        let snapshot = self.snapshot.load();
        if Instant::now() < snapshot.expires {
            return snapshot;
        }
        self.refresh();
        self.snapshot.load()
    }

    pub(super) fn is_stale(&self) -> bool {
        self.snapshot.load().stale
    }

    /// Other calls wait for this rather than use the old snapshot, which may be hours out of date.
    #[cold]
    fn refresh(&self) {
        let mut watch = self.watch.try_lock().unwrap_or_else(|_| blocking(|| lock(&self.watch)));
        let started = Instant::now();
        let mut next = Snapshot::clone(&self.snapshot.load());
        if started < next.expires {
            return;
        }
        next.exists = self.root.path().is_dir();
        while next.exists && !self.look(&mut watch, &mut next) {
            if watch.in_force.is_some() || started.elapsed() > MAX_FIRST_WAIT {
                break;
            }
            blocking(|| thread::sleep(LOOK_AGAIN_WHILE_SAVING));
        }
        if let Some(survey) = &watch.in_force {
            next.steering = Arc::new(Steering::find(&self.root, survey, &self.shared.options));
        }
        let is_unsettled = watch.pending.is_some() || watch.in_force.is_none() || !next.exists;
        next.expires =
            Instant::now() + if is_unsettled { LOOK_AGAIN_WHILE_SAVING } else { LOOK_EVERY };
        self.snapshot.store(Arc::new(next));
    }

    /// Brings `next` up to date with the disk, unless a save is in progress.
    fn look(&self, watch: &mut Watch, next: &mut Snapshot) -> bool {
        let (survey, pending) = (self.survey(), watch.pending.take());
        if watch.in_force.as_ref() == Some(&survey) {
            return true;
        }
        let pending = watch.pending.insert(Pending::note(pending, survey));
        if !pending.is_settled(watch.in_force.as_ref(), self.root.path()) {
            return false;
        }
        let loaded = blocking(|| {
            let sources = pending.survey.read();
            // A file that changed while it was read may have been read half written.
            (self.survey() == pending.survey).then(|| self.shared.compile(&sources?))
        });
        let Some(loaded) = loaded else { return false };
        // A read can fail for a passing reason, such as a lack of descriptors, so it is tried again.
        let is_final = !matches!(loaded, Err(PolicyError::Unreadable { .. }));
        self.adopt(loaded, watch.in_force.is_some(), next);
        watch.in_force = watch
            .pending
            .take()
            .map(|pending| if is_final { pending.survey } else { pending.survey.unread() });
        true
    }

    fn adopt(
        &self,
        loaded: Result<Arc<Policy>, PolicyError>,
        is_reload: bool,
        next: &mut Snapshot,
    ) {
        let workspace = Plain(self.root.as_str());
        match loaded {
            Ok(policy) => {
                if is_reload {
                    self.shared.reloads.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
                    tracing::info!(%workspace, revision = %policy.revision(), "policy reloaded");
                    for mode in policy.modes().iter().map(|rights| &rights.mode) {
                        if let Some(fault) = &mode.error {
                            tracing::warn!(%workspace, mode = %Plain(&mode.slug), fault = %Plain(fault), "mode disabled");
                        }
                    }
                }
                (next.policy, next.stale) = (Ok(policy), false);
            }
            Err(fault) if next.policy.is_ok() => {
                if !next.stale {
                    tracing::warn!(%workspace, fault = %Plain(&fault.to_string()), "keeping the last good policy");
                }
                next.stale = true;
            }
            Err(fault) => next.policy = Err(Arc::new(fault)),
        }
    }
}

impl Shared {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Compiles outside the lock, so that one large policy holds up no other workspace.
    fn compile(&self, sources: &Sources) -> Result<Arc<Policy>, PolicyError> {
        let digest = sources.digest();
        if let Some(policy) = lock(&self.policies).get(&digest).and_then(Weak::upgrade) {
            return Ok(policy);
        }
        let compiled = Arc::new(Policy::compile_as(digest, sources)?);
        let mut policies = lock(&self.policies);
        policies.retain(|_, policy| policy.strong_count() > 0);
        let shared = policies.entry(digest).or_insert_with(|| Arc::downgrade(&compiled));
        Ok(shared.upgrade().unwrap_or(compiled))
    }
}
