//! Visits what lies under a folder.

use std::{fs, io, path::PathBuf};

use super::Resolved;
use crate::input::if_present;
use crate::path::{Kind, join};
use crate::text::PlainPath;

/// A folder that a walk has entered, with what its visitor wants to know there.
pub(crate) struct Folder<State> {
    pub resolved: Resolved,
    /// The way down from where the walk began.
    pub way: String,
    pub state: State,
}

/// One entry of a folder. A link counts as a file.
pub(crate) struct Visited<'a, State> {
    pub parent: &'a Folder<State>,
    pub name: &'a str,
    pub resolved: Resolved,
    pub is_link: bool,
}

pub(crate) enum Next<State> {
    GoOn,
    /// Also visit what this entry holds, or what it leads to if it is a link.
    Enter(Resolved, State),
    Stop,
}

#[derive(Debug, thiserror::Error)]
#[error("the folder {} cannot be listed: {cause}", PlainPath(folder))]
pub(crate) struct WalkError {
    folder: PathBuf,
    cause: io::Error,
}

impl<State> Visited<'_, State> {
    /// The way down from where the walk began.
    pub fn way(&self) -> String {
        join(&self.parent.way, self.name)
    }

    pub fn is_folder(&self) -> bool {
        self.resolved.kind == Kind::Folder
    }
}

/// Visits each folder's entries in the order of their names, so that the same tree always gets the
/// same message.
pub(crate) fn walk<State>(
    top: &Resolved,
    state: State,
    mut visit: impl FnMut(Visited<'_, State>) -> Next<State>,
) -> Result<(), WalkError> {
    // A name that is not UTF-8 is judged as text, but must be opened as it is.
    let top_path = top.real.as_path().to_owned();
    let mut ahead = vec![(top_path, Folder { resolved: top.clone(), way: String::new(), state })];
    while let Some((path, parent)) = ahead.pop() {
        let entries = list(&path).map_err(|cause| WalkError { folder: path.clone(), cause })?;
        let first_new = ahead.len();
        for (stored_name, file_type) in entries {
            let name = &stored_name.to_string_lossy();
            let kind = if file_type.is_dir() { Kind::Folder } else { Kind::File };
            let resolved = parent.resolved.child(name, kind);
            match visit(Visited {
                parent: &parent,
                name,
                resolved,
                is_link: file_type.is_symlink(),
            }) {
                Next::GoOn => {}
                Next::Stop => return Ok(()),
                Next::Enter(resolved, state) => {
                    let folder = Folder { resolved, way: join(&parent.way, name), state };
                    ahead.push((path.join(&stored_name), folder));
                }
            }
        }
        ahead.split_at_mut(first_new).1.reverse();
    }
    Ok(())
}

/// A folder that has just gone holds nothing.
fn list(folder: &std::path::Path) -> io::Result<Vec<(std::ffi::OsString, fs::FileType)>> {
    let mut entries = Vec::new();
    for entry in if_present(fs::read_dir(folder))?.into_iter().flatten() {
        let entry = entry?;
        let Some(file_type) = if_present(entry.file_type())? else { continue };
        let name = entry.file_name();
        if file_type.is_symlink() && name.to_str().is_none() {
            return Err(io::Error::other("a link in it has a name that is not UTF-8"));
        }
        entries.push((name, file_type));
    }
    entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
    Ok(entries)
}
