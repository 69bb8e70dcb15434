//! Words to the arguments that a program gets.

use std::rc::Rc;

use super::Shell;
use super::braces::{self, Piece};
use super::world::World;
use crate::call::shell::syntax::{Node, Operator, Part, Word};
use crate::call::shell::value::{INHERITED, NUMBER, UNKNOWN, is_known, name_length};
use crate::call::shell::{Landmark, glob};

/// Longer patterns and values are not matched, since that may take quadratic time.
const MAX_MATCHED_BYTES: usize = 1024;

/// The arguments that one word is turning into, each as a pattern.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    current: Option<String>,
}

impl Fields {
    fn push(&mut self, text: &str, quoted: bool) {
        let current = self.current.get_or_insert_default();
        if quoted { glob::push_escaped(current, text) } else { current.push_str(text) }
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }

    /// Adds an expansion's value, which is split at blanks unless it is quoted.
    fn push_value(&mut self, value: &str, quoted: bool) {
        if quoted {
            return self.push(value, true);
        }
        if value.contains([UNKNOWN, '\\']) {
            self.push("\0", false);
            self.end();
            return self.push("\0", false);
        }
        for (index, piece) in value.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.end();
            }
            if !piece.is_empty() {
                self.push(piece, false);
            }
        }
    }
}

