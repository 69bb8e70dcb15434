//! The sidecar: listeners, the gRPC services, and the bounds on what clients may hold.

mod access;
mod authorization;
mod connection;
mod gather;
mod http;
mod listen;
mod metered;
mod modes;
mod peers;
mod routes;
mod unary;

use std::{io, sync::Arc, time::Duration};

use tokio::{
    signal::unix::{SignalKind, signal},
    sync::watch,
    task::JoinSet,
};
use tonic_health::{ServingStatus, server::HealthReporter};

pub use access::Access;

use self::{listen::Listener, peers::Peers, routes::Routes};
use crate::engine::Engine;
use crate::wire::Address;
use crate::workspace::blocking;

/// How long calls in flight may take to finish after SIGTERM.
const GRACE: Duration = Duration::from_secs(10);

const TICK: Duration = Duration::from_millis(250);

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

/// Serves until SIGTERM or SIGINT.
pub fn serve(engine: Engine, settings: Settings) -> Result<(), ServeError> {
    listen::raise_descriptor_limit();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(settings.threads)
        .enable_all()
        .build()?;
    let engine = Arc::new(engine);
    let served = runtime.block_on(run(Arc::clone(&engine), settings));
    runtime.shutdown_timeout(Duration::from_secs(1));
    engine.audit().inspect(|audit| audit.sync());
    served
}

async fn run(engine: Arc<Engine>, settings: Settings) -> Result<(), ServeError> {
    // Before any socket exists, so that a signal sent to a listening server is always handled.
    let [terminate, interrupt, hangup] =
        [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()].map(signal);
    let (mut terminate, mut interrupt, mut hangup) = (terminate?, interrupt?, hangup?);
    // Unhandled, a log that reaches the file size limit would kill the server instead of failing a write.
    let _too_large = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;

    let (close, closing) = watch::channel(false);
    let health = HealthReporter::new();
    report(&health, ServingStatus::Serving).await;
    let routes = Arc::new(Routes::new(&engine, &health, &closing, settings.access.clone())?);
    let peers = Arc::new(Peers::new(
        settings.max_connections.min(listen::descriptors_for_connections()),
        settings.max_buffered_bytes,
    ));
    let listeners = settings
        .listen
        .iter()
        .map(|address| Listener::bind(address, &settings))
        .collect::<Result<Vec<_>, _>>()?;
    if let Some(address) = &settings.http {
        tokio::spawn(http::serve(http::bind(address).await?, Arc::clone(&engine), closing.clone()));
    }
    let accept = |listener| {
        connection::accept(listener, Arc::clone(&routes), Arc::clone(&peers), closing.clone())
    };
    let accepting: JoinSet<_> = listeners.into_iter().map(accept).collect();
    let housekeeping =
        tokio::spawn(keep_house(Arc::clone(&engine), Arc::clone(&peers), health.clone()));

    loop {
        tokio::select! {
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            _ = hangup.recv() => if let Some(Err(fault)) = engine.audit().map(|audit| audit.reopen()) {
                tracing::error!(%fault, "still writing to the old file");
            },
        }
    }
    tracing::info!("finishing the calls in flight");
    housekeeping.abort();
    report(&health, ServingStatus::NotServing).await;
    close.send_replace(true);
    if tokio::time::timeout(GRACE, accepting.join_all()).await.is_err() {
        tracing::warn!("some calls did not finish in time");
    }
    Ok(())
}

async fn keep_house(engine: Arc<Engine>, peers: Arc<Peers>, health: HealthReporter) {
    let mut was_well = true;
    for tick in 0_u64.. {
        tokio::time::sleep(TICK).await;
        peers.set_time(tick / 4 + 1);
        if tick % 4 == 3 {
            blocking(|| engine.tidy());
        }
        let is_well = engine.audit().is_none_or(|audit| audit.fault().is_none());
        if is_well != std::mem::replace(&mut was_well, is_well) {
            report(
                &health,
                if is_well { ServingStatus::Serving } else { ServingStatus::NotServing },
            )
            .await;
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
