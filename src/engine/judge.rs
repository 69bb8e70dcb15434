//! Takes each action of one call to the rule that decides it.

use std::cell::Cell;

use smallvec::SmallVec;

use super::Engine;
use crate::call::{Access, Action, Call, HandOff, MAX_WITHIN};
use crate::decision::{Check, Finding, stricter, strictest};
use crate::policy::{Address, Policy, Rights};
use crate::workspace::{Root, Steering, blocking, join};

/// All that one call is judged by.
#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub engine: &'a Engine,
    pub root: &'a Root,
    pub steering: &'a Steering,
    pub policy: &'a Policy,
    pub call: &'a Call<'a>,
    /// The call's mode and those it is `within`, each with its ceiling. Every one must allow.
    pub rights: &'a [&'a Rights],
    /// The paths at hand come from a shell command, not from a tool's arguments.
    pub by_command: bool,
    /// How many entries of folders have been looked at for this call.
    pub walked: &'a Cell<usize>,
}

impl Judge<'_> {
    #[inline]
    pub fn decide(
        engine: &Engine,
        root: &Root,
        steering: &Steering,
        policy: &Policy,
        call: &Call<'_>,
        actions: Result<&[Action<'_>], Box<Finding>>,
    ) -> Check {
        if call.within.len() > MAX_WITHIN {
            return Err(Finding::invalid_call(format_args!(
                "`within` is past the limit of {MAX_WITHIN} modes"
            )));
        }
        let (mut rights, mut decision) = (SmallVec::<[&Rights; 4]>::new(), Ok(()));
        for slug in
            [mode_of(call, policy)].into_iter().chain(call.within.iter().map(String::as_str))
        {
            let own = policy.rights(slug).map(|own| rights.push(own));
            let ceiling = policy.ceiling(slug).map(|ceiling| rights.extend(ceiling));
            decision = stricter(decision, stricter(own, ceiling));
        }
        let walked = &Cell::new(0);
        let judge = Judge {
            engine,
            root,
            steering,
            policy,
            call,
            rights: &rights,
            by_command: false,
            walked,
        };
        stricter(
            decision,
            actions
                .and_then(|actions| strictest(actions.iter().map(|action| judge.action(action)))),
        )
    }

    #[inline]
    fn action(&self, action: &Action<'_>) -> Check {
        let cwd = self.call.cwd;
        match action {
            Action::File(access, path) => self.file(*access, cwd, path),
            Action::Blind(group) => self.each(|rights| rights.require_unlimited(*group)),
            Action::Use(group) => self.each(|rights| rights.require(*group)),
            Action::Move { from, to } => {
                stricter(self.file(Access::MoveAway, cwd, from), self.arrival(cwd, from, to))
            }
            Action::Search(path, filter) => self.search(cwd, path, filter),
            Action::Run { command, cwd: inner } => {
                let inner = inner.as_deref().unwrap_or_default();
                Self { by_command: true, ..*self }.command(command, &join(cwd, inner))
            }
            Action::Mcp { server, tool } => self.each(|rights| rights.mcp(server, tool.as_deref())),
            Action::Browse(url) => self.browse(url),
            Action::HandOff(kind, target) => {
                blocking(|| self.each(|rights| self.policy.hand_off(rights, *kind, target)))
            }
            Action::StartAgent(agent_type) => self.start_agent(agent_type),
        }
    }

    /// A sub-agent whose type names no mode runs in the call's own `mode`, which for a sub-agent
    /// that starts one is a change of mode too.
    fn start_agent(&self, agent_type: &str) -> Check {
        let target = mode_of(&Call { agent_type, ..*self.call }, self.policy);
        if target != agent_type && target == mode_of(self.call, self.policy) {
            return Ok(());
        }
        self.action(&Action::HandOff(HandOff::Delegate, target.into()))
    }

    #[inline]
    pub fn each(&self, check: impl Fn(&Rights) -> Check) -> Check {
        strictest(self.rights.iter().map(|rights| check(rights)))
    }

    fn browse(&self, url: &str) -> Check {
        let address = Address::parse(url)?;
        let read = address.file()?.map_or(Ok(()), |path| self.file(Access::Read, "", &path));
        stricter(self.each(|rights| rights.browse(&address)), read)
    }
}

/// A sub-agent whose type names a mode runs in that mode.
#[inline]
pub(super) fn mode_of<'a>(call: &Call<'a>, policy: &Policy) -> &'a str {
    if !call.agent_type.is_empty() && policy.mode(call.agent_type).is_some() {
        call.agent_type
    } else {
        call.mode
    }
}
