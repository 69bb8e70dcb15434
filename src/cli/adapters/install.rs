//! `modegate hook install` and `modegate hook uninstall`.

use std::{
    error::Error,
    io::{self, Write},
    path::{self, Path, PathBuf},
    process::ExitCode,
};

use super::{Outcome, given::HookFlags, hook::Hook};
use crate::adapter::install::{InstallError, Plan, Proof, try_line};
use crate::adapter::{Runtime, Scope};
use crate::cli::refusal;
use crate::config::Layer;
use crate::engine::Engine;
use crate::policy::Policy;
use crate::text::{Plain, PlainPath};
use crate::workspace::{PolicyFile, Role, Workspace};

#[derive(clap::Args)]
#[command(after_help = "\
Every flag is passed on to the hook. Examples:
  modegate hook install claude-code --mode architect
  modegate hook install codex --scope user --local-audit-log")]
pub(in crate::cli) struct Install {
    runtime: Runtime,
    #[command(flatten)]
    flags: HookFlags,
}

impl Install {
    pub fn run(self) -> Outcome {
        let hook = &self.flags.hook;
        let scope = hook.scope.unwrap_or(Scope::Project);
        let mut flags = self.flags.given()?;
        if scope == Scope::User {
            let plan = Plan::install(self.runtime, scope, &std::env::current_dir()?, &flags)?;
            let reach =
                "It judges calls in any project that has a policy, and is silent elsewhere.";
            return self.finish(&plan, &[reach.into()]);
        }

        let engine = Engine::new(hook.agent.gate.policy.options()?)?;
        let workspace = engine.workspace("")?;
        let root = workspace.root().path();
        let snapshot = workspace.snapshot();
        let policy = snapshot.policy.as_ref().map_err(|fault| refusal(fault))?;
        for file in required_files(&workspace, policy, hook, scope) {
            flags.push("require", Some(&path::absolute(file)?.to_string_lossy()));
        }
        let plan = Plan::install(self.runtime, scope, root, &flags)?;

        let mut report = vec![self.trial(&plan, root)?];
        let slug = hook.agent.mode.as_deref().filter(|_| hook.agent.gate.server.is_none());
        if let Some(rights) = slug.and_then(|slug| policy.mode(slug)) {
            let file = &rights.mode.at.file;
            report.push(format!("{} is from {file}. {}", rights.subject(), rights.summary()));
        }
        self.finish(&plan, &report)
    }

    /// Runs the new line before it is saved, and says how that went.
    fn trial(&self, plan: &Plan, root: &Path) -> Result<String, Box<dyn Error>> {
        let agent = &self.flags.hook.agent;
        // The sidecar may be started, or the mode chosen, later.
        let may_wait = agent.gate.server.is_some() || agent.mode.is_none();
        plan.prepare_trial()?;
        match try_line(self.runtime, &plan.command, root)? {
            Proof::Denies(reason) => {
                Ok(format!("A trial call through it was denied, as it should be: {reason}"))
            }
            Proof::BlocksAll(reason) if may_wait => {
                Ok(format!("For now it blocks every call: {reason}"))
            }
            Proof::BlocksAll(reason) => Err(format!("nothing was installed: {reason}").into()),
            Proof::AllowsAll if agent.gate.server.is_some() || agent.gate.audit.shadow => {
                Ok("In shadow, it denies nothing.".into())
            }
            Proof::AllowsAll => {
                Err("nothing was installed: the hook let a forbidden call through".into())
            }
        }
    }

    fn finish(&self, plan: &Plan, report: &[String]) -> Outcome {
        plan.apply()?;
        let mut out = io::stdout();
        if plan.changes.is_empty() {
            writeln!(out, "The hook is installed already.")?;
        } else {
            writeln!(out, "Installed the hook.")?;
        }
        for change in &plan.changes {
            writeln!(out, "  {}: {}", PlainPath(&change.path), change.what)?;
        }
        for line in report.iter().chain(&plan.notes) {
            writeln!(out, "{}", Plain(line))?;
        }
        writeln!(out, "Start or restart {}.", self.runtime.title())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The files without which the hook's mode, or a sub-agent's, could become wider.
fn required_files(
    workspace: &Workspace,
    policy: &Policy,
    hook: &Hook,
    scope: Scope,
) -> Vec<PathBuf> {
    let is_required = |file: &PolicyFile| {
        let mut modes = policy
            .modes()
            .iter()
            .map(|rights| &rights.mode)
            .filter(|mode| mode.at.file == file.name);
        match (file.role, &hook.agent.mode) {
            (Role::Ignore, _) => file.path.metadata().is_ok_and(|file| file.len() > 0),
            (Role::Modes(Layer::Project | Layer::ProjectAgent), _) => modes.next().is_some(),
            (Role::Modes(_), Some(slug)) => modes.any(|mode| mode.slug == *slug),
            // A teammate does not have this user's own modes.
            (Role::Modes(_), None) => scope == Scope::Local && modes.next().is_some(),
            _ => false,
        }
    };
    workspace.survey().files.into_iter().filter(is_required).map(|file| file.path).collect()
}

#[derive(clap::Args)]
pub(in crate::cli) struct Uninstall {
    runtime: Runtime,
    /// The hook to remove [default: project and local]
    #[arg(long)]
    scope: Option<Scope>,
    /// The workspace's root
    #[arg(long, value_name = "DIR", env = "MODEGATE_WORKSPACE", default_value = ".")]
    workspace: PathBuf,
}

impl Uninstall {
    pub fn run(self) -> Outcome {
        let root = path::absolute(&self.workspace)?;
        let file_of = |scope| self.runtime.settings_file(scope, &root).ok_or(InstallError::NoHome);
        let mut out = io::stdout();
        let mut was_there = false;
        for scope in self.scope.map_or(vec![Scope::Project, Scope::Local], |scope| vec![scope]) {
            let plan = Plan::uninstall(self.runtime, &file_of(scope)?)?;
            plan.apply()?;
            for change in &plan.changes {
                writeln!(out, "Removed the hook from {}.", PlainPath(&change.path))?;
                was_there = true;
            }
        }
        if !was_there {
            let file = file_of(self.scope.unwrap_or(Scope::Project))?;
            writeln!(out, "There is no installed hook in {}.", PlainPath(&file))?;
        }
        let users = file_of(Scope::User).and_then(|file| Plan::uninstall(self.runtime, &file));
        if users.is_ok_and(|plan| !plan.changes.is_empty()) {
            writeln!(out, "Your own hook still applies here. `--scope user` removes that.")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
