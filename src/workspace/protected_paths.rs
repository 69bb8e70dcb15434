//! Files that are protected for where they are or what links to them, not for their name.

use std::{
    cell::RefCell,
    fs::{self, DirEntry},
    io,
    path::{Path, PathBuf},
};

use foldhash::HashMap;

use super::{Aspect, Disk, Entry, LastLink, Options, RealDisk, Resolver, Root, Survey};
use crate::config::BRANDS;
use crate::path::{Absolute, under};
use crate::policy::{Protection, is_protected};

/// Bounds the work of each refresh, whatever a workspace holds.
const MAX_ENTRIES: usize = 5_000;

/// Files, and folders with all in them.
#[derive(Default, PartialEq, Eq)]
pub(crate) struct ProtectedPaths {
    protected: Vec<Absolute>,
    guarded: Vec<Absolute>,
    /// What was looked at to find them.
    sources: Vec<(PathBuf, Aspect)>,
}

impl ProtectedPaths {
    pub(super) fn find(root: &Root, survey: &Survey, options: &Options) -> Self {
        let mut found = Self::default();
        let resolver = Resolver { disk: &AskedOnce::default(), root };
        let policy_files = survey.files.iter().map(|file| file.path.clone());
        let own = options.global_files().chain(options.state_folder.clone());
        let links = found.protected_links(root);
        found.protected = found.names(&resolver, policy_files.chain(own).chain(links));
        let is_protected_by_name = |path: &str| path.is_empty() || is_protected(path);
        found
            .protected
            .retain(|path| !under(root.as_str(), path).is_some_and(is_protected_by_name));

        let state = options.state_folder.iter();
        let stores = state.flat_map(|state| ["approvals", "audit"].map(|name| state.join(name)));
        found.guarded = found.names(&resolver, options.guarded_files().cloned().chain(stores));
        found
    }

    pub(super) fn sources(&self) -> &[(PathBuf, Aspect)] {
        &self.sources
    }

    /// How an edit of `path` itself is held back.
    pub fn of_entry(&self, path: &Absolute) -> Protection {
        self.strictest(|known| is_within_any_case(path, known))
    }

    /// How an edit of `path` and of all under it is held back.
    pub fn of_tree(&self, path: &Absolute) -> Protection {
        self.strictest(|known| is_within_any_case(path, known) || known.is_within(path))
    }

    fn strictest(&self, is_touched: impl Fn(&Absolute) -> bool) -> Protection {
        if self.guarded.iter().any(&is_touched) {
            Protection::Guarded
        } else if self.protected.iter().any(&is_touched) {
            Protection::Protected
        } else {
            Protection::None
        }
    }
}

/// The paths share most of their folders, and a hook resolves them all for one call.
#[derive(Default)]
struct AskedOnce(RefCell<HashMap<String, Entry>>);

impl Disk for AskedOnce {
    fn entry(&self, path: &Absolute) -> io::Result<Entry> {
        if let Some(known) = self.0.borrow().get(&**path) {
            return Ok(known.clone());
        }
        let entry = RealDisk.entry(path)?;
        self.0.borrow_mut().insert(path.to_string(), entry.clone());
        Ok(entry)
    }

    fn names(&self, folder: &str) -> io::Result<Vec<String>> {
        RealDisk.names(folder)
    }
}

/// A file that is not there yet has no stored spelling to compare with.
fn is_within_any_case(path: &str, folder: &str) -> bool {
    path.split_at_checked(folder.len()).is_some_and(|(start, rest)| {
        (rest.is_empty() || rest.starts_with('/')) && start.eq_ignore_ascii_case(folder)
    })
}

impl ProtectedPaths {
    /// Every name that the paths go by on the way to their files, since changing any one changes the file.
    fn names(
        &mut self,
        resolver: &Resolver,
        paths: impl Iterator<Item = impl AsRef<Path>>,
    ) -> Vec<Absolute> {
        let mut names = Vec::new();
        for path in paths.filter_map(|path| std::path::absolute(path).ok()) {
            self.sources.push((path.clone(), Aspect::Name));
            let path = path.to_string_lossy();
            match resolver.follow(&path, LastLink::Follow) {
                Ok(file) => names.extend(file.other_names().chain([&file.real]).cloned()),
                Err(_) => names.push(Absolute::new(path)),
            }
        }
        names.sort();
        names.dedup();
        names
    }

    /// Links with a protected name in the root, such as `CLAUDE.md`, links directly in a runtime's settings
    /// folder, and links among a brand's rules.
    fn protected_links(&mut self, root: &Root) -> Vec<PathBuf> {
        let mut links = Vec::new();
        for entry in self.entries(root.path()) {
            let name = entry.file_name();
            let Some(name) = name.to_str().filter(|name| is_protected(name)) else { continue };
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                links.push(entry.path());
            }
            let holds_rules = name.strip_prefix('.').is_some_and(|brand| BRANDS.contains(&brand));
            if !entry.path().is_dir() {
                continue;
            }
            let mut ahead: Vec<_> = self.entries(&entry.path()).collect();
            for _ in 0..MAX_ENTRIES {
                let Some(inner) = ahead.pop() else { break };
                match inner.file_type() {
                    Ok(kind) if kind.is_symlink() => links.push(inner.path()),
                    Ok(kind) if kind.is_dir() && holds_rules => {
                        ahead.extend(self.entries(&inner.path()))
                    }
                    _ => {}
                }
            }
        }
        links
    }

    fn entries(&mut self, folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
        self.sources.push((folder.to_owned(), Aspect::Content));
        fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES)
    }
}
