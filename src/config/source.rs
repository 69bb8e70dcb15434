//! The files that modes come from, and their rank.

use std::sync::Arc;

/// The forks whose files are read. A brand names `.{brand}modes`, `.{brand}ignore` and `.{brand}/`.
pub const BRANDS: [&str; 5] = ["roo", "kilocode", "vjsp", "sypha", "nexgile"];

/// The largest policy file.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// Highest first. The highest layer that names a slug replaces it whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    /// `.{brand}modes` in the workspace root.
    Project,
    /// `.nexgile/agents/*.md` in the workspace.
    ProjectAgent,
    /// `~/.nexgile/agents/*.md`.
    HomeAgent,
    /// `custom_modes.yaml` or `custom_modes.json` in the global folder.
    Global,
    Builtin,
}

/// A modes or agent file, as read from disk.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub layer: Layer,
    /// How messages name the file: relative to the workspace if it is inside, else absolute.
    pub name: Arc<str>,
    pub bytes: Vec<u8>,
}
