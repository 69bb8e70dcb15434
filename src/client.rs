//! Asks for a decision, in process or from a running sidecar.

use std::{error::Error, io, time::Duration};

use tokio::runtime::Runtime;
use tonic::{
    Code, Request, Status,
    metadata::AsciiMetadataValue,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint},
};

use crate::call::Call;
use crate::decision::{Answer, Objection, Reason};
use crate::engine::Engine;
use crate::text::Plain;
use crate::wire::{Address, AuthorizeRequest, authorization_service_client::AuthorizationServiceClient};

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
}

/// A blocking client of one sidecar. It connects on first use.
pub struct Client {
    address: Address,
    /// For calls that name no workspace. Empty leaves it to the server.
    workspace: String,
    bearer: Option<AsciiMetadataValue>,
    stub: AuthorizationServiceClient<Channel>,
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
        Ok(Self { address, workspace, bearer, stub: AuthorizationServiceClient::new(channel), runtime })
    }

    pub fn authorize(&self, call: &Call<'_>) -> Answer {
        let workspace = if call.workspace.is_empty() { &self.workspace } else { call.workspace };
        let call = Call { workspace, ..*call };
        let answered = self.runtime.block_on(async {
            let attempts = async {
                match self.ask(&call).await {
                    // An idle connection to a sidecar that has since restarted fails once.
                    Err(status) if status.source().is_some() => self.ask(&call).await,
                    answered => answered,
                }
            };
            tokio::time::timeout(TIMEOUT, attempts)
                .await
                .unwrap_or_else(|_| Err(Status::deadline_exceeded("timed out")))
        });
        answered.unwrap_or_else(|status| self.failure(&status).into())
    }

    async fn ask(&self, call: &Call<'_>) -> Result<Answer, Status> {
        let mut request = Request::new(AuthorizeRequest::from(call));
        if let Some(bearer) = &self.bearer {
            request.metadata_mut().insert("authorization", bearer.clone());
        }
        Ok(self.stub.clone().authorize(request).await?.into_inner().into())
    }

    fn failure(&self, status: &Status) -> Box<Objection> {
        let cause = status.source().map_or_else(|| status.message().into(), root_cause);
        if status.code() == Code::OutOfRange {
            return Objection::invalid_call(Plain(&cause));
        }
        let advice = match cause.contains("CaUsedAsEndEntity") {
            true => ". Its certificate is marked as an authority's; make it with basicConstraints=CA:FALSE",
            false => "",
        };
        let message = format!(
            "The modegate sidecar at {} gave no answer, so the call is refused: {}{advice}",
            self.address,
            Plain(&cause)
        );
        Objection::deny(Reason::InvalidPolicy, message)
    }
}

/// tonic's own message is just "transport error".
fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}
