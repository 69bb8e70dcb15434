//! Shared by the tests and the benchmarks, each of which uses only a part.
#![allow(dead_code)]

use std::{
    fs::{self, File},
    io::Write,
    os::unix::{fs::symlink, net::UnixStream},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Output, Stdio},
    thread,
    time::{Duration, Instant, SystemTime},
};

use modegate::{engine::Engine, workspace::Options};
use rustix::process::{Pid, Signal, kill_process};

/// Holds the folders `ws`, `home` and `tmp`.
pub struct Scratch {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["ws", "home", "tmp"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        backdate(&root.join("ws"));
        Self { root, _folder: folder }
    }

    pub fn with_modes(text: &str) -> Self {
        let scratch = Self::new();
        scratch.write(".roomodes", text);
        scratch
    }

    pub fn workspace(&self) -> PathBuf {
        self.root.join("ws")
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// A name is relative to the workspace, or to the home folder if it starts with `~/`.
    pub fn path(&self, name: &str) -> PathBuf {
        name.strip_prefix("~/")
            .map_or_else(|| self.workspace().join(name), |name| self.home().join(name))
    }

    /// Replaces `{workspace}`, `{home}` and `{tmp}`.
    pub fn fill(&self, text: &str) -> String {
        let places = [("{workspace}", "ws"), ("{home}", "home"), ("{tmp}", "tmp")];
        places.iter().fold(text.into(), |text: String, (mark, name)| {
            text.replace(mark, self.root.join(name).to_str().unwrap())
        })
    }

    /// Writes a file that looks long saved, so that nothing waits for it to settle.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.make_room(name);
        fs::write(&path, content).unwrap();
        backdate(&path);
        backdate(&self.workspace());
        path
    }

    pub fn link(&self, name: &str, target: &str) {
        symlink(self.fill(target), self.make_room(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn make_room(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn options(&self) -> Options {
        Options {
            workspaces: vec![self.workspace()],
            global_folders: vec![self.path("~/.config/modegate")],
            allow_read: vec!["/usr".into(), "/opt".into()],
            home: Some(self.home()),
            temporary_folders: vec![self.root.join("tmp")],
            state_folder: Some(self.path("~/.local/state/modegate")),
            ..Options::default()
        }
    }

    pub fn engine(&self) -> Engine {
        Engine::new(self.options()).unwrap()
    }

    /// Any program, in the workspace, with none of this machine's settings.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.workspace())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.home()).env("TMPDIR", self.root.join("tmp")).stdin(Stdio::null());
        command
    }

    /// Runs a script that must succeed, with a name for git to commit under.
    pub fn bash(&self, script: &str) {
        if script.trim().is_empty() {
            return;
        }
        let mut bash = self.program("bash");
        for who in ["GIT_AUTHOR", "GIT_COMMITTER"] {
            bash.env(format!("{who}_NAME"), "Test").env(format!("{who}_EMAIL"), "test@example.com");
        }
        let ran = Ran::from(bash.args(["-ec", &self.fill(script)]).output().unwrap());
        assert_eq!(ran.code, 0, "{script}\n{}", ran.stderr);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_modegate"));
        command.args(arguments.iter().map(|argument| self.fill(argument)));
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn run_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.command(arguments), input)
    }

    /// Starts `modegate serve` on a Unix socket, and waits until it listens or exits.
    pub fn serve(&self, flags: &[&str]) -> Sidecar {
        let mut command = self.command(&["serve"]);
        command.args(flags.iter().map(|flag| self.fill(flag)));
        Sidecar::start(command, &self.root)
    }
}

fn backdate(path: &Path) {
    File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
}

#[derive(Debug)]
pub struct Ran {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap().into()
        })
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("{cause}: {self:?}"))
    }

    pub fn json_lines(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

/// A running server, killed when dropped.
pub struct Sidecar {
    /// `unix:PATH`.
    pub address: String,
    pub socket: PathBuf,
    pub process: Child,
    log: tempfile::NamedTempFile,
}

impl Sidecar {
    /// Adds `--listen` for a socket in `folder` to a command that ends in `serve` and its flags.
    pub fn start(mut command: Command, folder: &Path) -> Self {
        let (socket, log) = (folder.join("socket"), tempfile::NamedTempFile::new().unwrap());
        let address = format!("unix:{}", socket.display());
        let process =
            command.args(["--listen", &address]).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut sidecar = Self { address, socket, process, log };
        eventually(|| {
            sidecar.exit_code().is_some() || UnixStream::connect(&sidecar.socket).is_ok()
        });
        sidecar
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.process.try_wait().unwrap().map(|status| status.code().unwrap_or(-1))
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub fn terminate(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.process.wait().unwrap()
    }

    /// A line of `/proc/PID/status`, such as `VmRSS`, in MB.
    pub fn megabytes(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// Waits for a condition. The deadline only keeps a failing test from hanging.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "the condition never held");
        thread::sleep(Duration::from_millis(3));
    }
}
