//! The questions that the resolver asks of a file system.

use std::{fs, io};

use crate::input::if_present;
use crate::path::{Absolute, Kind};

/// What a folder holds under one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    Plain(Kind),
    /// A symbolic link, with its text.
    Link(String),
}

pub(crate) trait Disk {
    /// What is at `path`. The folders above it are known to be no links.
    fn entry(&self, path: &Absolute) -> io::Result<Entry>;

    /// The names in a folder, as they are stored. There are none in what is no folder.
    fn names(&self, folder: &str) -> io::Result<Vec<String>>;

    /// What is at `path`, if it is already known to be spelled as stored and to hold no link.
    fn known_kind(&self, _path: &Absolute) -> Option<Kind> {
        None
    }
}

/// The file system as it is now.
pub(crate) struct RealDisk;

impl Disk for RealDisk {
    fn entry(&self, path: &Absolute) -> io::Result<Entry> {
        Ok(match if_present(fs::symlink_metadata(path.as_path()))? {
            None => Entry::Plain(Kind::Missing),
            Some(found) if found.is_symlink() => {
                Entry::Link(text(fs::read_link(path.as_path())?.into())?)
            }
            Some(found) if found.is_dir() => Entry::Plain(Kind::Folder),
            Some(_) => Entry::Plain(Kind::File),
        })
    }

    fn names(&self, folder: &str) -> io::Result<Vec<String>> {
        let entries = if_present(fs::read_dir(folder))?.into_iter().flatten();
        entries.map(|entry| text(entry?.file_name())).collect()
    }
}

fn text(name: std::ffi::OsString) -> io::Result<String> {
    name.into_string().map_err(|_| io::Error::other("a name in it is not UTF-8"))
}
