//! The files that a policy is compiled from.

use std::{borrow::Cow, sync::Arc};

use super::PolicyError;
use crate::config::{self, SourceFile};

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub modes: Vec<SourceFile>,
    pub ignores: Vec<TextFile>,
    pub ceiling: Option<SourceFile>,
    pub tools: Option<TextFile>,
}

/// An ignore or tools file, as read from disk.
#[derive(Clone, Debug)]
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
        let modes = self.modes.iter().map(|file| (file.layer as u8, &file.name, &file.bytes));
        let ignores = self.ignores.iter().map(|file| (b'i', &file.name, &file.bytes));
        let ceiling = self.ceiling.iter().map(|file| (b'c', &file.name, &file.bytes));
        let tools = self.tools.iter().map(|file| (b't', &file.name, &file.bytes));
        let mut hasher = blake3::Hasher::new();
        for (role, name, bytes) in modes.chain(ignores).chain(ceiling).chain(tools) {
            hasher
                .update(&[role])
                .update(name.as_bytes())
                .update(&[0])
                .update(blake3::hash(bytes).as_bytes());
        }
        hasher.finalize()
    }
}
