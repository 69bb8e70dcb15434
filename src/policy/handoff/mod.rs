//! Whether one mode may hand work to another.

mod reach;

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::{Policy, Rights, network::fits};
use crate::call::HandOff;
use crate::config::Group;
use crate::decision::{Check, Finding, Reason, Verdict};
use crate::pattern::{Budget, Unknown};
use crate::text::{Plain, Quoted};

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
        let limit = self.row(from);
        let mut budget = Budget::default();
        let found =
            self.first_reached(to, &mut budget, |side, budget| side.wider_than(&limit, budget));
        let target = Quoted(&to.mode.slug);
        let why = match found {
            Ok(None) => return Ok(()),
            Ok(Some((chain, gap))) => {
                let more = if gap.is_trust { "can do more, as it trusts" } else { "can do more" };
                match chain.as_slice() {
                    [_, .., last] => format!(
                        "it can pass work on to {}, which {more}: {}",
                        Quoted(last),
                        gap.call
                    ),
                    _ => format!("that mode {more}: {}", gap.call),
                }
            }
            Err(Unknown) => "it could not be proved that that mode can do no more".into(),
        };
        let subject = from.subject();
        let cause =
            format!("{subject} needs a person's approval to hand off to {target}, because {why}.");
        let advice = format!(
            "Choose a narrower mode, or ask a person to approve this or to list it in the groups of {} \
             as `[modes, {{allow: [{}]}}]`.",
            Quoted(&from.mode.slug),
            Plain(&to.mode.slug)
        );
        Err(Finding::ask(Reason::WiderMode, cause).advise(&advice).by(from.rule(&from.mode.at)))
    }
}

impl Rights {
    /// The verdict, unless it depends on what the target can do.
    pub(super) fn hand_off_as_written(&self, kind: HandOff, target: &str) -> Option<Check> {
        let what = format_args!("hand off to {}", Quoted(target));
        let listed = self.listed(Group::Modes, what, |_, entry| fits(entry, target));
        let is_named = self.mode.grant(Group::Modes).is_some_and(|grant| grant.allow.is_some());
        let delegates = kind == HandOff::Delegate && self.mode.is_orchestrator;
        match listed {
            Err(finding) if finding.verdict == Verdict::Deny => {
                let advice = "Carry on without that mode, or ask a person to change this mode's `modes` lists.";
                Some(Err(finding.advise(advice)))
            }
            Ok(()) if !is_named && !delegates => None,
            listed => Some(listed),
        }
    }
}
