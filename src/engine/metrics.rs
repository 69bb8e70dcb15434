//! Counts decisions, for Prometheus.

use std::{
    fmt::{self, Write},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Instant,
};

use prometheus_client::{
    encoding::{EncodeLabelSet, EncodeLabelValue, LabelValueEncoder, text},
    metrics::{
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use super::{Engine, judge::mode_of};
use crate::call::Call;
use crate::decision::{Answer, Reason, Verdict};
use crate::policy::{self, Policy};

/// Past this many series, further modes are counted without their name.
const MAX_SERIES: usize = 5_000;

pub(super) struct Metrics {
    decisions: Family<Labels, Counter>,
    series: AtomicUsize,
    latency: Histogram,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Labels {
    verdict: Verdict,
    reason: Reason,
    /// Only ever the slug of a working mode, which needs no escaping, or empty.
    mode: String,
}

impl EncodeLabelValue for Verdict {
    fn encode(&self, encoder: &mut LabelValueEncoder<'_>) -> fmt::Result {
        write!(encoder, "{self}")
    }
}

impl EncodeLabelValue for Reason {
    fn encode(&self, encoder: &mut LabelValueEncoder<'_>) -> fmt::Result {
        write!(encoder, "{self}")
    }
}

impl Metrics {
    /// `timed` is absent for a call that reached no policy.
    pub fn count(&self, call: &Call<'_>, answer: &Answer, timed: Option<(&Policy, Instant)>) {
        let mut labels =
            Labels { verdict: answer.verdict(), reason: answer.reason(), mode: String::new() };
        if let Some((policy, started)) = timed {
            self.latency.observe(started.elapsed().as_secs_f64());
            let known =
                policy.mode(mode_of(call, policy)).filter(|rights| rights.mode.error.is_none());
            labels.mode.extend(known.map(|rights| rights.mode.slug.as_str()));
        }
        if self.decisions.get(&labels).map(|counter| counter.inc()).is_none() {
            if self.series.fetch_add(1, Relaxed) >= MAX_SERIES {
                labels.mode.clear();
            }
            self.decisions.get_or_create(&labels).inc();
        }
    }
}

impl Engine {
    #[must_use]
    pub fn with_metrics(self) -> Self {
        let latency = Histogram::new(exponential_buckets(1e-6, 4.0, 11));
        Self {
            metrics: Some(Metrics {
                decisions: Family::default(),
                series: AtomicUsize::new(0),
                latency,
            }),
            ..self
        }
    }

    /// The metrics in the OpenMetrics text format.
    pub fn metrics_text(&self) -> Result<String, fmt::Error> {
        let mut registry = Registry::with_prefix("modegate");
        if let Some(metrics) = &self.metrics {
            registry.register(
                "decisions",
                "Decisions, with the real verdict even in shadow",
                metrics.decisions.clone(),
            );
            registry.register("decision_seconds", "Time to decide a call", metrics.latency.clone());
        }
        for (name, help, count) in [
            ("cache_hits", "Verdicts found in the decision cache", policy::HITS.load(Relaxed)),
            ("cache_misses", "Verdicts sought there in vain", policy::MISSES.load(Relaxed)),
            ("reloads", "Changed policies that took effect", self.workspaces.reloads()),
            (
                "audit_failures",
                "Calls denied for want of a record",
                self.audit().map_or(0, |log| log.failures()),
            ),
        ] {
            registry.register(name, help, ConstCounter::new(count));
        }
        let (loaded, stale) = self.workspaces.census();
        registry.register("workspaces", "Workspaces in memory", ConstGauge::new(loaded as i64));
        registry.register(
            "stale_workspaces",
            "Workspaces on their last good policy",
            ConstGauge::new(stale as i64),
        );
        let mut text = String::new();
        text::encode(&mut text, &registry)?;
        Ok(text)
    }
}
