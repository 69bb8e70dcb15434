//! Remembers the findings on reading or writing one file, for as long as all that they rest on stays
//! the same.

use std::{
    cell::Cell,
    io,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    sync::{Arc, Mutex},
};

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::call::{Access, Action, Call};
use crate::decision::{Decision, Finding};
use crate::path::{Absolute, Kind};
use crate::policy::Policy;
use crate::workspace::{
    Checkouts, Disk, Entry, Generation, ProtectedPaths, RealDisk, Watch, Workspace, lock,
};

const MAX_WORKSPACES: usize = 8;
/// For one workspace. Past it, further calls are judged each time.
const MAX_BYTES: usize = 4 << 20;
/// What an entry and a finding take besides their texts.
const ENTRY_BYTES: usize = 64;
const FINDING_BYTES: usize = 512;

/// Occurs in no UTF-8 text, so the fields of a key cannot run together.
const SEPARATOR: u8 = 0xff;

/// The memos of the last few workspaces, oldest first.
#[derive(Default)]
pub(super) struct Memos {
    kept: Mutex<Vec<(Basis, Arc<Memo>)>>,
    hits: Arc<AtomicU64>,
}

/// All that findings rest on, besides their call.
pub(super) struct Basis {
    pub workspace: Arc<Workspace>,
    pub policy: Arc<Policy>,
    pub protected: Arc<ProtectedPaths>,
    pub checkouts: Arc<Checkouts>,
    pub generation: Generation,
}

/// The findings on one basis.
pub(super) struct Memo {
    entries: Mutex<Entries>,
    hits: Arc<AtomicU64>,
}

#[derive(Default)]
struct Entries {
    findings: HashMap<Box<[u8]>, Box<[Finding]>>,
    bytes: usize,
}

pub(super) struct Key(SmallVec<u8, 256>);

impl Memos {
    /// The memo for `basis`, which is empty if any part of it has changed.
    pub fn on(&self, basis: Basis) -> Arc<Memo> {
        let mut kept = lock(&self.kept);
        if let Some((old, memo)) = kept.iter_mut().find(|(old, _)| old.is_same(&basis)) {
            // Equal protected paths compare faster once they are the very same.
            *old = basis;
            return Arc::clone(memo);
        }
        kept.retain(|(old, _)| !Arc::ptr_eq(&old.workspace, &basis.workspace));
        if kept.len() >= MAX_WORKSPACES {
            kept.remove(0);
        }
        let memo = Arc::new(Memo { entries: Mutex::default(), hits: Arc::clone(&self.hits) });
        kept.push((basis, Arc::clone(&memo)));
        memo
    }

    pub fn hits(&self) -> u64 {
        self.hits.load(Relaxed)
    }
}

impl Basis {
    fn is_same(&self, other: &Self) -> bool {
        let Self { workspace, policy, protected, checkouts, generation } = self;
        Arc::ptr_eq(workspace, &other.workspace)
            && Arc::ptr_eq(policy, &other.policy)
            && Arc::ptr_eq(checkouts, &other.checkouts)
            && *generation == other.generation
            && *protected == other.protected
    }
}

impl Memo {
    /// Adds the findings to `decision`, and says whether they were known.
    pub fn recall(&self, key: &Key, decision: &mut Decision) -> bool {
        let entries = lock(&self.entries);
        let Some(findings) = entries.findings.get(key.0.as_slice()) else { return false };
        findings.iter().for_each(|finding| decision.add(finding.clone()));
        self.hits.fetch_add(1, Relaxed);
        true
    }

    pub fn keep(&self, key: &Key, findings: &[Finding]) {
        // A finding holds its message, and the message's parts once more.
        let of_findings = findings.iter().map(|found| FINDING_BYTES + 2 * found.message.len());
        let bytes = ENTRY_BYTES + key.0.len() + of_findings.sum::<usize>();
        let mut entries = lock(&self.entries);
        if entries.bytes + bytes <= MAX_BYTES {
            entries.bytes += bytes;
            entries.findings.insert(key.0.as_slice().into(), findings.into());
        }
    }
}

impl Key {
    /// `None` unless the call only reads or writes one file. Other actions may walk folders or ask
    /// git, which the watch does not follow.
    pub fn of(call: &Call<'_>, actions: &[Action<'_>]) -> Option<Self> {
        let [Action::File(access @ (Access::Read | Access::Write), path)] = actions else {
            return None;
        };
        // Every field is named, so that a new one cannot be forgotten here.
        let Call {
            mode,
            agent_type,
            within,
            runtime,
            tool,
            cwd,
            confined,
            filters_results,
            narrows_search,
            // The basis and the action stand for these.
            workspace: _,
            path: _,
            arguments: _,
            // The judge does not see these.
            readings: _,
            trace_id: _,
            request_approval: _,
            callback_outcome: _,
            awaited_approval: _,
        } = *call;
        let switches = [*access == Access::Write, confined, filters_results, narrows_search];
        let mut key = SmallVec::<u8, _>::new();
        key.extend(switches.map(u8::from));
        let texts = [mode, agent_type, runtime, tool, cwd, path];
        for text in texts.into_iter().chain(within.iter().map(String::as_str)) {
            key.extend(text.as_bytes());
            key.push(SEPARATOR);
        }
        Some(Self(key))
    }
}

/// The disk as the watch knows it. It notes any question that the watch could not answer, since
/// that answer may change unseen.
pub(super) struct WatchedDisk<'a> {
    watch: &'a Watch,
    looked_past_watch: Cell<bool>,
}

impl<'a> WatchedDisk<'a> {
    pub fn new(watch: &'a Watch) -> Self {
        Self { watch, looked_past_watch: Cell::new(false) }
    }

    pub fn looked_past_watch(&self) -> bool {
        self.looked_past_watch.get()
    }
}

impl Disk for WatchedDisk<'_> {
    fn entry(&self, path: &Absolute) -> io::Result<Entry> {
        if let Some(kind) = self.known_kind(path) {
            return Ok(Entry::Plain(kind));
        }
        self.looked_past_watch.set(true);
        RealDisk.entry(path)
    }

    fn names(&self, folder: &str) -> io::Result<Vec<String>> {
        self.looked_past_watch.set(true);
        RealDisk.names(folder)
    }

    fn known_kind(&self, path: &Absolute) -> Option<Kind> {
        self.watch.known_kind(path)
    }
}
