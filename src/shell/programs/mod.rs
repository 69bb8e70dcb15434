//! What programs do with their arguments. `table` has the facts in general terms, and a program
//! that needs more has a function in one of the other modules.

mod awk;
mod commands;
mod files;
mod find;
mod formatters;
mod interpreters;
mod modegate;
mod network;
mod options;
mod packages;
mod readers;
mod search;
mod sed;
pub(super) mod table;
mod transfer;

use std::{rc::Rc, sync::Arc};

use super::run::{Shell, State};
use super::text::{Gap, Text, base_name, is_among, outlines};
use super::{Effect, Fault, Invocation, MAX_NESTING, Reach};
use crate::call::Access;
use crate::text::Quoted;
pub(super) use modegate::is_approval;
pub(super) use options::MAX_LETTERS;
use options::{Arguments, Given};
pub(super) use table::{Program, Role, Switch, usual_name};

/// An argument that may hold what goes into a file, as opposed to a file's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Text,
    /// A sed script that touches no file by itself.
    Sed,
    /// A sed script that cannot be followed.
    UnclearSed,
    Bash,
}

/// Gives the files that a script touches by itself, or `None` if it cannot be followed.
type FindFiles = fn(&str) -> Option<Vec<(Access, &str)>>;

/// One run of a program that is being worked out.
pub(super) struct Run<'a, 'h> {
    pub shell: &'a mut Shell<'h>,
    /// The row's name, which for a subcommand is like `cargo fmt`.
    pub name: &'a str,
    pub program: &'static Program,
    /// The arguments as they were given.
    pub words: &'a [Text],
    pub arguments: Arguments,
    pub state: &'a Rc<State>,
    /// Where its relative paths count from, which an option may change.
    pub folder: Text,
}

impl Shell<'_> {
    /// Follows a command that is neither a function nor a builtin that changes the shell's state.
    pub(super) fn program(&mut self, mut invocation: Invocation, state: &Rc<State>) {
        invocation.folder = state.folder.known().map(Box::from);
        let words = Arc::clone(&invocation.words);
        let Some((path, arguments)) = words.split_first() else { return };
        // Each wrapper holds copies of the words after it, and each option is looked up in a list.
        let copies = if self.is_nested() { 4 } else { 1 };
        let cost = |word: &Text| {
            let text = word.outline();
            let options = match text.strip_prefix('-') {
                Some(letters) if !letters.starts_with('-') => letters.len().min(MAX_LETTERS),
                long => usize::from(long.is_some()),
            };
            copies * (96 + text.len()) + 1024 * options
        };
        if self.spend(64 + words.iter().map(cost).sum::<usize>()) {
            self.invoke(invocation, |shell| shell.start(path, arguments, state));
        }
    }

    fn start(&mut self, path: &Text, arguments: &[Text], state: &Rc<State>) {
        let text = path.outline();
        let is_named = path.split(&['/']).last().is_some_and(|name| name.is_known());
        // To zsh, `{rm x}` is a group and `=rm` the path of `rm`.
        if !is_named
            || !(path.is_known() || path.starts_with(Gap::Inherited))
            || text.starts_with(['{', '='])
        {
            modegate::may_be_modegate(self, arguments);
            let why =
                format!("{} is a program that is only known once the command runs", Quoted(text));
            let words = Text::joined([path].into_iter().chain(arguments), " ");
            return self.report(Reach::Anything, why, words.filled(" "));
        }
        let folder = text.strip_suffix(base_name(text)).unwrap_or(text);
        if !matches!(folder, "" | "/bin/" | "/usr/bin/") {
            self.emit(Effect::Act);
            if path.is_known() {
                self.touch(&state.folder, path, Effect::Execute);
            }
        }
        let name = usual_name(text);
        let program = table::find(&name);
        if program.is_none() || !shows_version(&name, arguments) {
            self.row(&name, program.unwrap_or(table::ORDINARY), arguments, state);
        }
    }

    pub(super) fn row(
        &mut self,
        name: &str,
        program: &'static Program,
        words: &[Text],
        state: &Rc<State>,
    ) {
        let is_plain = program.has(Switch::Plain);
        if matches!(words, [only] if only == "--help" || only == "--version") {
            if !is_plain {
                self.emit(Effect::Act);
            }
            return;
        }
        if program.ends_options_early()
            && words.iter().filter(|word| *word == name).count() > MAX_NESTING
        {
            return self.stop(Fault::TooDeep);
        }
        let arguments = if program.has(Switch::Literal) {
            Arguments::default()
        } else {
            Arguments::parse(program, words)
        };
        let folder = state.folder.clone();
        let mut run = Run { shell: self, name, program, words, arguments, state, folder };
        run.options();
        let is_group = program.operands == [Role::Subcommand];
        if is_group && run.subcommand() {
            return;
        }
        if !is_plain || is_group {
            run.act();
        }
        run.operands(program.operands);
        program.functions.iter().for_each(|function| function(&mut run));
    }
}

