//! What programs do with their arguments. The facts are in `table`; the rest interprets them.

mod arguments;
mod awk;
mod commands;
mod content;
mod files;
mod find;
mod git;
mod model;
mod search;
mod sed;
mod table;
mod transfer;

use std::{borrow::Cow, rc::Rc};

use super::run::{Input, Shell, World};
use super::value::{self, FOUND, INHERITED, UNKNOWN, base_name, is_known, is_nearly_known};
use super::{Effect, Invocation};
use crate::text::Quoted;
use arguments::Arguments;
pub(super) use content::{Content, contents};
use model::{Program, Role, Switch};
pub use table::usual_name;

const REWRITES: &str = "rewrites files that it does not name";

/// One run of a program that is being worked out.
struct Run<'a, 'h> {
    shell: &'a mut Shell<'h>,
    name: &'a str,
    arguments: Arguments<'a>,
    world: &'a Rc<World>,
    /// Where its relative paths count from, which an option may change.
    folder: Cow<'a, str>,
}

impl Shell<'_> {
    /// Follows a command that is neither a function nor a builtin that changes the shell's state.
    pub(super) fn program(&mut self, words: &[&str], world: &Rc<World>, launched: bool) {
        let Some((path, arguments)) = words.split_first() else { return };
        if !self.spend(words.iter().map(|word| word.len() + 8).sum()) {
            return;
        }
        self.emit(Effect::Run(Invocation::new(words, launched)));
        if !is_known(base_name(path)) || (!is_known(path) && !path.starts_with(INHERITED)) {
            return self.unclear(path, "is a program that is only known once the command runs");
        }
        let is_installed = !path.contains('/')
            || ["/bin/", "/usr/bin/"]
                .iter()
                .any(|folder| path.strip_prefix(folder) == Some(base_name(path)));
        if !is_installed {
            self.emit(Effect::Act);
            if is_known(path) {
                self.touch(&world.folder, path, Effect::Execute);
            }
        }
        let name = table::usual_name(path);
        if name == "find" {
            self.nested(|shell| shell.find(arguments, world));
        } else {
            self.row(&name, table::find(&name).unwrap_or(table::ORDINARY), arguments, world);
        }
    }

    fn row(&mut self, name: &str, program: &'static Program, words: &[&str], world: &Rc<World>) {
        if let ["--version" | "--help"] = words {
            if !program.switches.contains(&Switch::Plain) {
                self.emit(Effect::Act);
            }
            return;
        }
        let arguments = Arguments::parse(program, words);
        let fixes = |word: &&str| {
            matches!(word.split('=').next(), Some("--fix" | "--write" | "--in-place" | "--autofix"))
        };
        let is_fixing = arguments.has(Switch::MayFix) && words.iter().any(fixes);
        Run { shell: self, name, arguments, world, folder: Cow::Borrowed(&world.folder) }
            .follow(is_fixing);
    }
}

impl Run<'_, '_> {
    fn has(&self, switch: Switch) -> bool {
        self.arguments.has(switch)
    }

    fn unclear(&mut self, does: &str) {
        self.shell.unclear(self.name, does);
    }

    fn touch(&mut self, path: &str, effect: impl FnOnce(String) -> Effect) {
        self.shell.touch(&self.folder, path, effect);
    }

    fn load(&mut self, file: &str) {
        if is_nearly_known(&self.folder) {
            self.touch(file, Effect::Load);
        }
    }

    fn follow(mut self, is_fixing: bool) {
        if let Some(word) = self.arguments.puzzling {
            let word = value::shown(word);
            self.unclear(&format!("has the argument {}, whose effect is not known", Quoted(&word)));
        }
        if self.has(Switch::Opaque) {
            self.unclear("is used in a way that cannot be followed");
        }
        for (role, value) in
            self.arguments.values.clone().into_iter().filter(|(role, _)| *role != Role::Sed)
        {
            self.argument(role, value);
        }
        if let Some(script) = sed::joined(&self.arguments.values) {
            self.argument(Role::Sed, &script);
        }
        if self.has(Switch::RunsMakefile) {
            ["Makefile", "makefile", "GNUmakefile"].iter().for_each(|file| self.load(file));
        }
        if self.operands() {
            return;
        }
        if self.has(Switch::RunsPackage) {
            self.load("package.json");
        }
        if self.has(Switch::ShowsHistory) {
            self.shell.emit(Effect::History);
            self.file_argument(Role::Name, ".");
        }
        if !self.has(Switch::Plain) {
            self.shell.emit(Effect::Act);
        }
        if self.has(Switch::Extracts) {
            self.argument(Role::Fill, self.arguments.value(Role::Target).unwrap_or("."));
        }
        self.shell.upsets += usize::from(matches!(self.name, "chmod" | "chown" | "chgrp"));
        if self.has(Switch::ChangesPolicy) {
            self.shell.emit(Effect::ChangePolicy);
        }
        if !self.arguments.is_dry() && (is_fixing || self.has(Switch::Rewrites)) {
            self.unclear(REWRITES);
        }
    }

