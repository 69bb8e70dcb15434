//! Gathers the facts about what a program does, and has it judged.

mod case;
mod git;
mod places;
mod programs;
mod repository;
mod temporaries;

use std::path::Path;

use rustix::io::Errno;

use self::{places::Places, programs::Programs, repository::Repository, temporaries::Temporaries};
pub use self::{programs::Start, temporaries::Tenure};
use super::{
    caller::Caller,
    journal::Journal,
    nested::{self, Narrowing},
    refusals::{Refusals, Subject},
    resolve::Resolved,
};
use crate::call::Call;
use crate::confine::Request;
use crate::decision::{Decision, Finding, Reason};
use crate::engine::{Engine, Session};
use crate::policy::confined::{
    Act, EntryKind, Operation, git_task::subcommand, is_approved, outside,
};

/// The most distinct nested runs that one command may start.
const MAX_LAYERS: usize = 256;

/// An [`Act`], with its path byte for byte.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub operation: Operation,
    pub path: &'a Path,
    pub kind: EntryKind,
}

impl<'a> Use<'a> {
    pub fn reading(path: &'a Path) -> Self {
        Self { operation: Operation::Read, path, kind: EntryKind::File }
    }
}

/// The modes of a nested run. Its number is its place in the list, from one.
struct Layer<'a> {
    session: Session<'a>,
    narrowing: &'a Narrowing,
    /// The number of the layer around it, or zero.
    outer: usize,
}

pub struct Permissions<'a> {
    engine: &'a Engine,
    call: Call<'a>,
    session: Session<'a>,
    layers: Vec<Layer<'a>>,
    approved: &'a [Finding],
    places: Places<'a>,
    repository: Repository,
    programs: Programs,
    temporaries: Temporaries<'a>,
    pub refusals: Refusals<'a>,
}

impl<'a> Permissions<'a> {
    pub fn new(
        engine: &'a Engine,
        session: Session<'a>,
        request: &Request<'a>,
        journal: &'a Journal,
    ) -> Self {
        let root = session.workspace().root().as_str();
        let places = Places::new(engine.options(), root);
        let repository = Repository::new(root, places.home.as_deref());
        Self {
            engine,
            call: request.call,
            session,
            layers: Vec::new(),
            approved: request.approved,
            places,
            repository,
            programs: Programs::default(),
            temporaries: Temporaries::new(journal),
            refusals: Refusals::new(engine, request.call),
        }
    }

    pub fn socket_folders(&self) -> Vec<String> {
        self.places.socket_folders()
    }

    pub fn note_tracing(&mut self) {
        self.programs.is_any_traced = true;
    }

    pub fn is_inside(&self, path: &Path) -> bool {
        self.session.inside(&path.to_string_lossy()).is_some()
    }

    /// Whether a file holds the settings of the workspace's repository, or of a submodule.
    pub fn is_git_config(&self, path: &Path) -> bool {
        path.ends_with("config")
            && self
                .repository
                .store_path(&path.to_string_lossy())
                .is_some_and(|inner| inner == "config" || inner.starts_with("modules/"))
    }

    /// Judges, and reports a refusal.
    pub fn check(&mut self, caller: &Caller<'_>, used: Use<'_>) -> Result<(), Errno> {
        let decision = self.judge(caller, used)?;
        self.settle(used, decision)
    }

    /// A file stays hidden under a name that is only a link to it.
    pub fn check_spellings(
        &mut self,
        caller: &Caller<'_>,
        resolved: &Resolved,
    ) -> Result<(), Errno> {
        for path in &resolved.spellings {
            let used = Use::reading(path);
            let decision = self.judge(caller, used)?;
            let hides =
                |it: &Finding| matches!(it.reason, Reason::HiddenFile | Reason::OutsideWorkspace);
            self.settle(used, keep(decision, hides))?;
        }
        Ok(())
    }

    /// Reports a decision if it is a refusal, and gives the call's error.
    pub fn settle(&mut self, used: Use<'_>, decision: Decision) -> Result<(), Errno> {
        if decision.is_allowed() {
            return Ok(());
        }
        let path = used.path.to_string_lossy();
        if outside::is_refused_quietly(&path) && self.session.inside(&path).is_none() {
            return if self.engine.is_shadow() { Ok(()) } else { Err(Errno::ACCESS) };
        }
        let act = Act { operation: used.operation, path: &path, kind: used.kind };
        self.refusals.report(&self.session, Subject::File(act), decision)
    }

