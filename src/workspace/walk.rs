//! Lists what lies under a folder, less what a search would skip.

use std::{
    cell::Cell,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use ignore::{WalkBuilder, overrides::OverrideBuilder};

use super::lock;
use crate::call::SearchFilter;
use crate::text::Plain;

const MAX_ENTRIES: usize = 1_000_000;

pub(crate) struct Walk<'a> {
    folder: PathBuf,
    entries: ignore::Walk,
    skipped: Arc<Mutex<Option<PathBuf>>>,
    /// Shared by all walks of one call, so that naming a large folder many times buys no more time.
    seen: &'a Cell<usize>,
}

pub(crate) struct Entry {
    /// Relative to the walked folder.
    pub path: String,
    pub is_folder: bool,
    pub is_link: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum WalkError {
    #[error("the folders to look through hold more than the limit of {MAX_ENTRIES} entries")]
    TooMany,
    #[error("{}", Plain(&.0.to_string()))]
    Failed(#[from] ignore::Error),
}

impl<'a> Walk<'a> {
    /// Everything, without following links.
    pub fn all(folder: &str, seen: &'a Cell<usize>) -> Self {
        Self::start(folder, WalkBuilder::new(folder).standard_filters(false), seen)
    }

    /// What ripgrep would search, since this is ripgrep's own walker. Globs count from `glob_base`.
    pub fn searched(
        folder: &str,
        filter: &SearchFilter,
        glob_base: &str,
        seen: &'a Cell<usize>,
    ) -> Result<Self, WalkError> {
        let mut globs = OverrideBuilder::new(glob_base);
        for glob in &filter.globs {
            globs.add(glob)?;
        }
        let mut builder = WalkBuilder::new(folder);
        // The agent's own global excludes are unknown here, so they are taken to skip nothing.
        builder
            .standard_filters(filter.skips_git_ignored)
            .git_global(false)
            .hidden(filter.skips_dot_files);
        if filter.skips_git_ignored {
            builder.add_custom_ignore_filename(".rgignore");
        }
        Ok(Self::start(
            folder,
            builder.overrides(globs.build()?).follow_links(filter.follows_links),
            seen,
        ))
    }

    fn start(folder: &str, builder: &mut WalkBuilder, seen: &'a Cell<usize>) -> Self {
        let skipped = Arc::new(Mutex::new(None::<PathBuf>));
        let shared = Arc::clone(&skipped);
        builder.filter_entry(move |entry| {
            lock(&shared).as_ref().is_none_or(|skipped| !entry.path().starts_with(skipped))
        });
        // Sorted, so that the same tree always gets the same message.
        let entries = builder.sort_by_file_name(Ord::cmp).build();
        Self { folder: folder.into(), entries, skipped, seen }
    }

    /// Leaves out the rest of a folder that the walk has entered.
    pub fn skip_folder(&mut self, path: &str) {
        *lock(&self.skipped) = Some(self.folder.join(path));
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<Entry, WalkError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            self.seen.update(|seen| seen + 1);
            if self.seen.get() > MAX_ENTRIES {
                return Some(Err(WalkError::TooMany));
            }
            let entry = match self.entries.next()? {
                Ok(entry) if entry.depth() > 0 => entry,
                Err(error) if hides_entries(&error) => return Some(Err(error.into())),
                _ => continue,
            };
            let path = entry
                .path()
                .strip_prefix(&self.folder)
                .map(Path::to_string_lossy)
                .unwrap_or_default();
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            return Some(Ok(Entry {
                path: path.into(),
                is_folder,
                is_link: entry.path_is_symlink(),
            }));
        }
    }
}

/// A file that has just gone, a loop of links or a bad line in `.gitignore` keeps nothing from view.
fn hides_entries(error: &ignore::Error) -> bool {
    error.io_error().is_some_and(|error| error.kind() != std::io::ErrorKind::NotFound)
}
