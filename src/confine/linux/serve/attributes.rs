//! Changing a file's length, permissions, owner, times or extended attributes. Landlock covers only
//! the first, so these calls never go on to the kernel.

use std::os::fd::OwnedFd;

use rustix::{
    fs::{self, AtFlags, FileType, Mode, OFlags},
    io::Errno,
};

use super::super::{
    caller::Caller,
    decode::Change,
    permissions::Use,
    resolve::{Entry, Target, own_link},
};
use super::{Reply, Served, Server, visit_contents};
use crate::policy::confined::{EntryKind, Operation};

impl Server<'_> {
    pub(super) fn change(
        &mut self,
        caller: &Caller<'_>,
        target: &Target,
        change: &Change,
    ) -> Served {
        let resolved = target.resolve(caller)?;
        let file = match resolved.already_held(caller) {
            Some(file) => file,
            None => {
                let entry = Entry::at(resolved.path)?;
                if entry.kind()? != EntryKind::Folder && target.must_be_folder() {
                    return Err(Errno::NOTDIR);
                }
                self.check_change(caller, &entry, change)?;
                entry.hold()?
            }
        };
        caller.act(|| apply(&file, change)).map(|()| Reply::Done)
    }

    fn check_change(
        &mut self,
        caller: &Caller<'_>,
        entry: &Entry,
        change: &Change,
    ) -> Result<(), Errno> {
        let operation = match change {
            Change::Length(_) if entry.file_type() == Some(FileType::Directory) => {
                return Err(Errno::ISDIR);
            }
            Change::Length(_) if entry.file_type() != Some(FileType::RegularFile) => {
                return Err(Errno::INVAL);
            }
            Change::Length(_) => Operation::Write,
            Change::Times(_) => Operation::Touch,
            Change::Mode(_)
            | Change::Owner(..)
            | Change::SetAttribute { .. }
            | Change::RemoveAttribute(_) => Operation::Alter,
        };
        let kind = entry.kind()?;
        self.permissions.check(caller, Use { operation, path: &entry.path, kind })?;
        // A folder's permissions decide who can reach the files in it.
        let reaches_contents =
            kind == EntryKind::Folder && operation == Operation::Alter && !is_idle(entry, change);
        if !reaches_contents || !self.permissions.is_inside(&entry.path) {
            return Ok(());
        }
        let checked = visit_contents(&entry.path, |inner, kind| {
            self.permissions.check(caller, Use { operation, path: &entry.path.join(inner), kind })
        });
        // A folder that cannot be listed may be opened up again.
        let opens_up = matches!(change, Change::Mode(mode) if mode.contains(Mode::RWXU));
        if opens_up && entry.path.read_dir().is_err() { Ok(()) } else { checked }
    }
}

/// Whether a change sets only what is set already, as `tar` does for each folder that it meets.
fn is_idle(entry: &Entry, change: &Change) -> bool {
    entry.found.is_some_and(|found| match change {
        Change::Mode(mode) => *mode == Mode::from_raw_mode(found.st_mode),
        Change::Owner(user, group) => {
            user.is_none_or(|it| it.as_raw() == found.st_uid)
                && group.is_none_or(|it| it.as_raw() == found.st_gid)
        }
        _ => false,
    })
}

fn apply(file: &OwnedFd, change: &Change) -> Result<(), Errno> {
    let path = own_link(file);
    match change {
        Change::Length(length) => {
            let flags = OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
            fs::ftruncate(fs::open(path, flags, Mode::empty())?, *length)
        }
        Change::Mode(mode) => fs::chmod(path, *mode),
        Change::Owner(user, group) => fs::chownat(file, "", *user, *group, AtFlags::EMPTY_PATH),
        Change::Times(times) => fs::utimensat(file, "", times, AtFlags::EMPTY_PATH),
        Change::SetAttribute { name, value, flags } => {
            fs::setxattr(path, name.as_slice(), value, *flags)
        }
        Change::RemoveAttribute(name) => fs::removexattr(path, name.as_slice()),
    }
}
