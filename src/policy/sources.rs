//! The files that a policy is compiled from.

use std::{borrow::Cow, sync::Arc};

use super::PolicyError;
use crate::config::{self, SourceFile};

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub modes: Vec<SourceFile>,
    pub ignores: Vec<TextFile>,
    /// A call must pass every one.
    pub ceilings: Vec<SourceFile>,
    pub tools: Option<TextFile>,
    pub worktrees: Vec<WorktreeFiles>,
    /// The absolute paths of the workspace and of folders outside it that a modes file spells out.
    pub absolute_paths: Vec<String>,
}

/// A linked worktree's own policy files. They come from a branch that nobody may have reviewed, so
/// they can only narrow the policy of the served checkout.
#[derive(Clone, Debug, Default)]
pub struct WorktreeFiles {
    pub modes: Vec<SourceFile>,
    pub ignores: Vec<TextFile>,
}

/// An ignore or tools file, as read from disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextFile {
    pub name: Arc<str>,
    pub bytes: Vec<u8>,
}

impl TextFile {
    pub(super) fn text(&self) -> Result<Cow<'_, str>, PolicyError> {
        config::decode(&self.bytes).map_err(|cause| PolicyError::file(&self.name, cause))
    }
}

impl Sources {
    /// Equal exactly for equal sources. It is cryptographic because workspaces with one digest share
    /// a policy, and a repository must not be able to pass for another.
    pub(crate) fn digest(&self) -> blake3::Hash {
        let mut digest = Digest::default();
        digest.add_files(&self.modes, &self.ignores);
        for file in &self.ceilings {
            digest.add(b'c', &file.name, &file.bytes);
        }
        if let Some(file) = &self.tools {
            digest.add(b't', &file.name, &file.bytes);
        }
        for path in &self.absolute_paths {
            digest.add(b'a', path, &[]);
        }
        for worktree in &self.worktrees {
            digest.add(b'w', "", &[]);
            digest.add_files(&worktree.modes, &worktree.ignores);
        }
        digest.0.finalize()
    }

    /// Every file that holds modes.
    pub fn modes_files(&self) -> impl Iterator<Item = &SourceFile> {
        let of_worktrees = self.worktrees.iter().flat_map(|worktree| &worktree.modes);
        self.modes.iter().chain(&self.ceilings).chain(of_worktrees)
    }
}

#[derive(Default)]
struct Digest(blake3::Hasher);

impl Digest {
    fn add(&mut self, role: u8, name: &str, bytes: &[u8]) {
        self.0.update(&[role]).update(name.as_bytes()).update(&[0]);
        self.0.update(blake3::hash(bytes).as_bytes());
    }

    fn add_files(&mut self, modes: &[SourceFile], ignores: &[TextFile]) {
        for file in modes {
            self.add(file.layer as u8, &file.name, &file.bytes);
        }
        for file in ignores {
            self.add(b'i', &file.name, &file.bytes);
        }
    }
}
