//! Remembers what is in folders for as long as the kernel says that nothing has changed there.
//!
//! A folder is watched before anything in it is remembered, and so is every folder above it.
//! [`Watch::catch_up`] runs after a call has arrived and before it is judged, so a change that was
//! complete when it was sent is always seen. What cannot be watched is looked up on the disk every
//! time.

use std::{fs, io, sync::Mutex};

use foldhash::{HashMap, HashSet};

use super::{Disk, Entry, LastLink, RealDisk, Resolver, Root, lock, resolve::in_other_case};
use crate::path::{Absolute, Kind, under};
use crate::system::notify::{Change, Notifier, WatchId};

/// Closing a watch takes milliseconds, which a hook must not pay for its one call.
const CALLS_BEFORE_WATCHING: u32 = 16;
/// Leaves most of a user's watches to their editor.
const MAX_FOLDERS: usize = 8_192;
const MAX_NAMES: usize = 50_000;
const MAX_PATH_BYTES: usize = 1_024;
/// A folder is listed once this many names were sought there in vain, and again as that count
/// doubles. Listing this many entries costs about as much as one such look-up.
const MISSES_BEFORE_LISTING: usize = 8;
const ENTRIES_FOR_EACH_MISS: usize = 16;
const MAX_LISTED: usize = 4_096;

#[derive(Default)]
pub(crate) struct Watch(Mutex<State>);

/// Changes whenever something that was [`Watch::follow`]ed may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Epoch(u64);

/// Changes whenever an answer of [`Watch::known_kind`] may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Generation(u64);

/// What about a path is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aspect {
    /// Where it leads, and whether it is there.
    Name,
    /// Also a file's bytes, or a folder's names.
    Content,
}

#[derive(Default)]
struct State {
    calls: u32,
    notifier: Option<Notifier>,
    memory: Memory,
}

#[derive(Default)]
struct Memory {
    /// `None` for a folder that cannot be watched.
    folders: HashMap<Box<str>, Option<Folder>>,
    paths: HashMap<WatchId, Box<str>>,
    followed_files: HashSet<WatchId>,
    name_count: usize,
    epoch: Epoch,
    generation: Generation,
    hits: u64,
    misses: u64,
}

#[derive(Default)]
struct Folder {
    /// `None` for a link, and for a name that may be stored in another case.
    kinds: HashMap<Box<str>, Option<Kind>>,
    /// Every name here, in lower case, so that a new name needs no look-up.
    listing: Option<HashSet<String>>,
    /// How many names were looked up and found missing.
    misses: usize,
    minds_case: bool,
    /// In lower case.
    followed_names: HashSet<String>,
    is_listing_followed: bool,
}

impl Watch {
    /// Takes in every change so far. `None` if nothing is watched.
    pub fn catch_up(&self) -> Option<Epoch> {
        lock(&self.0).catch_up().map(|memory| memory.epoch)
    }

    /// As [`Self::catch_up`], for calls that are about to be judged.
    pub fn begin_call(&self) -> Option<(Epoch, Generation)> {
        let mut state = lock(&self.0);
        state.calls = state.calls.saturating_add(1);
        if state.calls == CALLS_BEFORE_WATCHING {
            state.notifier = Notifier::new();
        }
        state.catch_up().map(|memory| (memory.epoch, memory.generation))
    }

    /// Has the epoch change when `path` does, and says whether that could be arranged. Following
    /// something new changes it too, since that may have changed just before.
    pub fn follow(&self, root: &Root, path: &str, aspect: Aspect) -> bool {
        let Ok(found) = Resolver { disk: &Following(self), root }.follow(path, LastLink::Follow)
        else {
            return false;
        };
        let State { notifier: Some(notifier), memory, .. } = &mut *lock(&self.0) else {
            return false;
        };
        let is_new = match (aspect, found.kind) {
            (Aspect::Name, _) | (_, Kind::Missing) => Some(false),
            (_, Kind::File) => {
                notifier.watch_file(&found.real).map(|id| memory.followed_files.insert(id))
            }
            (_, Kind::Folder) => memory
                .folder(&found.real, notifier)
                .map(|folder| !std::mem::replace(&mut folder.is_listing_followed, true)),
        };
        memory.epoch.0 += u64::from(is_new == Some(true));
        is_new.is_some()
    }

