//! Whether one mode may hand work to another.

use super::{Policy, Rights};
use crate::call::HandOff;
use crate::config::Group;
use crate::decision::{Decision, Objection, Reason};
use crate::text::Quoted;

impl Policy {
    /// `from` is the caller's mode, a mode named in `within`, or the ceiling of either.
    pub(crate) fn hand_off(&self, from: &Rights, kind: HandOff, target: &str) -> Decision {
        self.rights(target)?;
        from.listed(Group::Modes, format_args!("hand off to {}", Quoted(target)), |_, entry| {
            entry == target
        })?;
        let is_named = from.mode.grant(Group::Modes).is_some_and(|grant| grant.allow.is_some());
        if is_named || from.is_ceiling || kind == HandOff::Delegate && from.mode.is_orchestrator {
            return Ok(());
        }
        Err(Objection::ask(Reason::WiderMode, format!("Mode {} may be able to do more.", Quoted(target))))
    }
}
