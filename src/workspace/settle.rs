//! When a change on disk counts. A save in progress can look like a wider policy.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    time::{Duration, Instant, SystemTime},
};

use super::{PolicyFile, Role, Survey};
use crate::config::Layer;

const AFTER_CHANGE: Duration = Duration::from_millis(50);

/// Longer, because truncating or renaming away is how many saves begin.
const AFTER_LOSS: Duration = Duration::from_secs(1);

/// A survey that differs from the one in force, and for how long it has been seen.
pub(super) struct Pending {
    pub survey: Survey,
    first_seen: Instant,
    last_seen: Instant,
    /// Absence leaves no stamp, so only an unbroken watch shows that a file stayed away.
    watched_since: Instant,
}

impl Pending {
    pub fn note(previous: Option<Self>, survey: Survey) -> Self {
        let now = Instant::now();
        match previous.filter(|previous| previous.survey == survey) {
            Some(same) if now - same.last_seen < AFTER_LOSS => Self { last_seen: now, ..same },
            Some(same) => Self { last_seen: now, watched_since: now, ..same },
            None => Self { survey, first_seen: now, last_seen: now, watched_since: now },
        }
    }

    /// Whether every difference from `in_force` has been still for long enough.
    pub fn is_settled(&self, in_force: Option<&Survey>, root: &Path) -> bool {
        let mut before: HashMap<_, _> =
            in_force.iter().flat_map(|survey| &survey.files).map(keyed).collect();
        let changes_are_still = self
            .survey
            .files
            .iter()
            .map(keyed)
            .all(|(key, file)| before.remove(&key) == Some(file) || self.is_still(file));
        let watched = self.watched_since.elapsed();
        // A loss has no time of its own, but it is no later than its folder's last change.
        let losses_are_old =
            || before.values().all(|file| folder_age(&file.path).max(watched / 2) >= AFTER_LOSS);
        // A first look cannot tell a workspace without some file from one in which it is being replaced.
        let lacks = |role| self.survey.files.iter().all(|file| file.role != role);
        let may_be_between_files = || {
            in_force.is_none()
                && (lacks(Role::Modes(Layer::Project)) || lacks(Role::Ignore))
                && age_of(root).max(watched) < AFTER_CHANGE
        };
        changes_are_still && losses_are_old() && !may_be_between_files()
    }

    fn is_still(&self, file: &PolicyFile) -> bool {
        let seen_for = self.first_seen.elapsed();
        match file.stamp {
            Ok(stamp) => {
                age(stamp.modified).max(seen_for)
                    >= if stamp.len == 0 { AFTER_LOSS } else { AFTER_CHANGE }
            }
            // Such a file is refused, which widens nothing; the wait only spares a swap a false alarm.
            Err(_) => seen_for >= AFTER_CHANGE,
        }
    }
}

fn keyed(file: &PolicyFile) -> ((&Path, &str), &PolicyFile) {
    ((&file.path, &file.name), file)
}

/// Zero for a time in the future, which leaves it to the watch to show stillness.
fn age(modified: Option<SystemTime>) -> Duration {
    modified.and_then(|modified| modified.elapsed().ok()).unwrap_or_default()
}

fn age_of(folder: &Path) -> Duration {
    age(fs::metadata(folder).and_then(|folder| folder.modified()).ok())
}

fn folder_age(file: &Path) -> Duration {
    file.ancestors().skip(1).find(|folder| folder.is_dir()).map(age_of).unwrap_or_default()
}
