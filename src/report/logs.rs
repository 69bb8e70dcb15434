//! The files of a log that is still being written, read from their ends.

use std::{
    fs::File,
    io,
    ops::ControlFlow,
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
};

use super::entries::MAX_LINE_BYTES;
use crate::decision::Verdict;
use crate::engine::audit::{Entry, local_files};
use crate::input::if_present;

const BLOCK_BYTES: usize = 256 << 10;

/// Oldest first. One that is missing counts as empty.
#[derive(Clone, Debug)]
pub struct Logs(Vec<PathBuf>);

/// Which entries are wanted. The default wants all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub mode: Option<String>,
    pub verdict: Option<Verdict>,
    /// Sought anywhere in an entry's line, whatever the case of its ASCII letters.
    pub text: String,
}

impl Logs {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self(paths)
    }

    pub fn local(state_folder: &Path) -> Self {
        Self(local_files(state_folder))
    }

    /// The regular files among them. A pipe could be read only once, and opening one may wait.
    pub fn open(&self) -> io::Result<Vec<File>> {
        let regular = self.0.iter().filter(|path| path.metadata().map_or(true, |at| at.is_file()));
        regular.filter_map(|path| if_present(File::open(path)).transpose()).collect()
    }

    /// Up to `limit` entries, newest first. It reads no further back than it must.
    pub fn newest(&self, filter: &Filter, limit: usize) -> io::Result<Vec<Entry>> {
        let needles = filter.needles();
        let finders: Vec<_> = needles.iter().map(memchr::memmem::Finder::new).collect();
        let mut found = Vec::new();
        let mut lowered = Vec::new();
        for file in self.open()?.iter().rev() {
            lines_backwards(file, |line| {
                if found.len() >= limit {
                    return ControlFlow::Break(());
                }
                lowered.clear();
                lowered.extend(line.iter().map(u8::to_ascii_lowercase));
                if finders.iter().all(|finder| finder.find(&lowered).is_some()) {
                    found.extend(Entry::parse(line).ok().filter(|entry| filter.admits(entry)));
                }
                ControlFlow::Continue(())
            })?;
        }
        Ok(found)
    }
}

impl Filter {
    /// What a wanted line holds, in lower case. Looking for it is much quicker than parsing.
    fn needles(&self) -> Vec<String> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let text = quoted(&self.text);
        let text = text.get(1..text.len() - 1).map(String::from);
        let mode = self.mode.as_deref().map(quoted);
        let verdict = self.verdict.map(|verdict| format!("\"{verdict}\""));
        [text, mode, verdict].into_iter().flatten().map(|text| text.to_ascii_lowercase()).collect()
    }

    fn admits(&self, entry: &Entry) -> bool {
        let verdict = match entry {
            Entry::Call(record) => Some(record.verdict),
            Entry::Reply(_) => None,
        };
        self.mode.as_ref().is_none_or(|mode| mode == entry.mode())
            && self.verdict.is_none_or(|wanted| verdict == Some(wanted))
    }
}

/// Gives `visit` each line without its line break, the last one first.
fn lines_backwards(file: &File, mut visit: impl FnMut(&[u8]) -> ControlFlow<()>) -> io::Result<()> {
    let mut position = file.metadata()?.len();
    // The end of a line whose start has not been read yet.
    let mut rest = Vec::new();
    while position > 0 {
        let size = position.min(BLOCK_BYTES.max(rest.len()) as u64);
        position -= size;
        let mut block = vec![0; size as usize];
        file.read_exact_at(&mut block, position)?;
        if rest.len() < MAX_LINE_BYTES {
            block.append(&mut rest);
        }
        let mut end = block.len();
        for line_break in memchr::memrchr_iter(b'\n', &block) {
            if visit(block.get(line_break + 1..end).unwrap_or_default()).is_break() {
                return Ok(());
            }
            end = line_break;
        }
        block.truncate(end);
        rest = block;
    }
    let _ = visit(&rest);
    Ok(())
}

/// The length of a file, less a last line that is still being written.
pub(super) fn finished_length(file: &File) -> io::Result<u64> {
    let mut end = file.metadata()?.len();
    let mut block = [0; 4 << 10];
    while end > 0 {
        let start = end.saturating_sub(block.len() as u64);
        let (block, _) = block.split_at_mut((end - start) as usize);
        file.read_exact_at(block, start)?;
        if let Some(line_break) = memchr::memrchr(b'\n', block) {
            return Ok(start + line_break as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}
