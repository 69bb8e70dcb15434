//! Decisions over time, as stacked bars.

use std::time::Duration;

use maud::{Html, html};

use crate::console::parts::{self, number};
use crate::report::{Step, Timeline};

/// A short log is padded on the left, so that its bars are not blocks.
const MIN_BARS: usize = 48;
const HEIGHT: f64 = 100.0;

/// One denial among thousands of calls is what a person looks for, so it stays visible.
const MIN_HEIGHT: f64 = 1.5;

pub(super) fn of(timeline: &Timeline) -> Html {
    let steps = &timeline.steps;
    let (Some(first), Some(last)) = (steps.first(), steps.last()) else { return html! {} };
    let bars = steps.len().max(MIN_BARS);
    let padding = bars - steps.len();
    let step = Duration::from_secs(timeline.step_seconds);
    let start = first.start.checked_sub(step.saturating_mul(padding as u32)).unwrap_or(first.start);
    let peak = steps.iter().map(|step| step.counts.total()).max().unwrap_or_default();
    let scale = format!("{} decisions in {}", number(peak), humantime::format_duration(step));
    html! {
        figure.chart {
            span { (scale) }
            svg viewBox={ "0 0 " (bars) " " (HEIGHT) } preserveAspectRatio="none" role="img"
                aria-label={ "Decisions over time, at most " (scale) } {
                @for (index, step) in steps.iter().enumerate() {
                    (bar(step, padding + index, peak))
                }
            }
            figcaption { (parts::time(start)) (parts::time(last.start + step)) }
        }
    }
}

fn bar(step: &Step, place: usize, peak: u64) -> Html {
    let counts = step.counts;
    let mut top = HEIGHT;
    let mut blocks = Vec::new();
    for (class, count) in [("deny", counts.deny), ("ask", counts.ask), ("allow", counts.allow)] {
        if count > 0 {
            let height = (HEIGHT * count as f64 / peak as f64).max(MIN_HEIGHT);
            top -= height;
            blocks.push((class, format!("{top:.1}"), format!("{height:.1}")));
        }
    }
    html! {
        g transform={ "translate(" (place) ")" } {
            rect width="1" height=(HEIGHT) {}
            @for (class, y, height) in blocks {
                rect class=(class) x="0.1" width="0.8" y=(y) height=(height) {}
            }
            title {
                (humantime::format_rfc3339_seconds(step.start)) ": "
                (number(counts.allow)) " allow, "
                (number(counts.ask)) " ask, "
                (number(counts.deny)) " deny"
            }
        }
    }
}
