//! Which of the workspace's files a `fileRegex` admits, shown while it is typed.

use std::{
    path::Path,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use maud::{Html, html};

use crate::analysis::lint_regex;
use crate::console::web::Form;
use crate::console::{Console, Problem, parts};
use crate::pattern::Pattern;
use crate::text::Plain;
use crate::workspace::lock;

/// Each key press asks again, and a walk of a large workspace takes longer than that.
const LIST_KEPT_FOR: Duration = Duration::from_secs(10);
const MAX_FILES: usize = 500_000;
const MAX_MATCHING_TIME: Duration = Duration::from_millis(500);
const MAX_SHOWN: usize = 100;

/// The workspace's files that git does not ignore, sorted, and when they were listed.
#[derive(Default)]
pub struct FileList(Mutex<Option<(Instant, Arc<[String]>)>>);

impl FileList {
    fn of(&self, root: &Path) -> Arc<[String]> {
        let mut kept = lock(&self.0);
        if let Some((listed, files)) = &*kept
            && listed.elapsed() < LIST_KEPT_FOR
        {
            return Arc::clone(files);
        }
        let mut walk = ignore::WalkBuilder::new(root);
        walk.hidden(false).filter_entry(|entry| entry.file_name() != ".git");
        let files = walk
            .build()
            .flatten()
            .filter(|entry| !entry.file_type().is_some_and(|kind| kind.is_dir()));
        let paths =
            files.filter_map(|file| Some(file.path().strip_prefix(root).ok()?.to_str()?.into()));
        let mut paths: Vec<String> = paths.take(MAX_FILES).collect();
        paths.sort_unstable();
        Arc::clone(&kept.insert((Instant::now(), paths.into())).1)
    }
}

/// The query's one field is the pattern.
pub fn files(console: &Console, form: &Form) -> Result<Html, Problem> {
    let Some((_, source)) = form.fields().find(|(_, source)| !source.is_empty()) else {
        return Ok(html! {});
    };
    let pattern =
        Pattern::new(source).map_err(|cause| format!("this is not a valid regex: {cause}"))?;
    let files = console.files.of(&console.root);
    let started = Instant::now();
    let mut admitted = Vec::new();
    let mut refused = Vec::new();
    for path in files.iter().take_while(|_| started.elapsed() < MAX_MATCHING_TIME) {
        if pattern.matches(path) == Ok(true) { admitted.push(path) } else { refused.push(path) }
    }
    let tried = admitted.len() + refused.len();
    Ok(html! {
        @if let Some(finding) = lint_regex(&pattern) {
            (parts::pattern_warning(&finding.diagnostic))
        }
        div.admitted {
            (column("allow", "Admits", &admitted))
            (column("deny", "Refuses", &refused))
        }
        @if tried < files.len() || tried == MAX_FILES {
            p.muted { "Only the first " (parts::number(tried)) " files were tried." }
        }
    })
}

fn column(class: &str, verb: &str, paths: &[&String]) -> Html {
    html! {
        div {
            h3 class=(class) {
                (verb) " " (parts::number(paths.len()))
                @if paths.len() == 1 { " file" } @else { " files" }
            }
            ul {
                @for path in paths.iter().take(MAX_SHOWN) { li { (Plain(path)) } }
                @if paths.len() > MAX_SHOWN {
                    li.muted { "and " (parts::number(paths.len() - MAX_SHOWN)) " more" }
                }
            }
        }
    }
}
