//! Agent files: Markdown whose front matter holds one mode's keys and whose body is its role.

use std::{borrow::Cow, ops::Range, path::Path};

use super::entry::Defaults;
use super::reader::{Findings, Reader};
use super::yaml::Mark;
use super::{Mode, SourceFile, file, pasted};

/// Autocorrection turns `---` into one long dash.
fn is_fence(line: &str) -> bool {
    let line = line.trim_start_matches(pasted::is_invisible);
    let dashes = line.trim_end_matches(|c: char| c.is_whitespace() || pasted::is_invisible(c));
    dashes == "---"
        || dashes.contains(pasted::is_dash)
            && dashes.chars().all(|c| c == '-' || pasted::is_dash(c))
}

/// Where the front matter is, without its fences, and where the body starts.
pub fn split(text: &str) -> Option<(Range<usize>, usize)> {
    let blank = text.len() - text.trim_start().len();
    let mut lines = text.trim_start().split_inclusive('\n');
    let start = blank + lines.next().filter(|line| is_fence(line))?.len();
    let end = start + lines.clone().take_while(|line| !is_fence(line)).map(str::len).sum::<usize>();
    Some((start..end, end + lines.find(|line| is_fence(line))?.len()))
}

pub(super) fn read(file: &SourceFile, text: &str, findings: &mut Findings) -> Vec<Mode> {
    // YAML takes a lone carriage return for a line break, and the fences must too.
    let text = &if text.contains('\n') { Cow::from(text) } else { text.replace('\r', "\n").into() };
    let stem =
        Path::new(&*file.name).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let starts_example = |line: &str| {
        stem == "README" && line.trim_start().starts_with("```") && !text.starts_with(line)
    };
    let names_a_slug = || {
        text.lines()
            .take_while(|line| !starts_example(line))
            .any(|line| line.trim_start().starts_with("slug:"))
    };
    let (front, body) = match split(text) {
        Some((front, body)) => {
            // Blank lines keep the front matter on the lines that it has in the file.
            let (before, front) = text.split_at(front.end).0.split_at(front.start);
            ("\n".repeat(before.lines().count()) + front, text.split_at(body).1)
        }
        None if text.trim().is_empty() => return Vec::new(),
        // The file may name any slug, so disabling the one in its name would not be enough.
        None if names_a_slug() => {
            let fix = "start the file with a `---` line, and end the keys with another";
            Reader::new(file, text, findings).refuse(
                Mark::START,
                "the front matter is not marked off",
                fix,
            );
            return Vec::new();
        }
        None => (String::new(), &**text),
    };
    file::read_yaml(file, &front, findings, |reader, keys| {
        reader.mode(keys, Some(Defaults { slug: stem, role: body.trim() })).into_iter().collect()
    })
}
