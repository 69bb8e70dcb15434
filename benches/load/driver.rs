//! The native half of the load benchmarks: load for every server compared, and the floor.
//! Prints one JSON object, and fails on any error or unexpected verdict.

mod empty;
mod pipelined;
mod protocol;
mod transport;
mod unary;

use std::{
    fs,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    process,
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, Instant},
};

use clap::{Args, Parser};
use modegate::wire::AuthorizeRequest;
use serde::Deserialize;
use serde_json::json;

use crate::protocol::Protocol;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
enum Command {
    /// Serve a handler that allows every call without looking at it.
    Empty { port: u16 },
    /// Keep the server saturated with unary calls.
    Saturate(Load),
    /// Make 2,000 unary calls a second, and report their latency.
    Pace(Load),
    /// Send the calls down one stream.
    Stream(Load),
    /// Send the calls in batches.
    Batch(Load),
}

#[derive(Args)]
struct Load {
    protocol: Protocol,
    /// A port on the loopback address.
    port: u16,
    /// A JSON array of calls, each with its expected verdict.
    #[arg(long)]
    calls: PathBuf,
    #[arg(long)]
    seconds: f64,
    /// Give each call a file name that no call has had before.
    #[arg(long)]
    unseen: bool,
}

#[derive(Clone, Debug, Deserialize)]
struct Call {
    mode: String,
    tool: String,
    path: String,
    allowed: bool,
}

impl Call {
    fn request(&self) -> AuthorizeRequest {
        let Self { mode, tool, path, .. } = self.clone();
        AuthorizeRequest { mode, tool, path, ..Default::default() }
    }

    fn check(&self, allowed: bool) -> Result<()> {
        if allowed == self.allowed {
            Ok(())
        } else {
            Err(format!("wrong verdict for {self:?}").into())
        }
    }
}

/// Deals out calls in a cycle, until the time is up.
struct Script {
    calls: Vec<Call>,
    dealt: AtomicUsize,
    start: Instant,
    length: Duration,
    /// Makes the unseen names of this run differ from those of others.
    unseen_prefix: Option<u32>,
}

impl Script {
    fn read(load: &Load) -> Result<Self> {
        let calls: Vec<Call> = serde_json::from_slice(&fs::read(&load.calls)?)?;
        if calls.is_empty() {
            return Err("there are no calls".into());
        }
        let length = Duration::try_from_secs_f64(load.seconds)?;
        let unseen_prefix = load.unseen.then(process::id);
        Ok(Self { calls, dealt: AtomicUsize::new(0), start: Instant::now(), length, unseen_prefix })
    }

    fn dealt(&self) -> usize {
        self.dealt.load(Ordering::Relaxed)
    }

    /// The number of the next call.
    fn next(&self) -> Option<usize> {
        (self.start.elapsed() < self.length).then(|| self.dealt.fetch_add(1, Ordering::Relaxed))
    }

    fn call(&self, number: usize) -> &Call {
        &self.calls[number % self.calls.len()]
    }

    /// No pattern in the workload looks at the start of a file's name, so the verdict stays.
    fn unseen_path(&self, number: usize) -> Option<String> {
        let prefix = self.unseen_prefix?;
        let (folder, name) = self.call(number).path.rsplit_once('/')?;
        Some(format!("{folder}/{prefix}-{number}-{name}"))
    }
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

fn main() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let command = Command::parse();
    let load = match &command {
        Command::Empty { port } => return runtime.block_on(empty::serve(loopback(*port))),
        Command::Saturate(load)
        | Command::Pace(load)
        | Command::Stream(load)
        | Command::Batch(load) => load,
    };
    let script = &*Box::leak(Box::new(Script::read(load)?));
    let protocol = load.protocol;
    let to = loopback(load.port);
    let mut p99 = None;
    match command {
        Command::Empty { .. } => {}
        Command::Saturate(_) => unary::saturate(script, protocol, to)?,
        Command::Pace(_) => p99 = Some(unary::pace(script, protocol, to)?.as_secs_f64()),
        Command::Stream(_) => runtime.block_on(pipelined::stream(script, protocol, to))?,
        Command::Batch(_) => runtime.block_on(pipelined::batch(script, protocol, to))?,
    }
    let seconds = script.start.elapsed().as_secs_f64();
    println!("{}", json!({"calls": script.dealt(), "seconds": seconds, "p99": p99}));
    Ok(())
}
