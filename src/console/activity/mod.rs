//! The Activity page: the newest entries of the audit log, and its report.

mod chart;
mod summary;

use std::{
    io,
    sync::{Mutex, MutexGuard},
};

use maud::{Html, html};

use super::web::{Form, Reply};
use super::{Console, Problem, parts};
use crate::decision::Verdict;
use crate::engine::audit::{self, Entry, Event, Outcome, Record, Via};
use crate::report::{Filter, Logs, Tally};
use crate::text::Plain;
use crate::workspace::lock;

const VERDICTS: [Verdict; 3] = [Verdict::Allow, Verdict::Ask, Verdict::Deny];
const MAX_SHOWN_ENTRIES: usize = 200;
const MAX_TARGET_CHARACTERS: usize = 600;

/// The log, and the totals of as much of it as has been read.
pub(super) struct History {
    logs: Logs,
    tally: Mutex<Tally>,
}

impl History {
    pub fn new(logs: Logs) -> Self {
        Self { logs, tally: Mutex::default() }
    }

    pub fn caught_up(&self) -> io::Result<MutexGuard<'_, Tally>> {
        let mut tally = lock(&self.tally);
        tally.catch_up(&self.logs, |_, _| {})?;
        Ok(tally)
    }
}

pub(super) fn page(console: &Console, form: &Form) -> Result<Reply, Problem> {
    // The log may name modes of other workspaces, so these are only suggestions.
    let policy = console.place().and_then(|place| place.policy()).ok();
    let body = html! {
        (parts::heading("Activity", "The audit log as it grows, newest first.", html! {}))
        form.toolbar id="filter" role="search" {
            label.grow {
                "Text"
                input type="search" name="text" value=(form.get("text"))
                    placeholder="Path, command or tool";
            }
            label {
                "Mode"
                input type="search" name="mode" value=(form.get("mode")) list="modes"
                    placeholder="Any" autocomplete="off";
            }
            datalist id="modes" {
                @if let Some(policy) = &policy { (parts::mode_options(policy, "")) }
            }
            label {
                "Verdict"
                select name="verdict" {
                    option value="" { "Any" }
                    @for verdict in VERDICTS {
                        option selected[Some(verdict) == filter(form).verdict] { (verdict) }
                    }
                }
            }
        }
        div.scrolls data-live="activity.decisions" data-from="filter" data-every="1000" tabindex="0"
            role="region" aria-label="Decisions" {
            (parts::or_problem(decisions(console, form)))
        }
        // It needs the whole log, so the page does not wait for it.
        div data-live="activity.report" data-every="3000" data-lazy {
            p.muted { "Adding up the log…" }
        }
    };
    Ok(Reply::page("Activity", body))
}

pub(super) fn report(console: &Console, _: &Form) -> Result<Html, Problem> {
    let place = console.place()?;
    let report = console.history.caught_up().map_err(unreadable)?.report(&place.engine);
    Ok(summary::of(&report))
}

fn unreadable(cause: io::Error) -> String {
    format!("the audit log cannot be read: {cause}")
}

fn filter(form: &Form) -> Filter {
    Filter {
        mode: Some(form.get("mode").trim()).filter(|mode| !mode.is_empty()).map(Into::into),
        verdict: VERDICTS.into_iter().find(|verdict| verdict.to_string() == form.get("verdict")),
        text: form.get("text").trim().into(),
    }
}

pub(super) fn decisions(console: &Console, form: &Form) -> Result<Html, Problem> {
    let entries =
        console.history.logs.newest(&filter(form), MAX_SHOWN_ENTRIES).map_err(unreadable)?;
    if entries.is_empty() && ["text", "mode", "verdict"].iter().any(|name| form.has(name)) {
        return Ok(parts::empty("No decision matches", "New ones that do will appear here."));
    } else if entries.is_empty() {
        let advice = html! {
            "They appear here as agents work. " code { "modegate init" } " turns the local log on. "
            "To watch another, start the console with " code { "--audit-log FILE" } "."
        };
        return Ok(parts::empty("No decisions yet", advice));
    }
    Ok(html! {
        table.stacks.decisions {
            thead { tr { th { "Time" } th { "Verdict" } th { "Mode" } th { "Call" } th { "Why" } } }
            tbody {
                @for entry in &entries {
                    @match entry {
                        Entry::Call(record) => (call_row(console, record)),
                        Entry::Reply(reply) => (reply_row(reply)),
                    }
                }
            }
        }
    })
}

fn call_row(console: &Console, record: &Record<'_>) -> Html {
    let target: String = record.target().chars().take(MAX_TARGET_CHARACTERS).collect();
    let is_elsewhere = console.root.as_os_str() != record.workspace.as_ref();
    html! {
        tr {
            td.muted { (parts::time(record.time)) }
            td { (parts::verdict(record.verdict)) }
            td { (Plain(record.judged_mode())) }
            td {
                div.clamp {
                    span.muted { (Plain(&record.tool)) } " " code { (Plain(&target)) }
                    @if is_elsewhere { span.muted { " in " (Plain(&record.workspace)) } }
                }
            }
            td { div { (why(record)) } }
        }
    }
}

fn why(record: &Record<'_>) -> Html {
    let is_allowed = record.verdict == Verdict::Allow;
    html! {
        @if !is_allowed {
            (parts::reason(record.reason))
            @if let Some(rule) = &record.rule { " " (parts::rule(rule)) }
            @if record.shadow { span.muted { ", let through in shadow" } }
        }
        @if record.event == Some(Event::Callback) {
            div.muted { "the client's callback: " (Plain(&record.callback_outcome)) }
        }
        @if let Some(id) = &record.approval_id {
            div.muted { @if is_allowed { "approval " } @else { "request " } code { (Plain(id)) } }
        }
    }
}

fn reply_row(reply: &audit::Reply) -> Html {
    html! {
        tr {
            td.muted { (parts::time(reply.time)) }
            td {
                span.badge.accent {
                    @if reply.outcome == Outcome::Approved { "approved" } @else { "rejected" }
                }
            }
            td { (Plain(&reply.mode)) }
            td {
                div.clamp {
                    "by " (Plain(&reply.by))
                    @if reply.via == Via::Console { " in the console" } @else { " in a terminal" }
                    @if !reply.note.is_empty() { ": " (Plain(&reply.note)) }
                }
            }
            td { div.muted { "request " code { (Plain(&reply.approval_id)) } } }
        }
    }
}
