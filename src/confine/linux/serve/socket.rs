//! Binding a socket, which makes a file if its address is a path.

use std::{fs, thread};

use rustix::{
    io::Errno,
    net::{SocketAddrUnix, bind},
    process::{PidfdFlags, PidfdGetfdFlags, chdir, pidfd_getfd, pidfd_open},
};

use super::super::{
    backstop,
    caller::{Caller, errno},
    permissions::Use,
    resolve::{LastLink, Target},
};
use super::{Reply, Served, Server, entries::free_entry};
use crate::policy::confined::{EntryKind, Operation, temporary::Creation};

impl Server<'_> {
    pub(super) fn bind(&mut self, caller: &Caller<'_>, socket: i32, address: &[u8]) -> Served {
        let Some(path) = path_in(address) else { return Ok(Reply::Continue) };
        let target = Target::named(path.to_vec(), LastLink::Keep);
        let entry = free_entry(caller, &target, EntryKind::File)
            .map_err(|error| if error == Errno::EXIST { Errno::ADDRINUSE } else { error })?;
        let used = Use { operation: Operation::Create, path: &entry.path, kind: EntryKind::File };
        let tenure = self.permissions.check_new(caller, used, Creation::Plain)?;
        let process = pidfd_open(caller.process()?, PidfdFlags::empty());
        let socket = match process.and_then(|it| pidfd_getfd(it, socket, PidfdGetfdFlags::empty()))
        {
            Ok(socket) => socket,
            // Containers forbid that. Landlock then lets the program bind in a temporary folder.
            Err(Errno::PERM | Errno::NOSYS) => return Ok(Reply::Continue),
            Err(error) => return Err(error),
        };
        // The socket remembers its address as it was given, so the path cannot be swapped for the
        // held folder. Instead, the thread that binds it can reach no other folder.
        let address = SocketAddrUnix::new(path)?;
        let start = fs::read_link(caller.entry("cwd")).map_err(errno)?;
        let bind_in_folder = || {
            backstop::restrict_to_sockets(&entry.folder).map_err(|_| Errno::ACCESS)?;
            bind(&socket, &address)
        };
        if !path.starts_with(b"/") {
            chdir(start)?;
        }
        let bound = caller.act(|| {
            thread::scope(|scope| {
                let binder = thread::Builder::new().spawn_scoped(scope, bind_in_folder);
                binder.map_err(errno)?.join().unwrap_or(Err(Errno::ACCESS))
            })
        });
        chdir("/").and(bound)?;
        self.permissions.note_new(&entry, tenure, None).map(|()| Reply::Done)
    }
}

/// The path in a `sockaddr_un`, unless the address is abstract or of another family.
fn path_in(address: &[u8]) -> Option<&[u8]> {
    let (family, rest) = address.split_first_chunk()?;
    let path = rest.split(|byte| *byte == 0).next()?;
    (i32::from(u16::from_ne_bytes(*family)) == libc::AF_UNIX && !path.is_empty()).then_some(path)
}
