//! Git commands that change refs or the index, and leave the work tree alone.

use super::{
    ANY_REVISION, Discard, GitAction, Saved, Setup, emit, is_dry, is_pattern, or_any, printing,
    setup::sets_up,
};
use crate::shell::Effect;
use crate::shell::programs::{Role, Run};
use crate::shell::text::{Text, is_among, outlines};
use crate::text::Quoted;

const LISTING: &str = "-l --list --contains --no-contains --merged --no-merged --points-at";

pub(super) fn update(run: &mut Run<'_, '_>) {
    points_at(run, &[]);
}

pub(super) fn points_at(run: &mut Run<'_, '_>, revisions: &[Text]) {
    emit(run, GitAction::Updates(revisions.iter().map(or_any).collect()));
}

/// Points a branch at a revision, or else at `HEAD`, whatever it held before.
pub(super) fn overwrite_branch(run: &mut Run<'_, '_>, name: &Text, to: Option<&Text>) {
    // A name with a date or a process id in it is a new one.
    match name.example() {
        Some(branch) if Saved::Branch(&branch).holds(run) => {}
        Some(branch) => {
            let to = to.map_or_else(|| "HEAD".to_owned(), or_any);
            emit(run, GitAction::Discards(Discard::Tip { branch, to }));
        }
        None => loses_unknown(run, "the commits of a branch"),
    }
}

pub(super) fn loses_unknown(run: &mut Run<'_, '_>, what: &str) {
    let what = format!("delete {what} whose name is only known once the command runs");
    run.shell.emit(Effect::LosesWork(what));
}

pub(super) fn add(run: &mut Run<'_, '_>) {
    let paths = run.arguments.operands.clone();
    if run.has("-pie --patch --interactive --edit") {
        printing::uncommitted(run, &paths);
    }
    if is_dry(run) {
        return;
    }
    // Ignored files are where secrets are kept, and a diff would show them from now on.
    let is_forced = run.has("-f --force");
    if is_forced && (paths.is_empty() || paths.iter().any(is_pattern)) {
        run.argument(Role::Search, &".".into());
    }
    for path in &paths {
        if run.exists(path) {
            run.argument(if is_forced { Role::Search } else { Role::Count }, path);
        }
    }
    emit(run, GitAction::Stages);
    if paths.is_empty() && run.has("-A --all") && !run.has("-N --intent-to-add") {
        Saved::InIndex.note(run);
    }
}

pub(super) fn commit(run: &mut Run<'_, '_>) {
    if run.has("-pv --patch --verbose --interactive") {
        printing::uncommitted(run, &[]);
    }
    if is_dry(run) {
        return;
    }
    emit(run, GitAction::Commits);
    if !run.has("--amend") {
        Saved::Commit.note(run);
    }
    if run.arguments.operands.is_empty() && !run.has("-po --patch --only --interactive") {
        if Saved::InIndex.holds(run) {
            Saved::Untracked.note(run);
        }
        if Saved::InIndex.holds(run) || run.has("-a --all") {
            Saved::Tracked.note(run);
        }
    }
}

/// Whether `git branch` or `git tag` does no more than list.
fn only_lists(run: &Run<'_, '_>) -> bool {
    let has_no_new_name = run.arguments.operands.is_empty() || run.has(LISTING);
    has_no_new_name && run.arguments.unknown.is_empty() && !run.has_role(Role::Wet)
}

pub(super) fn branch(run: &mut Run<'_, '_>) {
    if only_lists(run) {
        return;
    }
    run.act();
    let names = run.arguments.operands.clone();
    let is_forced = run.has("-DMCf --force");
    if run.has("-dD --delete") {
        // Without force, git itself refuses to delete what is not merged.
        if is_forced && !run.has("-r --remotes") {
            names.iter().for_each(|name| delete_branch(run, name));
        }
        return update(run);
    }
    let is_renamed = run.has("-mMcC --move --copy");
    if is_forced && is_renamed {
        names.last().into_iter().for_each(|name| delete_branch(run, name));
    }
    if let Some(upstream) = run.value("-u --set-upstream-to") {
        return points_at(run, &[upstream]);
    }
    if let Some(name) = names.first().filter(|_| is_forced && !is_renamed) {
        overwrite_branch(run, name, names.get(1));
    }
    let start = if is_renamed { names.split_last() } else { names.split_first() };
    points_at(run, start.map_or(&[], |(_, start)| start));
}

fn delete_branch(run: &mut Run<'_, '_>, name: &Text) {
    match name.known() {
        Some(name) if Saved::Branch(name).holds(run) => {}
        Some(name) => emit(run, GitAction::Discards(Discard::Branch(name.to_owned()))),
        None => loses_unknown(run, "a branch"),
    }
}

pub(super) fn tag(run: &mut Run<'_, '_>) {
    if !only_lists(run) {
        run.act();
        let words = run.arguments.operands.clone();
        points_at(run, words.get(1..).unwrap_or_default());
    }
}

