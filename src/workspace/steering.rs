//! Files that are protected for where they are or what links to them, not for their name.

use std::{
    cell::Cell,
    fs::{self, DirEntry},
    path::{Path, PathBuf},
};

use super::{Options, Root, Survey, Walk, under};
use crate::config::BRANDS;
use crate::policy::is_protected;

/// Bounds the work of each refresh, whatever a workspace holds.
const MAX_ENTRIES: usize = 5_000;

/// Names, as in a `Reading`, of files and of folders with all in them.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Steering {
    /// A change needs approval.
    protected: Vec<String>,
    /// A change is denied.
    guarded: Vec<String>,
}

impl Steering {
    pub(super) fn find(root: &Root, survey: &Survey, options: &Options) -> Self {
        let policy_files = survey.files.iter().map(|file| file.path.clone());
        let own = options.global_files().chain(options.state_folder.clone());
        let mut protected = names(root, policy_files.chain(own).chain(protected_links(root)));
        protected.retain(|name| !name.is_empty() && (name.starts_with('/') || !is_protected(name)));
        let guarded = options.guarded_files();
        Self { protected, guarded: names(root, guarded) }
    }

    /// With `is_tree`, also whether the folder `name` holds something protected.
    #[inline]
    pub fn protects(&self, name: &str, is_tree: bool) -> bool {
        covers(&self.protected, name, is_tree)
    }

    #[inline]
    pub fn guards(&self, name: &str, is_tree: bool) -> bool {
        covers(&self.guarded, name, is_tree)
    }
}

#[inline]
fn covers(names: &[String], name: &str, is_tree: bool) -> bool {
    let is_under = |folder: &str, path: &str| {
        let split = path.split_at_checked(folder.len());
        split.is_some_and(|(start, rest)| {
            (rest.is_empty() || rest.starts_with('/')) && start.eq_ignore_ascii_case(folder)
        })
    };
    names.iter().any(|known| is_under(known, name) || is_tree && under(name, known).is_some())
}

/// Every name that the paths go by on the way to their files, since changing any one changes the file.
fn names(root: &Root, paths: impl Iterator<Item = impl AsRef<Path>>) -> Vec<String> {
    let mut names = Vec::new();
    for path in paths.filter_map(|path| std::path::absolute(path).ok()) {
        let path = path.to_string_lossy();
        for reading in root.resolve("", &path, true).into_iter().flatten() {
            names.extend(
                reading
                    .spellings
                    .into_iter()
                    .chain(reading.link)
                    .chain([reading.real.into_owned()]),
            );
        }
    }
    names.sort();
    names.dedup();
    names
}

/// Links with a protected name in the root, such as `CLAUDE.md`, links directly in a runtime's settings
/// folder, and links among a brand's rules.
fn protected_links(root: &Root) -> Vec<PathBuf> {
    let is_link = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
    let mut links = Vec::new();
    for entry in entries(root.path()) {
        let name = entry.file_name();
        let Some(name) = name.to_str().filter(|name| is_protected(name)) else { continue };
        links.extend(is_link(&entry).then(|| entry.path()));
        match name.strip_prefix('.') {
            Some(brand) if BRANDS.contains(&brand) => {
                let seen = Cell::new(0);
                let inside = Walk::all(&root.absolute(name), &seen).take(MAX_ENTRIES).flatten();
                links.extend(
                    inside.filter(|found| found.is_link).map(|found| entry.path().join(found.path)),
                );
            }
            _ => links.extend(entries(&entry.path()).filter(is_link).map(|link| link.path())),
        }
    }
    links
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES)
}
