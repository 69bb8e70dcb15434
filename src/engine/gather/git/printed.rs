//! The files whose content git would print.

use super::{Earlier, Step, arguments};
use crate::call::{Access, SearchFilter};
use crate::config::Group;
use crate::decision::Reason;
use crate::engine::gather::Gather;
use crate::path::Place;
use crate::policy::{Fact, GitFact, MAX_NAMED, Purpose};
use crate::repository::{Git, Result, Untracked};
use crate::shell::git::{Printed, PrintedKind};

/// Paths from the checkout's root.
#[derive(Default)]
struct Files {
    sure: Vec<String>,
    /// Printed or not, depending on what cannot be told yet.
    possible: Vec<String>,
    /// Printed if the command changes them first.
    if_changed: Vec<String>,
}

impl Gather<'_> {
    pub(super) fn could_print_unreadable(&self) -> bool {
        self.judge.may_be_unreadable_below("")
    }

    pub(super) fn printed(&mut self, step: &mut Step<'_>, printed: &Printed) {
        let is_foreign = matches!(self.layout.place(&step.folder), Place::Outside(_))
            && !self.is_own_repository(step);
        if (is_foreign || !self.judge.grants(Group::Read)) && self.has_content(step, printed) {
            self.tell(Fact::Uses(Group::Read));
            if is_foreign {
                self.touched(step.command, Access::List, Purpose::Aside, &step.folder);
            }
        }
        if step.checkout.is_none() && !step.is_fresh {
            return self.printed_without_repository(step, printed);
        }
        if !self.could_print_unreadable() {
            return;
        }
        let Some(files) = self.ask(step, Reason::HiddenFile, |git, step| files(git, step, printed))
        else {
            return;
        };
        let sure = self.unreadable(step, files.sure.iter());
        if !sure.is_empty() {
            return self.tell_git(step.name, GitFact::Prints(&sure));
        }
        let disk = step.command.disk;
        let changed = files.if_changed.iter().filter(|path| {
            let file = step.file(path);
            !self.is_readable_by_git(step, path)
                && (disk.writes_code(&file.real) || disk.may_be_gone(&file.real))
        });
        let possible = self.unreadable(step, files.possible.iter().chain(changed));
        if !possible.is_empty() {
            self.tell_git(step.name, GitFact::MayPrint(&possible));
        }
    }

    /// Of the objects that a command can name, only a file has any.
    fn has_content(&mut self, step: &mut Step<'_>, printed: &Printed) -> bool {
        let names_file = |git: &Git, _: &Step<'_>| has_unnamed_content(git, printed);
        printed.kind != PrintedKind::Objects
            || self.ask(step, Reason::HiddenFile, names_file) == Some(true)
    }

    /// There, `git diff` compares any two paths. Or the command makes a repository of what is there.
    fn printed_without_repository(&mut self, step: &Step<'_>, printed: &Printed) {
        let Earlier { staged, committed, .. } = step.sequence.earlier;
        let named = printed.operands.iter().chain(&printed.paths).map(|path| step.path(path));
        let mut roots: Vec<_> = named.filter(|path| step.command.disk.exists(path)).collect();
        let compares = printed.kind == PrintedKind::Difference && roots.len() == 2;
        if !(compares || staged || committed || printed.kind == PrintedKind::Tracked) {
            return;
        }
        if roots.is_empty() {
            roots.push(step.folder.to_string());
        }
        let filter = SearchFilter { skips_git_ignored: !compares, ..SearchFilter::default() };
        for root in roots {
            self.search(Purpose::Searched, &step.folder, &root, &filter);
        }
    }

    /// A few more than a message names.
    fn unreadable<'p>(
        &self,
        step: &Step<'_>,
        paths: impl Iterator<Item = &'p String>,
    ) -> Vec<String> {
        let mut names = Vec::new();
        self.budget.untimed(|| {
            for path in paths.filter(|path| !self.is_readable_by_git(step, path)) {
                let name = self.layout.place(&step.file(path).real).name().to_owned();
                if !names.contains(&name) {
                    names.push(name);
                }
                if names.len() > MAX_NAMED {
                    break;
                }
            }
        });
        names
    }

    /// The rest of a repository that holds the workspace is part of every commit's patch.
    fn is_readable_by_git(&self, step: &Step<'_>, path: &str) -> bool {
        let file = step.file(path);
        let is_outside = matches!(self.layout.place(&file.real), Place::Outside(_));
        (is_outside && !self.judge.limits(Group::Read))
            || self.permits(Access::Read, Purpose::Searched, &file)
    }
}

