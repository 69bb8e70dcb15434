//! The report, as `modegate report` gives it.

use maud::{Html, html};

use super::chart;
use crate::console::parts::{self, number};
use crate::console::web::link;
use crate::report::{Objection, Report};
use crate::text::Plain;

const MAX_SHOWN_MODES: usize = 20;

pub(super) fn of(report: &Report) -> Html {
    let totals = report.totals;
    html! {
        @if report.damaged_lines > 0 {
            p.notice.ask { "Lines of the log that cannot be read: " (number(report.damaged_lines)) }
        }
        @if totals.total() > 0 {
            section.card {
                h2 { "Report on the whole log" }
                dl.totals {
                    div { dt { "Decisions" } dd { (number(totals.total())) } }
                    div.allow { dt { "Allow" } dd { (number(totals.allow)) } }
                    div.ask { dt { "Ask" } dd { (number(totals.ask)) } }
                    div.deny { dt { "Deny" } dd { (number(totals.deny)) } }
                    div { dt { "Approved" } dd { (number(report.approvals.approved)) } }
                    div { dt { "Rejected" } dd { (number(report.approvals.rejected)) } }
                }
                (chart::of(&report.timeline))
            }
            div.columns.report {
                section.card {
                    h2 { "Commonest objections" }
                    @if report.objections.is_empty() { p.muted { "Nothing has been refused." } }
                    ul.findings { @for found in &report.objections { (objection(found)) } }
                }
                section.card { h2 { "By mode" } (modes(report)) }
            }
        }
    }
}

fn objection(objection: &Objection) -> Html {
    html! {
        li {
            div.meta {
                (parts::verdict(objection.verdict))
                strong { (parts::reason(objection.reason)) }
                span { "in " (Plain(&objection.mode)) }
                @if let Some(rule) = &objection.rule { (parts::rule(rule)) }
                strong.push { (number(objection.count)) "×" }
            }
            ul.plain {
                @for example in &objection.examples { li { code.clamp { (Plain(example)) } } }
            }
            @if let Some(command) = &objection.permit {
                pre { span.muted { "# To permit it:\n" } (Plain(command)) }
            }
        }
    }
}

fn modes(report: &Report) -> Html {
    let unlisted = report.modes.len().saturating_sub(MAX_SHOWN_MODES);
    html! {
        table {
            thead {
                tr { th { "Mode" } th.number { "Allow" } th.number { "Ask" } th.number { "Deny" } }
            }
            tbody {
                @for row in report.modes.iter().take(MAX_SHOWN_MODES) {
                    tr {
                        td {
                            a href=(link("activity", &[("mode", &row.mode)])) { (Plain(&row.mode)) }
                        }
                        @for count in [row.counts.allow, row.counts.ask, row.counts.deny] {
                            td.number { (number(count)) }
                        }
                    }
                }
            }
        }
        @if unlisted > 0 { p.muted { "And " (number(unlisted)) " quieter modes." } }
    }
}
