//! Reads a git command. `table` has each subcommand's options, and the other modules turn them
//! into effects.

mod effect;
mod history;
mod printing;
mod refs;
mod restoring;
mod settings;
mod setup;
mod table;

use std::hash::{DefaultHasher, Hash, Hasher};

use super::programs::{Role, Run};
use super::text::{Gap, Text, is_among};
use super::{Effect, Reach, Unclear};
use crate::call::Access;
use crate::text::Quoted;

pub use effect::{
    ANY_REVISION, Discard, GitAction, GitEffect, Move, Printed, PrintedKind, Setup, Source, Takes,
};
pub(super) use table::find;

/// Follows what comes after git's own options.
fn subcommand(run: &mut Run<'_, '_>) {
    settings::given_inline(run);
    if run.has("--git-dir --work-tree") {
        run.unclear(Reach::Anything, "is pointed at another repository or work tree");
        run.values("--git-dir").iter().for_each(|store| run.file(Access::List, store));
    }
    let mut words = run.arguments.operands.clone();
    if run.has("--literal-pathspecs") {
        // `:!name` then leaves nothing out.
        let magic = words.iter_mut().filter(|word| word.outline().starts_with(':'));
        magic.for_each(|word| *word = Gap::Inherited.into());
    }
    dispatch(run, &words, settings::inline_aliases(run));
}

fn dispatch(run: &mut Run<'_, '_>, words: &[Text], mut aliases: Vec<(String, Text)>) {
    let Some((first, rest)) = words.split_first() else { return };
    for length in [2, 1] {
        let Some((name, rest)) = words.split_at_checked(length) else { continue };
        let name = format!("git {}", Text::joined(name, " "));
        if let Some(program) = find(&name) {
            let state = run.moved();
            return run.shell.row(&name, program, rest, &state);
        }
    }
    run.act();
    if let Some(at) = aliases.iter().rposition(|it| it.0.eq_ignore_ascii_case(first.outline())) {
        let (_, value) = aliases.remove(at);
        if value.outline().starts_with('!') {
            run.folder = repository(run);
            let line = Text::joined(&[&[value.after(1)], rest].concat(), " ");
            return run.argument(Role::Shell, &line);
        }
        let expanded = value.split(&[' ', '\t', '\n', '"', '\'']).filter(|word| word != "");
        let words: Vec<_> = expanded.chain(rest.iter().cloned()).collect();
        return dispatch(run, &words, aliases);
    }
    if !first.is_known() {
        run.unclear(Reach::Code, "has a subcommand that is only known once the command runs");
    }
    // An alias or an extension.
    run.shell.unclear(Reach::Edits, &format!("git {first}"), "is not a known git command");
    if run.folder != *"" {
        run.argument(Role::Fill, &".".into());
    }
}

fn emit(run: &mut Run<'_, '_>, action: GitAction) {
    let folder = run.shell.settle(&run.folder);
    let uses_fetched = run.words.iter().any(|word| word.outline().contains("FETCH_HEAD"));
    let effect = GitEffect { command: run.name.to_owned(), folder, uses_fetched, action };
    if run.shell.spend(512) {
        run.shell.emit(Effect::Git(Box::new(effect)));
    }
}

/// Reports unclear edits where naming the files, the usual advice, is not possible.
fn unclear_edits(run: &mut Run<'_, '_>, does: &str, advice: &'static str) {
    let why = format!("{} {does}", Quoted(run.name));
    if run.shell.spend(512) {
        let unclear = Unclear { why, reach: Reach::Edits, text: String::new(), advice };
        run.shell.emit(Effect::Unclear(unclear));
    }
}

/// Git itself chooses which files change.
fn rewrites_any(run: &mut Run<'_, '_>) {
    let advice = "Ask a person to approve it, or leave it to a mode that may edit every file.";
    unclear_edits(run, "rewrites files that it does not name", advice);
    // The folder itself may be out of bounds.
    if let Some(folder) = run.folder.known().filter(|folder| !folder.is_empty()) {
        run.shell.emit(Effect::Fill(folder.to_owned()));
    }
}

fn or_any(revision: &Text) -> String {
    revision.known().unwrap_or(ANY_REVISION).to_owned()
}

/// The words, if every one is known.
fn known(words: &[Text]) -> Option<Vec<String>> {
    words.iter().map(|word| word.known().map(str::to_owned)).collect()
}

/// The operands before `--`, and those after it.
fn operands(run: &Run<'_, '_>) -> (Vec<Text>, Vec<Text>) {
    let mut before = run.arguments.operands.clone();
    let after = before.split_off(run.arguments.before_dashes.unwrap_or(before.len()));
    (before, after)
}

/// Whether git expands a pathspec by itself.
fn is_pattern(path: &Text) -> bool {
    path.outline().starts_with(':') || path.outline().contains(['*', '?', '[', '\\'])
}

fn is_dry(run: &Run<'_, '_>) -> bool {
    run.has_role(Role::Dry) && !run.has_role(Role::Wet)
}

fn repository(run: &mut Run<'_, '_>) -> Text {
    let root = run.folder.known().and_then(|folder| run.shell.host.repository(folder));
    root.map_or_else(|| run.folder.clone(), Text::from)
}

/// What a git command has made safe once it succeeds, so that a later one may discard it.
#[derive(Hash)]
enum Saved<'a> {
    /// Staged, that is, and so saved by the next commit.
    InIndex,
    /// A new commit is at `HEAD`.
    Commit,
    Tracked,
    Untracked,
    Stash(&'a str),
    Branch(&'a str),
}

impl Saved<'_> {
    fn mark(&self, run: &Run<'_, '_>) -> usize {
        let mut hasher = DefaultHasher::new();
        (self, &run.folder).hash(&mut hasher);
        hasher.finish() as usize
    }

    fn note(&self, run: &mut Run<'_, '_>) {
        if run.folder.is_known() && run.arguments.unknown.is_empty() {
            let mark = self.mark(run);
            run.shell.marks.push(mark);
        }
    }

    fn holds(&self, run: &Run<'_, '_>) -> bool {
        run.state.marks.contains(&self.mark(run))
    }
}

/// Whether a subcommand rewrites the work tree only by moving through history, which is no edit.
/// `checkout` does so unless it is given paths.
pub fn moves_through_history(subcommand: &str) -> bool {
    is_among(subcommand, "checkout switch pull merge rebase cherry-pick stash")
}
