//! Which project a folder belongs to.

use std::path::{Path, PathBuf};

use super::survey::{AGENTS_FOLDER, ignore_file_name};
use super::{Options, lineage};
use crate::config::modes_file_name;

/// The nearest folder at or above `folder`, in the same git checkout, that has modes, or failing
/// that an ignore file. In a linked worktree, those of the main checkout count too.
pub fn policy_root(folder: &Path, options: &Options) -> Option<PathBuf> {
    let folders = candidates(folder, options);
    let nearest = |has: &dyn Fn(&Path) -> bool| {
        folders.iter().find(|folder| has(folder)).or_else(|| {
            let checkout = lineage::linked_checkout(folder).ok()??;
            let in_main = |folder: &Path| lineage::in_main_checkout(folder, &checkout);
            folders.iter().find(|folder| in_main(folder).is_some_and(|main| has(&main)))
        })
    };
    let has_branded = |folder: &Path, name: fn(&str) -> String| {
        options.brands().any(|brand| folder.join(name(brand)).symlink_metadata().is_ok())
    };
    // In the home folder, agent files are the user's own and not a project's.
    let has_agents = |folder: &Path| {
        options.home.as_deref() != Some(folder)
            && folder.join(AGENTS_FOLDER).symlink_metadata().is_ok()
    };
    nearest(&|folder| has_branded(folder, modes_file_name) || has_agents(folder))
        .or_else(|| nearest(&|folder| has_branded(folder, ignore_file_name)))
        .map(Into::into)
}

/// `folder` and those above it, up to the root of its checkout. Outside a repository, a subfolder
/// still belongs to its project, but not to the home folder or to one that every user shares.
fn candidates<'a>(folder: &'a Path, options: &Options) -> Vec<&'a Path> {
    if let Some(levels) = folder.ancestors().position(|above| above.join(".git").exists()) {
        return folder.ancestors().take(levels + 1).collect();
    }
    let is_shared = |above: &Path| {
        options.home.iter().chain(&options.temporary_folders).any(|own| own.starts_with(above))
    };
    folder.ancestors().take_while(|above| *above == folder || !is_shared(above)).collect()
}
