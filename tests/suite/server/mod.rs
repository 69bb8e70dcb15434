//! The sidecar, as an outside client meets it.

mod access;
mod audit;
mod freshness;
mod hostile_input;
mod lifecycle;
mod limits;
mod load;
mod log_faults;
mod report;
mod rpc;
mod run_flags;
mod slow;

use std::io::{Read, Write};

use modegate::wire::{AuthorizeRequest, authorization_service_client::AuthorizationServiceClient};
use serde_json::Value;
use tonic::transport::{Channel, Endpoint};

use crate::support::{Scratch, Sidecar, eventually};

type Stub = AuthorizationServiceClient<Channel>;

async fn channel(sidecar: &Sidecar) -> Channel {
    Endpoint::from_shared(sidecar.address.clone()).unwrap().connect().await.unwrap()
}

async fn stub(sidecar: &Sidecar) -> Stub {
    Stub::new(channel(sidecar).await).max_decoding_message_size(usize::MAX)
}

fn write(mode: &str, path: &str) -> AuthorizeRequest {
    AuthorizeRequest {
        mode: mode.into(),
        tool: "write_to_file".into(),
        path: path.into(),
        ..Default::default()
    }
}

/// A message as gRPC sends it.
fn framed(message: &impl prost::Message) -> Vec<u8> {
    let length = u32::try_from(message.encoded_len()).unwrap();
    [&[0], &length.to_be_bytes()[..], &message.encode_to_vec()].concat()
}

fn records(scratch: &Scratch, name: &str) -> Vec<Value> {
    scratch.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

/// What a count comes to once it is above zero and has stopped changing.
async fn settled(count: impl Fn() -> usize) -> usize {
    let mut last = 0;
    loop {
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        if std::mem::replace(&mut last, count()) == last && last > 0 {
            return last;
        }
    }
}

/// The TCP address that the server's log gives after `event`, for a listener on port 0.
fn logged_address(sidecar: &Sidecar, event: &str) -> String {
    let find = || {
        let log = sidecar.log();
        let addresses = log
            .lines()
            .filter_map(|line| line.split_once(&format!("{event} address="))?.1.split(' ').next());
        addresses.map(str::to_owned).find(|address| !address.starts_with("unix:"))
    };
    eventually(|| find().is_some());
    find().unwrap()
}

fn http_get(sidecar: &Sidecar, path: &str) -> String {
    let mut socket = std::net::TcpStream::connect(logged_address(sidecar, "probes")).unwrap();
    write!(socket, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    let mut response = String::new();
    socket.read_to_string(&mut response).unwrap();
    response
}
