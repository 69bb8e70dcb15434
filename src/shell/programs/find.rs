//! `find`, whose arguments are an expression rather than options. It may be GNU's, BSD's or bfs.

use std::{mem, rc::Rc};

use super::search::{is_only_git, is_plain_name};
use super::{Role, Run};
use crate::call::{Access, SearchFilter};
use crate::shell::run::{Extent, Listed, Shell};
use crate::shell::text::{Gap, Text, is_among, outlines};
use crate::shell::{Effect, Invocation, Reach};

const FLAGS: &str = "( ) ! , -- -H -L -P -E -X -d -s -x -O1 -O2 -O3 -a -and -o -or -not -true -false \
    -print -print0 -ls -prune -quit -depth -empty -executable -readable -writable -nouser -nogroup \
    -follow -mount -xdev -daystart -noleaf -nowarn -ignore_readdir_race";
const TAKES_VALUE: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype \
    -lname -ilname -type -xtype -maxdepth -mindepth -size -perm -user -group -uid -gid -links -inum \
    -samefile -fstype -mtime -mmin -atime -amin -ctime -cmin -used -newer -anewer -cnewer -newermt \
    -newerat -newerct -printf";
const CACHES: &str = "__pycache__ *.pyc .pytest_cache .mypy_cache .ruff_cache";
const MAX_ROOTS: usize = 64;

impl Shell<'_> {
    /// Reports as much as is known of deleting the files that are listed at `root`.
    pub(super) fn remove_listed(&mut self, root: &Text, extent: Extent) {
        let path = match extent {
            Extent::Part => return,
            Extent::Whole => root.clone(),
            // One cache stands for all, so that the root is judged.
            Extent::Caches => root.join(&"__pycache__/a.pyc".into()),
        };
        self.file(&Text::default(), Access::Remove, &path);
    }
}

pub fn find(run: &mut Run<'_, '_>) {
    let mut roots = Vec::new();
    let mut commands = Vec::new();
    let mut deletes = false;
    let mut prints_names = true;
    let mut rest = run.words.iter();
    while let Some(word) = rest.next() {
        let name = word.outline();
        prints_names &= !is_among(name, "-printf -ls -exec -execdir -ok -okdir");
        match name {
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let mut previous = "";
                let command = rest.by_ref().take_while(|word| {
                    let follows_name = mem::replace(&mut previous, word.outline()) == "{}";
                    *word != ";" && !(follows_name && *word == "+")
                });
                commands.push((name, command.collect::<Vec<_>>()));
            }
            "-delete" | "-rm" => deletes = true,
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                rest.next().into_iter().for_each(|file| run.file(Access::Write, file));
                if name == "-fprintf" {
                    rest.next();
                }
            }
            _ if is_among(name, TAKES_VALUE) => drop(rest.next()),
            _ if is_among(name, FLAGS) => {}
            _ if name.starts_with('-') || word.starts_with(Gap::Any) => run.unknown_argument(word),
            // bfs takes a path anywhere.
            _ => roots.push(word.clone()),
        }
    }
    let words = outlines(run.words);
    let is_root =
        |word: &&&str| is_among(word, "-H -L -P -E") || !word.starts_with(['-', '(', '!']);
    let expression = words.get(words.iter().take_while(is_root).count()..).unwrap_or_default();
    let is_known = run.words.iter().all(Text::is_known);
    if roots.is_empty() {
        roots.push(".".into());
    }
    let follows_links = words.iter().any(|word| is_among(word, "-L -follow"));
    let extent = if lists_everything(expression) {
        Extent::Whole
    } else if is_known && !follows_links && lists_only_caches(expression) {
        Extent::Caches
    } else {
        Extent::Part
    };
    let search = |root: &Text| {
        let globs = if is_known { globs(root.outline(), expression) } else { Vec::new() };
        let search = run.search_of(root, SearchFilter { globs, ..SearchFilter::default() })?;
        Some(Listed { search, extent })
    };
    let listing: Option<Vec<_>> =
        (roots.len() <= MAX_ROOTS).then(|| roots.iter().map(search).collect()).flatten();
    for root in &roots {
        run.argument(Role::Name, root);
        if deletes && !run.words.iter().any(|word| word == "-name") {
            run.check_emptiness(root);
        }
        if deletes && root != "" {
            run.shell.remove_listed(&run.folder.join(root), extent);
        }
        if deletes && (extent == Extent::Part || follows_links) {
            run.touch(root, Effect::Fill);
        }
    }
    let is_temporary = |root: &Text| {
        run.folder.join(root).example().is_some_and(|root| run.shell.host.is_temporary(&root))
    };
    let picks_by_name = extent == Extent::Part && expression.contains(&"-name");
    if deletes && picks_by_name && !roots.iter().all(is_temporary) {
        run.unclear(Reach::Edits, "deletes files that it does not name");
    }
    let found_before = run.shell.found.len();
    for (action, command) in commands {
        let mut state = Rc::clone(run.state);
        let file = listing.as_ref().map_or(Gap::Any.into(), |listing| run.shell.any_of(listing));
        if action.ends_with("dir") {
            Rc::make_mut(&mut state).folder = Gap::Any.into();
        }
        let size: usize = command.iter().map(|word| word.outline().len()).sum();
        if run.shell.spend(16 * size) {
            let words: Vec<_> = command.iter().map(|word| word.replace("{}", &file)).collect();
            run.shell.nested(|shell| shell.program(Invocation::new(&words), &state));
        }
    }
    // Only its own commands get these names.
    run.shell.found.truncate(found_before);
    run.shell.printed = listing.filter(|_| prints_names).map(Rc::new);
}

