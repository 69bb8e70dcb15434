//! Files to one set of modes: the highest layer that names a slug replaces it whole.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::reader::Findings;
use super::{Diagnostic, Grant, Layer, Located, Mode, Position, Refused, Severity, SourceFile};
use super::{file, is_slug};
use crate::text::{Quoted, nearest};

#[derive(Clone, Debug)]
pub struct Modes {
    /// One for each slug: highest layer first, then as written.
    pub modes: Vec<Mode>,
    /// Warnings, and the errors that disable a mode.
    pub diagnostics: Vec<Diagnostic>,
    /// The slug that a project's file names as `defaultMode`.
    pub default_mode: Option<Located<String>>,
}

impl Modes {
    pub fn get(&self, slug: &str) -> Option<&Mode> {
        self.modes.iter().find(|mode| mode.slug == slug)
    }

    /// Disables each mode that keeps a file out by its absolute path under one of `folders`. Paths
    /// count from the workspace's root, so such a limit misses its file.
    pub fn refuse_absolute_paths(&mut self, folders: &[String]) {
        for mode in &mut self.modes {
            let mut on_files = mode.grants.iter().filter(|grant| grant.group.acts_on_files());
            let Some((text, at)) = on_files.find_map(|grant| absolute_limit(grant, folders)) else {
                continue;
            };
            let fault = Diagnostic::new(
                Severity::Error,
                at.clone(),
                format!("{} keeps nothing out: it has an absolute path", Quoted(text)),
                "write a path relative to the workspace root",
            );
            mode.disable(fault.summary());
            self.diagnostics.push(fault);
        }
    }
}

/// An `ask` or `deny` entry, or a `fileRegex` with a negative lookahead, that starts with a folder.
fn absolute_limit<'g>(grant: &'g Grant, folders: &[String]) -> Option<(&'g str, &'g Position)> {
    let is_absolute = |text: &str| {
        let mut rests = folders.iter().filter_map(|folder| text.strip_prefix(folder));
        rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    if let Some(entry) = grant.ask.iter().chain(&grant.deny).find(|entry| is_absolute(&entry.value))
    {
        return Some((&entry.value, &entry.at));
    }
    let regex = grant.file_regex.as_ref()?;
    let mut excluded = regex.value.as_str().split("^(?!").skip(1);
    excluded.any(is_absolute).then(|| (regex.value.as_str(), &regex.at))
}

/// The modes of `files`, given in any order of layers, over the built-in ones.
pub fn load(files: &[SourceFile]) -> Result<Modes, Refused> {
    let mut modes = merge(files.iter().chain([&SourceFile::builtin()]).collect())?;
    if let Some(slug) = modes.default_mode.as_ref().filter(|slug| modes.get(&slug.value).is_none())
    {
        let known = modes.modes.iter().map(|mode| mode.slug.as_str());
        let fix = format!("did you mean `{}`?", nearest(&slug.value, known).unwrap_or_default());
        let message =
            format!("there is no mode {}, so calls in it are denied", Quoted(&slug.value));
        modes.diagnostics.push(Diagnostic::new(Severity::Error, slug.at.clone(), message, fix));
    }
    Ok(modes)
}

pub fn load_without_builtin(files: &[SourceFile]) -> Result<Modes, Refused> {
    merge(files.iter().collect())
}

/// The modes of one file, without the built-in ones.
pub fn load_alone(file: &SourceFile) -> Result<Modes, Refused> {
    merge(vec![file])
}

fn merge(mut files: Vec<&SourceFile>) -> Result<Modes, Refused> {
    files.sort_by_key(|file| file.layer);
    let mut findings = Findings::default();
    let mut modes: Vec<Mode> = Vec::new();
    // Where each slug's mode is, its layer, and the last file that named it.
    let mut seen: HashMap<String, (usize, Layer, usize)> = HashMap::default();
    for (number, file) in files.into_iter().enumerate() {
        for mode in file::read(file, &mut findings) {
            let (index, layer, last_file) = match seen.entry(mode.slug.clone()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert((modes.len(), file.layer, number));
                    modes.push(mode);
                    continue;
                }
            };
            let is_other_brand =
                std::mem::replace(last_file, number) != number && *layer == Layer::Project;
            let Some(first) = modes.get_mut(*index) else { continue };
            if *layer != file.layer {
                first.overrides.push(mode.at);
            } else if let Some(clash) = clash(first, &mode, is_other_brand) {
                first.disable(clash.summary());
                findings.diagnostics.push(clash);
            }
        }
    }
    let Findings { mut refusals, mut diagnostics, default_mode, .. } = findings;
    for index in 0..modes.len() {
        let Some(([.., mode], lower)) = modes.split_at_mut_checked(index + 1) else { continue };
        let layer = seen.get(&mode.slug).map(|found| found.1);
        let meant = slug_meant(&mode.slug)
            .and_then(|slug| seen.get(&slug))
            .filter(|found| Some(found.1) > layer);
        if let Some(meant) = meant.and_then(|found| lower.get_mut(found.0 - index - 1)) {
            diagnostics.push(missed_override(mode, meant));
        }
    }
    if refusals.is_empty() {
        return Ok(Modes { modes, diagnostics, default_mode });
    }
    refusals.append(&mut diagnostics);
    Err(Refused { diagnostics: refusals })
}

/// The usual spelling of an unusual slug, such as `code` for "Code" or "code.".
fn slug_meant(slug: &str) -> Option<String> {
    let is_odd = |c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit();
    slug.contains(|c| c != '-' && is_odd(c)).then(|| {
        let lower = slug.to_lowercase();
        lower.split(is_odd).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
    })
}

/// `mode` looks meant to replace `meant`. If its slug is faulty, the fault must not leave `meant` in force.
fn missed_override(mode: &Mode, meant: &mut Mode) -> Diagnostic {
    let severity = if is_slug(&mode.slug) { Severity::Warning } else { Severity::Error };
    let message = format!(
        "the slug {} does not override the mode {}",
        Quoted(&mode.slug),
        Quoted(&meant.slug)
    );
    let diagnostic = Diagnostic::new(
        severity,
        mode.at.clone(),
        message,
        "spell the two alike, or further apart",
    );
    if severity == Severity::Error {
        meant.disable(diagnostic.summary());
    }
    diagnostic
}

/// Why two definitions of a slug in one layer cannot both stand.
fn clash(first: &Mode, second: &Mode, is_other_brand: bool) -> Option<Diagnostic> {
    let slug = Quoted(&first.slug);
    let (message, fix) = if !is_other_brand {
        let message = format!("the slug {slug} is already used at {}", first.at);
        (message, "rename or remove one of the two")
    } else if first.has_same_rights(second) {
        return None;
    } else {
        let files = format!("{} and {}", first.at.file, second.at.file);
        let message = format!("{files} give the mode {slug} different rights");
        (message, "make them agree, or choose one with --brand")
    };
    Some(Diagnostic::new(Severity::Error, second.at.clone(), message, fix))
}
