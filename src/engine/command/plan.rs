//! The disk as it would be after a command's own changes. Any of them may fail, so what was there
//! before is never taken to be gone for sure.

use std::{collections::BTreeMap, fs, path::Path};

use super::placement::Placement;
use crate::call::Access;
use crate::shell::Effect;
use crate::workspace::{Root, join, under};

pub(super) const MAX_LINKS: usize = 40;

/// What the command does at one real, absolute path.
#[derive(Default)]
pub(super) struct Change {
    pub is_written: bool,
    pub is_folder: bool,
    pub is_removed: bool,
    /// Gets files, and perhaps links, that are not known.
    pub is_filled: bool,
    /// The targets of the links that are made here.
    pub links: Vec<String>,
    /// The real paths of the trees or links that are moved or copied here.
    pub origins: Vec<String>,
}

pub(super) struct Place {
    pub real: String,
    pub is_by_new_link: bool,
}

pub(super) struct Plan<'a> {
    root: &'a Root,
    base: &'a str,
    pub changes: BTreeMap<String, Change>,
    pub placements: Vec<Placement>,
    pub makes_links: bool,
    pub fills: bool,
    absorbed: usize,
}

impl<'a> Plan<'a> {
    pub fn new(root: &'a Root, base: &'a str) -> Self {
        Self {
            root,
            base,
            changes: BTreeMap::new(),
            placements: Vec::new(),
            makes_links: false,
            fills: false,
            absorbed: 0,
        }
    }

    pub fn absolute(&self, path: &str) -> String {
        let from_home =
            under("~", self.base).zip(self.root.home()).map(|(rest, home)| join(home, rest));
        join(&from_home.unwrap_or_else(|| self.root.absolute(self.base)), path)
    }

    /// Takes in those of `effects` that it has not seen yet.
    pub fn absorb(&mut self, effects: &[Effect]) {
        for effect in effects.iter().skip(self.absorbed) {
            match effect {
                Effect::File(Access::Write | Access::WriteTree, path) | Effect::Rewrite(path) => {
                    self.change(path, true, |change| change.is_written = true)
                }
                Effect::File(Access::MakeFolder, path) => {
                    self.change(path, true, |change| change.is_folder = true)
                }
                Effect::File(Access::Remove, path) => {
                    self.change(path, false, |change| change.is_removed = true)
                }
                Effect::Fill(path) => {
                    self.fills = true;
                    self.change(path, true, |change| change.is_filled = true);
                }
                Effect::Transfer(transfer) => {
                    self.destinations(transfer).into_iter().for_each(|to| self.place(transfer, to))
                }
                _ => {}
            }
        }
        self.absorbed = effects.len();
    }

    pub fn change(&mut self, path: &str, follow_last: bool, change: impl FnOnce(&mut Change)) {
        if let Some(place) =
            self.locate(path, follow_last).filter(|place| place.real != "/dev/null")
        {
            change(self.changes.entry(place.real).or_default());
        }
    }

