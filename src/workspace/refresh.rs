//! Keeps one workspace's policy in step with its files.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use arc_swap::{ArcSwap, Guard};

use super::steering::Steering;
use super::{Root, Survey, file_set::FileSet, lineage, lock, shared::Shared};
use crate::decision::Finding;
use crate::policy::{Policy, PolicyError};
use crate::text::{Plain, Quoted};

/// The files are looked at on use, because watchers miss events on some mounts and on link swaps.
const LOOK_EVERY: Duration = Duration::from_millis(100);

const LOOK_AGAIN_WHILE_SAVING: Duration = Duration::from_millis(10);

/// How long a call waits for a save in progress, when there is no earlier version to decide by.
const MAX_WAIT: Duration = Duration::from_secs(3);

/// What a workspace decides by, until `expires`.
#[derive(Clone)]
pub struct Snapshot {
    pub policy: Result<Arc<Policy>, Arc<PolicyError>>,
    /// A file on disk is faulty, and its last good version stands in for it.
    pub stale: bool,
    pub(crate) steering: Arc<Steering>,
    is_loaded: bool,
    exists: bool,
    expires: Instant,
}

impl Snapshot {
    /// The policy, or what to answer every call with.
    pub fn usable(&self, root: &Root) -> Result<&Arc<Policy>, Box<Finding>> {
        if !self.exists {
            let cause = format!("the workspace {} no longer exists", Quoted(root.as_str()));
            return Err(Finding::invalid_call(cause));
        }
        self.policy.as_ref().map_err(Finding::invalid_policy)
    }
}

pub struct Workspace {
    root: Root,
    /// The root and then the served folders that admit it, nearest first.
    folders: Vec<PathBuf>,
    shared: Arc<Shared>,
    snapshot: ArcSwap<Snapshot>,
    watch: Mutex<Watch>,
}

#[derive(Default)]
struct Watch {
    files: FileSet,
    /// A call has waited for the save in progress in vain, so the next ones need not.
    has_given_up: bool,
}

impl Workspace {
    pub(super) fn new(root: Root, folders: Vec<PathBuf>, shared: Arc<Shared>) -> Self {
        let unloaded = PolicyError::file(root.as_str(), "its policy is not loaded");
        let snapshot = Snapshot {
            policy: Err(Arc::new(unloaded)),
            stale: false,
            steering: Arc::default(),
            is_loaded: false,
            exists: true,
            expires: shared.clock.now(),
        };
        let snapshot = ArcSwap::from_pointee(snapshot);
        Self { root, folders, shared, snapshot, watch: Mutex::default() }
    }

    pub fn root(&self) -> &Root {
        &self.root
    }

    /// The policy files that apply now.
    pub fn survey(&self) -> Survey {
        Survey::take(&self.folders, &self.shared.options)
    }

    /// The policy that is on disk now. This may read and compile it, or wait for a save to end.
    pub fn snapshot(&self) -> Guard<Arc<Snapshot>> {
        let snapshot = self.snapshot.load();
        if !self.is_due(&snapshot) {
            return snapshot;
        }
        // Other calls wait for this rather than use the old snapshot, which may be hours old.
        let mut watch = lock(&self.watch);
        let clock = &self.shared.clock;
        let started = clock.now();
        if self.is_due(&self.snapshot.load()) {
            while !self.look(&mut watch) {
                watch.has_given_up = clock.now() - started >= MAX_WAIT;
                clock.sleep(LOOK_AGAIN_WHILE_SAVING);
            }
        }
        self.snapshot.load()
    }

    /// As [`Self::snapshot`], but `None` in place of reading, compiling or waiting.
    pub fn try_snapshot(&self) -> Option<Guard<Arc<Snapshot>>> {
        let snapshot = self.snapshot.load();
        if !self.is_due(&snapshot) {
            return Some(snapshot);
        }
        let mut watch = self.watch.try_lock().ok()?;
        let now = self.shared.clock.now();
        if !(self.exists() && watch.files.confirm(&self.survey(), now)) {
            return None;
        }
        self.publish(Snapshot::clone(&self.snapshot.load()), &watch.files);
        Some(self.snapshot.load())
    }

