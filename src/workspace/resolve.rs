//! Finds the file that a path would really touch. Nothing here is cached.

use std::{
    borrow::Cow,
    fs,
    io::{self, ErrorKind},
    path::{Component, Path, PathBuf},
};

use smallvec::SmallVec;

use super::spelling::{PathError, check, collapse, join, plain_path, under};
use crate::input::if_present;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The longest name that a file system holds.
const MAX_NAME_BYTES: usize = 255;

pub(crate) use crate::path::Kind;

/// One way to read a path. Its names are relative to the workspace if inside it, else absolute.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Reading<'a> {
    /// The file that would be touched.
    pub real: Cow<'a, str>,
    pub kind: Kind,
    /// The link that leads to it, if the path's last part is one.
    pub link: Option<String>,
    /// The names that it went by before each link on the way was followed.
    pub spellings: Vec<String>,
}

pub(crate) type Readings<'a> = SmallVec<[Reading<'a>; 1]>;

/// A workspace's folder, with its own links resolved.
#[derive(Debug)]
pub struct Root {
    path: String,
    home: Option<String>,
}

impl Root {
    pub fn new(folder: &Path, home: Option<&Path>) -> io::Result<Self> {
        let path = fs::canonicalize(folder)?;
        if !path.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        let path = path
            .into_os_string()
            .into_string()
            .map_err(|_| io::Error::other("its name is not UTF-8"))?;
        Ok(Self { path, home: home.map(|home| home.to_string_lossy().into_owned()) })
    }

    pub fn as_str(&self) -> &str {
        &self.path
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.path)
    }

    pub(crate) fn home(&self) -> Option<&str> {
        self.home.as_deref()
    }

    /// The absolute form of a name in a [`Reading`].
    pub(crate) fn absolute(&self, name: &str) -> String {
        join(&self.path, name)
    }

    /// The name of a collapsed absolute path: relative if it is inside.
    pub(crate) fn name(&self, absolute: &str) -> String {
        under(&self.path, absolute).unwrap_or(absolute).into()
    }

    /// Every reading of `path`, seen from `base`, which is absolute or relative to the root.
    #[inline]
    pub(crate) fn resolve<'a>(
        &self,
        base: &str,
        path: &'a str,
        follow_last: bool,
    ) -> Result<Readings<'a>, PathError> {
        if (base.is_empty() || base == self.path || path.starts_with('/'))
            && let Some(relative) = plain_path(&self.path, path)
            && let Some(kind) = probe(&[&self.path, "/", relative])
        {
            return Ok(Readings::from_buf([Reading {
                real: relative.into(),
                kind,
                link: None,
                spellings: Vec::new(),
            }]));
        }
        self.resolve_slowly(base, path, follow_last)
    }

    fn resolve_slowly<'a>(
        &self,
        base: &str,
        path: &str,
        follow_last: bool,
    ) -> Result<Readings<'a>, PathError> {
        check(path)?;
        if !base.is_empty() {
            check(base)?;
        }
        // Some tools expand `~` and some do not.
        let expand =
            |path: &str| Some(join(self.home()?, under("~", path)?.trim_start_matches('/')));
        let from_base = |base: &str| join(&self.absolute(base), path);
        let mut readings = Readings::new();
        for absolute in
            [Some(from_base(base)), expand(base).map(|base| from_base(&base)), expand(path)]
                .iter()
                .flatten()
        {
            // Node collapses `..` first; the kernel follows links first.
            let collapsed = collapse(absolute);
            // The kernel follows a link before a closing slash, even to delete or move.
            let is_followed = absolute.ends_with('/') || absolute.ends_with("/.");
            let differs = may_climb_from_link(absolute) || is_followed && !follow_last;
            let by_text = match probe_collapsed(&collapsed) {
                Some(kind) => Reading {
                    real: self.name(&collapsed).into(),
                    kind,
                    link: None,
                    spellings: Vec::new(),
                },
                None => self.walk(&collapsed, follow_last)?,
            };
            let by_kernel =
                differs.then(|| self.walk(absolute, follow_last || is_followed)).transpose()?;
            for reading in [Some(by_text), by_kernel].into_iter().flatten() {
                if !readings.contains(&reading) {
                    readings.push(reading);
                }
            }
        }
        Ok(readings)
    }

    /// Follows an absolute path part by part, as the kernel would once its missing folders were made.
    fn walk(&self, absolute: &str, follow_last: bool) -> Result<Reading<'static>, PathError> {
        let name = |path: &Path| self.name(&collapse(&path.to_string_lossy()));
        let unreadable = |error| PathError::Unreadable(absolute.into(), error);
        let (mut link, mut spellings) = (None, Vec::new());
        let (mut reached, mut ahead) = (PathBuf::new(), PathBuf::from(absolute));
        for _ in 0..=MAX_LINKS {
            let (mut parts, mut kind, mut depth_in_missing) =
                (ahead.components(), Kind::Folder, 0_usize);
            let target = loop {
                match parts.next() {
                    None => {
                        return Ok(Reading { real: name(&reached).into(), kind, link, spellings });
                    }
                    Some(Component::CurDir) => {}
                    Some(Component::ParentDir) => {
                        reached.pop();
                        depth_in_missing = depth_in_missing.saturating_sub(1);
                        kind = if depth_in_missing == 0 { Kind::Folder } else { Kind::Missing };
                    }
                    Some(part) => {
                        reached.push(part);
                        let is_hopeless =
                            depth_in_missing > 0 || part.as_os_str().len() > MAX_NAME_BYTES;
                        let found = if is_hopeless && !is_in_proc(&reached) {
                            None
                        } else {
                            file_type(&reached).map_err(unreadable)?
                        };
                        let is_last = parts.as_path().as_os_str().is_empty();
                        kind = match found {
                            Some(found) if found.is_symlink() && (follow_last || !is_last) => {
                                break fs::read_link(&reached).map_err(unreadable)?;
                            }
                            Some(found) if found.is_dir() => Kind::Folder,
                            Some(_) => Kind::File,
                            None => Kind::Missing,
                        };
                        depth_in_missing += usize::from(kind == Kind::Missing);
                    }
                }
            };
            let rest = parts.as_path();
            if rest.as_os_str().is_empty() && link.is_none() {
                link = Some(name(&reached));
            } else if !rest.components().any(|part| part == Component::ParentDir) {
                spellings.push(name(&reached.join(rest)));
            }
            reached.pop();
            ahead = target.join(rest);
            // Most paths have one link, so the rest is tried in one step.
            let whole = reached.join(&ahead);
            if let Some(whole) =
                whole.to_str().filter(|whole| !may_climb_from_link(whole)).map(collapse)
                && let Some(kind) = probe_collapsed(&whole)
            {
                return Ok(Reading { real: self.name(&whole).into(), kind, link, spellings });
            }
        }
        Err(PathError::LinkLoop(self.name(&collapse(absolute))))
    }
}

