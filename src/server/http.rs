//! Metrics and probes over plain HTTP.

use std::{convert::Infallible, sync::Arc, time::Duration};

use hyper::{Request, Response, StatusCode, header, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpListener, task::AbortHandle, time::timeout};

use super::{Closing, ServeError, decider::Decider};
use crate::wire::Address;

/// Past this many, the oldest connection is closed, so that idle ones cannot fail a probe.
const MAX_CONNECTIONS: usize = 64;

const TIME_LIMIT: Duration = Duration::from_secs(10);

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) async fn bind(address: &str) -> Result<TcpListener, ServeError> {
    let listener = TcpListener::bind(address).await;
    let listener =
        listener.map_err(|cause| ServeError::Listen(Address::Tcp(address.into()), cause))?;
    tracing::info!(address = %listener.local_addr()?, "serving metrics and probes");
    Ok(listener)
}

pub(super) async fn serve(listener: TcpListener, decider: Arc<Decider>, closing: Closing) {
    let mut open = Vec::<AbortHandle>::new();
    loop {
        let Ok((socket, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        open.retain(|connection| !connection.is_finished());
        if open.len() >= MAX_CONNECTIONS {
            open.remove(0).abort();
        }
        let decider = Arc::clone(&decider);
        let closing = closing.clone();
        let service = service_fn(move |request| {
            std::future::ready(Ok::<_, Infallible>(respond(&request, &decider, &closing)))
        });
        let connection = http1::Builder::new()
            .keep_alive(false)
            .max_buf_size(16 << 10)
            .serve_connection(TokioIo::new(socket), service);
        open.push(tokio::spawn(timeout(TIME_LIMIT, connection)).abort_handle());
    }
}

fn respond<B>(request: &Request<B>, decider: &Decider, closing: &Closing) -> Response<String> {
    let Decider { engine, metrics, .. } = decider;
    let text =
        |status, body: &str| response(status, "text/plain; charset=utf-8", format!("{body}\n"));
    match request.uri().path() {
        "/metrics" => match metrics.as_ref().and_then(|metrics| metrics.text(engine).ok()) {
            Some(metrics) => response(StatusCode::OK, OPEN_METRICS, metrics),
            None => text(StatusCode::INTERNAL_SERVER_ERROR, "the metrics cannot be encoded"),
        },
        "/livez" | "/healthz" => text(StatusCode::OK, "live"),
        "/readyz" if *closing.borrow() => text(StatusCode::SERVICE_UNAVAILABLE, "shutting down"),
        "/readyz" => match engine.audit().and_then(|audit| audit.fault()) {
            Some(fault) => text(StatusCode::SERVICE_UNAVAILABLE, &fault.to_string()),
            None => text(StatusCode::OK, "ready"),
        },
        _ => text(StatusCode::NOT_FOUND, "try /metrics, /livez or /readyz"),
    }
}

fn response(status: StatusCode, kind: &'static str, body: String) -> Response<String> {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, header::HeaderValue::from_static(kind));
    response
}
