//! Reading and assigning variables.

use std::rc::Rc;

use super::Shell;
use super::world::{Elements, Outcome, World, unknown};
use crate::call::Access;
use crate::shell::syntax::{Part, Word};
use crate::shell::value::{
    INHERITED, NUMBER, UNKNOWN, is_known, is_nearly_known, is_number, name_length,
};
use crate::shell::{Effect, Invocation, Landmark};

const MAX_VALUE_BYTES: usize = 1 << 16;

impl Shell<'_> {
    pub(super) fn variable(&mut self, name: &str, world: &World) -> Elements {
        let one = |text: Option<String>| -> Elements {
            Rc::new([text.unwrap_or_else(|| INHERITED.to_string())])
        };
        let elements = match (name, world.variables.get(name)) {
            ("?" | "$" | "#" | "RANDOM" | "SECONDS" | "BASHPID" | "PPID" | "UID" | "LINENO", _) => {
                one(Some(NUMBER.to_string()))
            }
            _ if world.blind || name.starts_with("BASH") => unknown(),
            ("_" | "-" | "REPLY" | "OPTARG" | "MAPFILE" | "FUNCNAME", _) | ("@", None) => unknown(),
            (_, Some(elements)) => Rc::clone(elements),
            ("HOME", _) => one(self.host.landmark(Landmark::Home)),
            ("TMPDIR", _) => one(self.host.landmark(Landmark::Tmpdir)),
            ("PWD", _) => one(Some(self.absolute(&world.folder))),
            _ => one(None),
        };
        if self.spend(elements.iter().map(|element| element.len() + 8).sum()) {
            elements
        } else {
            unknown()
        }
    }

    /// The value of `$name`.
    pub(super) fn scalar(&mut self, name: &str, world: &World) -> String {
        let position = name.parse::<usize>().ok().filter(|position| *position > 0);
        let is_positional = position.is_some() || name == "*";
        let elements = self.variable(if is_positional { "@" } else { name }, world);
        match name {
            _ if elements.iter().any(|element| element.contains(UNKNOWN)) && is_positional => {
                UNKNOWN.to_string()
            }
            "@" | "*" => elements.join(" "),
            _ => elements
                .get(position.map_or(0, |position| position - 1))
                .cloned()
                .unwrap_or_default(),
        }
    }

    /// Follows a word of the form `name=value`.
    pub(super) fn assign(&mut self, word: &Word, world: &mut Rc<World>) {
        let Some(name) = word.assigned() else { return };
        let sign = word.start().get(name.len()..).unwrap_or_default();
        let elements = match (sign.strip_prefix('='), word.parts.get(1..).unwrap_or_default()) {
            (Some(_), [Part::Array(words)])
                if !words.iter().any(|word| word.start().starts_with('[')) =>
            {
                self.fields(words, world).into()
            }
            (Some(start), rest) => {
                let mut value = String::new();
                for (index, entry) in start.split(':').enumerate() {
                    let (home, entry) = self.tilde(entry, world);
                    value.extend([if index > 0 { ":" } else { "" }, &home, entry]);
                }
                value.push_str(&self.text(rest, world));
                // This replaces only the first element of an array.
                let is_array = world.variables.get(name).is_some_and(|elements| elements.len() > 1);
                if is_array { unknown() } else { Rc::new([value]) }
            }
            (None, _) => {
                let text = self.text(&word.parts, world);
                if let Some((index, _)) =
                    text.get(name.len()..).and_then(|rest| rest.strip_prefix('[')?.split_once(']'))
                {
                    self.calculate(index, world);
                }
                self.check_subscript(&text);
                unknown()
            }
        };
        self.set(name, elements, world);
    }

    pub(in crate::shell) fn set(&mut self, name: &str, elements: Elements, world: &mut Rc<World>) {
        self.check_assignment(name, &elements, &world.folder);
        let is_small =
            elements.iter().map(|element| element.len() + 8).sum::<usize>() <= MAX_VALUE_BYTES;
        Rc::make_mut(world).set(name, if is_small { elements } else { unknown() });
    }

    /// Bash runs a substitution in text such as `a[$(x)]` if the text is ever used as a number or a name.
    pub(super) fn check_subscript(&mut self, text: &str) {
        if text.split_once('[').is_some_and(|(_, rest)| rest.contains("$(") || rest.contains('`')) {
            self.unclear("a subscript", "has a substitution that may be evaluated later");
        }
    }

    /// Reports what a variable does to the programs that run after it is set.
    pub(super) fn check_assignment(&mut self, name: &str, elements: &[String], folder: &str) {
        let value = elements.join(" ");
        self.check_subscript(&value);
        if name == "PATH" {
            // This changes what every name in an `allow` list means.
            self.emit(Effect::Run(Invocation {
                words: vec![format!("PATH={value}")],
                launched: false,
            }));
        }
        if matches!(name, "PATH" | "PYTHONPATH" | "NODE_PATH" | "PERL5LIB" | "RUBYLIB") {
            for entry in value.split(':').filter(|entry| !entry.starts_with(INHERITED)) {
                self.touch(folder, if entry.is_empty() { "." } else { entry }, Effect::Execute);
            }
        }
        let is_harmless =
            matches!(&*value, "" | "cat" | "true" | ":" | "less" | "vi" | "vim" | "nano");
        if steers_programs(name)
            && !(is_harmless
                && (value.is_empty() || name.ends_with("PAGER") || name.ends_with("EDITOR")))
        {
            self.unclear(name, "changes what other commands run or touch");
        }
        if name == "NODE_OPTIONS"
            && ["-r", "--import", "loader"].iter().any(|option| value.contains(option))
        {
            self.unclear(name, "loads code into other commands");
        }
        if name.starts_with("GIT_TRACE") && !is_number(&value) {
            self.touch(folder, &value, |path| Effect::File(Access::Write, path));
        }
        let is_local = !name.contains(|c: char| c.is_ascii_uppercase()) || name.starts_with("LC_");
        if !is_local
            && !matches!(
                name,
                "LANG" | "TZ" | "NO_COLOR" | "COLUMNS" | "TERM" | "IFS" | "PAGER" | "GIT_PAGER"
            )
        {
            self.emit(Effect::Act);
        }
    }

    /// Follows `export`, `local` and the like, whose operands are expanded as assignments.
    pub(super) fn declare(
        &mut self,
        program: &str,
        operands: &[Word],
        mut world: Rc<World>,
    ) -> Outcome {
        let before = Rc::clone(&world);
        let mut words = vec![program.to_owned()];
        for operand in operands {
            let Some(name) = operand.assigned() else {
                let fields = self.fields(std::slice::from_ref(operand), &mut world);
                fields.iter().for_each(|field| self.declare_name(program, field, &mut world));
                words.extend(fields);
                continue;
            };
            // Every operand is expanded before any is assigned.
            let mut assigned = Rc::clone(&before);
            self.assign(operand, &mut assigned);
            let elements = self.variable(name, &assigned);
            words.push(format!("{name}={}", elements.join(" ")));
            // `local` fails outside a function, and a read-only variable keeps its value.
            let fails = program == "local" && self.calls.is_empty();
            Rc::make_mut(&mut world).set(name, if fails { unknown() } else { elements });
        }
        Rc::make_mut(&mut world).blind |= program == "readonly";
        self.emit(Effect::Run(Invocation { words, launched: false }));
        Outcome::either(world)
    }

    /// Follows an operand of a builtin that may set the variable it names.
    pub(super) fn declare_name(&mut self, program: &str, operand: &str, world: &mut Rc<World>) {
        self.check_subscript(operand);
        let (name, rest) = operand.split_at(name_length(operand));
        let declares = matches!(program, "export" | "local" | "declare" | "typeset" | "readonly");
        if let Some(letters) = operand.strip_prefix(['-', '+']) {
            if declares && letters.contains(['n', 'f', 'i']) {
                self.unclear(program, "passes on a function, or has a variable's value evaluated");
            }
            Rc::make_mut(world).blind |=
                declares && !letters.chars().all(|letter| "-axgp".contains(letter));
        } else if !is_known(rest.split('=').next().unwrap_or(rest)) {
            self.unclear(program, "sets a variable whose name is only known once the command runs");
        } else if let Some(value) = rest.strip_prefix('=').filter(|value| is_nearly_known(value)) {
            self.check_assignment(name, &[value.to_owned()], &world.folder);
            Rc::make_mut(world).forget(name);
        } else if program == "unset" {
            Rc::make_mut(world).forget(name);
        } else if !(name.is_empty() || (program == "export" && rest.is_empty())) {
            self.set(name, unknown(), world);
        }
    }
}

/// Whether a variable makes the shell or a well-known program run code or touch other files.
fn steers_programs(name: &str) -> bool {
    const NAMES: &str = "BASH_ENV ZDOTDIR SHELLOPTS BASHOPTS BASH_ALIASES BASH_CMDS PROMPT_COMMAND PS0 PS1 PS4 CDPATH \
        DIRSTACK GLOBIGNORE EXECIGNORE HISTFILE POSIXLY_CORRECT LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES VISUAL LESSOPEN \
        TAR_OPTIONS TAPE GZIP ZIPOPT UNZIP GREP_OPTIONS RIPGREP_CONFIG_PATH WGETRC CURL_HOME RSYNC_RSH PERL5OPT \
        PYTHONINSPECT GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_EXEC_PATH GIT_EXTERNAL_DIFF GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS";
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && (NAMES.split(' ').any(|known| known == name)
            || ["GIT_CONFIG", "BASH_FUNC_", "MODEGATE_"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
            || name.ends_with("PAGER")
            || name.ends_with("EDITOR"))
}
