//! Random file system calls, made once under `modegate run` and once freely in a twin workspace.
//!
//! The twin makes only the calls that the judge allows to a file tool. Each of those must have the
//! same outcome in both, every other must fail when confined, and the two must end up alike.

use std::{
    env, fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use fastrand::Rng;
use modegate::{Call, Engine, Verdict};
use rustix::{
    fs::{self as calls, AtFlags, CWD, Mode, OFlags, RenameFlags, ResolveFlags},
    io::{self, Errno},
};

use super::{can_confine, project};
use crate::support::{Ran, Scratch};

const SEEDS: u64 = 12;
const STEPS: usize = 500;
const SEED_VARIABLE: &str = "MODEGATE_TEST_SEED";

const FOLDERS: [&str; 6] = ["docs", "docs", "src", "docs/sub", "src/sub", "src/../docs"];
const NAMES: [&str; 6] = ["a.md", "b.md", "c.md", "lib.py", "k.pem", "AGENTS.md"];
const LINKS: [&str; 6] = ["b.md", "k.pem", "../src", "../docs", "../src/lib.py", "../docs/c.md"];

#[derive(Debug)]
enum Step {
    Open(String, OFlags),
    /// By `openat2`, from the folder's descriptor.
    OpenInFolder(&'static str, &'static str, OFlags),
    SetMode(String, u32),
    Unlink(String),
    Symlink(&'static str, String),
    Link(String, String),
    Rename(String, String, RenameFlags),
    MakeFolder(&'static str),
    RemoveFolder(&'static str),
}

fn steps(seed: u64) -> Vec<Step> {
    let random = &mut Rng::with_seed(seed);
    let folder = |random: &mut Rng| random.choice(FOLDERS).unwrap();
    let name = |random: &mut Rng| random.choice(NAMES).unwrap();
    let path = |random: &mut Rng| match random.u8(..8) {
        0 => format!("{}/{}/{}", folder(random), name(random), name(random)),
        _ => format!("{}/{}", folder(random), name(random)),
    };
    let flags = |random: &mut Rng| {
        let access = random.choice([OFlags::RDONLY, OFlags::WRONLY, OFlags::RDWR]).unwrap();
        let others = [
            OFlags::CREATE,
            OFlags::CREATE,
            OFlags::TRUNC,
            OFlags::APPEND,
            OFlags::EXCL,
            OFlags::NOFOLLOW,
        ];
        others.into_iter().filter(|_| random.u8(..3) == 0).fold(access, OFlags::union)
    };
    let manner = |random: &mut Rng| {
        let none = RenameFlags::empty();
        random.choice([none, none, RenameFlags::NOREPLACE, RenameFlags::EXCHANGE]).unwrap()
    };
    let inner = |random: &mut Rng| random.choice(["docs/sub", "src/sub"]).unwrap();
    let step = |_| match random.u8(..16) {
        0..4 => Step::Open(path(random), flags(random)),
        4..6 => Step::OpenInFolder(folder(random), name(random), flags(random)),
        6 => Step::SetMode(path(random), 0o700 | random.u32(..0o40)),
        7..9 => Step::Unlink(path(random)),
        9 => Step::Symlink(random.choice(LINKS).unwrap(), path(random)),
        10 => Step::Link(path(random), path(random)),
        11..13 => Step::Rename(path(random), path(random), manner(random)),
        13 => Step::Rename(inner(random).into(), inner(random).into(), manner(random)),
        14 => Step::MakeFolder(inner(random)),
        _ => Step::RemoveFolder(inner(random)),
    };
    (0..STEPS).map(step).collect()
}

impl Step {
    fn make(&self, root: &Path) -> Result<(), Errno> {
        let at = |path: &str| root.join(path);
        let mode = Mode::from_raw_mode(0o644);
        // It fails on a file that is open only for reading, which shows in the content.
        let write = |file| io::write(file, b"b").map(drop).or(Ok(()));
        match self {
            Self::Open(path, flags) => calls::open(at(path), *flags, mode).and_then(write),
            Self::OpenInFolder(folder, name, flags) => {
                let folder = calls::open(at(folder), OFlags::DIRECTORY, Mode::empty())?;
                let mode = if flags.contains(OFlags::CREATE) { mode } else { Mode::empty() };
                calls::openat2(folder, *name, *flags, mode, ResolveFlags::empty()).and_then(write)
            }
            Self::SetMode(path, bits) => calls::chmod(at(path), Mode::from_raw_mode(*bits)),
            Self::Unlink(path) => calls::unlink(at(path)),
            Self::Symlink(text, path) => calls::symlink(*text, at(path)),
            Self::Link(from, to) => calls::linkat(CWD, at(from), CWD, at(to), AtFlags::empty()),
            Self::Rename(from, to, flags) => {
                calls::renameat_with(CWD, at(from), CWD, at(to), *flags)
            }
            Self::MakeFolder(path) => calls::mkdir(at(path), Mode::RWXU),
            Self::RemoveFolder(path) => calls::rmdir(at(path)),
        }
    }
}

struct Twin {
    root: PathBuf,
    /// Of a workspace without links, so that it judges just the names that it is given.
    judge: Engine,
}

impl Twin {
    fn may(&self, tool: &str, real: &Path) -> bool {
        let path = real.strip_prefix(&self.root).unwrap().to_str().unwrap();
        self.judge.authorize(&Call::new("docs", tool, path)).verdict() == Verdict::Allow
    }

    fn may_edit(&self, real: &Path) -> bool {
        self.may("write_to_file", real)
    }

    fn entry(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let path = self.root.join(path);
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    }

    fn followed(&self, path: &str) -> Option<PathBuf> {
        let mut entry = self.entry(path)?;
        for _ in 0..40 {
            let Ok(text) = entry.read_link() else { return Some(entry) };
            entry = self.entry(entry.parent()?.join(text))?;
        }
        None
    }

    /// Absent if a path leads nowhere.
    fn allows(&self, step: &Step) -> Option<bool> {
        Some(match step {
            Step::Open(path, flags) => self.may_open(path, *flags)?,
            Step::OpenInFolder(folder, name, flags) => {
                self.may_open(&format!("{folder}/{name}"), *flags)?
            }
            Step::SetMode(path, _) => {
                files(&self.followed(path)?).iter().all(|it| self.may_edit(it))
            }
            Step::Unlink(path) | Step::Symlink(_, path) => self.may_edit(&self.entry(path)?),
            Step::Link(from, to) => {
                self.may_edit(&self.entry(from)?) && self.may_edit(&self.entry(to)?)
            }
            Step::Rename(from, to, flags) => {
                let from = self.entry(from)?;
                let to = self.entry(to)?;
                let inode = |path: &Path| path.symlink_metadata().ok().map(|it| it.ino());
                let is_exchange = flags.contains(RenameFlags::EXCHANGE);
                inode(&from) == inode(&to)
                    || (self.may_move(&from, &to) && (!is_exchange || self.may_move(&to, &from)))
            }
            Step::MakeFolder(_) | Step::RemoveFolder(_) => true,
        })
    }

    fn may_open(&self, path: &str, flags: OFlags) -> Option<bool> {
        let follows =
            !flags.contains(OFlags::NOFOLLOW) && !flags.contains(OFlags::CREATE | OFlags::EXCL);
        let real = if follows { self.followed(path)? } else { self.entry(path)? };
        let changes = flags.intersects(OFlags::WRONLY | OFlags::RDWR | OFlags::TRUNC)
            || (flags.contains(OFlags::CREATE) && !real.exists());
        Some(if changes { self.may_edit(&real) } else { self.may("read_file", &real) })
    }

    fn may_move(&self, from: &Path, to: &Path) -> bool {
        files(from).iter().all(|file| {
            let new: PathBuf = to.iter().chain(file.strip_prefix(from).unwrap()).collect();
            self.may_edit(file) && self.may_edit(&new)
        })
    }
}

/// All but the folders at or under a path.
fn files(path: &Path) -> Vec<PathBuf> {
    if !path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        return vec![path.into()];
    }
    let mut found: Vec<_> =
        path.read_dir().unwrap().flat_map(|it| files(&it.unwrap().path())).collect();
    found.sort();
    found
}

fn listing(root: &Path) -> Vec<String> {
    let describe = |path: PathBuf| {
        let file = path.symlink_metadata().unwrap();
        let content =
            if file.is_file() { fs::read_to_string(&path).unwrap() } else { String::new() };
        let name = path.strip_prefix(root).unwrap();
        format!(
            "{name:?} {:o} {} {content:?} {:?}",
            file.mode(),
            file.nlink(),
            path.read_link().ok()
        )
    };
    files(root).into_iter().map(describe).collect()
}

fn workspace() -> Scratch {
    let scratch = project();
    scratch.write(".rooignore", "*.pem\n");
    for name in ["docs/k.pem", "docs/lib.py", "src/a.md", "src/k.pem"] {
        scratch.write(name, name);
    }
    // Links in `sub` lead to these. As new files, they would be taken for temporary ones.
    for folder in ["docs/docs", "docs/src", "src/docs", "src/src"] {
        fs::create_dir(scratch.path(folder)).unwrap();
    }
    scratch
}

fn number(outcome: Result<(), Errno>) -> i32 {
    outcome.err().map_or(0, Errno::raw_os_error)
}

#[test]
fn random_calls_end_as_the_judge_says() {
    // The confined program is this test again.
    if let Ok(seed) = env::var(SEED_VARIABLE) {
        let steps = steps(seed.parse().unwrap());
        let outcomes: Vec<_> = steps.iter().map(|step| number(step.make(Path::new("")))).collect();
        return fs::write(env::temp_dir().join("outcomes"), format!("{outcomes:?}")).unwrap();
    }
    if !can_confine() {
        return;
    }
    let names_only = workspace();
    let mut done = 0;
    let mut refused = 0;
    for seed in 0..SEEDS {
        let confined = workspace();
        let mut command = confined.command(&["run", "--mode", "docs", "--"]);
        command.arg(env::current_exe().unwrap()).arg("random_calls_end_as_the_judge_says");
        let ran = Ran::of(command.env(SEED_VARIABLE, seed.to_string()), "");
        assert_eq!(ran.code, 0, "{ran:?}");
        let outcomes: Vec<i32> = serde_json::from_str(&confined.read("../tmp/outcomes")).unwrap();
        assert_eq!(outcomes.len(), STEPS);

        let free = workspace();
        let twin = Twin { root: free.workspace(), judge: names_only.engine() };
        for (step, outcome) in steps(seed).iter().zip(outcomes) {
            if twin.allows(step) == Some(false) {
                assert_ne!(outcome, 0, "seed {seed}: {step:?}");
                refused += usize::from(outcome == libc::EACCES);
            } else {
                assert_eq!(outcome, number(step.make(&twin.root)), "seed {seed}: {step:?}");
                done += usize::from(outcome == 0);
            }
        }
        assert_eq!(listing(&confined.workspace()), listing(&twin.root), "seed {seed}");
    }
    assert!(done > STEPS && refused > STEPS, "{done} done and {refused} refused");
}
