//! Searches of folders, and the files that they skip.

use std::{rc::Rc, sync::LazyLock};

use ignore::types::{FileTypeDef, TypesBuilder};

use super::{Role, Run, Switch, readers};
use crate::call::SearchFilter;
use crate::shell::run::{Extent, Input, Listed, Listing, Shell};
use crate::shell::text::{Gap, Text};
use crate::shell::{Effect, Reach, Search};

const MAX_LISTED_SEARCHES: usize = 64;
const WALK_COST: usize = 8192;

pub fn everything() -> SearchFilter {
    SearchFilter { follows_links: true, ..SearchFilter::default() }
}

/// Whether a pattern for a name means the same as one of ripgrep's globs.
pub fn is_plain_name(pattern: &str) -> bool {
    !pattern.is_empty() && !pattern.contains(['/', '{', '}', '\\', '!', '#', ' ', '[', '^', ','])
}

/// Whether a glob or regex stands for just `.git` or the dot files. To spare them saves no work.
pub fn is_only_git(pattern: &str) -> bool {
    matches!(pattern.trim_matches(['.', '/', '*', '\\', '^', '$']), "git" | "")
}

fn plain_name(pattern: &Text) -> Option<&str> {
    pattern.known().filter(|pattern| is_plain_name(pattern.trim_end_matches('/')))
}

impl Shell<'_> {
    /// Adds files to those that [`Gap::Found`] stands for, and gives the text for one of them.
    pub(in crate::shell) fn any_of(&mut self, listing: &Listing) -> Text {
        if self.found.len() + listing.len() > MAX_LISTED_SEARCHES {
            return Gap::Any.into();
        }
        self.found.extend_from_slice(listing);
        Gap::Found.into()
    }
}

impl Run<'_, '_> {
    /// `None` if the path is not known.
    pub fn search_of(&mut self, path: &Text, filter: SearchFilter) -> Option<Search> {
        self.shell.spend(filter.globs.iter().map(|glob| 256 + 64 * glob.len()).sum());
        self.shell.settle(&self.folder.join(path))?;
        let folder = self.folder.example().unwrap_or_default();
        Some(Search { folder, path: Text::default().join(path).example()?, filter })
    }

    /// Shows the content of a file, or of those in a folder that pass the filter.
    pub fn search(&mut self, path: &Text, filter: SearchFilter) {
        if path.is(Gap::Found) {
            // A listed folder would be searched in full.
            return self.search_found(|found| SearchFilter { globs: Vec::new(), ..found });
        }
        match self.search_of(path, filter) {
            _ if path == "-" || path == "" || !self.shell.spend(WALK_COST) => {}
            Some(search) => self.shell.emit(Effect::Search(Box::new(search))),
            None => self.argument(Role::Read, path),
        }
    }

    /// Reads any of the files that an earlier program listed.
    pub(super) fn search_found(&mut self, widen: fn(SearchFilter) -> SearchFilter) {
        for Listed { search: found, .. } in self.shell.found.clone() {
            if self.folder != *found.folder {
                return self
                    .unclear(Reach::Reads, "reads files that were listed from another folder");
            }
            // A listed link is read through.
            let filter = SearchFilter { follows_links: true, ..widen(found.filter) };
            self.search(&found.path.into(), filter);
        }
    }

    /// Notes that the program prints only names of files that pass the filter, at or under `paths`.
    pub fn prints_names(&mut self, paths: &[Text], filter: &SearchFilter) {
        let listing = paths
            .iter()
            .take(MAX_LISTED_SEARCHES + 1)
            .map(|path| self.search_of(path, filter.clone()))
            .map(|search| Some(Listed { search: search?, extent: Extent::Part }));
        self.shell.printed = listing.collect::<Option<_>>().map(Rc::new);
    }

    /// The operands after the pattern, which `-e` or `-f` may give instead.
    fn searched_paths(&self) -> Vec<Text> {
        // BSD's `--context` takes no separate value, so what seems to be one is the pattern.
        let took_pattern = self.values("-C --context").iter().any(|lines| !lines.is_number());
        let has_pattern = took_pattern || self.has("-ef --regexp --file --files");
        self.arguments.operands.iter().skip(usize::from(!has_pattern)).cloned().collect()
    }

    /// Globs for what these options leave out, files and folders alike.
    pub(super) fn exclusions(&self, list: &str) -> Vec<String> {
        // tar applies an exclusion only to the operands after it.
        self.given(list)
            .filter(|option| !option.follows_operand)
            .filter_map(|option| Some(format!("!{}", plain_name(option.value.as_ref()?)?)))
            .collect()
    }
}

