//! The shell command that a runtime's settings hold, and the flags in it.

use std::{
    env,
    path::{Path, PathBuf},
};

use clap::ValueEnum;

use crate::adapter::{Runtime, Scope, quote};

/// A variable left over from a trial must not turn the gate off. `--shadow` among the flags still does.
const ENFORCING: &str = "unset MODEGATE_SHADOW; ";

/// Marks a line as ours, whichever release wrote it.
const COULD_NOT_RUN: &str = "modegate could not run";
const SESSION_HOOK: &str = " hook session --scope ";

/// Where a project line looks for modegate before `PATH`, which may start with a project's folders
/// and, in a runtime that was started from the desktop, may lack the user's. The first is for a link.
pub(super) const FOLDERS_IN_HOME: [&str; 2] = [".local/state/modegate/bin", ".cargo/bin"];

/// Flags whose value is a file or folder.
const PATH_FLAGS: [&str; 10] = [
    "allow-read",
    "allow-write",
    "audit-log",
    "ceiling",
    "global-dir",
    "require",
    "tls-ca",
    "token-file",
    "tools",
    "workspace",
];

/// A hook's flags: each name without its dashes, and its value if it takes one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags(Vec<(String, Option<String>)>);

impl Flags {
    pub fn parse(words: impl IntoIterator<Item = String>) -> Self {
        let mut flags = Self::default();
        for word in words {
            if let Some(flag) = word.strip_prefix("--") {
                let (name, value) = flag.split_once('=').unzip();
                flags.push(name.unwrap_or(flag), value);
            } else if let Some((_, value)) = flags.0.last_mut() {
                *value = Some(word);
            }
        }
        flags
    }

    pub fn of(name: &str, value: &str) -> Self {
        Self(vec![(name.into(), Some(value.into()))])
    }

    pub fn push(&mut self, name: &str, value: Option<&str>) {
        let flag = (name.to_owned(), value.map(String::from));
        if !self.0.contains(&flag) {
            self.0.push(flag);
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(own, _)| own == name)
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| own == name).filter_map(|(_, value)| value.as_deref())
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().all(|flag| other.0.contains(flag))
    }

    /// With those of `names` that it lacks taken from `other`.
    #[must_use]
    pub fn or_from(mut self, other: &Self, names: &[&str]) -> Self {
        let lacks = |name: &str| names.contains(&name) && !self.has(name);
        let taken: Vec<_> = other.0.iter().filter(|(name, _)| lacks(name)).cloned().collect();
        self.0.extend(taken);
        self
    }

    /// The other flags, in order of name, so that equal sets compare equal.
    #[must_use]
    pub fn without(&self, names: &[&str]) -> Self {
        let mut rest = self.clone();
        rest.0.retain(|(name, _)| !names.contains(&name.as_str()));
        rest.0.sort_by(|(one, _), (other, _)| one.cmp(other));
        rest
    }

    /// With each path, a socket's too, passed through `change`.
    #[must_use]
    pub fn with_paths(mut self, change: impl Fn(&Path) -> PathBuf) -> Self {
        for (name, value) in &mut self.0 {
            let Some(value) = value else { continue };
            let changed = |path: &str| change(Path::new(path)).to_string_lossy().into_owned();
            if let Some(socket) = value.strip_prefix("unix:").filter(|_| name == "server") {
                *value = format!("unix:{}", changed(socket));
            } else if PATH_FLAGS.contains(&name.as_str()) && value != "-" {
                *value = changed(value);
            }
        }
        self
    }

    /// With paths that mean the same in every clone: from its root, or else from the home folder.
    #[must_use]
    pub(super) fn portable(self, root: &Path) -> Self {
        let home = env::home_dir();
        self.with_paths(|path| {
            let in_home = home.as_ref().and_then(|home| path.strip_prefix(home).ok());
            match (path.strip_prefix(root), in_home) {
                (Ok(rest), _) if rest.as_os_str().is_empty() => ".".into(),
                (Ok(rest), _) if rest.starts_with("~") => Path::new(".").join(rest),
                (Ok(rest), _) => rest.into(),
                (Err(_), Some(rest)) => Path::new("~").join(rest),
                (Err(_), None) => path.into(),
            }
        })
    }

    pub fn words(&self) -> Vec<String> {
        let words = |(name, value): &(String, Option<String>)| {
            [format!("--{name}")].into_iter().chain(value.clone())
        };
        self.0.iter().flat_map(words).collect()
    }
}

