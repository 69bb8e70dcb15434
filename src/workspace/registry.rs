//! The served workspaces, and the folders and worktrees of theirs that calls have named.

use std::{
    borrow::Cow,
    cmp::Reverse,
    io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, atomic::Ordering::Relaxed},
    time::Duration,
};

use foldhash::{HashMap, fast::RandomState};

use super::settle::{Clock, SystemClock};
use super::{Options, Root, Watch, Workspace, lineage, shared::Shared};
use crate::text::Quoted;

const DROPPED_AFTER_IDLE: Duration = Duration::from_secs(600);
const MAX_LOADED: u64 = 10_000;

/// How many idle workspaces have their files looked at, besides the served ones.
const MAX_KEPT_UP: usize = 256;

pub struct Workspaces {
    first: Arc<Workspace>,
    served: HashMap<String, Arc<Workspace>>,
    /// The roots of `served`, in the order given.
    paths: Vec<PathBuf>,
    /// Keyed by real path, so a workspace named through a link is looked up on every call.
    nested: OnceLock<moka::sync::Cache<String, Arc<Workspace>, RandomState>>,
    shared: Arc<Shared>,
}

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("no workspace is given")]
    None,
    #[error("the workspace {} cannot be used: {}", Quoted(.0), .1)]
    Unusable(String, io::Error),
    #[error("the workspace {} is neither at or under a served one nor one of its worktrees; see --workspace", Quoted(.0))]
    NotServed(String),
    #[error(transparent)]
    Misspelled(#[from] crate::path::PathError),
}

impl Workspaces {
    pub fn new(options: Options) -> Result<Self, WorkspaceError> {
        Self::with_clock(options, Arc::new(SystemClock))
    }

    pub fn with_clock(options: Options, clock: Arc<dyn Clock>) -> Result<Self, WorkspaceError> {
        let roots = options
            .workspaces
            .iter()
            .map(|folder| open(folder, &options))
            .collect::<Result<Vec<_>, _>>()?;
        let paths: Vec<PathBuf> = roots.iter().map(|root| root.path().into()).collect();
        let first = roots.first().ok_or(WorkspaceError::None)?.as_str().to_owned();
        let shared = Arc::new(Shared::new(options, clock));
        let mut served = HashMap::default();
        for root in roots {
            let ancestors = served_ancestors(root.path(), &paths);
            served.insert(root.as_str().to_owned(), workspace(root, ancestors, &shared));
        }
        let first = served.get(&first).ok_or(WorkspaceError::None)?;
        Ok(Self { first: Arc::clone(first), served, paths, nested: OnceLock::new(), shared })
    }

    pub fn options(&self) -> &Options {
        &self.shared.options
    }

    pub(crate) fn watch(&self) -> &Watch {
        &self.shared.watch
    }

    pub fn served(&self) -> impl Iterator<Item = &Arc<Workspace>> {
        self.served.values()
    }

    /// The empty name stands for the first served workspace, and a relative one counts from there.
    pub fn find(&self, name: &str) -> Result<Cow<'_, Arc<Workspace>>, WorkspaceError> {
        if name.is_empty() {
            return Ok(Cow::Borrowed(&self.first));
        }
        if let Some(served) = self.served.get(name) {
            return Ok(Cow::Borrowed(served));
        }
        self.nested
            .get()
            .and_then(|nested| nested.get(name))
            .map_or_else(|| self.open(name), Ok)
            .map(Cow::Owned)
    }

    fn open(&self, name: &str) -> Result<Arc<Workspace>, WorkspaceError> {
        crate::path::check(name)?;
        let root = open(&self.first.root().path().join(name), self.options())?;
        if let Some(served) = self.served.get(root.as_str()) {
            return Ok(Arc::clone(served));
        }
        if let Some(known) = self.nested.get().and_then(|nested| nested.get(root.as_str())) {
            return Ok(known);
        }
        let mut admitting = served_ancestors(root.path(), &self.paths);
        if admitting.is_empty() {
            admitting = served_originals(root.path(), &self.paths);
        }
        if admitting.is_empty() {
            return Err(WorkspaceError::NotServed(name.into()));
        }
        let nested = self.nested.get_or_init(|| {
            let cache = moka::sync::Cache::builder()
                .max_capacity(MAX_LOADED)
                .time_to_idle(DROPPED_AFTER_IDLE);
            cache.build_with_hasher(RandomState::default())
        });
        Ok(nested.get_with(root.as_str().to_owned(), || workspace(root, admitting, &self.shared)))
    }

    /// Drops idle workspaces, and notices changes that no call has.
    pub fn tidy(&self) {
        self.served().for_each(|workspace| workspace.keep_up());
        if let Some(nested) = self.nested.get() {
            nested.run_pending_tasks();
            nested.iter().take(MAX_KEPT_UP).for_each(|(_, workspace)| workspace.keep_up());
        }
    }

    pub fn reloads(&self) -> u64 {
        self.shared.reloads.load(Relaxed)
    }

    /// How many workspaces are loaded, and how many of those are stale.
    pub fn census(&self) -> (usize, usize) {
        let nested = self.nested.get().into_iter().flatten().map(|(_, workspace)| workspace);
        let all = self.served().cloned().chain(nested);
        all.fold((0, 0), |(loaded, stale), workspace| {
            (loaded + 1, stale + usize::from(workspace.is_stale()))
        })
    }
}

fn open(folder: &Path, options: &Options) -> Result<Root, WorkspaceError> {
    Root::new(folder, options.home.as_deref())
        .map_err(|cause| WorkspaceError::Unusable(folder.to_string_lossy().into(), cause))
}

/// Nearest first.
fn served_ancestors(root: &Path, served: &[PathBuf]) -> Vec<PathBuf> {
    let above = root.ancestors().skip(1);
    above.filter(|folder| served.iter().any(|served| served == folder)).map(Into::into).collect()
}

/// The served folders of which `root` is a copy, in a worktree that their repository lists.
fn served_originals(root: &Path, served: &[PathBuf]) -> Vec<PathBuf> {
    let Ok(Some(checkout)) = lineage::linked_checkout(root) else { return Vec::new() };
    if !checkout.family().is_ok_and(|family| family.len() > 1) {
        return Vec::new();
    }
    let originals = served.iter().filter(|served| lineage::is_copy_of(root, &checkout, served));
    let mut originals: Vec<_> = originals.cloned().collect();
    originals.sort_by_key(|folder| Reverse(folder.components().count()));
    originals
}

fn workspace(root: Root, admitting: Vec<PathBuf>, shared: &Arc<Shared>) -> Arc<Workspace> {
    let folders = [root.path().to_owned()].into_iter().chain(admitting).collect();
    Arc::new(Workspace::new(root, folders, Arc::clone(shared)))
}