    /// How many paths were answered from memory, and how many were looked up.
    pub fn counts(&self) -> (u64, u64) {
        let memory = &lock(&self.0).memory;
        (memory.hits, memory.misses)
    }

    /// As [`Disk::known_kind`]. The answer holds until the generation changes.
    pub fn known_kind(&self, path: &Absolute) -> Option<Kind> {
        let State { notifier: Some(notifier), memory, .. } = &mut *lock(&self.0) else {
            return None;
        };
        if path.len() > MAX_PATH_BYTES || !path.is_ascii() {
            return None;
        }
        memory.kind(path, notifier)
    }
}

impl State {
    fn catch_up(&mut self) -> Option<&Memory> {
        let notifier = self.notifier.as_ref()?;
        notifier.drain(|change| self.memory.forget(&change, notifier));
        Some(&self.memory)
    }
}

/// The disk, with each name that is looked up followed from then on.
struct Following<'a>(&'a Watch);

impl Disk for Following<'_> {
    fn entry(&self, path: &Absolute) -> io::Result<Entry> {
        let State { notifier: Some(notifier), memory, .. } = &mut *lock(&self.0.0) else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        let (folder, name) = split(path);
        let folder = memory.folder(folder, notifier).ok_or(io::ErrorKind::Unsupported)?;
        let is_new = folder.followed_names.insert(name.to_ascii_lowercase());
        memory.epoch.0 += u64::from(is_new);
        RealDisk.entry(path)
    }

    fn names(&self, folder: &str) -> io::Result<Vec<String>> {
        RealDisk.names(folder)
    }
}

impl Memory {
    fn kind(&mut self, path: &str, notifier: &Notifier) -> Option<Kind> {
        if path == "/" {
            return Some(Kind::Folder);
        }
        let (above, name) = split(path);
        if let Some(folder) = self.folders.get(above) {
            let folder = folder.as_ref()?;
            let unlisted = || folder.lacks(name).then_some(Some(Kind::Missing));
            if let Some(kind) = folder.kinds.get(name).copied().or_else(unlisted) {
                self.hits += 1;
                return kind;
            }
        } else if self.kind(above, notifier)? != Kind::Folder {
            return Some(Kind::Missing);
        }
        self.misses += 1;
        self.name_count += 1;
        if self.name_count > MAX_NAMES {
            self.name_count = 0;
            self.generation.0 += 1;
            for folder in self.folders.values_mut().flatten() {
                folder.kinds = HashMap::default();
                folder.listing = None;
            }
        }
        let folder = self.folder(above, notifier)?;
        let kind = folder.look_up(&Absolute::new(path), name).ok()?;
        folder.kinds.insert(name.into(), kind);
        if kind == Some(Kind::Missing) {
            self.name_count += folder.count_miss(above);
        }
        kind
    }

    /// The memory of a folder, which is watched from now on if it and all above it can be.
    fn folder(&mut self, path: &str, notifier: &Notifier) -> Option<&mut Folder> {
        if !self.folders.contains_key(path) {
            let has_room = self.folders.len() < MAX_FOLDERS && path.len() <= MAX_PATH_BYTES;
            if !has_room || self.kind(path, notifier)? != Kind::Folder {
                return None;
            }
            // A folder that is mounted in two places has one watch, which can serve only one.
            let id = notifier.watch_folder(path).filter(|id| !self.paths.contains_key(id));
            self.paths.extend(id.map(|id| (id, path.into())));
            self.folders.insert(path.into(), id.map(|_| Folder::default()));
        }
        self.folders.get_mut(path)?.as_mut()
    }

