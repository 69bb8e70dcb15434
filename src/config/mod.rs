//! Text to checked modes with positions: formats, layers and diagnostics. No I/O.

mod mode;
mod source;

pub use mode::{Grant, Group, Located, Mode, Position, Source};
pub use source::{BRANDS, Layer, MAX_FILE_BYTES, SourceFile};
