//! The files of [`Options::required`]. Without them, a checkout in progress would bring back the
//! built-in modes.

use std::path::{Path, PathBuf};

use super::survey::{AGENTS_FOLDER, ignore_file_name};
use super::{Options, PolicyFile};
use crate::config::{BRANDS, RUNTIME_IGNORE_FILES, modes_file_name};
use crate::policy::PolicyError;

/// The first required policy file that is not among `deciding`. A worktree's file and the served
/// checkout's file of the same name stand for each other.
pub(super) fn missing_among(
    deciding: &[&PolicyFile],
    root: &Path,
    options: &Options,
) -> Option<PathBuf> {
    let decides = |required: &PathBuf| {
        let real = with_real_folder(&root.join(required));
        let name = real.strip_prefix(root).ok();
        deciding.iter().any(|file| {
            file.path == *required || file.path == real || name == Some(Path::new(&*file.name))
        })
    };
    options.required.iter().find(|path| has_policy_name(path) && !decides(path)).cloned()
}

/// The first required file of any other kind that is missing or empty.
pub(super) fn missing_other(root: &Path, options: &Options) -> Option<PathBuf> {
    let is_there = |path: &Path| root.join(path).metadata().is_ok_and(|file| file.len() > 0);
    options.required.iter().find(|path| !has_policy_name(path) && !is_there(path)).cloned()
}

pub(super) fn fault(path: &Path) -> PolicyError {
    let cause = "this required file is missing or empty. A person must restore it, or run \
                 `modegate hook install` again";
    PolicyError::file(&path.to_string_lossy(), cause)
}

fn has_policy_name(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    BRANDS.iter().any(|brand| name == modes_file_name(brand) || name == ignore_file_name(brand))
        || RUNTIME_IGNORE_FILES.iter().any(|own| name == own.name)
        || name.starts_with("custom_modes.")
        || path.parent().is_some_and(|folder| folder.ends_with(AGENTS_FOLDER))
}

fn with_real_folder(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(path.file_name()).map_or_else(|| path.into(), |(folder, name)| folder.join(name))
}
