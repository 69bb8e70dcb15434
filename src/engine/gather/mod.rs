//! Finds out what a call would really do, and tells the judge each fact as it is found.
//!
//! Nothing here decides. It asks the judge only which facts could matter, to spare needless work.

mod command;
mod files;
mod folders;
mod git;
mod host;
mod search;
mod unclear;

use std::{fmt::Display, sync::Arc};

use super::{
    budget::Budget,
    site::{Layout, Site},
};
use crate::call::{Access, Action, Call, HandOff};
use crate::decision::Decision;
use crate::path::{Absolute, join};
use crate::policy::{Address, Fact, Judge, Purpose};
use crate::repository::Products;
use crate::workspace::Checkouts;

pub(super) struct Gather<'a> {
    site: Site<'a>,
    layout: Layout,
    judge: Judge<'a>,
    call: &'a Call<'a>,
    budget: &'a Budget<'a>,
    outcome: &'a mut Outcome,
    /// For each checkout that has been asked about. `None` if its state cannot be read.
    products: Vec<(Absolute, Option<Products>)>,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub decision: Decision,
    /// A command was judged as one that will run confined.
    pub confine: bool,
    /// The modes trust the last command to run unconfined.
    pub is_trusted: bool,
}

/// Judges a call's actions, and adds what is found to `outcome`.
pub(super) fn judge_actions(
    site: Site<'_>,
    call: &Call<'_>,
    actions: &[Action<'_>],
    budget: &Budget<'_>,
    outcome: &mut Outcome,
) {
    let judge = match Judge::new(site.policy, call) {
        Ok(judge) => judge,
        Err(faults) => {
            return faults
                .into_findings()
                .into_iter()
                .for_each(|fault| outcome.decision.add(fault));
        }
    };
    let root = site.resolver.root;
    let checkouts = site.checkouts.cloned().map_or_else(|| site.workspace.checkouts(None), Ok);
    let checkouts = checkouts.unwrap_or_else(|cause| {
        if actions.iter().any(Action::has_paths) {
            judge.judge(Fact::CheckoutsUnknown(&cause.to_string()), &mut outcome.decision);
        }
        Arc::new(Checkouts::alone(root))
    });
    let layout = Layout::new(site, checkouts, call.cwd);
    let mut gather = Gather { site, layout, judge, call, budget, outcome, products: Vec::new() };
    for action in actions.iter().take_while(|_| budget.allows_step()) {
        gather.action(action);
    }
}

impl Gather<'_> {
    fn tell(&mut self, fact: Fact<'_>) {
        self.judge.judge(fact, &mut self.outcome.decision);
    }

    /// The value, or else `None` once the call is refused for the error.
    fn or_refuse<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|cause| self.tell(Fact::Invalid(&cause))).ok()
    }

    fn action(&mut self, action: &Action<'_>) {
        let cwd = self.call.cwd;
        match action {
            Action::File(access, path) => self.file(*access, Purpose::Named, cwd, path),
            Action::Blind(group) => self.tell(Fact::UsesBlindly(*group)),
            Action::Use(group) => self.tell(Fact::Uses(*group)),
            Action::Move { from, to, follows_links } => {
                self.file(Access::MoveAway, Purpose::Named, cwd, from);
                self.arrival(cwd, from, to);
                if *follows_links {
                    self.move_of_target(cwd, from, to);
                }
            }
            Action::Search(path, filter) => self.search(Purpose::Named, cwd, path, filter),
            Action::Run { command, cwd: inner } => {
                self.command(command, &join(cwd, inner.as_deref().unwrap_or_default()));
            }
            Action::RunUnread(command) => self.unread_command(command),
            Action::Mcp { server, tool } => self.tell(Fact::Mcp { server, tool: tool.as_deref() }),
            Action::Browse(url) => self.browse(url),
            Action::WebSearch => self.tell(Fact::WebSearch),
            Action::Discard(what) => self.tell(Fact::LosesWork(&format!("discard {what}"))),
            Action::HandOff(kind, target) => self.hand_off(*kind, target),
            Action::StartAgent(agent_type) => self.start_agent(agent_type),
        }
    }

    fn browse(&mut self, url: &str) {
        let Some(address) = self.or_refuse(Address::parse(url)) else { return };
        self.tell(Fact::Browse(&address));
        if let Some(path) = self.or_refuse(address.file()).flatten() {
            self.file(Access::Read, Purpose::Named, "", &path);
        }
    }

    fn hand_off(&mut self, kind: HandOff, target: &str) {
        if self.budget.allows_slow_work() {
            self.tell(Fact::HandOff(kind, target));
        }
    }

    /// A sub-agent whose type names no mode runs in the call's own `mode`, which for a sub-agent
    /// that starts one is a change of mode too.
    fn start_agent(&mut self, agent_type: &str) {
        let target = self.site.policy.mode_of(&Call { agent_type, ..*self.call });
        if target == agent_type || target != self.site.policy.mode_of(self.call) {
            self.hand_off(HandOff::Delegate, target);
        }
    }
}
