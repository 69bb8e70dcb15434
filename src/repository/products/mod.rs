//! Tells build products, which any command may replace, from files that someone would miss.

use std::{
    collections::{HashMap, HashSet},
    fs::Metadata,
    io::Read,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
    path::{Path, PathBuf},
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    time::{SystemTime, UNIX_EPOCH},
};

use super::{
    Checkout, Error, Result, config::ConfigFile, ignore_rules::IgnoreRules, index::Index,
    open_regular, unreadable,
};
use crate::{input::if_present, pattern::Globs};

static ALWAYS: LazyLock<Globs> = LazyLock::new(|| Globs::new(include_str!("always.txt").lines()));
static IF_IGNORED: LazyLock<Globs> =
    LazyLock::new(|| Globs::new(include_str!("if-ignored.txt").lines()));

/// How compiled files start: ELF, Mach-O (64-bit, 32-bit, and universal or a Java class),
/// WebAssembly, a static library and LLVM bitcode.
const BINARY_SIGNATURES: [&[u8]; 7] = [
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xce\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    b"\0asm",
    b"!<arch>\n",
    b"BC\xc0\xde",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryType {
    /// Anything but a folder.
    File,
    Folder,
}

/// What a path is to its repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Standing {
    /// A tracked file, a folder that holds one, or part of git's own store.
    Tracked,
    /// A tool's cache or output, by its name. So is everything in such a folder.
    Output,
    /// Ignored, and not there when the command started.
    New,
    /// Ignored, and made by a compiler.
    Binary,
    /// Ignored, but perhaps someone's only copy.
    Ignored,
    Untracked,
}

impl Standing {
    pub fn is_product(self) -> bool {
        match self {
            Self::Output | Self::New | Self::Binary => true,
            Self::Tracked | Self::Ignored | Self::Untracked => false,
        }
    }
}

/// Classifies the paths under one folder by the index and the ignore rules of the moment when it
/// was made. It parses nothing until it is asked.
pub struct Products {
    root: PathBuf,
    state: Mutex<State>,
}

struct State {
    home: Option<PathBuf>,
    started: SystemTime,
    /// Where the rules start: the top of the checkout around the root, or else the root.
    top: PathBuf,
    /// The folders that have been looked at, with their `.gitignore`.
    rules: HashMap<PathBuf, IgnoreRules>,
    /// Those of them that are the top of a checkout.
    repositories: HashMap<PathBuf, Repository>,
    created: HashSet<PathBuf>,
}

struct Repository {
    index: Index,
    excludes: Vec<IgnoreRules>,
}

impl Products {
    /// `root` is a real path. It need not be in a repository.
    pub fn new(root: &Path, home: Option<&Path>) -> Result<Self> {
        let checkout = unless_broken(Checkout::containing(root))?;
        let mut state = State {
            home: home.map(Path::to_owned),
            started: SystemTime::now(),
            top: checkout.as_ref().map_or(root, |checkout| &checkout.root).to_owned(),
            rules: HashMap::new(),
            repositories: HashMap::new(),
            created: HashSet::new(),
        };
        let top = state.top.clone();
        if let Some(checkout) = checkout {
            state.add_repository(&checkout)?;
        }
        for folder in root.ancestors().take_while(|folder| folder.starts_with(&top)) {
            state.rules.insert(folder.to_owned(), read_gitignore(folder, None)?);
        }
        // A project in an ignored folder, as under a home folder that is a checkout, is not ignored.
        if state.is_ignored(&top, root, EntryType::Folder)? {
            state.repositories.clear();
            root.clone_into(&mut state.top);
        }
        Ok(Self { root: root.to_owned(), state: Mutex::new(state) })
    }

    /// `path` counts from the root, and leads through no link. It need not exist.
    pub fn standing(&self, path: &Path, kind: EntryType) -> Result<Standing> {
        if path.as_os_str().is_empty() {
            return Ok(Standing::Tracked);
        }
        let mut state = self.state();
        let mut top = state.top.clone();
        let mut base = self.root.clone();
        let mut place = self.root.clone();
        let mut names = path.iter().peekable();
        while let Some(name) = names.next() {
            place.push(name);
            let kind = if names.peek().is_some() { EntryType::Folder } else { kind };
            // Nothing inside can change this, not even a checkout that a build has fetched.
            if state.is_output(&top, &base, &place, kind)? && !state.is_tracked(&top, &place)? {
                return Ok(Standing::Output);
            }
            if name.eq_ignore_ascii_case(".git") {
                return Ok(Standing::Tracked);
            }
            if kind == EntryType::Folder && state.enter(&top, &place)? {
                top.clone_from(&place);
                base.clone_from(&place);
            }
        }
        if place == top || state.is_tracked(&top, &place)? {
            return Ok(Standing::Tracked);
        }
        state.standing_of_untracked(&top, &place, kind)
    }

    /// Keeps a path [`Standing::New`] now that the command has made it.
    pub fn note_created(&self, path: &Path) {
        let mut state = self.state();
        let place = self.root.join(path);
        if !state.was_created(&place) {
            state.created.insert(place);
        }
    }

