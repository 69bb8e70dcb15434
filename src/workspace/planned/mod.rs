//! The disk as it would be after a command's own changes. Any of them may fail, so what was there
//! before is never taken to be gone for sure.

mod links;
mod transfers;

use std::{collections::BTreeMap, io, ops::Bound, path::Path};

pub(crate) use transfers::Arrival;

use super::{LastLink, Resolver};
use crate::call::Access;
use crate::input::if_present;
use crate::path::{Absolute, join, under};
use crate::shell::Effect;

/// What the command does at one real path.
#[derive(Default)]
struct Change {
    is_written: bool,
    is_folder: bool,
    is_removed: bool,
    /// Gets files, and perhaps links, that are not known.
    is_filled: bool,
    /// The targets of the links that are made here.
    links: Vec<String>,
    /// The trees or links that are moved or copied here.
    origins: Vec<Absolute>,
}

/// Where a path leads once the command has made its changes.
pub(crate) struct Destination {
    pub real: Absolute,
    pub is_by_new_link: bool,
}

pub(crate) struct Planned<'a> {
    resolver: Resolver<'a>,
    /// The absolute folder where the command starts.
    start: String,
    changes: BTreeMap<Absolute, Change>,
    pub arrivals: Vec<Arrival>,
    pub makes_links: bool,
    fills_folders: bool,
    /// How many of the command's effects are taken in.
    applied: usize,
}

impl<'a> Planned<'a> {
    /// `base` is the folder where the command starts: absolute, or from the root.
    pub fn new(resolver: Resolver<'a>, base: &str) -> Self {
        Self {
            resolver,
            start: resolver.root.in_home(base).unwrap_or_else(|| resolver.root.absolute(base)),
            changes: BTreeMap::new(),
            arrivals: Vec::new(),
            makes_links: false,
            fills_folders: false,
            applied: 0,
        }
    }

    pub fn absolute(&self, path: &str) -> String {
        join(&self.start, path)
    }

    /// Takes in those of `effects` that it has not seen yet, for as long as `may_go_on` says so.
    pub fn apply(&mut self, effects: &[Effect], may_go_on: impl Fn() -> bool) {
        let new = effects.iter().skip(self.applied).filter(|effect| !effect.leaves_files());
        for effect in new.take_while(|_| may_go_on()) {
            match effect {
                Effect::File(Access::MakeFolder, path) => {
                    self.change(path, LastLink::Follow, |change| change.is_folder = true);
                }
                Effect::File(Access::Remove | Access::MoveAway, path) => {
                    self.change(path, LastLink::Keep, |change| change.is_removed = true);
                }
                // A formatter makes no new files.
                Effect::Rewrite(path) if !self.is_file(path) => {}
                Effect::File(_, path) | Effect::Rewrite(path) => {
                    self.change(path, LastLink::Follow, |change| change.is_written = true);
                }
                Effect::Fill(path) => {
                    self.fills_folders = true;
                    self.change(path, LastLink::Follow, |change| change.is_filled = true);
                }
                Effect::Transfer(transfer) => self.transfer(transfer),
                // The rest name no path.
                _ => {}
            }
        }
        self.applied = effects.len();
    }

    fn change(&mut self, path: &str, last: LastLink, change: impl FnOnce(&mut Change)) {
        if let Some(found) = self.locate(path, last).filter(|found| &*found.real != "/dev/null") {
            change(self.changes.entry(found.real).or_default());
        }
    }

