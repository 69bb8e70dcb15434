//! Accepts connections and runs HTTP/2 on each.

use std::{io, sync::Arc, time::Duration};

use hyper::{server::conn::http2, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpStream, UnixStream},
    task::JoinSet,
    time::{Instant, sleep, timeout},
};

use super::peers::{Peer, Peers};
use super::unvectored::Unvectored;
use super::{Closing, closed, listen::Listener, routes::Routes, threads::Threads};

const MAX_STREAMS: u32 = 256;

/// How much of one stream may wait in each direction.
pub(super) const STREAM_WINDOW: usize = 64 << 10;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// Finds clients that vanished without closing.
const PING_EVERY: Duration = Duration::from_secs(120);

/// At shutdown, how long a client with no call in flight has to read what it was sent and hang up.
const LINGER: Duration = Duration::from_secs(1);

const PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Acceptor {
    pub routes: Routes,
    pub threads: Threads,
    pub peers: Arc<Peers>,
    pub closing: Closing,
}

impl Acceptor {
    /// Returns once the server is closing and this listener's connections have ended.
    pub async fn accept_all(self: Arc<Self>, listener: Listener) {
        let mut connections = JoinSet::new();
        let mut closing = self.closing.clone();
        loop {
            let accepted = tokio::select! {
                accepted = self.accept(&listener, &mut connections) => accepted,
                () = closed(&mut closing) => break,
            };
            if let Err(cause) = accepted {
                tracing::warn!(%cause, "cannot accept a connection");
                sleep(PAUSE).await;
            }
            while connections.try_join_next().is_some() {}
        }
        drop(listener);
        while connections.join_next().await.is_some() {}
    }

    /// The socket leaves this thread's event loop, and joins that of the thread that serves it.
    async fn accept(
        self: &Arc<Self>,
        listener: &Listener,
        connections: &mut JoinSet<()>,
    ) -> io::Result<()> {
        let thread = self.threads.next();
        match listener {
            Listener::Unix(listener, _) => {
                let socket = listener.accept().await?.0.into_std()?;
                connections.spawn_on(self.run(async { UnixStream::from_std(socket) }), &thread);
            }
            Listener::Tcp(listener, tls) => {
                let socket = listener.accept().await?.0.into_std()?;
                socket.set_nodelay(true).ok();
                let socket = async { TcpStream::from_std(socket) };
                if let Some(tls) = tls.clone() {
                    let handshake = async move { tls.accept(socket.await?).await };
                    connections.spawn_on(self.run(handshake), &thread);
                } else {
                    connections.spawn_on(self.run(socket), &thread);
                }
            }
        }
        Ok(())
    }

    /// Admits the connection now, so that connections age in the order they came.
    fn run<S, H>(self: &Arc<Self>, handshake: H) -> impl Future<Output = ()> + use<S, H>
    where
        S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
        H: Future<Output = io::Result<S>>,
    {
        let this = Arc::clone(self);
        let peer = self.peers.admit();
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
        let service = service_fn(|request| self.routes.call(request, peer));
        let mut http = http2::Builder::new(TokioExecutor::new());
        http.timer(TokioTimer::new())
            .max_concurrent_streams(MAX_STREAMS)
            .initial_stream_window_size(STREAM_WINDOW as u32)
            .max_send_buf_size(STREAM_WINDOW)
            .keep_alive_interval(PING_EVERY)
            .auto_date_header(false);
        let io = TokioIo::new(Unvectored(&mut socket));
        let mut connection = Box::pin(http.serve_connection(io, service));
        let mut closing = self.closing.clone();
        tokio::select! {
            biased;
            _ = &mut connection => return,
            () = closed(&mut closing) => connection.as_mut().graceful_shutdown(),
        }
        connection.await.ok();
        // A client writes as it reads, and would drop the answer that it was reading if that failed.
        tokio::io::copy(&mut socket, &mut tokio::io::sink()).await.ok();
    }
}
