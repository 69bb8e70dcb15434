//! prost's codec, with a check that a small message cannot decode into a huge one.

use std::{any::TypeId, marker::PhantomData};

use bytes::Buf;
use prost::{
    Message,
    encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field},
};
use tonic::{
    Status,
    codec::{self, BufferSettings, DecodeBuf},
};
use tonic_prost::ProstEncoder;

use super::{AuthorizeBatchRequest, AuthorizeRequest};
use crate::call::MAX_WITHIN;

pub const MAX_BATCH_CALLS: usize = 10_000;

/// Two bytes can stand for a whole call, so a message above this size is counted before it is decoded.
const UNCOUNTED_BYTES: usize = 2 * MAX_BATCH_CALLS;

const REQUESTS_FIELD: u32 = 1;

/// The lists in a call, by field number. Each may be as long as `within`.
const LISTS: [(u32, &str); 2] = [(8, "modes in `within`"), (15, "readings")];

/// Calls and answers are short, and tonic's default would allocate 8 KiB for each.
fn buffers() -> BufferSettings {
    BufferSettings::new(512, 32 << 10)
}

pub struct Codec<Out, In>(PhantomData<(Out, In)>);

pub struct Decoder<In>(PhantomData<In>);

impl<Out, In> Default for Codec<Out, In> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Out: Message + 'static, In: Message + Default + 'static> codec::Codec for Codec<Out, In> {
    type Encode = Out;
    type Decode = In;
    type Encoder = ProstEncoder<Out>;
    type Decoder = Decoder<In>;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::new(buffers())
    }

    fn decoder(&mut self) -> Self::Decoder {
        Decoder(PhantomData)
    }
}

impl<In: Message + Default + 'static> codec::Decoder for Decoder<In> {
    type Item = In;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<In>, Status> {
        let message = decode(buffer.chunk());
        buffer.advance(buffer.remaining());
        message.map(Some)
    }

    fn buffer_settings(&self) -> BufferSettings {
        buffers()
    }
}

fn decode<M: Message + Default + 'static>(bytes: &[u8]) -> Result<M, Status> {
    if bytes.len() > UNCOUNTED_BYTES {
        check_counts(TypeId::of::<M>(), bytes)?;
    }
    M::decode(bytes).map_err(|cause| Status::invalid_argument(cause.to_string()))
}

fn check_counts(kind: TypeId, message: &[u8]) -> Result<(), Status> {
    let past = |what, limit| Status::out_of_range(format!("past the limit of {limit} {what}"));
    let check_call = |call| {
        let is_long = |(field, _): &(u32, _)| repeated(call, *field).nth(MAX_WITHIN).is_some();
        LISTS.into_iter().find(is_long).map_or(Ok(()), |(_, what)| Err(past(what, MAX_WITHIN)))
    };
    if kind == TypeId::of::<AuthorizeRequest>() {
        check_call(message)
    } else if kind != TypeId::of::<AuthorizeBatchRequest>() {
        Ok(())
    } else if repeated(message, REQUESTS_FIELD).nth(MAX_BATCH_CALLS).is_some() {
        Err(past("calls in a batch", MAX_BATCH_CALLS))
    } else {
        repeated(message, REQUESTS_FIELD).try_for_each(check_call)
    }
}

/// The encoded items of a repeated field, as far as the message is well formed.
fn repeated(mut message: &[u8], wanted: u32) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        while !message.is_empty() {
            let (field, kind) = decode_key(&mut message).ok()?;
            if field == wanted && kind == WireType::LengthDelimited {
                let len = decode_varint(&mut message).ok()?.try_into().ok()?;
                return message.split_off(..len);
            }
            skip_field(kind, field, &mut message, DecodeContext::default()).ok()?;
        }
        None
    })
}
