//! What a mode may do in one group, as a cell of a table.

use maud::{Html, html};

use crate::config::{Group, Mode};
use crate::manage::GrantView;
use crate::text::Plain;

/// In the order that people ask about them.
pub(super) const GROUPS: [Group; 6] =
    [Group::Read, Group::Edit, Group::Command, Group::Mcp, Group::Browser, Group::Modes];

pub(super) fn group_name(group: Group) -> &'static str {
    match group {
        Group::Read => "Read",
        Group::Edit => "Edit",
        Group::Command => "Commands",
        Group::Mcp => "MCP",
        Group::Browser => "Browser",
        Group::Modes => "Hand-offs",
    }
}

/// Shows up to `max_entries` of each list.
pub(super) fn cell(mode: &Mode, group: Group, max_entries: usize) -> Html {
    let Some(grant) = mode.grant(group).map(GrantView::of) else {
        // Hand-offs need no grant.
        let is_granted = group == Group::Modes && mode.error.is_none();
        return html! { @if is_granted { (unlisted(mode, group)) } @else { span.no { "no" } } };
    };
    let list = |class: &str, label: &str, entries: &[&str]| {
        html! {
            @if !entries.is_empty() {
                div.limit {
                    span class=(class) { (label) }
                    @for entry in entries.iter().take(max_entries) { " " code { (Plain(entry)) } }
                    @if entries.len() > max_entries {
                        span.muted { " +" (entries.len() - max_entries) }
                    }
                }
            }
        }
    };
    html! {
        div {
            @match (grant.file_regex, grant.allow.as_deref()) {
                (Some(regex), _) => (list("allow", "only", &[regex])),
                (None, Some([])) => span.no { "nothing allowed" },
                (None, Some(entries)) => (list("allow", "only", entries)),
                (None, None) => (unlisted(mode, group)),
            }
            (list("ask", "ask", &grant.ask))
            (list("deny", "deny", &grant.deny))
            (list("allow", "trust", &grant.trust))
            (list("allow", "products", &grant.products))
            @if let Some(verdict) = grant.unclear {
                div.limit { span class=(verdict) { (verdict) } " if unclear" }
            }
        }
    }
}

/// What becomes of the things that no list names.
fn unlisted(mode: &Mode, group: Group) -> Html {
    html! {
        @if group != Group::Modes {
            span.yes { "yes" }
        } @else if mode.is_orchestrator {
            span.yes { "starts any" }
        } @else {
            span title="A hand-off to a mode that can do more needs approval" { "if no wider" }
        }
    }
}

/// Every group, in full.
pub(super) fn all(mode: &Mode) -> Html {
    html! {
        dl.facts {
            @for group in GROUPS {
                dt { (group_name(group)) } dd { (cell(mode, group, usize::MAX)) }
            }
        }
    }
}