    /// The changes at `real` and at each folder above it, with the way down from there.
    fn changes_above<'s>(
        &'s self,
        real: &'s Absolute,
    ) -> impl Iterator<Item = (&'s Change, &'s str)> {
        let folders = real.ancestors().take_while(|_| !self.changes.is_empty());
        folders.filter_map(move |folder| Some((self.changes.get(folder)?, under(folder, real)?)))
    }

    /// The changes below `real`, with the way down to each.
    fn changes_under<'s>(&'s self, real: &'s str) -> impl Iterator<Item = (&'s str, &'s Change)> {
        let start = format!("{}/", real.trim_end_matches('/'));
        let later = self.changes.range::<str, _>((Bound::Excluded(&*start), Bound::Unbounded));
        later.map_while(move |(path, change)| Some((under(real, path)?, change)))
    }

    /// Where the file at `real` may have been before it was moved or copied.
    fn origins(&self, real: &Absolute) -> Vec<Absolute> {
        let mut origins = Vec::new();
        for (change, rest) in self.changes_above(real) {
            origins.extend(change.origins.iter().map(|origin| Absolute::new(join(origin, rest))));
        }
        origins
    }

    fn is_in_filled(&self, real: &Absolute) -> bool {
        self.changes_above(real).any(|(change, _)| change.is_filled)
    }

    /// Whether `path` is among files that the command unpacks.
    pub fn may_be_unpacked(&self, path: &str) -> bool {
        self.fills_folders
            && self.locate(path, LastLink::Follow).is_some_and(|found| {
                let mut changes = self.changes_above(&found.real);
                changes.any(|(change, rest)| change.is_filled && !rest.is_empty())
            })
    }

    /// Whether the command writes the file at `real`, or a program directly in that folder.
    pub fn writes_code(&self, real: &Absolute) -> bool {
        let writes_it = self.changes_above(real).any(|(change, rest)| {
            change.is_filled || !change.origins.is_empty() || (change.is_written && rest.is_empty())
        });
        let is_program = |name: &str| !name.contains(['/', '.']);
        writes_it
            || self.changes_under(real).any(|(name, change)| change.is_written && is_program(name))
    }

    /// Whether the command puts things in `folder` that may not be there now.
    pub fn adds_to(&self, folder: &Absolute) -> bool {
        let arrives = |change: &Change| change.is_filled || !change.origins.is_empty();
        let is_added = |change: &Change| arrives(change) || !change.links.is_empty();
        self.changes_above(folder).any(|(change, _)| is_added(change))
            || self.changes_under(folder).any(|(_, change)| is_added(change))
    }

    /// Whether something holds of `path` now, or of what the command puts there.
    fn holds(&self, path: &str, now: fn(&Path) -> bool, later: impl Fn(&Absolute) -> bool) -> bool {
        if now(self.absolute(path).as_ref()) {
            return true;
        }
        if self.changes.is_empty() {
            return false;
        }
        self.locate(path, LastLink::Follow).is_some_and(|Destination { real, .. }| {
            later(&real)
                || now(real.as_path())
                || self.origins(&real).iter().any(|origin| now(origin.as_path()))
        })
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.holds(path, Path::is_file, |real| {
            self.changes.get(real).is_some_and(|change| change.is_written)
                && !real.as_path().is_dir()
        })
    }

    fn may_be_folder(&self, path: &str) -> bool {
        self.holds(path, Path::is_dir, |real| {
            self.changes.get(real).is_some_and(|change| change.is_folder || change.is_filled)
                || self.changes_under(real).next().is_some()
        })
    }

    pub fn exists(&self, path: &str) -> bool {
        // What cannot be looked at may well be there.
        let is_there = |path: &Path| !matches!(if_present(path.symlink_metadata()), Ok(None));
        self.holds(path, is_there, |real| {
            self.changes.contains_key(real)
                || self.is_in_filled(real)
                || self.changes_under(real).next().is_some()
        })
    }

    pub fn may_be_gone(&self, path: &str) -> bool {
        let is_removed = |found: Destination| {
            self.changes_above(&found.real).any(|(change, _)| change.is_removed)
        };
        let mut ends = [LastLink::Keep, LastLink::Follow].into_iter();
        !self.changes.is_empty() && ends.any(|last| self.locate(path, last).is_none_or(is_removed))
    }

    /// Whether `path` is a folder that can be entered now, and that the command leaves so.
    pub fn is_lasting_folder(&self, path: &str) -> bool {
        if rustix::fs::access(join(&self.absolute(path), "."), rustix::fs::Access::EXEC_OK).is_err()
        {
            return false;
        }
        let is_replaced = |found: Destination| {
            found.is_by_new_link
                || self.changes_above(&found.real).any(|(change, _)| change.is_written)
        };
        self.changes.is_empty()
            || !(self.may_be_gone(path)
                || self.locate(path, LastLink::Follow).is_none_or(is_replaced))
    }

    /// Every name that may be in a folder. `None` if the command fills it with unknown ones.
    pub fn names(&self, folder: &str) -> io::Result<Option<Vec<String>>> {
        let mut names = self.resolver.disk.names(&self.absolute(folder))?;
        if !self.changes.is_empty() {
            let found = self.locate(folder, LastLink::Follow);
            let Some(found) = found.filter(|found| !self.is_in_filled(&found.real)) else {
                return Ok(None);
            };
            for source in self.origins(&found.real).iter().chain([&found.real]) {
                names.extend(self.resolver.disk.names(source)?);
                for (way, change) in self.changes_under(source) {
                    if change.is_written || change.is_folder || change.is_filled {
                        names.extend(way.split('/').next().map(str::to_owned));
                    }
                }
            }
        }
        names.sort_unstable();
        names.dedup();
        Ok(Some(names))
    }
}
