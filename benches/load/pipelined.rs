//! Stream and batch load, through tonic's client.
//!
//! The messages here have only the fields that are used. With the generated ones, the client would
//! spend more on each call than the server does.

use std::{iter, net::SocketAddr};

use bytes::Bytes;
use hyper::http::uri::PathAndQuery;
use prost::Message;
use tonic::{client::Grpc, transport::Channel};
use tonic_prost::ProstCodec;

use crate::{Result, Script, protocol::Protocol};

const BATCH_SIZE: usize = 100;
const BATCHES_IN_FLIGHT: usize = 8;

const STREAM: &str = "/modegate.v1.AuthorizationService/AuthorizeStream";
const BATCH: &str = "/modegate.v1.AuthorizationService/AuthorizeBatch";

#[derive(Message)]
struct Request {
    #[prost(bytes = "bytes", tag = 1)]
    mode: Bytes,
    #[prost(bytes = "bytes", tag = 2)]
    tool: Bytes,
    #[prost(bytes = "bytes", tag = 3)]
    path: Bytes,
}

#[derive(Message)]
pub struct Response {
    #[prost(int32, tag = 1)]
    pub verdict: i32,
}

#[derive(Message)]
struct Requests {
    #[prost(message, repeated, tag = 1)]
    requests: Vec<Request>,
}

#[derive(Message)]
struct Responses {
    #[prost(message, repeated, tag = 1)]
    responses: Vec<Response>,
}

fn request(script: &'static Script, number: usize) -> Request {
    let call = script.call(number);
    Request {
        mode: call.mode.as_str().into(),
        tool: call.tool.as_str().into(),
        path: script.unseen_path(number).map_or(call.path.as_str().into(), Bytes::from),
    }
}

async fn connect(address: SocketAddr) -> Result<Grpc<Channel>> {
    Ok(Grpc::new(Channel::from_shared(format!("http://{address}"))?.connect().await?))
}

pub async fn stream(script: &'static Script, protocol: Protocol, to: SocketAddr) -> Result<()> {
    let mut client = connect(to).await?;
    client.ready().await?;
    let requests: Box<dyn Iterator<Item = _> + Send> =
        Box::new(iter::from_fn(|| Some(request(script, script.next()?))));
    let requests = tonic::Request::new(tokio_stream::iter(requests));
    let codec = ProstCodec::<Request, Response>::default();
    let mut responses =
        client.streaming(requests, PathAndQuery::from_static(STREAM), codec).await?.into_inner();
    let mut answered = 0;
    while let Some(response) = responses.message().await? {
        protocol.check_verdict(script.call(answered), response.verdict)?;
        answered += 1;
    }
    all_answered(script.dealt(), answered)
}

pub async fn batch(script: &'static Script, protocol: Protocol, to: SocketAddr) -> Result<()> {
    let mut senders = tokio::task::JoinSet::new();
    for client in iter::repeat_n(connect(to).await?, BATCHES_IN_FLIGHT) {
        senders.spawn(send_batches(script, protocol, client));
    }
    senders.join_all().await.into_iter().collect()
}

async fn send_batches(
    script: &'static Script,
    protocol: Protocol,
    mut client: Grpc<Channel>,
) -> Result<()> {
    loop {
        let numbers: Vec<_> = iter::from_fn(|| script.next()).take(BATCH_SIZE).collect();
        if numbers.is_empty() {
            return Ok(());
        }
        let requests = numbers.iter().map(|number| request(script, *number)).collect();
        let batch = tonic::Request::new(Requests { requests });
        let codec = ProstCodec::<Requests, Responses>::default();
        client.ready().await?;
        let answered = client.unary(batch, PathAndQuery::from_static(BATCH), codec).await?;
        let responses = answered.into_inner().responses;
        all_answered(numbers.len(), responses.len())?;
        for (number, response) in numbers.into_iter().zip(responses) {
            protocol.check_verdict(script.call(number), response.verdict)?;
        }
    }
}

fn all_answered(asked: usize, answered: usize) -> Result<()> {
    if asked == answered {
        Ok(())
    } else {
        Err(format!("{answered} answers to {asked} calls").into())
    }
}
