//! gRPC's framing for one message each way. tonic's general path costs as much as the decision does, so
//! `Authorize` takes this one.

use std::{
    convert::Infallible,
    future::poll_fn,
    pin::Pin,
    task::{Context, Poll},
};

use bytes::{BufMut, Bytes, BytesMut};
use hyper::{
    HeaderMap, Response,
    body::{Body, Frame},
    header::{CONTENT_TYPE, HeaderValue},
};
use prost::Message;
use tonic::{Status, metadata::GRPC_CONTENT_TYPE};

use super::metered::{MeteredRequest, PREFIX_BYTES};
use crate::wire;

/// The one message of a request. `body` has checked its length against the limit.
pub(super) async fn read<M: Message + Default + 'static>(
    body: &mut MeteredRequest,
) -> Result<M, Status> {
    let mut received = BytesMut::new();
    while let Some(frame) = poll_fn(|context| Pin::new(&mut *body).poll_frame(context)).await {
        received.extend_from_slice(frame?.data_ref().map_or(&[], |data| data));
        if let Some((_, length, rest)) = split(&received) {
            let missing = length.checked_sub(rest.len());
            received
                .reserve(missing.ok_or_else(|| Status::internal("a unary call has one message"))?);
        }
    }
    match split(&received).filter(|(_, length, rest)| rest.len() == *length) {
        Some((0, _, message)) => wire::decode(message),
        Some(_) => Err(Status::unimplemented("messages may not be compressed")),
        None => Err(Status::internal("the request's message is missing or cut short")),
    }
}

/// The flag and the length that a message starts with, and what follows them.
fn split(bytes: &[u8]) -> Option<(u8, usize, &[u8])> {
    let (&[flag, ref length @ ..], rest) = bytes.split_first_chunk::<PREFIX_BYTES>()?;
    Some((flag, u32::from_be_bytes(*length) as usize, rest))
}

pub(super) fn respond(message: &impl Message) -> Response<tonic::body::Body> {
    let length = message.encoded_len();
    let mut bytes = Vec::with_capacity(PREFIX_BYTES + length);
    bytes.put_u8(0);
    bytes.put_u32(length as u32);
    message.encode_raw(&mut bytes);
    let mut response = Response::new(tonic::body::Body::new(Reply::Message(bytes.into())));
    response.headers_mut().insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
    response
}

/// What is to be sent next.
enum Reply {
    Message(Bytes),
    Status,
    Nothing,
}

impl Body for Reply {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let frame = match std::mem::replace(&mut *self, Self::Nothing) {
            Self::Message(message) => {
                *self = Self::Status;
                Frame::data(message)
            }
            Self::Status => {
                let mut trailers = HeaderMap::new();
                trailers.insert(Status::GRPC_STATUS, HeaderValue::from_static("0"));
                Frame::trailers(trailers)
            }
            Self::Nothing => return Poll::Ready(None),
        };
        Poll::Ready(Some(Ok(frame)))
    }
}
