//! Git commands that may print the content of files.

use super::{
    GitAction, Printed, PrintedKind, Saved, emit, is_pattern, known, operands, repository,
};
use crate::call::{Access, SearchFilter};
use crate::shell::programs::{Role, Run};
use crate::shell::text::{Gap, Text, outlines};

const PATCH: &str = "-puUcW --patch --unified --cc --dd --patch-with-stat --patch-with-raw --binary \
    --check --word-diff --word-diff-regex --color-words --function-context --diff-merges";
const SUMMARY: &str = "-s --no-patch --quiet --stat --numstat --shortstat --dirstat --summary \
    --compact-summary --raw --name-only --name-status";
/// These are passed on to git as they are, to learn which files it would print.
const CHOOSING: &str = "-0123456789nSGiEFPg --max-count --skip --since --until --after --before \
    --author --committer --grep --all-match --invert-grep --regexp-ignore-case --extended-regexp \
    --fixed-strings --perl-regexp --pickaxe-all --pickaxe-regex --diff-filter --all --branches \
    --tags --remotes --merges --no-merges --first-parent --follow --topo-order --date-order \
    --author-date-order --ancestry-path --full-history --simplify-by-decoration --no-walk \
    --walk-reflogs --reflog --cherry-pick --cherry --left-only --right-only --min-parents \
    --max-parents --find-object --cached --staged --merge-base --root --boundary";
/// With these, the files cannot be told from the operands and the options above.
const UNTRACEABLE: &str = "-C --not --exclude --glob --stdin --merge --find-copies \
    --find-copies-harder --full-diff";

fn tracked_files() -> SearchFilter {
    SearchFilter { skips_git_ignored: true, ..SearchFilter::default() }
}

/// For every command that only looks.
pub(super) fn look(run: &mut Run<'_, '_>) {
    run.argument(Role::Name, &".".into());
}

/// For those that take `--output`, which a computed argument could be.
pub(super) fn walk(run: &mut Run<'_, '_>) {
    look(run);
    let computed = run.arguments.unknown.iter().find(|word| word.starts_with(Gap::Any));
    if let Some(word) = computed.cloned() {
        run.unknown_argument(&word);
    }
}

pub(super) fn log(run: &mut Run<'_, '_>) {
    walk(run);
    let ranges = run.values("-L");
    for range in &ranges {
        let start = range.outline().rfind(':').map_or(0, |colon| colon + 1);
        run.file(Access::Read, &range.after(start));
    }
    if ranges.is_empty() && has_patch(run) {
        let mut options = Vec::from_iter(merge_option(run));
        if run.name.starts_with("git stash") {
            options.extend(["--walk-reflogs", "--first-parent", "refs/stash"].map(String::from));
        } else if run.name.starts_with("git reflog") {
            options.push("--walk-reflogs".to_owned());
        }
        prints(run, PrintedKind::Commits, options);
    }
}

pub(super) fn show(run: &mut Run<'_, '_>) {
    walk(run);
    let shows_head = matches!(*outlines(&run.arguments.operands), [] | ["HEAD"])
        && choosing_options(run).is_some_and(|options| options.is_empty())
        && run.arguments.unknown.is_empty();
    let has_content = has_patch(run) || !run.has(SUMMARY);
    if has_content && shows_head && Saved::Commit.holds(run) {
        // The new commit holds what is uncommitted now.
        uncommitted(run, &[]);
    } else if has_content {
        let merges = merge_option(run).unwrap_or_else(|| "--cc".to_owned());
        prints(run, PrintedKind::Commits, vec!["--no-walk".to_owned(), merges]);
    } else {
        // A summary of a file is the file.
        prints(run, PrintedKind::Objects, Vec::new());
    }
}

pub(super) fn diff(run: &mut Run<'_, '_>) {
    walk(run);
    if run.has(SUMMARY) && !has_patch(run) {
        return;
    }
    let paths = run.arguments.operands.clone();
    let may_be_outside = |path: &Text| {
        path.outline().starts_with('/') || path.outline().split('/').any(|name| name == "..")
    };
    // Git compares two paths directly if one of them is not in the repository.
    if run.has("--no-index") || (paths.len() == 2 && paths.iter().any(may_be_outside)) {
        paths.iter().for_each(|path| run.argument(Role::Search, path));
    }
    if !run.has("--no-index") {
        prints(run, PrintedKind::Difference, Vec::new());
    }
}

