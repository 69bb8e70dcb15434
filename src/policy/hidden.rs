//! Files that an ignore file hides from every mode.

use std::sync::Arc;

use super::{Policy, PolicyError, TextFile};
use crate::decision::Rule;
use crate::pattern::Globs;

/// Each file stands alone, so that a `!` in one brand's file does not undo another's.
pub(super) struct IgnoreFile {
    name: Arc<str>,
    lines: Vec<String>,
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
        let lines: Vec<_> = text.lines().flat_map(|line| line.split('\r')).map(str::to_owned).collect();
        Ok(Self { name: Arc::clone(&file.name), globs: Globs::new(&lines), lines })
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
        files
            .find_map(|(file, rules)| Some(IgnoreLine { file, line: rules.globs.matching(path, is_folder)? }))
    }

    pub(crate) fn hides(&self, path: &str, is_folder: bool) -> bool {
        self.hiding(path, is_folder).is_some()
    }

    pub(super) fn ignore_line(&self, IgnoreLine { file, line }: IgnoreLine) -> Option<(Rule, &str)> {
        let file = self.ignore_files.get(file)?;
        let rule = Rule { file: Arc::clone(&file.name), line: u32::try_from(line + 1).ok()? };
        Some((rule, file.lines.get(line)?))
    }
}
