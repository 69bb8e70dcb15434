//! Finds what a path means to the thread that gave it.
//!
//! Unlike a tool call's path, it may start at a descriptor or lead through `/proc/self`, and a
//! failure must give the error that the kernel would.

use std::{
    ffi::{OsStr, OsString},
    fs,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::{ffi::OsStrExt, fs::MetadataExt},
    },
    path::{Path, PathBuf},
};

use rustix::{
    fs::{AtFlags, CWD, FileType, Mode, OFlags, ResolveFlags, Stat, openat2, statat},
    io::Errno,
};

use super::caller::{Caller, errno, field_of};
use crate::policy::confined::EntryKind;

/// The kernel's own limit.
const MAX_LINKS: usize = 40;

/// A path as a system call gives it.
#[derive(Clone)]
pub struct Target {
    /// The caller's descriptor that a relative path starts at.
    pub folder: i32,
    /// If it is empty, the target is what the descriptor leads to.
    pub path: Vec<u8>,
    pub last_link: LastLink,
    /// Those of `openat2`.
    pub limits: ResolveFlags,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastLink {
    Follow,
    Keep,
}

#[derive(Default)]
pub struct Resolved {
    /// Absolute, and through no link. Its last name may be missing.
    pub path: PathBuf,
    pub is_missing: bool,
    /// What the path was called at each link on the way.
    pub spellings: Vec<PathBuf>,
    /// The link in `/proc`, if the path ended at an open file.
    pub descriptor: Option<PathBuf>,
    /// It is a pipe, a socket or a deleted file, and `path` is that link.
    pub is_nameless: bool,
}

impl Target {
    pub fn descriptor(number: i32) -> Result<Self, Errno> {
        if number < 0 {
            return Err(Errno::BADF);
        }
        Ok(Self { folder: number, ..Self::named(Vec::new(), LastLink::Follow) })
    }

    pub fn named(path: Vec<u8>, last_link: LastLink) -> Self {
        Self { folder: libc::AT_FDCWD, path, last_link, limits: ResolveFlags::empty() }
    }

    pub fn last_name(&self) -> &[u8] {
        self.path.rsplit(|byte| *byte == b'/').find(|name| !name.is_empty()).unwrap_or_default()
    }

    pub fn ends_in_dots(&self) -> bool {
        matches!(self.last_name(), b"." | b"..")
    }

    pub fn must_be_folder(&self) -> bool {
        self.path.ends_with(b"/") || self.ends_in_dots()
    }

    fn start(&self, caller: &Caller<'_>) -> PathBuf {
        match self.folder {
            libc::AT_FDCWD => caller.entry("cwd"),
            number => caller.entry(format_args!("fd/{number}")),
        }
    }

    /// For a call that uses what the path leads to. A closing slash follows even a last link.
    pub fn resolve(&self, caller: &Caller<'_>) -> Result<Resolved, Errno> {
        let last_link = if self.must_be_folder() { LastLink::Follow } else { self.last_link };
        let read_start = || match read_link(&self.start(caller)) {
            Err(Errno::NOENT) => Err(Errno::BADF),
            start => start,
        };
        if self.path.is_empty() {
            return Ok(through_descriptor(self.start(caller), read_start()?, Vec::new()));
        }
        self.check_limits(caller)?;
        let is_rooted = self.limits.contains(ResolveFlags::IN_ROOT);
        let is_absolute = self.path.starts_with(b"/") && !is_rooted;
        let start = if is_absolute { "/".into() } else { read_start()? };
        if !start.has_root() {
            return Err(Errno::NOTDIR);
        }
        if !is_rooted && let Some(resolved) = self.without_links(&start, last_link)? {
            return Ok(resolved);
        }
        let root = if is_rooted { start.clone() } else { "/".into() };
        Walk { caller, root, last_link }.follow(start, &self.path)
    }

    /// The real path, if it is one name that is not followed, and so needs no look at the disk.
    /// That is how `grep -r`, `tar` and their like open each file. It may be missing.
    pub fn in_own_folder(&self, caller: &Caller<'_>) -> Option<PathBuf> {
        let is_one_name = !self.path.contains(&b'/') && !self.ends_in_dots();
        if !is_one_name || self.last_link == LastLink::Follow {
            return None;
        }
        let folder = read_link(&self.start(caller)).ok().filter(|folder| folder.has_root())?;
        Some(folder.join(OsStr::from_bytes(&self.path)))
    }