/// `update-ref` and `symbolic-ref`.
pub(super) fn set_ref(run: &mut Run<'_, '_>) {
    let words = run.arguments.operands.clone();
    let deletes = run.has("-d --delete");
    if run.name == "git symbolic-ref" && words.len() == 1 && !deletes {
        return;
    }
    run.act();
    match words.first().filter(|_| deletes) {
        Some(name) if name == "refs/stash" => emit(run, GitAction::Discards(Discard::AllStashes)),
        Some(name) if name.outline().starts_with("refs/heads/") => {
            delete_branch(run, &name.after("refs/heads/".len()));
        }
        Some(name) if !name.is_known() => loses_unknown(run, "a branch"),
        _ => {}
    }
    if let [name, to, ..] = words.as_slice()
        && !deletes
        && name.outline().starts_with("refs/heads/")
    {
        overwrite_branch(run, &name.after("refs/heads/".len()), Some(to));
    }
    points_at(run, words.get(1..).unwrap_or_default());
}

pub(super) fn expire_reflog(run: &mut Run<'_, '_>) {
    if is_dry(run) {
        return;
    }
    emit(run, GitAction::Discards(Discard::Reflogs));
    if run.has("--all") || outlines(&run.arguments.operands).iter().any(|it| it.contains("stash")) {
        emit(run, GitAction::Discards(Discard::AllStashes));
    }
    update(run);
}

/// Without a subcommand, `git remote` and `git notes` only list.
pub(super) fn bare_listing(run: &mut Run<'_, '_>) {
    let Some(verb) = run.arguments.operands.first().cloned() else { return };
    run.act();
    if run.name == "git notes" {
        update(run);
    } else if is_among(verb.outline(), "add remove rm rename set-url set-branches") {
        sets_up(run, Setup::Settings);
    }
}

/// Asking a remote of the repository's own only looks. An address could be sent anything.
pub(super) fn list_remote(run: &mut Run<'_, '_>) {
    let is_address = |word: &Text| !word.is_known() || word.outline().contains([':', '/']);
    if run.has("--upload-pack --exec") || run.arguments.operands.first().is_some_and(is_address) {
        run.act();
    }
}

pub(super) fn fetch(run: &mut Run<'_, '_>) {
    let words = run.arguments.operands.clone();
    let mut fetched = Vec::new();
    if let [remote, refspecs @ ..] = words.as_slice() {
        for refspec in refspecs {
            fetched.push(receive(run, remote, refspec));
        }
    }
    emit(run, GitAction::Fetches(fetched));
}

/// Whether a remote may be this very repository.
pub(super) fn is_local(remote: &Text) -> bool {
    remote.outline().starts_with(['.', '/']) || remote.outline().starts_with("file:")
}

/// Follows a refspec whose destination is here, and gives what its source is called here.
fn receive(run: &mut Run<'_, '_>, remote: &Text, refspec: &Text) -> String {
    let has_plus = refspec.outline().starts_with('+');
    let refspec = refspec.after(usize::from(has_plus));
    let (source, destination) = refspec.split_once(':').unwrap_or((refspec, Text::default()));
    let source = match source.known().filter(|name| !name.contains('*')) {
        Some(name) if is_local(remote) => name.to_owned(),
        None if is_local(remote) => ANY_REVISION.to_owned(),
        _ => format!("{remote}/{}", source.outline().trim_start_matches("refs/heads/")),
    };
    let only_tracks = destination.outline().starts_with("refs/remotes/") && !is_local(remote);
    if destination != *"" && !only_tracks {
        let to = Text::from(source.as_str());
        let prefix =
            if destination.outline().starts_with("refs/heads/") { "refs/heads/" } else { "" };
        if has_plus || run.has("-f --force") {
            overwrite_branch(run, &destination.after(prefix.len()), Some(&to));
        }
        points_at(run, &[to]);
    }
    source
}

pub(super) fn push(run: &mut Run<'_, '_>) {
    if is_dry(run) {
        return;
    }
    let words = run.arguments.operands.clone();
    let (remote, refspecs) = words.split_first().unzip();
    let refspecs = refspecs.unwrap_or_default();
    // `--force` and `+` override a lease.
    let is_forced = run.has("-f --force --mirror")
        || refspecs.iter().any(|refspec| refspec.outline().starts_with('+'));
    if is_forced {
        let target = match Text::joined(&words, " ").outline() {
            "" => "the remote branch".to_owned(),
            target => Quoted(target).to_string(),
        };
        emit(run, GitAction::ForcesPush(target));
    } else if run.has("--prune") {
        loses_unknown(run, "each remote branch");
    }
    for refspec in refspecs {
        if let Some(remote) = remote.filter(|remote| *remote == ".") {
            receive(run, remote, refspec);
        }
        let deletes = run.has("-d --delete") || refspec.outline().starts_with(':');
        match (remote.and_then(Text::known), refspec.known()) {
            _ if !deletes || refspec == ":" => {}
            (Some(remote), Some(name)) => {
                let name = name.trim_start_matches(':').trim_start_matches("refs/heads/");
                let branch = Discard::RemoteBranch { remote: remote.into(), name: name.into() };
                emit(run, GitAction::Discards(branch));
            }
            _ => loses_unknown(run, "a remote branch"),
        }
    }
    emit(run, GitAction::Pushes);
}
