//! The names and the size of the log that modegate keeps in its state folder.

use std::path::{Path, PathBuf};

/// The size at which the next write starts a new file.
pub(super) const FILE_BYTES: u64 = 16 << 20;

const OLDER_FILES: usize = 3;

/// The file that is written to.
pub fn local_path(state_folder: &Path) -> PathBuf {
    state_folder.join("audit/audit.jsonl")
}

/// Every name that a part of the local log may have, oldest first.
pub fn local_files(state_folder: &Path) -> Vec<PathBuf> {
    with_older(&local_path(state_folder))
}

pub(super) fn with_older(newest: &Path) -> Vec<PathBuf> {
    let older = (1..=OLDER_FILES).rev().map(|age| newest.with_extension(format!("{age}.jsonl")));
    older.chain([newest.into()]).collect()
}
