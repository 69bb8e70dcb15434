//! `AuthorizationService`.

use std::{
    collections::VecDeque,
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll, ready},
    time::{Duration, Instant},
};

use tokio::task::yield_now;
use tokio_stream::Stream;
use tonic::{Request, Response, Status, Streaming};

use super::decider::{Decider, RUN_CALLS};
use super::{Closing, closed, connection::STREAM_WINDOW};
use crate::wire::authorization_service_server::AuthorizationService;
use crate::wire::{
    AuthorizeBatchRequest, AuthorizeBatchResponse, AuthorizeRequest, AuthorizeResponse,
};

/// How long one batch or stream keeps its thread before other clients get a turn.
const TURN: Duration = Duration::from_micros(500);

type Boxed<T> = Pin<Box<dyn Future<Output = T> + Send>>;

pub(super) struct Authorization {
    pub decider: Arc<Decider>,
    pub closing: Closing,
}

#[tonic::async_trait]
impl AuthorizationService for Authorization {
    async fn authorize(
        &self,
        request: Request<AuthorizeRequest>,
    ) -> Result<Response<AuthorizeResponse>, Status> {
        let Some(answer) = self.decider.quickly(request.get_ref()) else {
            // Boxed, since every call would otherwise allocate and move this larger future.
            let slow = Box::pin(Arc::clone(&self.decider).slowly(request.into_inner()));
            return slow.await.map(Response::new);
        };
        if answer.needs_write() {
            // Lets the other calls at hand add their records to the same write.
            yield_now().await;
        }
        Ok(Response::new(answer.commit().into()))
    }

    async fn authorize_batch(
        &self,
        request: Request<AuthorizeBatchRequest>,
    ) -> Result<Response<AuthorizeBatchResponse>, Status> {
        let mut requests = VecDeque::from(request.into_inner().requests);
        let mut responses = Vec::with_capacity(requests.len());
        let mut turn_started = Instant::now();
        while !requests.is_empty() {
            if turn_started.elapsed() > TURN {
                yield_now().await;
                turn_started = Instant::now();
            }
            if let Some(slow) = self.decider.answer_run(&mut requests, &mut responses) {
                responses.push(Arc::clone(&self.decider).slowly(slow).await?);
            }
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
            decider: Arc::clone(&self.decider),
            incoming: request.into_inner(),
            closed: Box::pin(async move { closed(&mut closing).await }),
            ready: VecDeque::new(),
            slow: None,
            unjudged: VecDeque::new(),
            end: None,
            busy_for: Duration::ZERO,
        }))
    }
}

/// Reads calls only as fast as the client reads answers. Those of `ready` are sent first, then that
/// of `slow`, then those of `unjudged`.
pub(super) struct Answers {
    decider: Arc<Decider>,
    incoming: Streaming<AuthorizeRequest>,
    closed: Boxed<()>,
    ready: VecDeque<AuthorizeResponse>,
    slow: Option<Boxed<Result<AuthorizeResponse, Status>>>,
    unjudged: VecDeque<AuthorizeRequest>,
    /// Set once no more calls will be read, with the error to end on, if any.
    end: Option<Option<Status>>,
    busy_for: Duration,
}

impl Answers {
    /// Reads a run of the calls that have arrived.
    fn poll_calls(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let mut bytes = 0;
        while self.unjudged.len() < RUN_CALLS && bytes < STREAM_WINDOW && self.end.is_none() {
            match Pin::new(&mut self.incoming).poll_next(context) {
                Poll::Ready(Some(Ok(request))) => {
                    bytes += prost::Message::encoded_len(&request);
                    self.unjudged.push_back(request);
                }
                Poll::Ready(end) => self.end = Some(end.and_then(Result::err)),
                Poll::Pending if !self.unjudged.is_empty() => break,
                Poll::Pending => {
                    ready!(self.closed.as_mut().poll(context));
                    self.end = Some(Some(Status::unavailable("the server is shutting down")));
                }
            }
        }
        Poll::Ready(())
    }

    fn poll_run(&mut self, context: &mut Context<'_>) -> Poll<()> {
        if self.busy_for > TURN {
            self.busy_for = Duration::ZERO;
            // Polled once, this has the task woken after the others have had their turn.
            ready!(pin!(yield_now()).poll(context));
        }
        let started = Instant::now();
        if let Some(slow) = self.decider.answer_run(&mut self.unjudged, &mut self.ready) {
            self.slow = Some(Box::pin(Arc::clone(&self.decider).slowly(slow)));
        }
        self.busy_for += started.elapsed();
        Poll::Ready(())
    }
}

impl Stream for Answers {
    type Item = Result<AuthorizeResponse, Status>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        loop {
            if let Some(response) = self.ready.pop_front() {
                return Poll::Ready(Some(Ok(response)));
            } else if let Some(slow) = &mut self.slow {
                let response = ready!(slow.as_mut().poll(context));
                self.slow = None;
                return Poll::Ready(Some(response));
            } else if !self.unjudged.is_empty() {
                ready!(self.poll_run(context));
            } else if let Some(end) = &mut self.end {
                return Poll::Ready(end.take().map(Err));
            } else {
                ready!(self.poll_calls(context));
            }
        }
    }
}