    /// Reads a folder's `.gitignore` now, because it is about to change.
    pub fn pin_rules(&self, folder: &Path) -> Result<()> {
        self.standing(&folder.join(".gitignore"), EntryType::File).map(drop)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// In each method, `top` is the top of the checkout that `place` belongs to.
impl State {
    fn add_repository(&mut self, checkout: &Checkout) -> Result<()> {
        let config = ConfigFile::read(&checkout.common_dir.join("config"))?;
        let index = Index::open(checkout, &config)?;
        let excludes = IgnoreRules::excludes(checkout, &config, self.home.as_deref())?;
        self.repositories.insert(checkout.root.clone(), Repository { index, excludes });
        Ok(())
    }

    /// Reads a folder's rules the first time, and says whether it is a checkout of its own.
    fn enter(&mut self, top: &Path, folder: &Path) -> Result<bool> {
        if !self.rules.contains_key(folder) {
            // A `.git` that is put among tracked files does not free them.
            if let Some(checkout) = unless_broken(Checkout::at(folder))?
                && !self.holds_tracked(top, folder)?
            {
                self.add_repository(&checkout)?;
            }
            self.rules.insert(folder.to_owned(), read_gitignore(folder, Some(self.started))?);
        }
        Ok(self.repositories.contains_key(folder))
    }

    fn is_tracked(&mut self, top: &Path, place: &Path) -> Result<bool> {
        let Some(repository) = self.repositories.get_mut(top) else { return Ok(false) };
        let is_entry = repository.index.paths()?.has_entry(from(top, place).as_os_str().as_bytes());
        Ok(is_entry || self.holds_tracked(top, place)?)
    }

    fn holds_tracked(&mut self, top: &Path, folder: &Path) -> Result<bool> {
        let Some(repository) = self.repositories.get_mut(top) else { return Ok(false) };
        Ok(repository.index.paths()?.has_entries_under(from(top, folder).as_os_str().as_bytes()))
    }

    /// Names count from `base`, so that a project in a folder called `build` is not all output.
    fn is_output(&self, top: &Path, base: &Path, place: &Path, kind: EntryType) -> Result<bool> {
        let path = from(base, place).to_string_lossy();
        let is_named = |names: &Globs| names.matching(&path, kind == EntryType::Folder).is_some();
        Ok(is_named(&ALWAYS) || (is_named(&IF_IGNORED) && self.is_ignored(top, place, kind)?))
    }

    /// As in git, nothing in an ignored folder can be included again.
    fn is_ignored(&self, top: &Path, place: &Path, kind: EntryType) -> Result<bool> {
        for entry in place.ancestors().take_while(|entry| *entry != top) {
            let kind = if entry == place { kind } else { EntryType::Folder };
            if self.is_named_by_rule(top, entry, kind)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The nearest file with a rule for `entry` decides.
    fn is_named_by_rule(&self, top: &Path, entry: &Path, kind: EntryType) -> Result<bool> {
        let folders = entry.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        let nested = folders.filter_map(|folder| Some((folder, self.rules.get(folder)?)));
        let excludes = self.repositories.get(top).into_iter().flat_map(|it| &it.excludes);
        for (folder, rules) in nested.chain(excludes.map(|rules| (top, rules))) {
            if let Some(is_ignored) = rules.ignores(from(folder, entry), kind)? {
                return Ok(is_ignored);
            }
        }
        Ok(false)
    }

    fn was_created(&self, place: &Path) -> bool {
        place.ancestors().any(|place| self.created.contains(place))
    }

    fn standing_of_untracked(&self, top: &Path, place: &Path, kind: EntryType) -> Result<Standing> {
        let found = if_present(place.symlink_metadata()).map_err(unreadable(place))?;
        let is_new = found.is_none() || self.was_created(place);
        // A rule such as `logs/*` ignores all that a new folder will hold, but not the folder.
        let is_ignored = self.is_ignored(top, place, kind)?
            || (is_new
                && kind == EntryType::Folder
                && self.is_named_by_rule(top, &place.join("\u{1}"), EntryType::File)?);
        Ok(if !is_ignored {
            Standing::Untracked
        } else if is_new {
            Standing::New
        } else if found.is_some_and(|found| found.is_file()) && is_binary(place) {
            Standing::Binary
        } else {
            Standing::Ignored
        })
    }
}

fn from<'a>(folder: &Path, place: &'a Path) -> &'a Path {
    place.strip_prefix(folder).unwrap_or(place)
}

/// A worktree that is mounted without its repository is a plain folder.
fn unless_broken(checkout: Result<Option<Checkout>>) -> Result<Option<Checkout>> {
    match checkout {
        Err(Error::BrokenLink(_)) => Ok(None),
        other => other,
    }
}

/// Git does not follow a `.gitignore` that is a link. One that has changed since the command
/// `started` does not count either.
fn read_gitignore(folder: &Path, started: Option<SystemTime>) -> Result<IgnoreRules> {
    let path = folder.join(".gitignore");
    match if_present(path.symlink_metadata()).map_err(unreadable(&path))? {
        Some(file) if file.is_file() && !started.is_some_and(|at| changed_since(&file, at)) => {
            IgnoreRules::read(&path)
        }
        _ => Ok(IgnoreRules::default()),
    }
}

/// Goes by the time of the last change of status, which a program cannot set.
fn changed_since(file: &Metadata, moment: SystemTime) -> bool {
    let moment = moment.duration_since(UNIX_EPOCH).unwrap_or_default();
    let changed = i128::from(file.ctime()) * 1_000_000_000 + i128::from(file.ctime_nsec());
    changed > moment.as_nanos().cast_signed()
}

/// A file that cannot be read is not known to be one.
fn is_binary(file: &Path) -> bool {
    let mut start = [0; 8];
    let Ok(Some(mut file)) = open_regular(file) else { return false };
    file.read_exact(&mut start).is_ok() && BINARY_SIGNATURES.iter().any(|it| start.starts_with(it))
}
