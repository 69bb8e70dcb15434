//! Which folders a workspace takes its policy files from.

use std::path::{Path, PathBuf};

use crate::repository::{Checkout, Error};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Lineage {
    /// Nearest first. The first to have files of a kind supplies that kind.
    pub served: Vec<PathBuf>,
    /// Folders in linked worktrees, whose files can only narrow.
    pub worktrees: Vec<PathBuf>,
}

impl Lineage {
    /// `folders` is the workspace and then the served folders that admit it, nearest first. One in
    /// a linked worktree stands for the same folder of the main checkout.
    pub fn of(folders: &[PathBuf]) -> Result<Self, Error> {
        let mut lineage = Self::default();
        let mut rest = folders;
        while let Some((folder, further)) = rest.split_first() {
            let only_narrows = match linked_checkout(folder) {
                Ok(None) => false,
                Ok(Some(checkout)) => {
                    let in_main = in_main_checkout(folder, &checkout);
                    let is_sibling = |other: &PathBuf| sibling(other, &checkout).is_some();
                    lineage.served.extend(in_main.clone());
                    in_main.is_some() || further.iter().any(is_sibling)
                }
                // Its repository is gone, or was not mounted with it.
                Err(Error::BrokenLink(link)) => further.iter().any(|other| {
                    link.parent().is_some_and(|checkout| !other.starts_with(checkout))
                }),
                Err(error) => return Err(error),
            };
            let list = if only_narrows { &mut lineage.worktrees } else { &mut lineage.served };
            list.push(folder.clone());
            rest = further;
        }
        Ok(lineage)
    }

    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.worktrees.iter().chain(&self.served)
    }
}

/// The linked worktree that holds `folder`, if one does. An ordinary checkout costs one `stat`.
pub(super) fn linked_checkout(folder: &Path) -> Result<Option<Checkout>, Error> {
    for root in folder.ancestors() {
        match root.join(".git").metadata() {
            Ok(entry) if entry.is_dir() => break,
            Ok(_) => return Ok(Checkout::at(root)?.filter(Checkout::is_linked)),
            Err(_) => {}
        }
    }
    Ok(None)
}

/// Where the main checkout has `folder`, unless the repository is bare.
pub(super) fn in_main_checkout(folder: &Path, checkout: &Checkout) -> Option<PathBuf> {
    let main = checkout.common_dir.parent().filter(|_| checkout.common_dir.ends_with(".git"))?;
    moved(folder, &checkout.root, main)
}

/// The checkout that holds `folder`, if it is another of the same repository.
fn sibling(folder: &Path, checkout: &Checkout) -> Option<Checkout> {
    let other = Checkout::containing(folder).ok()??;
    (other.common_dir == checkout.common_dir && other.root != checkout.root).then_some(other)
}

fn moved(folder: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(to.components().chain(folder.strip_prefix(from).ok()?.components()).collect())
}

/// Whether `folder`, in the linked worktree `checkout`, is a copy of one at or under `served`.
pub(super) fn is_copy_of(folder: &Path, checkout: &Checkout, served: &Path) -> bool {
    let in_served = || moved(folder, &checkout.root, &sibling(served, checkout)?.root);
    let is_served = |copy: PathBuf| copy.starts_with(served);
    in_main_checkout(folder, checkout).is_some_and(is_served) || in_served().is_some_and(is_served)
}
