//! A mode and its rules as one YAML file, and back.

use std::{
    collections::{BTreeSet, HashSet},
    fs, io,
    path::{Path, PathBuf},
};

use serde_json::json;

use super::rules::RulesFile;
use super::store::load_alone;
use super::swap::{self, Swap};
use super::{Change, Level, ManageError, Rules, Store};
use crate::analysis::Diff;
use crate::config::edit::{self, Entry};
use crate::config::{Diagnostic, Mode, Modes, Refused, SourceFile, modes_file_name, yaml};
use crate::input::if_present;

/// The mode's keys as written, unknown ones too, with its rules.
pub fn export(store: &Store, mode: &Mode, rules: &Rules) -> Result<String, ManageError> {
    let mut entry =
        Entry::from_iter([("slug".into(), json!(mode.slug)), ("name".into(), json!(mode.name))]);
    let written = store.defining(&mode.slug)?.entry(&mode.slug)?;
    entry.extend(written.into_iter().filter(|(key, _)| !matches!(key.as_str(), "slug" | "name")));
    // Without the dot, an import would take such a folder for the prefix of an older export.
    let dot = if old_prefix(&rules.files).is_some() { "./" } else { "" };
    let file = |file: &RulesFile| json!({"relativePath": format!("{dot}{}", file.relative_path), "content": file.content});
    entry.insert("rulesFiles".into(), rules.files.iter().map(file).collect());
    Ok(yaml::to_string(&json!({"customModes": [entry]}))?)
}

/// The `rules-OLDSLUG/` with which older exports start every path.
fn old_prefix(files: &[RulesFile]) -> Option<String> {
    let prefix = files.first()?.relative_path.split_inclusive('/').next()?;
    let is_shared = files.iter().all(|file| file.relative_path.starts_with(prefix));
    (prefix.starts_with("rules-") && prefix.ends_with('/') && is_shared).then(|| prefix.into())
}

/// Takes a mode's rules out of its entry, with paths that stay inside one folder.
fn take_rules(entry: &mut Entry, slug: &str) -> Result<Vec<RulesFile>, ManageError> {
    let files =
        serde_json::from_value::<Option<_>>(entry.shift_remove("rulesFiles").unwrap_or_default());
    let mut files: Vec<RulesFile> =
        files.map_err(|_| ManageError::MalformedRules(slug.into()))?.unwrap_or_default();
    files.iter_mut().for_each(|file| file.relative_path = file.relative_path.replace('\\', "/"));
    let prefix = old_prefix(&files).unwrap_or_default();
    let bad = |path: &str, cause| Err(ManageError::BadRulesPath(path.into(), cause));
    let mut paths = BTreeSet::new();
    for RulesFile { relative_path: path, .. } in &mut files {
        let inside = path.strip_prefix(&prefix).unwrap_or(path);
        let names: Vec<_> = inside.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if path.starts_with('/')
            || path.starts_with("~/")
            || path.get(1..3) == Some(":/")
            || names.contains(&"..")
        {
            return bad(path, "leaves the rules folder");
        } else if names.is_empty() || path.ends_with('/') || path.contains(char::is_control) {
            return bad(path, "is not a file's name");
        } else if names.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            return bad(path, "would be taken for part of a git repository");
        }
        *path = names.join("/");
        if !paths.insert(PathBuf::from(&*path)) {
            return bad(path, "is given twice");
        }
    }
    match paths.iter().zip(paths.iter().skip(1)).find(|(path, next)| next.starts_with(path)) {
        Some((path, _)) => bad(&path.to_string_lossy(), "is also a folder"),
        None => Ok(files),
    }
}

/// A file of modes to import, all of which work.
pub struct Import {
    pub modes: Vec<Mode>,
    pub warnings: Vec<Diagnostic>,
    entries: Vec<Entry>,
    rules: Vec<Vec<RulesFile>>,
    level: Level,
}

pub struct Plan {
    pub change: Change,
    /// What the change would do to each existing mode and rules file, such as "deletes a.md".
    pub replaced: Vec<String>,
    pub rights: Diff,
}

