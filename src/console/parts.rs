//! The frame of every page, and the pieces that several pages show.
//!
//! maud escapes all text for HTML. [`Plain`] also shows the characters that could reorder or hide
//! part of a path or command.

use std::{fmt::Display, time::SystemTime};

use maud::{DOCTYPE, Html, html};

use super::{Console, Problem, approvals};
use crate::config::{Diagnostic, Severity};
use crate::decision::{Finding, Reason, Rule, Verdict};
use crate::policy::Policy;
use crate::text::{Plain, PlainPath};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tab {
    Modes,
    Try,
    Activity,
    Approvals,
}

impl Tab {
    pub fn name(self) -> &'static str {
        match self {
            Self::Modes => "Modes",
            Self::Try => "Try",
            Self::Activity => "Activity",
            Self::Approvals => "Approvals",
        }
    }

    pub fn page(self) -> String {
        self.name().to_lowercase()
    }
}

fn document(title: &str, body: Html) -> Html {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (Plain(title)) " · modegate" }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/console.css";
                script type="module" src="/assets/console.js" {}
            }
            body { (body) }
        }
    }
}

pub(super) fn frame(console: &Console, at: Tab, title: &str, done: &str, body: Html) -> Html {
    let framed = html! {
        a.skip href="#main" { "Skip to the content" }
        header.top {
            span.brand { img src="/assets/icon.svg" alt="" width="22" height="22"; "modegate" }
            nav aria-label="Pages" {
                @for tab in [Tab::Modes, Tab::Try, Tab::Activity, Tab::Approvals] {
                    a href=(tab.page()) aria-current=[(tab == at).then_some("page")] {
                        (tab.name())
                        @if tab == Tab::Approvals {
                            span data-live="approvals.count" data-every="1500" {
                                (approvals::waiting(console))
                            }
                        }
                    }
                }
            }
            code.workspace title="The workspace" { (workspace_name(console)) }
        }
        main id="main" {
            p.notice.deny id="offline" role="alert" hidden {
                "The console is not answering. Start " code { "modegate console" }
                " again, and open the new address that it prints."
            }
            @if !done.is_empty() {
                p.notice.allow role="status" { (Plain(done)) }
            }
            (body)
        }
    };
    document(title, framed)
}

fn workspace_name(console: &Console) -> String {
    match console.options.home.as_ref().and_then(|home| console.root.strip_prefix(home).ok()) {
        Some(below_home) => format!("~/{}", PlainPath(below_home)),
        None => PlainPath(&console.root).to_string(),
    }
}

/// For a request that reaches no page. It shows nothing of the workspace.
pub(super) fn dead_end(title: &str, advice: &str) -> Html {
    document(title, html! { main { (empty(title, advice)) } })
}

pub(super) fn heading(title: &str, lead: &str, actions: Html) -> Html {
    html! {
        div.heading {
            div { h1 { (Plain(title)) } p.muted { (Plain(lead)) } }
            div.actions { (actions) }
        }
    }
}

pub(super) fn empty(title: &str, advice: impl maud::ToHtml) -> Html {
    html! { div.empty { h2 { (title) } p { (advice) } } }
}

pub(super) fn problem(problem: impl Display) -> Html {
    html! { p.notice.deny role="alert" { (sentence(problem)) } }
}

pub(super) fn warning(warning: impl Display) -> Html {
    html! { p.notice.ask { (sentence(warning)) } }
}

pub(super) fn pattern_warning(found: &Diagnostic) -> Html {
    warning(format_args!("{}. Fix: {}", found.message, found.fix))
}

/// Errors are worded to follow "modegate:", so they start in lower case.
fn sentence(text: impl Display) -> String {
    let mut text = lines(&text.to_string());
    let starts_with_word =
        text.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    if let Some(first) = text.get_mut(..1).filter(|_| starts_with_word) {
        first.make_ascii_uppercase();
    }
    text
}

pub(super) fn or_problem(markup: Result<Html, Problem>) -> Html {
    markup.unwrap_or_else(problem)
}

/// Users' text that keeps its line breaks.
pub(super) fn lines(text: &str) -> String {
    let lines = text.split('\n').map(|line| Plain(&line.replace('\t', "    ")).to_string());
    lines.collect::<Vec<_>>().join("\n")
}

/// A browser drops a line break that comes first in a text area, so one is added.
pub(super) fn area_text(text: &str) -> String {
    format!("\n{text}")
}

pub(super) fn verdict(verdict: Verdict) -> Html {
    html! { span class={ "badge " (verdict) } { (verdict) } }
}

pub(super) fn reason(reason: Reason) -> String {
    reason.to_string().replace('_', " ")
}

pub(super) fn rule(rule: &Rule) -> Html {
    html! { code.rule { (Plain(&rule.file)) ":" (rule.line) } }
}

pub(super) fn finding(finding: &Finding) -> Html {
    html! {
        div.meta {
            (verdict(finding.verdict))
            strong { (reason(finding.reason)) }
            @if let Some(at) = &finding.rule { (rule(at)) }
        }
        p { (lines(&finding.message)) }
    }
}

pub(super) fn diagnostic(found: &Diagnostic) -> Html {
    let (class, label) = match found.severity {
        Severity::Warning => ("badge ask", "warning"),
        Severity::Error => ("badge deny", "error"),
    };
    html! {
        li {
            div.meta { span class=(class) { (label) } code.rule { (found.position) } }
            p { (sentence(&found.message)) }
            @if !found.source_line.is_empty() { pre { (Plain(found.source_line.trim())) } }
            p.muted { "Fix: " (Plain(&found.fix)) }
        }
    }
}

/// The working modes, as the options of a `select`.
pub(super) fn mode_options(policy: &Policy, chosen: &str) -> Html {
    let modes = policy.modes().iter().map(|rights| &rights.mode);
    html! {
        @for mode in modes.filter(|mode| mode.error.is_none() || mode.slug == chosen) {
            option value=(mode.slug) selected[mode.slug == chosen] { (Plain(&mode.slug)) }
        }
    }
}

/// The script puts it in the reader's time zone.
pub(super) fn time(time: SystemTime) -> Html {
    let text = humantime::format_rfc3339_seconds(time.max(SystemTime::UNIX_EPOCH));
    html! { time datetime=(text) { (text) } }
}

/// With a comma between thousands.
pub(super) fn number(count: impl Display) -> String {
    let mut text = count.to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}
