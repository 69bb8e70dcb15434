//! The audit log: one JSON line for each decision, written before its answer is given.

mod entry;
mod local;
mod record;
mod sink;
mod stream;

use std::{
    io,
    os::fd::AsFd,
    path::{self, Path},
    sync::{Arc, Mutex, OnceLock},
};

use rustix::fs::OFlags;
use serde::Serialize;

pub use self::{
    entry::{Entry, Outcome, RecordError, Reply, Via},
    local::{local_files, local_path},
    record::{Event, LoggedFinding, Record, describe, redacted},
    stream::Stream,
};

use self::sink::{Place, Sink};
use crate::text::Plain;
use crate::workspace::lock;

/// A buffer that one huge record grew past this is not kept.
const KEPT_BUFFER_BYTES: usize = 1 << 20;

/// Room for most records.
const LINE_BYTES: usize = 512;

/// A log that several threads and processes may share. It follows its path through a rotation or
/// a deletion.
pub struct AuditLog {
    place: Place,
    state: Mutex<State>,
    /// Has its own lock, so that a probe does not wait for a write.
    health: Mutex<Health>,
}

struct State {
    sink: Sink,
    /// Whole lines that await one write, and where that write's result goes.
    lines: Vec<u8>,
    written: Arc<Written>,
}

#[derive(Default)]
struct Health {
    fault: Option<AuditError>,
    lost_records: u64,
}

type Written = OnceLock<Result<(), AuditError>>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("the audit log {} cannot be written: {cause}", Plain(name))]
pub struct AuditError {
    name: String,
    cause: Arc<io::Error>,
}

impl AuditError {
    fn new(path: Option<&Path>, cause: io::Error) -> Self {
        let name = path.map_or("stream".into(), |path| path.to_string_lossy().into());
        Self { name, cause: Arc::new(cause) }
    }
}

/// Stands for one record. Dropping it writes the record too, so a caller that vanishes loses none.
pub(super) struct Receipt<'a> {
    log: &'a AuditLog,
    written: Arc<Written>,
}

impl AuditLog {
    /// Appends to a file that only its owner may read.
    pub fn open(path: &Path) -> Result<Self, AuditError> {
        Self::at(path, Place::Named)
    }

    /// The log in the state folder, which is rotated to keep it within a fixed size.
    pub fn local(state_folder: &Path) -> Result<Self, AuditError> {
        Self::at(&local_path(state_folder), Place::Local)
    }

    pub fn to_stream(stream: impl AsFd) -> Result<Self, AuditError> {
        let file = stream.as_fd().try_clone_to_owned();
        let log = file.and_then(|file| Self::new(Place::Inherited, file.into()));
        log.map_err(|cause| AuditError::new(None, cause))
    }

    fn at(path: &Path, place: fn(path::PathBuf) -> Place) -> Result<Self, AuditError> {
        let log = path::absolute(path).map(place).and_then(|place| {
            let file = place.open(OFlags::empty())?;
            Self::new(place, file)
        });
        log.map_err(|cause| AuditError::new(Some(path), cause))
    }

    fn new(place: Place, file: std::fs::File) -> io::Result<Self> {
        let sink = Sink::new(place.clone(), file)?;
        let state = State { sink, lines: Vec::new(), written: Arc::default() };
        Ok(Self { place, state: Mutex::new(state), health: Mutex::default() })
    }

    /// Absolute. A standard stream has none.
    pub fn path(&self) -> Option<&Path> {
        self.place.path()
    }

    /// Writes a record now.
    pub fn write(&self, record: &Record<'_>) -> Result<(), AuditError> {
        self.append(record).written()
    }

    /// Writes a person's answer to a request for approval.
    pub fn write_reply(&self, reply: &Reply) -> Result<(), AuditError> {
        self.append(reply).written()
    }

    /// Why the last write failed, unless the log has recovered since.
    pub fn fault(&self) -> Option<AuditError> {
        lock(&self.health).fault.clone()
    }

    /// How many records could not be written.
    pub fn failures(&self) -> u64 {
        lock(&self.health).lost_records
    }

    /// Does between writes what a write would: lets go of a rotated or deleted file, and notices
    /// that a fault has passed.
    pub fn check(&self) {
        let mut state = lock(&self.state);
        if state.sink.check().is_ok() && lock(&self.health).fault.take().is_some() {
            tracing::info!("the audit log can be written again");
        }
    }

    /// Makes what was written last through a power cut. It does not wait for a write that hangs.
    pub fn sync(&self) {
        if let Ok(state) = self.state.try_lock() {
            state.sink.sync();
        }
    }

    pub(super) fn append(&self, entry: &impl Serialize) -> Receipt<'_> {
        // Outside the lock, since redacting a long command takes a while.
        let mut line = Vec::with_capacity(LINE_BYTES);
        if let Err(cause) = serde_json::to_writer(&mut line, entry) {
            let failed = Err(AuditError::new(self.path(), cause.into()));
            return Receipt { log: self, written: Arc::new(failed.into()) };
        }
        line.push(b'\n');
        let mut state = lock(&self.state);
        state.lines.extend_from_slice(&line);
        Receipt { log: self, written: Arc::clone(&state.written) }
    }

    fn flush(&self, state: &mut State) -> Result<(), AuditError> {
        let written = state.sink.append(&state.lines);
        let written = written.map_err(|cause| AuditError::new(self.path(), cause));
        let mut health = lock(&self.health);
        let earlier_fault = std::mem::replace(&mut health.fault, written.clone().err());
        if let Err(fault) = &written {
            health.lost_records += memchr::memchr_iter(b'\n', &state.lines).count() as u64;
            drop(health);
            if earlier_fault.is_none() {
                tracing::error!(%fault, "denying calls");
            }
        }
        state.lines.clear();
        state.lines.shrink_to(KEPT_BUFFER_BYTES);
        state.written = Arc::default();
        written
    }
}

impl Receipt<'_> {
    pub fn written(&self) -> Result<(), AuditError> {
        if let Some(written) = self.written.get() {
            return written.clone();
        }
        // Results are only set under the lock, so an unset one is that of the waiting lines.
        let mut state = lock(&self.log.state);
        self.written.get_or_init(|| self.log.flush(&mut state)).clone()
    }
}

impl Drop for Receipt<'_> {
    fn drop(&mut self) {
        self.written().ok();
    }
}
