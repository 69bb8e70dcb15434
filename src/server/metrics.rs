//! Counts decisions, for Prometheus.

use std::{collections::BTreeMap, fmt, sync::Mutex, time::Instant};

use foldhash::HashMap;
use prometheus_client::{
    encoding::text,
    metrics::{
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use crate::decision::{Reason, Verdict};
use crate::engine::{Engine, Judged};
use crate::workspace::lock;

/// Past this many, further modes are counted without their name.
const MAX_MODES: usize = 2_000;

type Counts = BTreeMap<(Verdict, Reason), u64>;

pub(super) struct Metrics {
    /// By the slug of a working mode, which needs no escaping. Other modes have the empty name.
    decisions: Mutex<HashMap<String, Counts>>,
    latency: Histogram,
}

impl Metrics {
    pub fn new() -> Self {
        let latency = Histogram::new(exponential_buckets(1e-6, 4.0, 11));
        Self { decisions: Mutex::default(), latency }
    }

    pub fn count(&self, judged: &Judged<'_>, started: Instant) {
        let call = &judged.call;
        let is_repeat = !call.callback_outcome.is_empty() || !call.awaited_approval.is_empty();
        if is_repeat || judged.is_listing() {
            return;
        }
        self.latency.observe(started.elapsed().as_secs_f64());
        let mode = judged.known_mode().unwrap_or_default();
        let mut decisions = lock(&self.decisions);
        let counts = match decisions.get_mut(mode) {
            Some(counts) => counts,
            None => {
                let name = if decisions.len() < MAX_MODES { mode } else { "" };
                decisions.entry(name.into()).or_default()
            }
        };
        *counts.entry((judged.answer.verdict(), judged.answer.reason())).or_default() += 1;
    }

    /// In the OpenMetrics text format.
    pub fn text(&self, engine: &Engine) -> Result<String, fmt::Error> {
        let decisions = Family::<[(&str, String); 3], Counter>::default();
        let by_mode = lock(&self.decisions).clone();
        for (mode, counts) in by_mode {
            for ((verdict, reason), count) in counts {
                let labels = [
                    ("verdict", verdict.to_string()),
                    ("reason", reason.to_string()),
                    ("mode", mode.clone()),
                ];
                decisions.get_or_create(&labels).inc_by(count);
            }
        }
        let mut registry = Registry::with_prefix("modegate");
        registry.register("decisions", "Decisions, with the real verdict in shadow", decisions);
        registry.register("decision_seconds", "Time to decide a call", self.latency.clone());
        let (hits, misses) = engine.cache_counts();
        let audit_failures = engine.audit().map_or(0, |log| log.failures());
        for (name, help, count) in [
            ("cache_hits", "Paths answered from memory", hits),
            ("cache_misses", "Paths looked up and remembered", misses),
            ("reloads", "Changed policies that took effect", engine.reloads()),
            ("audit_failures", "Calls denied for want of a record", audit_failures),
        ] {
            registry.register(name, help, ConstCounter::new(count));
        }
        let (loaded, stale) = engine.census();
        for (name, help, count) in [
            ("workspaces", "Workspaces in memory", loaded),
            ("stale_workspaces", "Workspaces on their last good policy", stale),
        ] {
            registry.register(name, help, ConstGauge::new(count as i64));
        }
        let mut text = String::new();
        text::encode(&mut text, &registry)?;
        Ok(text)
    }
}
