//! Writing a file so that a reader, a crash or another writer never meets half of it.

use std::{
    fs::{self, File, Permissions},
    io::{self, ErrorKind, Write},
    os::unix::fs::{MetadataExt, PermissionsExt, fchown},
    path::{self, Path, PathBuf},
    time::SystemTime,
};

use tempfile::TempPath;

use crate::input::if_present;
use crate::workspace::AFTER_UNSEEN_WRITER;

pub(super) const PENDING_PREFIX: &str = ".modegate-";

/// A file that no other modegate writes until this is dropped. It need not exist yet.
pub struct Locked {
    /// With links followed, so that a linked file stays linked.
    path: PathBuf,
    /// The lock is on the folder, since a rename would leave a lock on the file behind.
    folder: File,
}

impl Locked {
    pub fn new(path: &Path) -> io::Result<Self> {
        let path = if path.is_symlink() { path.canonicalize() } else { path::absolute(path) }?;
        let parent = path.parent().ok_or(ErrorKind::IsADirectory)?;
        fs::create_dir_all(parent)?;
        let folder = File::open(parent)?;
        folder.lock()?;
        Ok(Self { path, folder })
    }

    pub fn read(&self) -> io::Result<Option<Vec<u8>>> {
        if_present(fs::read(&self.path))
    }

    /// Replaces the content in one step, and keeps the file's owner and permissions.
    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        self.publish(&self.prepare(bytes, &self.path)?)?;
        self.sync()
    }

    /// The new content beside the file, with the owner and permissions of `like` if that exists.
    pub(super) fn prepare(&self, bytes: &[u8], like: &Path) -> io::Result<TempPath> {
        let like = if_present(fs::metadata(like))?;
        let permissions =
            like.as_ref().map_or(Permissions::from_mode(0o666), fs::Metadata::permissions);
        if permissions.readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(PENDING_PREFIX).permissions(permissions.clone());
        let mut pending = builder.tempfile_in(self.path.parent().unwrap_or(&self.path))?;
        if let Some(like) = like {
            // Only root may give a file away.
            fchown(&pending, Some(like.uid()), Some(like.gid())).ok();
            pending.as_file().set_permissions(permissions)?;
        }
        pending.write_all(bytes)?;
        // Readers wait for a file that has just changed, in case it is half saved. This one never is.
        pending.as_file().set_modified(SystemTime::now() - AFTER_UNSEEN_WRITER)?;
        pending.as_file().sync_all()?;
        Ok(pending.into_temp_path())
    }

    pub(super) fn publish(&self, pending: &Path) -> io::Result<()> {
        fs::rename(pending, &self.path)
    }

    pub(super) fn sync(&self) -> io::Result<()> {
        self.folder.sync_all()
    }
}
