//! Agent files: Markdown whose front matter holds one mode's keys and whose body is its role.

use std::path::Path;

use super::entry::Defaults;
use super::reader::{Findings, Reader};
use super::yaml::Mark;
use super::{Mode, SourceFile, file, pasted};

/// Autocorrection turns `---` into one long dash.
fn is_fence(line: &str) -> bool {
    let line = line.trim_start_matches(pasted::is_invisible);
    let dashes = line.trim_end_matches(|c: char| c.is_whitespace() || pasted::is_invisible(c));
    dashes == "---"
        || dashes.contains(pasted::is_dash) && dashes.chars().all(|c| c == '-' || pasted::is_dash(c))
}

/// The front matter, on the lines that it has in the file, and the body.
fn split(text: &str) -> Option<(String, &str)> {
    let content = text.trim_start();
    let mut lines = content.split_inclusive(['\n', '\r']);
    let opening = lines.next().filter(|line| is_fence(line))?;
    let length: usize = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
    let (front, rest) = content.get(opening.len()..)?.split_at(length);
    let closing = rest.split_inclusive(['\n', '\r']).next()?;
    let lines_before =
        text.strip_suffix(content)?.matches('\n').count() + usize::from(!front.starts_with('\n'));
    Some(("\n".repeat(lines_before) + front, rest.get(closing.len()..)?))
}

pub(super) fn read(file: &SourceFile, text: &str, findings: &mut Findings) -> Vec<Mode> {
    let (front, body) = match split(text) {
        Some(parts) => parts,
        None if text.trim().is_empty() => return Vec::new(),
        // The file may name any slug, so disabling the one in its name would not be enough.
        None if text.lines().any(|line| line.trim_start().starts_with("slug:")) => {
            let fix = "start the file with a `---` line, and end the keys with another";
            Reader::new(file, text, findings).refuse(Mark::START, "the front matter is not marked off", fix);
            return Vec::new();
        }
        None => (String::new(), text),
    };
    let stem = Path::new(&*file.name).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    file::read_yaml(file, &front, findings, |reader, keys| {
        reader.mode(keys, Some(Defaults { slug: stem, role: body.trim() })).into_iter().collect()
    })
}
