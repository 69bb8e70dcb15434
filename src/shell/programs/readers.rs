//! The readers with a way of their own.

use super::{Role, Run};
use crate::shell::Reach;
use crate::shell::run::Input;
use crate::shell::text::{Gap, Text, is_among};

/// Without operands, it lists the current folder.
pub fn lists_here(run: &mut Run<'_, '_>) {
    if run.arguments.operands.is_empty() {
        run.argument(Role::Name, &".".into());
    }
}

/// It prints some lines of its input, each whole.
pub fn passes_names_on(run: &mut Run<'_, '_>) {
    if let Input::Names(listing) = run.shell.input.clone() {
        run.shell.printed = Some(listing);
    }
}

/// `head`, `tail` and `sort`.
pub fn picks_lines(run: &mut Run<'_, '_>) {
    if run.arguments.operands.is_empty() && !run.has("-c --bytes") {
        passes_names_on(run);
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
    if !run.has_role(Role::Rest) {
        return run.operands(&[Role::Text, Role::Name]);
    }
    let command = run.arguments.operands.clone();
    // What it finds may be anywhere under the folders that it is given.
    let before = run.words.iter().take(run.words.len() - command.len());
    for folder in before.filter(|word| word.outline().starts_with(['/', '.'])) {
        if run.exists(folder) {
            run.argument(Role::Search, folder);
        }
    }
    if command.iter().any(|word| word == ";") {
        super::opaque(run);
    }
    let has_placeholder = command.iter().any(|word| word.outline().contains('{'));
    for word in &mut run.arguments.operands {
        for part in ["{/}", "{//}", "{.}", "{/.}"] {
            *word = word.replace(part, &"{}".into());
        }
    }
    run.command_for_each(&Gap::Any.into(), has_placeholder.then_some("{}"));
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
    if has_directive
        && !filter.starts_with(['.', '[', '{', '('])
        && filter.starts_with(['i', 'm', '#'])
    {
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
    let first_is_file = operands.first().is_some_and(|first| run.exists(first));
    if let Some(expression) = operands.first() {
        let mut words = expression.outline().split(|c: char| !c.is_ascii_alphabetic() && c != '.');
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
