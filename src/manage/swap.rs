//! Replacing rules folders at the same moment as the modes file.
//!
//! New folders wait in `.{brand}/.import/`, beside a link to the pending modes file. Renaming that
//! file into place is the one step that commits: from then on the link dangles, and readers take a
//! waiting folder for the real one. So a process killed at any point leaves all old or all new.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::{MetadataExt, symlink},
    path::{Path, PathBuf},
};

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::{disk::PENDING_PREFIX, rules::RulesFile};
use crate::input::if_present;

const WAITING: &str = ".import";
const LINK: &str = "pending";

/// The rules folders of one import, by name, and the brand's folder that holds them.
pub(super) struct Swap {
    pub parent: PathBuf,
    pub folders: Vec<(String, Vec<RulesFile>)>,
}

/// Marks a folder as new. After an exchange, the old folder has its name but not its inode.
fn marker(folder: &Path) -> Option<PathBuf> {
    Some(folder.with_file_name(fs::symlink_metadata(folder).ok()?.ino().to_string()))
}

/// The folder that holds the rules of `folder` if a committed import has yet to move it there.
pub(super) fn waiting_for(folder: &Path) -> Option<PathBuf> {
    let waiting = folder.with_file_name(WAITING);
    let link = waiting.join(LINK);
    let new = waiting.join(folder.file_name()?);
    (link.is_symlink() && !link.exists() && !waiting.is_symlink() && marker(&new)?.exists())
        .then_some(new)
}

impl Swap {
    pub fn prepare(&self, pending_modes: &Path) -> io::Result<()> {
        self.finish()?;
        let waiting = self.parent.join(WAITING);
        for (name, files) in &self.folders {
            let folder = waiting.join(name);
            fs::create_dir_all(&folder)?;
            marker(&folder).map(File::create).transpose()?;
            for file in files {
                let path = folder.join(&file.relative_path);
                path.parent().map(fs::create_dir_all).transpose()?;
                let mut written = File::create_new(path)?;
                written.write_all(file.content.as_bytes())?;
                written.sync_all()?;
            }
        }
        symlink(pending_modes, waiting.join(LINK))
    }

    /// Completes an import that was committed, by this process or a killed one, and undoes any other.
    pub fn finish(&self) -> io::Result<()> {
        let waiting = self.parent.join(WAITING);
        let Some(entries) = if_present(fs::read_dir(&waiting))? else { return Ok(()) };
        for entry in entries.collect::<io::Result<Vec<_>>>()? {
            let folder = self.parent.join(entry.file_name());
            let Some(new) = waiting_for(&folder) else { continue };
            if renameat_with(CWD, &new, CWD, &folder, RenameFlags::EXCHANGE).is_err() {
                // There is no old folder, or this file system cannot exchange.
                if_present(fs::rename(&folder, new.with_extension("old")))?;
                fs::rename(&new, &folder)?;
            }
            // Succeeds only for a mode without rules.
            fs::remove_dir(&folder).ok();
        }
        let pending = fs::read_link(waiting.join(LINK)).unwrap_or_default();
        fs::remove_dir_all(waiting)?;
        if pending
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with(PENDING_PREFIX))
        {
            if_present(fs::remove_file(pending))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_rules_count_exactly_when_the_modes_file_has_been_renamed() {
        for (is_committed, expected) in [(false, "old"), (true, "new")] {
            let root = tempfile::tempdir().unwrap();
            let folder = root.path().join("rules-a");
            let pending = root.path().join(".modegate-a");
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join("a.md"), "old").unwrap();
            fs::write(&pending, "").unwrap();
            let files = vec![RulesFile { relative_path: "a.md".into(), content: "new".into() }];
            let swap =
                Swap { parent: root.path().into(), folders: vec![("rules-a".into(), files)] };
            swap.prepare(&pending).unwrap();
            if is_committed {
                fs::rename(&pending, root.path().join("modes")).unwrap();
            }
            let read = |folder: PathBuf| fs::read_to_string(folder.join("a.md")).unwrap();
            assert_eq!(read(waiting_for(&folder).unwrap_or(folder.clone())), expected);
            swap.finish().unwrap();
            assert_eq!((read(folder).as_str(), pending.exists()), (expected, false));
        }
    }
}
