//! Asks for a decision, in process or from a running sidecar.

use std::{error::Error, io, time::Duration};

use tokio::runtime::Runtime;
use tonic::{
    Code, Request, Response, Status,
    metadata::AsciiMetadataValue,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint},
};

use crate::call::Call;
use crate::decision::{Answer, Finding, Reason};
use crate::engine::Engine;
use crate::text::Plain;
use crate::wire::{
    Address, AuthorizeBatchRequest, AuthorizeRequest,
    authorization_service_client::AuthorizationServiceClient,
};

type Stub = AuthorizationServiceClient<Channel>;

const TIMEOUT: Duration = Duration::from_secs(15);

/// Whatever decides. Every failure is a denial.
pub enum Gate {
    Local(Box<Engine>),
    Remote(Box<Client>),
}

impl Gate {
    pub fn authorize(&self, call: &Call<'_>) -> Answer {
        match self {
            Self::Local(engine) => engine.authorize(call),
            Self::Remote(client) => client.authorize(call),
        }
    }

    /// The calls share one audit write, or one round trip.
    pub fn authorize_all(&self, calls: &[Call<'_>]) -> Vec<Answer> {
        match self {
            Self::Local(engine) => engine.authorize_all(calls.iter().copied()).collect(),
            Self::Remote(client) => client.authorize_all(calls),
        }
    }
}

/// A blocking client of one sidecar. It connects on first use.
pub struct Client {
    address: Address,
    /// For calls that name no workspace. Empty leaves it to the server.
    workspace: String,
    bearer: Option<AsciiMetadataValue>,
    stub: Stub,
    runtime: Runtime,
}

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("the sidecar's address or certificate cannot be used: {}", root_cause(.0))]
    Endpoint(#[from] tonic::transport::Error),
    #[error("the token must be printable ASCII")]
    Token,
    #[error("cannot start: {0}")]
    Start(#[from] io::Error),
}

impl Client {
    /// Uses TLS if `authority`, a PEM certificate, is given or the address is not on this machine.
    pub fn new(
        address: Address,
        workspace: String,
        token: Option<&str>,
        authority: Option<&[u8]>,
    ) -> Result<Self, ClientError> {
        let endpoint = match &address {
            Address::Unix(path) => Endpoint::from_shared(format!("unix:{}", path.display()))?,
            Address::Tcp(host) if authority.is_none() && address.is_local() => {
                Endpoint::from_shared(format!("http://{host}"))?
            }
            Address::Tcp(host) => {
                Endpoint::from_shared(format!("https://{host}"))?.tls_config(match authority {
                    Some(pem) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
                    None => ClientTlsConfig::new().with_native_roots(),
                })?
            }
        };
        let bearer = token
            .map(|token| format!("Bearer {token}").parse())
            .transpose()
            .map_err(|_| ClientError::Token)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let channel = runtime.block_on(async { endpoint.connect_lazy() });
        Ok(Self {
            address,
            workspace,
            bearer,
            stub: AuthorizationServiceClient::new(channel),
            runtime,
        })
    }

    fn authorize(&self, call: &Call<'_>) -> Answer {
        let answered =
            self.ask(async |mut stub| stub.authorize(self.with_token(self.request(call))).await);
        answered.map_or_else(|status| self.failure(&status).into(), Answer::from)
    }

    fn authorize_all(&self, calls: &[Call<'_>]) -> Vec<Answer> {
        let batch = || AuthorizeBatchRequest {
            requests: calls.iter().map(|call| self.request(call)).collect(),
        };
        match self.ask(async |mut stub| stub.authorize_batch(self.with_token(batch())).await) {
            Ok(batch) => batch.responses.into_iter().map(Answer::from).collect(),
            // One call that is past a limit must not cost the others their answers.
            Err(status) if status.code() == Code::OutOfRange => {
                calls.iter().map(|call| self.authorize(call)).collect()
            }
            Err(status) => vec![self.failure(&status).into(); calls.len()],
        }
    }

    fn request(&self, call: &Call<'_>) -> AuthorizeRequest {
        let workspace = if call.workspace.is_empty() { &self.workspace } else { call.workspace };
        AuthorizeRequest::from(&Call { workspace, ..*call })
    }

    fn with_token<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        if let Some(bearer) = &self.bearer {
            request.metadata_mut().insert("authorization", bearer.clone());
        }
        request
    }

    fn ask<T>(&self, rpc: impl AsyncFn(Stub) -> Result<Response<T>, Status>) -> Result<T, Status> {
        let attempts = async {
            match rpc(self.stub.clone()).await {
                // An idle connection to a sidecar that has since restarted fails once.
                Err(status) if status.source().is_some() => rpc(self.stub.clone()).await,
                answered => answered,
            }
        };
        let answered =
            self.runtime.block_on(async { tokio::time::timeout(TIMEOUT, attempts).await });
        Ok(answered.map_err(|_| Status::deadline_exceeded("timed out"))??.into_inner())
    }

    fn failure(&self, status: &Status) -> Box<Finding> {
        let cause = status.source().map_or_else(|| status.message().into(), root_cause);
        if status.code() == Code::OutOfRange {
            return Finding::invalid_call(Plain(&cause));
        }
        let advice = if cause.contains("CaUsedAsEndEntity") {
            ". Its certificate is marked as an authority's; make it with basicConstraints=CA:FALSE"
        } else {
            ""
        };
        let message = format!(
            "The modegate sidecar at {} gave no answer, so the call is refused: {}{advice}",
            self.address,
            Plain(&cause)
        );
        Finding::deny(Reason::InvalidPolicy, message)
    }
}

/// tonic's own message is just "transport error".
fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
