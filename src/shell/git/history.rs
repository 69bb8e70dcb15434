//! Git commands that move the work tree through history.

use super::restoring::{discard_changes, restore_paths};
use super::{
    ANY_REVISION, Discard, GitAction, Move, Saved, Setup, Source, Takes, emit, is_pattern, known,
    operands, or_any, printing, refs, rewrites_any, setup, unclear_edits,
};
use crate::shell::Reach;
use crate::shell::programs::{Role, Run, rewrites};
use crate::shell::text::{Gap, Text};

const UPSTREAM: &str = "@{upstream}";
const RESUMING: &str = "--continue --abort --skip --quit --edit-todo";

fn moves(run: &mut Run<'_, '_>, how: Move) {
    emit(run, GitAction::Moves(how));
}

fn revision(run: &mut Run<'_, '_>, word: &Text) -> String {
    if !word.is_known() {
        let does = "is given a revision that is only known once the command runs";
        unclear_edits(run, does, "Find the revision first, and write it out.");
    }
    if word == "-" { "@{-1}".to_owned() } else { or_any(word) }
}

pub(super) fn moves_by(run: &mut Run<'_, '_>, word: &Text, how: impl FnOnce(String) -> Move) {
    let revision = revision(run, word);
    moves(run, how(revision));
}

/// `:/text`, `main^{/te.*}` and `...main` are revisions, though they look like pathspecs.
fn is_path(word: &Text) -> bool {
    let text = word.outline();
    let may_be_revision =
        (text.starts_with(":/") && text != ":/") || text.contains("^{") || text.starts_with("...");
    !may_be_revision && (is_pattern(word) || text.starts_with(['.', '/']))
}

pub(super) fn checkout(run: &mut Run<'_, '_>) {
    let (words, paths) = operands(run);
    let source = |word: &Text| word.known().map(str::to_owned);
    let restores = run.has("-p23 --patch --ours --theirs --pathspec-from-file");
    let is_revision =
        run.arguments.before_dashes.is_some() || run.has("-bBdt --orphan --detach --track");
    match words.as_slice() {
        [] if restores || !paths.is_empty() => restore_paths(run, Some(Source::Index), &paths),
        [word] if !paths.is_empty() => {
            restore_paths(run, source(word).map(Source::Revision), &paths)
        }
        [first, ..] if is_path(first) && !is_revision => {
            restore_paths(run, Some(Source::Index), &words);
        }
        [first, rest @ ..] if restores || !rest.is_empty() => {
            restore_paths(run, source(first).map(Source::RevisionOrPath), rest);
            // An unquoted substitution may come to one word or to many.
            if !first.is_known() {
                moves(run, Move::To(ANY_REVISION.to_owned()));
            }
        }
        [word] if !is_revision => {
            // With a file, `--force` discards no more than that. A folder may share a branch's name.
            if !(word.outline().contains('.') && run.exists(word)) {
                discard_if_forced(run);
            }
            moves_by(run, word, if word.is_known() { Move::ToRevisionOrPath } else { Move::To });
        }
        _ => switch(run),
    }
}

pub(super) fn switch(run: &mut Run<'_, '_>) {
    discard_if_forced(run);
    let start = run.arguments.operands.first().cloned();
    if let Some(name) = run.value("-BC --force-create") {
        refs::overwrite_branch(run, &name, start.as_ref());
    }
    match start {
        Some(word) => moves_by(run, &word, Move::To),
        None if run.name == "git switch" && run.has("--orphan") => moves(run, Move::Away),
        None => moves(run, Move::Onward),
    }
}

/// Fetches a branch, which cannot be looked into before.
pub(super) fn check_out_remote(run: &mut Run<'_, '_>) {
    moves(run, Move::Onward);
}

fn discard_if_forced(run: &mut Run<'_, '_>) {
    if run.has("-f --force --discard-changes") {
        discard_changes(run, Source::Revision("HEAD".to_owned()), Vec::new());
    }
}

pub(super) fn merge(run: &mut Run<'_, '_>) {
    let words = run.arguments.operands.clone();
    if run.has(RESUMING) {
        return moves(run, Move::Onward);
    }
    if words.is_empty() {
        moves(run, Move::Merge(UPSTREAM.to_owned()));
    }
    for word in &words {
        moves_by(run, word, Move::Merge);
        if !run.has("--squash --no-commit") {
            Saved::Branch(word.outline()).note(run);
        }
    }
}

/// What has not been fetched yet cannot be looked into, but what has been can.
pub(super) fn pull(run: &mut Run<'_, '_>) {
    match known(&run.arguments.operands).as_deref() {
        Some([] | [_]) => moves(run, Move::Merge(UPSTREAM.to_owned())),
        Some([remote, branches @ ..]) => {
            for branch in branches {
                let name = branch.trim_start_matches('+').split(':').next().unwrap_or(branch);
                let is_local = remote.starts_with(['.', '/']);
                let name = if is_local { name.to_owned() } else { format!("{remote}/{name}") };
                moves(run, Move::Merge(name));
            }
        }
        None if run.arguments.operands.first().is_some_and(refs::is_local) => {
            moves(run, Move::Merge(ANY_REVISION.to_owned()));
        }
        None => moves(run, Move::Onward),
    }
}

