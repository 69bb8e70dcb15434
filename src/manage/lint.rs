//! Gathers what lint needs to know of a workspace.

use std::path::Path;

use crate::analysis::{self, Finding, RulesPath};
use crate::config::{Layer, SourceFile};
use crate::policy::{PolicyError, Sources};
use crate::workspace::{Options, Role, Survey};

/// Everything that lint finds in the workspace at `root`.
pub fn lint(root: &Path, options: &Options) -> Vec<Finding> {
    let mut findings = match survey(root, options).read() {
        Ok(sources) => analysis::lint(&sources, &rules_paths(root, options)),
        Err(fault) => Finding::of_refusal(&fault),
    };
    let folders = [root].into_iter().chain(options.global_folders.iter().map(AsRef::as_ref));
    findings.extend(folders.flat_map(names_in).filter_map(|name| analysis::misnamed_file(&name)));
    findings
}

/// What lint finds with `file` in place of the workspace's own modes files.
pub fn lint_file(root: &Path, options: &Options, file: SourceFile) -> Vec<Finding> {
    match sources_with(root, options, file) {
        // The workspace's rules are for its own modes, not for those of some other file.
        Ok(sources) => analysis::lint(&sources, &[]),
        Err(fault) => Finding::of_refusal(&fault),
    }
}

/// The workspace's policy files, with `file` in place of its own modes files.
pub fn sources_with(
    root: &Path,
    options: &Options,
    file: SourceFile,
) -> Result<Sources, PolicyError> {
    let mut survey = survey(root, options);
    let replaced = [Layer::Project, file.layer].map(Role::Modes);
    survey.files.retain(|found| found.worktree.is_none() && !replaced.contains(&found.role));
    let mut sources = survey.read()?;
    sources.modes.push(file);
    sources.absolute_paths = survey.absolute_paths(sources.modes_files());
    Ok(sources)
}

fn survey(root: &Path, options: &Options) -> Survey {
    Survey::take(&[root.canonicalize().unwrap_or_else(|_| root.into())], options)
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned())
}

/// Each `.BRAND/rules-SLUG` and `.BRANDrules-SLUG` in the workspace.
fn rules_paths(root: &Path, options: &Options) -> Vec<RulesPath> {
    let mut paths: Vec<String> = names_in(root).collect();
    let mut prefixes = Vec::new();
    for brand in options.brands() {
        let folder = format!(".{brand}");
        paths.extend(names_in(&root.join(&folder)).map(|name| format!("{folder}/{name}")));
        prefixes.extend([format!("{folder}/rules-"), format!("{folder}rules-")]);
    }
    let rules = |path: String| {
        let slug = prefixes.iter().find_map(|prefix| path.strip_prefix(prefix))?.to_owned();
        Some(RulesPath { path, slug })
    };
    paths.into_iter().filter_map(rules).collect()
}
