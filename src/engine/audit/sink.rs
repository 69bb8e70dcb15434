//! Where the log's lines go: a file that other processes may share, rotate or delete, or a stream.

use std::{
    fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions, TryLockError},
    io::{self, ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use rustix::{
    fs::{OFlags, fstatvfs},
    process::{Resource, getrlimit},
};

use super::{Stream, local};

/// Another writer holds the lock for microseconds, unless its process is stopped.
const LOCK_TRIES: u32 = 200;
const LOCK_PAUSE: Duration = Duration::from_micros(500);

/// The free space at which a log that has failed counts as well again.
const ROOM_BYTES: u64 = 4 << 10;

#[derive(Clone)]
pub(super) enum Place {
    /// A standard stream, which cannot be opened again.
    Inherited,
    Named(PathBuf),
    /// The log that modegate rotates itself.
    Local(PathBuf),
}

impl Place {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Inherited => None,
            Self::Named(path) | Self::Local(path) => Some(path),
        }
    }

    pub fn open(&self, flags: OFlags) -> io::Result<File> {
        let path = self.path().ok_or(ErrorKind::Unsupported)?;
        let found = path.metadata();
        if let (Self::Local(_), Err(_), Some(folder)) = (self, &found, path.parent()) {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        // A pipe opened for reading too would never notice that its reader has gone.
        let is_regular = found.as_ref().map_or(true, Metadata::is_file);
        let mut options = OpenOptions::new();
        options.read(is_regular).append(true).create(true).mode(0o600);
        let file = options.custom_flags(flags.bits() as i32).open(path)?;
        if found.is_ok_and(|found| is_regular && found.mode() & 0o077 != 0) {
            file.set_permissions(Permissions::from_mode(0o600))?;
        }
        Ok(file)
    }
}

pub(super) struct Sink {
    place: Place,
    file: File,
    /// What `file` was when it was opened.
    opened: Metadata,
    /// The way to write to anything but a regular file.
    stream: Option<Stream>,
    /// The file's length after the last write from here.
    length: u64,
    ends_mid_line: bool,
}

impl Sink {
    pub fn new(place: Place, file: File) -> io::Result<Self> {
        let opened = file.metadata()?;
        let stream = if opened.is_file() { None } else { Some(Stream::new(&file)?) };
        Ok(Self { place, file, opened, stream, length: 0, ends_mid_line: false })
    }

    /// Appends whole lines. Half a line, left by a writer that failed, is ended first.
    pub fn append(&mut self, lines: &[u8]) -> io::Result<()> {
        let written = self.prepare().and_then(|()| {
            if self.ends_mid_line {
                self.write_all(b"\n")?;
            }
            self.write_all(lines)
        });
        self.file.unlock().ok();
        written
    }

    /// Whether a write could succeed, found without writing anything.
    pub fn check(&mut self) -> io::Result<()> {
        let prepared = self.prepare();
        self.file.unlock().ok();
        prepared?;
        if let Some(stream) = &mut self.stream {
            return stream.write(&[]).map(drop);
        }
        let disk = fstatvfs(&self.file)?;
        let limit = getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX);
        let free = disk.f_bavail.saturating_mul(disk.f_frsize);
        if free.min(limit.saturating_sub(self.length)) < ROOM_BYTES {
            return Err(ErrorKind::StorageFull.into());
        }
        Ok(())
    }

    /// A pipe has nothing to sync.
    pub fn sync(&self) {
        self.file.sync_data().ok();
    }

    /// Opens the path afresh. A pipe there that has no reader is an error, not a wait.
    pub fn reopen(&mut self) -> io::Result<()> {
        *self = Self::new(self.place.clone(), self.place.open(OFlags::NONBLOCK)?)?;
        tracing::info!("audit log reopened");
        Ok(())
    }

    /// Moves on to the file that the path names now, locks it, and sees how it ends.
    fn prepare(&mut self) -> io::Result<()> {
        let Some(path) = self.place.path() else { return Ok(()) };
        let is_locked = self.lock();
        let named = path.metadata().ok().filter(|named| is_same_file(named, &self.opened));
        let length = match (named, &self.place) {
            (Some(named), Place::Local(path)) if is_locked && named.len() >= local::FILE_BYTES => {
                rotate(path)?;
                self.move_on()?
            }
            (Some(named), _) => named.len(),
            (None, _) => self.move_on()?,
        };
        if self.stream.is_none() && length != self.length {
            let mut last = *b"\n";
            if let Some(end) = length.checked_sub(1) {
                self.file.read_at(&mut last, end)?;
            }
            self.ends_mid_line = last != *b"\n";
            self.length = length;
        }
        Ok(())
    }

    /// Gives the length of the file to write to. A renamed file still keeps records, so it serves
    /// while the path cannot be opened. A deleted one does not.
    fn move_on(&mut self) -> io::Result<u64> {
        match self.reopen() {
            Ok(()) => drop(self.lock()),
            Err(cause) if self.file.metadata()?.nlink() == 0 => return Err(cause),
            Err(_) => {}
        }
        Ok(self.file.metadata()?.len())
    }

    /// Appends are whole without the lock. It only keeps a write in progress from being taken for
    /// half a line, and two processes from both rotating, so it is not waited for long.
    fn lock(&self) -> bool {
        for _ in 0..LOCK_TRIES {
            match self.file.try_lock() {
                Err(TryLockError::WouldBlock) => thread::sleep(LOCK_PAUSE),
                outcome => return outcome.is_ok(),
            }
        }
        false
    }

    fn write_all(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let outcome = match &mut self.stream {
                Some(stream) => stream.write(bytes),
                None => self.file.write(bytes),
            };
            let count = match outcome {
                Ok(0) => return Err(ErrorKind::WriteZero.into()),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
                outcome => outcome?,
            };
            let written = bytes.split_off(..count).unwrap_or_default();
            self.ends_mid_line = !written.ends_with(b"\n");
            self.length += count as u64;
        }
        Ok(())
    }
}

fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    one.dev() == other.dev() && one.ino() == other.ino()
}

/// Each file takes the name of the next older, and the oldest is lost. The newest moves last: until
/// then, its lock holds the other writers back.
fn rotate(newest: &Path) -> io::Result<()> {
    let files = local::with_older(newest);
    for (older, newer) in files.iter().zip(files.iter().skip(1)) {
        crate::input::if_present(fs::rename(newer, older))?;
    }
    Ok(())
}
