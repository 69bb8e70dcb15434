//! The modes that a mode can reach without asking.
//!
//! Only hand-offs that a list or `groups: []` opens are followed. Any other leads to a mode that can do
//! no more than the one before, and so adds nothing.

use foldhash::HashSet;

use crate::call::HandOff;
use crate::config::Group;
use crate::pattern::{Budget, Unknown};
use crate::policy::compare::{Comparison, Gap, Side};
use crate::policy::{Policy, Rights};

impl Policy {
    /// The nearest mode, `start` included, in which `examine` finds a gap, with the slugs that lead to it.
    pub(crate) fn first_reached<'a>(
        &'a self,
        start: &'a Rights,
        budget: &mut Budget,
        examine: impl Fn(&Side, &mut Budget) -> Comparison,
    ) -> Result<Option<(Vec<&'a str>, Gap)>, Unknown> {
        // Each with the place of the one that leads to it.
        let mut reached: Vec<(&Rights, Option<usize>)> = vec![(start, None)];
        let mut seen = HashSet::from_iter([start.index]);
        let mut otherwise = Ok(None);
        for place in 0.. {
            let Some(&(mode, _)) = reached.get(place) else { break };
            let side = self.side(&mode.mode.slug);
            match examine(&side, budget) {
                Ok(None) => {}
                Ok(Some(gap)) => {
                    let back = std::iter::successors(reached.get(place), |(_, before)| {
                        reached.get((*before)?)
                    });
                    let mut chain: Vec<_> = back.map(|(mode, _)| mode.mode.slug.as_str()).collect();
                    chain.reverse();
                    return Ok(Some((chain, gap)));
                }
                Err(Unknown) => otherwise = Err(Unknown),
            }
            for next in side.rows.iter().flat_map(|row| self.opened_by(row)) {
                if seen.len() == self.modes().len() {
                    break;
                }
                budget.spend(1)?;
                if !seen.contains(&next.index) && self.may_pass(&side, next, budget)? {
                    seen.insert(next.index);
                    reached.push((next, Some(place)));
                }
            }
        }
        otherwise
    }

    /// At least the modes that `row` names as open.
    fn opened_by<'a>(&'a self, row: &'a Rights) -> impl Iterator<Item = &'a Rights> {
        let named = row
            .mode
            .grant(Group::Modes)
            .and_then(|grant| grant.allow.as_deref())
            .unwrap_or_default();
        let is_any =
            row.mode.is_orchestrator || named.iter().any(|entry| entry.value.contains('*'));
        let all = if is_any { self.modes() } else { &[] };
        named.iter().filter_map(|entry| self.mode(&entry.value)).chain(all)
    }

    /// Whether every row of `from` may let a hand-off to `to` go ahead.
    fn may_pass(&self, from: &Side, to: &Rights, budget: &mut Budget) -> Result<bool, Unknown> {
        for row in &from.rows {
            let lists = row.mode.grant(Group::Modes);
            let entries = lists.map_or(0, |lists| {
                lists.allow.as_ref().map_or(0, Vec::len) + lists.ask.len() + lists.deny.len()
            });
            budget.spend(20 + entries / 8)?;
            let passes = match row.hand_off_as_written(HandOff::Delegate, &to.mode.slug) {
                Some(decision) => decision.is_ok(),
                None => !matches!(
                    self.side(&to.mode.slug).wider_than(&self.row(row), budget),
                    Ok(Some(_))
                ),
            };
            if !passes {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