    /// Most paths lead through no link, and one call proves it.
    fn without_links(&self, start: &Path, last_link: LastLink) -> Result<Option<Resolved>, Errno> {
        let mut path = start.to_owned();
        let mut climbs = false;
        for name in names(&self.path) {
            if name == ".." {
                climbs = true;
                path.pop();
            } else {
                path.push(name);
            }
        }
        let flags = match last_link {
            LastLink::Follow => OFlags::empty(),
            LastLink::Keep => OFlags::NOFOLLOW,
        };
        let as_given = start.join(OsStr::from_bytes(&self.path));
        let is_missing = match hold(&as_given, flags) {
            Ok(_) => false,
            Err(Errno::NOENT) => true,
            Err(_) => return Ok(None),
        };
        // `missing/../a` leads nowhere, though `a` may be there.
        if is_missing && climbs {
            hold(as_given.parent().unwrap_or(start), OFlags::DIRECTORY)?;
        }
        Ok(Some(Resolved { path, is_missing, ..Resolved::default() }))
    }

    /// Lets the kernel say whether the path breaks a limit that the caller set.
    fn check_limits(&self, caller: &Caller<'_>) -> Result<(), Errno> {
        if self.limits.is_empty() {
            return Ok(());
        }
        let mut flags = OFlags::PATH | OFlags::CLOEXEC;
        let start = rustix::fs::open(self.start(caller), flags, Mode::empty());
        let start = start.or_else(|_| hold(Path::new("/"), OFlags::empty()))?;
        flags.set(OFlags::NOFOLLOW, self.last_link == LastLink::Keep);
        match openat2(start, self.path.as_slice(), flags, Mode::empty(), self.limits) {
            Err(error @ (Errno::LOOP | Errno::XDEV | Errno::AGAIN | Errno::INVAL)) => Err(error),
            Ok(_) | Err(_) => Ok(()),
        }
    }
}

struct Walk<'a> {
    caller: &'a Caller<'a>,
    root: PathBuf,
    last_link: LastLink,
}

impl Walk<'_> {
    fn follow(&self, mut path: PathBuf, text: &[u8]) -> Result<Resolved, Errno> {
        let mut ahead: Vec<OsString> = names(text).rev().map(OsStr::to_owned).collect();
        let mut spellings = Vec::new();
        while let Some(name) = ahead.pop() {
            if name == ".." {
                if path != self.root {
                    path.pop();
                }
                continue;
            }
            path.push(&name);
            let is_last = ahead.is_empty();
            let target = match read_link(&path) {
                Ok(_) if is_last && self.last_link == LastLink::Keep => break,
                Ok(target) => target,
                Err(Errno::INVAL) => continue,
                Err(Errno::NOENT) if is_last => {
                    return Ok(Resolved {
                        path,
                        is_missing: true,
                        spellings,
                        ..Resolved::default()
                    });
                }
                Err(error) => return Err(error),
            };
            if spellings.len() == MAX_LINKS {
                return Err(Errno::LOOP);
            }
            let is_plain = !ahead.iter().any(|name| name == "..");
            let rest = ahead.iter().rev().filter(|_| is_plain);
            spellings.push(rest.fold(path.clone(), |path, name| path.join(name)));
            let target = if is_own_process(&name, &target) {
                self.caller.thread.as_raw_pid().to_string().into()
            } else {
                target
            };
            if is_last && is_descriptor(&path) {
                return Ok(through_descriptor(path, target, spellings));
            }
            path.pop();
            if target.has_root() {
                path.clone_from(&self.root);
            }
            ahead.extend(names(target.as_os_str().as_bytes()).rev().map(OsStr::to_owned));
        }
        Ok(Resolved { path, spellings, ..Resolved::default() })
    }
}

/// When the supervisor reads `/proc/self`, it finds itself.
fn is_own_process(name: &OsStr, target: &Path) -> bool {
    (name == "self" || name == "thread-self") && target.starts_with(std::process::id().to_string())
}

/// Whether a link is one of those by which `/proc` shows a process's open files.
fn is_descriptor(link: &Path) -> bool {
    let lists = |folder: &Path| ["fd", "map_files", "ns"].iter().any(|it| folder.ends_with(it));
    let is_listed = link.parent().is_some_and(lists);
    link.starts_with("/proc") && (is_listed || link.ends_with("exe"))
}