    /// The changes at `real` and at each folder above it, with the way down from there.
    fn changes_above<'s>(&'s self, real: &'s str) -> impl Iterator<Item = (&'s Change, &'s str)> {
        let folders = Path::new(real)
            .ancestors()
            .filter_map(Path::to_str)
            .take_while(|_| !self.changes.is_empty());
        folders.filter_map(move |folder| Some((self.changes.get(folder)?, under(folder, real)?)))
    }

    pub fn changes_under<'s>(
        &'s self,
        real: &'s str,
    ) -> impl Iterator<Item = (&'s str, &'s Change)> {
        let start = format!("{}/", real.trim_end_matches('/'));
        self.changes
            .range(start..)
            .map_while(move |(path, change)| Some((under(real, path)?, change)))
    }

    /// Where the file at `real` may have been before it was moved or copied.
    pub fn origins(&self, real: &str) -> Vec<String> {
        self.changes_above(real)
            .flat_map(|(change, rest)| change.origins.iter().map(move |origin| join(origin, rest)))
            .collect()
    }

    pub fn is_in_filled(&self, real: &str) -> bool {
        self.changes_above(real).any(|(change, _)| change.is_filled)
    }

    /// The targets of the links that the command may put at `real`.
    fn new_links(&self, real: &str) -> Option<Vec<String>> {
        let (mut targets, mut places) = (Vec::new(), vec![real.to_owned()]);
        let mut index = 0;
        while let Some(place) = places.get(index).cloned() {
            targets.extend(
                self.changes
                    .get(&place)
                    .into_iter()
                    .flat_map(|change| change.links.iter().cloned()),
            );
            targets.extend((index > 0).then(|| read_link(&place)).flatten());
            let earlier: Vec<_> = self
                .origins(&place)
                .into_iter()
                .filter(|origin| !places.contains(origin))
                .collect();
            places.extend(earlier);
            index += 1;
            (places.len() <= 2 * MAX_LINKS).then_some(())?;
        }
        targets.dedup();
        Some(targets)
    }

    /// Follows a path as the kernel would. `None` if that cannot be told.
    pub fn locate(&self, path: &str, follow_last: bool) -> Option<Place> {
        let absolute = self.absolute(path);
        let (start, rest) = under(self.root.as_str(), &absolute)
            .map_or(("", &*absolute), |rest| (self.root.as_str().trim_end_matches('/'), rest));
        let mut ahead: Vec<String> = rest.rsplit('/').map(str::to_owned).collect();
        let (mut place, mut links) = (Place { real: start.to_owned(), is_by_new_link: false }, 0);
        while let Some(name) = ahead.pop() {
            let length = place.real.len();
            match &*name {
                "" | "." => continue,
                ".." => {
                    place.real.truncate(place.real.rfind('/').unwrap_or(0));
                    continue;
                }
                _ => place.real.extend(["/", &name]),
            }
            // Links in these lead where they do for this process, not for the agent.
            if (ahead.is_empty() && !follow_last)
                || place.real.starts_with("/proc/")
                || place.real.starts_with("/dev/fd")
                || place.real.starts_with("/dev/std")
            {
                continue;
            }
            let mut new = if self.makes_links { self.new_links(&place.real)? } else { Vec::new() };
            place.is_by_new_link |= !new.is_empty();
            let Some(target) = new.pop().or_else(|| read_link(&place.real)) else { continue };
            links += 1;
            (new.is_empty() && links <= MAX_LINKS).then_some(())?;
            place.real.truncate(if target.starts_with('/') { 0 } else { length });
            ahead.extend(target.rsplit('/').map(str::to_owned));
        }
        place.real = if place.real.is_empty() { "/".to_owned() } else { place.real };
        Some(place)
    }

    /// Whether `path` is among files that the command unpacks.
    pub fn may_hold_links(&self, path: &str) -> bool {
        self.fills
            && self.locate(path, true).is_some_and(|place| {
                self.changes_above(&place.real)
                    .any(|(change, rest)| change.is_filled && !rest.is_empty())
            })
    }

    /// Whether the command writes the file at `real`, or a file directly in it.
    pub fn writes(&self, real: &str) -> bool {
        self.changes_above(real).any(|(change, rest)| {
            change.is_filled || !change.origins.is_empty() || (change.is_written && rest.is_empty())
        }) || self
            .changes_under(real)
            .any(|(name, change)| change.is_written && !name.contains('/') && !name.contains('.'))
    }

    /// Whether something holds of `path` now, or of what the command puts there.
    fn holds(&self, path: &str, now: fn(&Path) -> bool, later: impl Fn(&str) -> bool) -> bool {
        now(Path::new(&self.absolute(path)))
            || (!self.changes.is_empty()
                && self.locate(path, true).is_some_and(|Place { real, .. }| {
                    later(&real)
                        || [real.clone()]
                            .iter()
                            .chain(&self.origins(&real))
                            .any(|place| now(Path::new(place)))
                }))
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.holds(path, Path::is_file, |real| {
            self.changes.get(real).is_some_and(|change| change.is_written)
                && !Path::new(real).is_dir()
        })
    }

    pub fn may_be_folder(&self, path: &str) -> bool {
        self.holds(path, Path::is_dir, |real| {
            self.changes.get(real).is_some_and(|change| change.is_folder || change.is_filled)
                || self.changes_under(real).next().is_some()
        })
    }

    pub fn exists(&self, path: &str) -> bool {
        self.holds(
            path,
            |path| path.symlink_metadata().is_ok(),
            |real| {
                self.changes.contains_key(real)
                    || self.is_in_filled(real)
                    || self.changes_under(real).next().is_some()
            },
        )
    }

    pub fn may_be_gone(&self, path: &str) -> bool {
        let is_removed =
            |place: Place| self.changes_above(&place.real).any(|(change, _)| change.is_removed);
        !self.changes.is_empty()
            && [false, true]
                .into_iter()
                .any(|follow| self.locate(path, follow).is_none_or(is_removed))
    }

    /// Whether `path` is a folder that can be entered now, and that the command leaves so.
    pub fn is_lasting_folder(&self, path: &str) -> bool {
        let is_changed = |place: Place| {
            place.is_by_new_link
                || self.changes_above(&place.real).any(|(change, _)| change.is_written)
        };
        rustix::fs::access(join(&self.absolute(path), "."), rustix::fs::Access::EXEC_OK).is_ok()
            && (self.changes.is_empty()
                || !(self.may_be_gone(path) || self.locate(path, true).is_none_or(is_changed)))
    }

    /// Every name that may be in a folder. `None` if they cannot be told.
    pub fn names(&self, folder: &str) -> Option<Vec<String>> {
        let (mut names, mut folders) = (Vec::new(), vec![self.absolute(folder)]);
        if !self.changes.is_empty() {
            let Place { real, is_by_new_link } =
                self.locate(folder, true).filter(|place| !self.is_in_filled(&place.real))?;
            folders.extend(
                self.origins(&real).into_iter().chain(is_by_new_link.then(|| real.clone())),
            );
            for folder in folders.iter().skip(1).chain([&real]) {
                let new = self.changes_under(folder).filter(|(_, change)| {
                    change.is_written || change.is_folder || change.is_filled
                });
                names.extend(new.filter_map(|(name, _)| name.split('/').next()).map(str::to_owned));
            }
        }
        for entry in folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten() {
            names.push(entry.ok()?.file_name().into_string().ok()?);
        }
        names.sort_unstable();
        names.dedup();
        Some(names)
    }
}

fn read_link(path: &str) -> Option<String> {
    Some(fs::read_link(path).ok()?.to_string_lossy().into_owned())
}
