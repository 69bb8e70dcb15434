//! Has the kernel hold a running program to its mode. `docs/confinement.md` has the design.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod kernel;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "unsupported.rs"]
mod kernel;

use std::{
    ffi::{OsStr, OsString},
    io::{self, Write},
    os::unix::process::CommandExt,
    process::{Command, ExitCode},
};

use crate::call::Call;
use crate::config::Group;
use crate::decision::{Decision, Finding};
use crate::engine::Engine;
use crate::text::{Plain, Quoted};

/// The exit status when modegate itself fails, as for `env`.
pub const OWN_FAILURE: u8 = 125;

/// A program to run, and the modes to hold it to.
pub struct Request<'a> {
    /// Gives the modes, the workspace, and what the audit log says of the caller.
    pub call: Call<'a>,
    /// The program and its arguments.
    pub words: &'a [OsString],
    /// What a person has approved for this command. It must not come from the agent.
    pub approved: &'a [Finding],
    /// The revision that the policy must have.
    pub revision: Option<&'a str>,
}

/// Why programs cannot be confined here.
#[derive(Debug, thiserror::Error)]
#[error("this system cannot confine a program: {0}")]
pub struct Unavailable(String);

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    #[error("{}", Plain(&.0.message()))]
    Policy(Decision),
    #[error("{}", Plain(&.0.message()))]
    NoCommands(Decision),
    #[error("cannot run {}: {cause}", Quoted(.program))]
    Start { program: String, cause: io::Error },
    #[error("this is already confined, and can only be narrowed by modes of the same policy")]
    OtherPolicy,
    #[error("this is already under a run with --shadow, which can refuse nothing")]
    InShadow,
    #[error("the policy here is not the one that judged this command")]
    OtherRevision,
    #[error("cannot supervise the program: {0}")]
    System(#[from] io::Error),
    #[error("the supervisor was killed, so the program was stopped")]
    SupervisorLost,
}

impl RunError {
    pub fn status(&self) -> u8 {
        match self {
            Self::Start { cause, .. } if cause.kind() == io::ErrorKind::NotFound => 127,
            Self::Start { .. } | Self::NoCommands(_) => 126,
            Self::Unavailable(_)
            | Self::Policy(_)
            | Self::OtherPolicy
            | Self::InShadow
            | Self::OtherRevision
            | Self::System(_)
            | Self::SupervisorLost => OWN_FAILURE,
        }
    }
}

/// Whether [`run`] can confine a program on this machine.
pub fn check() -> Result<(), Unavailable> {
    kernel::check()
}

/// Whether this process is itself under [`run`].
pub fn is_confined() -> bool {
    kernel::is_confined()
}

/// Runs a program, and gives its exit status. If a signal ends it, the same signal ends this
/// process. A trusted program replaces this process.
///
/// It forks, so no other thread may be running.
pub fn run(engine: &Engine, request: &Request<'_>) -> Result<ExitCode, RunError> {
    let call = Call { tool: "run", ..request.call };
    let session = engine.session(&call).map_err(RunError::Policy)?;
    if request.revision.is_some_and(|wanted| wanted != session.policy().revision().as_str()) {
        return Err(RunError::OtherRevision);
    }
    let may_run = session.require(Group::Command);
    if !may_run.is_allowed() && !engine.is_shadow() {
        return Err(RunError::NoCommands(may_run));
    }
    let words: Option<Vec<_>> = request.words.iter().map(|word| word.to_str()).collect();
    if words.is_some_and(|words| session.trusts(&words)) {
        return Err(become_program(request.words));
    }
    kernel::run(engine, session, &Request { call, ..*request })
}

/// Returns only if it fails.
fn become_program(words: &[OsString]) -> RunError {
    let program = words.first().map_or(OsStr::new(""), OsString::as_os_str);
    let cause = Command::new(program).args(words.iter().skip(1)).exec();
    RunError::Start { program: program.to_string_lossy().into_owned(), cause }
}

/// Writes one of modegate's own lines to stderr, in one piece.
pub fn tell(text: impl std::fmt::Display) {
    io::stderr().write_all(format!("modegate: {text}\n").as_bytes()).ok();
}