    /// Follows the operands, and tells whether they pick a subcommand that has its own row.
    fn operands(&mut self) -> bool {
        let mut operands = self.arguments.operands.clone();
        // BSD's `sed -i ''` has its empty suffix as an argument of its own.
        if self.arguments.role(0) == Role::Sed
            && operands.len() > 1
            && operands.first() == Some(&"")
        {
            operands.remove(0);
        }
        for (index, operand) in operands.iter().enumerate() {
            let rest = operands.get(index..).unwrap_or_default();
            match self.arguments.role(index) {
                Role::Sub => return self.subcommand(rest),
                Role::Command => self.command(rest),
                Role::Launch => self.launch(rest),
                Role::Shell => {
                    self.shell.new_shell(operand, rest.get(1..).unwrap_or_default(), &self.moved())
                }
                Role::Line => self.argument(Role::Snippet, &rest.join(" ")),
                Role::Script => self.argument(Role::Script, operand),
                Role::Source => self.transfer(rest),
                Role::Key => self.configure(rest),
                role => {
                    self.argument(role, operand);
                    continue;
                }
            }
            return false;
        }
        self.missing_operand(self.arguments.role(operands.len()), operands.len());
        false
    }

    /// Follows what the program does when its operands end before one in this role.
    fn missing_operand(&mut self, role: Role, count: usize) {
        let has_had_one = count > 0 && self.arguments.role(count - 1) == role;
        match (role, self.shell.input.clone()) {
            _ if has_had_one => {}
            (Role::Search | Role::Name | Role::Grepped, input)
                if self.has(Switch::SearchesHere) =>
            {
                let has_path = self.arguments.value(Role::Grepped).is_some();
                if !has_path && (matches!(input, Input::Other) || !self.has(Switch::PrefersPipe)) {
                    self.argument(role, ".");
                }
            }
            (Role::Read | Role::Search, Input::Names(listing)) if self.has(Switch::PicksLines) => {
                self.shell.printed = Some(listing)
            }
            (Role::Patch, Input::Text(patch)) => self.argument(role, &patch),
            (Role::Patch, _) => self.unclear("applies a patch that cannot be seen"),
            _ if self.arguments.is_dry() => {}
            (Role::Fill, _) => self.argument(role, "."),
            (Role::Rewrite, _) if self.arguments.value(Role::Rewrite).is_none() => {
                self.unclear(REWRITES)
            }
            _ if self.has(Switch::NeedsOperand) => {
                self.unclear("runs whatever code reaches its input")
            }
            _ => {}
        }
    }

    /// Follows one value or operand.
    fn argument(&mut self, role: Role, value: &str) {
        match role {
            Role::Folder => self.folder = Cow::Owned(value::join(&self.folder, value)),
            Role::Code => self.unclear("runs code that is given inline"),
            Role::Ref => self.shell.emit(Effect::Act),
            Role::Test if value.contains('.') && is_nearly_known(value) => {
                self.load(value.split("::").next().unwrap_or(value))
            }
            Role::Mode => self.shell.emit(Effect::ChangePolicy),
            Role::Package => self.folder = Cow::Owned(UNKNOWN.to_string()),
            Role::Snippet => self.shell.new_shell(value, &[], &self.moved()),
            Role::Module if value.contains([' ', ';', '(', '{', '`', '\n', UNKNOWN]) => {
                self.argument(Role::Code, value)
            }
            Role::Module if value.contains('/') => self.touch(value, Effect::Execute),
            Role::Sql if is_sql_with_files(value) => self.argument(Role::Code, value),
            Role::ShellOption if matches!(value, "pipefail" | "errexit" | "nounset" | "xtrace") => {
            }
            Role::ShellOption => self.unclear("changes how the shell reads commands"),
            Role::Script if self.arguments.is_dry() => {}
            Role::Script
                if value == "-" || value.starts_with('+') || value.starts_with("data:") =>
            {
                self.unclear("runs code that is not in a file")
            }
            Role::Script => {
                self.touch(value, Effect::Execute);
                // An interpreter that is given something other than code shows it in its errors.
                if !is_named_as_code(value) {
                    self.touch(value, Effect::Mention);
                }
            }
            Role::Sed | Role::Awk => {
                let files = if role == Role::Sed { sed::files(value) } else { awk::files(value) };
                match files.filter(|_| is_nearly_known(value)) {
                    Some(files) => files.into_iter().for_each(|(access, path)| {
                        self.touch(path, |path| Effect::File(access, path))
                    }),
                    None => {
                        self.unclear("has a script that may run commands or pick its own files")
                    }
                }
            }
            Role::Tracked | Role::Shown | Role::Grepped | Role::Setting => {
                self.git_argument(role, value)
            }
            Role::Read | Role::Search | Role::Maybe | Role::Count
                if value.len() == 1 && value.starts_with(FOUND) =>
            {
                self.read_found(role)
            }
            Role::Search => self.search(value),
            _ => self.file_argument(role, value),
        }
    }
}

fn is_named_as_code(path: &str) -> bool {
    const EXTENSIONS: &str =
        "sh bash zsh py js mjs cjs jsx ts mts cts tsx rb pl php lua go mk awk sed sql";
    base_name(path)
        .rsplit_once('.')
        .is_none_or(|(_, extension)| EXTENSIONS.split(' ').any(|known| known == extension))
}

fn is_sql_with_files(sql: &str) -> bool {
    let only_shows = |command: &str| {
        ["tables", "schema", "indexes", "mode", "header", "dump"]
            .iter()
            .any(|name| command.starts_with(name))
    };
    sql.contains(UNKNOWN)
        || sql.contains("file(")
        || sql
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix('.'))
            .any(|command| !only_shows(command))
}
