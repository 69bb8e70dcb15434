//! Gives each call to the engine on the right thread, so that no call waits for a slower one.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use tonic::Status;

use super::{lane::Lane, metrics::Metrics};
use crate::decision::Verdict;
use crate::engine::{Cancel, Engine, Judged, Round, Uncommitted};
use crate::wire::{AuthorizeRequest, AuthorizeResponse};

/// Calls that arrive together are judged in runs of this many, which share one look for changes
/// on the disk and one audit write.
pub(super) const RUN_CALLS: usize = 64;

/// Most slow calls, such as one that asks git or loads a policy, end within this time.
const BRIEF: Duration = Duration::from_millis(100);
const BRIEF_THREADS: usize = 16;
const LONG_THREADS: usize = 8;

pub(super) struct Decider {
    pub engine: Engine,
    pub metrics: Option<Metrics>,
    /// Every slow call starts here. One that takes too long starts again in `long`.
    pub brief: Lane,
    long: Lane,
}

impl Decider {
    pub fn new(engine: Engine, metrics: Option<Metrics>) -> Self {
        let brief = Lane::new(BRIEF_THREADS, BRIEF);
        let long = Lane::new(LONG_THREADS, Duration::MAX);
        Self { engine, metrics, brief, long }
    }

    /// Judges and records a call on this thread, unless it is slow.
    pub fn quickly(&self, request: &AuthorizeRequest) -> Option<Uncommitted<'_>> {
        self.quickly_in(&mut Round::new(&self.engine), request)
    }

    fn quickly_in<'a>(
        &self,
        round: &mut Round<'a>,
        request: &'a AuthorizeRequest,
    ) -> Option<Uncommitted<'_>> {
        let started = self.start_timing();
        let judged = round.judge_quickly(&request.as_call())?;
        // Leaving a request for approval takes a lock and writes a file.
        if request.request_approval && judged.answer.verdict() == Verdict::Ask {
            return None;
        }
        Some(self.record(judged, started))
    }

    /// Answers one run of calls from the front of `requests`. A slow call ends it, and is given back.
    pub fn answer_run(
        &self,
        requests: &mut VecDeque<AuthorizeRequest>,
        responses: &mut impl Extend<AuthorizeResponse>,
    ) -> Option<AuthorizeRequest> {
        let run = requests.len().min(RUN_CALLS);
        let mut recorded = Vec::with_capacity(run);
        let mut round = Round::new(&self.engine);
        let quickly = move |request| self.quickly_in(&mut round, request);
        recorded.extend(requests.iter().take(run).map_while(quickly));
        let answered = recorded.len();
        requests.drain(..answered);
        responses.extend(recorded.into_iter().map(|answer| answer.commit().into()));
        if answered < run { requests.pop_front() } else { None }
    }

    /// Dropping the future stops the work. A call that gets no answer leaves no record.
    pub async fn slowly(
        self: Arc<Self>,
        request: AuthorizeRequest,
    ) -> Result<AuthorizeResponse, Status> {
        let started = self.start_timing();
        let request = Arc::new(request);
        for lane in [&self.brief, &self.long] {
            let decider = Arc::clone(&self);
            let own = Arc::clone(&request);
            let work = move |cancel: &Cancel| {
                let judged = decider.engine.judge_until(&own.as_call(), cancel);
                (!cancel.is_cancelled()).then(|| decider.record(judged, started).commit())
            };
            if let Some(answer) = lane.run(&request.workspace, work).await? {
                return Ok(answer.into());
            }
        }
        Err(Status::cancelled("the call was stopped"))
    }

    fn start_timing(&self) -> Option<Instant> {
        self.metrics.as_ref().map(|_| Instant::now())
    }

    fn record(&self, judged: Judged<'_>, started: Option<Instant>) -> Uncommitted<'_> {
        if let Some((metrics, started)) = self.metrics.as_ref().zip(started) {
            metrics.count(&judged, started);
        }
        self.engine.record(judged)
    }
}
