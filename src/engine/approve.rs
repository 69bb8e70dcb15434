//! Settles an `ask` by what a person has answered.

use super::{Engine, Judged};

/// Whether a call gets a record.
#[derive(PartialEq, Eq)]
pub(super) enum Recording {
    Record,
    /// It only repeats one that is waiting for a person.
    Skip,
}

impl Engine {
    pub(super) fn settle(&self, _judged: &mut Judged<'_>) -> Recording {
        Recording::Record
    }
}
