//! Finds a folder's checkout, and the other checkouts of its repository.

use std::{
    ffi::OsStr,
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use super::{Error, Result, read_regular, unreadable};
use crate::input::if_present;

/// A work tree and where git keeps its data. The paths hold no links.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Checkout {
    pub root: PathBuf,
    /// Holds this checkout's `HEAD` and index.
    pub git_dir: PathBuf,
    /// Holds what all checkouts share: objects, branches, settings and hooks.
    pub common_dir: PathBuf,
}

impl Checkout {
    /// The checkout that git would use if it were started in `folder`, which is a real path.
    pub fn containing(folder: &Path) -> Result<Option<Self>> {
        folder.ancestors().find_map(|root| Self::at(root).transpose()).transpose()
    }

    /// The checkout whose top folder is `root`, which is a real path.
    pub fn at(root: &Path) -> Result<Option<Self>> {
        let dot_git = root.join(".git");
        let Some(entry) = if_present(dot_git.symlink_metadata()).map_err(unreadable(&dot_git))?
        else {
            return Ok(None);
        };
        let is_folder = entry.is_dir() || (entry.is_symlink() && dot_git.is_dir());
        let git_dir = if entry.is_dir() {
            Some(dot_git.clone())
        } else if is_folder {
            real_path(&dot_git)?
        } else {
            follow(&dot_git, "gitdir: ")?
        };
        match git_dir {
            Some(git_dir) if exists(&git_dir.join("HEAD"))? => {
                let shared = follow(&git_dir.join("commondir"), "")?;
                let common_dir = shared.unwrap_or_else(|| git_dir.clone());
                Ok(Some(Self { root: root.to_owned(), git_dir, common_dir }))
            }
            // Git passes over a folder that is no repository, but stops at such a file.
            _ if is_folder => Ok(None),
            _ => Err(Error::BrokenLink(dot_git)),
        }
    }

    /// Whether `git worktree add` made it.
    pub fn is_linked(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// The main checkout, unless the repository is bare, and then every linked worktree.
    ///
    /// Anyone can write a `.git` file that names a repository, and a repository's list can name any
    /// folder. So a checkout counts only if each names the other, and one that does not is alone.
    pub fn family(&self) -> Result<Vec<Self>> {
        let mut family = Vec::from_iter(self.main()?);
        family.extend(self.linked()?);
        Ok(if family.contains(self) { family } else { vec![self.clone()] })
    }

    fn main(&self) -> Result<Option<Self>> {
        match self.common_dir.parent() {
            Some(root) if self.common_dir.ends_with(".git") => Ok(Some(Self {
                root: root.to_owned(),
                git_dir: self.common_dir.clone(),
                common_dir: self.common_dir.clone(),
            })),
            // A submodule, or a store that is kept apart from its work tree.
            _ if !self.is_linked() => Ok(Some(self.clone())),
            _ => Ok(None),
        }
    }

    fn linked(&self) -> Result<Vec<Self>> {
        let list = self.common_dir.join("worktrees");
        let entries = if_present(fs::read_dir(&list)).map_err(unreadable(&list))?;
        let mut linked = Vec::new();
        for entry in entries.into_iter().flatten() {
            let git_dir = entry.map_err(unreadable(&list))?.path();
            let Some(dot_git) = named_in(&git_dir.join("gitdir"), "")? else { continue };
            let Some(root) = dot_git.parent().map(real_path).transpose()?.flatten() else {
                continue;
            };
            let listed = Self { root, git_dir, common_dir: self.common_dir.clone() };
            match Self::at(&listed.root) {
                Ok(Some(found)) if found == listed => linked.push(listed),
                Ok(_) | Err(Error::BrokenLink(_)) => {}
                Err(error) => return Err(error),
            }
        }
        linked.sort_by(|a, b| a.root.cmp(&b.root));
        Ok(linked)
    }
}

/// The path that `file` holds after `prefix`. A relative one counts from the file's folder.
fn named_in(file: &Path, prefix: &str) -> Result<Option<PathBuf>> {
    let text = read_regular(file)?.unwrap_or_default();
    let named = text.trim_ascii_end().strip_prefix(prefix.as_bytes());
    let named = named.filter(|named| !named.is_empty() && !named.contains(&0));
    Ok(file.parent().zip(named).map(|(folder, named)| folder.join(OsStr::from_bytes(named))))
}

/// The real path of what `file` names, if both exist.
fn follow(file: &Path, prefix: &str) -> Result<Option<PathBuf>> {
    named_in(file, prefix)?.map_or(Ok(None), |named| real_path(&named))
}

fn real_path(path: &Path) -> Result<Option<PathBuf>> {
    if_present(path.canonicalize()).map_err(unreadable(path))
}

fn exists(path: &Path) -> Result<bool> {
    Ok(if_present(path.symlink_metadata()).map_err(unreadable(path))?.is_some())
}