/// `diff-tree`, `diff-index` and `diff-files` print a patch only if they are asked to.
pub(super) fn plumbing_diff(run: &mut Run<'_, '_>) {
    walk(run);
    if !has_patch(run) {
        return;
    }
    if run.name == "git diff-tree" && operands(run).0.len() < 2 {
        prints(
            run,
            PrintedKind::Commits,
            vec!["--no-walk".into(), "--diff-merges=separate".into()],
        );
    } else {
        prints(run, PrintedKind::Difference, Vec::new());
    }
}

pub(super) fn stash(run: &mut Run<'_, '_>) {
    walk(run);
    if has_patch(run) || !run.has(SUMMARY) && !run.arguments.options.is_empty() {
        prints(run, PrintedKind::Stash, Vec::new());
    }
}

/// For commands that print the patches of ranges in a way of their own.
pub(super) fn patches(run: &mut Run<'_, '_>) {
    walk(run);
    let is_range = |word: &Text| word.outline().contains("..");
    if run.arguments.operands.iter().all(is_range) {
        prints(run, PrintedKind::Commits, Vec::new());
    } else {
        anything(run);
    }
}

pub(super) fn format_patch(run: &mut Run<'_, '_>) {
    // Without a count, one revision stands for all that came after it.
    if let [since] = run.arguments.operands.as_slice()
        && !since.outline().contains("..")
        && !run.has("-0123456789 --root")
    {
        run.arguments.operands = vec![since.clone().plus("..")];
    }
    walk(run);
    // Here `-n` only numbers the patches.
    run.arguments.options.retain(|option| option.name != "n");
    prints(run, PrintedKind::Commits, Vec::new());
    if !run.has("--stdout --output") {
        let folder = run.value("-o --output-directory").unwrap_or_else(|| ".".into());
        run.argument(Role::Fill, &folder);
    }
}

pub(super) fn object(run: &mut Run<'_, '_>) {
    look(run);
    if run.has("--batch --batch-command") {
        anything(run);
    } else if !run.has("-tse --batch-check") || !run.arguments.unknown.is_empty() {
        prints(run, PrintedKind::Objects, Vec::new());
    }
}

pub(super) fn blame(run: &mut Run<'_, '_>) {
    walk(run);
    let mut words = run.arguments.operands.clone();
    if let Some(file) = words.pop() {
        run.file(Access::Read, &file);
    }
    words.iter().for_each(|word| run.argument(Role::Maybe, word));
}

pub(super) fn grep(run: &mut Run<'_, '_>) {
    look(run);
    if !run.has("-ef") && !run.arguments.operands.is_empty() {
        run.arguments.operands.remove(0);
        run.arguments.before_dashes = run.arguments.before_dashes.map(|at| at.saturating_sub(1));
    }
    if !run.has("--no-index") {
        tracked(run);
    }
    if run.has("--no-index --untracked --recurse-submodules") {
        let skips_git_ignored = !run.has("--no-index --no-exclude-standard");
        let mut paths = run.arguments.operands.clone();
        if paths.is_empty() || !paths.iter().all(|path| run.exists(path)) {
            paths = vec![".".into()];
        }
        for path in &paths {
            run.search(path, SearchFilter { skips_git_ignored, ..SearchFilter::default() });
        }
    }
}

pub(super) fn tracked(run: &mut Run<'_, '_>) {
    prints(run, PrintedKind::Tracked, Vec::new());
}

pub(super) fn anything(run: &mut Run<'_, '_>) {
    emit(run, GitAction::Prints(Printed::default()));
}

/// For `--patch` and `--verbose` on commands that otherwise print no content.
pub(super) fn uncommitted(run: &mut Run<'_, '_>, paths: &[Text]) {
    for options in [Vec::new(), vec!["--cached".to_owned()]] {
        let paths = known(paths).unwrap_or_default();
        let printed =
            Printed { kind: PrintedKind::Difference, options, paths, ..Printed::default() };
        emit(run, GitAction::Prints(printed));
    }
}

pub(super) fn status(run: &mut Run<'_, '_>) {
    if run.has("-v --verbose") {
        uncommitted(run, &[]);
    }
}

pub(super) fn list_files(run: &mut Run<'_, '_>) {
    look(run);
    let mut filter =
        if run.has("-oi --others --ignored") { SearchFilter::default() } else { tracked_files() };
    if let [pattern] = *outlines(&run.arguments.operands)
        && pattern.starts_with("*.")
    {
        filter.globs.push(pattern.to_owned());
    }
    if !run.has("-stvfu --stage --unmerged --full-name --format --eol --debug") {
        run.prints_names(&[".".into()], &filter);
    }
}

/// An option that is not known may ask for one.
fn has_patch(run: &Run<'_, '_>) -> bool {
    run.has(PATCH) || !run.arguments.unknown.is_empty()
}

