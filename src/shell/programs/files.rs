//! The programs that change, make, delete or pack the files that they name.

use super::options::Arguments;
use super::{Content, Role, Run, search, table::programs};
use crate::call::{Access, SearchFilter, patch};
use crate::shell::run::{Extent, Input, Listed};
use crate::shell::text::{Gap, Text, base_name, is_among};
use crate::shell::{Effect, Reach};
use crate::text::Quoted;

impl Run<'_, '_> {
    /// Rewrites a file in place, and keeps a backup if there is a suffix for it.
    pub(super) fn update(&mut self, path: &Text, suffix: &Text) {
        if self.exists(path) {
            self.touch(path, Effect::Consult);
        }
        self.file(Access::Write, path);
        if suffix.outline().contains(['*', '/']) {
            self.unclear(Reach::Edits, "names its backups by a pattern");
        } else if suffix != "" {
            self.argument(Role::Maybe, path);
            self.file(Access::Write, &Text::joined([path, suffix], ""));
        }
    }

    /// Deletes the files that an earlier program listed.
    pub(super) fn remove_found(&mut self) {
        let mut are_caches = true;
        for Listed { search, extent } in self.shell.found.clone() {
            let root = Text::from(&*search.folder).join(&search.path.into());
            self.shell.remove_listed(&root, extent);
            are_caches &= extent == Extent::Caches && self.folder == *search.folder;
        }
        if !are_caches {
            self.file(Access::Remove, &Gap::Found.into());
        }
    }

    /// Reports a tree to delete that is one further up if a variable in its path is empty.
    pub(super) fn check_emptiness(&mut self, path: &Text) {
        let text = path.outline();
        let may_vanish =
            |name: Text| !name.is_known() && name.replace("*", &Text::default()).may_be_empty();
        let may_shrink = if path.is(Gap::Any) || path == "." {
            !self.folder.is_known() && self.folder.may_be_empty()
        } else {
            text.contains(['/', '*']) && path.split(&['/']).any(may_vanish)
        };
        let start = self.folder.join(path).known_start().to_owned();
        if may_shrink && !(start.ends_with('/') && self.shell.host.is_temporary(&start)) {
            let what = format!("delete much more than {} if a variable is empty", Quoted(text));
            self.shell.emit(Effect::LosesWork(what));
        }
    }
}

pub fn remove(run: &mut Run<'_, '_>) {
    if run.has("-rR --recursive") || run.name == "rimraf" {
        run.arguments.operands.clone().iter().for_each(|path| run.check_emptiness(path));
    }
}

/// `chmod`, `chown` and the like, whose first operand is a mode or an owner.
pub fn change_mode(run: &mut Run<'_, '_>) {
    let access = if run.has("-R --recursive") { Access::WriteTree } else { Access::Write };
    let has_mode = run.has("-rwxXst --reference");
    for path in run.arguments.operands.clone().iter().skip(usize::from(!has_mode)) {
        run.file(access, path);
    }
    // A folder may no longer be open.
    run.shell.removals += 1;
}

pub fn mkdir(run: &mut Run<'_, '_>) {
    for path in run.arguments.operands.clone() {
        run.file(Access::MakeFolder, &path);
        let Some(folder) = run.folder.join(&path).known().map(str::to_owned) else { continue };
        let parent = folder.trim_end_matches('/').rsplit_once('/').unwrap_or_default().0;
        // A mode may keep the folder from being entered.
        let is_sure = !run.has("-m --mode")
            && run.shell.may_look_up(&folder)
            && (run.has("-p --parents")
                || run.state.has_made(parent, run.shell.removals)
                || run.shell.host.enter(parent).1)
            && run.shell.host.can_make(&folder);
        run.shell.made.extend(is_sure.then_some(folder));
    }
}

pub fn mktemp(run: &mut Run<'_, '_>) {
    if !run.has("-pt --tmpdir") {
        run.operands(&[Role::Change]);
    }
}

pub fn updates(run: &mut Run<'_, '_>) {
    // `sd` takes a pattern and its replacement first.
    for path in run.arguments.operands.clone().iter().skip(if run.name == "sd" { 2 } else { 0 }) {
        if run.has("-p --preview") {
            run.argument(Role::Read, path);
        } else {
            run.update(path, &Text::default());
        }
    }
}

pub fn dd(run: &mut Run<'_, '_>) {
    for operand in run.words {
        match operand.split_once('=') {
            Some((name, path)) if name == *"if" => run.file(Access::Read, &path),
            Some((name, path)) if name == *"of" => run.file(Access::Write, &path),
            Some((name, _)) if name.is_known() => {}
            _ => run.unknown_argument(operand),
        }
    }
}

