//! Git's settings, many of which name a program to run.

use super::{Setup, refs, repository, setup::sets_up};
use crate::call::Access;
use crate::shell::Reach;
use crate::shell::programs::{Role, Run, opaque};
use crate::shell::text::{Text, outlines};

/// `git -c KEY=VALUE`.
pub(super) fn given_inline(run: &mut Run<'_, '_>) {
    for setting in run.values("-c") {
        let (key, value) = setting.split_once('=').unwrap_or((setting, "true".into()));
        if !is_harmless(&key, &value) {
            run.unclear(Reach::Anything, "has a setting that may run code");
        }
        note_upstream(run, &key, &value);
    }
}

/// The name and text of each `git -c alias.NAME=TEXT`.
pub(super) fn inline_aliases(run: &Run<'_, '_>) -> Vec<(String, Text)> {
    const MAX_ALIASES: usize = 16;
    let alias = |setting: &Text| {
        let (key, value) = setting.split_once('=')?;
        Some((key.known()?.to_ascii_lowercase().strip_prefix("alias.")?.to_owned(), value))
    };
    run.values("-c").iter().filter_map(alias).take(MAX_ALIASES).collect()
}

/// What a key of the form `branch.NAME.SETTING` sets.
fn branch_setting(key: &Text) -> Option<String> {
    let key = key.outline().to_ascii_lowercase();
    Some(key.strip_prefix("branch.")?.rsplit_once('.')?.1.to_owned())
}

/// `git pull` goes where this setting points.
fn note_upstream(run: &mut Run<'_, '_>, key: &Text, value: &Text) {
    if branch_setting(key).as_deref() == Some("merge") {
        refs::points_at(run, std::slice::from_ref(value));
    }
}

pub(super) fn configure(run: &mut Run<'_, '_>) {
    let operands = run.arguments.operands.clone();
    let words = outlines(&operands);
    if run.has("-e --edit") || words.first() == Some(&"edit") {
        return opaque(run);
    }
    let changes = run.has("--add --replace-all --unset --unset-all")
        || run.has("--remove-section --rename-section");
    let only_gets = run.has("-l --list --get --get-all --get-regexp --get-urlmatch")
        || matches!(*words, ["get" | "list", ..])
        || matches!(*words, [key] if key.contains('.'));
    let file = run.value("-f --file");
    if only_gets && !changes && run.arguments.unknown.is_empty() {
        return file.iter().for_each(|file| run.argument(Role::Read, file));
    }
    run.act();
    if let Some(file) = file {
        return run.file(Access::Write, &file);
    }
    let has_verb = matches!(words.first(), Some(&("set" | "unset")));
    let setting = operands.get(usize::from(has_verb)..).unwrap_or_default();
    if let [key, value] = setting {
        note_upstream(run, key, value);
    }
    let of_branch = setting.first().and_then(branch_setting);
    let is_upstream = matches!(of_branch.as_deref(), Some("remote" | "merge" | "rebase"));
    let is_safe = match setting {
        [key] => is_harmless(key, &Text::default()),
        [key, value] => is_harmless(key, value) && !run.has("--rename-section"),
        _ => false,
    };
    if !is_safe {
        let root = repository(run);
        run.shell.file(&root, Access::Write, &".git/config".into());
    } else if !is_upstream && !run.has("--global --system") {
        sets_up(run, Setup::Settings);
    }
}

/// Whether a setting can make git run no code, touch no file and force nothing.
fn is_harmless(key: &Text, value: &Text) -> bool {
    const PREFIXES: &str = "user. author. committer. color. advice. column. status. push. pull. \
        fetch. branch. grep. safe. gc. log.date log.decorate init.defaultbranch core.autocrlf \
        core.whitespace core.abbrev diff.renames diff.algorithm diff.context merge.conflictstyle \
        merge.ff protocol.version http.postbuffer";
    const NEVER: [&str; 5] = ["path", "worktree", "mirror", "bare", "dir"];
    let Some(key) = key.known().map(str::to_ascii_lowercase) else { return false };
    if PREFIXES.split(' ').any(|prefix| key.starts_with(prefix)) || key == "core.quotepath" {
        return true;
    }
    let is_viewer = key.contains("pager") || key.ends_with("editor");
    match value.known() {
        Some("true" | "false" | "never" | "always" | "0" | "1") => {
            !NEVER.iter().any(|ending| key.ends_with(ending))
        }
        Some("") => is_viewer || key == "credential.helper",
        Some("cat" | ":") => is_viewer,
        _ => false,
    }
}
