//! Reading and assigning variables.

use std::rc::Rc;

use super::Shell;
use super::expand::is_array;
use super::state::{Elements, Outcome, State, unknown};
use crate::call::Access;
use crate::shell::syntax::{Part, Word};
use crate::shell::text::{Gap, Text, is_among, split_name};
use crate::shell::{Effect, Invocation, Landmark, Reach};
use crate::text::Quoted;

pub const DECLARERS: &str = "export local declare typeset readonly";
const SEARCH_PATHS: &str = "PATH PYTHONPATH NODE_PATH PERL5LIB RUBYLIB";
const MAX_VALUE_BYTES: usize = 1 << 16;

fn size(elements: &[Text]) -> usize {
    elements.iter().map(|element| element.outline().len() + 16).sum()
}

impl Shell<'_> {
    pub(super) fn variable(&mut self, name: &str, state: &State) -> Elements {
        let inherited = |text: Option<String>| text.map_or(Gap::Inherited.into(), Text::from);
        let elements: Elements = match (name, state.variables.get(name)) {
            _ if is_among(name, "? $ # ! RANDOM SECONDS BASHPID PPID UID LINENO") => {
                Rc::new([Gap::Number.into()])
            }
            _ if state.expands_oddly || name.starts_with("BASH") => unknown(),
            ("_" | "-" | "REPLY" | "OPTARG" | "MAPFILE" | "FUNCNAME" | "argv", _) | ("@", None) => {
                unknown()
            }
            (_, Some(elements)) => Rc::clone(elements),
            ("HOME", _) => Rc::new([inherited(self.host.landmark(Landmark::Home))]),
            ("TMPDIR", _) => Rc::new([inherited(self.host.landmark(Landmark::Tmpdir))]),
            ("PWD", _) => Rc::new([self.absolute(&state.folder)]),
            _ => Rc::new([inherited(None)]),
        };
        if self.spend(4 * size(&elements)) { elements } else { unknown() }
    }

    /// The value of `$name`.
    pub(super) fn scalar(&mut self, name: &str, state: &State) -> Text {
        let position = name.parse::<usize>().ok().and_then(|position| position.checked_sub(1));
        let is_positional = position.is_some() || name == "*";
        let elements = self.variable(if is_positional { "@" } else { name }, state);
        match name {
            _ if is_positional && elements.iter().any(|element| element.has(Gap::Any)) => {
                Gap::Any.into()
            }
            "@" | "*" => Text::joined(&*elements, " "),
            _ => elements.get(position.unwrap_or(0)).cloned().unwrap_or_default(),
        }
    }

    /// Notes that a variable whose value is not known is at least not empty.
    pub(super) fn learn_not_empty(&mut self, name: &str, state: &mut Rc<State>) {
        if let [value] = &*self.variable(name, state)
            && !value.is_known()
            && split_name(name).1.is_empty()
        {
            Rc::make_mut(state).set(name, Rc::new([value.clone().not_empty()]));
        }
    }

    /// Follows a word of the form `name=value`.
    pub(super) fn assign(&mut self, word: &Word, state: &mut Rc<State>) {
        let Some(name) = word.assigned() else { return };
        let sign = word.start().get(name.len()..).unwrap_or_default();
        let rest = word.parts.get(1..).unwrap_or_default();
        if matches!(rest, [Part::Array(_)]) && is_among(name, "path cdpath fpath argv") {
            self.unclear(Reach::Anything, name, "has a meaning of its own to zsh");
        }
        let elements = match (sign.strip_prefix('='), rest) {
            (Some(_), [Part::Array(words)])
                if !words.iter().any(|word| word.start().starts_with('[')) =>
            {
                self.fields(words, state).into()
            }
            (Some(start), rest) => {
                let entries = start.split(':').map(|entry| {
                    let (home, entry) = self.tilde(entry, state);
                    home.plus(entry)
                });
                let mut value = Text::joined(&entries.collect::<Vec<_>>(), ":");
                value.push(&self.text(rest, state));
                // This replaces only the first element of an array.
                if is_array(name, state) { unknown() } else { Rc::new([value]) }
            }
            (None, _) => {
                let text = self.text(&word.parts, state);
                if let Some((index, _)) = text.split_once(']').filter(|_| sign.starts_with('[')) {
                    self.calculate(&index.after(name.len()), state);
                }
                self.check_subscript(&text);
                unknown()
            }
        };
        self.set(name, elements, state);
    }

    pub(in crate::shell) fn set(&mut self, name: &str, elements: Elements, state: &mut Rc<State>) {
        self.check_assignment(name, &elements, &state.folder);
        self.spend(64 * (1 + state.variables.len()));
        let is_small = size(&elements) <= MAX_VALUE_BYTES;
        Rc::make_mut(state).set(name, if is_small { elements } else { unknown() });
    }

    /// Bash runs a substitution in text such as `a[$(x)]` if the text is ever used as a number or a name.
    pub(super) fn check_subscript(&mut self, text: &Text) {
        let subscript = text.outline().split_once('[').unwrap_or_default().1;
        if subscript.contains("$(") || subscript.contains('`') {
            let why = "a subscript has a substitution that may be evaluated later";
            self.report(Reach::Code, why.to_owned(), text.filled(" "));
        }
    }

    /// Reports what a variable does to the programs that run after it is set.
    pub(super) fn check_assignment(&mut self, name: &str, elements: &[Text], folder: &Text) {
        let value = Text::joined(elements, " ");
        self.check_subscript(&value);
        self.remember(&value.filled(" "));
        if name == "PATH" {
            // This changes what every name in an `allow` list means.
            let words = [Text::joined([&name.into(), &value], "=")];
            self.invoke(Invocation::new(&words), |shell| shell.emit(Effect::Act));
        }
        if is_among(name, SEARCH_PATHS) {
            for entry in value.split(&[':']).filter(|entry| !entry.starts_with(Gap::Inherited)) {
                self.touch(folder, &if entry == *"" { ".".into() } else { entry }, Effect::Execute);
            }
        }
        let is_viewer = name.ends_with("PAGER") || name.ends_with("EDITOR");
        let is_harmless = value == *""
            || name == "GIT_CONFIG_NOSYSTEM"
            || (name.starts_with("GIT_CONFIG") && value == *"/dev/null")
            || (is_viewer && is_among(value.outline(), "cat true : less vi vim nano"));
        let loads_code = name == "NODE_OPTIONS"
            && ["-r", "--import", "loader"].iter().any(|option| value.outline().contains(option));
        if loads_code || (steers_programs(name) && !is_harmless) {
            let why = format!("{} changes what other commands run or touch", Quoted(name));
            self.report(Reach::Anything, why, value.filled(" "));
        }
        match name {
            "GIT_WORK_TREE" => self.touch(folder, &value, Effect::Fill),
            "GIT_DIR" => self.file(folder, Access::List, &value),
            _ => {}
        }
        if name.starts_with("GIT_TRACE") && !value.is_number() {
            self.file(folder, Access::Write, &value);
        }
        // A variable with such a name may have been exported before, unless scripts use it for themselves.
        const SCRATCH: &str =
            "BASE BRANCH COMMIT DIR FILE FILES OUT PATTERN PR REF REPO ROOT SHA SRC";
        let is_scratch = name.len() == 1 || is_among(name, SCRATCH);
        if (name.contains(|c: char| c.is_ascii_uppercase()) && !is_scratch)
            || name.contains("_config_")
        {
            self.passes_on(name);
        }
    }

    /// Reports a variable that reaches a program's environment.
    pub(in crate::shell) fn passes_on(&mut self, name: &str) {
        const HARMLESS: &str = "LANG TZ NO_COLOR COLUMNS TERM IFS PAGER GIT_PAGER GH_PAGER";
        if !name.starts_with("LC_") && !is_among(name, HARMLESS) {
            self.emit(Effect::Act);
        }
    }

    /// Follows `export`, `local` and the like, whose operands are expanded as assignments.
    pub(super) fn declare(
        &mut self,
        program: &str,
        operands: &[Word],
        mut state: Rc<State>,
    ) -> Outcome {
        let before = Rc::clone(&state);
        let mut words = vec![Text::from(program)];
        for operand in operands {
            let Some(name) = operand.assigned() else {
                // `export $(cat .env)` is another way to source the file.
                let was_sourcing = std::mem::replace(&mut self.is_sourcing, program == "export");
                let fields = self.fields(std::slice::from_ref(operand), &mut state);
                self.is_sourcing = was_sourcing;
                fields.iter().for_each(|field| self.declare_name(program, field, &mut state));
                words.extend(fields);
                continue;
            };
            // Every operand is expanded before any is assigned.
            let mut assigned = Rc::clone(&before);
            self.assign(operand, &mut assigned);
            let elements = self.variable(name, &assigned);
            words.push(Text::joined([&name.into(), &Text::joined(&*elements, " ")], "="));
            // `local` fails outside a function, and a read-only variable keeps its value.
            let fails = program == "local" && self.calls.is_empty();
            Rc::make_mut(&mut state).set(name, if fails { unknown() } else { elements });
        }
        Rc::make_mut(&mut state).expands_oddly |= program == "readonly";
        // What is exported may change what a listed program does, so this needs an entry itself.
        self.invoke(Invocation::new(&words), |shell| {
            if program != "local" {
                shell.emit(Effect::Act);
            }
        });
        Outcome::either(state)
    }

    /// Follows an operand of a builtin that may set the variable it names.
    pub(super) fn declare_name(&mut self, program: &str, operand: &Text, state: &mut Rc<State>) {
        self.check_subscript(operand);
        let (name, rest) = split_name(operand.outline());
        let declares = is_among(program, DECLARERS);
        if let Some(letters) = operand.outline().strip_prefix(['-', '+']) {
            if declares && letters.contains(['n', 'f', 'i']) {
                let does = "passes on a function, or has a variable's value evaluated";
                self.unclear(Reach::Anything, program, does);
            }
            Rc::make_mut(state).expands_oddly |=
                declares && !letters.chars().all(|letter| "-axgp".contains(letter));
        } else if !operand.split(&['=']).next().is_some_and(|name| name.is_known()) {
            let does = "sets a variable whose name is only known once the command runs";
            self.unclear(Reach::Anything, program, does);
        } else if rest.starts_with('=') && operand.has_only(&[Gap::Number]) {
            self.check_assignment(name, &[operand.after(name.len() + 1)], &state.folder);
            Rc::make_mut(state).forget(name);
        } else if program == "unset" {
            Rc::make_mut(state).forget(name);
        } else if !(name.is_empty() || (program == "export" && rest.is_empty())) {
            self.set(name, unknown(), state);
        }
    }
}

