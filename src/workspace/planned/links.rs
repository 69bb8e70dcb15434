//! The links that a command makes, laid over the disk for the resolver.

use std::{cell::Cell, io};

use super::{Destination, Planned};
use crate::path::{Absolute, Kind};
use crate::workspace::resolve::MAX_LINKS;
use crate::workspace::{Disk, Entry, LastLink, Resolver};

struct WithNewLinks<'a> {
    planned: &'a Planned<'a>,
    has_served_one: Cell<bool>,
}

impl Disk for WithNewLinks<'_> {
    fn entry(&self, path: &Absolute) -> io::Result<Entry> {
        let mut targets = self.planned.new_links(path)?;
        match (targets.pop(), self.planned.resolver.disk.entry(path)?) {
            (Some(_), _) if !targets.is_empty() => Err(io::Error::other("it may be several links")),
            (Some(target), _) => {
                self.has_served_one.set(true);
                Ok(Entry::Link(target))
            }
            // The command may make this folder, and a link in it.
            (None, Entry::Plain(Kind::Missing)) => Ok(Entry::Plain(Kind::Folder)),
            (None, entry) => Ok(entry),
        }
    }

    fn names(&self, folder: &str) -> io::Result<Vec<String>> {
        self.planned.resolver.disk.names(folder)
    }
}

impl Planned<'_> {
    /// Follows a path as the kernel would by then. `None` if that cannot be told.
    pub fn locate(&self, path: &str, last: LastLink) -> Option<Destination> {
        let overlay = WithNewLinks { planned: self, has_served_one: Cell::new(false) };
        let disk = if self.makes_links { &overlay } else { self.resolver.disk };
        let found = Resolver { disk, ..self.resolver }.follow(&self.absolute(path), last).ok()?;
        Some(Destination { real: found.real, is_by_new_link: overlay.has_served_one.get() })
    }

    /// The targets of the links that the command may make at `real`, or move or copy there.
    fn new_links(&self, real: &Absolute) -> io::Result<Vec<String>> {
        let mut targets = Vec::new();
        let mut places = vec![real.clone()];
        let mut index = 0;
        while let Some(place) = places.get(index) {
            if let Some(change) = self.changes.get(place) {
                targets.extend_from_slice(&change.links);
            }
            if index > 0
                && let Entry::Link(target) = self.resolver.disk.entry(place)?
            {
                targets.push(target);
            }
            for origin in self.origins(place) {
                if !places.contains(&origin) {
                    places.push(origin);
                }
            }
            if places.len() > 2 * MAX_LINKS {
                return Err(io::Error::other("it is moved too often"));
            }
            index += 1;
        }
        targets.dedup();
        Ok(targets)
    }
}
