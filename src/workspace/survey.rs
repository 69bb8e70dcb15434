//! Which policy files a workspace has now.

use std::{
    ffi::OsString,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use super::lineage::Lineage;
use super::options::GLOBAL_FILES;
use super::policy_file::{PolicyFile, Role, stamp};
use super::{Options, required};
use crate::config::{Layer, RUNTIME_IGNORE_FILES, Source, SourceFile, modes_file_name};
use crate::input::if_present;
use crate::policy::{PolicyError, Sources, TextFile, WorktreeFiles};

pub(super) const AGENTS_FOLDER: &str = ".nexgile/agents";

/// A pattern that starts with one of these is taken for an absolute path, unless the workspace has
/// such a folder. `/tmp` and `/var` are usual in projects.
const SYSTEM_FOLDERS: [&str; 4] = ["/etc", "/home", "/root", "/Users"];

/// The policy files of one workspace at one moment. Equal surveys mean equal content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    pub files: Vec<PolicyFile>,
    pub(super) lineage: Lineage,
    /// A required file that is no policy file, and is missing or empty.
    pub(super) missing: Option<PathBuf>,
    /// Other folders whose paths a list entry may start with by mistake.
    own_folders: Vec<PathBuf>,
}

impl Survey {
    /// `folders` is the workspace and then the served folders that admit it, nearest first.
    pub fn take(folders: &[PathBuf], options: &Options) -> Self {
        let mut files = Vec::new();
        let lineage = Lineage::of(folders).unwrap_or_else(|_| {
            // Without the repository's layout, it is unknown whose files count.
            let link = folders.first().cloned().unwrap_or_default().join(".git");
            let unreadable = |role| PolicyFile::new(role, link.clone(), Err(ErrorKind::Other));
            files.extend([Role::Modes(Layer::Project), Role::Ignore].map(unreadable));
            Lineage::default()
        });
        files.extend(project_files(&lineage.served, options));
        if has_agent_files(options) {
            files.extend(options.home.iter().flat_map(|home| agent_files(Layer::HomeAgent, home)));
        }
        files.extend(global_file(options));
        for (role, path) in [(Role::Ceiling, &options.ceiling), (Role::Tools, &options.tools)] {
            // The operator asked for these, so a missing one is a fault.
            files.extend(path.iter().map(|path| PolicyFile::new(role, path.clone(), stamp(path))));
        }
        let ceilings = options.default_ceilings.iter();
        let ceilings = ceilings.filter(|path| options.ceiling.as_ref() != Some(path));
        files.extend(ceilings.filter_map(|path| PolicyFile::find(Role::Ceiling, path.clone())));
        for (number, folder) in lineage.worktrees.iter().enumerate() {
            let own = project_files(std::slice::from_ref(folder), options).into_iter();
            files.extend(own.map(|file| PolicyFile { worktree: Some(number), ..file }));
        }
        Self {
            files,
            lineage,
            missing: folders.first().and_then(|root| required::missing_other(root, options)),
            own_folders: options.workspaces.iter().chain(&options.home).cloned().collect(),
        }
    }

    /// The files and folders that another survey would differ by.
    pub(super) fn places(&self, options: &Options) -> impl Iterator<Item = PathBuf> {
        let mut places: Vec<PathBuf> = self.lineage.folders().cloned().collect();
        places.extend(
            self.lineage.folders().chain(&options.home).map(|folder| folder.join(AGENTS_FOLDER)),
        );
        places.extend(self.files.iter().map(|file| file.path.clone()));
        places.extend(options.global_files().chain(options.default_ceilings.iter().cloned()));
        for required in &options.required {
            places.extend(self.lineage.folders().map(|root| root.join(required)));
        }
        places.into_iter()
    }

    /// Keeps the modes files that a change made in this workspace belongs in. In a linked worktree
    /// those are its own, if it has any.
    pub fn keep_editable_modes(&mut self) {
        self.files.retain(|file| matches!(file.role, Role::Modes(_)));
        let editable = self.files.iter().find_map(|file| file.worktree);
        self.files.retain(|file| !file.is_project_modes() || file.worktree == editable);
        self.files.iter_mut().for_each(|file| file.worktree = None);
        self.files.sort_by_key(|file| file.role);
    }

    /// The files' content as it is now, whether or not a save is in progress.
    pub fn read(&self) -> Result<Sources, PolicyError> {
        let contents = self.files.iter().map(|file| Ok((file, file.read()?)));
        Ok(self.sources(contents.collect::<Result<_, PolicyError>>()?))
    }

    pub(super) fn sources(&self, contents: Vec<(&PolicyFile, Vec<u8>)>) -> Sources {
        let mut sources = Sources::default();
        for (file, bytes) in contents {
            add(&mut sources, file, bytes);
        }
        drop_copies(&mut sources);
        sources.absolute_paths = self.absolute_paths(sources.modes_files());
        sources
    }

    /// The folders that a pattern cannot start with. Only those that `files` mention are given, so
    /// that equal workspaces still share one policy.
    pub(crate) fn absolute_paths<'f>(
        &self,
        files: impl Iterator<Item = &'f SourceFile>,
    ) -> Vec<String> {
        let files: Vec<_> = files.collect();
        let is_in_a_file = |path: &&str| {
            files.iter().any(|file| memchr::memmem::find(&file.bytes, path.as_bytes()).is_some())
        };
        // In a workspace at /app, `/app/models/` may well mean its folder `app`.
        let is_only_absolute = |path: &&str| {
            let inside = path.trim_start_matches('/');
            self.lineage.folders().all(|root| !root.join(inside).exists())
        };
        let folders = self.lineage.folders().chain(&self.own_folders);
        let paths =
            folders.filter_map(|folder| folder.to_str()).map(|path| path.trim_end_matches('/'));
        let paths = paths.filter(|path| path.starts_with('/')).chain(SYSTEM_FOLDERS);
        paths.filter(is_in_a_file).filter(is_only_absolute).map(str::to_owned).collect()
    }
}

