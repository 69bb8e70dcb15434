//! The files that decide for one workspace. Each is followed by itself, so that a faulty or restless
//! one holds up no other.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Instant,
};

use foldhash::HashSet;

use super::settle::{self, AFTER_CHANGE, AFTER_LOSS, MAX_UNWATCHED};
use super::shared::{Content, Shared};
use super::tracked::{FileState, Look, Progress, TrackedFile};
use super::{PolicyFile, Role, Survey, lock, required, widening};
use crate::config::{Layer, SourceFile};
use crate::policy::{Policy, PolicyError};

#[derive(Default)]
pub(super) struct FileSet {
    entries: Vec<Entry>,
    survey: Survey,
    last_look: Option<Instant>,
    /// Set until a first look, or the first after a long pause, has found the files at rest.
    starting_since: Option<Instant>,
    compiled: Option<Compiled>,
}

/// Spares each look during a save the hashing of every file.
struct Compiled {
    from: Vec<(Key, Content)>,
    policy: Arc<Policy>,
}

struct Entry {
    file: PolicyFile,
    tracked: Arc<Mutex<TrackedFile>>,
    state: FileState,
    /// A new file is not in force until it has a good version.
    is_in_force: bool,
    missed_since: Option<Instant>,
}

/// Files of one kind can stand in for each other, as when one is renamed or overrides another.
type Kind = (Role, Option<usize>);

type Key = (Kind, PathBuf);

fn kind(file: &PolicyFile) -> Kind {
    (file.role, file.worktree)
}

fn key(file: &PolicyFile) -> Key {
    (kind(file), file.path.clone())
}

impl FileSet {
    pub fn survey(&self) -> &Survey {
        &self.survey
    }

    /// Whether `survey` shows nothing new. If so, that counts as a look.
    pub fn confirm(&mut self, survey: &Survey, now: Instant) -> bool {
        let is_read = |entry: &Entry| entry.state.progress == Progress::Settled;
        let is_at_rest = self.last_look.is_some() && !self.is_changing();
        if !(is_at_rest && self.entries.iter().all(is_read) && self.survey == *survey) {
            return false;
        }
        self.last_look = Some(now);
        // A file that is locked is being looked at by another workspace.
        for mut tracked in self.entries.iter().filter_map(|entry| entry.tracked.try_lock().ok()) {
            tracked.seen(now);
        }
        true
    }

    pub fn update(&mut self, survey: Survey, shared: &Shared) {
        let now = shared.clock.now();
        let pause = self.last_look.replace(now).map(|last| now - last);
        if pause.is_none_or(|pause| pause >= MAX_UNWATCHED) {
            self.starting_since = Some(now);
        }
        let in_force = self.entries.iter().filter(|entry| entry.is_in_force);
        let in_force: HashSet<Key> = in_force.map(|entry| key(&entry.file)).collect();
        let mut entries = Vec::new();
        for file in &survey.files {
            let is_in_force = self.starting_since.is_some() || in_force.contains(&key(file));
            entries.push(self.look_at(file, is_in_force, shared));
        }
        let found: HashSet<Key> = survey.files.iter().map(key).collect();
        for (place, mut entry) in std::mem::take(&mut self.entries).into_iter().enumerate() {
            if entry.is_in_force && !found.contains(&key(&entry.file)) {
                // Only looks in close succession show that a file stayed away.
                if pause.is_none_or(|pause| pause >= AFTER_LOSS) {
                    entry.missed_since = None;
                }
                entry.missed_since.get_or_insert(now);
                entry.state.good = lock(&entry.tracked).state.good.clone();
                entries.insert(place.min(entries.len()), entry);
            }
        }
        self.entries = entries;
        self.survey = survey;
        self.replace_missing_files(shared);
        if !self.may_be_between_files(shared) {
            self.starting_since = None;
        }
    }

    fn look_at(&self, file: &PolicyFile, is_in_force: bool, shared: &Shared) -> Entry {
        let may_widen = |good: Option<&[u8]>, new: &[u8]| {
            let is_of_kind = |entry: &Entry| entry.is_in_force && kind(&entry.file) == kind(file);
            match good {
                Some(good) => widening::may_widen(file, good, new, &self.modes_files()),
                None if is_in_force || self.entries.iter().any(is_of_kind) => true,
                None if file.role == Role::Ceiling => false,
                None => widening::may_widen(file, b"", new, &self.modes_files()),
            }
        };
        let tracked = shared.tracked(file);
        let mut locked = lock(&tracked);
        locked.update(file, &Look { shared, is_in_force, may_widen: &may_widen });
        let state = locked.state.clone();
        drop(locked);
        Entry { file: file.clone(), tracked, state, is_in_force, missed_since: None }
    }

