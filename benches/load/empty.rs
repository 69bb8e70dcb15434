//! The floor: what tonic costs with nothing to decide.

use std::net::SocketAddr;

use modegate::wire::{
    AuthorizeBatchRequest, AuthorizeBatchResponse, AuthorizeRequest, AuthorizeResponse, Verdict,
    authorization_service_server::{AuthorizationService, AuthorizationServiceServer},
};
use tonic::{Request, Response, Status, Streaming, transport::Server};

type Reply<T> = Result<Response<T>, Status>;

struct Empty;

#[tonic::async_trait]
impl AuthorizationService for Empty {
    type AuthorizeStreamStream = tokio_stream::Empty<Result<AuthorizeResponse, Status>>;

    async fn authorize(&self, _: Request<AuthorizeRequest>) -> Reply<AuthorizeResponse> {
        Ok(Response::new(AuthorizeResponse {
            verdict: Verdict::Allow.into(),
            ..Default::default()
        }))
    }

    async fn authorize_batch(
        &self,
        _: Request<AuthorizeBatchRequest>,
    ) -> Reply<AuthorizeBatchResponse> {
        Err(Status::unimplemented("the floor is for unary calls"))
    }

    async fn authorize_stream(
        &self,
        _: Request<Streaming<AuthorizeRequest>>,
    ) -> Reply<Self::AuthorizeStreamStream> {
        Err(Status::unimplemented("the floor is for unary calls"))
    }
}

pub async fn serve(address: SocketAddr) -> crate::Result<()> {
    Ok(Server::builder().serve(address, AuthorizationServiceServer::new(Empty)).await?)
}
