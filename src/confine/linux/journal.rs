//! The temporary names that must not outlast the command.
//!
//! They are listed in a file in memory, so that the front can remove them if the supervisor is
//! killed.

use std::{
    ffi::OsStr,
    fs::File,
    io::{self, BufRead, BufReader, Seek, Write},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use rustix::{
    fs::{
        AtFlags, MemfdFlags, Mode, RenameFlags, chmod, fstat, memfd_create, renameat_with, unlinkat,
    },
    io::Errno,
};

use super::resolve::{Entry, own_link};
use crate::policy::confined::EntryKind;

pub struct Journal(File);

/// What is under a temporary name.
pub struct Leftover {
    pub path: PathBuf,
    pub inode: u64,
    /// Where it was moved from, if it is a file that was there before.
    pub origin: Option<PathBuf>,
}

impl Journal {
    pub fn new() -> io::Result<Self> {
        Ok(Self(memfd_create("modegate", MemfdFlags::CLOEXEC)?.into()))
    }

    pub fn add(&self, leftover: &Leftover) -> io::Result<()> {
        let inode = leftover.inode.to_string();
        let origin = leftover.origin.as_deref().unwrap_or(Path::new(""));
        let fields = [
            leftover.path.as_os_str().as_bytes(),
            inode.as_bytes(),
            origin.as_os_str().as_bytes(),
            b"",
        ];
        (&self.0).write_all(&fields.join(&0))
    }

    pub fn clear(&self) -> io::Result<()> {
        self.0.set_len(0)?;
        (&self.0).rewind()
    }

    /// Undoes all that is listed and still there, the latest first.
    pub fn undo(&self) -> io::Result<()> {
        (&self.0).rewind()?;
        let fields = BufReader::new(&self.0).split(0).collect::<io::Result<Vec<_>>>()?;
        let path_of = |bytes: &[u8]| PathBuf::from(OsStr::from_bytes(bytes));
        for [path, inode, origin] in fields.as_chunks().0.iter().rev() {
            let inode = String::from_utf8_lossy(inode).parse().unwrap_or_default();
            let origin = (!origin.is_empty()).then(|| path_of(origin));
            Leftover { path: path_of(path), inode, origin }.undo();
        }
        Ok(())
    }
}

impl Leftover {
    /// Moves the file back if its old name is free, or else removes it. Says whether it was there.
    pub fn undo(&self) -> bool {
        let entry = Entry::at(self.path.clone()).ok();
        let is_same = |entry: &Entry| entry.found.is_some_and(|found| found.st_ino == self.inode);
        let Some(entry) = entry.filter(is_same) else { return false };
        let move_back = |origin: Entry| {
            let flags = RenameFlags::NOREPLACE;
            renameat_with(&entry.folder, &entry.name, &origin.folder, &origin.name, flags)
        };
        if self.origin.clone().is_some_and(|origin| Entry::at(origin).and_then(move_back).is_ok()) {
            return true;
        }
        let is_folder = entry.kind() == Ok(EntryKind::Folder);
        let flags = if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        if unlinkat(&entry.folder, &entry.name, flags) == Err(Errno::ACCESS) {
            // The program may have made the folder read-only.
            let folder = own_link(&entry.folder);
            if let Ok(status) = fstat(&entry.folder) {
                let mode = Mode::from_raw_mode(status.st_mode);
                chmod(&folder, mode | Mode::RWXU).ok();
                unlinkat(&entry.folder, &entry.name, flags).ok();
                chmod(&folder, mode).ok();
            }
        }
        true
    }
}
