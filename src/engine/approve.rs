//! Settles an `ask` by what a person has answered, and records that answer.

use std::{env, mem};

use super::audit::{self, AuditLog, Outcome, Reply, Via};
use super::{Engine, Judged};
use crate::approval::{ApprovalError, Asked, Request, Response, Status, Store};
use crate::call::Call;
use crate::decision::{Answer, Finding};
use crate::text::Plain;
use crate::workspace::Options;

/// Whether a call gets a record.
#[derive(PartialEq, Eq)]
pub(super) enum Recording {
    Record,
    /// It only repeats one that is waiting for a person.
    Skip,
}

impl Engine {
    /// Changes the answer to a call that got `ask`. Whatever goes wrong, it stays `ask`.
    pub(super) fn settle(&self, judged: &mut Judged<'_>) -> Recording {
        // This is a client's report of a call that it has already dealt with.
        if !judged.call.callback_outcome.is_empty() {
            return Recording::Record;
        }
        match self.request_for(judged) {
            Ok(Some(request)) => {
                let is_repeat = request.id == judged.call.awaited_approval;
                apply(&request, &judged.call, &mut judged.answer);
                if is_repeat && request.status == Status::Pending {
                    return Recording::Skip;
                }
            }
            Err(fault) if judged.call.request_approval => {
                add_note(&mut judged.answer, &format!("Approval could not be asked for: {fault}."));
            }
            Ok(None) | Err(_) => {}
        }
        Recording::Record
    }

    fn request_for(&self, judged: &Judged<'_>) -> Result<Option<Request>, ApprovalError> {
        let decision = &judged.answer.decision;
        if decision.is_cut() {
            return Err(ApprovalError::TooLarge);
        }
        let asked = Asked {
            call: &judged.call,
            workspace: judged.root(),
            mode: judged.known_mode().unwrap_or(judged.call.mode),
            actions: judged.actions.as_deref().unwrap_or_default(),
            findings: decision.findings(),
        };
        let store = Store::of(self.options())?;
        if !judged.call.request_approval {
            return store.spend(&asked);
        }
        let redacted =
            asked.actions.iter().map(|action| audit::redacted(action).with_paths(str::to_owned));
        store.request(&asked, redacted.collect(), self.audit().and_then(AuditLog::path)).map(Some)
    }
}

fn apply(request: &Request, call: &Call<'_>, answer: &mut Answer) {
    let id = &request.id;
    answer.approval_id = Some(id.clone());
    match request.status {
        Status::ApprovedOnce | Status::ApprovedForATime => {
            let asked = mem::take(&mut answer.decision);
            // What the search was to leave out made no finding, so the person has not seen it.
            if call.narrows_search {
                answer.decision.exclude = asked.exclude;
            }
        }
        Status::Rejected => {
            let rejection = match request.reason.as_str() {
                "" => format!("A person rejected this call (request {id})."),
                reason => format!("A person rejected this call (request {id}): {}", Plain(reason)),
            };
            answer.decision.add(*Finding::deny(answer.reason(), &rejection));
            // The other findings tell the agent to ask for approval, which it should not do again.
            answer.decision = mem::take(&mut answer.decision).worded(rejection);
        }
        Status::Pending | Status::Used => {
            let note = format!(
                "Ask a person to run `modegate approve {id}` in their own terminal, then retry the \
                 same call."
            );
            add_note(answer, &note);
        }
    }
}

fn add_note(answer: &mut Answer, note: &str) {
    answer.decision = mem::take(&mut answer.decision).with_note(note);
}

/// Answers a request in the name of this process's user. The answer goes into the audit log that
/// has the request, or else the local one, and does not count unless that succeeds.
pub fn respond(
    options: &Options,
    id: &str,
    response: Response<'_>,
    via: Via,
) -> Result<Request, ApprovalError> {
    let state_folder = options.state_folder.as_deref().ok_or(ApprovalError::NoHome)?;
    let user = user_name();
    Store::new(state_folder).answer(id, response, &user, |request| {
        let (outcome, for_seconds) = match response {
            Response::ApproveOnce => (Outcome::Approved, None),
            Response::ApproveFor(time) => (Outcome::Approved, Some(time.as_secs())),
            Response::Reject { .. } => (Outcome::Rejected, None),
        };
        let mut reply = Reply::new(id, outcome, &user, via);
        reply.workspace.clone_from(&request.workspace);
        reply.mode.clone_from(&request.mode);
        reply.note.clone_from(&request.reason);
        reply.for_seconds = for_seconds;
        let log = match &request.audit_log {
            Some(path) => AuditLog::open(path),
            None => AuditLog::local(state_folder),
        };
        log.and_then(|log| log.write_reply(&reply))
            .map_err(|fault| ApprovalError::Unrecorded(fault.to_string()))
    })
}

fn user_name() -> String {
    let mut names = ["SUDO_USER", "USER", "LOGNAME"].into_iter().flat_map(env::var);
    let named = names.find(|name| !name.is_empty());
    named.unwrap_or_else(|| format!("uid {}", rustix::process::getuid().as_raw()))
}
