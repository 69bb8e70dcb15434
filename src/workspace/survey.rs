//! Which policy files a workspace has now, and their content.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use super::Options;
use crate::config::{Layer, MAX_FILE_BYTES, RUNTIME_IGNORE_FILES, SourceFile, modes_file_name};
use crate::input::{check_size, if_present, read_within};
use crate::policy::{PolicyError, Sources, TextFile};

const AGENTS_FOLDER: &str = ".nexgile/agents";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Modes(Layer),
    Ignore,
    Ceiling,
    Tools,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PolicyFile {
    pub role: Role,
    pub path: PathBuf,
    /// How messages name it. Relative for a workspace's own files, so that worktrees compare equal.
    pub name: Arc<str>,
    pub(super) stamp: Result<Stamp, ErrorKind>,
}

/// Changes whenever the content may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub len: u64,
    pub modified: Option<SystemTime>,
    is_regular: bool,
    inode: (u64, u64),
    changed: (i64, i64),
}

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        Self {
            len: file.len(),
            modified: file.modified().ok(),
            is_regular: file.is_file(),
            inode: (file.dev(), file.ino()),
            changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}

/// The policy files of one workspace at one moment. Equal surveys mean equal content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    pub files: Vec<PolicyFile>,
}

impl Survey {
    /// `lineage` is the workspace and then its served ancestors, nearest first. The first of them to
    /// have files of a kind supplies that kind.
    pub fn take(lineage: &[PathBuf], options: &Options) -> Self {
        let nearest = |find: &dyn Fn(&Path) -> Vec<PolicyFile>| {
            lineage
                .iter()
                .map(|root| find(root))
                .find(|files| !files.is_empty())
                .unwrap_or_default()
        };
        let branded = |role, name: fn(&str) -> String, root: &Path| {
            let names = options.brands().map(name);
            names.filter_map(|name| PolicyFile::find(role, root.join(&name), Some(&name))).collect()
        };
        let mut files =
            nearest(&|root| branded(Role::Modes(Layer::Project), modes_file_name, root));
        if options.brands().any(|brand| brand == "nexgile") {
            files.extend(nearest(&|root| agent_files(Layer::ProjectAgent, root)));
            files.extend(options.home.iter().flat_map(|home| agent_files(Layer::HomeAgent, home)));
        }
        let global = |path| PolicyFile::find(Role::Modes(Layer::Global), path, None);
        files.extend(options.global_files().find_map(global));
        files.extend(nearest(&|root| {
            branded(Role::Ignore, |brand| format!(".{brand}ignore"), root)
        }));
        for own in RUNTIME_IGNORE_FILES {
            let find = |root: &PathBuf| {
                PolicyFile::find(Role::Ignore, root.join(own.name), Some(own.name))
            };
            files.extend(lineage.iter().find_map(find));
        }
        let ceiling = |path: &PathBuf| PolicyFile::find(Role::Ceiling, path.clone(), None);
        files.extend(options.default_ceilings.iter().filter_map(ceiling));
        for (role, path) in [(Role::Ceiling, &options.ceiling), (Role::Tools, &options.tools)] {
            // The operator asked for these, so a missing one is a fault.
            files.extend(
                path.iter().map(|path| PolicyFile::new(role, path.clone(), None, stamp(path))),
            );
        }
        Self { files }
    }

    /// The same files, but equal to no later survey, so that they are read again.
    pub(super) fn unread(mut self) -> Self {
        self.files.iter_mut().for_each(|file| file.stamp = Err(ErrorKind::Interrupted));
        self
    }

    pub fn read(&self) -> Result<Sources, PolicyError> {
        let mut sources = Sources::default();
        for file in &self.files {
            let name = Arc::clone(&file.name);
            let bytes = file
                .read()
                .map_err(|cause| PolicyError::Unreadable { file: name.to_string(), cause })?;
            match file.role {
                Role::Modes(layer) => sources.modes.push(SourceFile { layer, name, bytes }),
                Role::Ignore => sources.ignores.push(TextFile { name, bytes }),
                Role::Ceiling => {
                    sources.ceilings.push(SourceFile { layer: Layer::Global, name, bytes })
                }
                Role::Tools => sources.tools = Some(TextFile { name, bytes }),
            }
        }
        Ok(sources)
    }
}

impl PolicyFile {
    fn new(role: Role, path: PathBuf, name: Option<&str>, stamp: Result<Stamp, ErrorKind>) -> Self {
        Self {
            role,
            name: name.map_or_else(|| path.to_string_lossy().into(), Arc::from),
            path,
            stamp,
        }
    }

    /// A link that leads nowhere is a file that cannot be read, not an absent one.
    fn find(role: Role, path: PathBuf, name: Option<&str>) -> Option<Self> {
        let stamp = match if_present(fs::symlink_metadata(&path)).transpose()? {
            Ok(file) if file.is_symlink() => stamp(&path),
            Ok(file) => Ok(file.into()),

            Err(error) => Err(error.kind()),
        };
        Some(Self::new(role, path, name, stamp))
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        // A stamp keeps only the kind of an error, and the system's own words say more.
        let stamp =
            self.stamp.map_err(|kind| fs::metadata(&self.path).err().unwrap_or(kind.into()))?;
        if !stamp.is_regular {
            return Err(io::Error::other("it is not a regular file"));
        }
        check_size(stamp.len, MAX_FILE_BYTES)?;
        let file = File::open(&self.path)?;
        // Truncation zeroes the length before it sets the time. This seek waits for it to finish,
        // so that the next survey cannot take a save in progress for a long-empty file.
        #[cfg(target_os = "linux")]
        if stamp.len == 0 {
            rustix::fs::seek(&file, rustix::fs::SeekFrom::Data(0)).ok();
        }
        read_within(file, MAX_FILE_BYTES)
    }
}

/// The nearest folder at or above `folder`, in the same git repository, that has policy files.
pub fn policy_root(folder: &Path, options: &Options) -> Option<PathBuf> {
    let has_policy = |folder: &&Path| {
        let names =
            options.brands().flat_map(|brand| [modes_file_name(brand), format!(".{brand}ignore")]);
        names.chain([AGENTS_FOLDER.into()]).any(|name| folder.join(name).symlink_metadata().is_ok())
    };
    let levels = folder.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    folder.ancestors().take(levels + 1).find(has_policy).map(Into::into)
}

fn stamp(path: &Path) -> Result<Stamp, ErrorKind> {
    fs::metadata(path).map(Stamp::from).map_err(|error| error.kind())
}

fn agent_files(layer: Layer, base: &Path) -> Vec<PolicyFile> {
    let (role, folder) = (Role::Modes(layer), base.join(AGENTS_FOLDER));
    let listing = fs::read_dir(&folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut names: Vec<_> = match if_present(listing) {
        Ok(Some(names)) => names,
        Ok(None) if !folder.is_symlink() => return Vec::new(),
        unlisted => {
            let cause = unlisted.err().map_or(ErrorKind::NotFound, |error| error.kind());
            return vec![PolicyFile::new(role, folder, None, Err(cause))];
        }
    };
    names.sort();
    let agent = |name: &std::ffi::OsString| {
        let text = name.to_string_lossy();
        // Editors and archivers leave `.#a.md` and `._a.md` beside the real file.
        let is_agent = text.to_ascii_lowercase().ends_with(".md") && !text.starts_with('.');
        let shown = (layer == Layer::ProjectAgent).then(|| format!("{AGENTS_FOLDER}/{text}"));
        is_agent.then(|| PolicyFile::find(role, folder.join(name), shown.as_deref())).flatten()
    };
    names.iter().filter_map(agent).collect()
}
