//! `modegate hook install` and `modegate hook uninstall`.

use std::{
    env,
    error::Error,
    ffi::{OsStr, OsString},
    io::{self, Write},
    path::{self, PathBuf},
    process::ExitCode,
};

use clap::{ArgMatches, Args, FromArgMatches, ValueHint, parser::ValueSource};

use super::{Outcome, hook::Hook};
use crate::adapter::Runtime;
use crate::adapter::install::proof::{Proof, prove};
use crate::adapter::install::{SettingsFile, command_line};
use crate::cli::refusal;
use crate::config::Layer;
use crate::engine::Engine;
use crate::text::{Plain, PlainPath};
use crate::wire::Address;
use crate::workspace::Role;

#[derive(clap::Args)]
#[command(after_help = "\
Every flag is passed on to the hook. Examples:
  modegate hook install claude-code --mode architect
  modegate hook install codex --mode code --audit-log ~/audit.jsonl")]
pub(in crate::cli) struct Install {
    runtime: Runtime,
    #[command(flatten)]
    flags: HookFlags,
}

impl Install {
    pub fn run(self) -> Outcome {
        let (runtime, hook) = (self.runtime, &self.flags.hook);
        let engine = Engine::new(hook.agent.gate.policy.options()?)?;
        let workspace = engine.workspace("")?.root().path().to_owned();

        let mut words: Vec<OsString> =
            vec![env::current_exe()?.into(), "hook".into(), runtime.name().into()];
        words.extend(["--workspace".into(), workspace.clone().into()]);
        words.extend(self.flags.passed_on()?);
        words.extend(
            modes_files(&engine, hook)?
                .into_iter()
                .flat_map(|file| ["--require".into(), file.into()]),
        );
        let words: Result<Vec<_>, _> = words.into_iter().map(OsString::into_string).collect();
        let command = command_line(
            &words.map_err(|word| format!("{} is not UTF-8", PlainPath(word.as_ref())))?,
        );

        // The sidecar may be started, or the mode chosen, later.
        let may_wait = hook.agent.gate.server.is_some() || hook.agent.mode.is_none();
        let trial = match prove(runtime, &command, &workspace)? {
            Proof::Denies(reason) => {
                format!("A trial call through it was denied, as it should be: {reason}")
            }
            Proof::BlocksAll(reason) if may_wait => {
                format!("For now it blocks every call: {reason}")
            }
            Proof::BlocksAll(reason) => {
                return Err(format!("nothing was installed: {reason}").into());
            }
            Proof::AllowsAll if may_wait || hook.agent.gate.audit.shadow => {
                "In shadow, it denies nothing.".into()
            }
            Proof::AllowsAll => {
                return Err("nothing was installed: the hook let a forbidden call through".into());
            }
        };
        let settings = SettingsFile::open(runtime, &workspace)?;
        settings.install(&command, hook.deadline)?;

        let (mut out, file) = (io::stdout(), workspace.join(runtime.settings_file()));
        writeln!(out, "Installed the hook in {}.\n{}", PlainPath(&file), Plain(&trial))?;
        if let Some(mode) = hook.agent.mode.as_ref().filter(|_| hook.agent.gate.server.is_none()) {
            let snapshot = engine.workspace("")?.snapshot();
            if let Some(rights) = snapshot.policy.as_ref().ok().and_then(|policy| policy.mode(mode))
            {
                writeln!(
                    out,
                    "{} is from {}. {}",
                    rights.subject(),
                    Plain(&rights.mode.at.file),
                    rights.summary()
                )?;
            }
        }
        if let Some(setting) = settings.off_switch() {
            writeln!(out, "The setting {setting} in that file turns all hooks off. Remove it.")?;
        }
        writeln!(out, "{}", runtime.last_step())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The files without which the hook's mode, or a sub-agent's, could fall back to a wider one.
fn modes_files(engine: &Engine, hook: &Hook) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let workspace = engine.workspace("")?;
    let snapshot = workspace.snapshot();
    let policy = snapshot.policy.as_ref().map_err(|fault| refusal(fault))?;
    let mut files = workspace.survey().files;
    files.retain(|file| {
        let mut modes = policy
            .modes()
            .iter()
            .map(|rights| &rights.mode)
            .filter(|mode| mode.at.file == file.name);
        let is_project = file.role == Role::Modes(Layer::Project);
        modes.any(|mode| {
            is_project || hook.agent.mode.as_ref().is_none_or(|slug| *slug == mode.slug)
        })
    });
    Ok(files.into_iter().map(|file| path::absolute(file.path)).collect::<Result<_, _>>()?)
}

/// The hook's own flags, both parsed and as they were given.
struct HookFlags {
    hook: Hook,
    matches: ArgMatches,
}

impl HookFlags {
    /// Every flag that was set, by a variable too, in a form that works from any folder.
    fn passed_on(&self) -> io::Result<Vec<OsString>> {
        let mut words = Vec::new();
        for flag in Hook::augment_args(clap::Command::new("hook")).get_arguments() {
            let id = flag.get_id().as_str();
            if id == "workspace"
                || matches!(self.matches.value_source(id), None | Some(ValueSource::DefaultValue))
            {
                continue;
            }
            let name = OsString::from(format!("--{}", flag.get_long().unwrap_or(id)));
            if !flag.get_action().takes_values() {
                words.extend(self.matches.get_flag(id).then_some(name));
                continue;
            }
            for value in self.matches.get_raw(id).into_iter().flatten() {
                words.extend([name.clone(), self.pinned(flag, value)?]);
            }
        }
        Ok(words)
    }

    fn pinned(&self, flag: &clap::Arg, value: &OsStr) -> io::Result<OsString> {
        Ok(match &self.hook.agent.gate.server {
            Some(Address::Unix(socket)) if flag.get_id() == "server" => {
                [OsStr::new("unix:"), path::absolute(socket)?.as_os_str()].into_iter().collect()
            }
            _ if flag.get_value_hint() == ValueHint::AnyPath && value != "-" => {
                path::absolute(value)?.into()
            }
            _ => value.into(),
        })
    }
}

impl FromArgMatches for HookFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { hook: Hook::from_arg_matches(matches)?, matches: matches.clone() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Args for HookFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        Hook::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Hook::augment_args_for_update(command)
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct Uninstall {
    runtime: Runtime,
    /// The workspace's root
    #[arg(long, value_name = "DIR", env = "MODEGATE_WORKSPACE", default_value = ".")]
    workspace: PathBuf,
}

impl Uninstall {
    pub fn run(self) -> Outcome {
        let was_there = SettingsFile::open(self.runtime, &self.workspace)?.uninstall()?;
        let file = path::absolute(self.workspace.join(self.runtime.settings_file()))?;
        let file = PlainPath(&file);
        match was_there {
            true => writeln!(io::stdout(), "Removed the hook from {file}.")?,
            false => writeln!(io::stdout(), "There is no installed hook in {file}.")?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