    pub fn judge(&self, caller: &Caller<'_>, used: Use<'_>) -> Result<Decision, Errno> {
        if self.temporaries.contains(used.path) {
            return Ok(Decision::default());
        }
        let path = used.path.to_string_lossy();
        let act = Act { operation: used.operation, path: &path, kind: used.kind };
        let decision = self.in_each_layer(caller, |session| {
            case::Case { permissions: self, session, caller, act, real: used.path }.decide()
        })?;
        // An approval of the home folder is none of the credentials in it.
        let store = self.places.store_of(&path).filter(|_| !decision.is_allowed());
        let names_store = |seen: &Finding| {
            store.is_none_or(|(_, place, _)| {
                seen.path.as_ref().is_some_and(|it| it.starts_with(place))
            })
        };
        Ok(keep(decision, |finding| {
            !self
                .approved
                .iter()
                .any(|seen| names_store(seen) && is_approved(finding, Some(act), seen))
        }))
    }

    fn check_program(&mut self, caller: &Caller<'_>, words: &[&str]) -> Result<(), Errno> {
        let decision = self.in_each_layer(caller, |session| session.program(words))?;
        let needs_approval = !decision.is_allowed();
        let decision =
            keep(decision, |it| !self.approved.iter().any(|seen| is_approved(it, None, seen)));
        let is_push = subcommand(words).is_some_and(|(name, _)| name == "push");
        self.programs.has_approved_push |= is_push && needs_approval && decision.is_allowed();
        self.refusals.report(&self.session, Subject::Program(words), decision)
    }

    fn in_each_layer(
        &self,
        caller: &Caller<'_>,
        decide: impl Fn(&Session<'a>) -> Decision,
    ) -> Result<Decision, Errno> {
        let mut decision = decide(&self.session);
        let mut number = self.layer_of(caller)?;
        while let Some(index) = number.checked_sub(1) {
            let layer = self.layers.get(index).ok_or(Errno::ACCESS)?;
            decision = decision.and(decide(&layer.session));
            number = layer.outer;
        }
        Ok(decision)
    }

    fn layer_of(&self, caller: &Caller<'_>) -> Result<usize, Errno> {
        if self.layers.is_empty() { Ok(0) } else { nested::layer_of(caller.thread) }
    }

    /// Holds the caller, and all that it starts, to the modes of a nested run as well.
    pub fn narrow(&mut self, caller: &Caller<'_>, narrowing: Narrowing) -> Result<(), Errno> {
        // The nested run expects its refusals to hold.
        if self.engine.is_shadow() {
            return Err(Errno::PERM);
        }
        let outer = self.layer_of(caller)?;
        let known =
            self.layers.iter().position(|it| it.outer == outer && *it.narrowing == narrowing);
        let index = match known {
            Some(index) => index,
            None => self.add_layer(narrowing, outer)?,
        };
        caller.confirm()?;
        nested::mark(caller.thread, index + 1)
    }

    fn add_layer(&mut self, narrowing: Narrowing, outer: usize) -> Result<usize, Errno> {
        if self.layers.len() == MAX_LAYERS {
            return Err(Errno::NOSPC);
        }
        let probe = self.engine.session(&narrowing.call(self.call)).map_err(|_| Errno::XDEV)?;
        let revision = probe.policy().revision();
        if probe.workspace().root().as_str() != narrowing.workspace
            || narrowing.revision.as_ref().is_some_and(|wanted| wanted != revision.as_str())
        {
            return Err(Errno::XDEV);
        }
        drop(probe);
        // A layer lasts as long as the supervisor.
        let narrowing = &*Box::leak(Box::new(narrowing));
        let session = self.engine.session(&narrowing.call(self.call)).map_err(|_| Errno::XDEV)?;
        self.layers.push(Layer { session, narrowing, outer });
        Ok(self.layers.len() - 1)
    }
}

/// The decision with only the findings that still stand.
fn keep(decision: Decision, stands: impl Fn(&Finding) -> bool) -> Decision {
    let mut kept = Decision::default();
    decision.into_findings().into_iter().filter(stands).for_each(|finding| kept.add(finding));
    kept
}
