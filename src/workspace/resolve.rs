//! Finds the file that a path would really touch.

use std::io;

use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use super::{Disk, Entry, Root};
use crate::call::Access;
use crate::path::{Absolute, Kind, PathError, check, join, under};

/// As many as Linux follows.
pub(super) const MAX_LINKS: usize = 40;
/// The longest name that a file system holds.
const MAX_NAME_BYTES: usize = 255;

/// One file that a path may mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Resolved {
    pub real: Absolute,
    pub kind: Kind,
    /// The link that leads to it, if the path's last part is one.
    pub link: Option<Absolute>,
    /// The names that it went by before each link on the way was followed.
    pub aliases: Vec<Absolute>,
}

/// What becomes of a link in a path's last place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LastLink {
    Follow,
    Keep,
}

/// Whether a name that is not there stands for one that differs only in its Unicode form.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Twins {
    Differ,
    AreEqual,
}

#[derive(Clone, Copy)]
pub(crate) struct Resolver<'a> {
    pub disk: &'a dyn Disk,
    pub root: &'a Root,
}

pub(crate) type Meanings = SmallVec<Resolved, 1>;

impl From<Access> for LastLink {
    fn from(access: Access) -> Self {
        if access.follows_link() { Self::Follow } else { Self::Keep }
    }
}

impl Resolved {
    pub fn plain(real: Absolute, kind: Kind) -> Self {
        Self { real, kind, link: None, aliases: Vec::new() }
    }

    /// Its names besides the real one.
    pub fn other_names(&self) -> impl Iterator<Item = &Absolute> {
        self.link.iter().chain(&self.aliases)
    }

    /// The entry called `name` in this folder.
    pub fn child(&self, name: &str, kind: Kind) -> Self {
        let aliases = self.other_names().map(|folder| folder.child(name)).collect();
        Self { real: self.real.child(name), kind, link: None, aliases }
    }
}

impl Resolver<'_> {
    /// Every file that some tool takes `path` to mean. `base` is absolute or counts from the root.
    pub fn meanings(&self, base: &str, path: &str, last: LastLink) -> Result<Meanings, PathError> {
        check(path)?;
        let mut meanings = Meanings::new();
        if base.is_empty() {
            self.add_meanings(self.root.absolute(path), last, &mut meanings)?;
        } else {
            check(base)?;
            self.add_meanings(join(&self.root.absolute(base), path), last, &mut meanings)?;
        }
        // Some tools expand `~` and some do not.
        if let Some(base) = self.root.in_home(base) {
            self.add_meanings(join(&base, path), last, &mut meanings)?;
        }
        if let Some(path) = self.root.in_home(path) {
            self.add_meanings(path, last, &mut meanings)?;
        }
        Ok(meanings)
    }

    fn add_meanings(
        &self,
        spelled: String,
        last: LastLink,
        meanings: &mut Meanings,
    ) -> Result<(), PathError> {
        let mut add = |meaning| {
            if !meanings.contains(&meaning) {
                meanings.push(meaning);
            }
        };
        // Node collapses `..` first, and the kernel follows links first. The kernel also follows
        // a link before a closing slash, even to delete or move.
        let ends_as_folder = spelled.ends_with('/') || spelled.ends_with("/.");
        let by_kernel = if ends_as_folder {
            Some(self.follow(&spelled, LastLink::Follow)?)
        } else if spelled.contains("/..") {
            Some(self.follow(&spelled, last)?)
        } else {
            None
        };
        let collapsed = Absolute::new(spelled);
        if !collapsed.is_ascii() {
            // Some tools open a name's other Unicode form if it is not there as spelled.
            add(self.walk(&collapsed, last, Twins::AreEqual)?);
        }
        match self.disk.known_kind(&collapsed) {
            Some(kind) => add(Resolved::plain(collapsed, kind)),
            None => add(self.follow(&collapsed, last)?),
        }
        by_kernel.into_iter().for_each(add);
        Ok(())
    }

    /// Follows an absolute path as the kernel would, once its missing folders were made.
    pub fn follow(&self, path: &str, last: LastLink) -> Result<Resolved, PathError> {
        self.walk(path, last, Twins::Differ)
    }

    fn walk(&self, path: &str, last: LastLink, twins: Twins) -> Result<Resolved, PathError> {
        let unreadable = |error| PathError::Unreadable(path.into(), error);
        let mut found = Resolved::plain(Absolute::new("/"), Kind::Folder);
        let mut ahead = parts_reversed(path);
        let mut missing_parts = 0_usize;
        let mut links = 0;
        while let Some(name) = ahead.pop() {
            if name == ".." {
                found.real.pop();
                missing_parts = missing_parts.saturating_sub(1);
                found.kind = if missing_parts == 0 { Kind::Folder } else { Kind::Missing };
                continue;
            }
            found.real.push(&name);
            let entry = if is_in_proc(&found.real).map_err(unreadable)?
                || missing_parts > 0
                || name.len() > MAX_NAME_BYTES
            {
                Entry::Plain(Kind::Missing)
            } else {
                self.entry(&mut found.real, &name, twins).map_err(unreadable)?
            };
            match entry {
                Entry::Plain(kind) => {
                    found.kind = kind;
                    missing_parts += usize::from(kind == Kind::Missing);
                }
                Entry::Link(_) if ahead.is_empty() && last == LastLink::Keep => {
                    found.kind = Kind::File
                }
                Entry::Link(_) if links == MAX_LINKS => {
                    return Err(PathError::LinkLoop(path.into()));
                }
                Entry::Link(target) => {
                    links += 1;
                    found.enter_link(&target, &ahead);
                    ahead.extend(parts_reversed(&target));
                }
            }
        }
        Ok(found)
    }

    /// What is at `path`, whose last part, `name`, is changed to the one that is stored.
    fn entry(&self, path: &mut Absolute, name: &str, twins: Twins) -> io::Result<Entry> {
        let entry = self.disk.entry(path)?;
        if entry != Entry::Plain(Kind::Missing) {
            if !self.root.folder().is_within(path) {
                respell(self.disk, path, name)?;
            }
            return Ok(entry);
        }
        if twins == Twins::Differ || name.is_ascii() {
            return Ok(entry);
        }
        path.pop();
        let twin = self.disk.names(path)?.into_iter().find(|other| other.nfc().eq(name.nfc()));
        path.push(twin.as_deref().unwrap_or(name));
        self.disk.entry(path)
    }
}

