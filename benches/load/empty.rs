//! The floor: what tonic costs with nothing to decide.

use std::{net::SocketAddr, pin::Pin};

use modegate::wire::{
    AuthorizeBatchRequest, AuthorizeBatchResponse, AuthorizeRequest, AuthorizeResponse, Verdict,
    authorization_service_server::{AuthorizationService, AuthorizationServiceServer},
};
use tokio_stream::{Stream, StreamExt};
use tonic::{Request, Response, Status, Streaming, transport::Server};

type Reply<T> = Result<Response<T>, Status>;

struct Empty;

fn allow(_: AuthorizeRequest) -> AuthorizeResponse {
    AuthorizeResponse { verdict: Verdict::Allow.into(), ..Default::default() }
}

#[tonic::async_trait]
impl AuthorizationService for Empty {
    type AuthorizeStreamStream =
        Pin<Box<dyn Stream<Item = Result<AuthorizeResponse, Status>> + Send>>;

    async fn authorize(&self, request: Request<AuthorizeRequest>) -> Reply<AuthorizeResponse> {
        Ok(Response::new(allow(request.into_inner())))
    }

    async fn authorize_batch(
        &self,
        batch: Request<AuthorizeBatchRequest>,
    ) -> Reply<AuthorizeBatchResponse> {
        let responses = batch.into_inner().requests.into_iter().map(allow).collect();
        Ok(Response::new(AuthorizeBatchResponse { responses }))
    }

    async fn authorize_stream(
        &self,
        requests: Request<Streaming<AuthorizeRequest>>,
    ) -> Reply<Self::AuthorizeStreamStream> {
        Ok(Response::new(Box::pin(requests.into_inner().map(|request| request.map(allow)))))
    }
}

pub async fn serve(address: SocketAddr) -> crate::Result<()> {
    Ok(Server::builder().serve(address, AuthorizationServiceServer::new(Empty)).await?)
}
