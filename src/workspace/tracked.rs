//! The last good version of one policy file. All workspaces that read the file share it, so an idle
//! one never falls back to a version that the others have seen replaced.

use std::{
    io::{self, ErrorKind},
    sync::Arc,
    time::{Duration, Instant},
};

use super::policy_file::{PolicyFile, Role, Stamp};
use super::settle::{self, AFTER_CHANGE, AFTER_LOSS, MAX_UNWATCHED};
use super::shared::{Content, Shared};
use super::survey;
use crate::config::MAX_FILE_BYTES;
use crate::input::read_within;
use crate::policy::{Policy, PolicyError, Sources};

#[derive(Default)]
pub(super) struct TrackedFile {
    pub state: FileState,
    version: Option<Version>,
    last_look: Option<Instant>,
}

#[derive(Clone, Default)]
pub(super) struct FileState {
    pub good: Option<Content>,
    /// What is wrong with the last version that counted.
    pub fault: Option<Arc<PolicyError>>,
    pub progress: Progress,
}

/// How far the version on disk has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    Saving,
    /// Reading can fail for a passing reason, such as a lack of descriptors, so it is tried again.
    Unreadable,
    Settled,
}

/// What is on disk.
struct Version {
    stamp: Result<Stamp, ErrorKind>,
    first_seen: Instant,
    may_widen: Option<bool>,
}

/// What a workspace knows when it looks at one of its files.
pub(super) struct Look<'a> {
    pub shared: &'a Shared,
    /// The workspace cannot do without the file, so compiling its policy will check the file.
    pub is_in_force: bool,
    pub may_widen: &'a MayWiden<'a>,
}

/// Whether new content may permit more than the last good one, if there is any.
type MayWiden<'a> = dyn Fn(Option<&[u8]>, &[u8]) -> bool + 'a;

impl TrackedFile {
    /// Notes that the file was seen unchanged.
    pub fn seen(&mut self, now: Instant) {
        self.last_look = Some(now);
    }

    pub fn update(&mut self, file: &PolicyFile, look: &Look) {
        let now = look.shared.clock.now();
        let is_watched = self.last_look.replace(now).is_some_and(|last| now - last < MAX_UNWATCHED);
        if self.version.as_ref().is_none_or(|version| version.stamp != file.stamp) {
            self.version = Some(Version { stamp: file.stamp, first_seen: now, may_widen: None });
            self.state.progress = Progress::Saving;
            if !is_watched {
                self.state = FileState::default();
            }
        }
        if self.state.progress == Progress::Settled {
            return;
        }
        match self.finished_content(file, look) {
            Ok(None) => {}
            Ok(Some(bytes)) => self.accept(file, look.shared.content(bytes), look),
            Err(cause) => {
                // An operator who takes a ceiling away has not lifted it.
                if file.role == Role::Ceiling && file.stamp == Err(ErrorKind::NotFound) {
                    self.state.good = None;
                }
                self.state.fault = Some(Arc::new(file.unreadable(cause)));
                self.state.progress = Progress::Unreadable;
            }
        }
    }

    /// The file's bytes, or `None` while it may be half written.
    fn finished_content(&mut self, file: &PolicyFile, look: &Look) -> io::Result<Option<Vec<u8>>> {
        let Some(version) = &mut self.version else { return Ok(None) };
        let clock = &*look.shared.clock;
        let (age, wait) = match file.stamp {
            Ok(stamp) if stamp.len == 0 => (settle::age(stamp, clock), AFTER_LOSS),
            Ok(stamp) => (settle::age(stamp, clock), AFTER_CHANGE),
            // Such a file is refused, which widens nothing. The wait spares a swap a false alarm.
            Err(_) => (Duration::ZERO, AFTER_CHANGE),
        };
        let still_for = age.max(clock.now() - version.first_seen);
        if still_for < wait {
            return Ok(None);
        }
        let opened = match file.open() {
            // It was renamed away after the survey, and the next survey will show that.
            Err(error) if error.kind() == ErrorKind::NotFound && file.stamp.is_ok() => {
                return Ok(None);
            }
            opened => opened?,
        };
        let writers = clock.writers(&opened);
        let bytes = read_within(&opened, MAX_FILE_BYTES)?;
        if file.stamp != Ok(opened.metadata()?.into()) {
            return Ok(None);
        }
        // Closing it lets a waiting writer go on.
        drop(opened);
        let good = self.state.good.as_ref().map(|good| good.as_slice());
        let may_widen = || *version.may_widen.get_or_insert_with(|| (look.may_widen)(good, &bytes));
        Ok(settle::is_finished(writers, still_for, may_widen).then_some(bytes))
    }

    fn accept(&mut self, file: &PolicyFile, content: Content, look: &Look) {
        let previous = self.state.good.replace(content);
        self.state.fault = None;
        self.state.progress = Progress::Settled;
        let is_checked_later = look.is_in_force && previous.is_none();
        if !is_checked_later && previous != self.state.good {
            self.check(file);
            self.state.good = self.state.good.take().or(previous);
        }
    }

    /// Gives up the version that is held as good, if it does not load by itself.
    pub fn check(&mut self, file: &PolicyFile) {
        let Some(content) = &self.state.good else { return };
        let mut alone = Sources::default();
        survey::add(&mut alone, file, content.to_vec());
        if let Err(fault) = Policy::compile(&alone) {
            self.state.good = None;
            self.state.fault = Some(Arc::new(fault));
        }
    }
}
