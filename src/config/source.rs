//! The files that modes come from, and their rank.

use std::{borrow::Cow, sync::Arc};

use super::Source;

/// Whose files are read: modegate's own, then Roo Code's and its forks'. A brand names a modes
/// file, `.{brand}ignore` and `.{brand}/`.
pub const BRANDS: [&str; 6] = ["modegate", "roo", "kilocode", "vjsp", "sypha", "nexgile"];

pub const OWN_MODES_FILE: &str = "modegate.yaml";

/// The name of a brand's modes file in the workspace root.
pub fn modes_file_name(brand: &str) -> String {
    if brand == "modegate" { OWN_MODES_FILE.into() } else { format!(".{brand}modes") }
}

/// An ignore file that hides files from one runtime only.
pub struct RuntimeIgnoreFile {
    pub name: &'static str,
    pub runtime: &'static str,
}

pub const RUNTIME_IGNORE_FILES: [RuntimeIgnoreFile; 3] = [
    RuntimeIgnoreFile { name: ".claudeignore", runtime: "claude-code" },
    RuntimeIgnoreFile { name: ".cursorignore", runtime: "cursor" },
    RuntimeIgnoreFile { name: ".geminiignore", runtime: "gemini" },
];

/// What stands for a file's name in the position of a built-in mode.
pub const BUILTIN: &str = "built-in";

/// The mode that an agent starts in where the project names no other.
pub const USUAL_MODE: &str = "code";

/// The largest policy file.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The most modes in one file.
pub const MAX_MODES: usize = 10_000;

/// Highest first. The highest layer that names a slug replaces it whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// `modegate.yaml` or `.{brand}modes` in the workspace root.
    Project,
    /// `.nexgile/agents/*.md` in the workspace.
    ProjectAgent,
    /// `~/.nexgile/agents/*.md`.
    HomeAgent,
    /// `custom_modes.yaml` or `custom_modes.json` in the global folder.
    Global,
    Builtin,
}

impl Layer {
    pub fn source(self) -> Source {
        match self {
            Self::Project | Self::ProjectAgent => Source::Project,
            Self::HomeAgent | Self::Global => Source::Global,
            Self::Builtin => Source::Builtin,
        }
    }
}

/// A modes or agent file, as read from disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub layer: Layer,
    /// How messages name the file: relative to the workspace if it is inside, else absolute.
    pub name: Arc<str>,
    pub bytes: Vec<u8>,
}

impl SourceFile {
    pub fn builtin() -> Self {
        Self {
            layer: Layer::Builtin,
            name: BUILTIN.into(),
            bytes: include_bytes!("builtin.yaml").into(),
        }
    }

    pub fn is_agent(&self) -> bool {
        matches!(self.layer, Layer::ProjectAgent | Layer::HomeAgent)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("line {line} is not UTF-8 text")]
pub struct NotText {
    pub line: usize,
}

/// A file's text: UTF-8, or whatever its byte-order mark says.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // Some readers stop at a NUL, and would miss the limits after it.
    let fault = if malformed { text.find('\u{fffd}') } else { memchr::memchr(0, text.as_bytes()) };
    match fault {
        Some(offset) => Err(NotText { line: text.split_at(offset).0.split('\n').count() }),
        None => Ok(text),
    }
}
