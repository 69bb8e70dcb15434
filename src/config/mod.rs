//! Text to checked modes with positions: formats, layers and diagnostics. No I/O.

mod agent;
mod diagnostic;
pub mod edit;
mod entry;
mod file;
mod grant;
mod layers;
mod list;
mod mode;
mod pasted;
mod reader;
mod schema;
mod source;
mod stray;
pub mod yaml;

pub use diagnostic::{Diagnostic, Refused, Severity};
pub use layers::{Modes, load, load_alone};
pub use mode::{Grant, Group, Located, Mode, Position, Source, is_slug};
pub(crate) use pasted::as_typed;
pub use schema::schema;
pub use source::{BRANDS, BUILTIN, Layer, MAX_FILE_BYTES, MAX_MODES, NotText, SourceFile, decode};
