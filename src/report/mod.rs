//! Reads audit logs: their newest entries, their totals, and what would lift an objection.

mod entries;
mod logs;
mod recorded;
mod remedy;
mod tally;
mod timeline;

use serde::Serialize;

pub use self::{
    entries::{Entries, Line},
    logs::{Filter, Logs},
    recorded::Recorded,
    remedy::{Remedy, remedy},
    tally::Tally,
    timeline::{Step, Timeline},
};
pub use crate::engine::audit::Entry;

use crate::decision::{Reason, Rule, Verdict};

/// What a log comes to. Its texts are users' own, and need escaping to be shown.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub totals: Counts,
    /// The busiest first.
    pub modes: Vec<ModeCounts>,
    /// The commonest, in order.
    pub objections: Vec<Objection>,
    /// How many rarer ones are left out.
    pub other_objections: usize,
    pub approvals: Approvals,
    /// Of the totals: what programs tried under `modegate run`.
    pub refused_under_run: u64,
    /// Of the totals: calls that went ahead despite their verdict.
    pub allowed_in_shadow: u64,
    pub timeline: Timeline,
    pub damaged_lines: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub allow: u64,
    pub ask: u64,
    pub deny: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct ModeCounts {
    pub mode: String,
    #[serde(flatten)]
    pub counts: Counts,
}

/// The calls of one mode that one rule objected to.
#[derive(Clone, Debug, Serialize)]
pub struct Objection {
    pub count: u64,
    pub mode: String,
    pub verdict: Verdict,
    pub reason: Reason,
    pub rule: Option<Rule>,
    /// Paths or commands, the frequent ones first.
    pub examples: Vec<String>,
    /// The `modegate modes set` command that would permit the examples, if there is one.
    pub permit: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Approvals {
    pub requested: u64,
    /// Answers, whether from a person or from a client's callback.
    pub approved: u64,
    pub rejected: u64,
    /// Calls that an approval let through.
    pub used: u64,
}

impl Counts {
    pub fn total(&self) -> u64 {
        self.allow + self.ask + self.deny
    }

    fn count(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Allow => self.allow += 1,
            Verdict::Ask => self.ask += 1,
            Verdict::Deny => self.deny += 1,
        }
    }

    fn add(&mut self, other: Self) {
        self.allow += other.allow;
        self.ask += other.ask;
        self.deny += other.deny;
    }
}
