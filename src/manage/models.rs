//! Sticky models: the model last used in each mode, kept in the user's state folder.

use std::{collections::BTreeMap, fs, io, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::ManageError;
use super::disk::Locked;
use crate::config::decode;
use crate::input::if_present;
use crate::workspace::Options;

const VERSION: u32 = 1;
const MAX_MODEL_BYTES: usize = 256;

#[derive(Deserialize, Serialize)]
struct Saved {
    version: u32,
    #[serde(default)]
    models: BTreeMap<String, String>,
}

impl Saved {
    fn parse(bytes: Option<Vec<u8>>) -> io::Result<Self> {
        let Some(bytes) = bytes else {
            return Ok(Self { version: VERSION, models: BTreeMap::new() });
        };
        match serde_json::from_str::<Self>(&decode(&bytes).map_err(io::Error::other)?) {
            Ok(saved) if saved.version == VERSION => Ok(saved),
            Ok(saved) => Err(io::Error::other(format!(
                "version {} needs another release of modegate",
                saved.version
            ))),
            Err(cause) => Err(io::Error::other(format!("{cause}; mend or delete the file"))),
        }
    }
}

fn path(options: &Options) -> Result<PathBuf, ManageError> {
    Ok(options.state_folder.as_ref().ok_or(ManageError::NoHome)?.join("models.json"))
}

pub fn get(options: &Options, slug: &str) -> Result<Option<String>, ManageError> {
    let path = path(options)?;
    Ok(if_present(fs::read(&path))
        .and_then(Saved::parse)
        .map_err(ManageError::at(&path))?
        .models
        .remove(slug))
}

/// An empty `model` forgets the mode's.
pub fn set(options: &Options, slug: &str, model: &str) -> Result<(), ManageError> {
    if model.len() > MAX_MODEL_BYTES || model.contains(char::is_control) {
        return Err(ManageError::BadModel);
    }
    let path = path(options)?;
    let update = || {
        let file = Locked::new(&path)?;
        let mut saved = Saved::parse(file.read()?)?;
        let old = if model.is_empty() {
            saved.models.remove(slug)
        } else {
            saved.models.insert(slug.into(), model.into())
        };
        // A runtime may report the model on every turn.
        if old.unwrap_or_default() == model {
            Ok(())
        } else {
            file.write(&serde_json::to_vec_pretty(&saved)?)
        }
    };
    update().map_err(ManageError::at(&path))
}