/// GNU's or BSD's grep, or ugrep.
pub fn grep(run: &mut Run<'_, '_>) {
    let mut paths = run.searched_paths();
    let is_recursive = run.has("-rRd --recursive --dereference-recursive --directories")
        || matches!(run.name, "rgrep" | "ack" | "ag");
    // To ugrep a number is a depth, even after a pipe, and other options may make it search folders too.
    let has_depth = run.has("-0123456789");
    let is_plain = run.arguments.unknown.is_empty();
    let may_be_option = |word: &Text| {
        // `grep '--- FAIL'` is a mistake, and ends in an error.
        let name = word.outline().split('=').next().unwrap_or_default();
        name.starts_with('-') && !(name.starts_with("--") && name.contains([' ', '|']))
    };
    let is_strange =
        run.program.has(Switch::Plain) && run.arguments.unknown.iter().any(may_be_option);
    if is_strange || (paths.is_empty() && (is_recursive || has_depth)) {
        paths.push(".".into());
    }
    let skips = run.name == "ag" && is_plain;
    let mut filter = SearchFilter {
        globs: if is_strange { Vec::new() } else { grep_globs(run) },
        skips_git_ignored: skips,
        skips_dot_files: skips,
        follows_links: run.has("-RS --dereference-recursive") || !is_plain,
        ..SearchFilter::default()
    };
    // ugrep searches a folder's own files without `-r`.
    if !is_recursive && !has_depth && is_plain {
        filter.globs.push("!*/".to_owned());
    }
    let lists_names = run.has("-lL --files-with-matches --files-without-match");
    let shows_no_lines = !is_strange && (lists_names || run.has("-cq --count --quiet --silent"));
    for path in &paths {
        if path.is(Gap::Found) && !is_recursive {
            run.search_found(with_files_of_folders);
        } else if run.exists(&path.clone().plus("/.")) {
            run.search(path, filter.clone());
        } else if shows_no_lines && run.exists(path) {
            run.argument(Role::Count, path);
        } else if is_recursive {
            run.search(path, filter.clone());
        } else {
            run.argument(Role::Read, path);
        }
    }
    if is_strange || run.has("-o --only-matching --label --group-separator") {
        return;
    }
    if paths.is_empty() {
        let spares_only_git = run.has("-v --invert-match")
            && matches!(&*run.arguments.operands, [pattern] if is_only_git(pattern.outline()));
        readers::passes_names_on(run, spares_only_git);
    } else if lists_names {
        run.prints_names(&paths, &filter);
    }
}

/// Adds the files in each folder that passes the filter.
fn with_files_of_folders(mut filter: SearchFilter) -> SearchFilter {
    let names = filter.globs.iter().filter(|glob| is_plain_name(glob) && *glob != "*");
    let inside: Vec<_> = names.map(|name| format!("**/{name}/*")).collect();
    if inside.is_empty() {
        filter.globs.retain(|glob| glob != "!*/");
    }
    filter.globs.splice(..0, inside);
    filter
}

/// grep's filters as ripgrep's globs.
fn grep_globs(run: &Run<'_, '_>) -> Vec<String> {
    let mut globs = Vec::new();
    let mut folders = Vec::new();
    for option in &run.arguments.options {
        let name = option.value.as_ref().and_then(plain_name);
        match (option.name, name.filter(|name| !name.ends_with('/'))) {
            ("--exclude-from", _) => return Vec::new(),
            ("--include", name) => globs.push(name.unwrap_or("*").to_owned()),
            ("--exclude", name) => {
                // Unless the first filter is an inclusion, it takes files that none matches.
                globs.extend(globs.is_empty().then(|| "*".to_owned()));
                globs.extend(name.map(|name| format!("!{name}")));
            }
            ("--exclude-dir", _) => {
                folders.extend(name.map(|name| format!("!{}/", name.trim_end_matches('/'))))
            }
            _ => {}
        }
    }
    // `--exclude` spares folders of that name.
    globs.extend(run.has("--exclude").then(|| "*/".to_owned()));
    [globs, folders].concat()
}

pub fn ripgrep(run: &mut Run<'_, '_>) {
    let only_lists = run.has("--files");
    let mut paths = run.searched_paths();
    let reads_pipe = !only_lists && !matches!(run.shell.input, Input::Other);
    if paths.is_empty() && !reads_pipe && !run.has("--type-list") {
        paths.push(".".into());
    }
    let is_understood = !run.has("--iglob --type-add --ignore-file --glob-case-insensitive");
    let lifted = run.values("-u --unrestricted").len();
    let ignores_less =
        run.arguments.options.iter().any(|option| option.name.starts_with("--no-ignore"));
    let filter = SearchFilter {
        globs: ripgrep_globs(run).filter(|_| is_understood).unwrap_or_default(),
        skips_git_ignored: is_understood && lifted == 0 && !ignores_less,
        skips_dot_files: is_understood && lifted < 2 && !run.has("-. --hidden"),
        follows_links: run.has("-L --follow"),
        ..SearchFilter::default()
    };
    for path in &paths {
        if only_lists {
            run.argument(Role::Name, path);
        } else {
            run.search(path, filter.clone());
        }
    }
    if !paths.is_empty() && run.has("-l --files --files-with-matches --files-without-match") {
        run.prints_names(&paths, &filter);
    } else if paths.is_empty() && !run.has("-or --only-matching --replace") {
        readers::passes_names_on(run, false);
    }
}

/// `None` if a type of file is not known.
fn ripgrep_globs(run: &Run<'_, '_>) -> Option<Vec<String>> {
    static TYPES: LazyLock<Vec<FileTypeDef>> =
        LazyLock::new(|| TypesBuilder::new().add_defaults().definitions());
    let mut globs = Vec::new();
    for name in run.values("-t --type") {
        globs.extend_from_slice(TYPES.iter().find(|known| name == *known.name())?.globs());
    }
    let given = run.values("-g --glob");
    if !given.iter().all(Text::is_known) {
        return Some(vec!["*".to_owned()]);
    }
    globs.extend(given.iter().map(Text::to_string));
    Some(globs)
}

pub fn diff(run: &mut Run<'_, '_>) {
    let filter = SearchFilter { globs: run.exclusions("-x --exclude"), ..everything() };
    for path in run.arguments.operands.clone() {
        run.search(&path, filter.clone());
    }
}
