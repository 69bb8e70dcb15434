//! Git's ways to name a file or a setting.

mod table;

use super::programs::{Program, Role, Run, Switch, rewrites};
use super::text::{Gap, Text, is_among, outlines};
use super::{Effect, Reach, TransferKind, glob};
use crate::call::{Access, SearchFilter};

const GIT: Program = Program {
    switches: &[Switch::Plain, Switch::Literal],
    operands: &[],
    options: "",
    roles: &[],
    functions: &[run],
};

/// The row for `git` and its subcommands.
pub(super) fn find(name: &str) -> Option<&'static Program> {
    if name == "git" { Some(&GIT) } else { table::find(name) }
}

fn run(run: &mut Run<'_, '_>) {
    for pair in run.words.windows(2) {
        if let [option, setting] = pair
            && option == "-c"
            && let Some((key, value)) = setting.outline().split_once('=')
            && !is_harmless(key, value)
        {
            run.unclear(Reach::Anything, "has a setting that may run code");
        }
    }
    if let Some(program) = table::find("git") {
        run.shell.row("git", program, run.words, run.state);
    }
}

/// Whether a setting can make Git run no code and touch no file.
fn is_harmless(key: &str, value: &str) -> bool {
    const PREFIXES: &str = "user. color. advice. log. status. push. pull. fetch. branch. grep. safe. init.defaultbranch \
        commit.gpgsign tag.gpgsign core.quotepath core.autocrlf core.filemode core.whitespace core.abbrev diff.renames \
        diff.algorithm diff.noprefix diff.context merge.conflictstyle rebase.auto";
    let key = key.to_ascii_lowercase();
    PREFIXES.split(' ').any(|prefix| key.starts_with(prefix))
        || matches!(value, "true" | "false" | "never" | "always" | "0" | "1")
            && !key.ends_with("path")
        || (matches!(value, "" | "cat") && (key.contains("pager") || key.ends_with("editor")))
}

fn repository(run: &mut Run<'_, '_>) -> Text {
    let root = run.folder.known().and_then(|folder| run.shell.host.repository(folder));
    root.map_or_else(|| run.folder.clone(), Text::from)
}

fn output(run: &mut Run<'_, '_>) {
    for (index, word) in run.words.iter().enumerate() {
        let attached = word.split_once('=').map(|(_, file)| file);
        if word.outline().starts_with("--output")
            && let Some(file) = attached.as_ref().or(run.words.get(index + 1))
        {
            run.argument(Role::Write, file);
        } else if word.starts_with(Gap::Any) {
            run.unknown_argument(word);
        } else if word == "--ext-diff" {
            run.act();
        }
    }
}

fn references(run: &mut Run<'_, '_>) {
    if !run.arguments.operands.is_empty()
        && !run.has("-l --list --contains --merged --no-merged --points-at")
    {
        run.act();
    }
}

fn tracked_files() -> SearchFilter {
    SearchFilter { skips_git_ignored: true, ..SearchFilter::default() }
}

fn list_files(run: &mut Run<'_, '_>) {
    run.argument(Role::Name, &".".into());
    let mut filter =
        if run.has("-oi --others --ignored") { SearchFilter::default() } else { tracked_files() };
    if let [pattern] = *outlines(&run.arguments.operands)
        && pattern.starts_with("*.")
    {
        filter.globs.push(pattern.to_owned());
    }
    if !run.has("-stv --stage --full-name --format --eol") {
        run.prints_names(&[".".into()], &filter);
    }
}

fn history(run: &mut Run<'_, '_>) {
    const TAKES_VALUE: &str =
        "-n -S -G -L --grep --author --committer --since --until --after --before --date";
    output(run);
    run.shell.emit(Effect::History);
    run.argument(Role::Name, &".".into());
    let mut is_path = false;
    let mut words = run.words.iter();
    while let Some(word) = words.next() {
        let text = word.outline();
        match text {
            "--" => is_path = true,
            _ if is_among(text, TAKES_VALUE) => drop(words.next()),
            _ if text.starts_with('-') || text.starts_with(":!") || text.starts_with(":(") => {}
            _ if run.words.iter().any(|word| word == "--no-index") => {
                run.argument(Role::Search, word)
            }
            _ if glob::is_pattern(text) => searched(run, word),
            _ if is_path => run.file(Access::List, word),
            _ => tracked(run, word),
        }
    }
}

fn tracked(run: &mut Run<'_, '_>, word: &Text) {
    let text = word.outline();
    match text.rsplit('}').next().and_then(|rest| rest.rsplit_once(':')) {
        Some((_, path)) if !text.starts_with(":/") => {
            let folder = if path.starts_with("./") || path.starts_with("../") {
                run.folder.clone()
            } else {
                repository(run)
            };
            run.shell.file(&folder, Access::Read, &word.after(text.len() - path.len()));
        }
        _ => run.argument(Role::Maybe, word),
    }
}

fn searched(run: &mut Run<'_, '_>, word: &Text) {
    let mut filter = if run.has("--no-index --no-exclude-standard") {
        SearchFilter::default()
    } else {
        tracked_files()
    };
    if run.exists(word) {
        return run.search(word, filter);
    }
    filter.globs.extend(word.known().filter(|name| name.starts_with("*.")).map(str::to_owned));
    run.search(&".".into(), filter);
}

fn grep(run: &mut Run<'_, '_>) {
    let mut paths: Vec<_> =
        run.arguments.operands.iter().skip(usize::from(!run.has("-ef"))).cloned().collect();
    paths.extend(paths.is_empty().then(|| ".".into()));
    paths.iter().for_each(|path| searched(run, path));
}

fn configure(run: &mut Run<'_, '_>) {
    let is_stored = match *outlines(&run.arguments.operands) {
        _ if run.has_role(Role::Dry) => false,
        ["get" | "list", ..] => false,
        ["set", key, value] | [key, value] => !is_harmless(key, value),
        [key] => !key.contains('.'),
        _ => true,
    };
    if is_stored {
        let root = repository(run);
        run.shell.file(&root, Access::Write, &".git/config".into());
    }
}

fn patterns(run: &mut Run<'_, '_>) {
    if outlines(&run.arguments.operands)
        .iter()
        .any(|path| path.contains([':', '*', '?', '[', '\\']))
    {
        rewrites(run);
    }
}

fn move_files(run: &mut Run<'_, '_>) {
    run.transfer(TransferKind::Move);
}

fn checkout(run: &mut Run<'_, '_>) {
    let operands = run.arguments.operands.clone();
    if let Some(count) = run.arguments.before_dashes.filter(|count| *count < operands.len()) {
        operands.iter().skip(count).for_each(|path| run.argument(Role::Rewrite, path));
        patterns(run);
    } else if operands.iter().any(|revision| revision != "HEAD") {
        rewrites(run);
    }
}

fn reset(run: &mut Run<'_, '_>) {
    if run.has("--hard --merge --keep") {
        rewrites(run);
    }
}

fn clone(run: &mut Run<'_, '_>) {
    if run.arguments.operands.len() < 2 {
        rewrites(run);
    }
}
