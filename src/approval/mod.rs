//! Requests for a person's approval, kept as files so that no daemon is needed.
//!
//! The gate leaves a request when a call gets `ask`, a person answers it, and the gate looks the
//! answer up when the call comes again. `docs/approvals.md` has the rules.

mod asked;
mod files;
mod request;
mod store;

use std::{
    io,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

pub use asked::Asked;
pub(crate) use request::rfc3339;
pub use request::{Request, Response, Status, describe};
pub use store::{Listing, Store};

use crate::decision::{Answer, Verdict};
use crate::text::{PlainPath, Quoted};

/// How often a waiting caller repeats its call.
const REPEAT_EVERY: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
pub enum ApprovalError {
    #[error("there is no home folder to keep approvals in; set HOME")]
    NoHome,
    #[error("{}: {cause}", PlainPath(folder))]
    Io { folder: PathBuf, cause: io::Error },
    #[error("there is no request {}; it may have expired. See `modegate approvals`", Quoted(.0))]
    Unknown(String),
    #[error("the approval {0} has been used; the next call leaves a new request")]
    Spent(String),
    #[error("no call has just been let through on the approval {}", Quoted(.0))]
    Unused(String),
    #[error("an approval lasts for between a second and 30 days")]
    BadTime,
    #[error("a reason is at most 2,000 bytes")]
    LongReason,
    #[error("the call is too large to show to a person; split it into smaller ones")]
    TooLarge,
    #[error("too many approvals are in force; a person can end one with `modegate reject`")]
    Full,
    #[error("nothing is changed, because {0}")]
    Unrecorded(String),
}

/// Repeats a call until a person has answered its request or `limit` has passed, and gives the last
/// answer. `ask` gets the value for [`Call::awaited_approval`](crate::call::Call).
pub fn wait(limit: Duration, mut ask: impl FnMut(&str) -> Answer) -> Answer {
    let started = Instant::now();
    let mut answer = ask("");
    while answer.verdict() == Verdict::Ask
        && let Some(id) = &answer.approval_id
        && started.elapsed() < limit
    {
        thread::sleep(REPEAT_EVERY.min(limit.saturating_sub(started.elapsed())));
        answer = ask(id);
    }
    answer
}
