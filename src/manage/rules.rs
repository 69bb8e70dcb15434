//! A mode's rules files, and the prompt that they end.

use std::{
    collections::{BTreeSet, HashSet},
    fs::{self, File},
    path::{Path, PathBuf},
};

use serde::Deserialize;

use super::{ManageError, swap};
use crate::config::{MAX_FILE_BYTES, Mode, Source, decode, modes_file_name};
use crate::input::{if_present, read_up_to};
use crate::path::last_name;
use crate::policy::{Policy, is_secret};
use crate::text::PlainPath;
use crate::workspace::Options;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RulesFile {
    pub relative_path: String,
    pub content: String,
}

#[derive(Default)]
pub struct Rules {
    /// In alphabetical order.
    pub(super) files: Vec<RulesFile>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
    bytes: usize,
}

/// Where links may lead.
struct Bounds<'a> {
    within: &'a Path,
    /// For a workspace, whose hidden files must not reach a model this way either.
    policy: Option<&'a Policy>,
}

impl Bounds<'_> {
    fn admit(&self, target: &Path) -> Result<(), &'static str> {
        let relative =
            target.strip_prefix(self.within).map_err(|_| "it is a link to a place outside")?;
        let relative = relative.to_string_lossy();
        if self.policy.is_some_and(|policy| policy.hidden("").hides(&relative, target.is_dir())) {
            return Err("it is a link to a hidden file");
        }
        if is_secret(last_name(&relative)) {
            return Err("it is a link to a file of secrets");
        }
        Ok(())
    }
}

/// What editors and file managers leave behind.
fn is_litter(name: &str) -> bool {
    matches!(name, ".DS_Store" | "Thumbs.db" | ".gitkeep" | ".git")
        || name.starts_with("._")
        || name.starts_with(".#")
        || ["~", ".swp", ".bak"].iter().any(|ending| name.ends_with(ending))
}

impl Rules {
    /// The rules of a working mode: those of the first brand that has any, starting with its own.
    pub fn of(
        mode: &Mode,
        root: &Path,
        options: &Options,
        policy: &Policy,
    ) -> Result<Self, ManageError> {
        let mut brands: Vec<_> = options.brands().collect();
        brands.sort_by_key(|brand| {
            *mode.at.file != modes_file_name(brand) && !mode.at.file.contains(&format!(".{brand}"))
        });
        let home = options.home.as_ref().and_then(|home| home.canonicalize().ok());
        let workspace = (mode.source != Source::Global).then_some((root, Some(policy)));
        let home =
            home.as_deref().filter(|_| mode.source != Source::Project).map(|home| (home, None));
        let mut rules = Self::default();
        let slug = &mode.slug;
        for ((base, policy), brand) in workspace
            .into_iter()
            .chain(home)
            .flat_map(|base| brands.iter().map(move |brand| (base, brand)))
        {
            // In the home folder, `.{brand}` itself may be a link, as dotfile managers make it.
            let parent = base.join(format!(".{brand}"));
            let parent =
                policy.map_or_else(|| parent.canonicalize().ok(), |_| None).unwrap_or(parent);
            let folder = parent.join(format!("rules-{slug}"));
            let folder = swap::waiting_for(&folder).unwrap_or(folder);
            for (path, name) in
                [(folder, ""), (base.join(format!(".{brand}rules-{slug}")), "rules.md")]
            {
                rules.gather(
                    &path,
                    name,
                    &Bounds { within: if policy.is_some() { base } else { &path }, policy },
                )?;
                if !rules.files.is_empty() {
                    rules.files.sort_by_cached_key(|file| {
                        (file.relative_path.to_lowercase(), file.relative_path.clone())
                    });
                    return Ok(rules);
                }
            }
        }
        Ok(rules)
    }

    /// Adds the file at `start` as `name`, or all files under the folder there.
    fn gather(&mut self, start: &Path, name: &str, bounds: &Bounds) -> Result<(), ManageError> {
        let name = if start.is_dir() { "" } else { name };
        let mut found = vec![(start.to_owned(), PathBuf::from(name), false)];
        let mut seen = HashSet::new();
        while let Some((path, relative, mut is_linked)) = found.pop() {
            let fault = ManageError::at(&path);
            let Ok(real) = path.canonicalize() else {
                if if_present(fs::symlink_metadata(&path)).map_err(fault)?.is_some() {
                    self.leave_out(&path, "it is a link that leads nowhere");
                }
                continue;
            };
            is_linked |= real != path;
            if is_linked && let Err(cause) = bounds.admit(&real) {
                self.leave_out(&path, cause);
            } else if real.is_file() && !relative.as_os_str().is_empty() {
                self.read(&real, &relative)?;
            } else if real.is_dir() && seen.insert(real.clone()) {
                let names = fs::read_dir(&real)
                    .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
                let names: BTreeSet<_> = names.map_err(fault)?;
                let names = names.iter().filter(|name| !is_litter(&name.to_string_lossy()));
                found.extend(names.map(|name| (real.join(name), relative.join(name), is_linked)));
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &Path, relative: &Path) -> Result<(), ManageError> {
        let bytes = File::open(path).and_then(|file| read_up_to(file, MAX_FILE_BYTES));
        let bytes = bytes.map_err(ManageError::at(path))?;
        self.bytes += bytes.len();
        match decode(&bytes) {
            _ if self.bytes > MAX_FILE_BYTES => return Err(ManageError::RulesTooLarge),
            Ok(text) => self.files.push(RulesFile {
                relative_path: relative.to_string_lossy().into(),
                content: text.into(),
            }),
            Err(cause) => self.leave_out(path, &cause.to_string()),
        }
        Ok(())
    }

    fn leave_out(&mut self, path: &Path, cause: &str) {
        self.warnings.push(format!("{} is left out: {cause}", PlainPath(path)));
    }

    /// The role, the custom instructions and the rules, with a blank line between any two.
    pub fn prompt(&self, mode: &Mode) -> String {
        let parts = [&mode.role_definition].into_iter().chain(&mode.custom_instructions);
        let parts = parts.chain(self.files.iter().map(|file| &file.content));
        let parts = parts
            .map(|part| part.trim_end().trim_start_matches(['\r', '\n']))
            .filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("\n\n").replace("\r\n", "\n")
    }
}