pub(super) fn add(sources: &mut Sources, file: &PolicyFile, bytes: Vec<u8>) {
    let name = file.name.clone();
    if let Some(number) = file.worktree.filter(|number| *number >= sources.worktrees.len()) {
        sources.worktrees.resize_with(number + 1, WorktreeFiles::default);
    }
    let (modes, ignores) = match file.worktree.and_then(|number| sources.worktrees.get_mut(number))
    {
        Some(own) => (&mut own.modes, &mut own.ignores),
        None => (&mut sources.modes, &mut sources.ignores),
    };
    match file.role {
        Role::Modes(layer) => modes.push(SourceFile { layer, name, bytes }),
        Role::Ignore => ignores.push(TextFile { name, bytes }),
        Role::Ceiling => sources.ceilings.push(SourceFile { layer: Layer::Global, name, bytes }),
        Role::Tools => sources.tools = Some(TextFile { name, bytes }),
    }
}

/// Most worktrees have the served checkout's files unchanged, and those narrow nothing.
fn drop_copies(sources: &mut Sources) {
    let Sources { modes, ignores, worktrees, .. } = sources;
    let project = || modes.iter().filter(|file| file.layer.source() == Source::Project);
    for own in worktrees.iter_mut() {
        if own.modes.iter().eq(project()) {
            own.modes.clear();
        }
        own.ignores.retain(|file| !ignores.contains(file));
    }
    worktrees.retain(|own| !own.modes.is_empty() || !own.ignores.is_empty());
}

/// Each kind of file comes from the first of `folders` to have it.
fn project_files(folders: &[PathBuf], options: &Options) -> Vec<PolicyFile> {
    let mut files = Vec::new();
    let mut add_nearest = |find: &dyn Fn(&Path) -> Vec<PolicyFile>| {
        let mut each = folders.iter().map(|folder| find(folder));
        files.extend(each.find(|found| !found.is_empty()).unwrap_or_default());
    };
    let branded = |role, name: fn(&str) -> String, folder: &Path| -> Vec<PolicyFile> {
        let names = options.brands().map(name);
        names.filter_map(|name| PolicyFile::find_in(role, folder, &name)).collect()
    };
    add_nearest(&|folder| branded(Role::Modes(Layer::Project), modes_file_name, folder));
    if has_agent_files(options) {
        add_nearest(&|folder| agent_files(Layer::ProjectAgent, folder));
    }
    add_nearest(&|folder| branded(Role::Ignore, ignore_file_name, folder));
    for own in RUNTIME_IGNORE_FILES {
        add_nearest(&|folder| Vec::from_iter(PolicyFile::find_in(Role::Ignore, folder, own.name)));
    }
    files
}

/// Each extension writes a file with no modes when it first starts. One that its user has left for
/// another must not keep the other's modes out.
fn global_file(options: &Options) -> Option<PolicyFile> {
    const NO_MODES: &[u8] = b"customModes: []";
    let is_unused = |file: &PolicyFile| {
        file.path.parent() != options.global_folders.first().map(PathBuf::as_path)
            && file.stamp.is_ok_and(|stamp| stamp.len <= 2 * NO_MODES.len() as u64)
            && file.read().is_ok_and(|bytes| bytes.trim_ascii() == NO_MODES)
    };
    let find = |path| PolicyFile::find(Role::Modes(Layer::Global), path);
    let mut found = options
        .global_folders
        .iter()
        .filter_map(|folder| GLOBAL_FILES.iter().find_map(|name| find(folder.join(name))));
    let first = found.next()?;
    if is_unused(&first) {
        found.find(|file| !is_unused(file)).or(Some(first))
    } else {
        Some(first)
    }
}

pub(super) fn ignore_file_name(brand: &str) -> String {
    format!(".{brand}ignore")
}

fn has_agent_files(options: &Options) -> bool {
    options.brands().any(|brand| brand == "nexgile")
}

fn agent_files(layer: Layer, base: &Path) -> Vec<PolicyFile> {
    let role = Role::Modes(layer);
    let folder = base.join(AGENTS_FOLDER);
    if matches!(if_present(folder.symlink_metadata()), Ok(None)) {
        return Vec::new();
    }
    let listing = fs::read_dir(&folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<OsString> = match listing {
        Ok(names) => names,
        Err(error) if error.kind() == ErrorKind::NotADirectory => return Vec::new(),
        Err(error) => return vec![PolicyFile::new(role, folder, Err(error.kind()))],
    };
    names.sort();
    let mut files = Vec::new();
    for name in names {
        let text = name.to_string_lossy();
        // Editors and archivers leave `.#a.md` and `._a.md` beside the real file.
        if !text.to_ascii_lowercase().ends_with(".md") || text.starts_with('.') {
            continue;
        }
        let Some(mut file) = PolicyFile::find(role, folder.join(&name)) else { continue };
        if layer == Layer::ProjectAgent {
            file.name = format!("{AGENTS_FOLDER}/{text}").into();
        }
        files.push(file);
    }
    files
}
