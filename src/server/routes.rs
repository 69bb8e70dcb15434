//! Admits a request and hands it to its service.

use std::{convert::Infallible, sync::Arc, time::Duration};

use hyper::{HeaderMap, Request, Response, StatusCode, body::Incoming, header::CONTENT_TYPE};
use tonic::{Status, body::Body, codegen::BoxFuture, codegen::Service};
use tonic_health::{
    pb::health_server::HealthServer, server::HealthReporter, server::HealthService,
};

use super::authorization::Authorization;
use super::metered::{MeteredRequest, MeteredResponse};
use super::peers::{Charge, Peer};
use super::{Access, Closing, ServeError, Settings, connection::STREAM_WINDOW};
use super::{decider::Decider, modes::Modes};
use crate::call::MAX_REQUEST_BYTES;
use crate::wire::authorization_service_server::{self, AuthorizationServiceServer};
use crate::wire::{self, mode_service_server, mode_service_server::ModeServiceServer};

/// The names that gRPC health answers for. The empty one is the server as a whole.
pub(super) const SERVICES: [&str; 3] =
    ["", authorization_service_server::SERVICE_NAME, mode_service_server::SERVICE_NAME];

/// What a call holds besides its messages. A stream can also fill its window in both directions.
const CALL_BYTES: usize = 8 << 10;
const STREAM_BYTES: usize = 2 * STREAM_WINDOW;

type Answering = BoxFuture<Response<Body>, Infallible>;

pub(super) struct Routes {
    access: Access,
    decisions: AuthorizationServiceServer<Authorization>,
    others: tonic::service::Routes,
}

impl Routes {
    pub fn new(
        decider: &Arc<Decider>,
        health: &HealthReporter,
        closing: &Closing,
        settings: &Settings,
    ) -> Result<Self, ServeError> {
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(wire::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let health = HealthServer::new(HealthService::from_health_reporter(health.clone()));
        let modes = Modes { decider: Arc::clone(decider), run_flags: settings.run_flags.clone() };
        let modes = ModeServiceServer::new(modes);
        let others = tonic::service::Routes::new(health.max_decoding_message_size(CALL_BYTES))
            .add_service(modes.max_decoding_message_size(CALL_BYTES))
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .prepare();
        let decisions = Authorization { decider: Arc::clone(decider), closing: closing.clone() };
        let decisions =
            AuthorizationServiceServer::new(decisions).max_decoding_message_size(MAX_REQUEST_BYTES);
        Ok(Self { access: settings.access.clone(), decisions, others })
    }

    pub fn call(
        &self,
        request: Request<Incoming>,
        peer: &Arc<Peer>,
    ) -> impl Future<Output = Result<Response<MeteredResponse>, Infallible>> + Send + use<> {
        let (answering, charge) = match self.admit(&request, peer) {
            Ok(charge) => {
                let request = request.map(|body| MeteredRequest::new(body, Arc::clone(&charge)));
                (self.dispatch(request), Some(charge))
            }
            Err(refusal) => (Box::pin(async { Ok(*refusal) }) as Answering, None),
        };
        async { Ok(answering.await?.map(|body| MeteredResponse { body, charge })) }
    }

    fn admit(
        &self,
        request: &Request<Incoming>,
        peer: &Arc<Peer>,
    ) -> Result<Arc<Charge>, Box<Response<Body>>> {
        let kind = request.headers().get(CONTENT_TYPE);
        if !kind.is_some_and(|kind| is_grpc(kind.as_bytes())) {
            // A gRPC error has the HTTP status 200, which other clients would take for success.
            let mut refusal = Status::invalid_argument("the content type is not gRPC").into_http();
            *refusal.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
            return Err(Box::new(refusal));
        }
        let path = request.uri().path();
        // Probes cannot send a token, and learn nothing but whether the server is well.
        if !self.access.admits(request.headers()) && path != "/grpc.health.v1.Health/Check" {
            let refusal = Status::unauthenticated("the token is missing or wrong");
            return Err(Box::new(refusal.into_http()));
        }
        let is_stream = path.ends_with("Stream") || path.ends_with("ReflectionInfo");
        let charge = Charge::new(peer, if is_stream { STREAM_BYTES } else { CALL_BYTES });
        charge.map_err(|refusal| Box::new(refusal.into_http()))
    }

    fn dispatch(&self, request: Request<MeteredRequest>) -> Answering {
        let time_limit = time_limit(request.headers());
        // The router would cost more than most decisions do.
        let answering = if request.uri().path().starts_with("/modegate.v1.AuthorizationService/") {
            self.decisions.clone().call(request)
        } else {
            Box::pin(self.others.clone().call(request))
        };
        let Some(time_limit) = time_limit else { return answering };
        Box::pin(async move {
            let expired = |_| Ok(Status::deadline_exceeded("the call's time is up").into_http());
            tokio::time::timeout(time_limit, answering).await.unwrap_or_else(expired)
        })
    }
}

/// `application/grpc`, perhaps with a format or parameters after it.
fn is_grpc(content_type: &[u8]) -> bool {
    matches!(content_type.strip_prefix(b"application/grpc"), Some([] | [b'+' | b';', ..]))
}

/// The caller's deadline. tonic reads it only in its own accept loop, which cannot bound memory.
fn time_limit(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
