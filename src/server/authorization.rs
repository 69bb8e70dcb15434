//! `AuthorizationService`.

use std::{
    future,
    hash::BuildHasher,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
    time::{Duration, Instant},
};

use foldhash::fast::RandomState;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_stream::Stream;
use tonic::{Request, Response, Status, Streaming};

use super::{Closing, closed, gather::after_others};
use crate::engine::Engine;
use crate::wire::authorization_service_server::AuthorizationService;
use crate::wire::{
    AuthorizeBatchRequest, AuthorizeBatchResponse, AuthorizeRequest, AuthorizeResponse,
};

/// Calls that arrive together are judged in runs of this many, which share one audit write.
const RUN_CALLS: usize = 32;

/// How long one batch or stream keeps its thread before other clients get a turn.
const TURN: Duration = Duration::from_micros(500);

/// A slow call takes a thread of its own, so each workspace may only have a few being judged at once.
/// Workspaces are spread over a fixed number of queues, which bounds those threads too.
const QUEUES: usize = 64;
const AT_ONCE: usize = 6;

pub(super) struct Authorization {
    engine: Arc<Engine>,
    closing: Closing,
    queues: [Semaphore; QUEUES],
    hasher: RandomState,
}

impl Authorization {
    pub fn new(engine: Arc<Engine>, closing: Closing) -> Self {
        let queues = [const { Semaphore::const_new(AT_ONCE) }; QUEUES];
        Self { engine, closing, queues, hasher: RandomState::default() }
    }

    pub async fn answer(&self, request: &AuthorizeRequest) -> AuthorizeResponse {
        let turn = self.turn_of(request).await;
        let answer = self.engine.record(self.engine.judge(&request.as_call()));
        drop(turn);
        if answer.needs_write() {
            // Lets the other calls at hand add their records to the same write. `yield_now` would wake
            // them at odd times, and scatter their answers over three times as many packets.
            after_others(future::ready(()), || true).await;
        }
        answer.commit().into()
    }

    async fn turn_of(&self, request: &AuthorizeRequest) -> Option<SemaphorePermit<'_>> {
        let queue = self.queues.get(self.hasher.hash_one(&request.workspace) as usize % QUEUES)?;
        queue.acquire().await.ok()
    }
}

#[tonic::async_trait]
impl AuthorizationService for Authorization {
    async fn authorize(
        &self,
        request: Request<AuthorizeRequest>,
    ) -> Result<Response<AuthorizeResponse>, Status> {
        Ok(Response::new(self.answer(request.get_ref()).await))
    }

    async fn authorize_batch(
        &self,
        request: Request<AuthorizeBatchRequest>,
    ) -> Result<Response<AuthorizeBatchResponse>, Status> {
        let requests = request.into_inner().requests;
        let (mut responses, mut turn_started) =
            (Vec::with_capacity(requests.len()), Instant::now());
        for run in requests.chunks(RUN_CALLS) {
            if turn_started.elapsed() > TURN {
                tokio::task::yield_now().await;
                turn_started = Instant::now();
            }
            responses.extend(answer_all(&self.engine, run));
        }
        Ok(Response::new(AuthorizeBatchResponse { responses }))
    }

    type AuthorizeStreamStream = Answers;

    async fn authorize_stream(
        &self,
        request: Request<Streaming<AuthorizeRequest>>,
    ) -> Result<Response<Answers>, Status> {
        let mut closing = self.closing.clone();
        Ok(Response::new(Answers {
            engine: Arc::clone(&self.engine),
            requests: request.into_inner(),
            closed: Box::pin(async move { closed(&mut closing).await }),
            ready: Vec::new().into_iter(),
            end: None,
            busy_for: Duration::ZERO,
        }))
    }
}

fn answer_all(
    engine: &Engine,
    requests: &[AuthorizeRequest],
) -> impl Iterator<Item = AuthorizeResponse> {
    engine.authorize_all(requests.iter().map(AuthorizeRequest::as_call)).map(Into::into)
}

/// Reads calls only as fast as the client reads answers.
pub(super) struct Answers {
    engine: Arc<Engine>,
    requests: Streaming<AuthorizeRequest>,
    closed: Pin<Box<dyn Future<Output = ()> + Send>>,
    ready: std::vec::IntoIter<AuthorizeResponse>,
    /// Set once no more calls will be read, with the error to end on, if any.
    end: Option<Option<Status>>,
    busy_for: Duration,
}

impl Answers {
    /// Answers the calls that have arrived.
    fn poll_run(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if self.busy_for > TURN {
            self.busy_for = Duration::ZERO;
            // Polled once, this has the task woken after the others have had their turn.
            ready!(std::pin::pin!(tokio::task::yield_now()).poll(context));
        }
        let (mut run, mut bytes) = (Vec::new(), 0);
        while run.len() < RUN_CALLS
            && bytes < super::connection::STREAM_WINDOW as usize
            && self.end.is_none()
        {
            match Pin::new(&mut self.requests).poll_next(context) {
                Poll::Ready(Some(Ok(request))) => {
                    bytes += prost::Message::encoded_len(&request);
                    run.push(request);
                }
                Poll::Ready(end) => self.end = Some(end.and_then(Result::err)),
                Poll::Pending if !run.is_empty() => break,
                Poll::Pending => {
                    ready!(self.closed.as_mut().poll(context));
                    self.end = Some(Some(Status::unavailable("the server is shutting down")));
                }
            }
        }
        let started = Instant::now();
        self.ready = answer_all(&self.engine, &run).collect::<Vec<_>>().into_iter();
        self.busy_for += started.elapsed();
        Poll::Ready(())
    }
}

impl Stream for Answers {
    type Item = Result<AuthorizeResponse, Status>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        loop {
            if let Some(response) = self.ready.next() {
                return Poll::Ready(Some(Ok(response)));
            }
            if let Some(end) = &mut self.end {
                return Poll::Ready(end.take().map(Err));
            }
            ready!(self.poll_run(context));
        }
    }
}