fn files(git: &Git, step: &Step<'_>, printed: &Printed) -> Result<Files> {
    let Printed { kind, options, operands, paths } = printed;
    let earlier = step.sequence.earlier;
    let names_relative_revision = operands.iter().any(|word| word.contains(['~', '^', '@']));
    let is_out_of_date = earlier.moved
        || step.is_fresh
        || (earlier.committed && names_relative_revision)
        || (earlier.stashed && operands.iter().any(|word| word.contains("stash")));
    let mut files = Files::default();
    let is_unnamed = *kind == PrintedKind::Anything || has_unnamed_content(git, printed)?;
    if *kind == PrintedKind::Objects && !is_unnamed {
        return Ok(files);
    }
    let within = &pathspecs(git, step, printed)?;
    let everywhere = [":/".to_owned()];
    let tracked = || git.tracked_files(None, if within.is_empty() { &everywhere } else { within });
    if is_unnamed || is_out_of_date {
        let all = ["--all", "--reflog", "--full-history", "--diff-merges=first-parent", "--root"];
        files.possible = git.files_in_log(&arguments(&all, within))?;
        files.possible.extend(tracked()?);
    } else {
        let mut given = [options.as_slice(), operands].concat();
        if !paths.is_empty() {
            given.extend(arguments(&[], paths));
        }
        files.sure = match kind {
            PrintedKind::Difference => git.files_in_diff(&given)?,
            PrintedKind::Commits => git.files_in_log(&given)?,
            PrintedKind::Tracked => searched(git, printed)?,
            PrintedKind::Stash => git.files_in_stash(&stash(operands))?,
            PrintedKind::Objects | PrintedKind::Anything => Vec::new(),
        };
        let names_remote = |word: &String| word.contains(['/', '@']) || word.contains("FETCH_HEAD");
        let shows_remotes = options.iter().any(|it| it == "--all" || it.starts_with("--remotes"));
        if earlier.fetched && (shows_remotes || operands.iter().any(names_remote)) {
            files.possible = tracked()?;
        } else if step.command.writes && (*kind == PrintedKind::Difference || earlier.committed) {
            files.if_changed = tracked()?;
        }
    }
    if earlier.staged || earlier.committed || earlier.stashed {
        let takes_new_files = earlier.staged || (earlier.stashed && *kind == PrintedKind::Stash);
        let untracked = if takes_new_files { Untracked::Listed } else { Untracked::Skipped };
        files.possible.extend(git.status(untracked, within)?.into_iter().map(|entry| entry.path));
    }
    Ok(files)
}

/// Without `--`, git takes the operands for paths from the first that is one.
fn pathspecs(git: &Git, step: &Step<'_>, printed: &Printed) -> Result<Vec<String>> {
    let is_there = |word: &String| step.folder.as_path().join(word).exists();
    let mut rest = printed.operands.iter().skip_while(|word| !is_there(word)).peekable();
    match rest.peek() {
        Some(first) if printed.paths.is_empty() && git.commit(first)?.is_none() => {
            Ok(rest.cloned().collect())
        }
        _ => Ok(printed.paths.clone()),
    }
}

/// Whether an operand is the id of a file or folder, which does not say where that is from.
fn has_unnamed_content(git: &Git, printed: &Printed) -> Result<bool> {
    let ends = printed.operands.iter().flat_map(|word| word.split(".."));
    let names: Vec<_> = ends.map(|end| end.trim_start_matches(['.', '^'])).collect();
    if names.is_empty() {
        return Ok(false);
    }
    let goes_into_folders = matches!(printed.kind, PrintedKind::Difference | PrintedKind::Tracked);
    let is_unnamed = |found: &str| found == "blob" || (found == "tree" && goes_into_folders);
    Ok(git.object_types(&names)?.iter().flatten().any(|found| is_unnamed(found)))
}

/// The operands are revisions, and then paths.
fn searched(git: &Git, printed: &Printed) -> Result<Vec<String>> {
    let mut revisions = Vec::new();
    let mut paths = printed.paths.clone();
    for word in &printed.operands {
        match git.commit(word)? {
            Some(commit) => revisions.push(commit),
            None => paths.push(word.clone()),
        }
    }
    let mut files = git.tracked_files(None, &paths)?;
    for revision in &revisions {
        files.extend(git.tracked_files(Some(revision), &paths)?);
    }
    Ok(files)
}

fn stash(operands: &[String]) -> String {
    match operands.first() {
        Some(name) if name.parse::<u32>().is_err() => name.clone(),
        number => format!("stash@{{{}}}", number.map_or("0", String::as_str)),
    }
}