    /// Lets new files in and missing ones go. Within a kind both happen together, since a moment
    /// with neither file would be wider than either.
    fn replace_missing_files(&mut self, shared: &Shared) {
        let clock = &*shared.clock;
        let holds_back = |entry: &&Entry| match entry.missed_since {
            Some(since) => !settle::is_gone(&entry.file.path, clock.now() - since, clock),
            None => !entry.is_in_force && entry.state.good.is_none(),
        };
        let of_kind = |entry: &Entry| kind(&entry.file);
        let missing = self.entries.iter().filter(|entry| entry.missed_since.is_some());
        let missing: HashSet<Kind> = missing.map(of_kind).collect();
        let waiting = self.entries.iter().filter(holds_back).map(of_kind);
        let held: HashSet<Kind> = waiting.filter(|kind| missing.contains(kind)).collect();
        self.entries.retain(|entry| entry.missed_since.is_none() || held.contains(&of_kind(entry)));
        for entry in self.entries.iter_mut().filter(|entry| !held.contains(&of_kind(entry))) {
            entry.is_in_force |= entry.state.good.is_some();
        }
    }

    /// A first look cannot tell a workspace without some file from one in which it is being replaced.
    fn may_be_between_files(&self, shared: &Shared) -> bool {
        let Some(since) = self.starting_since else { return false };
        let clock = &*shared.clock;
        let lacks = |role| self.survey.files.iter().all(|file| kind(file) != (role, None));
        let has_just_changed = |folder: &Path| settle::folder_age(folder, clock) < AFTER_CHANGE;
        self.entries.iter().any(|entry| entry.missed_since.is_some())
            || (lacks(Role::Modes(Layer::Project)) || lacks(Role::Ignore))
                && clock.now() - since < AFTER_CHANGE
                && self.survey.lineage.folders().any(|folder| has_just_changed(folder))
    }

    fn in_force(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.is_in_force)
    }

    fn modes_files(&self) -> Vec<SourceFile> {
        let source = |entry: &Entry| match kind(&entry.file) {
            (Role::Modes(layer), None) => {
                let bytes = entry.state.good.as_ref()?.to_vec();
                Some(SourceFile { layer, name: entry.file.name.clone(), bytes })
            }
            _ => None,
        };
        self.in_force().filter_map(source).collect()
    }

    /// Whether a save is in progress.
    pub fn is_changing(&self) -> bool {
        self.starting_since.is_some() || self.entries.iter().any(Entry::is_changing)
    }

    /// Whether there is nothing to decide by until a save in progress ends.
    pub fn must_wait(&self) -> bool {
        self.starting_since.is_some()
            || self.in_force().any(|entry| entry.state.good.is_none() && entry.is_changing())
    }

    /// The fault of a file that is passed over, or whose last good version stands in for it.
    pub fn fault(&self) -> Option<&PolicyError> {
        self.entries.iter().find_map(|entry| entry.state.fault.as_deref())
    }

    pub fn policy(
        &mut self,
        root: &Path,
        shared: &Shared,
    ) -> Result<Arc<Policy>, Arc<PolicyError>> {
        let contents: Vec<Content> =
            self.in_force().map(Entry::content).collect::<Result<_, _>>()?;
        let files = || self.in_force().map(|entry| &entry.file).zip(&contents);
        let filled: Vec<_> =
            files().filter(|(_, content)| !content.is_empty()).map(|(file, _)| file).collect();
        let missing = required::missing_among(&filled, root, &shared.options);
        if let Some(path) = missing.as_ref().or(self.survey.missing.as_ref()) {
            return Err(Arc::new(required::fault(path)));
        }
        let from: Vec<_> =
            files().map(|(file, content)| (key(file), Arc::clone(content))).collect();
        if let Some(compiled) = self.compiled.as_ref().filter(|compiled| compiled.from == from) {
            return Ok(Arc::clone(&compiled.policy));
        }
        let sources =
            self.survey.sources(files().map(|(file, content)| (file, content.to_vec())).collect());
        let policy = shared.compile(&sources).inspect_err(|_| {
            self.in_force().for_each(|entry| lock(&entry.tracked).check(&entry.file));
        })?;
        self.compiled = Some(Compiled { from, policy: Arc::clone(&policy) });
        Ok(policy)
    }
}

impl Entry {
    fn is_changing(&self) -> bool {
        self.missed_since.is_some() || self.state.progress == Progress::Saving
    }

    fn content(&self) -> Result<Content, Arc<PolicyError>> {
        match (&self.state.good, &self.state.fault) {
            (Some(good), _) => Ok(Arc::clone(good)),
            (None, Some(fault)) => Err(Arc::clone(fault)),
            (None, None) => {
                let cause = "it keeps changing, or a program has it open for writing";
                Err(Arc::new(PolicyError::file(&self.file.name, cause)))
            }
        }
    }
}
