//! One policy file as a survey found it, and reading it.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind},
    os::unix::fs::{MetadataExt, OpenOptionsExt},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use crate::config::{Layer, MAX_FILE_BYTES, Source};
use crate::input::{check_size, if_present, read_within};
use crate::policy::PolicyError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Modes(Layer),
    Ignore,
    Ceiling,
    Tools,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyFile {
    pub role: Role,
    pub path: PathBuf,
    /// How messages name it. Relative for a workspace's own files, so that worktrees compare equal.
    pub name: Arc<str>,
    /// Set for a linked worktree's own file, which can only narrow. The nearest worktree is 0.
    pub worktree: Option<usize>,
    pub(super) stamp: Result<Stamp, ErrorKind>,
}

/// Changes whenever the content may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub len: u64,
    modified: Option<SystemTime>,
    is_regular: bool,
    inode: (u64, u64),
    changed: (i64, i64),
}

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        Self {
            len: file.len(),
            modified: file.modified().ok(),
            is_regular: file.is_file(),
            inode: (file.dev(), file.ino()),
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}

impl Stamp {
    /// When the content was last written. An archive from a machine whose clock is ahead brings a
    /// time in the future, and then this machine's own time for the file counts.
    pub fn written(&self, now: SystemTime) -> Option<SystemTime> {
        let changed = || {
            let since =
                Duration::new(self.changed.0.try_into().ok()?, self.changed.1.try_into().ok()?);
            SystemTime::UNIX_EPOCH.checked_add(since)
        };
        self.modified.filter(|modified| *modified <= now).or_else(changed)
    }
}

pub(super) fn stamp(path: &Path) -> Result<Stamp, ErrorKind> {
    fs::metadata(path).map(Stamp::from).map_err(|error| error.kind())
}

impl PolicyFile {
    pub(super) fn new(role: Role, path: PathBuf, stamp: Result<Stamp, ErrorKind>) -> Self {
        Self { role, name: path.to_string_lossy().into(), path, worktree: None, stamp }
    }

    /// A link that leads nowhere is a file that cannot be read, not an absent one.
    pub(super) fn find(role: Role, path: PathBuf) -> Option<Self> {
        let stamp = match if_present(fs::symlink_metadata(&path)).transpose()? {
            Ok(file) if file.is_symlink() => stamp(&path),
            Ok(file) => Ok(file.into()),
            Err(error) => Err(error.kind()),
        };
        Some(Self::new(role, path, stamp))
    }

    pub(super) fn find_in(role: Role, folder: &Path, name: &str) -> Option<Self> {
        Self::find(role, folder.join(name)).map(|file| Self { name: name.into(), ..file })
    }

    pub fn is_project_modes(&self) -> bool {
        matches!(self.role, Role::Modes(layer) if layer.source() == Source::Project)
    }

    pub(super) fn read(&self) -> Result<Vec<u8>, PolicyError> {
        let bytes = self.open().and_then(|file| read_within(file, MAX_FILE_BYTES));
        bytes.map_err(|cause| self.unreadable(cause))
    }

    pub(super) fn open(&self) -> io::Result<File> {
        // A stamp keeps only the kind of an error, and the system's own words say more.
        let stamp =
            self.stamp.map_err(|kind| fs::metadata(&self.path).err().unwrap_or(kind.into()))?;
        if !stamp.is_regular {
            return Err(io::Error::other("it is not a regular file"));
        }
        check_size(stamp.len, MAX_FILE_BYTES)?;
        // A FIFO may have taken its place since the survey, and opening one would block.
        let flags = libc::O_NONBLOCK | libc::O_NOCTTY;
        let file = File::options().read(true).custom_flags(flags).open(&self.path)?;
        // Truncation zeroes the length before it sets the time. This seek waits for it to finish,
        // so that a save in progress is not taken for a file that has long been empty.
        #[cfg(target_os = "linux")]
        if stamp.len == 0 {
            rustix::fs::seek(&file, rustix::fs::SeekFrom::Data(0)).ok();
        }
        Ok(file)
    }

    pub(super) fn unreadable(&self, cause: io::Error) -> PolicyError {
        PolicyError::Unreadable { file: self.name.to_string(), cause }
    }
}
