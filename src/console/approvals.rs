//! The Approvals page.

use maud::{Html, html};

use super::review::{Review, with_diff};
use super::web::{Form, Reply, link};
use super::{Console, Place, Problem, parts};
use crate::approval::{Request, Response, Status, Store, describe};
use crate::call::Call;
use crate::engine::{audit::Via, respond};
use crate::manage::Level;
use crate::report::remedy;
use crate::text::{Plain, PlainPath};
use crate::workspace::Options;

const TIMES: [(&str, &str); 4] =
    [("15m", "15 minutes"), ("1h", "1 hour"), ("8h", "8 hours"), ("1day", "1 day")];

pub(super) fn page(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let lead = "Calls that an agent may make only if a person agrees, from all your workspaces.";
    let body = html! {
        (parts::heading("Approvals", lead, html! {}))
        div data-live="approvals.list" data-every="1000" {
            (parts::or_problem(list(console, form)))
        }
    };
    Ok(Reply::page("Approvals", body))
}

/// The number beside the tab. A fault in the store is shown on the page itself.
pub(super) fn waiting(console: &Console) -> Html {
    let listing = Store::of(&console.options).and_then(|store| store.list()).unwrap_or_default();
    let count = listing.requests.iter().filter(|request| request.status == Status::Pending).count();
    html! { @if count > 0 { span.count aria-label={ (count) " waiting" } { (count) } } }
}

pub(super) fn count(console: &Console, _: &Form) -> Result<Html, Problem> {
    Ok(waiting(console))
}

/// Oldest first, so that a new request never slides under the pointer in place of another.
pub(super) fn list(console: &Console, _: &Form) -> Result<Html, Problem> {
    let listing = Store::of(&console.options)?.list()?;
    let (pending, answered): (Vec<_>, Vec<_>) =
        listing.requests.iter().partition(|request| request.status == Status::Pending);
    let advice = "A request appears here when an agent needs approval and cannot ask you itself.";
    Ok(html! {
        @for file in &listing.damaged {
            p.notice.ask { (PlainPath(file)) " is damaged, and grants nothing." }
        }
        @if pending.is_empty() {
            (parts::empty("Nothing is waiting", advice))
        }
        @for request in pending {
            article.card.request aria-label={ "Request " (request.id) } {
                (summary(request)) (choices(request))
            }
        }
        @if !answered.is_empty() {
            section.card {
                h2 { "Answered" }
                table.stacks.answered {
                    thead {
                        tr {
                            th { "Call" } th { "Mode" } th { "Answer" }
                            th { span.unseen { "Change" } }
                        }
                    }
                    tbody { @for request in answered.into_iter().rev() { (answered_row(request)) } }
                }
            }
        }
    })
}

fn summary(request: &Request) -> Html {
    html! {
        div.meta {
            h2 { (Plain(&request.mode)) span.muted { " wants to" } }
            span.muted.push { (parts::time(request.requested)) " · " code { (request.id) } }
        }
        dl.wanted {
            @for (verb, target) in request.actions.iter().map(describe) {
                dt { (verb) } dd { pre { (parts::lines(&target)) } }
            }
        }
        @if let Some(caveat) = request.caveat() { (parts::warning(caveat)) }
        p.muted {
            "In " code { (Plain(&request.workspace)) }
            @if let Some(folder) = request.folder() { ", from " code { (Plain(&folder)) } }
            ", with " code { (Plain(&request.tool)) }
            @if !request.runtime.is_empty() { " in " (Plain(&request.runtime)) }
            @if !request.within.is_empty() { ", within " (Plain(&request.within.join(", "))) }
        }
        ul.findings { @for finding in &request.findings { li { (parts::finding(finding)) } } }
    }
}

/// Rejecting has a form of its own, so that Enter in the reason cannot approve.
fn choices(request: &Request) -> Html {
    let id = html! { input type="hidden" name="id" value=(request.id); };
    html! {
        div.answers {
            form.actions method="post" action="approvals" {
                (id)
                button.primary name="answer" value="once" { "Approve once" }
                span.joined {
                    button name="answer" value="for" { "Approve for" }
                    select name="time" aria-label="How long" {
                        @for (time, label) in TIMES {
                            option value=(time) selected[time == "1h"] { (label) }
                        }
                    }
                }
                button formaction="always" { "Always allow…" }
            }
            form.joined method="post" action="approvals" {
                (id)
                input name="reason" aria-label="Reason" placeholder="Reason, told to the agent";
                button.danger name="answer" value="reject" { "Reject" }
            }
        }
    }
}

fn answered_row(request: &Request) -> Html {
    let class = if request.status == Status::Rejected { "badge deny" } else { "badge allow" };
    html! {
        tr {
            th scope="row" {
                @for (verb, target) in request.actions.iter().take(3).map(describe) {
                    div.clamp { span.muted { (verb) " " } code { (Plain(&target)) } }
                }
            }
            td data-label="Mode" { (Plain(&request.mode)) }
            td data-label="Answer" {
                div {
                    span class=(class) { (request.status) }
                    span.muted {
                        " by " (Plain(&request.answered_by))
                        @if request.status.grants() { ", until " (parts::time(request.expires)) }
                        @if !request.reason.is_empty() { ": " (Plain(&request.reason)) }
                    }
                }
            }
            td {
                @if request.status.grants() {
                    form method="post" action="approvals" {
                        input type="hidden" name="id" value=(request.id);
                        button.small name="answer" value="reject" { "Take back" }
                    }
                }
            }
        }
    }
}

pub(super) fn answer(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let response = match form.get("answer") {
        "once" => Response::ApproveOnce,
        "for" => Response::ApproveFor(humantime::parse_duration(form.get("time"))?),
        "reject" => Response::Reject { reason: form.get("reason") },
        _ => return Err("the form has no answer".into()),
    };
    let request = respond(&console.options, form.get("id"), response, Via::Console)?;
    let done = format!("Request {} is {}.", request.id, request.status);
    Ok(Reply::GoTo(link("approvals", &[("done", &done)])))
}

/// Proposes the change of policy after which the call needs no approval.
pub(super) fn always_allow(console: &Console, form: &Form) -> Result<Reply, Problem> {
    let request = Store::of(&console.options)?.find(form.get("id"))?;
    let workspaces = vec![request.workspace.clone().into()];
    let place = Place::open(Options { workspaces, ..console.options.clone() })?;
    let call = Call {
        cwd: &request.cwd,
        runtime: &request.runtime,
        within: &request.within,
        confined: request.confined,
        ..Call::new(&request.mode, &request.tool, "")
    };
    let remedy = remedy(&place.engine, &call, &request.actions).ok_or(
        "no change to one mode would allow this call. Protected files, places outside the \
         workspace and a ceiling's rules are beyond a mode's reach. You can still approve it once \
         or for a time.",
    )?;
    let level = if remedy.is_global { Level::Global } else { Level::Project };
    let review = Review {
        title: "Always allow".into(),
        about: html! { section.card { (summary(&request)) } },
        back: html! { a.button href="approvals" { "Cancel" } },
        place: &place,
        form,
    };
    review.run(
        |store| with_diff(store, store.set(level, &remedy.mode, &remedy.fields)?),
        |file| {
            // This ends the request, and lets the call through before a sidecar has reloaded.
            respond(&console.options, &request.id, Response::ApproveOnce, Via::Console).map_err(
                |cause| format!("{file} is saved, but the request is not answered: {cause}"),
            )?;
            let done = format!("Saved to {file}. Such calls no longer need approval.");
            Ok(Reply::GoTo(link("approvals", &[("done", &done)])))
        },
    )
}
