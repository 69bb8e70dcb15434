//! Keeps one workspace's policy in step with its files.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use arc_swap::{ArcSwap, Guard};

use super::{Aspect, Checkouts, Epoch, ProtectedPaths, checkouts::KnownCheckouts};
use super::{Root, Survey, file_set::FileSet, lineage, lock, shared::Shared};
use crate::decision::Finding;
use crate::policy::{Policy, PolicyError};
use crate::text::{Plain, Quoted};

const LOOK_EVERY: Duration = Duration::from_millis(100);

/// The same, while the watch says that nothing has changed. It cannot see a write through `mmap`.
const LOOK_EVERY_IF_QUIET: Duration = Duration::from_secs(2);

const LOOK_AGAIN_WHILE_SAVING: Duration = Duration::from_millis(10);

/// How long a call waits for a save in progress, when there is no earlier version to decide by.
const MAX_WAIT: Duration = Duration::from_secs(3);

/// What a workspace decides by, until `expires`.
#[derive(Clone)]
pub struct Snapshot {
    pub policy: Result<Arc<Policy>, Arc<PolicyError>>,
    /// A file on disk is faulty, and its last good version stands in for it.
    pub stale: bool,
    pub(crate) protected: Arc<ProtectedPaths>,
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
    looks: Mutex<Looks>,
    checkouts: KnownCheckouts,
}

#[derive(Default)]
struct Looks {
    files: FileSet,
    /// A call has waited for the save in progress in vain, so the next ones need not.
    has_given_up: bool,
    /// The watch's epoch at the start of the last look.
    epoch: Option<Epoch>,
    /// Until then, the same epoch makes a look needless.
    quiet_until: Option<Instant>,
}

impl Workspace {
    pub(super) fn new(root: Root, folders: Vec<PathBuf>, shared: Arc<Shared>) -> Self {
        let unloaded = PolicyError::file(root.as_str(), "its policy is not loaded");
        let snapshot = Snapshot {
            policy: Err(Arc::new(unloaded)),
            stale: false,
            protected: Arc::default(),
            is_loaded: false,
            exists: true,
            expires: shared.clock.now(),
        };
        let snapshot = ArcSwap::from_pointee(snapshot);
        Self {
            root,
            folders,
            shared,
            snapshot,
            looks: Mutex::default(),
            checkouts: KnownCheckouts::default(),
        }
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
        let mut looks = lock(&self.looks);
        let clock = &self.shared.clock;
        let started = clock.now();
        if self.is_due(&self.snapshot.load()) && !self.renew_if_quiet(&mut looks) {
            while !self.look(&mut looks) {
                looks.has_given_up = clock.now() - started >= MAX_WAIT;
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
        let mut looks = self.looks.try_lock().ok()?;
        if self.renew_if_quiet(&mut looks) {
            return Some(self.snapshot.load());
        }
        let now = self.shared.clock.now();
        if !(self.exists() && looks.files.confirm(&self.survey(), now)) {
            return None;
        }
        self.publish(Snapshot::clone(&self.snapshot.load()), &mut looks);
        Some(self.snapshot.load())
    }

    /// The checkouts that are inside this workspace. `epoch` is the watch's, if it has one.
    pub(crate) fn checkouts(
        &self,
        epoch: Option<Epoch>,
    ) -> crate::repository::Result<Arc<Checkouts>> {
        self.checkouts.get(&self.root, &self.shared.watch, epoch)
    }

    /// Keeps the snapshot for another while, if the watch has seen nothing since the last look.
    fn renew_if_quiet(&self, looks: &mut Looks) -> bool {
        let now = self.shared.clock.now();
        let before = std::mem::replace(&mut looks.epoch, self.shared.watch.catch_up());
        if before != looks.epoch || looks.quiet_until.is_none_or(|until| now >= until) {
            looks.quiet_until = None;
            return false;
        }
        let snapshot =
            Snapshot { expires: now + LOOK_EVERY, ..Snapshot::clone(&self.snapshot.load()) };
        self.snapshot.store(Arc::new(snapshot));
        true
    }

    /// Has the watch follow all that a look reads, and says whether it can.
    fn follow_sources(&self, survey: &Survey, protected: &ProtectedPaths) -> bool {
        let listed = survey.places(&self.shared.options).map(|path| (path, Aspect::Content));
        listed.chain(protected.sources().iter().cloned()).all(|(path, aspect)| {
            let path = std::path::absolute(path).ok();
            path.as_deref()
                .and_then(Path::to_str)
                .is_some_and(|path| self.shared.watch.follow(&self.root, path, aspect))
        })
    }

    /// Whether the files must be looked at before `snapshot` is used again.
    fn is_due(&self, snapshot: &Snapshot) -> bool {
        self.shared.clock.now() >= snapshot.expires
    }

    /// Looks at the files off any call's path, so that their last good versions stay recent.
    pub(super) fn keep_up(&self) {
        if let Ok(mut looks) = self.looks.try_lock() {
            looks.epoch = self.shared.watch.catch_up();
            self.look(&mut looks);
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
    fn look(&self, looks: &mut Looks) -> bool {
        let mut next = Snapshot::clone(&self.snapshot.load());
        looks.quiet_until = None;
        if !self.exists() {
            let expires = self.shared.clock.now() + LOOK_AGAIN_WHILE_SAVING;
            self.snapshot.store(Arc::new(Snapshot { exists: false, expires, ..next }));
            return true;
        }
        let survey = self.survey();
        if !looks.files.confirm(&survey, self.shared.clock.now()) {
            looks.files.update(survey, &self.shared);
            if !looks.files.must_wait() {
                looks.has_given_up = false;
            } else if !looks.has_given_up {
                return false;
            }
            let policy = looks.files.policy(self.root.path(), &self.shared);
            let fault = looks.files.fault().filter(|_| policy.is_ok());
            self.report(&next, &policy, fault);
            next.stale = fault.is_some();
            next.policy = policy;
        }
        self.publish(next, looks);
        true
    }

    fn publish(&self, mut next: Snapshot, looks: &mut Looks) {
        let files = &looks.files;
        next.protected =
            Arc::new(ProtectedPaths::find(&self.root, files.survey(), &self.shared.options));
        let interval = if files.is_changing() { LOOK_AGAIN_WHILE_SAVING } else { LOOK_EVERY };
        next.expires = self.shared.clock.now() + interval;
        let is_followed = looks.epoch.is_some()
            && !files.is_changing()
            && !next.stale
            && next.policy.is_ok()
            && self.follow_sources(files.survey(), &next.protected);
        looks.quiet_until = is_followed.then(|| self.shared.clock.now() + LOOK_EVERY_IF_QUIET);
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
