//! Where the credential stores, temporary folders and caches are on this machine.

use std::{
    cell::OnceCell,
    env,
    path::{Component, Path, PathBuf},
};

use rustix::{fs::OFlags, io::Errno};

use super::super::resolve::hold;
use crate::path::under;
use crate::policy::confined::{
    credentials::{STORES, Store},
    holds,
    outside::{self, OpenFolders, SHARED_TEMPORARY},
};
use crate::workspace::Options;

pub struct Places<'a> {
    options: &'a Options,
    root: String,
    pub home: Option<String>,
    /// By their real paths.
    stores: Vec<(String, &'static Store)>,
    /// Found before the first write outside the workspace, so the program has had no say in them.
    open: OnceCell<OpenFolders>,
}

impl<'a> Places<'a> {
    pub fn new(options: &'a Options, root: &str) -> Self {
        let home = options.home.as_deref().and_then(real_path);
        let mut places = Self {
            options,
            root: root.to_owned(),
            home,
            stores: Vec::new(),
            open: OnceCell::new(),
        };
        for store in &STORES {
            for place in store.places {
                let real = places.expand(place).and_then(|path| real_path(&path));
                places.stores.extend(real.map(|real| (real, store)));
            }
        }
        places
    }

    /// The credential store that holds a path, with the store's own path and the rest.
    pub fn store_of<'p>(&self, path: &'p str) -> Option<(&'static Store, &str, &'p str)> {
        self.stores
            .iter()
            .find_map(|(place, store)| Some((*store, place.as_str(), under(place, path)?)))
    }

    pub fn open(&self) -> &OpenFolders {
        self.open.get_or_init(|| {
            let temporary = self.options.temporary_folders.iter().cloned();
            let caches = outside::caches().filter_map(|cache| self.expand(cache));
            let named: Vec<_> =
                temporary.chain(SHARED_TEMPORARY.map(PathBuf::from)).chain(caches).collect();
            let mut scratch: Vec<_> = named.iter().filter_map(|path| real_path(path)).collect();
            scratch.retain(|folder| {
                let is_everything = folder == "/" || Some(folder) == self.home.as_ref();
                !is_everything || SHARED_TEMPORARY.contains(&folder.as_str())
            });
            let granted = self.options.allow_write.iter().filter_map(|path| real_path(path));
            let names = named.iter().chain(&self.options.allow_write).filter_map(|path| {
                Some(format!("{}/{}", real_path(path.parent()?)?, path.file_name()?.to_str()?))
            });
            let mut open = OpenFolders {
                scratch,
                granted: granted.collect(),
                names: names.collect(),
                precious: self.home.iter().chain([&self.root]).cloned().collect(),
            };
            open.names.extend(open.scratch.iter().chain(&open.granted).cloned());
            open
        })
    }

    /// The temporary folders in which the kernel alone may judge: they hold nothing precious.
    pub fn socket_folders(&self) -> Vec<String> {
        let folders = self.options.temporary_folders.iter().filter_map(|path| real_path(path));
        let is_apart = |folder: &String| {
            !holds(&self.root, folder)
                && !self.home.iter().chain([&self.root]).any(|it| holds(folder, it))
        };
        folders.filter(is_apart).collect()
    }

    /// Fills in a leading `~` or `$VARIABLE`.
    fn expand(&self, place: &str) -> Option<PathBuf> {
        let (first, rest) = place.split_once('/').unwrap_or((place, ""));
        let start = match first.strip_prefix('$') {
            Some(variable) => PathBuf::from(env::var_os(variable)?),
            None => PathBuf::from(self.home.as_ref()?),
        };
        start.is_absolute().then(|| start.join(rest))
    }
}

/// The path that a place has, or will have once it is made.
pub fn real_path(path: &Path) -> Option<String> {
    let path: PathBuf = std::path::absolute(path).ok()?.components().collect();
    let climbs = path.components().any(|part| part == Component::ParentDir);
    let real = if climbs || hold(&path, OFlags::empty()).is_err_and(|error| error == Errno::LOOP) {
        path.ancestors().find_map(|start| {
            Some(
                start
                    .canonicalize()
                    .ok()?
                    .join(path.strip_prefix(start).ok()?)
                    .components()
                    .collect(),
            )
        })?
    } else {
        path
    };
    real.into_os_string().into_string().ok()
}