/// Whether a variable's value can change a verdict even if the command never expands it.
pub fn is_significant(name: &str) -> bool {
    steers_programs(name)
        || is_among(name, SEARCH_PATHS)
        || is_among(name, "HOME PWD OLDPWD NODE_OPTIONS")
        || name.starts_with("GIT_TRACE")
}

/// Whether a variable makes the shell or a well-known program run code or touch other files.
fn steers_programs(name: &str) -> bool {
    const NAMES: &str = "BASH_ENV ZDOTDIR SHELLOPTS BASHOPTS BASH_ALIASES BASH_CMDS PROMPT_COMMAND \
        PS0 PS1 PS4 CDPATH DIRSTACK GLOBIGNORE EXECIGNORE HISTFILE POSIXLY_CORRECT NULLCMD \
        READNULLCMD LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES VISUAL LESSOPEN TAR_OPTIONS TAPE \
        GZIP ZIPOPT UNZIP GREP_OPTIONS RIPGREP_CONFIG_PATH WGETRC CURL_HOME RSYNC_RSH PERL5OPT \
        PYTHONINSPECT GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_EXEC_PATH GIT_EXTERNAL_DIFF GIT_SSH \
        GIT_SSH_COMMAND GIT_ASKPASS";
    is_among(name, NAMES)
        || ["GIT_CONFIG", "BASH_FUNC_", "MODEGATE_"].iter().any(|prefix| name.starts_with(prefix))
        || name.ends_with("PAGER")
        || name.ends_with("EDITOR")
}
