//! Answers one system call at a time.
//!
//! A call that changes something is carried out here, on the supervisor's own copy of its
//! arguments. Since calls are served in turn, no confined process can move a link or a folder
//! between the judging and the act.

mod attributes;
mod entries;
mod open;
mod program;
mod rename;
mod socket;

use std::{
    fs,
    os::fd::{AsRawFd, OwnedFd},
    path::{Path, PathBuf},
};

use rustix::{io::Errno, process::Pid};

use self::open::BlockedOpen;
use super::{
    caller::{Caller, errno},
    decode::{SystemCall, decode},
    permissions::Permissions,
    sys::Listener,
};
use crate::policy::confined::EntryKind;

pub struct Server<'a> {
    listener: &'a Listener,
    pub permissions: Permissions<'a>,
    blocked: Vec<BlockedOpen>,
}

enum Reply {
    /// The kernel carries the call out, under Landlock.
    Continue,
    Done,
    Opened {
        file: OwnedFd,
        closes_on_exec: bool,
    },
    /// The caller goes on waiting.
    Later,
}

type Served = Result<Reply, Errno>;

impl<'a> Server<'a> {
    pub fn new(listener: &'a Listener, permissions: Permissions<'a>) -> Self {
        Self { listener, permissions, blocked: Vec::new() }
    }

    pub fn serve_next(&mut self) {
        // It fails if the caller has been interrupted since.
        let Ok(call) = self.listener.receive() else { return };
        let served = Pid::from_raw(call.pid.cast_signed()).ok_or(Errno::SRCH).and_then(|thread| {
            let caller = Caller::new(self.listener, call.id, thread);
            self.serve(&caller, decode(&caller, &call.data)?)
        });
        self.answer(call.id, served);
    }

    fn serve(&mut self, caller: &Caller<'_>, call: SystemCall) -> Served {
        match call {
            SystemCall::Open(open) => self.open(caller, &open),
            SystemCall::Make(target, entry) => self.make(caller, &target, &entry),
            SystemCall::Link { from, to } => self.link(caller, &from, &to),
            SystemCall::Rename { from, to, flags } => self.rename(caller, [&from, &to], flags),
            SystemCall::Unlink(target) => self.unlink(caller, &target),
            SystemCall::RemoveFolder(target) => self.remove_folder(caller, &target),
            SystemCall::Change(target, change) => self.change(caller, &target, &change),
            SystemCall::Execute { program, arguments } => self.execute(caller, &program, arguments),
            SystemCall::Bind { socket, address } => self.bind(caller, socket, &address),
            SystemCall::Trace => {
                self.permissions.note_tracing();
                Ok(Reply::Continue)
            }
            SystemCall::Narrow(message) if message.is_empty() => Ok(Reply::Done),
            SystemCall::Narrow(message) => {
                let narrowing = serde_json::from_slice(&message).map_err(|_| Errno::INVAL)?;
                self.permissions.narrow(caller, narrowing).map(|()| Reply::Done)
            }
        }
    }

    fn answer(&self, id: u64, served: Served) {
        let plain = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
        match served {
            Ok(Reply::Later) => {}
            Ok(Reply::Done) => self.listener.answer(plain),
            Ok(Reply::Continue) => {
                let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                self.listener.answer(libc::seccomp_notif_resp { flags, ..plain });
            }
            Ok(Reply::Opened { file, closes_on_exec }) => {
                let passed = self.listener.answer_with(libc::seccomp_notif_addfd {
                    id,
                    flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
                    srcfd: file.as_raw_fd().cast_unsigned(),
                    newfd: 0,
                    newfd_flags: if closes_on_exec { libc::O_CLOEXEC as u32 } else { 0 },
                });
                if let Err(error) = passed {
                    self.answer(id, Err(error));
                }
            }
            Err(error) => {
                self.listener
                    .answer(libc::seccomp_notif_resp { error: -error.raw_os_error(), ..plain });
            }
        }
    }
}

/// Visits all that a folder holds, by its path from there.
fn visit_contents(
    folder: &Path,
    mut visit: impl FnMut(&Path, EntryKind) -> Result<(), Errno>,
) -> Result<(), Errno> {
    let mut ahead = vec![PathBuf::new()];
    while let Some(inner) = ahead.pop() {
        for entry in fs::read_dir(folder.join(&inner)).map_err(errno)? {
            let entry = entry.map_err(errno)?;
            let path = inner.join(entry.file_name());
            let found = entry.file_type().map_err(errno)?;
            if found.is_dir() {
                visit(&path, EntryKind::Folder)?;
                ahead.push(path);
            } else {
                visit(
                    &path,
                    if found.is_symlink() { EntryKind::Symlink } else { EntryKind::File },
                )?;
            }
        }
    }
    Ok(())
}
