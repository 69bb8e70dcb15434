//! Starts the program, under the rules and the filter.

use std::{
    convert::Infallible,
    ffi::OsString,
    io::{self, PipeWriter, Read, Write},
    os::fd::{AsFd, AsRawFd, OwnedFd},
};

use rustix::{
    event::{PollFd, PollFlags, poll},
    io::retry_on_intr,
    process::{Pid, Signal, WaitId, WaitIdOptions, set_parent_process_death_signal, waitid},
};

use super::{
    backstop, filter,
    sys::{self, Disposition, Listener, Signals},
};
use crate::confine::{RunError, become_program, tell};

/// What the program inherits, and modegate's own processes cannot work with.
#[derive(Clone, Copy)]
pub struct Inherited {
    blocked: Signals,
    child_signal: Disposition,
}

impl Inherited {
    /// From here on, signals wait until they are asked for.
    pub fn set_aside() -> Self {
        let child_signal = sys::set_disposition(libc::SIGCHLD, Disposition::Default);
        Self { blocked: Signals::all().block(), child_signal }
    }

    fn restore(self) {
        sys::set_disposition(libc::SIGCHLD, self.child_signal);
        self.blocked.block();
    }
}

pub struct Launch<'a> {
    pub words: &'a [OsString],
    pub inherited: Inherited,
    /// Where the program may make sockets by itself.
    pub socket_folders: &'a [String],
}

impl Launch<'_> {
    /// Gives no listener if the child failed, and has said why. `children` is ready once it ends.
    ///
    /// The child shares this process's descriptors until it has made the listener. Sending that
    /// over a socket instead would need calls that other sandboxes forbid.
    pub fn start(&self, children: &OwnedFd) -> io::Result<(Pid, Option<Listener>)> {
        let (mut from_child, to_parent) = io::pipe()?;
        let Some(child) = sys::fork_sharing_descriptors()? else {
            let Err(error) = self.enter(&to_parent);
            tell(&error);
            sys::exit(error.status());
        };
        let mut ready =
            [PollFd::new(&from_child, PollFlags::IN), PollFd::new(children, PollFlags::IN)];
        loop {
            retry_on_intr(|| poll(&mut ready, None))?;
            if ready.first().is_some_and(|it| !it.revents().is_empty()) {
                break;
            }
            if has_ended(child)? {
                return Ok((child, None));
            }
        }
        let mut number = [0; 4];
        from_child.read_exact(&mut number)?;
        Ok((child, Some(Listener::left_by_child(i32::from_ne_bytes(number)))))
    }

    fn enter(&self, mut to_parent: &PipeWriter) -> Result<Infallible, RunError> {
        set_parent_process_death_signal(Some(Signal::KILL)).map_err(io::Error::from)?;
        backstop::restrict_program(self.socket_folders)?;
        let listener = filter::install(&filter::for_program())?;
        sys::unshare_descriptors().map_err(io::Error::from)?;
        to_parent.write_all(&listener.as_fd().as_raw_fd().to_ne_bytes())?;
        drop(listener);
        self.inherited.restore();
        Err(become_program(self.words))
    }
}

/// Leaves its status to be collected.
fn has_ended(child: Pid) -> io::Result<bool> {
    Signals::of([libc::SIGCHLD]).take();
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(waitid(WaitId::Pid(child), options)?.is_some())
}
