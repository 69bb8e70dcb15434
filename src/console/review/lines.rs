//! The lines of a file that a change rewrites.

use maud::{Html, html};

use crate::config::decode;
use crate::console::parts;
use crate::manage::Change;

const CONTEXT_LINES: usize = 2;
const MAX_SHOWN_LINES: usize = 300;

pub(super) fn of(change: &Change) -> Html {
    let old = decode(change.old.as_deref().unwrap_or_default()).unwrap_or_default();
    let new = decode(change.new.as_ref().map_or(&[], |file| &file.bytes)).unwrap_or_default();
    let old: Vec<_> = old.lines().collect();
    let new: Vec<_> = new.lines().collect();
    let (old, new) = without_common_ends(&old, &new);
    let mut old = old.iter();
    let mut new = new.iter();
    let mut shown = Vec::new();
    while shown.len() < MAX_SHOWN_LINES {
        let line = match (old.as_slice().first(), new.as_slice().first()) {
            (None, None) => break,
            (Some(one), Some(other)) if one == other => {
                old.next();
                html! { span { (text(new.next())) } }
            }
            (Some(one), _) if !new.as_slice().contains(one) => {
                html! { del.deny { (text(old.next())) } }
            }
            _ => html! { ins.allow { (text(new.next())) } },
        };
        shown.push(line);
    }
    html! {
        pre.lines tabindex="0" { @for line in shown { (line) } }
        @if old.len() + new.len() > 0 {
            p.muted { "Only the first " (MAX_SHOWN_LINES) " lines are shown." }
        }
    }
}

fn text(line: Option<&&str>) -> String {
    parts::lines(line.unwrap_or(&""))
}

/// All from the first difference to the last, with a few lines around.
fn without_common_ends<'a>(
    old: &'a [&'a str],
    new: &'a [&'a str],
) -> (&'a [&'a str], &'a [&'a str]) {
    let is_same = |(one, other): &(&&str, &&str)| one == other;
    let start = old.iter().zip(new).take_while(is_same).count();
    let from_end = old.iter().skip(start).rev().zip(new.iter().skip(start).rev());
    let end = from_end.take_while(is_same).count().saturating_sub(CONTEXT_LINES);
    let start = start.saturating_sub(CONTEXT_LINES);
    let middle = |lines: &'a [&'a str]| lines.get(start..lines.len() - end).unwrap_or_default();
    (middle(old), middle(new))
}
