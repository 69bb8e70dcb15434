//! All modes as a table of rights, and which of them agents start in.

use maud::{Html, html};

use super::rights::{GROUPS, cell, group_name};
use super::{current, source_name};
use crate::adapter::current_mode;
use crate::config::Mode;
use crate::console::review::{Review, with_diff};
use crate::console::web::{Form, Reply, link};
use crate::console::{Console, Problem, parts};
use crate::manage;
use crate::policy::Policy;
use crate::text::Plain;

const MAX_ENTRIES_IN_A_CELL: usize = 3;
const MAX_SHOWN_FAULTS: usize = 50;

pub fn page(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let lead = "What an agent in each mode may do in this workspace.";
    let Ok(policy) = console.place()?.policy() else {
        let body = html! {
            (parts::heading("Modes", lead, html! {}))
            p.notice.deny role="alert" {
                "The policy does not load, so new agents are refused everything. "
                "Mend the file in an editor, then reload this page."
            }
            (lint(console, form)?)
        };
        return Ok(Reply::page("Modes", body));
    };
    let actions = html! {
        a.button href="import" { "Import" }
        a.button.primary href="edit" { "New mode" }
    };
    let body = html! {
        (parts::heading("Modes", lead, actions))
        div.toolbar {
            form.grow id="filter" role="search" {
                label {
                    "Find"
                    input type="search" name="text" value=(form.get("text"))
                        placeholder="Slug, name or description";
                }
            }
            (starting_modes(console, &policy))
        }
        div data-live="modes.table" data-from="filter" { (rows(console, &policy, form)) }
        // Lint's proofs can take a while, so the table does not wait for them.
        div data-live="modes.lint" data-lazy {}
    };
    Ok(Reply::page("Modes", body))
}

fn starting_modes(console: &Console, policy: &Policy) -> Html {
    let current = current(console).unwrap_or_default();
    html! {
        form method="post" action="current" {
            label for="current" title="Hooks and proxies without --mode run in it" {
                "Current mode"
            }
            div.joined {
                select id="current" name="slug" required {
                    @if policy.mode(&current).is_none() { option value="" { "None chosen" } }
                    (parts::mode_options(policy, &current))
                }
                button { "Switch" }
            }
        }
        form method="post" action="default" {
            label for="default" title="It applies where no mode is chosen" { "Project's default" }
            div.joined {
                select id="default" name="slug" {
                    option value="" { "None" }
                    (parts::mode_options(policy, policy.default_mode().unwrap_or_default()))
                }
                button { "Set" }
            }
        }
    }
}

pub fn table(console: &Console, form: &Form) -> Result<Html, Problem> {
    Ok(rows(console, &*console.place()?.policy()?, form))
}

fn rows(console: &Console, policy: &Policy, form: &Form) -> Html {
    let wanted = form.get("text").trim().to_lowercase();
    let is_wanted = |mode: &&Mode| {
        let texts = [&mode.slug, &mode.name].into_iter().chain(&mode.description);
        texts.into_iter().any(|text| text.to_lowercase().contains(&wanted))
    };
    let modes: Vec<_> =
        policy.modes().iter().map(|rights| &rights.mode).filter(is_wanted).collect();
    if modes.is_empty() {
        return parts::empty("No mode matches", "Try a part of its slug, name or description.");
    }
    let current = current(console);
    html! {
        div.card.flush {
            table.stacks.rights {
                thead { tr { th { "Mode" } @for group in GROUPS { th { (group_name(group)) } } } }
                tbody { @for mode in modes { (row(policy, mode, current.as_deref())) } }
            }
        }
    }
}

fn row(policy: &Policy, mode: &Mode, current: Option<&str>) -> Html {
    let is_bounded = !policy.bounds(&mode.slug).is_ok_and(|bounds| bounds.is_empty());
    html! {
        tr {
            th scope="row" {
                a href=(link("mode", &[("slug", &mode.slug)])) { (Plain(&mode.name)) }
                @if current == Some(&mode.slug) { " " span.badge.accent { "current" } }
                div.muted { (Plain(&mode.slug)) " · " (source_name(mode.source)) }
                @if is_bounded { div.muted { "further limits apply" } }
            }
            @if let Some(error) = &mode.error {
                td colspan=(GROUPS.len()) {
                    div { span.badge.deny { "disabled" } " " (Plain(error)) }
                }
            } @else {
                @for group in GROUPS {
                    td data-label=(group_name(group)) { (cell(mode, group, MAX_ENTRIES_IN_A_CELL)) }
                }
            }
        }
    }
}

pub fn lint(console: &Console, _: &Form) -> Result<Html, Problem> {
    let mut findings = manage::lint(&console.root, &console.options);
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.diagnostic.severity));
    let unlisted = findings.len().saturating_sub(MAX_SHOWN_FAULTS);
    Ok(html! {
        @if findings.is_empty() {
            p.muted { "Lint finds no faults." }
        } @else {
            section.card {
                h2 { "Faults and warnings" }
                ul.findings {
                    @for finding in findings.iter().take(MAX_SHOWN_FAULTS) {
                        (parts::diagnostic(&finding.diagnostic))
                    }
                }
                @if unlisted > 0 {
                    p.muted {
                        code { "modegate lint" } " lists " (parts::number(unlisted)) " more."
                    }
                }
            }
        }
    })
}

pub fn set_current(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let slug = form.get("slug");
    manage::working(&*console.place()?.policy()?, slug)?;
    current_mode::set(&console.root, slug)?;
    let done = format!("Hooks and proxies without --mode now run in {slug}.");
    Ok(Reply::GoTo(link("modes", &[("done", &done)])))
}

pub fn set_default(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let slug = Some(form.get("slug")).filter(|slug| !slug.is_empty());
    let effect = match slug {
        Some(slug) => format!("Where no mode is chosen, hooks will run in {slug}."),
        None => "Where no mode is chosen, hooks will block every call.".into(),
    };
    let review = Review {
        title: "Set the default mode".into(),
        about: html! { p.card { (Plain(&effect)) } },
        back: html! { a.button href="modes" { "Cancel" } },
        place: &console.place()?,
        form,
    };
    review.run(
        |store| with_diff(store, store.set_default_mode(slug)?),
        |file| Ok(Reply::GoTo(link("modes", &[("done", &format!("Saved to {file}."))]))),
    )
}
