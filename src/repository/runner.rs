//! Runs the installed git so that it starts no other program and changes nothing.

use std::{
    env,
    ffi::{OsStr, OsString},
    io::{self, Read, Write},
    os::unix::{ffi::OsStrExt, fs::PermissionsExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::Instant,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::{Errno, ioctl_fionbio},
    process::{Pid, Signal, kill_process_group},
};

use super::{Checkout, Error, Result};

pub(super) const MAX_OUTPUT_BYTES: usize = 32 << 20;

const SETTINGS: [&str; 8] = [
    // Older versions would take `false` for the name of a program.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "submodule.recurse=false",
    "status.submoduleSummary=false",
    // `git diff` would write the index, even without optional locks.
    "diff.autoRefreshIndex=false",
    "color.ui=false",
    "core.quotePath=false",
];

const VARIABLES: [(&str, &str); 6] = [
    ("LC_ALL", "C"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // A partial clone would fetch what it lacks, through a program that its settings name.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
    ("MODEGATE_EMPTY", ""),
];

/// The options that keep a command from running programs, if it is one that may be run at all.
/// These are all built in, so no alias can replace them.
fn safeguards(command: &str) -> Option<&'static [&'static str]> {
    // To see whether a submodule is dirty, git would run in it, under its settings.
    match command {
        "diff" | "diff-files" | "diff-index" | "diff-tree" | "log" | "show" => {
            Some(&["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"])
        }
        "status" => Some(&["--ignore-submodules=dirty"]),
        "clean" => Some(&["--dry-run"]),
        "cat-file" | "config" | "for-each-ref" | "ls-files" | "ls-tree" | "merge-base"
        | "rev-list" | "rev-parse" => Some(&[]),
        _ => None,
    }
}

/// The first `git` on the `PATH`, leaving out entries that depend on the current folder.
pub fn installed_git() -> Option<PathBuf> {
    candidates().next()
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders: Vec<_> = env::split_paths(&path).chain(["/usr/bin".into()]).collect();
    let is_program = |file: &PathBuf| {
        file.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let folders = folders.into_iter().filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join("git")).filter(is_program)
}

/// Asks git about one checkout. All questions share one deadline.
#[derive(Clone, Debug)]
pub struct Git {
    program: PathBuf,
    checkout: Checkout,
    folder: PathBuf,
    home: Option<PathBuf>,
    deadline: Instant,
    /// How often git has been started, here and by each runner that is made from this one.
    runs: Arc<AtomicUsize>,
    max_runs: usize,
    /// Options that turn off each filter that the settings define.
    without_filters: Vec<OsString>,
}

impl Git {
    pub fn new(checkout: &Checkout, home: Option<&Path>, deadline: Instant) -> Result<Self> {
        // A project can put a folder of its own on the PATH, as `npm run` does.
        let is_installed = |program: &PathBuf| {
            checkout.root == Path::new("/") || !program.starts_with(&checkout.root)
        };
        let mut git = Self {
            program: candidates().find(is_installed).ok_or(Error::NoGit)?,
            checkout: checkout.clone(),
            folder: checkout.root.clone(),
            home: home.map(Path::to_owned),
            deadline,
            runs: Arc::default(),
            max_runs: usize::MAX,
            without_filters: Vec::new(),
        };
        let keys = git.find("config", ["-z", "--name-only", "--get-regexp", r"^filter\."])?;
        for key in keys.unwrap_or_default().split(|&byte| byte == 0).filter(|key| !key.is_empty()) {
            // Unlike `-c`, this option copes with a `=` in the filter's name.
            let option = [b"--config-env=", key, b"=MODEGATE_EMPTY"].concat();
            git.without_filters.push(OsStr::from_bytes(&option).to_owned());
        }
        Ok(git)
    }

    pub fn checkout(&self) -> &Checkout {
        &self.checkout
    }

    #[must_use]
    pub fn with_max_runs(self, max_runs: usize) -> Self {
        Self { max_runs, ..self }
    }

    /// A runner for another checkout, within the same limits.
    pub fn for_checkout(&self, checkout: &Checkout) -> Result<Self> {
        self.count_run()?;
        let other = Self::new(checkout, self.home.as_deref(), self.deadline)?;
        Ok(Self { runs: Arc::clone(&self.runs), max_runs: self.max_runs, ..other })
    }

    fn count_run(&self) -> Result<()> {
        let is_within = self.runs.fetch_add(1, Relaxed) < self.max_runs;
        if is_within { Ok(()) } else { Err(Error::TooManyRuns(self.max_runs)) }
    }

    /// The same, started in another folder of the checkout.
    pub fn in_folder(&self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self.clone() }
    }

    /// What the command prints, if it succeeds.
    pub fn run<A: AsRef<OsStr>>(
        &self,
        command: &str,
        arguments: impl IntoIterator<Item = A>,
    ) -> Result<Vec<u8>> {
        let message = || "it found nothing".to_owned();
        let found = self.find(command, arguments)?;
        found.ok_or_else(|| Error::Failed { command: command.to_owned(), message: message() })
    }

    /// As [`Self::run`], for commands that say "there is none" with the status 1.
    pub fn find<A: AsRef<OsStr>>(
        &self,
        command: &str,
        arguments: impl IntoIterator<Item = A>,
    ) -> Result<Option<Vec<u8>>> {
        self.find_with_input(command, arguments, &[])
    }

    pub(super) fn find_with_input<A: AsRef<OsStr>>(
        &self,
        command: &str,
        arguments: impl IntoIterator<Item = A>,
        input: &[u8],
    ) -> Result<Option<Vec<u8>>> {
        let failed = |message: &str| Error::Failed {
            command: command.to_owned(),
            message: message.trim().lines().next().unwrap_or("it gave no reason").to_owned(),
        };
        let safeguards = safeguards(command).ok_or_else(|| failed("it may not be run"))?;
        self.count_run()?;
        let mut process = self.process();
        process.arg(command).args(safeguards).args(arguments);
        let mut child = process.spawn().map_err(Error::CannotRun)?;
        let printed = thread::scope(|scope| {
            if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
                // If git stops reading, its status says why.
                scope.spawn(move || stdin.write_all(input).ok());
            }
            collect(&mut child, self.deadline).inspect_err(|_| {
                kill_process_group(Pid::from_child(&child), Signal::KILL).ok();
            })
        });
        let status = child.wait().map_err(Error::CannotRun)?;
        let [output, errors] = printed?;
        let errors = String::from_utf8_lossy(&errors);
        match status.code() {
            Some(0) => Ok(Some(output)),
            Some(1) if !errors.contains("error:") => Ok(None),
            _ => Err(failed(&errors)),
        }
    }

    fn process(&self) -> Command {
        let mut process = Command::new(&self.program);
        process.env_clear().envs(VARIABLES).envs(self.home.iter().map(|home| ("HOME", home)));
        for name in ["PATH", "XDG_CONFIG_HOME"] {
            process.envs(env::var_os(name).map(|value| (name, value)));
        }
        process.env("GIT_DIR", &self.checkout.git_dir).env("GIT_WORK_TREE", &self.checkout.root);
        // A replacement could make any commit or file look like another.
        process.args(["--no-pager", "--no-replace-objects"]).args(&self.without_filters);
        process.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        process.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        process.current_dir(&self.folder).process_group(0);
        process
    }
}