/// How merges are shown, spelled so that no setting can make git merge again.
fn merge_option(run: &Run<'_, '_>) -> Option<String> {
    if run.has("-m --dd --diff-merges") {
        Some("--diff-merges=separate".to_owned())
    } else if run.has("-c --cc") {
        Some("-c".to_owned())
    } else {
        run.has("--first-parent").then(|| "--diff-merges=first-parent".to_owned())
    }
}

/// Judges the files that are named, and leaves the others for the repository to tell.
fn prints(run: &mut Run<'_, '_>, kind: PrintedKind, mut options: Vec<String>) {
    let (given, paths) = operands(run);
    let mut revisions = Vec::new();
    for word in &given {
        match path_in_revision(word) {
            Some(path) => at_revision(run, kind, &path),
            None => revisions.push(word.clone()),
        }
    }
    if kind != PrintedKind::Objects {
        for word in revisions.iter().chain(&paths).filter(|word| word.is_known()) {
            run.argument(Role::Maybe, word);
        }
        for path in paths.iter().filter(|path| !is_pattern(path)) {
            run.file(Access::List, path);
        }
    }
    if revisions.is_empty() && (kind == PrintedKind::Objects || !given.is_empty()) {
        return;
    }
    let mut paths = known(&paths).unwrap_or_default();
    let is_traceable =
        run.arguments.unknown.is_empty() && (kind == PrintedKind::Tracked || !run.has(UNTRACEABLE));
    if !is_traceable && (run.has("--full-diff") || has_unlisted_option(run)) {
        paths.clear();
    }
    let chosen = match kind {
        PrintedKind::Difference | PrintedKind::Commits => choosing_options(run),
        _ => Some(Vec::new()),
    };
    let printed = match (known(&revisions), chosen) {
        (Some(operands), Some(chosen)) if is_traceable => {
            options.extend(chosen);
            Printed { kind, options, operands, paths }
        }
        _ => Printed { paths, ..Printed::default() },
    };
    emit(run, GitAction::Prints(printed));
}

fn has_unlisted_option(run: &Run<'_, '_>) -> bool {
    run.arguments.unknown.iter().any(|word| word.outline().starts_with('-'))
}

/// The path in `REVISION:PATH`.
fn path_in_revision(word: &Text) -> Option<Text> {
    let text = word.outline();
    if [":/", ":!", ":^", ":("].iter().any(|magic| text.starts_with(magic)) {
        return None;
    }
    // `main@{10:30}` and `:2:PATH` have a colon before the one that counts.
    let braces = text.find('{').filter(|open| text.find(':').is_some_and(|colon| *open < colon));
    let start = match (braces, text.as_bytes()) {
        (Some(_), _) => text.find('}')?,
        (None, [b':', b'0'..=b'3', b':', ..]) => 2,
        (None, _) => 0,
    };
    Some(word.after(start + text.get(start..)?.find(':')? + 1))
}

fn at_revision(run: &mut Run<'_, '_>, kind: PrintedKind, path: &Text) {
    let is_relative = path.outline().starts_with("./") || path.outline().starts_with("../");
    let folder = if is_relative { run.folder.clone() } else { repository(run) };
    run.shell.file(&folder, Access::Read, path);
    // These go on into a folder, where the others list its names.
    if matches!(kind, PrintedKind::Difference | PrintedKind::Tracked) {
        let magic = if is_relative { "" } else { ":/" };
        let paths = Vec::from_iter(path.known().map(|path| format!("{magic}{path}")));
        emit(run, GitAction::Prints(Printed { paths, ..Printed::default() }));
    }
}

fn choosing_options(run: &Run<'_, '_>) -> Option<Vec<String>> {
    let is_digit = |name: &str| name.starts_with(|c: char| c.is_ascii_digit());
    let mut chosen: Vec<String> = Vec::new();
    let mut previous = "";
    for option in &run.arguments.options {
        let name = option.name;
        let value = option.value.as_ref();
        match chosen.last_mut() {
            Some(count) if is_digit(name) && is_digit(previous) => count.push_str(name),
            _ if run.program.spellings(CHOOSING).all(|(listed, _)| listed != name) => {}
            _ => chosen.push(match value {
                None if name.starts_with("--") => name.to_owned(),
                None => format!("-{name}"),
                Some(value) if name.starts_with("--") => format!("{name}={}", value.known()?),
                // An empty value would make git take the next word for it.
                Some(value) => format!("-{name}{}", value.known().filter(|it| !it.is_empty())?),
            }),
        }
        previous = name;
    }
    Some(chosen)
}