/// An installed hook.
#[derive(Clone, Debug)]
pub struct Line {
    pub command: String,
    /// As the hook gets them.
    pub flags: Flags,
    /// With `~` for the home folder.
    written: Flags,
}

impl Line {
    /// `None` for a command that is not our hook for tool calls.
    pub(super) fn parse(command: &str) -> Option<Self> {
        if !command.contains(COULD_NOT_RUN) {
            return None;
        }
        let script = match command.strip_prefix("sh -c ") {
            Some(quoted) => shlex::split(quoted)?.concat(),
            None => command.to_owned(),
        };
        let (run, _) = script.rsplit_once(" || { ")?;
        let words = shlex::split(run)?.into_iter().skip_while(|word| word != "hook");
        let written = Flags::parse(words.map(|word| word.replace("unix:$HOME/", "unix:~/")));
        let flags = written.clone().with_paths(|path| {
            let in_home = path.strip_prefix("~").ok().zip(env::home_dir());
            in_home.map_or_else(|| path.into(), |(rest, home)| home.join(rest))
        });
        Some(Self { command: command.into(), flags, written })
    }

    /// Whether it runs this program, or the user's `modegate`, and nothing else.
    pub fn is_intact(&self, runtime: Runtime) -> bool {
        let programs = [Program::Installed].into_iter().chain(Program::own());
        programs.map(|it| it.hook_line(runtime, &self.written)).any(|line| line == self.command)
    }

    /// The first release wrote none.
    pub fn scope(&self) -> Option<Scope> {
        Scope::from_str(self.flags.value("scope")?, false).ok()
    }
}

pub(super) fn is_ours(command: &str) -> bool {
    command.contains(COULD_NOT_RUN) || command.contains(SESSION_HOOK)
}

/// What a line runs.
pub(super) enum Program {
    /// The `modegate` of whoever runs it.
    Installed,
    At(String),
}

impl Program {
    pub fn own() -> Option<Self> {
        Some(Self::At(env::current_exe().ok()?.to_str()?.into()))
    }

    fn text(&self) -> String {
        match self {
            Self::Installed => format!("PATH=~/{}:\"$PATH\" modegate", FOLDERS_IN_HOME.join(":~/")),
            Self::At(path) => quote::for_settings(path),
        }
    }

    /// A command that runs the hook, and turns any failure, such as a crash, into the exit code and
    /// text that block.
    pub fn hook_line(&self, runtime: Runtime, flags: &Flags) -> String {
        let words: Vec<_> = flags.words().iter().map(|word| shell_word(word)).collect();
        let advice = match self {
            Self::Installed => {
                ". This project needs it: install it with `cargo install --locked --path .` in a \
                 copy of its source, then run `modegate doctor` here"
            }
            Self::At(_) => "",
        };
        let line = format!(
            "{ENFORCING}{} hook {runtime} {} || {{ [ $? = 2 ] || echo '{COULD_NOT_RUN}{advice}' >&2; exit 2; }}",
            self.text(),
            words.join(" ")
        );
        // Cursor does not say which shell runs a hook, or how it adds the input to the line.
        if runtime == Runtime::Cursor { format!("sh -c {}", quote::always(&line)) } else { line }
    }

    /// A command for the start of a session and the end of a turn. It must not fail, since that would
    /// keep the agent from stopping.
    pub fn session_line(&self, scope: Scope) -> String {
        format!("{}{SESSION_HOOK}{scope} 2>/dev/null || true", self.text())
    }
}

/// Quotes all of a word but a `~` that stands for the home folder.
fn shell_word(word: &str) -> String {
    if let Some(rest) = word.strip_prefix("~/") {
        format!("~/{}", quote::for_settings(rest))
    } else if let Some(rest) = word.strip_prefix("unix:~/") {
        format!("unix:\"$HOME\"/{}", quote::for_settings(rest))
    } else {
        quote::for_settings(word)
    }
}
