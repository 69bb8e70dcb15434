//! Files that an ignore file hides from every mode.

use std::sync::Arc;

use super::{Policy, PolicyError, Sources, TextFile};
use crate::config::{RUNTIME_IGNORE_FILES, as_typed};
use crate::decision::Rule;
use crate::pattern::Globs;

/// Each file stands alone, so that a `!` in one brand's file does not undo another's.
pub(super) struct IgnoreFile {
    name: Arc<str>,
    /// The one runtime that the file is for, if it is a runtime's own.
    runtime: Option<&'static str>,
    /// Each with its number.
    lines: Vec<(u32, String)>,
    pub globs: Globs,
    /// What the `!` lines name.
    lifted: Globs,
}

/// The ignore files that hold for one runtime.
#[derive(Clone, Copy)]
pub struct Hidden<'a> {
    files: &'a [IgnoreFile],
    runtime: &'a str,
}

/// The line of an ignore file that hides a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HidingLine<'a> {
    pub text: &'a str,
    file: &'a Arc<str>,
    number: u32,
}

impl HidingLine<'_> {
    pub fn rule(&self) -> Rule {
        Rule { file: Arc::clone(self.file), line: self.number }
    }
}

impl IgnoreFile {
    pub fn all(sources: &Sources) -> Result<Vec<Self>, PolicyError> {
        let mut files: Vec<_> = sources.ignores.iter().map(Self::new).collect::<Result<_, _>>()?;
        for file in sources.worktrees.iter().flat_map(|worktree| &worktree.ignores) {
            // A worktree may hide more, but never show more.
            files.push(Self { lifted: Globs::default(), ..Self::new(file)? });
        }
        Ok(files)
    }

    fn new(file: &TextFile) -> Result<Self, PolicyError> {
        let text = file.text()?;
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            lines.push((number, line.to_owned()));
            // Files do have pasted characters in their names, so such a line counts both ways.
            let typed = as_typed(line.trim_end_matches('\t'));
            if typed != line {
                lines.push((number, typed));
            }
        }
        let own = RUNTIME_IGNORE_FILES.iter().find(|own| own.name == &*file.name);
        Ok(Self {
            name: Arc::clone(&file.name),
            runtime: own.map(|own| own.runtime),
            globs: Globs::new(lines.iter().map(|(_, line)| line)),
            lifted: Globs::new(lines.iter().filter_map(|(_, line)| line.strip_prefix('!'))),
            lines,
        })
    }
}

impl<'a> Hidden<'a> {
    fn files(self) -> impl Iterator<Item = &'a IgnoreFile> {
        self.files.iter().filter(move |file| file.runtime.is_none_or(|own| own == self.runtime))
    }

    pub(super) fn globs(self) -> impl Iterator<Item = &'a Globs> {
        self.files().map(|file| &file.globs)
    }

    pub fn is_empty(self) -> bool {
        self.globs().all(Globs::is_empty)
    }

    /// The line that hides `path` or a folder above it.
    pub fn line(self, path: &str, is_folder: bool) -> Option<HidingLine<'a>> {
        if path.is_empty() {
            return None;
        }
        self.files().find_map(|file| {
            let (number, text) = file.lines.get(file.globs.matching(path, is_folder)?)?;
            Some(HidingLine { text, file: &file.name, number: *number })
        })
    }

    pub fn hides(self, path: &str, is_folder: bool) -> bool {
        self.line(path, is_folder).is_some()
    }

    /// Whether a `!` line names the file itself, as `!.env` does to say that it holds no secret.
    /// One that only opens a folder above it, such as `!src/`, says nothing about the file.
    pub fn lifts(self, path: &str) -> bool {
        let folder = path.rsplit_once('/').map(|(folder, _)| folder);
        self.files().any(|file| {
            file.lifted.matching(path, false).is_some()
                && folder.is_none_or(|folder| file.lifted.matching(folder, true).is_none())
        })
    }
}

impl Policy {
    /// What is hidden from `runtime`. The empty name gives what is hidden from all.
    pub fn hidden<'a>(&'a self, runtime: &'a str) -> Hidden<'a> {
        Hidden { files: &self.ignore_files, runtime }
    }
}
