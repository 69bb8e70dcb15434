//! The audit log: one JSON line for each decision, written before its answer is given.

mod record;

use std::{
    fs::{File, OpenOptions, Permissions},
    io::{self, Write},
    os::{
        fd::AsFd,
        unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt},
    },
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

pub use record::{Record, RecordError};

use crate::text::Plain;
use crate::workspace::lock;

/// A buffer that one huge record grew past this is not kept.
const KEPT_BUFFER_BYTES: usize = 1 << 20;

pub struct AuditLog {
    /// Absent for a standard stream.
    path: Option<PathBuf>,
    state: Mutex<State>,
}

struct State {
    file: File,
    /// Whole lines that await one write, and where that write's outcome goes.
    lines: Vec<u8>,
    outcome: Arc<Outcome>,
    fault: Option<AuditError>,
    /// The file may end in half a line.
    is_torn: bool,
    failures: u64,
}

type Outcome = OnceLock<Result<(), AuditError>>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("the audit log {} cannot be written: {cause}", Plain(name))]
pub struct AuditError {
    name: String,
    cause: Arc<io::Error>,
}

/// Stands for one record. Dropping it writes the record too, so a caller that vanishes loses none.
pub(super) struct Receipt<'a> {
    log: &'a AuditLog,
    outcome: Arc<Outcome>,
}

impl AuditLog {
    /// Appends to a file that only its owner may read. Several processes may share it.
    pub fn open(path: &Path) -> Result<Self, AuditError> {
        let (file, is_torn) = open(path).map_err(|cause| error(Some(path), cause))?;
        Ok(Self::new(Some(path.into()), file, is_torn))
    }

    pub fn to_stream(stream: impl AsFd) -> Result<Self, AuditError> {
        let file = stream.as_fd().try_clone_to_owned().map_err(|cause| error(None, cause))?;
        Ok(Self::new(None, file.into(), false))
    }

    fn new(path: Option<PathBuf>, file: File, is_torn: bool) -> Self {
        let state = State {
            file,
            lines: Vec::new(),
            outcome: Arc::default(),
            fault: None,
            is_torn,
            failures: 0,
        };
        Self { path, state: Mutex::new(state) }
    }

    /// Opens the path afresh, after a rotation. If that fails, records go on into the old file.
    pub fn reopen(&self) -> Result<(), AuditError> {
        let Some(path) = &self.path else { return Ok(()) };
        let reopened = open(path).map_err(|cause| error(Some(path), cause))?;
        let mut state = lock(&self.state);
        (state.file, state.is_torn) = reopened;
        state.fault = None;
        tracing::info!("audit log reopened");
        Ok(())
    }

    /// Whether records are going to a file that no longer has a name.
    pub fn is_deleted(&self) -> bool {
        self.path.is_some() && lock(&self.state).file.metadata().is_ok_and(|file| file.nlink() == 0)
    }

    /// Why the last write failed, if it did.
    pub fn fault(&self) -> Option<AuditError> {
        lock(&self.state).fault.clone()
    }

    pub(super) fn failures(&self) -> u64 {
        lock(&self.state).failures
    }

    /// Makes what was written last through a power cut. A pipe has nothing to sync.
    pub fn sync(&self) {
        lock(&self.state).file.sync_data().ok();
    }

    pub(super) fn append(&self, record: &Record<'_>) -> Receipt<'_> {
        let mut state = lock(&self.state);
        if std::mem::take(&mut state.is_torn) {
            state.lines.push(b'\n');
        }
        let start = state.lines.len();
        if let Err(cause) = serde_json::to_writer(&mut state.lines, record) {
            state.lines.truncate(start);
            let failed = Err(error(self.path.as_deref(), cause.into()));
            return Receipt { log: self, outcome: Arc::new(failed.into()) };
        }
        state.lines.push(b'\n');
        Receipt { log: self, outcome: Arc::clone(&state.outcome) }
    }

    /// One `write` of whole lines in append mode, which other writers cannot split.
    fn flush(&self, state: &mut State) -> Result<(), AuditError> {
        let written =
            state.file.write_all(&state.lines).map_err(|cause| error(self.path.as_deref(), cause));
        if let Err(fault) = &written {
            state.failures +=
                state.lines.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).count()
                    as u64;
            state.is_torn = ends_mid_line(&state.file);
            if state.fault.is_none() {
                tracing::error!(%fault, "denying calls");
            }
        }
        state.fault = written.clone().err();
        state.lines.clear();
        state.lines.shrink_to(KEPT_BUFFER_BYTES);
        state.outcome = Arc::default();
        written
    }
}

impl Receipt<'_> {
    pub fn written(&self) -> Result<(), AuditError> {
        if let Some(outcome) = self.outcome.get() {
            return outcome.clone();
        }
        // Outcomes are only set under the lock, so an unset one is that of the waiting lines.
        let mut state = lock(&self.log.state);
        self.outcome.get_or_init(|| self.log.flush(&mut state)).clone()
    }
}

impl Drop for Receipt<'_> {
    fn drop(&mut self) {
        self.written().ok();
    }
}

fn open(path: &Path) -> io::Result<(File, bool)> {
    // A pipe opened for reading too would never notice that its reader has gone.
    let is_regular = path.metadata().map_or(true, |found| found.is_file());
    let file =
        OpenOptions::new().read(is_regular).append(true).create(true).mode(0o600).open(path)?;
    if is_regular && file.metadata()?.permissions().mode() & 0o077 != 0 {
        file.set_permissions(Permissions::from_mode(0o600))?;
    }
    let is_torn = ends_mid_line(&file);
    Ok((file, is_torn))
}

fn ends_mid_line(file: &File) -> bool {
    let mut last = [b'\n'];
    let end = file.metadata().ok().and_then(|file| file.len().checked_sub(1));
    end.is_some_and(|end| file.read_exact_at(&mut last, end).is_ok()) && last != [b'\n']
}

fn error(path: Option<&Path>, cause: io::Error) -> AuditError {
    AuditError {
        name: path.map_or("stream".into(), |path| path.to_string_lossy().into()),
        cause: Arc::new(cause),
    }
}
