//! The readers with a way of their own.

use std::rc::Rc;

use super::{Role, Run};
use crate::call::SearchFilter;
use crate::shell::Reach;
use crate::shell::run::{Extent, Input, Listed};
use crate::shell::text::{Gap, Text, is_among};

/// Without operands, it lists the current folder.
pub fn lists_here(run: &mut Run<'_, '_>) {
    if run.arguments.operands.is_empty() {
        run.argument(Role::Name, &".".into());
    }
}

/// A plain `ls` prints the name of all that is in the current folder.
pub fn ls(run: &mut Run<'_, '_>) {
    let is_plain = |word: &Text| match word.known().map(|word| word.strip_prefix('-')) {
        Some(Some(letters)) => letters.chars().all(|letter| "1Aa".contains(letter)),
        _ => word == "." || word == "./",
    };
    if !run.words.iter().all(is_plain) {
        return;
    }
    let mut filter = SearchFilter { globs: vec!["!*/".to_owned()], ..SearchFilter::default() };
    filter.globs.extend((!run.has("-Aa")).then(|| "!/.*".to_owned()));
    let parent = run.has("-a").then_some(("..", Extent::Part));
    let listing = [(".", Extent::Whole)].into_iter().chain(parent).map(|(path, extent)| {
        Some(Listed { search: run.search_of(&path.into(), filter.clone())?, extent })
    });
    run.shell.printed = listing.collect::<Option<_>>().map(Rc::new);
}

/// It prints some or all lines of its input, each whole.
pub fn passes_names_on(run: &mut Run<'_, '_>, passes_all: bool) {
    if let Input::Names(mut listing) = run.shell.input.clone() {
        for listed in Rc::make_mut(&mut listing) {
            if listed.extent == Extent::Whole && !passes_all {
                listed.extent = Extent::Part;
            }
        }
        run.shell.printed = Some(listing);
    }
}

/// `head`, `tail` and `sort`.
pub fn picks_lines(run: &mut Run<'_, '_>) {
    if run.arguments.operands.is_empty() && !run.has("-c --bytes") {
        passes_names_on(run, run.name.ends_with("sort"));
    }
}

/// `@FILE` stands for the arguments in that file, which an error then shows.
pub fn strings(run: &mut Run<'_, '_>) {
    for word in run.words.iter().filter(|word| word.outline().starts_with('@')) {
        run.argument(Role::Read, &word.after(1));
        run.unclear(Reach::Reads, "takes its arguments from a file");
    }
}

/// In `-Lo 1 FILE`, each letter takes a later argument.
pub fn tree(run: &mut Run<'_, '_>) {
    let is_odd = |word: &&Text| {
        let letters = word.outline().strip_prefix('-').filter(|rest| !rest.starts_with('-'));
        let after = letters.and_then(|letters| letters.split_once(['L', 'P', 'I', 'o']));
        after.is_some_and(|(_, after)| !after.chars().all(|c| c.is_ascii_digit()))
    };
    if let Some(word) = run.words.iter().find(is_odd) {
        run.unknown_argument(word);
    }
}

/// An operand other than a format sets the clock.
pub fn date(run: &mut Run<'_, '_>) {
    if !run.arguments.operands.iter().all(|operand| operand.outline().starts_with('+')) {
        run.act();
    }
}

pub fn fd(run: &mut Run<'_, '_>) {
    let own = run.arguments.before_dashes.filter(|_| run.has_role(Role::Rest));
    let command = run.arguments.operands.split_off(own.unwrap_or(run.arguments.operands.len()));
    let mut folders: Vec<_> = run.arguments.operands.iter().skip(1).cloned().collect();
    folders.extend(folders.is_empty().then(|| ".".into()));
    folders.iter().for_each(|folder| run.argument(Role::Name, folder));
    let skips = !run.has("-HIu --hidden --no-ignore");
    run.prints_names(
        &folders,
        &SearchFilter {
            skips_git_ignored: skips,
            skips_dot_files: skips,
            ..SearchFilter::default()
        },
    );
    if command.is_empty() {
        return;
    }
    // Placeholders such as `{.}` stand for a part of the path, and `;` ends the command.
    let has_parts =
        |word: &Text| word == ";" || ["{.", "{/"].iter().any(|part| word.outline().contains(part));
    if command.iter().any(has_parts) {
        super::opaque(run);
    }
    let has_placeholder = command.iter().any(|word| word.outline().contains("{}"));
    let file =
        run.shell.printed.take().map_or(Gap::Any.into(), |listing| run.shell.any_of(&listing));
    run.arguments.operands = command;
    run.command_for_each(&file, has_placeholder.then_some("{}"));
}

/// Without `-w` it prints the Go files that it finds, or with `-l` their names.
pub fn gofmt(run: &mut Run<'_, '_>) {
    let filter = SearchFilter { globs: vec!["*.go".to_owned()], ..SearchFilter::default() };
    for path in run.arguments.operands.clone() {
        if run.has("-w --w") {
            run.argument(Role::Rewrite, &path);
        } else if run.has("-l") && !run.has("-d") {
            run.argument(Role::Name, &path);
        } else {
            run.search(&path, filter.clone());
        }
    }
}

pub fn jq(run: &mut Run<'_, '_>) {
    if run.has("-f --from-file") {
        run.act();
        return run.operands(&[Role::Read]);
    }
    run.operands(&[
        Role::Text,
        if run.has("--args --jsonargs") { Role::Maybe } else { Role::Read },
    ]);
    // Only the start of a filter can load other files.
    let filter = run.arguments.operands.first().map(Text::outline).unwrap_or_default().trim_start();
    let has_directive = filter.contains("import") || filter.contains("include");
    if has_directive && filter.starts_with(['i', 'm', '#']) {
        run.unclear(Reach::Reads, "has a filter that loads other files");
    }
}

/// Either the program of that name in Go or the one in Python.
pub fn yq(run: &mut Run<'_, '_>) {
    let mut operands = run.arguments.operands.clone();
    if operands.first().is_some_and(|first| is_among(first.outline(), "e eval ea eval-all")) {
        operands.remove(0);
    }
    // The first operand is the expression, unless it is a file.
    let first_is_file =
        operands.first().is_some_and(|first| first != "." && first != ".." && run.exists(first));
    if let Some(expression) = operands.first() {
        let mut words =
            expression.outline().split(|c: char| !c.is_ascii_alphabetic() && c != '.' && c != '_');
        let loads = |word: &str| {
            let word = if word.starts_with("..") { word.trim_start_matches('.') } else { word };
            !word.starts_with('.')
                && ["load", "eval", "system", "import", "include"]
                    .iter()
                    .any(|name| word.contains(name))
        };
        if !first_is_file && (expression.has(Gap::Any) || words.any(loads)) {
            run.unclear(Reach::Code, "has an expression that may load other files");
        }
    }
    for file in operands.iter().skip(usize::from(!first_is_file)) {
        if run.has("-i --inplace --in-place") {
            run.update(file, &Text::default());
        } else {
            run.argument(Role::Read, file);
        }
    }
}
