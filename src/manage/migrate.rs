//! JSON modes files to YAML, with the originals kept.

use std::{fs, io, path::PathBuf};

use super::store::{StoredFile, load_alone};
use super::{Level, ManageError, Store, disk::Locked};
use crate::config::{SourceFile, decode, edit, yaml};

pub struct Migration {
    pub yaml: PathBuf,
    pub original: PathBuf,
}

impl Store<'_> {
    pub fn migrate(&self, level: Level) -> Result<Vec<Migration>, ManageError> {
        self.at(level).filter(|file| is_json(file)).map(migrate).collect()
    }
}

fn has_json_name(file: &StoredFile) -> bool {
    file.path.extension().is_some_and(|extension| extension == "json")
}

fn is_json(file: &StoredFile) -> bool {
    let is_json = |text: &str| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
    has_json_name(file)
        || !file.source.is_agent() && decode(&file.source.bytes).is_ok_and(|text| is_json(&text))
}

fn migrate(file: &StoredFile) -> Result<Migration, ManageError> {
    let bytes = yaml::to_string(&edit::document(&file.source)?)?.into_bytes();
    let converted = SourceFile { bytes, ..file.source.clone() };
    // Refuses YAML that has grown past the size limit.
    load_alone(&converted)?;
    let (yaml, original, expected) = if has_json_name(file) {
        (file.path.with_extension("yaml"), file.path.clone(), None)
    } else {
        (file.path.clone(), backup_name(file), Some(&file.source.bytes))
    };
    let write = || {
        let target = Locked::new(&yaml)?;
        let pending = target.prepare(&converted.bytes, &file.path)?;
        if target.read()?.as_ref() != expected {
            return Err(io::Error::other("another program has just written it; try again"));
        } else if original != file.path {
            fs::copy(&file.path, &original)?;
        }
        target.publish(&pending)?;
        target.sync()
    };
    write().map_err(ManageError::at(&yaml))?;
    Ok(Migration { yaml, original })
}

fn backup_name(file: &StoredFile) -> PathBuf {
    let mut path = file.path.with_added_extension("json.bak");
    while fs::symlink_metadata(&path).is_ok() {
        path.add_extension("bak");
    }
    path
}
