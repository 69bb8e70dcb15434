//! Git commands that overwrite or delete files in the work tree.

use super::{
    ANY_REVISION, Discard, GitAction, Move, Saved, Source, emit, history, is_dry, is_pattern,
    known, operands, or_any, printing, refs, rewrites_any,
};
use crate::shell::programs::{Role, Run, rewrites};
use crate::shell::text::Text;
use crate::shell::{Effect, TransferKind};

pub(super) fn discard_changes(run: &mut Run<'_, '_>, source: Source, paths: Vec<String>) {
    // With these, git keeps what is only in the work tree.
    let spares = run.name == "git reset" && !run.has("--hard");
    let is_saved = spares || Saved::Tracked.holds(run);
    emit(run, GitAction::Discards(Discard::Changes { source, paths, is_saved }));
}

/// `source` is absent if it is only known once the command runs.
pub(super) fn restore_paths(run: &mut Run<'_, '_>, source: Option<Source>, paths: &[Text]) {
    if run.has("-p --patch") {
        printing::uncommitted(run, paths);
    }
    // Which files a pattern or the whole tree comes to is for the repository to tell.
    let is_named = |path: &&Text| {
        !is_pattern(path) && !path.outline().split('/').all(|name| matches!(name, "" | "." | ".."))
    };
    let named: Vec<_> = paths.iter().filter(is_named).collect();
    named.iter().for_each(|path| run.argument(Role::Rewrite, path));
    let is_listed_elsewhere = run.has("--pathspec-from-file");
    if is_listed_elsewhere || (source.is_none() && named.len() < paths.len()) {
        rewrites(run);
    }
    if source.is_none() && (is_listed_elsewhere || named.len() < paths.len()) {
        emit(run, GitAction::Moves(Move::To(ANY_REVISION.to_owned())));
    }
    let source = source.unwrap_or_else(|| Source::Revision("HEAD".to_owned()));
    // A computed path may be any of them.
    discard_changes(run, source, known(paths).unwrap_or_default());
}

pub(super) fn restore(run: &mut Run<'_, '_>) {
    let paths = run.arguments.operands.clone();
    let source = match run.value("-s --source") {
        Some(revision) => revision.known().map(|name| Source::Revision(name.to_owned())),
        None if run.has("-S --staged") => Some(Source::Revision("HEAD".to_owned())),
        None => Some(Source::Index),
    };
    let is_negated = run.arguments.unknown.iter().any(|word| word.outline().starts_with("--no-"));
    if !is_dry(run) || is_negated {
        run.arguments.options.retain(|option| option.role != Role::Dry);
        restore_paths(run, source, &paths);
    } else if run.has("-p --patch") {
        printing::uncommitted(run, &paths);
    }
    if is_dry(run) {
        refs::points_at(run, &run.values("-s --source"));
    }
}

pub(super) fn reset(run: &mut Run<'_, '_>) {
    let (words, paths) = operands(run);
    if run.has("-p --patch") {
        printing::uncommitted(run, &paths);
    }
    if run.has("--hard --merge --keep") {
        let revision = known(&words).and_then(|words| words.into_iter().next());
        let computed = words.first().filter(|_| revision.is_none());
        let source = Source::Revision(revision.unwrap_or_else(|| "HEAD".to_owned()));
        discard_changes(run, source, Vec::new());
        computed.into_iter().for_each(|word| history::moves_by(run, word, Move::To));
    }
    refs::points_at(run, words.get(..1).unwrap_or_default());
}

/// `read-tree -u` and `checkout-index`.
pub(super) fn from_plumbing(run: &mut Run<'_, '_>) {
    let is_tree = run.name == "git read-tree";
    let words = run.arguments.operands.clone();
    if !is_tree || run.has("-u") {
        rewrites_any(run);
    }
    if let Some(prefix) = run.value("--prefix").filter(|_| !is_tree) {
        run.argument(Role::Fill, &prefix);
        run.arguments.operands.clear();
        printing::tracked(run);
    } else if is_tree && run.has("-u") && run.has("--reset") {
        let tree = known(&words).and_then(|mut trees| trees.pop());
        discard_changes(run, Source::Revision(tree.unwrap_or_else(|| "HEAD".into())), Vec::new());
    } else if !is_tree && run.has("-f --force") {
        restore_paths(run, Some(Source::Index), &words);
    }
    if is_tree && run.has("-u") {
        words.iter().for_each(|tree| emit(run, GitAction::Moves(Move::To(or_any(tree)))));
    }
    refs::points_at(run, if is_tree { &words } else { &[] });
}

pub(super) fn clean(run: &mut Run<'_, '_>) {
    if is_dry(run) && run.arguments.unknown.is_empty() {
        return printing::look(run);
    }
    run.act();
    let letters = ["-d", "-x", "-X"].into_iter().filter(|letter| run.has(letter));
    let mut arguments: Vec<_> = letters.map(str::to_owned).collect();
    // A second `--force` takes nested repositories too.
    arguments.extend(run.values("-f --force").iter().map(|_| "--force".to_owned()));
    let excluded = known(&run.values("-e --exclude")).unwrap_or_default();
    arguments.extend(excluded.iter().map(|pattern| format!("--exclude={pattern}")));
    arguments.push("--".to_owned());
    arguments.extend(known(&run.arguments.operands).unwrap_or_else(|| vec![":/".to_owned()]));
    let is_saved = Saved::Untracked.holds(run) && !run.has("-xX");
    emit(run, GitAction::Discards(Discard::Untracked { arguments, is_saved }));
}

pub(super) fn remove(run: &mut Run<'_, '_>) {
    if run.arguments.operands.iter().any(is_pattern) || run.has("--pathspec-from-file") {
        rewrites(run);
    }
    if !run.has("-n --dry-run") {
        refs::update(run);
    }
}

pub(super) fn move_files(run: &mut Run<'_, '_>) {
    run.transfer(TransferKind::Move);
    emit(run, GitAction::Stages);
}

pub(super) fn apply(run: &mut Run<'_, '_>) {
    if run.has("--cached --index") && !run.has("--check") {
        refs::update(run);
    }
    if !is_dry(run) {
        rewrites_any(run);
        run.values("--directory").iter().for_each(|folder| run.argument(Role::Fill, folder));
    }
}

pub(super) fn remove_submodule(run: &mut Run<'_, '_>) {
    if run.has("-f --force") {
        let what = "discard whatever is uncommitted in a submodule";
        run.shell.emit(Effect::LosesWork(what.to_owned()));
    }
    rewrites_any(run);
}

/// Without a subcommand, it shows the status.
pub(super) fn submodule(run: &mut Run<'_, '_>) {
    if !run.arguments.operands.is_empty() {
        run.act();
        rewrites_any(run);
    }
}

pub(super) fn rewrite_history(run: &mut Run<'_, '_>) {
    run.shell.emit(Effect::LosesWork("rewrite the repository's history".to_owned()));
}