/// Whether a program in the table does no more than print its version.
fn shows_version(name: &str, arguments: &[Text]) -> bool {
    match *outlines(arguments) {
        // These may first run what the project configures.
        ["--version"] => !is_among(name, "yarn gradle gradlew mvn mvnw rails pytest py.test ng"),
        ["-v"] => is_among(name, "node npm pnpm bun ruby perl php"),
        ["-V"] => is_among(name, "python cargo rustc uv tmux"),
        ["-version"] => is_among(name, "java javac terraform tofu"),
        ["version"] => is_among(name, "terraform tofu helm cargo"),
        ["version", "--short"] => name == "helm",
        // Otherwise it asks the cluster, and may run a program to sign in.
        ["version", "--client"] => name == "kubectl",
        _ => false,
    }
}

impl Run<'_, '_> {
    /// Those of the options in `list` that were given, in order.
    fn given(&self, list: &str) -> impl Iterator<Item = &Given> {
        self.arguments.options.iter().filter(move |option| {
            self.program.spellings(list).any(|(listed, _)| listed == option.name)
        })
    }

    /// The values of the options in `list`. An option without a value has an empty one.
    pub fn values(&self, list: &str) -> Vec<Text> {
        self.given(list).map(|option| option.value.clone().unwrap_or_default()).collect()
    }

    pub fn value(&self, list: &str) -> Option<Text> {
        self.values(list).pop()
    }

    pub fn has(&self, list: &str) -> bool {
        self.given(list).next().is_some()
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.arguments.options.iter().any(|option| option.role == role)
    }

    fn is_dry(&self) -> bool {
        self.has_role(Role::Dry) && !self.has_role(Role::Wet)
    }

    /// Ends the proof that the command only reads.
    pub fn act(&mut self) {
        self.shell.emit(Effect::Act);
    }

    /// Reports that the program cannot be seen through, since it `does` something.
    pub fn unclear(&mut self, reach: Reach, does: &str) {
        let why = format!("{} {does}", Quoted(self.name));
        self.shell.report(reach, why, Text::joined(self.words, " ").filled(" "));
    }

    pub fn unknown_argument(&mut self, word: &Text) {
        // The rest of the word may be content or a secret.
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let name = word.outline().split(|c| !is_in_name(c)).next().unwrap_or_default();
        let name = name.get(..2).filter(|start| *start != "--" && name.len() > 12).unwrap_or(name);
        let does = if name.starts_with('-') {
            format!("has the option {}, whose effect is not known", Quoted(name))
        } else {
            "has an argument that is only known once the command runs".to_owned()
        };
        let runs_commands = self.program.ends_options_early();
        self.unclear(if runs_commands { Reach::Anything } else { Reach::Code }, &does);
    }

    /// Notes an argument that must not be logged.
    fn note(&mut self, content: Content, text: &Text) {
        if let Some(contents) = &mut self.shell.contents {
            contents.push((content, text.clone()));
        }
    }

    pub fn touch(&mut self, path: &Text, effect: impl Fn(String) -> Effect) {
        self.shell.touch(&self.folder, path, effect);
    }

    pub fn file(&mut self, access: Access, path: &Text) {
        self.shell.file(&self.folder, access, path);
    }

    pub fn exists(&mut self, path: &Text) -> bool {
        self.shell.exists(&self.folder, path)
    }

    fn options(&mut self) {
        if let Some(word) = self.arguments.unknown.first().cloned() {
            if self.program.has(Switch::Strict) {
                self.unknown_argument(&word);
            } else {
                self.act();
            }
        }
        // A dry run may be called off again, and a reader's unknown option may name a file.
        for word in self.arguments.unknown.clone() {
            if word.outline().starts_with("--no-dry") || word.outline().starts_with("--no-check") {
                self.arguments.options.retain(|option| option.role != Role::Dry);
            }
            if let Some((_, value)) =
                word.split_once('=').filter(|_| self.program.has(Switch::Plain))
            {
                self.argument(Role::Maybe, &value);
            }
        }
        for option in self.arguments.options.clone() {
            let value = option.value.unwrap_or_default();
            self.argument(option.role, &value);
            // BSD's programs take all that follows an operand for more operands.
            if let [role @ (Role::Read | Role::Count | Role::Change)] = self.program.operands
                && option.follows_operand
                && self.exists(&value)
            {
                self.argument(*role, &value);
            }
        }
    }

