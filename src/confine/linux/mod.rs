//! Confinement by Landlock and seccomp.
//!
//! Three processes take part. The *front* is the one that was started, and stands in for the
//! program. Its child is the *supervisor*, whose child is the program. Landlock lets the program
//! write nothing by itself. A seccomp filter hands its file calls to the supervisor, which judges
//! each one, and carries out those that change anything.

mod backstop;
mod caller;
mod decode;
mod filter;
mod front;
mod journal;
mod launch;
mod nested;
mod permissions;
mod refusals;
mod resolve;
mod serve;
mod supervisor;
mod sys;

use std::{fs, process::ExitCode, thread};

use rustix::process::{geteuid, getpid};

pub(super) use self::nested::is_confined;
use super::{Request, RunError, Unavailable, become_program};
use crate::engine::{Engine, Session};

pub(super) fn check() -> Result<(), Unavailable> {
    if is_confined() {
        return Ok(());
    }
    check_proc()?;
    backstop::empty()?;
    // A filter binds only the thread that installs it.
    let trial = thread::Builder::new().spawn(|| filter::install(&filter::allow_all()).map(drop));
    match trial.map(thread::JoinHandle::join) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) | Err(_) => Err(Unavailable("a thread could not be run".to_owned())),
    }
}

pub(super) fn run<'a>(
    engine: &'a Engine,
    session: Session<'a>,
    request: &Request<'a>,
) -> Result<ExitCode, RunError> {
    if is_confined() {
        if !engine.is_shadow() {
            nested::ask_to_narrow(engine, &session, &request.call)?;
        }
        return Err(become_program(request.words));
    }
    check_proc()?;
    front::run(engine, session, request)
}

/// The supervisor learns of other processes through `/proc`, and reads their memory.
fn check_proc() -> Result<(), Unavailable> {
    let own = fs::read_link("/proc/self").unwrap_or_default();
    if own.as_os_str() != getpid().as_raw_pid().to_string().as_str() {
        return Err(Unavailable("/proc is not mounted for this process's namespace".to_owned()));
    }
    let scope = fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    if scope.trim() == "3" || (scope.trim() == "2" && !geteuid().is_root()) {
        return Err(Unavailable("kernel.yama.ptrace_scope is above 1".to_owned()));
    }
    Ok(())
}
