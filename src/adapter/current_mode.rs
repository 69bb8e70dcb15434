//! The mode that `modegate use` chose for a workspace.
//!
//! It is kept in the user's state folder, which the gate protects wherever that lies.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::manage::disk::Locked;
use crate::text::PlainPath;
use crate::workspace::state_folder;

#[derive(Debug, thiserror::Error)]
pub enum CurrentModeError {
    #[error("no mode is chosen for {}: run `modegate use MODE` there, name a defaultMode in its modes file, or pass --mode", PlainPath(.0))]
    Unset(PathBuf),
    #[error("there is no home folder to keep the chosen mode in")]
    NoHome,
    #[error("{}: {}", PlainPath(.0), .1)]
    Io(PathBuf, io::Error),
}

pub fn get(workspace: &Path) -> Result<String, CurrentModeError> {
    let file = file_of(workspace)?;
    match fs::read_to_string(&file) {
        Ok(slug) => Ok(slug.trim().to_owned()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(CurrentModeError::Unset(workspace.into()))
        }
        Err(error) => Err(CurrentModeError::Io(file, error)),
    }
}

pub fn set(workspace: &Path, slug: &str) -> Result<(), CurrentModeError> {
    let file = file_of(workspace)?;
    let saved = Locked::new(&file).and_then(|file| file.write(format!("{slug}\n").as_bytes()));
    saved.map_err(|error| CurrentModeError::Io(file, error))
}

fn file_of(workspace: &Path) -> Result<PathBuf, CurrentModeError> {
    let real =
        workspace.canonicalize().map_err(|error| CurrentModeError::Io(workspace.into(), error))?;
    let name = blake3::hash(real.as_os_str().as_encoded_bytes()).to_hex();
    Ok(state_folder().ok_or(CurrentModeError::NoHome)?.join("current-mode").join(name.as_str()))
}
