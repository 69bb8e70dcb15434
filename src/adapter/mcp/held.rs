//! Requests that wait for a person's approval.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::{Proxy, Screened, screen::Request};
use crate::adapter::object::Object;
use crate::approval;
use crate::call::Call;
use crate::decision::{Answer, Finding, Verdict};

/// Past this, a request is refused at once, and can be retried when it is approved.
const MAX_HELD: usize = 32;

pub struct Held {
    /// The message's id, as it was written.
    pub(super) id: String,
    pub(super) request: Request,
    pub(super) answer: Answer,
}

#[derive(Default)]
pub(super) struct Waiting {
    limit: Duration,
    /// The ids of the held messages that the client still wants.
    ids: Mutex<HashSet<String>>,
}

impl Waiting {
    pub fn up_to(limit: Duration) -> Self {
        Self { limit, ..Self::default() }
    }

    fn ids(&self) -> MutexGuard<'_, HashSet<String>> {
        self.ids.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the message with this answer is now waiting.
    pub fn admits(&self, id: &str, answer: &Answer) -> bool {
        if self.limit.is_zero() || answer.verdict() != Verdict::Ask || answer.approval_id.is_none()
        {
            return false;
        }
        let mut ids = self.ids();
        ids.len() < MAX_HELD && ids.insert(id.into())
    }

    /// Follows `notifications/cancelled`.
    pub fn cancel(&self, message: &Object<'_>) {
        if let Ok(params) = message.require::<Object<'_>>("params")
            && let Some(id) = params.raw("requestId")
        {
            self.ids().remove(id.get());
        }
    }
}

impl Proxy {
    /// Waits until a person answers, the time is up, or the client cancels the request.
    pub fn release(&self, Held { id, request, answer }: Held) -> Screened {
        let answer = approval::wait(self.waiting.limit, |awaited_approval| {
            if awaited_approval.is_empty() {
                answer.clone()
            } else if self.waiting.ids().contains(&id) {
                self.ask(Call { awaited_approval, ..request.call() })
            } else {
                Finding::invalid_call("it was cancelled").into()
            }
        });
        let is_wanted = self.waiting.ids().remove(&id);
        if is_wanted { request.conclude(Some(&id), &answer) } else { Screened::default() }
    }
}
