//! Git's settings, many of which name a program to run.

use super::repository;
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
    let is_safe = match operands.get(usize::from(has_verb)..) {
        Some([key]) => is_harmless(key, &Text::default()),
        Some([key, value]) => is_harmless(key, value) && !run.has("--rename-section"),
        _ => false,
    };
    if !is_safe {
        let root = repository(run);
        run.shell.file(&root, Access::Write, &".git/config".into());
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
