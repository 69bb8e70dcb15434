//! The process that was started as `modegate run`. To its parent, it is the program.
//!
//! It is apart from the supervisor because it must end when the program does, while the supervisor
//! stays for whatever the program left running.

use std::{
    fs::File,
    io::{self, PipeReader, PipeWriter, Read, Write},
    os::{fd::AsFd, unix::process::ExitStatusExt},
    process::{ExitCode, ExitStatus},
};

use rustix::{
    event::{PollFd, PollFlags, poll},
    io::retry_on_intr,
    process::{self, Pid, Resource, Rlimit, WaitOptions},
};

use super::{
    journal::Journal,
    launch::Inherited,
    supervisor::{self, Next},
    sys::{self, Disposition, Signals},
};
use crate::confine::{OWN_FAILURE, Request, RunError, tell};
use crate::engine::{Engine, Session};

/// A terminal sends these to a whole process group.
const TERMINAL_SIGNALS: [i32; 6] =
    [libc::SIGINT, libc::SIGQUIT, libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU, libc::SIGWINCH];

/// The supervisor's ends of its ties to the front.
pub struct Front {
    pub process: Pid,
    /// Two bytes for each signal that the front gets. It closes if the front is killed.
    pub signals: PipeReader,
    ending: PipeWriter,
}

impl Front {
    /// Says how the program ended, and whether the supervisor stays.
    pub fn report(mut self, status: i32, next: Next) {
        let stays = next == Next::Serve;
        let [a, b, c, d] = status.to_ne_bytes();
        self.ending.write_all(&[a, b, c, d, stays.into()]).ok();
    }
}

pub fn run<'a>(
    engine: &'a Engine,
    session: Session<'a>,
    request: &Request<'a>,
) -> Result<ExitCode, RunError> {
    let (signals, to_supervisor) = io::pipe()?;
    let (mut from_supervisor, ending) = io::pipe()?;
    let journal = Journal::new()?;
    let inherited = Inherited::set_aside();
    let front = Front { process: process::getpid(), signals, ending };
    let Some(supervisor) = sys::fork().map_err(io::Error::from)? else {
        drop((to_supervisor, from_supervisor));
        let start = supervisor::Start { engine, session, request, journal: &journal, inherited };
        let status = supervisor::run(start, front).map_or_else(
            |error| {
                tell(&error);
                error.status()
            },
            |()| 0,
        );
        sys::exit(status);
    };
    drop(front);
    let_go_of([libc::STDIN_FILENO, libc::STDOUT_FILENO]);
    pass_signals(supervisor, &from_supervisor, &to_supervisor)?;

    let mut report = [0; 5];
    let is_reported = from_supervisor.read_exact(&mut report).is_ok();
    let [a, b, c, d, stays] = report;
    if is_reported {
        if stays == 0 {
            process::waitpid(Some(supervisor), WaitOptions::empty()).ok();
        }
        return Ok(end_as(ExitStatus::from_raw(i32::from_ne_bytes([a, b, c, d]))));
    }
    let ended = process::waitpid(Some(supervisor), WaitOptions::empty()).ok().flatten();
    journal.undo()?;
    match ended.and_then(|(_, status)| status.exit_status()) {
        // It has said why.
        Some(_) => Ok(ExitCode::from(OWN_FAILURE)),
        None => Err(RunError::SupervisorLost),
    }
}

/// Returns once the supervisor has something to say, or has gone.
fn pass_signals(supervisor: Pid, ending: &PipeReader, mut output: &PipeWriter) -> io::Result<()> {
    let signals = Signals::all();
    let arrivals = signals.reader()?;
    loop {
        let mut ready = [PollFd::new(ending, PollFlags::IN), PollFd::new(&arrivals, PollFlags::IN)];
        retry_on_intr(|| poll(&mut ready, None))?;
        let [has_ended, _] = ready.map(|it| !it.revents().is_empty());
        if has_ended {
            return Ok(());
        }
        // The supervisor only stops and continues this process along with the program.
        if let Some(received) = signals.take()
            && received.sender != supervisor.as_raw_pid()
            && received.signal != libc::SIGCHLD
        {
            let is_from_terminal =
                received.is_from_kernel && TERMINAL_SIGNALS.contains(&received.signal);
            output.write_all(&[received.signal as u8, is_from_terminal.into()]).ok();
        }
    }
}

fn end_as(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or_default() as u8);
    };
    process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) }).ok();
    sys::set_disposition(signal, Disposition::Default);
    Signals::of((1..=libc::SIGRTMAX()).filter(|other| *other != signal)).block();
    sys::kill(process::getpid(), signal);
    // The first process of a container cannot be ended that way.
    ExitCode::from(128 + signal as u8)
}

/// Points descriptors at `/dev/null`, so that the other end of a pipe does not wait for them.
pub fn let_go_of(numbers: impl IntoIterator<Item = i32>) {
    if let Ok(nothing) = File::options().read(true).write(true).open("/dev/null") {
        numbers.into_iter().for_each(|number| sys::redirect(number, nothing.as_fd()));
    }
}