/// Whether a `..` may lead elsewhere than its text says, as it does after a link.
fn may_climb_from_link(absolute: &str) -> bool {
    let parts =
        || absolute.rmatch_indices("/..").map(|(at, _)| absolute.split_at(at + "/..".len()));
    let last_climb = parts().find(|(_, rest)| rest.is_empty() || rest.starts_with('/'));
    last_climb.is_some_and(|(through, _)| probe(&[through]) != Some(Kind::Folder))
}

fn probe_collapsed(absolute: &str) -> Option<Kind> {
    probe(&[absolute]).filter(|_| under("/proc", absolute).is_none_or(str::is_empty))
}

/// Links there would lead where they do for this process, not for the agent.
fn is_in_proc(path: &Path) -> bool {
    path.parent().is_some_and(|parent| parent.starts_with("/proc"))
}

fn file_type(path: &Path) -> io::Result<Option<fs::FileType>> {
    if is_in_proc(path) {
        return match path.components().nth(3).and_then(|part| part.as_os_str().to_str()) {
            Some("cwd" | "root" | "task") => {
                Err(io::Error::other("it depends on which process asks"))
            }
            _ => Ok(None),
        };
    }
    Ok(if_present(fs::symlink_metadata(path))?.map(|found| found.file_type()))
}

/// What a path names, if one system call shows that no link is on the way.
///
/// Asking for a folder makes the call fail on a file, but only after the whole look-up, and so
/// tells files from folders with no descriptor to close.
#[cfg(target_os = "linux")]
#[inline]
fn probe(parts: &[&str]) -> Option<Kind> {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
    use rustix::io::Errno;

    let mut path = SmallVec::<[u8; 256]>::new();
    parts.iter().for_each(|part| path.extend_from_slice(part.as_bytes()));
    path.push(0);
    let path = std::ffi::CStr::from_bytes_with_nul(&path).ok()?;
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
    match openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
        Ok(_) => Some(Kind::Folder),
        Err(Errno::NOTDIR) => Some(Kind::File),
        Err(Errno::NOENT) => Some(Kind::Missing),
        Err(_) => None,
    }
}

#[cfg(not(target_os = "linux"))]
fn probe(_: &[&str]) -> Option<Kind> {
    None
}
