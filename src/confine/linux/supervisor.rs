//! The supervisor's life: it serves calls until the last confined process has gone.

use std::{
    fs,
    io::{self, Read},
    os::{fd::OwnedFd, unix::fs::MetadataExt},
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::{Errno, retry_on_intr},
    process::{self, Pid, WaitOptions},
};

use super::{
    caller::field_of,
    front::{Front, let_go_of},
    journal::Journal,
    launch::{Inherited, Launch},
    permissions::Permissions,
    serve::Server,
    sys::{self, Listener, Signals},
};
use crate::confine::{OWN_FAILURE, Request, RunError};
use crate::engine::{Engine, Session};

/// How often an open that would block is tried again.
const RETRY: Duration = Duration::from_millis(2);

/// After the command has returned, a temporary name is removed once no call has come for this long.
const LULL: Duration = Duration::from_secs(2);

pub struct Start<'a> {
    pub engine: &'a Engine,
    pub session: Session<'a>,
    pub request: &'a Request<'a>,
    pub journal: &'a Journal,
    pub inherited: Inherited,
}

struct Supervisor<'a> {
    server: Server<'a>,
    /// Absent once no process is left under the filter.
    listener: Option<&'a Listener>,
    /// Ready when a child has changed state.
    children: OwnedFd,
    program: Pid,
    /// Absent once the command has returned.
    front: Option<Front>,
    /// It has left the process group that it started in.
    is_sheltered: bool,
}

/// What the supervisor does next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Serve,
    End,
}

pub fn run(start: Start<'_>, front: Front) -> Result<(), RunError> {
    // Orphans stay its descendants, whose memory it may read.
    process::set_child_subreaper(Some(process::getpid())).map_err(io::Error::from)?;
    let children = Signals::of([libc::SIGCHLD]).reader().map_err(io::Error::from)?;
    let permissions = Permissions::new(start.engine, start.session, start.request, start.journal);
    let socket_folders = permissions.socket_folders();
    let launch = Launch {
        words: start.request.words,
        inherited: start.inherited,
        socket_folders: &socket_folders,
    };
    let (program, listener) = launch.start(&children)?;
    let Some(listener) = listener else {
        process::waitpid(Some(program), WaitOptions::empty()).ok();
        sys::exit(OWN_FAILURE);
    };
    let_go_of([libc::STDIN_FILENO, libc::STDOUT_FILENO]);
    let mut supervisor = Supervisor {
        server: Server::new(&listener, permissions),
        listener: Some(&listener),
        children,
        program,
        front: Some(front),
        is_sheltered: false,
    };
    while supervisor.step()? == Next::Serve {}
    supervisor.server.permissions.remove_temporaries();
    Ok(())
}

impl Supervisor<'_> {
    fn step(&mut self) -> io::Result<Next> {
        let has_temporaries = self.server.permissions.has_temporaries();
        let pause = if self.server.has_blocked_opens() {
            Some(RETRY)
        } else {
            (has_temporaries && self.front.is_none()).then_some(LULL)
        };
        let [calls, children, front] = self.wait(pause)?;
        if calls.contains(PollFlags::IN) {
            self.server.serve_next();
            self.shelter();
        } else if !calls.is_empty() {
            self.listener = None;
        } else if pause == Some(LULL) {
            self.server.permissions.remove_temporaries();
        }
        self.server.retry_blocked_opens();
        if !front.is_empty() {
            self.pass_signal();
        }
        if children.is_empty() { Ok(Next::Serve) } else { self.reap() }
    }

    /// What has happened at the listener, among the children, and at the front.
    fn wait(&self, pause: Option<Duration>) -> io::Result<[PollFlags; 3]> {
        let unused = || PollFd::new(&self.children, PollFlags::empty());
        let mut ready = [
            self.listener.map_or_else(unused, |listener| PollFd::new(listener, PollFlags::IN)),
            PollFd::new(&self.children, PollFlags::IN),
            self.front.as_ref().map_or_else(unused, |it| PollFd::new(&it.signals, PollFlags::IN)),
        ];
        let pause = pause.and_then(|pause| Timespec::try_from(pause).ok());
        retry_on_intr(|| poll(&mut ready, pause.as_ref()))?;
        Ok(ready.map(|it| it.revents()))
    }

    /// Runtimes end a slow command by killing its process group. While there is something to clean
    /// up, the supervisor keeps out of that group.
    fn shelter(&mut self) {
        let is_needed = self.server.permissions.has_temporaries();
        if let Some(front) = self.front.as_ref().filter(|_| is_needed != self.is_sheltered) {
            let group = if is_needed { None } else { sys::process_group(front.process) };
            process::setpgid(None, group).ok();
            self.is_sheltered = is_needed;
        }
    }

    fn pass_signal(&mut self) {
        let Some(front) = &mut self.front else { return };
        let mut message = [0; 2];
        if front.signals.read_exact(&mut message).is_err() {
            // The front was killed, and that was meant for the program.
            sys::kill(self.program, libc::SIGKILL);
            self.end_command(libc::SIGKILL, Next::Serve);
            return;
        }
        let [signal, is_from_terminal] = message.map(i32::from);
        // A signal that this process has too was sent to the whole group.
        let went_to_group = Signals::of([signal]).take().is_some() || is_from_terminal != 0;
        if !went_to_group || sys::process_group(self.program) != sys::process_group(front.process) {
            sys::kill(self.program, signal);
        }
    }

    fn reap(&mut self) -> io::Result<Next> {
        Signals::of([libc::SIGCHLD]).take();
        let options = WaitOptions::NOHANG | WaitOptions::UNTRACED | WaitOptions::CONTINUED;
        let mut ending = None;
        let next = loop {
            let (child, status) = match process::wait(options) {
                Ok(Some(changed)) => changed,
                Ok(None) => break Next::Serve,
                Err(Errno::CHILD) => break Next::End,
                Err(error) => return Err(error.into()),
            };
            let Some(front) = self.front.as_ref().filter(|_| child == self.program) else {
                continue;
            };
            if status.stopped() {
                sys::kill(front.process, libc::SIGSTOP);
                continue;
            }
            sys::kill(front.process, libc::SIGCONT);
            if !status.continued() {
                ending = Some(status.as_raw());
            }
        };
        if let Some(status) = ending {
            self.end_command(status, next);
        }
        Ok(next)
    }

    fn end_command(&mut self, status: i32, next: Next) {
        self.server.permissions.remove_temporaries();
        self.server.permissions.refusals.sum_up();
        if next == Next::Serve {
            process::setpgid(None, None).ok();
            process::chdir("/").ok();
            let_go_of(callers_streams());
        }
        if let Some(front) = self.front.take() {
            front.report(status, next);
        }
    }
}

/// The descriptors that came from whoever started the command, and the copies of stderr.
fn callers_streams() -> Vec<i32> {
    let identity = |number: i32| {
        fs::metadata(format!("/proc/self/fd/{number}")).ok().map(|file| (file.dev(), file.ino()))
    };
    let is_inherited = |number: i32| {
        let details = fs::read_to_string(format!("/proc/self/fdinfo/{number}")).unwrap_or_default();
        let flags = field_of(&details, "flags").and_then(|it| i32::from_str_radix(it, 8).ok());
        flags.is_some_and(|flags| flags & libc::O_CLOEXEC == 0)
    };
    let listed = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let numbers = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let errors = identity(libc::STDERR_FILENO);
    numbers.filter(|number| is_inherited(*number) || identity(*number) == errors).collect()
}
