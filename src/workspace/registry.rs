//! The served workspaces, and the folders under them that calls have named.

use std::{
    borrow::Cow,
    cmp::Reverse,
    io,
    path::Path,
    sync::{Arc, OnceLock, atomic::Ordering::Relaxed},
    time::Duration,
};

use foldhash::{HashMap, fast::RandomState};

use super::{Options, Root, Workspace, refresh::Shared, spelling, under};
use crate::text::Quoted;

const DROPPED_AFTER_IDLE: Duration = Duration::from_secs(600);
const MAX_LOADED: u64 = 10_000;

pub(crate) struct Workspaces {
    first: Arc<Workspace>,
    served: HashMap<String, Arc<Workspace>>,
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
    #[error("the workspace {} is not at or under a served one; see --workspace", Quoted(.0))]
    NotServed(String),
    #[error(transparent)]
    Misspelled(#[from] spelling::PathError),
}

impl Workspaces {
    pub fn new(options: Options) -> Result<Self, WorkspaceError> {
        let roots = options
            .workspaces
            .iter()
            .map(|folder| open(folder, &options))
            .collect::<Result<Vec<_>, _>>()?;
        let paths: Vec<_> = roots.iter().map(|root| root.as_str().to_owned()).collect();
        let shared = Arc::new(Shared::new(options));
        let served = roots
            .into_iter()
            .map(|root| (root.as_str().to_owned(), workspace(root, paths.iter(), &shared)));
        let served: HashMap<_, _> = served.collect();
        let first = paths.first().and_then(|path| served.get(path)).ok_or(WorkspaceError::None)?;
        Ok(Self { first: Arc::clone(first), served, nested: OnceLock::new(), shared })
    }

    pub fn options(&self) -> &Options {
        &self.shared.options
    }

    pub fn served(&self) -> impl Iterator<Item = &Arc<Workspace>> {
        self.served.values()
    }

    /// The empty name stands for the first served workspace, and a relative one counts from there.
    #[inline]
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
        spelling::check(name)?;
        let root = open(&self.first.root().path().join(name), self.options())?;
        if let Some(served) = self.served.get(root.as_str()) {
            return Ok(Arc::clone(served));
        }
        if !self.served.keys().any(|served| under(served, root.as_str()).is_some()) {
            return Err(WorkspaceError::NotServed(name.into()));
        }
        let nested = self.nested.get_or_init(|| {
            let cache = moka::sync::Cache::builder()
                .max_capacity(MAX_LOADED)
                .time_to_idle(DROPPED_AFTER_IDLE);
            cache.build_with_hasher(RandomState::default())
        });
        Ok(nested.get_with(root.as_str().to_owned(), || {
            workspace(root, self.served.keys(), &self.shared)
        }))
    }

    /// Drops idle workspaces, and notices changes in served ones that no call has.
    pub fn tidy(&self) {
        self.nested.get().inspect(|nested| nested.run_pending_tasks());
        self.served().for_each(|workspace| drop(workspace.snapshot()));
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

fn workspace<'a>(
    root: Root,
    served: impl Iterator<Item = &'a String>,
    shared: &Arc<Shared>,
) -> Arc<Workspace> {
    let is_ancestor =
        |folder: &&String| under(folder, root.as_str()).is_some_and(|rest| !rest.is_empty());
    let mut ancestors: Vec<_> = served.filter(is_ancestor).collect();
    ancestors.sort_by_key(|folder| Reverse(folder.len()));
    let lineage = [root.path()]
        .into_iter()
        .chain(ancestors.into_iter().map(Path::new))
        .map(Into::into)
        .collect();
    Arc::new(Workspace::new(root, lineage, Arc::clone(shared)))
}
