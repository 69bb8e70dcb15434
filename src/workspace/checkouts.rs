//! The folders that are inside a workspace: its root, and that root in each other checkout.

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use super::{Aspect, Epoch, Root, Watch, lock};
use crate::input::read_regular_file;
use crate::path::{Absolute, Inside, MAX_PATH_BYTES, Place, under};
use crate::repository::{self, Checkout};

#[derive(Clone, Debug)]
pub(crate) struct Checkouts {
    /// Deepest first, since a worktree may lie inside another checkout.
    roots: Vec<CheckoutRoot>,
}

#[derive(Clone, Debug)]
pub(crate) struct CheckoutRoot {
    pub folder: Absolute,
    pub is_linked: bool,
}

/// A workspace's checkouts as they were found in some epoch of the watch.
#[derive(Default)]
pub(super) struct KnownCheckouts(Mutex<Option<(Epoch, Arc<Checkouts>)>>);

impl KnownCheckouts {
    /// Without an epoch, they are found anew.
    pub fn get(
        &self,
        root: &Root,
        watch: &Watch,
        epoch: Option<Epoch>,
    ) -> repository::Result<Arc<Checkouts>> {
        if let Some((_, known)) = lock(&self.0).as_ref().filter(|(then, _)| Some(*then) == epoch) {
            return Ok(Arc::clone(known));
        }
        let own = match Checkout::containing(root.path()) {
            Err(repository::Error::BrokenLink(_)) => return Ok(Arc::new(Checkouts::alone(root))),
            found => found?,
        };
        let found =
            own.as_ref().map_or_else(|| Ok(Checkouts::alone(root)), |own| Checkouts::of(root, own));
        let found = Arc::new(found?);
        // In another epoch by now, a source may have changed before it was followed.
        if let Some(epoch) = epoch
            && follow_sources(root, own.as_ref(), watch)
            && watch.catch_up() == Some(epoch)
        {
            *lock(&self.0) = Some((epoch, Arc::clone(&found)));
        }
        Ok(found)
    }
}

/// Has the watch follow every file that the list of checkouts is read from.
fn follow_sources(root: &Root, own: Option<&Checkout>, watch: &Watch) -> bool {
    let follow =
        |path: &Path, aspect| path.to_str().is_some_and(|path| watch.follow(root, path, aspect));
    let follow_marker =
        |path: PathBuf| follow(&path, if path.is_dir() { Aspect::Name } else { Aspect::Content });
    let is_searched = |folder: &&Path| own.is_none_or(|own| folder.starts_with(&own.root));
    let mut searched = root.path().ancestors().take_while(is_searched);
    if !searched.all(|folder| {
        follow_marker(folder.join(".git")) && follow(&folder.join(".git/HEAD"), Aspect::Name)
    }) {
        return false;
    }
    let Some(own) = own else { return true };
    let listing = own.common_dir.join("worktrees");
    let mut worktrees =
        fs::read_dir(&listing).into_iter().flatten().flatten().map(|entry| entry.path());
    follow(&listing, Aspect::Content)
        && follow(&own.common_dir.join("config"), Aspect::Content)
        && worktrees.all(|folder| {
            let marker =
                read_regular_file(&folder.join("gitdir"), MAX_PATH_BYTES).unwrap_or_default();
            ["gitdir", "commondir"].iter().all(|name| follow(&folder.join(name), Aspect::Content))
                && follow_marker(folder.join(String::from_utf8_lossy(&marker).trim_end()))
        })
}

impl Checkouts {
    pub fn alone(root: &Root) -> Self {
        Self { roots: vec![CheckoutRoot { folder: root.folder().clone(), is_linked: false }] }
    }

    fn of(root: &Root, own: &Checkout) -> repository::Result<Self> {
        // A workspace may be one folder of a repository.
        let subfolder = root.path().strip_prefix(&own.root).unwrap_or("".as_ref());
        let root_of = |checkout: &Checkout| CheckoutRoot {
            folder: Absolute::new(checkout.root.join(subfolder).to_string_lossy()),
            is_linked: checkout.is_linked(),
        };
        let mut roots: Vec<_> = own.family()?.iter().map(root_of).collect();
        roots.sort_by_key(|root| Reverse(root.folder.len()));
        Ok(Self { roots })
    }

    /// Counts in a worktree that a command is about to make.
    pub fn add(&mut self, folder: Absolute) {
        self.roots.push(CheckoutRoot { folder, is_linked: true });
        self.roots.sort_by_key(|root| Reverse(root.folder.len()));
    }

    pub fn are_several(&self) -> bool {
        self.roots.len() > 1
    }

    /// The checkout that holds `path`.
    pub fn holding(&self, path: &str) -> Option<&CheckoutRoot> {
        self.roots.iter().find(|root| under(&root.folder, path).is_some())
    }

    pub fn any_below(&self, folder: &Absolute) -> bool {
        self.roots.iter().any(|root| root.folder != *folder && root.folder.is_within(folder))
    }

    /// `worktree` is the linked worktree that the agent works in, if any.
    pub fn place<'a>(&self, path: &'a Absolute, worktree: Option<&Absolute>) -> Place<'a> {
        let inside = self.roots.iter().find_map(|root| {
            let path = under(&root.folder, path)?;
            let is_in_other_checkout = worktree.is_some_and(|own| *own != root.folder);
            Some(Inside { path, is_in_other_checkout })
        });
        inside.map_or(Place::Outside(path), Place::Inside)
    }
}
