//! Admits a request and hands it to its service.

use std::{pin::Pin, sync::Arc};

use hyper::{Request, Response, body::Incoming};
use tonic::{Status, codegen::Service};
use tonic_health::{
    pb::health_server::HealthServer, server::HealthReporter, server::HealthService,
};

use super::metered::{MeteredRequest, MeteredResponse};
use super::modes::Modes;
use super::peers::{Charge, Peer};
use super::{
    Access, Closing, ServeError, authorization::Authorization, connection::STREAM_WINDOW, unary,
};
use crate::call::MAX_REQUEST_BYTES;
use crate::engine::Engine;
use crate::wire::{
    self, authorization_service_server as authorization, mode_service_server as modes,
};

/// The names that gRPC health answers for. The empty one is the server as a whole.
pub(super) const SERVICES: [&str; 3] = ["", authorization::SERVICE_NAME, modes::SERVICE_NAME];

const AUTHORIZE: &str = "/modegate.v1.AuthorizationService/Authorize";

/// What a call holds besides its messages. A stream can also fill its window in both directions.
const CALL_BYTES: usize = 8 << 10;
const STREAM_BYTES: usize = 2 * STREAM_WINDOW as usize;

type Answering = Pin<Box<dyn Future<Output = Response<MeteredResponse>> + Send>>;

pub(super) struct Routes {
    access: Access,
    authorization: Arc<Authorization>,
    services: tonic::service::Routes,
}

impl Routes {
    pub fn new(
        engine: &Arc<Engine>,
        health: &HealthReporter,
        closing: &Closing,
        access: Access,
    ) -> Result<Self, ServeError> {
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(wire::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let health = HealthServer::new(HealthService::from_health_reporter(health.clone()));
        let modes = modes::ModeServiceServer::new(Modes { engine: Arc::clone(engine) });
        let authorization = Arc::new(Authorization::new(Arc::clone(engine), closing.clone()));
        let decisions =
            authorization::AuthorizationServiceServer::from_arc(Arc::clone(&authorization));
        let services =
            tonic::service::Routes::new(decisions.max_decoding_message_size(MAX_REQUEST_BYTES))
                .add_service(health.max_decoding_message_size(CALL_BYTES))
                .add_service(modes.max_decoding_message_size(CALL_BYTES))
                .add_service(reflection().build_v1()?)
                .add_service(reflection().build_v1alpha()?)
                .prepare();
        Ok(Self { access, authorization, services })
    }

    /// Boxed, because hyper moves the future several times.
    pub fn call(
        &self,
        request: Request<Incoming>,
        peer: &Arc<Peer>,
    ) -> impl Future<Output = Response<MeteredResponse>> + Send + use<> {
        let charge = match self.admit(&request, peer) {
            Ok(charge) => charge,
            Err(refusal) => {
                return Box::pin(async {
                    refusal.into_http().map(|body| MeteredResponse { body, charge: None })
                }) as Answering;
            }
        };
        let is_authorize = request.uri().path() == AUTHORIZE;
        let request = request.map(|body| MeteredRequest::new(body, Arc::clone(&charge)));
        let metered = |body| MeteredResponse { body, charge: Some(charge) };
        if !is_authorize {
            let response = self.services.clone().call(request);
            return Box::pin(async {
                response.await.unwrap_or_else(|never| match never {}).map(metered)
            });
        }
        let (authorization, mut body) = (Arc::clone(&self.authorization), request.into_body());
        Box::pin(async move {
            match unary::read(&mut body).await {
                Ok(request) => unary::respond(&authorization.answer(&request).await).map(metered),
                Err(refusal) => refusal.into_http().map(metered),
            }
        })
    }

    fn admit(&self, request: &Request<Incoming>, peer: &Arc<Peer>) -> Result<Arc<Charge>, Status> {
        let path = request.uri().path();
        // Probes cannot send a token, and learn nothing but whether the server is well.
        if !self.access.admits(request.headers()) && path != "/grpc.health.v1.Health/Check" {
            return Err(Status::unauthenticated("the token is missing or wrong"));
        }
        let is_stream = path.ends_with("Stream") || path.ends_with("ReflectionInfo");
        Charge::new(peer, if is_stream { STREAM_BYTES } else { CALL_BYTES })
    }
}
