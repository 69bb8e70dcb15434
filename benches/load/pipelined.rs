//! Stream and batch load, through modegate's generated client.

use std::{iter, net::SocketAddr};

use modegate::wire::{
    AuthorizeBatchRequest, Verdict,
    authorization_service_client::AuthorizationServiceClient as Client,
};

use crate::{Call, Result, Script};

const BATCH_SIZE: usize = 100;
const BATCHES_IN_FLIGHT: usize = 8;

fn calls(script: &Script) -> impl Iterator<Item = &Call> {
    iter::from_fn(|| script.next()).map(|index| &script.calls[index])
}

pub async fn stream(script: &'static Script, address: SocketAddr) -> Result<()> {
    let mut client = Client::connect(format!("http://{address}")).await?;
    let requests: Box<dyn Iterator<Item = _> + Send> = Box::new(calls(script).map(Call::request));
    let mut responses = client.authorize_stream(tokio_stream::iter(requests)).await?.into_inner();
    let mut answered = 0;
    while let Some(response) = responses.message().await? {
        script.calls[answered % script.calls.len()].check(response.verdict() == Verdict::Allow)?;
        answered += 1;
    }
    all_answered(script.dealt(), answered)
}

pub async fn batch(script: &'static Script, address: SocketAddr) -> Result<()> {
    let client = Client::connect(format!("http://{address}")).await?;
    let mut senders = tokio::task::JoinSet::new();
    for mut client in iter::repeat_n(client, BATCHES_IN_FLIGHT) {
        senders.spawn(async move {
            loop {
                let batch: Vec<_> = calls(script).take(BATCH_SIZE).collect();
                if batch.is_empty() {
                    return Ok(());
                }
                let requests = batch.iter().map(|call| call.request()).collect();
                let responses = client
                    .authorize_batch(AuthorizeBatchRequest { requests })
                    .await?
                    .into_inner()
                    .responses;
                all_answered(batch.len(), responses.len())?;
                for (call, response) in batch.iter().zip(responses) {
                    call.check(response.verdict() == Verdict::Allow)?;
                }
            }
        });
    }
    senders.join_all().await.into_iter().collect()
}

fn all_answered(asked: usize, answered: usize) -> Result<()> {
    if asked == answered {
        Ok(())
    } else {
        Err(format!("{answered} answers to {asked} calls").into())
    }
}