/// A build product is the compiler's own business. Any other name for its output is an edit.
pub fn compiler(run: &mut Run<'_, '_>) {
    for output in run.values("-o") {
        let extension =
            base_name(output.outline()).rsplit_once('.').map(|(_, extension)| extension);
        if extension.is_some_and(|end| !is_among(end, "o a so dylib dll exe out bin wasm test")) {
            run.file(Access::Write, &output);
        }
    }
}

pub fn apply_patch(run: &mut Run<'_, '_>) {
    let mut patches = run.arguments.operands.clone();
    if patches.is_empty() {
        let input = &run.shell.input;
        patches.push(if let Input::Text(text) = input {
            Text::clone(text)
        } else {
            Text::default()
        });
    }
    for text in patches {
        run.note(Content::Text, &text);
        let touched = patch::touched(text.outline());
        // An expansion in a patch could hold headers of its own.
        let has_open_path = !text.is_known() && touched.iter().any(|(_, path)| path.contains('…'));
        if touched.is_empty() || has_open_path || !text.has_only(&[Gap::Number]) {
            run.shell.unclear(Reach::Edits, run.name, "applies a patch that cannot be seen");
        }
        for (access, path) in touched.into_iter().filter(|_| !has_open_path) {
            run.file(access, &path.into());
        }
    }
}

/// Replaces each file by its compressed or uncompressed form.
pub fn compress(run: &mut Run<'_, '_>) {
    if run.has("-clt --stdout --to-stdout --list --test") {
        return;
    }
    let suffix = match run.name {
        "gzip" | "gunzip" => ".gz",
        "bzip2" | "bunzip2" => ".bz2",
        "xz" | "unxz" => ".xz",
        _ => ".zst",
    };
    let unpacks = run.has("-d --decompress") || run.name.contains("un");
    for path in run.arguments.operands.clone() {
        if !run.has("-k --keep") {
            run.file(Access::Remove, &path);
        }
        match path.outline().strip_suffix(suffix) {
            _ if !unpacks => run.file(Access::Write, &path.plus(suffix)),
            Some(stem) => run.file(Access::Write, &path.slice(0, stem.len())),
            None => run.unclear(Reach::Edits, "writes a file that it does not name"),
        }
    }
}

programs! {
    "tar": Strict [] "-achjJkmprtuvxz -f= --append --auto-compress --bzip2 --create --dereference --exclude= \
        --exclude-vcs --extract --file= --format= --get --group= --gzip --list --mtime= --no-same-owner --numeric-owner \
        --overwrite --owner= --preserve-permissions --sort= --strip-components= --update --verbose --wildcards --xz \
        --zstd" { Dry: "-O --to-stdout", Folder: "-C= --directory=" };
}

/// In `tar cfz FILE`, the first argument holds options without a dash.
pub fn tar(run: &mut Run<'_, '_>) {
    let Some(program) = find("tar") else { return };
    let mut rest = run.words.iter().cloned().peekable();
    let mut words = Vec::new();
    let bundle = rest.next_if(|first| first.known().is_some_and(|first| !first.starts_with('-')));
    for letter in bundle.unwrap_or_default().outline().chars().take(64) {
        words.push(format!("-{letter}").into());
        words.extend(rest.next_if(|_| "fCbTXI".contains(letter)));
    }
    words.extend(rest);
    run.program = program;
    run.arguments = Arguments::parse(program, &words);
    run.options();
    let creates = run.has("-cru --create --append --update");
    for archive in run.values("-f --file").iter().filter(|archive| *archive != "-") {
        run.shell.file(
            &run.state.folder,
            if creates { Access::Write } else { Access::Read },
            archive,
        );
    }
    let follows_links = run.has("-h --dereference");
    let filter =
        SearchFilter { globs: run.exclusions("--exclude"), follows_links, ..search::everything() };
    for path in run.arguments.operands.clone().iter().filter(|_| creates) {
        run.search(path, filter.clone());
    }
    if run.has("-x --extract --get") {
        run.argument(Role::Fill, &".".into());
    }
}

pub fn zip(run: &mut Run<'_, '_>) {
    if let Some(archive) = run.arguments.operands.first().cloned() {
        let has_extension = archive == *"-" || base_name(archive.outline()).contains('.');
        run.argument(Role::Write, &archive.plus(if has_extension { "" } else { ".zip" }));
    }
    run.operands(&[Role::Text, if run.has("-r") { Role::Search } else { Role::Read }]);
}

/// Puts files in the current folder, unless an option names another.
pub fn extracts(run: &mut Run<'_, '_>) {
    if !run.has_role(Role::Fill) {
        run.argument(Role::Fill, &".".into());
    }
}
