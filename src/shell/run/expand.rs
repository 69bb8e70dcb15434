//! Words to the arguments that a program gets.

use std::rc::Rc;

use super::Shell;
use super::braces::{self, Piece};
use super::world::World;
use crate::shell::glob;
use crate::shell::syntax::{Node, Operator, Part, Word};
use crate::shell::value::{INHERITED, NUMBER, UNKNOWN, is_known, name_length};

/// Longer patterns and values are not matched, since that may take quadratic time.
pub(super) const MAX_MATCHED_BYTES: usize = 1024;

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
                && (*quoted
                    || !text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'{' | b'~')))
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
                    let start =
                        if name > 0 && text.get(name..=name) == Some("=") { name + 1 } else { 0 };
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
            if !self.spend(pattern.len() + 8) || !glob::is_pattern(&pattern) || !is_known(&pattern)
            {
                arguments.push(glob::unescape(&pattern));
                arguments.extend(arguments.last().and_then(|argument| hidden_option(argument)));
                continue;
            }
            let is_plain = !world.blind
                && pattern.len() <= MAX_MATCHED_BYTES
                && !pattern.contains("[=")
                && !pattern.contains("[.");
            let is_rooted = pattern.starts_with('/') || is_known(&world.folder);
            match (is_plain && is_rooted).then(|| self.host.glob(&world.folder, &pattern)).flatten()
            {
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
                if *operator == Operator::Elements
                    || (name == "@" && *operator == Operator::None) =>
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
                let splits_oddly =
                    !quoted && world.variables.contains_key("IFS") && is_known(&value);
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
            Part::Variable { name, operator, operand, .. } => {
                self.parameter(name, *operator, operand, world)
            }
            Part::Substitution { script, .. } => self.substitute(script, world),
            Part::Process(script) => {
                self.printed = self.nested(|shell| shell.listing(script, Rc::clone(world).into()));
                "/dev/null".to_owned()
            }
            Part::Arithmetic(parts) => {
                let expression = self.text(parts, world);
                self.calculate(&expression, world);
                NUMBER.to_string()
            }
            Part::Opaque { parts, .. } => self.opaque(parts, world),
            Part::Array(words) => {
                self.fields(words, world);
                UNKNOWN.to_string()
            }
        }
    }

    /// Follows a substitution, and gives what it prints.
    fn substitute(&mut self, script: &Node, world: &Rc<World>) -> String {
        match self.nested(|shell| shell.listing(script, Rc::clone(world).into())) {
            Some(listing) => self.find_in(&listing).to_string(),
            None => self.output(script, world).unwrap_or_else(|| UNKNOWN.to_string()),
        }
    }
}

/// An inherited variable may be empty, and `${x}--force` is then an option.
fn hidden_option(argument: &str) -> Option<String> {
    let name = argument.split('=').next().filter(|name| name.contains(INHERITED))?;
    let is_option = name.starts_with("--")
        || (name.starts_with(INHERITED) && name.trim_start_matches(INHERITED).starts_with('-'));
    is_option.then(|| argument.replace(INHERITED, ""))
}

fn piece(part: &Part) -> Piece<'_> {
    match part {
        Part::Text { text, quoted: false, .. } => Piece::Bare(text.clone()),
        _ => Piece::Part(part),
    }
}
