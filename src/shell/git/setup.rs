//! Git commands that make a repository or a submodule.

use super::{GitAction, Setup, emit, known, refs, rewrites_any};
use crate::path::last_name;
use crate::shell::programs::Run;
use crate::shell::text::Text;

pub(super) fn sets_up(run: &mut Run<'_, '_>, setup: Setup) {
    emit(run, GitAction::SetsUp(setup));
}

pub(super) fn init(run: &mut Run<'_, '_>) {
    let folder = run.arguments.operands.first().map_or(Some(".".to_owned()), Text::example);
    if let Some(folder) = folder.filter(|_| !run.has("--bare")) {
        sets_up(run, Setup::Repository(folder));
    }
}

/// The folder that `git clone` or `git submodule add` makes.
pub(super) fn destination(run: &Run<'_, '_>) -> Option<String> {
    match run.arguments.operands.as_slice() {
        [source] => {
            let source = source.known()?.trim_end_matches('/').trim_end_matches(".git");
            last_name(source.trim_end_matches('/')).rsplit(':').next().map(str::to_owned)
        }
        words => words.get(1)?.example(),
    }
}

pub(super) fn add_submodule(run: &mut Run<'_, '_>) {
    if let Some(folder) = destination(run) {
        sets_up(run, Setup::NewSubmodule(folder));
    }
    refs::update(run);
    rewrites_any(run);
}

pub(super) fn init_submodules(run: &mut Run<'_, '_>) {
    if run.name == "git submodule init" || run.has("--init") {
        let paths = known(&run.arguments.operands).unwrap_or_default();
        sets_up(run, Setup::Submodules(paths));
    }
}
