//! Compares the hand-offs that two versions of a mode spell out.
//!
//! A verdict that changes only because some mode can now do more or less is left out, since that mode's
//! own change shows it.

use serde_json::json;

use super::{Comparison, Example, Side, lists::all_entries};
use crate::call::HandOff;
use crate::config::Group;
use crate::decision::Verdict;
use crate::pattern::Budget;

const CALLS: [(HandOff, &str, &str); 2] =
    [(HandOff::Delegate, "new_task", "mode"), (HandOff::Switch, "switch_mode", "mode_slug")];

pub fn beyond(wide: &Side, narrow: &Side, budget: &mut Budget) -> Comparison {
    let named: Vec<_> =
        all_entries(wide, Group::Modes).chain(all_entries(narrow, Group::Modes)).collect();
    let any_may_differ = named.iter().any(|entry| entry.contains('*'))
        || CALLS
            .iter()
            .any(|&(kind, ..)| as_written(wide, kind, "") != as_written(narrow, kind, ""));
    let others = if any_may_differ { wide.policy.modes() } else { &[] };
    for target in named.iter().copied().chain(others.iter().map(|other| other.mode.slug.as_str())) {
        for (kind, tool, key) in CALLS {
            budget.spend(50 + named.len() / 8)?;
            let judge = |side: &Side| side.verdict(|row| side.policy.hand_off(row, kind, target));
            if as_written(wide, kind, target) != as_written(narrow, kind, target)
                && let Some(gap) =
                    wide.gap(narrow, judge, || Example::with(tool, json!({key: target})))
            {
                return Ok(Some(gap));
            }
        }
    }
    Ok(None)
}

/// The objection, or none, of each row that has a rule for the hand-off.
fn as_written(side: &Side, kind: HandOff, target: &str) -> Vec<Option<Verdict>> {
    let decisions = side.rows.iter().filter_map(|row| row.hand_off_as_written(kind, target));
    decisions.map(|decision| decision.err().map(|objection| objection.verdict)).collect()
}