impl Resolved {
    /// Goes from a link to where its `target` starts, and remembers the name that led there.
    fn enter_link(&mut self, target: &str, ahead: &[String]) {
        if ahead.is_empty() && self.link.is_none() {
            self.link = Some(self.real.clone());
        } else if !ahead.iter().any(|name| name == "..") {
            let mut alias = self.real.clone();
            ahead.iter().rev().for_each(|name| alias.push(name));
            self.aliases.push(alias);
        }
        self.kind = Kind::Folder;
        if target.starts_with('/') {
            self.real = Absolute::new("/");
        } else {
            self.real.pop();
        }
    }
}

/// Changes the last part of `path`, which exists, to the name that is stored. They differ on a file
/// system that ignores case or Unicode form, and only there is the folder listed.
fn respell(disk: &dyn Disk, path: &mut Absolute, name: &str) -> io::Result<()> {
    let fold = |name: &str| name.to_lowercase().nfc().collect::<String>();
    path.pop();
    let has_twin = |other: String| {
        Ok::<_, io::Error>(disk.entry(&path.child(&other))? != Entry::Plain(Kind::Missing))
    };
    let may_differ = !name.is_ascii() || in_other_case(name).map_or(Ok(false), has_twin)?;
    let mut names = if may_differ { disk.names(path)? } else { Vec::new() };
    if names.iter().any(|stored| stored == name) {
        names.clear();
    }
    let stored = names.iter().find(|stored| fold(stored) == fold(name));
    path.push(stored.map_or(name, String::as_str));
    Ok(())
}

/// The name with some letters in their other case, if it has letters.
pub(super) fn in_other_case(name: &str) -> Option<String> {
    [name.to_ascii_lowercase(), name.to_ascii_uppercase()].into_iter().find(|other| other != name)
}

/// A path that exists and has no links, as it is stored. A folder that cannot be listed keeps its
/// entry's name as spelled.
pub(super) fn stored_spelling(disk: &dyn Disk, path: &str) -> Absolute {
    let mut stored = Absolute::new("/");
    for name in path.split('/').filter(|name| !name.is_empty()) {
        let mut next = stored.child(name);
        match respell(disk, &mut next, name) {
            Ok(()) => stored = next,
            Err(_) => stored.push(name),
        }
    }
    stored
}

fn parts_reversed(path: &str) -> Vec<String> {
    path.rsplit('/').filter(|part| !matches!(*part, "" | ".")).map(str::to_owned).collect()
}

/// Links there would lead where they do for this process and not for the agent, so none is read.
fn is_in_proc(path: &Absolute) -> io::Result<bool> {
    let Some(rest) = under("/proc", path).filter(|rest| !rest.is_empty()) else { return Ok(false) };
    match rest.split('/').nth(1) {
        Some("cwd" | "root" | "task") => Err(io::Error::other("it depends on which process asks")),
        _ => Ok(true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::path::last_name;

    /// Ignores case and Unicode form, as macOS does by default.
    struct BlindDisk(Vec<(String, Entry)>);

    fn fold(path: &str) -> String {
        path.to_lowercase().nfd().collect()
    }

    impl Disk for BlindDisk {
        fn entry(&self, path: &Absolute) -> io::Result<Entry> {
            let found = self.0.iter().find(|(stored, _)| fold(stored) == fold(path));
            Ok(found.map_or(Entry::Plain(Kind::Missing), |(_, entry)| entry.clone()))
        }

        fn names(&self, folder: &str) -> io::Result<Vec<String>> {
            let is_in_folder = |path: &&String| under(folder, path) == Some(last_name(path));
            let paths = self.0.iter().map(|(path, _)| path).filter(is_in_folder);
            Ok(paths.map(|path| last_name(path).to_owned()).collect())
        }
    }

    #[test]
    fn a_name_is_given_as_it_is_stored() {
        let folder = |path: &str| (path.to_owned(), Entry::Plain(Kind::Folder));
        let disk = BlindDisk(vec![
            folder("/Work"),
            folder("/Work/src"),
            folder("/Work/prive\u{301}"),
            ("/Work/docs".to_owned(), Entry::Link("SRC".to_owned())),
        ]);
        let root = Root::new("/".as_ref(), None).unwrap();
        let resolver = Resolver { disk: &disk, root: &root };
        for (spelled, stored) in [
            ("/work/SRC/New.rs", "/Work/src/New.rs"),
            ("/WORK/Docs/a", "/Work/src/a"),
            ("/Work/PRIV\u{c9}/a", "/Work/prive\u{301}/a"),
        ] {
            assert_eq!(&*resolver.follow(spelled, LastLink::Follow).unwrap().real, stored);
        }
        assert_eq!(&*stored_spelling(&disk, "/work/SRC"), "/Work/src");
    }
}