/// Whether no test keeps anyone's work from the expression's action.
fn lists_everything(expression: &[&str]) -> bool {
    let has = |words| expression.iter().any(|word| is_among(word, words));
    let mut rest = expression;
    loop {
        rest = match rest {
            // A command before `-delete` is a test.
            ["-exec" | "-execdir", ..] => return !has("-delete -rm"),
            [] | ["-delete" | "-rm", ..] => return true,
            ["-depth" | "-xdev" | "-mount" | "-print" | "-print0" | "-prune", rest @ ..]
            | ["-mindepth" | "-maxdepth", _, rest @ ..]
            | ["-name", "*", rest @ ..] => rest,
            ["-type", "f", rest @ ..] if !has("-maxdepth") => rest,
            // `-delete` takes only empty folders.
            ["-type", "d", rest @ ..] if !has("-delete -rm") => rest,
            ["!" | "-not", "-name" | "-path", pattern, rest @ ..]
            | ["-name" | "-path", pattern, "-prune", "-o", rest @ ..]
                if is_only_git(pattern) =>
            {
                rest
            }
            _ => return false,
        };
    }
}

fn lists_only_caches(expression: &[&str]) -> bool {
    let mut names = globs(".", expression);
    names.retain(|glob| !glob.starts_with('!'));
    !names.is_empty() && names.iter().all(|name| is_among(name, CACHES))
}

/// Globs that let through at least the files for which the expression reaches its first action.
fn globs(root: &str, expression: &[&str]) -> Vec<String> {
    let mut names = Vec::new();
    let mut skipped = Vec::new();
    let mut rest = expression;
    // Without an action of its own, the expression also prints what it prunes.
    let prunes = expression.iter().any(|word| matches!(*word, "-print" | "-print0" | "-exec"))
        && !expression.iter().any(|word| matches!(*word, "-depth" | "-mindepth"));
    while let [test @ ("-path" | "-name"), pattern, "-prune", "-o", after @ ..] = rest
        && prunes
    {
        skipped.extend(if *test == "-name" {
            is_plain_name(pattern).then(|| format!("!{pattern}"))
        } else {
            folder_glob(root, pattern)
        });
        rest = after;
    }
    loop {
        rest = match rest {
            ["!" | "-not", "-path", pattern, rest @ ..] => {
                skipped.extend(
                    pattern
                        .strip_suffix("/*")
                        .and_then(|folder| folder_glob(root, folder))
                        .map(|glob| glob + "/"),
                );
                rest
            }
            ["-maxdepth", "1", rest @ ..] if !rest.contains(&"-maxdepth") => {
                skipped.push("!*/".to_owned());
                rest
            }
            ["-name", pattern, rest @ ..] => {
                names = vec![*pattern];
                rest
            }
            ["(", inner @ ..] => {
                let (group, rest) = inner
                    .split_at(inner.iter().position(|word| *word == ")").map_or(0, |end| end + 1));
                let name = |test: &[&'_ str]| matches!(test, ["-name", _, "-o" | ")"]);
                if group.is_empty() || !group.chunks(3).all(name) {
                    break;
                }
                names = group.iter().skip(1).step_by(3).copied().collect();
                rest
            }
            [
                "-maxdepth" | "-mindepth" | "-type" | "-iname" | "-size" | "-mtime" | "-mmin"
                | "-newer",
                _,
                rest @ ..,
            ] => rest,
            _ => break,
        };
    }
    if rest.iter().any(|word| matches!(*word, "-o" | "-or" | ",")) {
        return Vec::new();
    }
    if !names.iter().all(|name| is_plain_name(name)) {
        names.clear();
    }
    names.into_iter().map(str::to_owned).chain(skipped).collect()
}

/// The exclusion that stands for a `-path` of the form `./name` or `*/name`.
fn folder_glob(root: &str, pattern: &str) -> Option<String> {
    let (start, name) = pattern.split_once('/').filter(|(_, name)| is_plain_name(name))?;
    match start {
        "." if root == "." => Some(format!("!/{name}")),
        "*" if root != name => Some(format!("!{name}")),
        _ => None,
    }
}
