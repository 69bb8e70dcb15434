//! Who may call: TLS and a bearer token.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use hyper::{HeaderMap, header::AUTHORIZATION};
use subtle::ConstantTimeEq;
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        self, ServerConfig,
        pki_types::{CertificateDer, PrivateKeyDer, pem, pem::PemObject},
    },
};

use crate::text::PlainPath;

#[derive(Clone, Default)]
pub struct Access {
    /// For TCP listeners. A Unix socket has its permission bits instead.
    pub(super) tls: Option<TlsAcceptor>,
    token: Option<Arc<str>>,
}

#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    #[error("{} is not a usable PEM file: {}", PlainPath(.0), .1)]
    Pem(PathBuf, pem::Error),
    #[error("the TLS certificate and key cannot be used: {0}")]
    Tls(#[from] rustls::Error),
}

impl Access {
    pub fn new(
        certificate_and_key: Option<(&Path, &Path)>,
        token: Option<String>,
    ) -> Result<Self, AccessError> {
        let tls =
            certificate_and_key.map(|(certificate, key)| acceptor(certificate, key)).transpose()?;
        Ok(Self { tls, token: token.map(Into::into) })
    }

    /// Whether it is safe to listen beyond this machine.
    pub(super) fn is_complete(&self) -> bool {
        self.tls.is_some() && self.token.is_some()
    }

    pub(super) fn admits(&self, headers: &HeaderMap) -> bool {
        let Some(token) = &self.token else { return true };
        let offered = headers
            .get(AUTHORIZATION)
            .and_then(|value| value.as_bytes().split_at_checked("bearer ".len()));
        offered.is_some_and(|(scheme, offered)| {
            scheme.eq_ignore_ascii_case(b"bearer ") && offered.ct_eq(token.as_bytes()).into()
        })
    }
}

fn acceptor(certificate: &Path, key: &Path) -> Result<TlsAcceptor, AccessError> {
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
    let chain = chain.map_err(|cause| AccessError::Pem(certificate.into(), cause))?;
    let key =
        PrivateKeyDer::from_pem_file(key).map_err(|cause| AccessError::Pem(key.into(), cause))?;
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds with just a C compiler"
    )]
    let builder =
        ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let mut config = builder
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)?;
    config.alpn_protocols = vec![b"h2".into()];
    Ok(Arc::new(config).into())
}
