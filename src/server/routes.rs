//! Admits a request and hands it to its service.

use std::sync::Arc;

use hyper::{Request, Response, body::Incoming};
use tonic::{Status, codegen::Service};
use tonic_health::{pb::health_server::HealthServer, server::HealthReporter, server::HealthService};

use super::metered::{MeteredRequest, MeteredResponse};
use super::modes::Modes;
use super::peers::{Charge, Peer};
use super::{Access, Closing, ServeError, authorization::Authorization, connection::STREAM_WINDOW};
use crate::call::MAX_REQUEST_BYTES;
use crate::engine::Engine;
use crate::wire::{self, authorization_service_server as authorization, mode_service_server as modes};

/// The names that gRPC health answers for. The empty one is the server as a whole.
pub(super) const SERVICES: [&str; 3] = ["", authorization::SERVICE_NAME, modes::SERVICE_NAME];

/// What a call holds besides its messages. A stream can also fill its window in both directions.
const CALL_BYTES: usize = 8 << 10;
const STREAM_BYTES: usize = 2 * STREAM_WINDOW as usize;

pub(super) struct Routes {
    access: Access,
    authorization: authorization::AuthorizationServiceServer<Authorization>,
    others: tonic::service::Routes,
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
        let others = tonic::service::Routes::new(health.max_decoding_message_size(CALL_BYTES))
            .add_service(modes.max_decoding_message_size(CALL_BYTES))
            .add_service(reflection().build_v1()?)
            .add_service(reflection().build_v1alpha()?)
            .prepare();
        let service = Authorization::new(Arc::clone(engine), closing.clone());
        let authorization = authorization::AuthorizationServiceServer::new(service)
            .max_decoding_message_size(MAX_REQUEST_BYTES);
        Ok(Self { access, authorization, others })
    }

    pub fn call(
        &self,
        request: Request<Incoming>,
        peer: &Arc<Peer>,
    ) -> impl Future<Output = Response<MeteredResponse>> + use<> {
        let started = self.admit(&request, peer).map(|charge| {
            let is_authorization = request.uri().path().starts_with("/modegate.v1.AuthorizationService/");
            let request = request.map(|body| MeteredRequest::new(body, Arc::clone(&charge)));
            // The general router costs as much as a decision, so the hot service goes round it.
            let response = match is_authorization {
                true => self.authorization.clone().call(request),
                false => Box::pin(self.others.clone().call(request)),
            };
            (response, charge)
        });
        async move {
            let (response, charge) = match started {
                Ok((response, charge)) => {
                    (response.await.unwrap_or_else(|never| match never {}), Some(charge))
                }
                Err(refusal) => (refusal.into_http(), None),
            };
            response.map(|body| MeteredResponse { body, charge })
        }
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
