//! The native half of the load benchmarks: load for every server compared, and the two floors.
//! Prints one JSON object, and fails on any error or unexpected verdict.

mod empty;
mod pipelined;
mod protocol;
mod transport;
mod unary;

use std::{
    fs,
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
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
    /// Open and close each call's file, refusing links.
    Openat2(Load),
    /// Keep the server saturated with unary calls.
    Saturate(Target),
    /// Make 2,000 unary calls a second, and report their latency.
    Pace(Target),
    /// Send the calls down one stream.
    Stream(Target),
    /// Send the calls in batches.
    Batch(Target),
}

#[derive(Args)]
struct Load {
    /// A JSON array of calls, each with its expected verdict.
    #[arg(long)]
    calls: PathBuf,
    #[arg(long)]
    workspace: PathBuf,
    #[arg(long)]
    seconds: f64,
}

#[derive(Args)]
struct Target {
    protocol: Protocol,
    /// A port on the loopback address.
    port: u16,
    #[command(flatten)]
    load: Load,
}

#[derive(Debug, Deserialize)]
struct Call {
    mode: String,
    tool: String,
    path: String,
    allowed: bool,
}

impl Call {
    fn request(&self) -> AuthorizeRequest {
        let (mode, tool, path) = (self.mode.clone(), self.tool.clone(), self.path.clone());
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

/// Deals out calls in a cycle, until the time is up and each has been made at least once.
struct Script {
    calls: Vec<Call>,
    dealt: AtomicUsize,
    start: Instant,
    length: Duration,
}

impl Script {
    fn read(load: &Load) -> Result<Self> {
        let calls: Vec<Call> = serde_json::from_slice(&fs::read(&load.calls)?)?;
        if calls.is_empty() {
            return Err("there are no calls".into());
        }
        let length = Duration::try_from_secs_f64(load.seconds)?;
        Ok(Self { calls, dealt: AtomicUsize::new(0), start: Instant::now(), length })
    }

    fn dealt(&self) -> usize {
        self.dealt.load(Ordering::Relaxed)
    }

    /// The index of the next call.
    fn next(&self) -> Option<usize> {
        let goes_on = self.dealt() < self.calls.len() || self.start.elapsed() < self.length;
        goes_on.then(|| self.dealt.fetch_add(1, Ordering::Relaxed) % self.calls.len())
    }
}

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

#[cfg(target_os = "linux")]
fn open_each(script: &Script, workspace: &Path) -> Result<()> {
    use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};

    let root = fs::File::open(workspace)?;
    while let Some(index) = script.next() {
        openat2(
            &root,
            &script.calls[index].path,
            OFlags::PATH,
            Mode::empty(),
            ResolveFlags::NO_SYMLINKS,
        )?;
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn open_each(_: &Script, _: &Path) -> Result<()> {
    Err("openat2 needs Linux".into())
}

fn main() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let command = Command::parse();
    let script = &*Box::leak(Box::new(match &command {
        Command::Empty { port } => return runtime.block_on(empty::serve(loopback(*port))),
        Command::Openat2(load) => Script::read(load)?,
        Command::Saturate(to) | Command::Pace(to) | Command::Stream(to) | Command::Batch(to) => {
            Script::read(&to.load)?
        }
    }));
    let mut p99 = None;
    match command {
        Command::Empty { .. } => {}
        Command::Openat2(load) => open_each(script, &load.workspace)?,
        Command::Saturate(to) => unary::saturate(script, to.protocol, loopback(to.port))?,
        Command::Pace(to) => {
            p99 = Some(unary::pace(script, to.protocol, loopback(to.port))?.as_secs_f64())
        }
        Command::Stream(to) => runtime.block_on(pipelined::stream(script, loopback(to.port)))?,
        Command::Batch(to) => runtime.block_on(pipelined::batch(script, loopback(to.port)))?,
    }
    println!(
        "{}",
        json!({"calls": script.dealt(), "seconds": script.start.elapsed().as_secs_f64(), "p99": p99})
    );
    Ok(())
}
