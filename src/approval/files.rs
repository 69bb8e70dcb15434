//! The store's folder. It has one file for each distinct call, named by the call's key, so a call
//! that nobody was asked about costs one failed look-up.

use std::{
    fs::{self, DirBuilder, File},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, MetadataExt, fchown},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::Request;
use crate::input::if_present;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    /// The file's own name, so that a copy under another name grants nothing.
    key: String,
    requests: Vec<Request>,
}

pub(super) struct Folder(pub PathBuf);

/// While this lives, no other thread or process changes the folder.
pub(super) struct Locked<'a> {
    folder: &'a Folder,
    handle: File,
}

impl Folder {
    pub fn has(&self, key: &str) -> bool {
        self.file(key).exists()
    }

    pub fn keys(&self) -> io::Result<Vec<String>> {
        let mut keys = Vec::new();
        for entry in if_present(fs::read_dir(&self.0))?.into_iter().flatten() {
            let name = entry?.file_name();
            keys.extend(name.to_str().and_then(|name| name.strip_suffix(".json")).map(Into::into));
        }
        Ok(keys)
    }

    /// The requests of one call, or `None` if its file is missing or damaged. Files are replaced
    /// whole, so this needs no lock.
    pub fn read(&self, key: &str) -> Option<Vec<Request>> {
        let file = self.file(key);
        // Reading a FIFO would never end.
        if !file.is_file() {
            return None;
        }
        let saved: Saved = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        (saved.version == VERSION && saved.key == key).then_some(saved.requests)
    }

    pub fn lock(&self) -> io::Result<Locked<'_>> {
        DirBuilder::new().recursive(true).mode(0o700).create(&self.0)?;
        let handle = File::open(&self.0)?;
        handle.lock()?;
        Ok(Locked { folder: self, handle })
    }

    pub fn file(&self, key: &str) -> PathBuf {
        self.0.join(key).with_added_extension("json")
    }
}

impl Locked<'_> {
    /// Replaces the requests of one call in one step. It lasts through a power cut, so a spent
    /// approval cannot come back.
    pub fn write(&self, key: &str, requests: Vec<Request>) -> io::Result<()> {
        let file = self.folder.file(key);
        if requests.is_empty() {
            return if_present(fs::remove_file(file)).map(drop);
        }
        let saved = Saved { version: VERSION, key: key.into(), requests };
        let mut pending = tempfile::NamedTempFile::new_in(&self.folder.0)?;
        pending.write_all(&serde_json::to_vec(&saved)?)?;
        // When root answers for a sidecar's user, the file must stay that user's. Only root can.
        let owner = self.handle.metadata()?;
        fchown(&pending, Some(owner.uid()), Some(owner.gid())).ok();
        pending.as_file().sync_all()?;
        pending.persist(file)?;
        self.handle.sync_all()
    }
}
