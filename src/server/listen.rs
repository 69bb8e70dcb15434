//! Binds sockets.

use std::{
    fs::{self, DirBuilder, File, Permissions},
    io::{self, ErrorKind},
    net::ToSocketAddrs,
    os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, UnixListener, UnixSocket};
use tokio_rustls::TlsAcceptor;

use super::{ServeError, Settings};
use crate::wire::Address;

const BACKLOG: u32 = 1024;

pub(super) enum Listener {
    Tcp(TcpListener, Option<TlsAcceptor>),
    Unix(UnixListener, #[expect(dead_code, reason = "held for its drop")] SocketFile),
}

/// Removes the socket's file, unless another server has taken the name since.
pub(super) struct SocketFile {
    path: PathBuf,
    inode: u64,
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        if fs::symlink_metadata(&self.path).is_ok_and(|file| file.ino() == self.inode) {
            fs::remove_file(&self.path).ok();
        }
    }
}

impl Listener {
    pub fn bind(address: &Address, settings: &Settings) -> Result<Self, ServeError> {
        let failed = |cause| ServeError::Listen(address.clone(), cause);
        match address {
            Address::Unix(path) => {
                let listener = bind_unix(path, settings.socket_mode).map_err(failed)?;
                tracing::info!(%address, "listening");
                Ok(listener)
            }
            Address::Tcp(name) => {
                let candidates: Vec<_> = name.to_socket_addrs().map_err(failed)?.collect();
                let is_loopback =
                    candidates.iter().all(|candidate| candidate.ip().to_canonical().is_loopback());
                if !is_loopback && !settings.access.is_complete() {
                    return Err(ServeError::Exposed(address.clone()));
                }
                let listener =
                    std::net::TcpListener::bind(candidates.as_slice()).map_err(failed)?;
                listener.set_nonblocking(true)?;
                tracing::info!(address = %listener.local_addr()?, tls = settings.access.tls.is_some(), "listening");
                Ok(Self::Tcp(TcpListener::from_std(listener)?, settings.access.tls.clone()))
            }
        }
    }
}

fn bind_unix(path: &Path, mode: u32) -> io::Result<Listener> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let is_shared = mode & 0o077 != 0;
    DirBuilder::new().recursive(true).mode(if is_shared { 0o755 } else { 0o700 }).create(folder)?;
    // Without the lock, two servers starting at once could each take the other's socket for dead.
    let _lock = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    remove_if_dead(path)?;
    let socket = UnixSocket::new_stream()?;
    socket.bind(path)?;
    let file = SocketFile { path: path.into(), inode: fs::symlink_metadata(path)?.ino() };
    // Nobody can connect before `listen`, so the socket is never open under a wider mode.
    fs::set_permissions(path, Permissions::from_mode(mode))?;
    Ok(Listener::Unix(socket.listen(BACKLOG)?, file))
}

fn remove_if_dead(path: &Path) -> io::Result<()> {
    let Ok(found) = fs::symlink_metadata(path) else { return Ok(()) };
    if !found.file_type().is_socket() {
        return Err(io::Error::other("a file that is not a socket is there"));
    }
    match std::os::unix::net::UnixStream::connect(path) {
        Ok(_) => {
            Err(io::Error::new(ErrorKind::AddrInUse, "another server is already listening there"))
        }
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path),
        Err(error) => Err(error),
    }
}

/// The usual soft limit of 1,024 would let clients use up the descriptors that reloads need.
pub(super) fn raise_descriptor_limit() {
    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }).ok();
}

/// Half of the descriptors, so that policy files and folders can always be opened.
pub(super) fn descriptors_for_connections() -> usize {
    getrlimit(Resource::Nofile)
        .current
        .and_then(|limit| usize::try_from(limit / 2).ok())
        .unwrap_or(usize::MAX)
}
