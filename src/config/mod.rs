//! Text to checked modes with positions: formats, layers and diagnostics. No I/O.

mod agent;
mod diagnostic;
pub mod edit;
mod entry;
mod file;
mod flaw;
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

pub use agent::split as split_front_matter;
pub use diagnostic::{Diagnostic, Refused, Severity};
pub use grant::options_of;
pub use layers::{Modes, load, load_alone, load_without_builtin};
pub use list::{List, check_entry};
pub use mode::{Grant, Group, Located, Mode, Position, Source, is_slug};
pub(crate) use pasted::as_typed;
pub use schema::schema;
pub use source::{
    BRANDS, BUILTIN, Layer, MAX_FILE_BYTES, MAX_MODES, NotText, OWN_MODES_FILE,
    RUNTIME_IGNORE_FILES, SourceFile, USUAL_MODE, decode, modes_file_name,
};
