//! Files that an ignore file hides from every mode.

use std::sync::Arc;

use super::{Policy, PolicyError, TextFile};
use crate::config::as_typed;
use crate::decision::Rule;
use crate::pattern::Globs;

/// Each file stands alone, so that a `!` in one brand's file does not undo another's.
pub(super) struct IgnoreFile {
    name: Arc<str>,
    /// Each with its number.
    lines: Vec<(u32, String)>,
    globs: Globs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct IgnoreLine {
    file: usize,
    line: usize,
}

impl IgnoreFile {
    pub fn new(file: &TextFile) -> Result<Self, PolicyError> {
        let text = file.text()?;
        let numbered = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
        // Files do have such characters in their names, so a pasted line counts both as it is and as it was typed.
        let readings = |(number, line): (u32, &str)| {
            let typed = Some(as_typed(line.trim_end_matches('\t'))).filter(|typed| typed != line);
            [line.to_owned()].into_iter().chain(typed).map(move |line| (number, line))
        };
        let lines: Vec<_> = numbered.flat_map(readings).collect();
        Ok(Self {
            name: Arc::clone(&file.name),
            globs: Globs::new(lines.iter().map(|(_, line)| line)),
            lines,
        })
    }
}

impl Policy {
    pub(crate) fn hides_anything(&self) -> bool {
        self.ignore_files.iter().any(|file| !file.globs.is_empty())
    }

    pub(super) fn ignore_globs(&self) -> impl Iterator<Item = &Globs> {
        self.ignore_files.iter().map(|file| &file.globs)
    }

    #[inline]
    pub(super) fn hiding(&self, path: &str, is_folder: bool) -> Option<IgnoreLine> {
        let mut files = self.ignore_files.iter().enumerate().filter(|_| !path.is_empty());
        files.find_map(|(file, rules)| {
            Some(IgnoreLine { file, line: rules.globs.matching(path, is_folder)? })
        })
    }

    pub(crate) fn hides(&self, path: &str, is_folder: bool) -> bool {
        self.hiding(path, is_folder).is_some()
    }

    pub(super) fn ignore_line(
        &self,
        IgnoreLine { file, line }: IgnoreLine,
    ) -> Option<(Rule, &str)> {
        let file = self.ignore_files.get(file)?;
        let (line, text) = file.lines.get(line)?;
        Some((Rule { file: Arc::clone(&file.name), line: *line }, text))
    }
}
