//! The lines of a file that a change rewrites.

use std::time::Duration;

use maud::{Html, html};
use similar::{ChangeTag, TextDiff};

use crate::config::decode;
use crate::console::parts;
use crate::manage::Change;

const CONTEXT_LINES: usize = 2;
const MAX_SHOWN_LINES: usize = 300;

/// After this the diff is still right, but may not be the shortest.
const MAX_SEARCH_TIME: Duration = Duration::from_millis(200);

pub(super) fn of(change: &Change) -> Html {
    let old = decode(change.old.as_deref().unwrap_or_default()).unwrap_or_default();
    let new = decode(change.new.as_ref().map_or(&[], |file| &file.bytes)).unwrap_or_default();
    let diff = TextDiff::configure().timeout(MAX_SEARCH_TIME).diff_lines(&*old, &*new);
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        if !lines.is_empty() {
            lines.push(html! { span.muted { "…" } });
        }
        let changes = hunk.iter().flat_map(|step| diff.iter_changes(step));
        lines.extend(changes.map(|change| line(change.tag(), change.value())));
    }
    html! {
        pre.lines tabindex="0" { @for line in lines.iter().take(MAX_SHOWN_LINES) { (line) } }
        @if lines.len() > MAX_SHOWN_LINES {
            p.muted { "Only the first " (MAX_SHOWN_LINES) " lines are shown." }
        }
    }
}

fn line(tag: ChangeTag, text: &str) -> Html {
    let text = parts::lines(text.trim_end_matches(['\r', '\n']));
    match tag {
        ChangeTag::Equal => html! { span { (text) } },
        ChangeTag::Delete => html! { del.deny { (text) } },
        ChangeTag::Insert => html! { ins.allow { (text) } },
    }
}
