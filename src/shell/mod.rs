//! What a Bash command would do, found by following it as Bash would without running anything.
//!
//! `syntax` turns text into a tree, `run` follows the tree's control flow and expansions, and
//! `programs` knows what each program does with its arguments. Every finding goes to a [`Host`],
//! which also answers the few questions that text cannot.

mod effect;
mod entry;
pub mod git;
pub mod glob;
mod programs;
mod redact;
mod run;
mod syntax;
mod text;

pub use effect::{Effect, Landing, Reach, Search, Transfer, TransferKind, Unclear};
pub use entry::{Caught, Invocation, mentioned_in};
pub use redact::{redact, redact_but};
pub use syntax::Script;

pub const MAX_COMMAND_BYTES: usize = 1 << 20;
pub const MAX_NESTING: usize = 64;
/// How many words and pieces of words the text may have. A command or a redirect counts as two more.
const MAX_WORDS: usize = 200_000;

/// Why a command cannot be followed to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the command is longer than the limit of 1 MiB")]
    TooLong,
    #[error("the command is nested deeper than the limit of {MAX_NESTING}")]
    TooDeep,
    #[error("the command holds a NUL character")]
    Nul,
    #[error("it has {0}")]
    Syntax(&'static str),
    #[error("it has more than {MAX_WORDS} words, or takes too many steps to follow")]
    TooMuch,
}

/// A folder that a command can name without spelling it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    /// Where the command starts.
    Start,
    Home,
    /// Where `mktemp` makes its files.
    Temporary,
    /// `$TMPDIR`, if it is set.
    Tmpdir,
}

/// Receives a command's effects in order, and answers for the machine that it would run on.
///
/// A relative path counts from the folder where the command starts. The default answers are those
/// of a machine about which nothing is known.
pub trait Host {
    fn effect(&mut self, effect: Effect);

    fn landmark(&mut self, _landmark: Landmark) -> Option<String> {
        None
    }

    /// The absolute paths that `cd` to `folder` may lead to, and whether it is sure to succeed.
    fn enter(&mut self, folder: &str) -> (Vec<String>, bool) {
        (vec![folder.to_owned()], false)
    }

    /// Whether a path is in the temporary folder, where the exact name of a file does not matter.
    fn is_temporary(&mut self, _path: &str) -> bool {
        false
    }

    /// Whether something is at `path`, or may be by then.
    fn exists(&mut self, _path: &str) -> bool {
        false
    }

    /// Whether `mkdir -p` is sure to succeed.
    fn can_make(&mut self, _folder: &str) -> bool {
        false
    }

    /// The root of the Git work tree that holds `folder`.
    fn repository(&mut self, _folder: &str) -> Option<String> {
        None
    }

    /// The sorted matches of a pattern, spelled from `folder` as the pattern is.
    fn glob(&mut self, _folder: &str, _pattern: &str) -> Option<Vec<String>> {
        None
    }
}

impl Host for Vec<Effect> {
    fn effect(&mut self, effect: Effect) {
        self.push(effect);
    }
}

/// The effects of a command, as far as its text alone shows them.
pub fn analyse(command: &str) -> Result<Vec<Effect>, Fault> {
    let mut effects = Vec::new();
    Script::parse(command)?.follow(&mut effects)?;
    Ok(effects)
}
