//! What a git repository holds: its checkouts, its build products and its state.
//!
//! Checkouts and products are read straight from the disk, since every hook call and every confined
//! command pays for them. The rest is asked of the installed git, through [`Git`].

mod checkout;
mod config;
mod history;
mod ignore_rules;
mod index;
mod listing;
mod products;
mod runner;
mod status;

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use crate::input::{check_size, if_present, open_regular_file, read_within};
use crate::text::{Plain, PlainPath};
pub use checkout::Checkout;
pub use products::{EntryType, Products, Standing};
pub use runner::{Git, installed_git};
pub use status::{Uncommitted, Untracked};

/// The limit for ignore files, settings and links. The index has its own.
const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", PlainPath(.path))]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} does not lead to a git repository", PlainPath(.0))]
    BrokenLink(PathBuf),
    #[error("git is not installed")]
    NoGit,
    #[error("cannot run git: {0}")]
    CannotRun(io::Error),
    #[error("git {command} failed: {}", Plain(.message))]
    Failed { command: String, message: String },
    #[error("git did not answer in time")]
    TooSlow,
    #[error("that takes more than the limit of {0} questions to git")]
    TooManyRuns(usize),
    #[error("git's answer is larger than the limit of {} MiB", runner::MAX_OUTPUT_BYTES >> 20)]
    TooLong,
}

pub type Result<T> = std::result::Result<T, Error>;

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Unreadable { path: path.to_owned(), cause }
}

/// Opens a regular file, if there is anything at `path`. A FIFO does not make it wait.
fn open_regular(path: &Path) -> Result<Option<File>> {
    if_present(open_regular_file(path)).map_err(unreadable(path))
}

fn read_regular(path: &Path) -> Result<Option<Vec<u8>>> {
    let read = |file: File| {
        check_size(file.metadata()?.len(), MAX_FILE_BYTES)?;
        read_within(file, MAX_FILE_BYTES)
    };
    open_regular(path)?.map(read).transpose().map_err(unreadable(path))
}

/// The fields of git's `-z` output.
fn fields(output: &[u8]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty()).map(String::from_utf8_lossy)
}

fn first_line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).lines().next().unwrap_or_default().to_owned()
}
