//! A checked change to one modes file and its rules, ready to be shown and then made.

use std::{fs, io, path::PathBuf};

use super::{Level, ManageError, disk::Locked, swap::Swap};
use crate::config::{Layer, Modes, Source, SourceFile, edit};

pub struct Change {
    pub path: PathBuf,
    /// The modes in force once the change is made.
    pub after: Modes,
    /// `None` where there is no file.
    pub old: Option<Vec<u8>>,
    pub new: Option<SourceFile>,
    pub(super) layer: Layer,
    pub(super) rules: Option<Swap>,
}

impl Change {
    pub fn level(&self) -> Level {
        if self.layer.source() == Source::Project { Level::Project } else { Level::Global }
    }

    /// A warning, if the mode stops following values that it shared with others.
    pub fn ends_sharing(&self, slug: &str) -> Option<String> {
        let values = edit::unshared(self.old.as_ref()?, &self.new.as_ref()?.bytes, slug);
        (!values.is_empty()).then(|| {
            let values = values.join(", ");
            format!("The mode {slug} no longer shares {values}: later changes at the YAML anchor will not reach it.")
        })
    }

    /// Makes the change, unless the file is no longer as it was read.
    pub(super) fn commit(&self) -> Result<(), ManageError> {
        match self.write() {
            Ok(true) => Ok(()),
            Ok(false) => Err(ManageError::Overtaken),
            Err(cause) => Err(ManageError::Io { path: self.path.clone(), cause }),
        }
    }

    fn write(&self) -> io::Result<bool> {
        let file = Locked::new(&self.path)?;
        let is_current = || file.read().map(|now| now == self.old);
        if !is_current()? {
            return Ok(false);
        }
        let Some(new) = &self.new else { return fs::remove_file(&self.path).map(|()| true) };
        let mut pending = file.prepare(&new.bytes, &self.path)?;
        let publish = || {
            self.rules.iter().try_for_each(|rules| rules.prepare(&pending))?;
            // An editor takes no lock, so look again at the last moment.
            if is_current()? { file.publish(&pending).map(|()| true) } else { Ok(false) }
        };
        let published = publish();
        let finished = self.rules.iter().try_for_each(Swap::finish);
        // While new rules are waiting, the pending file is what shows that they do not count.
        pending.disable_cleanup(finished.is_err());
        finished.and(file.sync()).and(published)
    }
}
