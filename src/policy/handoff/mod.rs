//! Whether one mode may hand work to another.

mod reach;

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::compare::{Comparison, Side, first_gap};
use super::{Policy, Rights, network::fits};
use crate::call::HandOff;
use crate::config::Group;
use crate::decision::{Check, Finding, Reason};
use crate::pattern::{Budget, Unknown};
use crate::text::Quoted;

/// There are as many pairs of modes as the square of their number, so not all can be kept.
const MAX_KEPT: usize = 50_000;

/// The hand-offs that have been proved or refuted, by the rows that they lead from and to.
#[derive(Default)]
pub(super) struct Proofs(Mutex<HashMap<(usize, usize), Check>>);

impl Policy {
    /// `from` is the caller's mode, a mode named in `within`, or the ceiling of either.
    pub(crate) fn hand_off(&self, from: &Rights, kind: HandOff, target: &str) -> Check {
        let to = self.rights(target)?;
        if let Some(decision) = from.hand_off_as_written(kind, target) {
            return decision;
        }
        let key = (from.index, to.index);
        let proofs = || self.hand_offs.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = proofs().get(&key) {
            return known.clone();
        }
        let decision = self.no_wider(from, to);
        let mut proofs = proofs();
        if proofs.len() >= MAX_KEPT {
            proofs.clear();
        }
        proofs.insert(key, decision.clone());
        decision
    }

    fn no_wider(&self, from: &Rights, to: &Rights) -> Check {
        if std::ptr::eq(from, to) {
            return Ok(());
        }
        let (limit, mut budget) = (self.row(from), Budget::default());
        let found =
            self.first_reached(to, &mut budget, |side, budget| side.wider_than(&limit, budget));
        let target = Quoted(&to.mode.slug);
        let why = match found {
            Ok(None) => return Ok(()),
            Ok(Some((chain, gap))) => match chain.as_slice() {
                [_, .., last] => {
                    format!(
                        "it can pass work on to {}, which can do more: {}",
                        Quoted(last),
                        gap.call
                    )
                }
                _ => format!("that mode can do more: {}", gap.call),
            },
            Err(Unknown) => "it could not be proved that that mode can do no more".into(),
        };
        let message = format!(
            "{} needs a person's approval to hand off to {target}, because {why}",
            from.subject()
        );
        Err(Finding::ask(Reason::WiderMode, message).by(from.rule(&from.mode.at)))
    }
}

impl Rights {
    /// The verdict, unless it depends on what the target can do.
    pub(super) fn hand_off_as_written(&self, kind: HandOff, target: &str) -> Option<Check> {
        let what = format_args!("hand off to {}", Quoted(target));
        let listed = self.listed(Group::Modes, what, |_, entry| fits(entry, target));
        let is_named = self.mode.grant(Group::Modes).is_some_and(|grant| grant.allow.is_some());
        let delegates = kind == HandOff::Delegate && self.mode.is_orchestrator;
        (listed.is_err() || is_named || delegates).then_some(listed)
    }
}

impl Side<'_> {
    fn wider_than(&self, other: &Side, budget: &mut Budget) -> Comparison {
        // Edits first, since they make the most telling example.
        let groups = [Group::Edit, Group::Command, Group::Read, Group::Mcp, Group::Browser];
        first_gap(groups.into_iter().map(|group| self.beyond(other, group, budget)))
    }
}
