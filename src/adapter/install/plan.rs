//! The changes that install or remove a hook, worked out before any is made.

use std::{
    env, fs, io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use super::handlers::{entries, line_in, our_handler};
use super::line::{FOLDERS_IN_HOME, Flags, Program};
use super::settings::{Settings, SettingsError};
use super::trust::{self, CodexTrust};
use super::{InstallError, on_path, rival};
use crate::adapter::{Runtime, Scope};
use crate::config::decode;
use crate::input::if_present;
use crate::manage::disk::Locked;
use crate::text::{PlainPath, Quoted};

#[derive(Default)]
pub struct Plan {
    /// Empty if all is so already.
    pub changes: Vec<Change>,
    /// What a person must still do, or should know.
    pub notes: Vec<String>,
    /// The hook's command line.
    pub command: String,
    /// What the runtime needs before it runs this hook.
    missing_step: Option<&'static str>,
}

pub struct Change {
    pub path: PathBuf,
    /// Such as "add the Codex hook for this project".
    pub what: String,
    content: Content,
}

enum Content {
    /// Replaces `old`, and nothing that was written since.
    Text {
        old: Option<Vec<u8>>,
        new: String,
    },
    LinkTo(PathBuf),
}

/// The project's line and the user's, with the local audit log on. `required` are the policy's files,
/// from `root`. A line that is there already keeps its other flags.
pub fn plan_both(
    runtime: Runtime,
    root: &Path,
    required: &[&str],
    fallback_mode: Option<&str>,
) -> Result<Plan, InstallError> {
    let flags_for = |scope| {
        let line = runtime.settings_file(scope, root).and_then(|file| line_in(runtime, &file));
        let mut flags = line.map(|line| line.flags.without(&["require"])).unwrap_or_default();
        if !flags.has("audit-log") && !flags.has("server") {
            flags.push("local-audit-log", None);
        }
        flags
    };
    let mut flags = flags_for(Scope::Project);
    for file in required {
        flags.push("require", Some(file));
    }
    if fallback_mode.is_some() && !flags.has("fallback-mode") {
        flags.push("fallback-mode", fallback_mode);
    }
    let mut plan = Plan::of_line(runtime, Scope::Project, root, &flags)?;
    let user = Plan::of_line(runtime, Scope::User, root, &flags_for(Scope::User))?;
    plan.changes.extend(user.changes);
    plan.notes.extend(user.notes);
    plan.notes.dedup();
    // Either line is enough.
    plan.notes.extend(plan.missing_step.and(user.missing_step).map(String::from));
    Ok(plan)
}

impl Plan {
    /// Makes a line with `flags`, whose paths are absolute, the one hook of its scope.
    pub fn install(
        runtime: Runtime,
        scope: Scope,
        root: &Path,
        flags: &Flags,
    ) -> Result<Self, InstallError> {
        let mut plan = Self::of_line(runtime, scope, root, flags)?;
        if let Some(step) = plan.missing_step {
            plan.notes
                .push(format!("{} silently skips an untrusted hook. {step}", runtime.title()));
        }
        if scope == Scope::Local {
            plan.notes.push("The line holds this checkout's paths, so do not commit it.".into());
        }
        Ok(plan)
    }

    pub fn uninstall(runtime: Runtime, file: &Path) -> Result<Self, InstallError> {
        let mut plan = Self::default();
        plan.edit(runtime, file, format!("remove the {} hook", runtime.title()), |settings| {
            settings.uninstall();
            Ok(())
        })?;
        Ok(plan)
    }

    fn of_line(
        runtime: Runtime,
        scope: Scope,
        root: &Path,
        given: &Flags,
    ) -> Result<Self, InstallError> {
        let own_path = env::current_exe().map_err(|_| InstallError::NoProgram)?;
        let pinned = Program::own().ok_or(InstallError::NoProgram)?;
        let mut flags = given.without(&["scope", "workspace"]);
        flags.push("scope", Some(scope.name()));
        let mut plan = Self::default();
        let (program, audience) = match scope {
            Scope::Project => {
                flags = flags.portable(root);
                plan.link(&own_path);
                (Program::Installed, "for every clone of this project")
            }
            Scope::Local => {
                flags.push("workspace", Some(&root.to_string_lossy()));
                (pinned, "for this checkout")
            }
            Scope::User => (pinned, "for subfolders and worktrees of any project with a policy"),
        };
        let flags = flags.without(&[]);
        plan.command = program.hook_line(runtime, &flags);

        let file = runtime.settings_file(scope, root).ok_or(InstallError::NoHome)?;
        let what = format!("add the {} hook, {audience}", runtime.title());
        let entries = entries(runtime, scope, &program, &flags);
        let settings = plan.edit(runtime, &file, what, |settings| settings.install(&entries))?;
        if let Some((handler, _)) = our_handler(runtime, &settings) {
            let is_trusted_here = (runtime, scope) == (Runtime::Codex, Scope::User)
                && plan.trust_in_codex(&CodexTrust::of(&file, &handler));
            if !is_trusted_here {
                plan.missing_step = trust::missing_step(runtime, scope, &file, &handler, root);
            }
        }
        if let Some(setting) = trust::off_switch(&settings) {
            let file = PlainPath(&file);
            plan.notes
                .push(format!("The setting {setting} in {file} turns all hooks off. Remove it."));
        }
        if !flags.has("no-confine")
            && let Some(other) = rival(runtime, root)
        {
            plan.notes.push(format!(
                "Commands are not confined while the hook {} also gets them, as it may rewrite them.",
                Quoted(&other)
            ));
        }
        Ok(plan)
    }

    /// Plans an edit of a settings file. Returns its new content.
    fn edit(
        &mut self,
        runtime: Runtime,
        file: &Path,
        what: String,
        edit: impl Fn(&Settings) -> Result<(), SettingsError>,
    ) -> Result<serde_json::Value, InstallError> {
        let edited = || {
            let old = if_present(fs::read(file))?;
            let settings = Settings::parse(runtime, &decode(old.as_deref().unwrap_or_default())?)?;
            let before = settings.text();
            edit(&settings)?;
            Ok((old, before, settings))
        };
        let (old, before, settings) =
            edited().map_err(|cause| InstallError::File(file.into(), cause))?;
        let new = settings.text();
        if new != before {
            self.changes.push(Change {
                path: file.into(),
                what,
                content: Content::Text { old, new },
            });
        }
        Ok(settings.value())
    }

    /// A project line names no path, so this program must be the one that it finds.
    fn link(&mut self, own_path: &Path) {
        let Some(home) = env::home_dir() else { return };
        let [link, by_cargo] = FOLDERS_IN_HOME.map(|folder| home.join(folder).join("modegate"));
        let found = [link.clone(), by_cargo].into_iter().find(|program| program.is_file());
        let found = found.or_else(|| on_path("modegate"));
        if found.and_then(|program| program.canonicalize().ok()) != own_path.canonicalize().ok() {
            let what = "link to this modegate, which project hooks would not find on PATH".into();
            self.changes.push(Change {
                path: link,
                what,
                content: Content::LinkTo(own_path.into()),
            });
        }
    }

    /// The user asks for this line, in their own settings. A project's line they review in Codex.
    fn trust_in_codex(&mut self, trust: &CodexTrust) -> bool {
        let Some(path) = trust::codex_config() else { return false };
        let Ok(old) = if_present(fs::read_to_string(&path)) else { return false };
        let Some(new) = trust.added_to(old.as_deref().unwrap_or_default()) else { return false };
        if old.as_ref() != Some(&new) {
            let what = "mark that hook as trusted, or Codex would skip it".into();
            let content = Content::Text { old: old.map(String::into_bytes), new };
            self.changes.push(Change { path, what, content });
        }
        true
    }

    pub fn apply(&self) -> Result<(), InstallError> {
        self.changes.iter().try_for_each(Change::apply)
    }

    /// Makes only the changes that a trial of [`Self::command`] needs.
    pub fn prepare_trial(&self) -> Result<(), InstallError> {
        let is_link = |change: &&Change| matches!(change.content, Content::LinkTo(_));
        self.changes.iter().filter(is_link).try_for_each(Change::apply)
    }
}

impl Change {
    fn apply(&self) -> Result<(), InstallError> {
        self.write().map_err(|cause| InstallError::File(self.path.clone(), cause.into()))
    }

    fn write(&self) -> io::Result<()> {
        match &self.content {
            Content::Text { old, new } => {
                let file = Locked::new(&self.path)?;
                if file.read()? != *old {
                    return Err(io::Error::other("it has changed meanwhile; try again"));
                }
                file.write(new.as_bytes())
            }
            Content::LinkTo(target) => {
                fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
                if_present(fs::remove_file(&self.path))?;
                symlink(target, &self.path)
            }
        }
    }
}
