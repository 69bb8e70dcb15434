//! Counts over time, in steps that grow with the span of the log.

use std::{
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

use serde::Serialize;

use super::Counts;
use crate::approval::rfc3339;
use crate::decision::Verdict;

const MAX_STEPS: u64 = 96;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// Each divides the next, so that steps can be merged. Past the last, they double.
const STEP_SECONDS: [u64; 7] = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY];

#[derive(Clone, Debug, Default, Serialize)]
pub struct Timeline {
    pub step_seconds: u64,
    /// From the first call to the last, empty ones too.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    #[serde(with = "rfc3339")]
    pub start: SystemTime,
    #[serde(flatten)]
    pub counts: Counts,
}

pub(super) struct Steps {
    seconds: u64,
    /// By the number of steps since 1970.
    counts: BTreeMap<u64, Counts>,
}

impl Default for Steps {
    fn default() -> Self {
        Self { seconds: MINUTE, counts: BTreeMap::new() }
    }
}

impl Steps {
    pub fn count(&mut self, time: SystemTime, verdict: Verdict) {
        let time = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        self.counts.entry(time / self.seconds).or_default().count(verdict);
        while self.span().is_some_and(|(first, last)| last - first >= MAX_STEPS) {
            let longer = STEP_SECONDS.into_iter().find(|seconds| *seconds > self.seconds);
            let longer = longer.unwrap_or(2 * self.seconds);
            for (step, counts) in std::mem::take(&mut self.counts) {
                self.counts.entry(step * self.seconds / longer).or_default().add(counts);
            }
            self.seconds = longer;
        }
    }

    fn span(&self) -> Option<(u64, u64)> {
        Some((*self.counts.first_key_value()?.0, *self.counts.last_key_value()?.0))
    }

    pub fn timeline(&self) -> Timeline {
        let step = |step| Step {
            start: SystemTime::UNIX_EPOCH + Duration::from_secs(step * self.seconds),
            counts: self.counts.get(&step).copied().unwrap_or_default(),
        };
        let steps = self.span().into_iter().flat_map(|(first, last)| first..=last);
        Timeline { step_seconds: self.seconds, steps: steps.map(step).collect() }
    }
}
