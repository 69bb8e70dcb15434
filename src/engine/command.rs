//! Judges what a command would run, read and write.

use super::judge::Judge;
use crate::config::Group;
use crate::decision::{Decision, Objection, Reason};

impl Judge<'_> {
    /// `base` is the folder that it starts in: absolute, or relative to the root.
    pub(super) fn command(&self, _command: &str, _base: &str) -> Decision {
        self.each(|rights| rights.require(Group::Command))?;
        Err(Objection::deny(Reason::UnclearCommand, "Commands are not analysed, so none is allowed."))
    }
}