/// Reads standard output and standard error to their ends.
fn collect(child: &mut Child, deadline: Instant) -> Result<[Vec<u8>; 2]> {
    let system = |errno: Errno| Error::CannotRun(errno.into());
    let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
        return Err(system(Errno::PIPE));
    };
    let mut printed = [Vec::new(), Vec::new()];
    let pipes: [std::os::fd::OwnedFd; 2] = [stdout.into(), stderr.into()];
    let mut open: Vec<_> = pipes.map(io::PipeReader::from).into_iter().zip(&mut printed).collect();
    for (pipe, _) in &open {
        ioctl_fionbio(pipe, true).map_err(system)?;
    }
    while !open.is_empty() {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(Error::TooSlow)?;
        let left = Timespec::try_from(left).map_err(|_| system(Errno::INVAL))?;
        let mut awaited: Vec<_> = open.iter().map(|it| PollFd::new(&it.0, PollFlags::IN)).collect();
        match poll(&mut awaited, Some(&left)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(errno) => return Err(system(errno)),
        }
        for (pipe, bytes) in std::mem::take(&mut open) {
            let room = (MAX_OUTPUT_BYTES + 1).saturating_sub(bytes.len());
            match (&pipe).take(room as u64).read_to_end(bytes) {
                Ok(_) if bytes.len() > MAX_OUTPUT_BYTES => return Err(Error::TooLong),
                Ok(_) => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => open.push((pipe, bytes)),
                Err(error) => return Err(Error::CannotRun(error)),
            }
        }
    }
    drop(open);
    Ok(printed)
}
