//! Making, linking and removing entries.
//!
//! Errors that need no judging come first: `mkdir -p` and `rm -f` rely on them.

use rustix::{
    fs::{AtFlags, CWD, FileType, linkat, mkdirat, mknodat, symlinkat, unlinkat},
    io::Errno,
};

use super::super::{
    caller::Caller,
    decode::NewEntry,
    permissions::Use,
    resolve::{Entry, Target, own_link},
};
use super::{Reply, Served, Server};
use crate::policy::confined::{EntryKind, Operation, temporary::Creation};

impl Server<'_> {
    pub(super) fn make(&mut self, caller: &Caller<'_>, target: &Target, new: &NewEntry) -> Served {
        let kind = match new {
            NewEntry::Folder(_) => EntryKind::Folder,
            NewEntry::Symlink(_) => EntryKind::Symlink,
            NewEntry::Node(FileType::RegularFile | FileType::Fifo | FileType::Socket, _) => {
                EntryKind::File
            }
            // A device in a folder that is open would open the disk.
            NewEntry::Node(..) => return Err(Errno::PERM),
        };
        let entry = free_entry(caller, target, kind)?;
        let used = Use { operation: Operation::Create, path: &entry.path, kind };
        let tenure = self.permissions.check_new(caller, used, Creation::Exclusive)?;
        caller.act(|| match new {
            NewEntry::Folder(mode) => mkdirat(&entry.folder, &entry.name, *mode),
            NewEntry::Node(kind, mode) => mknodat(&entry.folder, &entry.name, *kind, *mode, 0),
            NewEntry::Symlink(text) => symlinkat(text.as_slice(), &entry.folder, &entry.name),
        })?;
        if kind == EntryKind::Folder {
            self.permissions.note_new_folder(&entry.path);
        }
        self.permissions.note_new(&entry, tenure, None).map(|()| Reply::Done)
    }

    /// A second name is a way to read and change the file, so the mode must have both rights.
    pub(super) fn link(&mut self, caller: &Caller<'_>, from: &Target, to: &Target) -> Served {
        let source = from.resolve(caller)?;
        if source.is_missing {
            return Err(Errno::NOENT);
        }
        let entry = free_entry(caller, to, EntryKind::File)?;
        let held = source.already_held(caller).filter(|_| source.is_nameless);
        let (file, kind) = match held {
            Some(file) => (file, EntryKind::File),
            None => {
                self.permissions.check_spellings(caller, &source)?;
                let source = Entry::at(source.path)?;
                let kind = source.kind()?;
                if kind == EntryKind::Folder {
                    return Err(Errno::PERM);
                }
                for operation in [Operation::Link, Operation::Read] {
                    self.permissions.check(caller, Use { operation, path: &source.path, kind })?;
                }
                (source.hold()?, kind)
            }
        };
        let used = Use { operation: Operation::Create, path: &entry.path, kind };
        let tenure = self.permissions.check_new(caller, used, Creation::Exclusive)?;
        caller.act(|| {
            linkat(CWD, own_link(&file), &entry.folder, &entry.name, AtFlags::SYMLINK_FOLLOW)
        })?;
        self.permissions.note_new(&entry, tenure, None).map(|()| Reply::Done)
    }

    pub(super) fn unlink(&mut self, caller: &Caller<'_>, target: &Target) -> Served {
        let entry = Entry::named_by(target, caller)?;
        match entry.kind()? {
            EntryKind::Folder => Err(Errno::ISDIR),
            _ if target.must_be_folder() => Err(Errno::NOTDIR),
            EntryKind::File | EntryKind::Symlink => self.remove(caller, &entry, AtFlags::empty()),
        }
    }

    pub(super) fn remove_folder(&mut self, caller: &Caller<'_>, target: &Target) -> Served {
        let entry = Entry::named_by(target, caller)?;
        if entry.kind()? != EntryKind::Folder {
            return Err(Errno::NOTDIR);
        }
        // Git and others try to remove each folder above a file, and expect most to be in use.
        let is_in_use = || entry.path.read_dir().is_ok_and(|mut listed| listed.next().is_some());
        match target.last_name() {
            b"." => Err(Errno::INVAL),
            b".." => Err(Errno::NOTEMPTY),
            _ if is_in_use() => Err(Errno::NOTEMPTY),
            _ => self.remove(caller, &entry, AtFlags::REMOVEDIR),
        }
    }

    fn remove(&mut self, caller: &Caller<'_>, entry: &Entry, flags: AtFlags) -> Served {
        let used = Use { operation: Operation::Remove, path: &entry.path, kind: entry.kind()? };
        self.permissions.check(caller, used)?;
        caller.act(|| unlinkat(&entry.folder, &entry.name, flags))?;
        self.permissions.note_gone(&entry.path);
        Ok(Reply::Done)
    }
}

/// The place for a new entry.
pub(super) fn free_entry(
    caller: &Caller<'_>,
    target: &Target,
    kind: EntryKind,
) -> Result<Entry, Errno> {
    let entry = Entry::named_by(target, caller)?;
    if entry.found.is_some() {
        Err(Errno::EXIST)
    } else if target.ends_in_dots() || (target.must_be_folder() && kind != EntryKind::Folder) {
        Err(Errno::NOENT)
    } else {
        Ok(entry)
    }
}
