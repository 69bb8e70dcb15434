//! Judges many things that are already resolved, by one policy.

use std::{cell::Cell, sync::Arc};

use super::{Engine, judge::Judge};
use crate::call::{Access, Action, Call};
use crate::config::Group;
use crate::decision::{Decision, Finding};
use crate::path::Kind;
use crate::pattern::Globs;
use crate::policy::{FileUse, Policy, Rights};
use crate::shell::Invocation;
use crate::workspace::{Snapshot, Workspace};

/// A call's modes under the policy that was in force when it began.
pub struct Session<'a> {
    engine: &'a Engine,
    call: Call<'a>,
    workspace: Arc<Workspace>,
    snapshot: Arc<Snapshot>,
    policy: Arc<Policy>,
}

impl Engine {
    /// Takes `mode`, `within`, `agent_type`, `workspace`, `cwd`, `runtime` and `tool` from `call`.
    /// Fails if the policy or one of the modes cannot be used.
    pub fn session<'a>(&'a self, call: &Call<'a>) -> Result<Session<'a>, Decision> {
        let workspace = self.workspace(call.workspace).map_err(Finding::invalid_call)?;
        let snapshot = Arc::clone(&workspace.snapshot());
        let policy = Arc::clone(snapshot.usable(workspace.root())?);
        let actions: &[Action<'_>] = &[];
        Judge::decide(self, workspace.root(), &snapshot.steering, &policy, call, Ok(actions))?;
        Ok(Session { engine: self, call: *call, workspace, snapshot, policy })
    }
}

impl Session<'_> {
    fn rights(&self) -> Vec<&Rights> {
        let own = super::judge::mode_of(&self.call, &self.policy);
        let slugs = [own].into_iter().chain(self.call.within.iter().map(String::as_str));
        slugs
            .flat_map(|slug| [self.policy.mode(slug), self.policy.ceiling(slug).ok().flatten()])
            .flatten()
            .collect()
    }

    pub fn workspace(&self) -> &Arc<Workspace> {
        &self.workspace
    }

    pub fn policy(&self) -> &Arc<Policy> {
        &self.policy
    }

    /// Whether every mode concerned has the group.
    pub fn require(&self, group: Group) -> Decision {
        crate::decision::strictest(self.rights().iter().map(|rights| rights.require(group))).into()
    }

    /// The path from its checkout's root, if an absolute real path is in the workspace.
    pub fn inside<'p>(&self, real: &'p str) -> Option<&'p str> {
        crate::workspace::under(self.workspace.root().as_str(), real)
    }

    /// Judges what a running program does to one entry, given by its absolute real path. What a
    /// folder holds is not looked at, and build products are not excused.
    pub fn file(&self, access: Access, real: &str, kind: Kind) -> Decision {
        let root = self.workspace.root();
        let judge = Judge {
            engine: self.engine,
            root,
            steering: &self.snapshot.steering,
            policy: &self.policy,
            call: &self.call,
            rights: &self.rights(),
            by_command: true,
            walked: &Cell::new(0),
        };
        let is_folder = kind == Kind::Folder || access == Access::MakeFolder;
        judge.name(FileUse { is_folder, ..FileUse::new(access, &root.name(real)) }).into()
    }

    /// Judges a program that is being started, by the `ask` and `deny` lists alone.
    pub fn program(&self, words: &[&str]) -> Decision {
        let invocation = Invocation::of(words);
        crate::decision::strictest(
            self.rights().iter().map(|rights| rights.command(&invocation, true)),
        )
        .into()
    }

    /// Whether a program with its arguments is trusted to run unconfined. `bash -c` is looked into.
    pub fn trusts(&self, words: &[&str]) -> bool {
        let invocation = Invocation::of(words);
        self.rights().iter().all(|rights| {
            rights
                .mode
                .grant(Group::Command)
                .is_some_and(|grant| invocation.is_covered_by(&grant.trust))
        })
    }

    /// Whether nothing in the policy keeps a file from being a build product: it is neither
    /// protected nor on an `ask` or `deny` list.
    pub fn may_be_product(&self, real: &str, _kind: Kind) -> bool {
        self.inside(real).is_some_and(|path| !crate::policy::is_protected(path))
    }

    /// Whether the modes' `products` name a file.
    pub fn names_as_product(&self, real: &str, kind: Kind) -> bool {
        let path = self.inside(real);
        self.rights().iter().all(|rights| {
            let products =
                rights.mode.grant(Group::Command).map(|grant| Globs::new(&grant.products));
            products
                .zip(path)
                .is_some_and(|(globs, path)| globs.matching(path, kind == Kind::Folder).is_some())
        })
    }
}