impl Shell<'_> {
    pub(super) fn fields(&mut self, words: &[Word], world: &mut Rc<World>) -> Vec<String> {
        let mut arguments = Vec::with_capacity(words.len());
        for word in words {
            if let [Part::Text { text, quoted, .. }] = &*word.parts
                && (*quoted || !text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{' | b'~')))
            {
                self.spend(text.len() + 8);
                arguments.push(text.clone());
            } else if !braces::has_braces(&word.parts) {
                let pieces: Vec<_> = word.parts.iter().map(piece).collect();
                self.expand(&pieces, world, &mut arguments);
            } else if let Some(words) = braces::expand(&word.parts) {
                words.iter().for_each(|pieces| self.expand(pieces, world, &mut arguments));
            } else {
                self.text(&word.parts, world);
                arguments.extend([UNKNOWN, UNKNOWN].map(String::from));
            }
        }
        arguments
    }

    fn expand(&mut self, pieces: &[Piece<'_>], world: &mut Rc<World>, arguments: &mut Vec<String>) {
        let mut fields = Fields::default();
        for (index, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Bare(text) if text.is_empty() => {}
                Piece::Bare(text) if index == 0 => {
                    // A tilde also expands in any word that looks like an assignment, such as `of=~/x`.
                    let name = name_length(text);
                    let start = if name > 0 && text.get(name..=name) == Some("=") { name + 1 } else { 0 };
                    let (before, after) = text.split_at(start);
                    let (home, rest) = self.tilde(after, world);
                    fields.push(before, false);
                    fields.push(&home, true);
                    fields.push(rest, false);
                }
                Piece::Bare(text) => fields.push(text, false),
                Piece::Part(part) => self.push_part(part, world, &mut fields),
            }
        }
        fields.end();
        for pattern in fields.done {
            if !self.spend(pattern.len() + 8) || !glob::is_pattern(&pattern) || !is_known(&pattern) {
                arguments.push(glob::unescape(&pattern));
                continue;
            }
            let is_plain = !world.blind
                && pattern.len() <= MAX_MATCHED_BYTES
                && !pattern.contains("[=")
                && !pattern.contains("[.");
            let is_rooted = pattern.starts_with('/') || is_known(&world.folder);
            match (is_plain && is_rooted).then(|| self.host.glob(&world.folder, &pattern)).flatten() {
                Some(matches) if matches.is_empty() => arguments.push(glob::unescape(&pattern)),
                Some(matches) => {
                    self.spend(matches.iter().map(String::len).sum());
                    arguments.extend(matches);
                }
                None => arguments.extend([UNKNOWN, UNKNOWN].map(String::from)),
            }
        }
    }

    fn push_part(&mut self, part: &Part, world: &mut Rc<World>, fields: &mut Fields) {
        match part {
            Part::Text { text, quoted, .. } => fields.push(text, *quoted),
            Part::Variable { name, operator, quoted, .. }
                if *operator == Operator::Elements || (name == "@" && *operator == Operator::None) =>
            {
                for (index, element) in self.variable(name, world).iter().enumerate() {
                    if index > 0 {
                        fields.end();
                    }
                    // An unknown array may have any number of elements.
                    fields.push_value(element, *quoted && !element.contains(UNKNOWN));
                }
            }
            _ => {
                let value = self.value(part, world);
                let quoted = matches!(
                    part,
                    Part::Variable { quoted: true, .. }
                        | Part::Substitution { quoted: true, .. }
                        | Part::Opaque { quoted: true, .. }
                );
                let splits_oddly = !quoted && world.variables.contains_key("IFS") && is_known(&value);
                fields.push_value(if splits_oddly { "\0" } else { &value }, quoted);
            }
        }
    }

    /// Splits off a leading tilde, and gives the folder that it stands for.
    pub(super) fn tilde<'t>(&mut self, text: &'t str, world: &World) -> (String, &'t str) {
        let (prefix, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        match prefix {
            "~" => (self.scalar("HOME", world), rest),
            "~+" => (self.scalar("PWD", world), rest),
            _ if prefix.starts_with('~') => (UNKNOWN.to_string(), rest),
            _ => (String::new(), text),
        }
    }

    /// Expands without splitting or globs.
    pub(super) fn text(&mut self, parts: &[Part], world: &mut Rc<World>) -> String {
        parts.iter().map(|part| self.value(part, world)).collect()
    }

    pub(super) fn value(&mut self, part: &Part, world: &mut Rc<World>) -> String {
        match part {
            Part::Text { text, .. } => {
                if self.spend(text.len()) {
                    text.clone()
                } else {
                    String::new()
                }
            }
            Part::Variable { name, operator, operand, .. } => self.parameter(name, *operator, operand, world),
            Part::Substitution { script, .. } => {
                self.nested(|shell| shell.subshell(script, Rc::clone(world).into()));
                self.output(script, world)
            }
            Part::Process(script) => {
                self.nested(|shell| shell.subshell(script, Rc::clone(world).into()));
                "/dev/null".to_owned()
            }
            Part::Arithmetic(parts) => self.evaluate(parts, NUMBER, world),
            Part::Opaque { parts, .. } => self.evaluate(parts, UNKNOWN, world),
            Part::Array(words) => {
                self.fields(words, world);
                UNKNOWN.to_string()
            }
        }
    }

    /// Follows an expression whose value is `mark`, as is that of any variable it may assign.
    fn evaluate(&mut self, parts: &[Part], mark: char, world: &mut Rc<World>) -> String {
        self.abandoned.add(&Rc::clone(world).into());
        let text = self.text(parts, world);
        self.check_subscript(&text);
        if text.ends_with("@P") || (text.starts_with('!') && text.contains('=')) {
            self.unclear(&text, "treats a variable's value as code or as a name");
        }
        self.assign_within(&text, mark, world);
        if text.starts_with("PIPESTATUS[") { NUMBER } else { mark }.to_string()
    }

    fn parameter(
        &mut self,
        name: &str,
        operator: Operator,
        operand: &[Part],
        world: &mut Rc<World>,
    ) -> String {
        let value = if operator == Operator::Elements {
            self.variable(name, world).join(" ")
        } else {
            self.scalar(name, world)
        };
        let mut pattern = Fields::default();
        for part in operand {
            let text = self.value(part, world);
            pattern.push(&text, matches!(part, Part::Text { quoted: true, .. }));
        }
        let pattern = pattern.current.unwrap_or_default();
        // Quotes, tildes and expansions in an operand have rules of their own.
        let is_plain = operand.iter().all(|part| matches!(part, Part::Text { quoted: false, .. }))
            && !pattern.starts_with('~');
        let (drops_prefix, longest) = match operator {
            Operator::None | Operator::Elements => return value,
            Operator::Default if is_known(&value) && !value.is_empty() => return value,
            Operator::Default if is_plain && (value.is_empty() || (name == "TMPDIR" && value == "\u{2}")) => {
                return pattern;
            }
            Operator::Default
                if is_plain && value == "\u{2}" && !pattern.starts_with('-') && !pattern.contains(' ') =>
            {
                return value;
            }
            Operator::Default => return UNKNOWN.to_string(),
            Operator::DropPrefix { longest } => (true, longest),
            Operator::DropSuffix { longest } => (false, longest),
        };
        if !is_plain
            || !is_known(&value)
            || matches!(name, "@" | "*")
            || value.len() + pattern.len() > MAX_MATCHED_BYTES
        {
            return UNKNOWN.to_string();
        }
        self.spend(value.len() * value.len() * pattern.len() / 64);
        let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
        let kept = cuts
            .map(|(start, end)| if drops_prefix { (start, end) } else { (end, start) })
            .filter(|(dropped, _)| glob::matches(&pattern, dropped))
            .map(|(_, kept)| kept);
        let kept =
            if longest { kept.min_by_key(|kept| kept.len()) } else { kept.max_by_key(|kept| kept.len()) };
        kept.unwrap_or(&value).to_owned()
    }

    /// What a substitution prints, for the few commands whose output is known or harmless.
    fn output(&mut self, script: &Node, world: &World) -> String {
        let last = if let Node::Pipeline(stages) = script { stages.last() } else { Some(script) };
        let words: Option<Vec<_>> = match last {
            Some(Node::Simple(simple))
                if simple.assignments.is_empty() && world.functions.is_empty() && !world.blind =>
            {
                simple
                    .words
                    .iter()
                    .map(|word| word.literal().filter(|_| !braces::has_braces(&word.parts)))
                    .collect()
            }
            _ => None,
        };
        let words: Vec<&str> = words.iter().flatten().map(String::as_str).collect();
        let is_stamp = |format: &str| {
            format.starts_with("+%")
                && format.chars().all(|c| c.is_ascii_alphabetic() || "+%-_:".contains(c))
                && !format.contains(['c', 'D', 'n', 'r', 't', 'x'])
        };
        let known = match *words {
            ["pwd"] if !world.variables.contains_key("PWD") => Some(self.scalar("PWD", world)),
            ["git", "rev-parse", "--show-toplevel"] if is_known(&world.folder) => {
                self.host.repository(&world.folder)
            }
            ["mktemp"] | ["mktemp", "-d"] if !world.variables.contains_key("TMPDIR") => Some(format!(
                "{}/tmp.{NUMBER}",
                self.host.landmark(Landmark::Temporary).as_deref().unwrap_or("/tmp")
            )),
            ["date", format] | ["date", "-u", format] if is_stamp(format) => Some(NUMBER.to_string()),
            ["nproc" | "whoami"] | ["wc", "-l" | "-c" | "-w"] | ["id", "-u" | "-g"] => {
                Some(NUMBER.to_string())
            }
            ["seq", ref ends @ ..] if ends.iter().all(|end| end.parse::<u32>().is_ok()) => {
                Some(NUMBER.to_string())
            }
            ["git", "merge-base" | "describe", ..] | ["git", "branch", "--show-current"] => {
                Some(INHERITED.to_string())
            }
            ["git", "rev-parse" | "rev-list", ref rest @ ..]
                if rest.iter().all(|word| names_commits(word)) =>
            {
                Some(INHERITED.to_string())
            }
            ["find", ..] | ["git", "ls-files", ..] | ["grep" | "rg", ..] if matches!(script, Node::Simple(simple) if simple.redirects.is_empty()) => {
                self.printed.take().map(|listing| self.find_in(&listing).to_string())
            }
            _ => None,
        };
        known.unwrap_or_else(|| UNKNOWN.to_string())
    }
}

/// Whether `git rev-parse` prints only a commit's name for this argument. Others it may echo.
fn names_commits(word: &str) -> bool {
    matches!(word, "--short" | "--abbrev-ref" | "--verify" | "--tags" | "-1")
        || !word.contains([':', ' ', '\n']) && !word.starts_with('-')
}

fn piece(part: &Part) -> Piece<'_> {
    match part {
        Part::Text { text, quoted: false, .. } => Piece::Bare(text.clone()),
        _ => Piece::Part(part),
    }
}
