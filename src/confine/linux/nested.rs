//! A `modegate run` inside another.
//!
//! A process can have only one supervisor, so the inner run asks the outer one to add its modes.
//! That marks the process by a resource limit which the kernel no longer uses. Children inherit
//! the mark, and the filter lets nobody else set it.

use rustix::{
    io::Errno,
    process::{Pid, Resource, Rlimit, prlimit},
};
use serde::{Deserialize, Serialize};

use super::sys;
use crate::call::Call;
use crate::confine::RunError;
use crate::engine::{Engine, Session};

/// The `prctl` option: "mode" in ASCII.
pub const OPTION: u32 = 0x6d6f_6465;

/// The limit that holds the mark.
pub const MARK: u32 = Resource::Locks as u32;

/// Marks count down from here, since only root may raise a limit.
const FIRST_MARK: u64 = 1 << 31;

/// What an inner run asks for.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Narrowing {
    pub workspace: String,
    pub mode: String,
    pub within: Vec<String>,
    pub agent_type: String,
    /// Given if the inner run has a ceiling, which the outer one must then share.
    pub revision: Option<String>,
}

impl Narrowing {
    /// The outer run's call, with these modes.
    pub fn call<'a>(&'a self, outer: Call<'a>) -> Call<'a> {
        let Self { workspace, mode, within, agent_type, revision: _ } = self;
        Call { workspace, mode, within, agent_type, ..outer }
    }
}

pub fn is_confined() -> bool {
    sys::call_supervisor(OPTION, &[]).is_ok()
}

pub fn ask_to_narrow(
    engine: &Engine,
    session: &Session<'_>,
    call: &Call<'_>,
) -> Result<(), RunError> {
    let has_ceiling = engine.options().ceiling.is_some();
    let narrowing = Narrowing {
        workspace: session.workspace().root().as_str().to_owned(),
        mode: call.mode.to_owned(),
        within: call.within.to_vec(),
        agent_type: call.agent_type.to_owned(),
        revision: has_ceiling.then(|| session.policy().revision().to_string()),
    };
    let message = serde_json::to_vec(&narrowing).map_err(std::io::Error::from)?;
    sys::call_supervisor(OPTION, &message).map_err(|cause| match cause {
        Errno::XDEV => RunError::OtherPolicy,
        Errno::PERM => RunError::InShadow,
        _ => RunError::System(cause.into()),
    })
}

pub fn mark(process: Pid, layer: usize) -> Result<(), Errno> {
    let mark = Some(FIRST_MARK - layer as u64);
    prlimit(Some(process), Resource::Locks, Rlimit { current: mark, maximum: mark }).map(drop)
}

/// Zero for a process that no inner run has started.
pub fn layer_of(process: Pid) -> Result<usize, Errno> {
    let limit = sys::hard_limit(process, MARK)?;
    Ok(FIRST_MARK.saturating_sub(limit) as usize)
}
