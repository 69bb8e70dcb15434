//! A workspace's modes files, and which of them a change belongs in.

use std::path::{Path, PathBuf};

use super::{Change, Fields, ManageError, view::unknown_mode};
use crate::analysis::{Diff, diff};
use crate::config::edit::{self, Entry};
use crate::config::{self, Layer, Mode, Modes, Source, SourceFile};
use crate::policy::{Policy, PolicyError};
use crate::workspace::{Options, Survey, Workspace};

/// Each attempt that fails means that another writer has succeeded.
const MAX_ATTEMPTS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Project,
    Global,
}

impl Level {
    pub(super) fn source(self) -> Source {
        if self == Self::Project { Source::Project } else { Source::Global }
    }
}

#[derive(Clone)]
pub(super) struct StoredFile {
    pub path: PathBuf,
    pub source: SourceFile,
    /// As the file by itself defines them.
    pub modes: Vec<Mode>,
}

impl StoredFile {
    pub fn defines(&self, slug: &str) -> bool {
        self.modes.iter().any(|mode| mode.slug == slug)
    }

    /// The keys of a mode that this file defines.
    pub fn entry(&self, slug: &str) -> Result<Entry, ManageError> {
        let mut entries = edit::entries(&self.source)?.into_iter();
        Ok(entries
            .find(|entry| self.source.is_agent() || edit::slug_of(entry) == slug)
            .unwrap_or_default())
    }
}

/// The modes files at one moment, highest layer first. All of them load.
pub struct Store<'a> {
    pub(super) root: &'a Path,
    pub(super) options: &'a Options,
    pub(super) files: Vec<StoredFile>,
    survey: Survey,
}

pub(super) fn load_alone(file: &SourceFile) -> Result<Modes, ManageError> {
    Ok(config::load_alone(file).map_err(PolicyError::from)?)
}

impl<'a> Store<'a> {
    pub fn read(workspace: &'a Workspace, options: &'a Options) -> Result<Self, ManageError> {
        let mut survey = workspace.survey();
        if survey.files.iter().any(|file| file.path.metadata().is_ok_and(|file| file.len() == 0)) {
            // It may be a save in progress, which loading the policy waits for.
            workspace.snapshot();
            survey = workspace.survey();
        }
        survey.keep_editable_modes();
        let sources = survey.read()?.modes.into_iter().chain([SourceFile::builtin()]);
        let paths = survey.files.iter().map(|file| file.path.clone()).chain([PathBuf::new()]);
        let files = paths.zip(sources).map(|(path, source)| {
            Ok(StoredFile { path, modes: load_alone(&source)?.modes, source })
        });
        Ok(Self {
            root: workspace.root().path(),
            options,
            files: files.collect::<Result<_, ManageError>>()?,
            survey,
        })
    }

    /// Makes the change that `plan` gives, planning again if another writer got in first.
    pub fn change<E: From<ManageError>>(
        workspace: &Workspace,
        options: &Options,
        mut plan: impl FnMut(&Store) -> Result<Change, E>,
    ) -> Result<Change, E> {
        for _ in 0..MAX_ATTEMPTS {
            let change = plan(&Store::read(workspace, options)?)?;
            match change.commit() {
                Err(ManageError::Overtaken) => {}
                outcome => return outcome.map(|()| change).map_err(E::from),
            }
        }
        Err(ManageError::Overtaken.into())
    }

    /// Without the files that outrank `level`.
    pub(super) fn down_from(&self, level: Level) -> Self {
        let counts = |file: &&StoredFile| {
            level == Level::Project || file.source.layer.source() != Source::Project
        };
        let files = self.files.iter().filter(counts).cloned().collect();
        Self { files, survey: self.survey.clone(), ..*self }
    }

    pub(super) fn modes(&self) -> Result<Modes, ManageError> {
        load(self.files.iter().map(|file| &file.source))
    }

