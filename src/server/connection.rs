//! Accepts connections and runs HTTP/2 on each.

use std::{convert::Infallible, io, sync::Arc, time::Duration};

use hyper::{server::conn::http2, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    task::JoinSet,
    time::{Instant, sleep, timeout},
};

use super::gather::{Unvectored, after_others};
use super::{Closing, closed, listen::Listener, peers::Peer, peers::Peers, routes::Routes};

const MAX_STREAMS: u32 = 256;

/// How much of one stream may wait in each direction.
pub(super) const STREAM_WINDOW: u32 = 64 << 10;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// Finds clients that vanished without closing.
const PING_EVERY: Duration = Duration::from_secs(120);

/// At shutdown, how long a client with no call in flight has to read what it was sent and hang up.
const LINGER: Duration = Duration::from_secs(1);

const PAUSE: Duration = Duration::from_millis(50);

/// Returns once the server is closing and this listener's connections have ended.
pub(super) async fn accept(
    listener: Listener,
    routes: Arc<Routes>,
    peers: Arc<Peers>,
    mut closing: Closing,
) {
    let mut connections = JoinSet::new();
    let context = Connection { routes, peers, closing: closing.clone() };
    loop {
        tokio::select! {
            accepted = context.accept(&listener, &mut connections) => if let Err(cause) = accepted {
                tracing::warn!(%cause, "cannot accept a connection");
                sleep(PAUSE).await;
            },
            () = closed(&mut closing) => break,
        }
        while connections.try_join_next().is_some() {}
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

#[derive(Clone)]
struct Connection {
    routes: Arc<Routes>,
    peers: Arc<Peers>,
    closing: Closing,
}

impl Connection {
    async fn accept(&self, listener: &Listener, connections: &mut JoinSet<()>) -> io::Result<()> {
        match listener {
            Listener::Unix(listener, _) => {
                let (socket, _) = listener.accept().await?;
                connections.spawn(self.run(async { Ok(socket) }));
            }
            Listener::Tcp(listener, tls) => {
                let (socket, _) = listener.accept().await?;
                socket.set_nodelay(true).ok();
                match tls {
                    Some(tls) => connections.spawn(self.run(tls.accept(socket))),
                    None => connections.spawn(self.run(async { Ok(socket) })),
                };
            }
        }
        Ok(())
    }

    /// Admits the connection now, so that connections age in the order they came.
    fn run<S, H>(&self, handshake: H) -> impl Future<Output = ()> + use<S, H>
    where
        S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
        H: Future<Output = io::Result<S>>,
    {
        let (this, peer) = (self.clone(), self.peers.admit());
        async move {
            let served = async {
                if let Ok(Ok(socket)) = timeout(HANDSHAKE_TIMEOUT, handshake).await {
                    this.serve(socket, &peer).await;
                }
            };
            tokio::select! {
                biased;
                () = served => {}
                () = peer.evicted() => tracing::debug!("closed a connection to make room"),
                () = this.outstayed(&peer) => {}
            }
            this.peers.remove(&peer);
        }
    }

    /// A client may never acknowledge the goodbye, so at shutdown only its calls are waited for.
    async fn outstayed(&self, peer: &Peer) {
        closed(&mut self.closing.clone()).await;
        let mut last_busy = Instant::now();
        while last_busy.elapsed() < LINGER {
            sleep(PAUSE).await;
            if peer.is_busy() {
                last_busy = Instant::now();
            }
        }
    }

    async fn serve(
        &self,
        mut socket: impl AsyncRead + AsyncWrite + Unpin + Send,
        peer: &Arc<Peer>,
    ) {
        let unanswered = Arc::new(());
        let service = service_fn(|request| {
            let (response, counted) = (self.routes.call(request, peer), Arc::clone(&unanswered));
            async move {
                let _counted = counted;
                Ok::<_, Infallible>(response.await)
            }
        });
        let mut http = http2::Builder::new(TokioExecutor::new());
        http.timer(TokioTimer::new())
            .max_concurrent_streams(MAX_STREAMS)
            .initial_stream_window_size(STREAM_WINDOW)
            .max_send_buf_size(STREAM_WINDOW as usize)
            .keep_alive_interval(PING_EVERY)
            .auto_date_header(false);
        let mut connection =
            Box::pin(http.serve_connection(TokioIo::new(Unvectored(&mut socket)), service));
        let mut closing = self.closing.clone();
        tokio::select! {
            biased;
            _ = after_others(&mut connection, || Arc::strong_count(&unanswered) > 1) => return,
            () = closed(&mut closing) => connection.as_mut().graceful_shutdown(),
        }
        connection.await.ok();
        // A client writes as it reads. If such a write failed, it would drop the answer that it was reading.
        tokio::io::copy(&mut socket, &mut tokio::io::sink()).await.ok();
    }
}
