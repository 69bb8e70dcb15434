//! HTTP bodies that charge their connection for the messages in them.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use hyper::body::{Body, Frame, Incoming};
use tonic::Status;

use super::peers::Charge;
use crate::call::MAX_REQUEST_BYTES;

/// A gRPC message starts with a flag byte and a 32-bit length.
const PREFIX_BYTES: usize = 5;

/// Smaller answers are covered by a call's base charge.
const LARGE_ANSWER_BYTES: usize = 4 << 10;

type Polled = Poll<Option<Result<Frame<Bytes>, Status>>>;

/// Charges for each message when its length is announced, before tonic makes room for it.
pub(super) struct MeteredRequest {
    body: Incoming,
    charge: Arc<Charge>,
    prefix_seen: usize,
    /// The length so far while in a prefix, and then how much of the message is still to come.
    remaining: u32,
}

impl MeteredRequest {
    pub fn new(body: Incoming, charge: Arc<Charge>) -> Self {
        Self { body, charge, prefix_seen: 0, remaining: 0 }
    }

    fn meter(&mut self, mut data: &[u8]) -> Result<(), Status> {
        loop {
            while self.prefix_seen < PREFIX_BYTES {
                let Some(&byte) = data.split_off_first() else { return Ok(()) };
                // The flag byte is shifted out by the four that follow it.
                self.remaining = self.remaining << 8 | u32::from(byte);
                self.prefix_seen += 1;
                if self.prefix_seen == PREFIX_BYTES {
                    self.announce(self.remaining as usize)?;
                }
            }
            if data.split_off(..self.remaining as usize).is_none() {
                self.remaining -= data.len() as u32;
                return Ok(());
            }
            self.prefix_seen = 0;
        }
    }

    fn announce(&self, bytes: usize) -> Result<(), Status> {
        if bytes > MAX_REQUEST_BYTES {
            return Err(Status::out_of_range(format!(
                "past the limit of {} MiB in a request",
                MAX_REQUEST_BYTES >> 20
            )));
        }
        self.charge.cover(bytes)
    }
}

impl Body for MeteredRequest {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        Poll::Ready(frame.map(|frame| {
            let frame = frame.map_err(|cause| Status::from_error(cause.into()))?;
            frame.data_ref().map_or(Ok(()), |data| self.meter(data)).map(|()| frame)
        }))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}

/// Keeps the call's charge until the client has read the answer.
pub(super) struct MeteredResponse {
    pub body: tonic::body::Body,
    pub charge: Option<Arc<Charge>>,
}

struct Unsent(Bytes, #[expect(dead_code, reason = "held for its drop")] Arc<Charge>);

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Body for MeteredResponse {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Polled {
        let mut frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        let data = frame.as_mut().and_then(|frame| frame.as_mut().ok()?.data_mut());
        if let Some((data, charge)) =
            data.filter(|data| data.len() > LARGE_ANSWER_BYTES).zip(self.charge.as_ref())
        {
            charge.cover(data.len())?;
            *data = Bytes::from_owner(Unsent(std::mem::take(data), Arc::clone(charge)));
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
