//! Shells and interpreters: code in a file, in an argument or on the input.

use super::{Content, Role, Run};
use crate::shell::run::Input;
use crate::shell::text::{Gap, Text, base_name, is_among};
use crate::shell::{Effect, Invocation, Reach};
use crate::text::Quoted;

fn reach_of(code: &Text) -> Reach {
    if code.has_only(&[Gap::Number]) { Reach::Code } else { Reach::Anything }
}

impl Run<'_, '_> {
    pub(super) fn inline_code(&mut self, code: &Text) {
        self.note(Content::Text, code);
        self.unclear(reach_of(code), "runs code that is given inline");
    }

    fn code_from_input(&mut self) {
        let (reach, code) = match &self.shell.input {
            Input::Text(code) => (reach_of(code), code.filled(" ")),
            _ => (Reach::Anything, self.shell.echoed.clone()),
        };
        let why = format!("{} runs whatever code reaches its input", Quoted(self.name));
        self.shell.report(
            reach,
            why,
            format!("{code} {}", Text::joined(self.words, " ").filled(" ")),
        );
    }

    /// An entry that names the script holds although it is not started by itself.
    fn script_with_arguments(&mut self, words: &[Text]) {
        let Some(script) = words.first() else { return };
        self.argument(Role::Script, script);
        if !self.is_dry()
            && self.shell.spend(words.iter().map(|word| 96 + word.outline().len()).sum())
        {
            self.shell.invoke(Invocation { launched: true, ..Invocation::new(words) }, |_| ());
        }
    }

    pub(super) fn script(&mut self, path: &Text) {
        const EXTENSIONS: &str =
            "sh bash zsh py js mjs cjs jsx ts mts cts tsx rb pl php lua go mk awk sed sql";
        let text = path.outline();
        if text == "-" {
            return self.code_from_input();
        }
        if text.starts_with('+') || text.starts_with("data:") {
            return self.inline_code(path);
        }
        self.touch(path, Effect::Execute);
        // An interpreter that is given something other than code shows it in its errors.
        if base_name(text).rsplit_once('.').is_some_and(|(_, end)| !is_among(end, EXTENSIONS)) {
            self.argument(Role::Maybe, path);
        }
    }
}

/// Runs the first operand, unless an option gives the code or a module to run.
pub fn interpreter(run: &mut Run<'_, '_>) {
    let operands = run.arguments.operands.clone();
    // The flags that a row lists are those with which it does not wait for code.
    let has_other_work = run.arguments.options.iter().any(|option| option.value.is_none())
        && !(matches!(run.name, "perl" | "ruby") && run.has("-FiMm"));
    // The first operand may be an unknown option's value, with more options after it.
    if let [value, rest @ ..] = &*operands
        && !rest.is_empty()
        && run.arguments.is_doubtful
        && !run.has_role(Role::Rest)
        && !run.has_role(Role::Code)
        && !value.outline().contains(['.', '/'])
        && !run.exists(value)
    {
        let state = run.moved();
        run.shell.nested(|shell| shell.row(run.name, run.program, rest, &state));
    }
    match operands.first() {
        // With `node -pe CODE`, the code is among them.
        _ if run.has_role(Role::Code) => {
            operands.iter().for_each(|word| run.note(Content::Text, word))
        }
        _ if run.has_role(Role::Rest) => run.launch(&operands),
        Some(_) => run.script_with_arguments(&operands),
        None if has_other_work || run.has("-fS") => {}
        None => run.code_from_input(),
    }
}

/// Also Ruby, which has Perl's options.
pub fn perl(run: &mut Run<'_, '_>) {
    for module in run.values("-MmIr") {
        if module.has(Gap::Any) || module.outline().contains([' ', ';', '(', '{', '`', '\n']) {
            run.unclear(reach_of(&module), "is given code in place of a module");
        } else if module.outline().contains('/') {
            run.touch(&module, Effect::Execute);
        }
    }
    let has_code = run.has_role(Role::Code);
    if !has_code {
        interpreter(run);
    }
    for file in run.arguments.operands.clone().iter().skip(usize::from(!has_code)) {
        match run.value("-i") {
            Some(suffix) => run.update(file, &suffix),
            None if has_code => run.argument(Role::Maybe, file),
            None => {}
        }
    }
}

pub fn shell(run: &mut Run<'_, '_>) {
    if !run
        .values("-o")
        .iter()
        .all(|name| is_among(name.outline(), "pipefail errexit nounset xtrace"))
    {
        run.unclear(Reach::Anything, "changes how the shell reads commands");
    }
    match run.arguments.operands.clone().split_first() {
        Some((code, arguments)) if run.has("-c") => {
            run.shell.new_shell(code, arguments, &run.moved())
        }
        Some((script, _)) if script != "-" && !run.has("-s") => {
            run.script_with_arguments(&run.arguments.operands.clone())
        }
        _ if run.has_role(Role::Dry) => {}
        _ => {
            run.code_from_input();
            if let Input::Text(code) = std::mem::take(&mut run.shell.input) {
                run.argument(Role::Shell, &code);
                run.shell.input = Input::Text(code);
            }
        }
    }
}

/// Each operand may be a file of code, or something else such as the name of a test.
pub fn tests(run: &mut Run<'_, '_>) {
    for operand in run.arguments.operands.clone() {
        if let Some(name) = operand.known().filter(|name| name.contains('.')) {
            run.load(name.split("::").next().unwrap_or(name));
        }
    }
}

pub fn make(run: &mut Run<'_, '_>) {
    ["Makefile", "makefile", "GNUmakefile"].iter().for_each(|file| run.load(file));
}

/// SQL touches other files only through SQLite's own commands and functions.
pub fn sqlite(run: &mut Run<'_, '_>) {
    let only_shows = |command: &str| {
        ["tables", "schema", "indexes", "mode", "header", "dump"]
            .iter()
            .any(|name| command.starts_with(name))
    };
    for sql in run.arguments.operands.clone().into_iter().skip(1).chain(run.values("-cmd")) {
        let mut commands =
            sql.outline().lines().filter_map(|line| line.trim_start().strip_prefix('.'));
        if sql.has(Gap::Any) || sql.outline().contains("file(") || !commands.all(only_shows) {
            run.inline_code(&sql);
        }
    }
}

/// An operand that is no subcommand is a script.
pub fn deno(run: &mut Run<'_, '_>) {
    if run.arguments.operands.is_empty() { interpreter(run) } else { tests(run) }
}