    /// Whether the files must be looked at before `snapshot` is used again.
    fn is_due(&self, snapshot: &Snapshot) -> bool {
        self.shared.clock.now() >= snapshot.expires
    }

    /// Looks at the files if no call has lately, so that their last good versions stay recent.
    pub(super) fn keep_up(&self) {
        if let Ok(mut watch) = self.watch.try_lock()
            && self.is_due(&self.snapshot.load())
        {
            self.look(&mut watch);
        }
    }

    pub(super) fn is_stale(&self) -> bool {
        self.snapshot.load().stale
    }

    /// A worktree outside every served folder counts only while it is one of their repository's.
    fn exists(&self) -> bool {
        let root = self.root.path();
        let is_admitted = |served: &PathBuf| {
            root.starts_with(served)
                || lineage::linked_checkout(root).is_ok_and(|found| {
                    found.is_some_and(|own| lineage::is_copy_of(root, &own, served))
                })
        };
        root.is_dir() && self.folders.get(1).is_none_or(is_admitted)
    }

    /// Brings the snapshot up to date with the disk, unless a save must end first.
    fn look(&self, watch: &mut Watch) -> bool {
        let mut next = Snapshot::clone(&self.snapshot.load());
        if !self.exists() {
            let expires = self.shared.clock.now() + LOOK_AGAIN_WHILE_SAVING;
            self.snapshot.store(Arc::new(Snapshot { exists: false, expires, ..next }));
            return true;
        }
        let survey = self.survey();
        if !watch.files.confirm(&survey, self.shared.clock.now()) {
            watch.files.update(survey, &self.shared);
            if !watch.files.must_wait() {
                watch.has_given_up = false;
            } else if !watch.has_given_up {
                return false;
            }
            let policy = watch.files.policy(self.root.path(), &self.shared);
            let fault = watch.files.fault().filter(|_| policy.is_ok());
            self.report(&next, &policy, fault);
            next.stale = fault.is_some();
            next.policy = policy;
        }
        self.publish(next, &watch.files);
        true
    }

    fn publish(&self, mut next: Snapshot, files: &FileSet) {
        next.steering = Arc::new(Steering::find(&self.root, files.survey(), &self.shared.options));
        let interval = if files.is_changing() { LOOK_AGAIN_WHILE_SAVING } else { LOOK_EVERY };
        next.expires = self.shared.clock.now() + interval;
        next.exists = true;
        next.is_loaded = true;
        self.snapshot.store(Arc::new(next));
    }

    fn report(
        &self,
        old: &Snapshot,
        policy: &Result<Arc<Policy>, Arc<PolicyError>>,
        fault: Option<&PolicyError>,
    ) {
        let workspace = Plain(self.root.as_str());
        if let Some(fault) = fault.filter(|_| !old.stale).map(ToString::to_string) {
            tracing::warn!(%workspace, fault = %Plain(&fault), "keeping the last good policy");
        }
        match (policy, &old.policy) {
            _ if !old.is_loaded => {}
            (Ok(new), Ok(old)) if Arc::ptr_eq(new, old) => {}
            (Ok(new), _) => {
                self.shared.reloads.fetch_add(1, Relaxed);
                tracing::info!(%workspace, revision = %new.revision(), "policy reloaded");
                for mode in new.modes().iter().map(|rights| &rights.mode) {
                    if let Some(fault) = &mode.error {
                        let mode = Plain(&mode.slug);
                        tracing::warn!(%workspace, %mode, fault = %Plain(fault), "mode disabled");
                    }
                }
            }
            (Err(fault), Ok(_)) => {
                let fault = fault.to_string();
                tracing::error!(%workspace, fault = %Plain(&fault), "denying every call");
            }
            (Err(_), Err(_)) => {}
        }
    }
}
