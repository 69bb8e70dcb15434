//! The files that a search skips by itself, by ripgrep's rules.

use std::{fs, io, path::Path, rc::Rc};

use ignore::{
    Match,
    gitignore::{Gitignore, GitignoreBuilder},
    overrides::{Override, OverrideBuilder},
};

use crate::call::SearchFilter;
use crate::input::{if_present, read_regular_file};
use crate::path::{Absolute, last_name};
use crate::text::{Plain, PlainPath};

/// Compiled patterns take hundreds of times the room of their text.
const MAX_IGNORE_FILE_BYTES: usize = 128 << 10;
/// A rule in an earlier kind of file overrides any in a later one.
const IGNORE_FILES: [&str; 4] = [".rgignore", ".ignore", ".gitignore", ".git/info/exclude"];

/// What a search skips in one folder.
#[derive(Clone)]
pub(crate) struct Skipped<'a> {
    filter: &'a SearchFilter,
    globs: Rc<Override>,
    /// For each of [`IGNORE_FILES`], those that apply here, outermost first.
    rules: [Vec<Rc<Gitignore>>; 4],
    is_in_repository: bool,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum SkipError {
    #[error("{}", Plain(&.0.to_string()))]
    Pattern(#[from] ignore::Error),
    #[error("{} cannot be read: {}", PlainPath(.0), .1)]
    Unreadable(Box<Path>, io::Error),
}

impl<'a> Skipped<'a> {
    /// In the searched `folder`. The filter's globs count from `glob_base`.
    pub fn new(
        filter: &'a SearchFilter,
        glob_base: &str,
        folder: &Absolute,
    ) -> Result<Self, SkipError> {
        let mut globs = OverrideBuilder::new(glob_base);
        for glob in &filter.globs {
            globs.add(glob)?;
        }
        let globs = Rc::new(globs.build()?);
        // The agent's own global excludes are unknown here, so they are taken to skip nothing.
        let mut skipped =
            Self { filter, globs, rules: Default::default(), is_in_repository: false };
        for above in folder.ancestors().collect::<Vec<_>>().into_iter().rev() {
            skipped = skipped.inside(above.as_ref())?;
        }
        Ok(skipped)
    }

    /// In a subfolder.
    pub fn inside(&self, folder: &Path) -> Result<Self, SkipError> {
        let mut inner = self.clone();
        if !self.filter.skips_git_ignored {
            return Ok(inner);
        }
        let is_repository = folder.join(".git").exists();
        inner.is_in_repository |= is_repository;
        for (name, rules) in IGNORE_FILES.iter().zip(&mut inner.rules) {
            let is_gits = name.starts_with(".git");
            if is_gits && is_repository {
                rules.clear();
            }
            if !is_gits || inner.is_in_repository {
                rules.extend(read_rules(folder, name)?.map(Rc::new));
            }
        }
        Ok(inner)
    }

    /// `path` is an entry of this folder, spelled as the search reaches it.
    pub fn skips(&self, path: &str, is_folder: bool) -> bool {
        let by_globs = self.globs.matched(path, is_folder);
        if !by_globs.is_none() {
            return by_globs.is_ignore();
        }
        let rules = self.rules.iter().flat_map(|rules| rules.iter().rev());
        match rules.map(|rules| rules.matched(path, is_folder)).find(|found| !found.is_none()) {
            Some(found) => matches!(found, Match::Ignore(_)),
            None => self.filter.skips_dot_files && last_name(path).starts_with('.'),
        }
    }
}

fn read_rules(folder: &Path, name: &str) -> Result<Option<Gitignore>, SkipError> {
    let path = folder.join(name);
    let unreadable = |cause| SkipError::Unreadable(path.as_path().into(), cause);
    if if_present(fs::metadata(&path)).map_err(unreadable)?.is_none_or(|found| found.is_dir()) {
        return Ok(None);
    }
    let bytes = read_regular_file(&path, MAX_IGNORE_FILE_BYTES).map_err(unreadable)?;
    let mut rules = GitignoreBuilder::new(folder);
    // ripgrep stops reading at a line that is not UTF-8, and passes over one that is no pattern.
    for line in io::BufRead::lines(bytes.as_slice()).map_while(Result::ok) {
        rules.add_line(None, line.trim_start_matches('\u{feff}')).ok();
    }
    Ok(Some(rules.build()?))
}