    pub(super) fn at(&self, level: Level) -> impl Iterator<Item = &StoredFile> {
        self.files.iter().filter(move |file| file.source.layer.source() == level.source())
    }

    /// The brand that the workspace already uses, else the first.
    pub(super) fn brand(&self) -> &'static str {
        self.used_brand().or(self.options.brands().next()).unwrap_or_default()
    }

    pub(super) fn used_brand(&self) -> Option<&'static str> {
        let names: [fn(&str) -> String; 3] = [
            config::modes_file_name,
            |brand| format!(".{brand}"),
            |brand| format!(".{brand}ignore"),
        ];
        names.into_iter().find_map(|name| {
            self.options.brands().find(|brand| self.root.join(name(brand)).exists())
        })
    }

    /// The modes file for `slug`: the one that has it, else the usual one, which need not exist yet.
    pub(super) fn modes_file(&self, level: Level, slug: &str) -> Result<StoredFile, ManageError> {
        let files = || self.at(level).filter(|file| !file.source.is_agent());
        if let Some(file) = files().find(|file| file.defines(slug)).or_else(|| files().next()) {
            return Ok(file.clone());
        }
        let (layer, path, name) = match level {
            Level::Project => {
                let name = config::modes_file_name(self.brand());
                (Layer::Project, self.root.join(&name), name)
            }
            Level::Global => {
                let path = self
                    .options
                    .global_folders
                    .first()
                    .ok_or(ManageError::NoHome)?
                    .join("custom_modes.yaml");
                let name = path.to_string_lossy().into();
                (Layer::Global, path, name)
            }
        };
        Ok(StoredFile {
            path,
            source: SourceFile { layer, name: name.into(), bytes: Vec::new() },
            modes: Vec::new(),
        })
    }

    /// The highest file, of any level, that defines `slug`.
    pub(super) fn defining(&self, slug: &str) -> Result<&StoredFile, ManageError> {
        let slugs = self.files.iter().flat_map(|file| &file.modes).map(|mode| mode.slug.as_str());
        self.files.iter().find(|file| file.defines(slug)).ok_or_else(|| unknown_mode(slug, slugs))
    }

    fn defining_at(&self, level: Level, slug: &str) -> Result<&StoredFile, ManageError> {
        if let Some(file) = self.at(level).find(|file| file.defines(slug)) {
            return Ok(file);
        }
        let place = match self.defining(slug)?.source.layer.source() {
            Source::Project => "the project's; leave out --global",
            Source::Global => "global; add --global",
            Source::Builtin => "built in, so it can be overridden but not removed",
        };
        Err(ManageError::Elsewhere(slug.into(), place))
    }

    /// The keys of a mode as they are written in the highest file that defines it.
    pub fn entry(&self, slug: &str) -> Result<(Entry, Source), ManageError> {
        let file = self.defining(slug)?;
        Ok((file.entry(slug)?, file.source.layer.source()))
    }

    /// How `change` alters rights. A global mode matters to other workspaces even if this one
    /// overrides it, so a change to a global file is shown as they see it.
    pub fn rights_diff(&self, change: &Change) -> Result<Diff, ManageError> {
        let store = self.down_from(change.level());
        let before = store.modes()?;
        let after = store.modes_with(&change.path, change.new.as_ref())?;
        Ok(diff(&Policy::of_modes(before.modes), &Policy::of_modes(after.modes)))
    }

    /// Sets or removes `defaultMode` in the project's modes file.
    pub fn set_default_mode(&self, slug: Option<&str>) -> Result<Change, ManageError> {
        if let Some(slug) = slug {
            self.defining(slug)?;
        }
        let named = self.modes()?.default_mode.map(|slug| slug.at.file);
        let file = match self.files.iter().find(|file| Some(&file.source.name) == named.as_ref()) {
            Some(file) => file.clone(),
            None => self.modes_file(Level::Project, "")?,
        };
        self.rewrite(&file, Some(edit::set_default_mode(&file.source, slug)?))
    }

    pub fn add(&self, level: Level, slug: &str, fields: &Fields) -> Result<Change, ManageError> {
        if let Some(file) = self.at(level).find(|file| file.defines(slug)) {
            return Err(ManageError::Exists {
                slug: slug.into(),
                file: file.source.name.to_string(),
            });
        } else if !config::is_slug(slug) {
            let cause = "a slug has only letters, digits and `-`".into();
            return Err(ManageError::WouldBeDisabled { slug: slug.into(), cause });
        }
        let entry = [("slug", slug), ("name", slug)].map(|(key, value)| (key.into(), value.into()));
        self.put(&self.modes_file(level, slug)?, &[fields.apply(entry.into_iter().collect())?])
    }

    /// A built-in mode is first copied to `level`.
    pub fn set(&self, level: Level, slug: &str, fields: &Fields) -> Result<Change, ManageError> {
        let highest = self.defining(slug)?;
        if highest.source.layer == Layer::Builtin {
            return self
                .put(&self.modes_file(level, slug)?, &[fields.apply(highest.entry(slug)?)?]);
        }
        let file = self.defining_at(level, slug)?;
        self.put(file, &[fields.apply(file.entry(slug)?)?])
    }

    /// Leaves the mode's rules where they are.
    pub fn remove(&self, level: Level, slug: &str) -> Result<Change, ManageError> {
        let file = self.defining_at(level, slug)?;
        let new =
            (!file.source.is_agent()).then(|| edit::remove(&file.source, slug)).transpose()?;
        self.rewrite(file, new)
    }

    /// Refused if any of `entries` would not work.
    pub(super) fn put(&self, file: &StoredFile, entries: &[Entry]) -> Result<Change, ManageError> {
        let source = SourceFile { bytes: edit::put(&file.source, entries)?, ..file.source.clone() };
        let alone = load_alone(&source)?;
        let change = self.rewrite(file, Some(source.bytes))?;
        let slugs: foldhash::HashSet<_> = entries.iter().map(edit::slug_of).collect();
        // With the other files, a mode can also be disabled for disagreeing with another brand's.
        let merged = change
            .after
            .modes
            .iter()
            .filter(|mode| mode.source == source.layer.source() && !file.source.is_agent());
        let written = alone
            .modes
            .iter()
            .chain(merged)
            .filter(|mode| file.source.is_agent() || slugs.contains(&mode.slug));
        match written.into_iter().find_map(|mode| Some((mode.slug.clone(), mode.error.clone()?))) {
            Some((slug, cause)) => Err(ManageError::WouldBeDisabled { slug, cause }),
            None => Ok(change),
        }
    }

    fn rewrite(&self, file: &StoredFile, new: Option<Vec<u8>>) -> Result<Change, ManageError> {
        let name = file.source.name.clone();
        let new = new.map(|bytes| SourceFile { bytes, name, layer: file.source.layer });
        let stored = self.files.iter().find(|stored| stored.path == file.path);
        Ok(Change {
            after: self.modes_with(&file.path, new.as_ref())?,
            path: file.path.clone(),
            layer: file.source.layer,
            old: stored.map(|stored| stored.source.bytes.clone()),
            new,
            rules: None,
        })
    }

    /// The modes with `new` in place of the file at `path`.
    fn modes_with(&self, path: &Path, new: Option<&SourceFile>) -> Result<Modes, ManageError> {
        let others = self.files.iter().filter(|other| other.path != path);
        let mut modes = load(new.into_iter().chain(others.map(|other| &other.source)))?;
        modes.refuse_absolute_paths(&self.survey.absolute_paths(new.into_iter()));
        Ok(modes)
    }
}

fn load<'a>(files: impl Iterator<Item = &'a SourceFile>) -> Result<Modes, ManageError> {
    let files: Vec<_> = files.filter(|file| file.layer != Layer::Builtin).cloned().collect();
    Ok(config::load(&files).map_err(PolicyError::from)?)
}