    /// Follows each operand in its role. The last role repeats.
    pub fn operands(&mut self, roles: &[Role]) {
        let Some(last) = roles.last() else { return };
        let operands = self.arguments.operands.clone();
        for (index, operand) in operands.iter().enumerate() {
            let rest = operands.get(index..).unwrap_or_default();
            match roles.get(index).unwrap_or(last) {
                Role::Command => return self.command(rest),
                Role::Launch => return self.launch(rest),
                role => self.argument(*role, operand),
            }
        }
    }

    /// Follows one operand, or one option's value.
    pub fn argument(&mut self, role: Role, value: &Text) {
        let is_settled = value.is_known() && self.folder.is_known();
        match role {
            Role::Text | Role::Dry | Role::Wet | Role::Rest => {}
            Role::Command | Role::Launch | Role::Subcommand => {}
            Role::Read | Role::Count | Role::Maybe | Role::Search | Role::Write | Role::Rewrite
                if value == "-" => {}
            // A count shows no more of a file than the listing did.
            Role::Count | Role::Name if value.is(Gap::Found) => {}
            Role::Read | Role::Maybe if value.is(Gap::Found) => self.search_found(|filter| filter),
            Role::Name | Role::Count | Role::Maybe if !is_settled => self.act(),
            Role::Name => self.touch(value, Effect::Look),
            Role::Count => self.touch(value, Effect::Consult),
            Role::Maybe => self.touch(value, Effect::Mention),
            Role::Read => self.file(Access::Read, value),
            Role::Search => self.search(value, search::everything()),
            Role::Write => self.file(Access::Write, value),
            Role::Change | Role::Remove | Role::Rewrite | Role::Fill | Role::Script
                if self.is_dry() => {}
            Role::Change => self.file(Access::Write, value),
            Role::Remove if value.is(Gap::Found) && self.name != "rmdir" => self.remove_found(),
            Role::Remove => self.file(Access::Remove, value),
            Role::Rewrite => self.touch(value, Effect::Rewrite),
            Role::Fill => self.touch(value, Effect::Fill),
            Role::Folder => self.folder = self.folder.join(value),
            Role::Package => self.folder = Gap::Any.into(),
            Role::Script => self.script(value),
            Role::Shell => self.shell.new_shell(value, &[], &self.moved()),
            Role::Code => self.inline_code(value),
            Role::Opaque => opaque(self),
        }
    }

    /// Follows a sed or awk script, given how to find its files, and tells how many it has.
    fn follow_script(&mut self, script: &Text, files: FindFiles) -> Option<usize> {
        let example = script.example();
        let found = example.as_deref().and_then(files);
        let Some(found) = found.filter(|found| script.is_known() || found.is_empty()) else {
            self.unclear(Reach::Code, "has a script that may run commands or pick its own files");
            return None;
        };
        found.iter().for_each(|(access, path)| self.file(*access, &Text::from(*path)));
        Some(found.len())
    }
}

pub(super) fn opaque(run: &mut Run<'_, '_>) {
    run.unclear(Reach::Anything, "is used in a way that cannot be followed");
}

/// A program about which nothing is known may still be told to fix files, or to run modegate.
fn ordinary(run: &mut Run<'_, '_>) {
    let words = outlines(run.words);
    let fixes = |word: &&str| {
        is_among(word.split('=').next().unwrap_or(word), "--fix --write --in-place --autofix")
    };
    if words.iter().any(fixes) {
        rewrites(run);
    }
    // As in `ssh HOST 'modegate approve ID'`.
    let is_line = |word: &str| word.starts_with("modegate ") && is_approval(word.split(' '));
    if words.iter().any(|word| is_line(word)) || is_approval(words.into_iter().map(base_name)) {
        run.shell.emit(Effect::Approve);
    }
}

pub(super) fn rewrites(run: &mut Run<'_, '_>) {
    if run.is_dry() {
        return;
    }
    let why = format!("{} rewrites files that it does not name", Quoted(run.name));
    run.shell.report(Reach::Edits, why, String::new());
    // The folder itself may be out of bounds.
    if let Some(folder) = run.folder.known().filter(|folder| !folder.is_empty()) {
        run.shell.emit(Effect::Fill(folder.to_owned()));
    }
    // So may a project that an option names.
    for (index, word) in run.words.iter().enumerate() {
        let option = word.outline().split('=').next().unwrap_or_default();
        if !is_among(option, "--manifest-path --project-dir --working-dir --cwd") {
            continue;
        }
        let attached = word.split_once('=').map(|(_, value)| value);
        let path = attached.or_else(|| run.words.get(index + 1).cloned()).unwrap_or_default();
        let folder = path.outline().strip_suffix("Cargo.toml").unwrap_or(path.outline());
        run.argument(Role::Fill, &path.slice(0, folder.len()));
    }
}
