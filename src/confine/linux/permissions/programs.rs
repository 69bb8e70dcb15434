//! Knows which processes are the installed git, or the owner of a credential store.

use std::{collections::HashMap, fs, path::Path};

use rustix::{io::Errno, process::Pid};

use super::super::{
    caller::{Caller, errno},
    refusals::Subject,
};
use super::{Permissions, keep, places::real_path};
use crate::path::last_name;
use crate::policy::confined::{
    credentials::{injects_code, is_interpreter, owner_named},
    git_move::{command_to_judge, is_approved_move, stops_move, swapped_files},
    git_task::{GitTask, subcommand},
};
use crate::repository::installed_git;

#[derive(Default)]
pub struct Programs {
    /// The gits that another git started directly, with that one's task. A hook is started through
    /// a shell or from its own file, so it is never among them.
    helpers: HashMap<Pid, GitTask>,
    owners: HashMap<Pid, Owner>,
    /// Once one process controls another, none is known to run only its own code.
    pub is_any_traced: bool,
    /// A `git push` has started that needed a person's approval, and had it.
    pub has_approved_push: bool,
    /// The same for a move through history that changes the policy.
    pub has_approved_swap: bool,
}

/// A process that asked to become an owner. It is noted then, since a script's name is lost later.
struct Owner {
    name: &'static str,
    before: Life,
}

#[derive(Clone, Copy)]
struct Life {
    /// Tells the process from a later one with its id.
    started: u64,
    /// Moves when the process runs a new program.
    stack: u64,
}

/// A program that is about to be started.
pub struct Start<'a> {
    /// The entry that the caller named, which may be a link.
    pub named: &'a str,
    pub real: &'a str,
    pub words: &'a [&'a str],
}

impl Start<'_> {
    /// The command as a list may name it: by each of the program's names, and as what it loads.
    fn commands(&self) -> Vec<Vec<&str>> {
        let arguments = self.words.get(1..).unwrap_or_default();
        let mut names = vec![last_name(self.named), last_name(self.real)];
        names.extend(self.words.first().map(|word| last_name(word)));
        names.dedup();
        let mut commands = Vec::new();
        for name in names {
            commands.push([&[name], arguments].concat());
            if let Some(subcommand) = name.strip_prefix("git-") {
                commands.push([&["git", subcommand], arguments].concat());
            }
        }
        let real = last_name(self.real);
        let loads_another = real.starts_with("ld-") || real == "busybox" || is_interpreter(real);
        if loads_another && arguments.first().is_some_and(|it| !it.starts_with('-')) {
            commands.push(arguments.to_vec());
        }
        commands
    }
}

