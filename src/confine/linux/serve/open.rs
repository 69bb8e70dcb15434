//! Opening a file.

use std::os::fd::OwnedFd;

use rustix::{
    fs::{FileType, Mode, OFlags, fcntl_getfl, fcntl_setfl, fstat, openat},
    io::Errno,
    process::Pid,
};

use super::super::{
    caller::Caller,
    decode::Open,
    permissions::Use,
    resolve::{Entry, Resolved, own_link},
};
use super::{Reply, Served, Server};
use crate::policy::confined::{EntryKind, Operation, outside, temporary::Creation};

/// The kernel's own error that makes it handle a signal, and then repeat the call or fail it.
const RESTART: Errno = Errno::from_raw_os_error(512);

/// The supervisor must never wait for a file, gain a terminal, or pass a file to a child.
const ALWAYS: OFlags = OFlags::NONBLOCK.union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

/// An open that waits for a FIFO's reader, or for a lease to be given up.
pub struct BlockedOpen {
    id: u64,
    thread: Pid,
    file: OwnedFd,
    flags: OFlags,
}

impl Server<'_> {
    pub(super) fn open(&mut self, caller: &Caller<'_>, open: &Open) -> Served {
        let flags = open.flags;
        if flags.contains(OFlags::PATH) {
            return Ok(Reply::Continue);
        }
        let writes = flags.intersects(OFlags::WRONLY | OFlags::RDWR | OFlags::TRUNC);
        let reads = flags.contains(OFlags::RDWR) || !flags.contains(OFlags::WRONLY);
        if !writes
            && !flags.contains(OFlags::CREATE)
            && let Some(path) = open.target.in_own_folder(caller)
            && self.permissions.judge(caller, Use::reading(&path))?.is_allowed()
        {
            return Ok(Reply::Continue);
        }
        let resolved = open.target.resolve(caller)?;
        if resolved.is_missing && !flags.contains(OFlags::CREATE) {
            return Err(Errno::NOENT);
        }
        if !resolved.is_missing && flags.contains(OFlags::CREATE | OFlags::EXCL) {
            return Err(Errno::EXIST);
        }
        if !writes && !resolved.is_missing {
            return self.check_read(caller, &resolved).map(|()| Reply::Continue);
        }
        if outside::is_plain_device(&resolved.path.to_string_lossy()) {
            return Ok(Reply::Continue);
        }
        if (!reads || resolved.is_nameless)
            && let Some(file) = resolved.already_held(caller)
        {
            return self.reopen(caller, file, flags);
        }
        self.permissions.check_spellings(caller, &resolved)?;
        let entry = Entry::at(resolved.path)?;
        let Ok(kind) = entry.kind() else { return self.create(caller, open, &entry) };
        match kind {
            // It has no name, and giving it one is judged.
            EntryKind::Folder if flags.contains(OFlags::TMPFILE) => {
                let flags_here = flags | ALWAYS | OFlags::NOFOLLOW;
                opened(
                    caller.act(|| openat(&entry.folder, &entry.name, flags_here, open.mode))?,
                    flags,
                )
            }
            EntryKind::Folder => Err(Errno::ISDIR),
            EntryKind::Symlink => Err(Errno::LOOP),
            EntryKind::File if open.target.must_be_folder() => Err(Errno::NOTDIR),
            EntryKind::File if flags.contains(OFlags::CREATE | OFlags::EXCL) => Err(Errno::EXIST),
            EntryKind::File => {
                let used = Use { operation: Operation::Write, path: &entry.path, kind };
                if writes {
                    self.permissions.check(caller, used)?;
                }
                if reads {
                    self.permissions.check(caller, Use::reading(&entry.path))?;
                }
                self.reopen(caller, entry.hold()?, flags)
            }
        }
    }

    pub(super) fn check_read(
        &mut self,
        caller: &Caller<'_>,
        resolved: &Resolved,
    ) -> Result<(), Errno> {
        let used = Use::reading(&resolved.path);
        let decision = self.permissions.judge(caller, used)?;
        if decision.is_allowed() && resolved.spellings.is_empty() {
            return Ok(());
        }
        // A folder shows only names, and a link that is not followed cannot be opened.
        if resolved.path.symlink_metadata().is_ok_and(|found| found.is_dir() || found.is_symlink())
        {
            return Ok(());
        }
        self.permissions.settle(used, decision)?;
        self.permissions.check_spellings(caller, resolved)
    }

    fn create(&mut self, caller: &Caller<'_>, open: &Open, entry: &Entry) -> Served {
        if !open.flags.contains(OFlags::CREATE) {
            return Err(Errno::NOENT);
        }
        if open.target.must_be_folder() {
            return Err(Errno::ISDIR);
        }
        let creation = if !open.flags.contains(OFlags::EXCL) {
            Creation::Plain
        } else if open.mode != Mode::RUSR | Mode::WUSR || !open.flags.contains(OFlags::RDWR) {
            Creation::Exclusive
        } else {
            Creation::Private
        };
        let used = Use { operation: Operation::Create, path: &entry.path, kind: EntryKind::File };
        let tenure = self.permissions.check_new(caller, used, creation)?;
        let flags = open.flags | ALWAYS | OFlags::EXCL;
        match caller.act(|| openat(&entry.folder, &entry.name, flags, open.mode)) {
            // Another command has just made it, so this is no longer what was judged.
            Err(Errno::EXIST) if creation == Creation::Plain => self.open(caller, open),
            Err(error) => Err(error),
            Ok(file) => {
                self.permissions.note_new(entry, tenure, None)?;
                opened(file, open.flags)
            }
        }
    }

    /// Opens a file that is held, and has been judged.
    fn reopen(&mut self, caller: &Caller<'_>, file: OwnedFd, flags: OFlags) -> Served {
        let flags_here = flags.difference(OFlags::CREATE | OFlags::NOFOLLOW) | ALWAYS;
        let is_fifo =
            || fstat(&file).is_ok_and(|it| FileType::from_raw_mode(it.st_mode) == FileType::Fifo);
        match caller.act(|| rustix::fs::open(own_link(&file), flags_here, Mode::empty())) {
            Ok(file) => opened(file, flags),
            Err(error) if flags.contains(OFlags::NONBLOCK) => Err(error),
            Err(error) if error == Errno::AGAIN || (error == Errno::NXIO && is_fifo()) => {
                if caller.has_signal()? {
                    return Err(RESTART);
                }
                self.blocked.push(BlockedOpen {
                    id: caller.id,
                    thread: caller.thread,
                    file,
                    flags,
                });
                Ok(Reply::Later)
            }
            Err(error) => Err(error),
        }
    }

    pub fn has_blocked_opens(&self) -> bool {
        !self.blocked.is_empty()
    }

    pub fn retry_blocked_opens(&mut self) {
        for BlockedOpen { id, thread, file, flags } in std::mem::take(&mut self.blocked) {
            let served = self.reopen(&Caller::new(self.listener, id, thread), file, flags);
            self.answer(id, served);
        }
    }
}

/// `flags` are those that the caller asked for.
fn opened(file: OwnedFd, flags: OFlags) -> Served {
    if !flags.contains(OFlags::NONBLOCK) {
        fcntl_setfl(&file, fcntl_getfl(&file)?.difference(OFlags::NONBLOCK))?;
    }
    Ok(Reply::Opened { file, closes_on_exec: flags.contains(OFlags::CLOEXEC) })
}
