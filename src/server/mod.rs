//! The sidecar: listeners, the gRPC services, and the bounds on what clients may hold.

mod access;
mod authorization;
mod connection;
mod decider;
mod http;
mod lane;
mod listen;
mod metered;
mod metrics;
mod modes;
mod peers;
mod routes;
mod threads;
mod unvectored;

use std::{io, sync::Arc, thread, time::Duration};

use tokio::{
    signal::unix::{SignalKind, signal},
    sync::{oneshot, watch},
    task::{JoinSet, spawn_blocking},
};
use tonic_health::{ServingStatus, server::HealthReporter};

pub use access::Access;

use self::{connection::Acceptor, decider::Decider, listen::Listener, metrics::Metrics};
use self::{peers::Peers, routes::Routes, threads::Threads};
use crate::engine::{Engine, audit::AuditLog};
use crate::wire::Address;

/// How long calls in flight may take to finish after SIGTERM.
const GRACE: Duration = Duration::from_secs(10);

const TICK: Duration = Duration::from_secs(1);

pub struct Settings {
    pub listen: Vec<Address>,
    /// The permission bits of Unix sockets.
    pub socket_mode: u32,
    /// Where metrics and probes are served, as `HOST:PORT`.
    pub http: Option<String>,
    pub access: Access,
    pub threads: usize,
    pub max_connections: usize,
    pub max_buffered_bytes: usize,
    pub until_stdin_closes: bool,
    /// The policy and audit flags as `modegate run` takes them, if they can be written as text.
    pub run_flags: Option<Vec<String>>,
}

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot listen on {0}: {1}")]
    Listen(Address, io::Error),
    #[error(
        "{0} is not loopback, so it needs --tls-cert, --tls-key and a token (--token-file or MODEGATE_TOKEN)"
    )]
    Exposed(Address),
    #[error(transparent)]
    Reflection(#[from] tonic_reflection::server::Error),
    #[error("cannot start: {0}")]
    Start(#[from] io::Error),
}

/// Turns true once, when the server starts to shut down.
type Closing = watch::Receiver<bool>;

/// Serves until SIGTERM or SIGINT. This thread takes signals, connections and probes, and judges
/// no call, so that nothing that holds up calls can hold up those.
pub fn serve(engine: Engine, settings: Settings) -> Result<(), ServeError> {
    listen::raise_descriptor_limit();
    let decider = Arc::new(Decider::new(engine, settings.http.as_ref().map(|_| Metrics::new())));
    let runtime = threads::event_loop()?;
    let served = runtime.block_on(run(&decider, settings));
    runtime.shutdown_background();
    decider.engine.audit().inspect(|audit| audit.sync());
    served
}

async fn run(decider: &Arc<Decider>, settings: Settings) -> Result<(), ServeError> {
    // Before any socket exists, so that a signal sent to a listening server is always handled.
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let hangup = signal(SignalKind::hangup())?;
    // Unhandled, this would kill the server when its log reached the limit on a file's size.
    let _too_large = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;

    let (close, closing) = watch::channel(false);
    let health = HealthReporter::new();
    report(&health, ServingStatus::Serving).await;
    let max_connections = settings.max_connections.min(listen::descriptors_for_connections());
    let peers = Arc::new(Peers::new(max_connections, settings.max_buffered_bytes));
    let acceptor = Arc::new(Acceptor {
        routes: Routes::new(decider, &health, &closing, &settings)?,
        threads: Threads::start(settings.threads)?,
        peers: Arc::clone(&peers),
        closing: closing.clone(),
    });
    let listeners = settings.listen.iter().map(|address| Listener::bind(address, &settings));
    let listeners = listeners.collect::<Result<Vec<_>, _>>()?;
    if let Some(address) = &settings.http {
        tokio::spawn(http::serve(http::bind(address).await?, Arc::clone(decider), closing));
    }
    let accept = |listener| Arc::clone(&acceptor).accept_all(listener);
    let accepting: JoinSet<_> = listeners.into_iter().map(accept).collect();

    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        () = stdin_closed(), if settings.until_stdin_closes => {}
        () = keep_house(decider, &peers, &health, hangup) => {}
    }
    report(&health, ServingStatus::NotServing).await;
    close.send_replace(true);
    tracing::info!("finishing the calls in flight");
    if tokio::time::timeout(GRACE, accepting.join_all()).await.is_err() {
        tracing::warn!("some calls did not finish in time");
    }
    Ok(())
}

/// A pipe closes however its holder ends, even by `kill -9`.
async fn stdin_closed() {
    let (sender, closed) = oneshot::channel();
    thread::spawn(|| sender.send(io::copy(&mut io::stdin(), &mut io::sink())));
    closed.await.ok();
}

/// Runs for ever. SIGHUP, which log rotation sends, starts a round at once.
async fn keep_house(
    decider: &Arc<Decider>,
    peers: &Peers,
    health: &HealthReporter,
    mut hangup: tokio::signal::unix::Signal,
) {
    let started = tokio::time::Instant::now();
    let mut tidying = Chore::default();
    let mut checking = Chore::default();
    let mut was_well = true;
    loop {
        tokio::time::timeout(TICK, hangup.recv()).await.ok();
        peers.set_time(started.elapsed().as_secs() + 1);
        tidying.start(decider, Engine::tidy);
        checking.start(decider, |engine| engine.audit().into_iter().for_each(AuditLog::check));
        let is_well = decider.engine.audit().is_none_or(|audit| audit.fault().is_none());
        if is_well != was_well {
            let status = if is_well { ServingStatus::Serving } else { ServingStatus::NotServing };
            report(health, status).await;
            was_well = is_well;
        }
    }
}

/// Repeated work that may hang on a disk, and then holds one thread and nothing else.
#[derive(Default)]
struct Chore(Option<tokio::task::JoinHandle<()>>);

impl Chore {
    fn start(&mut self, decider: &Arc<Decider>, work: fn(&Engine)) {
        if self.0.as_ref().is_none_or(|last| last.is_finished()) {
            let decider = Arc::clone(decider);
            self.0 = Some(spawn_blocking(move || work(&decider.engine)));
        }
    }
}

async fn report(health: &HealthReporter, status: ServingStatus) {
    for service in routes::SERVICES {
        health.set_service_status(service, status).await;
    }
}

async fn closed(closing: &mut Closing) {
    closing.wait_for(|is_closing| *is_closing).await.ok();
}
