//! When a change on disk counts. A save in progress can look like a wider policy.

use std::{
    fs::{self, File},
    path::Path,
    thread,
    time::{Duration, Instant, SystemTime},
};

use super::policy_file::Stamp;
use crate::system::writers;
pub use crate::system::writers::Writers;

/// Some programs save in several steps, and close the file between them.
pub(super) const AFTER_CHANGE: Duration = Duration::from_millis(50);

/// Longer, because truncating or renaming away is how many saves begin.
pub(super) const AFTER_LOSS: Duration = Duration::from_secs(1);

/// For a change that may widen, where nothing shows whether its writer has finished.
pub(crate) const AFTER_UNSEEN_WRITER: Duration = Duration::from_secs(2);

/// After so long without a look, a file may have had versions that were never seen.
pub(super) const MAX_UNWATCHED: Duration = Duration::from_secs(10);

/// Time, and the system's view of writers. Tests put their own in place of the real ones.
pub trait Clock: Send + Sync {
    fn now(&self) -> Instant;
    /// The time by which files are stamped.
    fn date(&self) -> SystemTime;
    fn sleep(&self, time: Duration);

    fn writers(&self, file: &File) -> Writers {
        writers::of(file)
    }
}

pub(super) struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn date(&self) -> SystemTime {
        SystemTime::now()
    }

    fn sleep(&self, time: Duration) {
        thread::sleep(time);
    }
}

/// Zero for a time in the future, which leaves it to repeated looks to show that nothing changes.
pub(super) fn age(stamp: Stamp, clock: &dyn Clock) -> Duration {
    let now = clock.date();
    stamp.written(now).and_then(|written| now.duration_since(written).ok()).unwrap_or_default()
}

/// How long ago a name last came or went in `folder`, or in the nearest folder above that exists.
pub(super) fn folder_age(folder: &Path, clock: &dyn Clock) -> Duration {
    let found = folder.ancestors().find_map(|folder| fs::metadata(folder).ok());
    found.map(|folder| age(folder.into(), clock)).unwrap_or_default()
}

/// Whether a version that has not changed for `still_for` may replace the one in force.
pub(super) fn is_finished(
    writers: Writers,
    still_for: Duration,
    may_widen: impl FnOnce() -> bool,
) -> bool {
    match writers {
        Writers::None => true,
        Writers::Unknown => still_for >= AFTER_UNSEEN_WRITER || !may_widen(),
        // A program that never closes the file must not keep a stricter version out.
        Writers::Some => still_for >= AFTER_UNSEEN_WRITER && !may_widen(),
    }
}

/// Whether a file that looks have missed for `missed_for` is gone, and not just being replaced.
pub(super) fn is_gone(file: &Path, missed_for: Duration, clock: &dyn Clock) -> bool {
    // A deletion leaves no stamp, but it happened no later than its folder's last change.
    let folder = file.parent().unwrap_or(file);
    missed_for >= 2 * AFTER_LOSS || folder_age(folder, clock) >= AFTER_LOSS
}
