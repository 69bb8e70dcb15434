//! A recorded call, ready to be judged again.

use std::borrow::Cow;

use crate::call::{Action, Call};
use crate::engine::{Engine, audit::Event, audit::Record};

pub struct Recorded<'a> {
    call: Call<'a>,
    cwd: Cow<'a, str>,
    pub actions: Cow<'a, [Action<'a>]>,
}

impl<'a> Recorded<'a> {
    /// `None` for a call that was not understood. One from another checkout, or from a worktree
    /// that is gone, is moved to the engine's first workspace.
    pub fn new(engine: &Engine, record: &'a Record<'_>) -> Option<Self> {
        let mut call = record.call();
        let actions: &[Action<'a>] = record.actions.as_deref()?;
        // `modegate run` records a file's path from the root, wherever it was started.
        if record.event == Some(Event::Run) && !matches!(actions, [Action::Run { .. }]) {
            call.cwd = "";
        }
        if engine.workspace(call.workspace).is_ok() {
            return Some(Self { call, cwd: call.cwd.into(), actions: actions.into() });
        }
        let here = engine.workspace("").ok()?;
        let moved = |path: &str| match crate::path::under(call.workspace, path) {
            Some(inside) => here.root().absolute(inside),
            None => path.into(),
        };
        Some(Self {
            call: Call { workspace: "", ..call },
            cwd: moved(call.cwd).into(),
            actions: actions.iter().map(|action| action.with_paths(moved)).collect(),
        })
    }

    pub fn call(&self) -> Call<'_> {
        Call { cwd: &self.cwd, ..self.call }
    }
}