impl Permissions<'_> {
    pub fn check_start(&mut self, caller: &Caller<'_>, start: &Start<'_>) -> Result<(), Errno> {
        let process = caller.process()?;
        let starter = if is_git(start.real) { self.own_git_words(caller) } else { None };
        let starter: Vec<_> = starter.iter().flatten().map(String::as_str).collect();
        let task = GitTask::of(&starter);
        let is_helper = !matches!(task, GitTask::Other | GitTask::Compares);
        // `git stash` runs `git reset --hard`, which is how it works and not what was asked for.
        let is_detail = is_helper && subcommand(&starter).is_some_and(|(name, _)| name != "pull");
        if !is_detail {
            start.commands().iter().try_for_each(|words| self.check_program(caller, words))?;
        }
        if is_git(start.real)
            && let Some(words) = command_to_judge(start.words, is_detail)
        {
            self.check_move(caller, &words)?;
        }
        self.programs.helpers.remove(&process);
        self.programs.owners.remove(&process);
        if is_helper {
            self.programs.helpers.insert(process, task);
        }
        if let Some((name, before)) =
            self.owner_in(start).and_then(|name| Some((name, life(process)?)))
        {
            self.programs.owners.insert(process, Owner { name, before });
        }
        Ok(())
    }

    fn check_move(&mut self, caller: &Caller<'_>, words: &[&str]) -> Result<(), Errno> {
        // The judge runs git unconfined, so never one that a program could have put on the PATH.
        // The policy files themselves are still refused.
        if installed_git().is_some_and(|git| !self.leads_to_installed(&git.to_string_lossy())) {
            return Ok(());
        }
        let cwd = fs::read_link(caller.entry("cwd")).map_err(errno)?;
        let decision = keep(self.session.command(words, &cwd.to_string_lossy()), stops_move);
        let swaps = decision.findings().iter().any(|it| swapped_files(it).is_some());
        let decision =
            keep(decision, |it| !self.approved.iter().any(|seen| is_approved_move(it, seen)));
        self.programs.has_approved_swap |= swaps && decision.is_allowed();
        self.refusals.report(&self.session, Subject::Program(words), decision)
    }

    /// What the caller is doing, if it is the installed git.
    pub(super) fn git_task(&self, caller: &Caller<'_>) -> Option<GitTask> {
        let words = self.own_git_words(caller)?;
        match self.programs.helpers.get(&caller.process().ok()?) {
            Some(task) => Some(task.clone()),
            None => Some(GitTask::of(&words.iter().map(String::as_str).collect::<Vec<_>>())),
        }
    }

    fn own_git_words(&self, caller: &Caller<'_>) -> Option<Vec<String>> {
        if self.installed_program(caller, is_git) { caller.strings("cmdline").ok() } else { None }
    }

    /// The caller's name, if it is the installed owner of some store.
    pub(super) fn owner(&self, caller: &Caller<'_>) -> Option<&'static str> {
        let process = caller.process().ok()?;
        let owner = self.programs.owners.get(&process)?;
        let now = life(process)?;
        let has_become_it = now.started == owner.before.started && now.stack != owner.before.stack;
        (has_become_it && self.installed_program(caller, |_| true)).then_some(owner.name)
    }

    fn owner_in(&self, start: &Start<'_>) -> Option<&'static str> {
        let installed_owner = |named: &str| {
            let name = owner_named(last_name(named))?;
            let folder = real_path(Path::new(named).parent()?)?;
            let is_installed =
                self.is_installed(&format!("{folder}/{name}")) && self.leads_to_installed(named);
            is_installed.then_some(name)
        };
        if is_git(start.real)
            && let Some((name, _)) = subcommand(start.words)
        {
            let is_builtin = last_name(start.real) == "git" && name == "credential-store";
            if is_builtin {
                return owner_named("git-credential-store");
            }
        }
        let script =
            start.words.get(1).filter(|it| is_interpreter(start.real) && it.starts_with('/'));
        installed_owner(start.named).or_else(|| installed_owner(script?))
    }

    /// Whether the caller runs an installed file that `is_wanted`, and only installed code.
    fn installed_program(&self, caller: &Caller<'_>, is_wanted: impl Fn(&str) -> bool) -> bool {
        let file = fs::read_link(caller.entry("exe")).unwrap_or_default();
        // A file in memory is shown as a deleted one, under any name that its maker likes.
        let file =
            file.to_str().filter(|file| file.starts_with('/') && !file.ends_with(" (deleted)"));
        let is_clean = |environment: Vec<String>| {
            !environment
                .iter()
                .any(|entry| injects_code(entry, |path| self.leads_to_installed(path)))
        };
        !self.programs.is_any_traced
            && file.is_some_and(|file| is_wanted(file) && self.is_installed(file))
            && caller.strings("environ").is_ok_and(is_clean)
    }

    fn leads_to_installed(&self, path: &str) -> bool {
        let is_fixed =
            path.starts_with('/') && !["/proc", "/dev"].iter().any(|it| path.starts_with(it));
        is_fixed
            && self.is_installed(path)
            && real_path(Path::new(path)).is_some_and(|real| self.is_installed(&real))
    }

    /// Whether a real path is beyond what any confined program can change.
    fn is_installed(&self, path: &str) -> bool {
        self.session.inside(path).is_none()
            && self.repository.store_path(path).is_none()
            && !self.places.open().contain(path)
    }
}

fn is_git(path: &str) -> bool {
    let name = last_name(path);
    name == "git" || name.starts_with("git-")
}

fn life(process: Pid) -> Option<Life> {
    let status = fs::read(format!("/proc/{}/stat", process.as_raw_pid())).ok()?;
    let status = String::from_utf8_lossy(&status);
    // The third field follows the program's name, which may hold anything.
    let (_, fields) = status.rsplit_once(") ")?;
    let field = |number: usize| fields.split(' ').nth(number - 3)?.parse().ok();
    Some(Life { started: field(22)?, stack: field(28)? })
}