fn through_descriptor(link: PathBuf, target: PathBuf, spellings: Vec<PathBuf>) -> Resolved {
    let is_deleted = target.as_os_str().as_bytes().ends_with(b" (deleted)")
        && fs::metadata(&link).is_ok_and(|file| file.nlink() == 0);
    let is_nameless = is_deleted || !target.has_root();
    let path = if is_nameless { link.clone() } else { target };
    Resolved { path, is_missing: false, spellings, descriptor: Some(link), is_nameless }
}

impl Resolved {
    /// The open file that the path ended at, if the caller may change it whatever its name: it has
    /// none, or the caller holds it open for writing already.
    pub fn already_held(&self, caller: &Caller<'_>) -> Option<OwnedFd> {
        let link = self.descriptor.as_ref().filter(|link| caller.owns(&link.to_string_lossy()))?;
        let file = rustix::fs::open(link, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?;
        // Another thread can swap the descriptor at any time, so each fact is tied to `file`.
        let status = rustix::fs::fstat(&file).ok()?;
        let is_regular = FileType::from_raw_mode(status.st_mode) == FileType::RegularFile;
        if self.is_nameless {
            let has_path = read_link(&own_link(&file)).ok()?.has_root();
            return (status.st_nlink == 0 || !has_path).then_some(file);
        }
        let number = link.file_name()?.to_str()?;
        let theirs = fs::read_to_string(caller.entry(format_args!("fdinfo/{number}"))).ok()?;
        let ours = fs::read_to_string(format!("/proc/self/fdinfo/{}", file.as_raw_fd())).ok()?;
        let is_same =
            |name| field_of(&theirs, name).is_some_and(|it| Some(it) == field_of(&ours, name));
        let flags = i32::from_str_radix(field_of(&theirs, "flags")?, 8).ok()?;
        let is_writable = matches!(flags & libc::O_ACCMODE, libc::O_WRONLY | libc::O_RDWR);
        (is_regular && is_writable && is_same("ino") && is_same("mnt_id")).then_some(file)
    }
}

/// A name in a folder that is held open, so that no link can come between judging and acting.
pub struct Entry {
    pub path: PathBuf,
    pub folder: OwnedFd,
    pub name: OsString,
    pub found: Option<Stat>,
}

impl Entry {
    pub fn at(path: PathBuf) -> Result<Self, Errno> {
        let folder = hold(path.parent().unwrap_or(&path), OFlags::DIRECTORY)?;
        let name = path.file_name().unwrap_or(OsStr::new(".")).to_owned();
        let found = match statat(&folder, &name, AtFlags::SYMLINK_NOFOLLOW) {
            Ok(status) => Some(status),
            Err(Errno::NOENT) => None,
            Err(error) => return Err(error),
        };
        Ok(Self { path, folder, name, found })
    }

    /// For a call that acts on a name, and never follows it.
    pub fn named_by(target: &Target, caller: &Caller<'_>) -> Result<Self, Errno> {
        let mut bare = target.clone();
        while bare.path.len() > 1 && bare.path.ends_with(b"/") {
            bare.path.pop();
        }
        Self::at(bare.resolve(caller)?.path)
    }

    /// What is there now.
    pub fn look(&self) -> Result<Stat, Errno> {
        statat(&self.folder, &self.name, AtFlags::SYMLINK_NOFOLLOW)
    }

    pub fn file_type(&self) -> Option<FileType> {
        self.found.map(|status| FileType::from_raw_mode(status.st_mode))
    }

    pub fn kind(&self) -> Result<EntryKind, Errno> {
        Ok(match self.file_type().ok_or(Errno::NOENT)? {
            FileType::Directory => EntryKind::Folder,
            FileType::Symlink => EntryKind::Symlink,
            _ => EntryKind::File,
        })
    }

    /// Holds what is there, even if it is a link.
    pub fn hold(&self) -> Result<OwnedFd, Errno> {
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        rustix::fs::openat(&self.folder, &self.name, flags, Mode::empty())
    }
}

/// A path to exactly the file that the supervisor holds.
pub fn own_link(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// Fails if the path leads through a link.
pub fn hold(path: &Path, flags: OFlags) -> Result<OwnedFd, Errno> {
    let flags = flags | OFlags::PATH | OFlags::CLOEXEC;
    openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

fn read_link(path: &Path) -> Result<PathBuf, Errno> {
    fs::read_link(path).map_err(errno)
}

fn names(path: &[u8]) -> impl DoubleEndedIterator<Item = &OsStr> {
    path.split(|byte| *byte == b'/')
        .filter(|name| !matches!(*name, b"" | b"."))
        .map(OsStr::from_bytes)
}
