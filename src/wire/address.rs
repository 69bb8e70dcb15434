//! Where a sidecar listens.

use std::{
    env, fmt,
    net::IpAddr,
    path::{Path, PathBuf},
    str::FromStr,
};

use crate::text::{Plain, PlainPath};
use crate::workspace::state_folder;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// `HOST:PORT`.
    Tcp(String),
    Unix(PathBuf),
}

#[derive(Debug, thiserror::Error)]
#[error("expected HOST:PORT, such as 127.0.0.1:50051, or unix:PATH")]
pub struct AddressError;

impl Address {
    /// The per-user socket. Never in `/tmp`, where another user, or an agent, could take its place.
    pub fn per_user() -> Option<Self> {
        let runtime = env::var_os("XDG_RUNTIME_DIR").filter(|folder| !folder.is_empty());
        let folder =
            runtime.map(|folder| PathBuf::from(folder).join("modegate")).or_else(state_folder)?;
        Some(Self::Unix(folder.join("modegate.sock")))
    }

    pub fn socket(&self) -> Option<&Path> {
        let Self::Unix(path) = self else { return None };
        Some(path)
    }

    /// Whether traffic to it plainly stays on this machine.
    pub fn is_local(&self) -> bool {
        let Self::Tcp(address) = self else { return true };
        let host = address.rsplit_once(':').map_or("", |(host, _)| host).trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        if let Some(path) = text.strip_prefix("unix://").or(text.strip_prefix("unix:")) {
            return if path.is_empty() { Err(AddressError) } else { Ok(Self::Unix(path.into())) };
        }
        match text.rsplit_once(':') {
            Some((host, port))
                if !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok() =>
            {
                Ok(Self::Tcp(text.into()))
            }
            _ => Err(AddressError),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address) => Plain(address).fmt(f),
            Self::Unix(path) => write!(f, "unix:{}", PlainPath(path)),
        }
    }
}