pub(super) fn rebase(run: &mut Run<'_, '_>) {
    if run.has("-x --exec") {
        rewrites_any(run);
    }
    if run.has("--show-current-patch") {
        run.arguments.operands = vec!["REBASE_HEAD".into()];
        return printing::show(run);
    }
    let words = run.arguments.operands.clone();
    let mut words = words.iter();
    if run.has(RESUMING) {
        return moves(run, Move::Onward);
    }
    let upstream = if run.has("--root") { None } else { words.next() };
    let upstream = upstream.cloned().unwrap_or_else(|| UPSTREAM.into());
    let from = revision(run, &upstream);
    if let Some(branch) = words.next() {
        moves_by(run, branch, Move::To);
    }
    if let Some(onto) = run.value("--onto") {
        moves_by(run, &onto, |to| Move::Shift { from: from.clone(), to });
        moves_by(run, &onto, Move::Merge);
    }
    moves(run, Move::Merge(from));
}

pub(super) fn pick(run: &mut Run<'_, '_>) {
    let words = run.arguments.operands.clone();
    let commits: Vec<_> = words.iter().map(|word| revision(run, word)).collect();
    moves(run, if commits.is_empty() { Move::Onward } else { Move::Pick(commits) });
}

pub(super) fn stash(run: &mut Run<'_, '_>) {
    let paths =
        if run.name == "git stash save" { Vec::new() } else { run.arguments.operands.clone() };
    if run.name == "git stash" && operands(run).0.iter().any(|word| !word.is_known()) {
        run.unclear(Reach::Code, "has a subcommand that is only known once the command runs");
    }
    if run.has("-p --patch") {
        printing::uncommitted(run, &paths);
    }
    let takes = if run.has("-a --all") {
        Takes::Ignored
    } else if run.has("-u --include-untracked") {
        Takes::Untracked
    } else {
        Takes::Tracked
    };
    moves(run, Move::Stash { takes, paths: known(&paths).unwrap_or_default() });
    if paths.is_empty() && !run.has("-pS --patch --staged --pathspec-from-file") {
        Saved::Tracked.note(run);
        if takes != Takes::Tracked {
            Saved::Untracked.note(run);
        }
    }
}

/// The stash that an operand names.
fn stash_name(word: Option<&Text>) -> Text {
    match word {
        None => "stash@{0}".into(),
        Some(word) if word.outline().parse::<u32>().is_ok() => format!("stash@{{{word}}}").into(),
        Some(word) => word.clone(),
    }
}

pub(super) fn apply_stash(run: &mut Run<'_, '_>) {
    let stash = stash_name(run.arguments.operands.first());
    moves_by(run, &stash, Move::Apply);
    Saved::Stash(stash.outline()).note(run);
}

pub(super) fn pop_stash(run: &mut Run<'_, '_>) {
    let stash = stash_name(run.arguments.operands.first());
    moves_by(run, &stash, Move::Pop);
}

pub(super) fn branch_from_stash(run: &mut Run<'_, '_>) {
    let stash = stash_name(run.arguments.operands.get(1));
    moves_by(run, &stash, Move::To);
    moves_by(run, &stash, Move::Pop);
}

pub(super) fn drop_stash(run: &mut Run<'_, '_>) {
    let stash = stash_name(run.arguments.operands.first());
    match stash.known().filter(|_| run.name == "git stash drop") {
        Some(name) if Saved::Stash(name).holds(run) => {}
        Some(name) => emit(run, GitAction::Discards(Discard::Stash(name.to_owned()))),
        None => emit(run, GitAction::Discards(Discard::AllStashes)),
    }
    refs::update(run);
}

pub(super) fn add_worktree(run: &mut Run<'_, '_>) {
    let is_move = run.name == "git worktree move";
    let Some(path) = run.arguments.operands.get(usize::from(is_move)).cloned() else { return };
    match run.shell.settle(&run.folder.join(&path)).and(path.example()) {
        Some(path) => emit(run, GitAction::AddsWorktree(path)),
        None => run.argument(Role::Fill, &path),
    }
    if let Some(name) = run.value("-B") {
        let start = run.arguments.operands.get(1).cloned();
        refs::overwrite_branch(run, &name, start.as_ref());
    }
    if is_move || run.has("-B") {
        refs::update(run);
    }
}

pub(super) fn remove_worktree(run: &mut Run<'_, '_>) {
    for word in run.arguments.operands.clone() {
        match word.example() {
            Some(path) => {
                if run.has("-f --force") {
                    emit(run, GitAction::Discards(Discard::Worktree(path.clone())));
                }
                emit(run, GitAction::RemovesWorktree(path));
            }
            None if run.has("-f --force") => refs::loses_unknown(run, "a worktree"),
            // Git removes only a worktree of its own, and only a clean one.
            None => {}
        }
    }
}

pub(super) fn clone(run: &mut Run<'_, '_>) {
    let words = run.arguments.operands.clone();
    if words.len() < 2 {
        rewrites(run);
    }
    if let Some(folder) = setup::destination(run).filter(|_| !run.has("--bare --mirror")) {
        setup::sets_up(run, Setup::Repository(folder));
    }
    // A copy of a repository holds every file that it ever had.
    if let Some(source) = words.first() {
        let source = source.after(if source.outline().starts_with("file://") { 7 } else { 0 });
        if run.exists(&source) {
            run.folder = run.folder.join(&source);
            printing::anything(run);
        }
    }
}

pub(super) fn in_each_submodule(run: &mut Run<'_, '_>) {
    rewrites_any(run);
    run.folder = Gap::Any.into();
    let command = Text::joined(&run.arguments.operands, " ");
    run.argument(Role::Shell, &command);
}