    fn forget(&mut self, change: &Change<'_>, notifier: &Notifier) {
        match *change {
            Change::Anything => self.forget_tree("/", notifier),
            Change::Itself(id) => {
                if let Some(path) = self.paths.get(&id).cloned() {
                    self.forget_tree(&path, notifier);
                } else if self.followed_files.remove(&id) {
                    notifier.unwatch(id);
                    self.epoch.0 += 1;
                }
            }
            Change::Entry { folder, name } => {
                let Some(path) = self.paths.get(&folder) else { return };
                let entry = Absolute::new(&**path).child(name);
                let Some(Some(folder)) = self.folders.get_mut(path) else { return };
                let is_followed = folder.is_listing_followed
                    || folder.followed_names.contains(&name.to_ascii_lowercase());
                self.epoch.0 += u64::from(is_followed);
                // Where case is ignored, the event may spell the name in another way than a call did.
                let known = folder.kinds.len();
                if folder.minds_case {
                    folder.kinds.remove(name);
                } else {
                    folder.kinds.clear();
                }
                let was_listed = folder.listing.take().is_some();
                self.generation.0 += u64::from(was_listed || folder.kinds.len() < known);
                if self.folders.contains_key(&*entry) {
                    self.forget_tree(&entry, notifier);
                }
            }
        }
    }

    fn forget_tree(&mut self, top: &str, notifier: &Notifier) {
        self.epoch.0 += 1;
        self.generation.0 += 1;
        self.folders.retain(|path, _| under(top, path).is_none());
        for (id, _) in self.paths.extract_if(|_, path| under(top, path).is_some()) {
            notifier.unwatch(id);
        }
    }
}

impl Folder {
    /// Whether the listing shows that `name` is not here. ZFS has a dot name that it never lists.
    fn lacks(&self, name: &str) -> bool {
        let is_unlisted = |names: &HashSet<String>| !names.contains(&name.to_ascii_lowercase());
        !name.starts_with('.') && self.listing.as_ref().is_some_and(is_unlisted)
    }

    /// Lists the folder if that is due, and gives how many names it added to memory.
    fn count_miss(&mut self, path: &str) -> usize {
        self.misses += 1;
        let is_due = self.misses >= MISSES_BEFORE_LISTING && self.misses.is_power_of_two();
        if !is_due || self.listing.is_some() {
            return 0;
        }
        self.listing = list(path, MAX_LISTED.min(self.misses * ENTRIES_FOR_EACH_MISS));
        self.listing.as_ref().map_or(0, HashSet::len)
    }

    fn look_up(&mut self, path: &Absolute, name: &str) -> io::Result<Option<Kind>> {
        let Entry::Plain(kind) = RealDisk.entry(path)? else { return Ok(None) };
        if kind == Kind::Missing || self.minds_case {
            return Ok(Some(kind));
        }
        let Some(other_case) = in_other_case(name) else { return Ok(Some(kind)) };
        let twin = Absolute::new(split(path).0).child(&other_case);
        self.minds_case = RealDisk.entry(&twin)? == Entry::Plain(Kind::Missing);
        Ok(self.minds_case.then_some(kind))
    }
}

/// `None` past `limit` entries, or if a name is not ASCII: a file system may take such a name for
/// one that is.
fn list(folder: &str, limit: usize) -> Option<HashSet<String>> {
    let mut entries = fs::read_dir(folder).ok()?;
    let names = entries.by_ref().take(limit).map(|entry| {
        let name = entry.ok()?.file_name().into_string().ok()?;
        name.is_ascii().then(|| name.to_ascii_lowercase())
    });
    names.collect::<Option<_>>().filter(|_| entries.next().is_none())
}

fn split(path: &str) -> (&str, &str) {
    match path.rsplit_once('/') {
        Some((folder, name)) if !folder.is_empty() => (folder, name),
        _ => ("/", path.trim_start_matches('/')),
    }
}