impl Import {
    pub fn read(file: &SourceFile, level: Level) -> Result<Self, ManageError> {
        let Modes { modes, diagnostics, .. } = load_alone(file)?;
        if modes.is_empty() {
            return Err(ManageError::NothingToImport(file.name.to_string()));
        } else if modes.iter().any(|mode| mode.error.is_some()) {
            return Err(ManageError::Policy(Refused { diagnostics }.into()));
        }
        let mut entries = edit::entries(file)?;
        let mut rules = Vec::new();
        for (entry, mode) in entries.iter_mut().zip(&modes) {
            rules.push(take_rules(entry, &mode.slug)?);
            entry.insert("slug".into(), json!(mode.slug));
            entry.entry("source").and_modify(|source| *source = json!(level.source()));
        }
        Ok(Self { modes, warnings: diagnostics, entries, rules, level })
    }

    pub fn plan(&self, store: &Store) -> Result<Plan, ManageError> {
        // A global mode matters to other workspaces even if this one overrides it.
        let store = &store.down_from(self.level);
        let slugs: HashSet<_> = self.modes.iter().map(|mode| &mode.slug).collect();
        let old: Vec<_> = store
            .at(self.level)
            .flat_map(|file| &file.modes)
            .filter(|mode| slugs.contains(&mode.slug))
            .collect();
        let file = store.modes_file(self.level, old.first().map_or("", |mode| &mode.slug))?;
        let mut change = store.put(&file, &self.entries)?;
        let mut replaced: Vec<_> = old
            .iter()
            .map(|mode| format!("replaces the mode {} at {}", mode.slug, mode.at))
            .collect();
        let mut swap =
            Swap { parent: self.brand_folder(store, &file.source.name)?, folders: Vec::new() };
        for (mode, files) in self.modes.iter().zip(&self.rules) {
            let name = format!("rules-{}", mode.slug);
            let folder = swap.parent.join(&name);
            let folder = swap::waiting_for(&folder).unwrap_or(folder);
            let old_files = files_under(&folder).map_err(ManageError::at(&folder))?;
            if !files.is_empty() || !old_files.is_empty() {
                swap.folders.push((name, files.clone()));
            }
            let new_files: HashSet<_> =
                files.iter().map(|file| folder.join(&file.relative_path)).collect();
            replaced.extend(old_files.iter().map(|path| {
                let verb = if new_files.contains(path) { "replaces" } else { "deletes" };
                format!("{verb} {}", path.strip_prefix(store.root).unwrap_or(path).display())
            }));
        }
        change.rules = (!swap.folders.is_empty()).then_some(swap);
        let rights = store.rights_diff(&change)?;
        Ok(Plan { change, replaced, rights })
    }

    /// The `.{brand}` folder whose rules the imported modes will get.
    fn brand_folder(&self, store: &Store, modes_file: &str) -> Result<PathBuf, ManageError> {
        if self.level == Level::Global {
            let home = store.options.home.as_ref().ok_or(ManageError::NoHome)?;
            let has_rules = |folder: &PathBuf| {
                self.modes.iter().any(|mode| folder.join(format!("rules-{}", mode.slug)).exists())
            };
            let folder = |brand| home.join(format!(".{brand}"));
            // The global modes file may be Roo Code's, which looks for their rules in its own folder.
            let brand = store.used_brand().or(store.options.brand).unwrap_or("roo");
            let with_rules = store.options.brands().map(folder).find(has_rules);
            return Ok(with_rules.unwrap_or_else(|| folder(brand)));
        }
        let brand = store.options.brands().find(|brand| modes_file_name(brand) == modes_file);
        let folder = store.root.join(format!(".{}", brand.unwrap_or_else(|| store.brand())));
        if folder.canonicalize().is_ok_and(|real| !real.starts_with(store.root)) {
            let cause = io::Error::other("it is a link that leaves the workspace");
            return Err(ManageError::at(&folder)(cause));
        }
        Ok(folder)
    }
}

/// Everything but folders at or under `path`, without following links.
fn files_under(path: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut found = vec![path.to_owned()];
    while let Some(path) = found.pop() {
        match if_present(fs::symlink_metadata(&path))? {
            Some(kind) if kind.is_dir() => {
                fs::read_dir(path)?
                    .try_for_each(|entry| entry.map(|entry| found.push(entry.path())))?;
            }
            Some(_) => files.push(path),
            None => {}
        }
    }
    files.sort();
    Ok(files)
}
