//! `find`, whose arguments are an expression rather than options.

use std::rc::Rc;

use super::search::is_plain_name;
use crate::call::{Access, SearchFilter};
use crate::shell::run::{Shell, World};
use crate::shell::value::{self, UNKNOWN, is_known};
use crate::shell::{Effect, Search};

const TAKES_VALUE: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type \
    -xtype -maxdepth -mindepth -size -perm -user -group -uid -gid -links -inum -samefile -fstype -mtime -mmin -atime -amin \
    -ctime -cmin -used -newer -anewer -cnewer -newermt -printf";

impl Shell<'_> {
    pub(super) fn find(&mut self, words: &[&str], world: &Rc<World>) {
        let is_option = |word: &&&str| {
            matches!(**word, "-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "--")
                || word.starts_with("-O")
        };
        let words = words.get(words.iter().take_while(is_option).count()..).unwrap_or_default();
        let (roots, expression) = words.split_at(
            words
                .iter()
                .take_while(|word| !word.starts_with('-') && !matches!(**word, "(" | "!"))
                .count(),
        );
        let roots = if roots.is_empty() { &["."] } else { roots };
        let search = |root: &&str| {
            let filter = SearchFilter { globs: globs(root, expression), ..SearchFilter::default() };
            Search { folder: world.folder.clone(), path: (*root).to_owned(), filter }
        };
        let listing: Vec<_> = roots.iter().take(65).map(search).collect();
        for root in roots {
            match value::join(&world.folder, root) {
                _ if root.starts_with(UNKNOWN) => {
                    self.unclear("find", "has an argument that is only known once the command runs")
                }
                path if is_known(&path) => self.emit(Effect::Look(path)),
                _ => self.emit(Effect::Act),
            }
        }
        let mut prints_names = true;
        let mut rest = expression.iter().copied();
        while let Some(word) = rest.next() {
            prints_names &=
                !matches!(word, "-printf" | "-ls" | "-exec" | "-execdir" | "-ok" | "-okdir");
            match word {
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let mut world = Rc::clone(world);
                    let mark = if word.ends_with("dir") {
                        Rc::make_mut(&mut world).folder = UNKNOWN.to_string();
                        UNKNOWN
                    } else {
                        self.find_in(&listing)
                    };
                    let mut previous = "";
                    let command = rest.by_ref().take_while(|word| {
                        *word != ";"
                            && (std::mem::replace(&mut previous, word), *word) != ("{}", "+")
                    });
                    let command: Vec<_> =
                        command.map(|word| word.replace("{}", &mark.to_string())).collect();
                    self.program(
                        &command.iter().map(String::as_str).collect::<Vec<_>>(),
                        &world,
                        false,
                    );
                }
                "-delete" => self.delete_found(roots, expression, world),
                "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                    self.touch(&world.folder, rest.next().unwrap_or_default(), |path| {
                        Effect::File(Access::Write, path)
                    });
                    rest.by_ref().take(usize::from(word == "-fprintf")).for_each(drop);
                }
                _ if TAKES_VALUE.split(' ').any(|test| test == word) => drop(rest.next()),
                _ if word == "-files0-from" || word.contains(UNKNOWN) => {
                    self.unclear("find", "has an argument whose effect is not known")
                }
                _ => {}
            }
        }
        self.printed = prints_names.then(|| Rc::new(listing));
    }

    fn delete_found(&mut self, roots: &[&str], expression: &[&str], world: &World) {
        for root in roots {
            match expression {
                ["-delete"] | ["-type", "f", "-delete"] => {
                    self.touch(&world.folder, root, |path| Effect::File(Access::Remove, path))
                }
                _ => self.touch(&world.folder, root, Effect::Fill),
            }
        }
    }
}

/// Globs that let through at least the files for which the expression reaches its first action.
fn globs(root: &str, expression: &[&str]) -> Vec<String> {
    let (mut names, mut skipped) = (Vec::new(), Vec::new());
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
            ["-maxdepth", "1", rest @ ..] => {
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
