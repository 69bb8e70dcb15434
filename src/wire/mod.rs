//! The gRPC contract. Its types are converted here and go no further in.

mod address;
mod codec;
mod convert;

#[allow(clippy::all, clippy::restriction)]
mod generated {
    tonic::include_proto!("modegate.v1");
}

pub use address::Address;
pub use codec::{Codec, MAX_BATCH_CALLS};
pub use generated::*;

/// The contract's own description, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
