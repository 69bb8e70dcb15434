//! Words to the arguments that a program gets.

use std::rc::Rc;

use super::braces::{self, Piece};
use super::parameters::with_modifiers;
use super::state::State;
use super::{Input, Shell};
use crate::shell::syntax::{Node, Operator, Part, Word};
use crate::shell::text::{Gap, Text, split_name};
use crate::shell::{Fault, glob};

/// Longer patterns and values are not matched, since that may take quadratic time.
pub(super) const MAX_MATCHED_BYTES: usize = 1024;
const MAX_ARGUMENTS: usize = 100_000;
const BLANKS: [char; 3] = [' ', '\t', '\n'];

/// The arguments that some words are turning into.
#[derive(Default)]
struct Fields {
    is_zsh: bool,
    /// What the second word prints goes into variables.
    loads_settings: bool,
    /// Whether Bash and zsh may get different arguments.
    differs: bool,
    /// Each as text, and as a pattern.
    done: Vec<(Text, String)>,
    current: Option<(Text, String)>,
}

impl Fields {
    fn push(&mut self, piece: &Text, quoted: bool) {
        let (text, pattern) = self.current.get_or_insert_default();
        text.push(piece);
        if quoted {
            glob::push_escaped(pattern, piece.outline());
        } else {
            pattern.push_str(piece.outline());
        }
    }

    fn end(&mut self) {
        self.done.extend(self.current.take());
    }

    /// Adds an expansion's value, which is split at blanks unless it is quoted.
    fn push_value(&mut self, value: &Text, quoted: bool) {
        if quoted {
            return self.push(value, true);
        }
        if value.has(Gap::Any) || value.outline().contains('\\') {
            // It may be any number of words.
            self.push(&value.replace("\\", &Gap::Any.into()), true);
            self.end();
            return self.push(&Gap::Any.into(), true);
        }
        for (index, piece) in value.split(&BLANKS).enumerate() {
            if index > 0 {
                self.end();
            }
            if piece != *"" {
                self.push(&piece, false);
            }
        }
    }
}

impl Shell<'_> {
    /// The arguments as Bash makes them, and as zsh does if that differs.
    pub(super) fn readings(
        &mut self,
        words: &[Word],
        loads_settings: bool,
        state: &mut Rc<State>,
    ) -> Vec<Vec<Text>> {
        let mut fields = Fields { loads_settings, ..Fields::default() };
        let mut readings = vec![self.arguments(words, state, &mut fields)];
        if fields.differs {
            fields.is_zsh = true;
            readings.push(self.arguments(words, state, &mut fields));
            readings.dedup();
        }
        readings
    }

    /// The arguments of every reading.
    pub(super) fn fields(&mut self, words: &[Word], state: &mut Rc<State>) -> Vec<Text> {
        self.readings(words, false, state).into_iter().flatten().collect()
    }

    fn arguments(
        &mut self,
        words: &[Word],
        state: &mut Rc<State>,
        fields: &mut Fields,
    ) -> Vec<Text> {
        let mut arguments = Vec::with_capacity(words.len());
        for (index, word) in words.iter().enumerate() {
            if !self.spend(1) {
                break;
            }
            let Some(expanded) = braces::expand(&word.parts) else {
                self.spend(braces::COST_OF_TOO_MANY);
                self.text(&word.parts, state);
                arguments.extend([Gap::Any; 2].map(Text::from));
                continue;
            };
            for pieces in expanded {
                let was_sourcing = self.is_sourcing;
                self.is_sourcing |= fields.loads_settings && index == 1;
                self.expand(&pieces, state, fields);
                self.is_sourcing = was_sourcing;
                for (text, pattern) in std::mem::take(&mut fields.done) {
                    arguments.extend(self.matches(text, &pattern, state, fields));
                }
            }
            if arguments.len() > MAX_ARGUMENTS {
                self.stop(Fault::TooMuch);
            }
        }
        arguments
    }

    fn expand(&mut self, pieces: &[Piece<'_>], state: &mut Rc<State>, fields: &mut Fields) {
        for (index, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Bare(text) if text.is_empty() => {}
                Piece::Bare(text) if index == 0 => {
                    // A tilde also expands in any word that looks like an assignment, such as `of=~/x`.
                    let (name, rest) = split_name(text);
                    let is_assignment = !name.is_empty() && rest.starts_with('=');
                    let (before, after) =
                        text.split_at(if is_assignment { name.len() + 1 } else { 0 });
                    let (home, rest) = self.tilde(after, state);
                    fields.push(&before.into(), false);
                    fields.push(&home, true);
                    fields.push(&rest.into(), false);
                }
                Piece::Bare(text) => fields.push(&text.as_str().into(), false),
                Piece::Part(part) => self.push_part(part, state, fields),
            }
        }
        fields.end();
    }

    /// What one field becomes: itself, or the names that it matches.
    fn matches(
        &mut self,
        text: Text,
        pattern: &str,
        state: &State,
        fields: &mut Fields,
    ) -> Vec<Text> {
        if !self.spend(pattern.len() + 16) || !glob::is_pattern(pattern) || !text.is_known() {
            let option = hidden_option(&text);
            return [text].into_iter().chain(option).collect();
        }
        fields.differs |= pattern.contains("**/");
        let is_plain = !state.expands_oddly
            && pattern.len() <= MAX_MATCHED_BYTES
            && !pattern.contains("[=")
            && !pattern.contains("[.");
        let folder = if pattern.starts_with('/') { Some("") } else { state.folder.known() };
        let found = folder.filter(|_| is_plain).and_then(|folder| {
            if fields.is_zsh { self.deep_glob(folder, pattern) } else { self.glob(folder, pattern) }
        });
        match found {
            Some(names) if names.is_empty() => vec![text],
            Some(names) => names.into_iter().map(Text::from).collect(),
            None => {
                let start = text.outline().split(['*', '?', '[']).next().unwrap_or_default();
                let end = text.outline().rsplit(['*', '?', ']']).next().unwrap_or_default();
                let mut name = Text::from(start);
                name.push(&Gap::Any.into());
                vec![name.not_empty().plus(end); 2]
            }
        }
    }

    fn glob(&mut self, folder: &str, pattern: &str) -> Option<Vec<String>> {
        if !(self.may_look_up(folder) && self.may_look_up(pattern)) {
            return None;
        }
        let names = self.host.glob(folder, pattern)?;
        self.spend(names.iter().map(|name| name.len() + 64).sum()).then_some(names)
    }

    /// Matches as zsh does, to which `**/` stands for any number of folders.
    fn deep_glob(&mut self, folder: &str, pattern: &str) -> Option<Vec<String>> {
        let Some((above, below)) = pattern.split_once("**/") else {
            return self.glob(folder, pattern);
        };
        let mut names = Vec::new();
        let mut folders = vec![above.trim_end_matches('*').to_owned()];
        while let Some(start) = folders.pop() {
            names.extend(self.nested(|shell| shell.deep_glob(folder, &format!("{start}{below}")))?);
            for inner in self.glob(folder, &format!("{start}*/"))? {
                let mut escaped = String::new();
                glob::push_escaped(&mut escaped, &inner);
                folders.extend((!inner.ends_with("*/")).then_some(escaped));
            }
        }
        Some(names)
    }

    fn push_part(&mut self, part: &Part, state: &mut Rc<State>, fields: &mut Fields) {
        let quoted = match part {
            Part::Text { text, quoted, .. } => return fields.push(&text.as_str().into(), *quoted),
            Part::Variable { quoted, .. }
            | Part::Substitution { quoted, .. }
            | Part::Opaque { quoted, .. } => *quoted,
            Part::Process(_) | Part::Arithmetic(_) | Part::Array(_) => false,
        };
        let value = match part {
            Part::Variable { name, operator, .. }
                if *operator == Operator::Elements
                    || (*operator == Operator::None && name == "@")
                    || (*operator == Operator::None && fields.is_zsh && is_array(name, state)) =>
            {
                for (index, element) in self.variable(name, state).iter().enumerate() {
                    if index > 0 {
                        fields.end();
                    }
                    // An unknown array may have any number of elements.
                    fields.push_value(element, quoted && !element.has(Gap::Any));
                }
                return;
            }
            Part::Variable {
                name, operator: Operator::None | Operator::Modified, operand, ..
            } => {
                let mut value = self.scalar(name, state);
                let modifiers = self.text(operand, state);
                let is_modified = !operand.is_empty() && value.is_known();
                // zsh does not split a value, which matters if it is the name of a file.
                let is_one_name = !quoted
                    && value.outline().contains(BLANKS)
                    && self.exists(&state.folder, &value);
                fields.differs |= is_modified || is_one_name || is_array(name, state);
                if fields.is_zsh && is_modified {
                    return fields.push(&with_modifiers(&value, modifiers.outline()), true);
                }
                value.push(&modifiers);
                if fields.is_zsh && is_one_name {
                    return fields.push(&value, true);
                }
                value
            }
            _ => self.value(part, state),
        };
        let splits_oddly = !quoted && state.variables.contains_key("IFS") && value.is_known();
        fields.push_value(&if splits_oddly { Gap::Any.into() } else { value }, quoted);
    }

    /// Splits off a leading tilde, and gives the folder that it stands for.
    pub(super) fn tilde<'t>(&mut self, text: &'t str, state: &State) -> (Text, &'t str) {
        let (prefix, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        match prefix {
            "~" => (self.scalar("HOME", state), rest),
            "~+" => (self.scalar("PWD", state), rest),
            _ if prefix.starts_with('~') => (Gap::Any.into(), rest),
            _ => (Text::default(), text),
        }
    }

    /// Expands without splitting or globs.
    pub(super) fn text(&mut self, parts: &[Part], state: &mut Rc<State>) -> Text {
        let mut text = Text::default();
        parts.iter().for_each(|part| text.push(&self.value(part, state)));
        text
    }

    fn value(&mut self, part: &Part, state: &mut Rc<State>) -> Text {
        match part {
            Part::Text { text, .. } if self.spend(text.len()) => text.as_str().into(),
            Part::Text { .. } => Gap::Any.into(),
            Part::Variable { name, operator, operand, .. } => {
                self.parameter(name, *operator, operand, state)
            }
            Part::Substitution { script, .. } => match self.substitute(script, state) {
                Input::Names(listing) => self.any_of(&listing),
                Input::Text(text) => text.outline().trim_end_matches('\n').into(),
                Input::Piped | Input::Other => {
                    self.output(script, state).unwrap_or(Gap::Any.into())
                }
            },
            Part::Process(script) => {
                if let Input::Names(listing) = self.substitute(script, state) {
                    self.printed = Some(listing);
                }
                "/dev/null".into()
            }
            Part::Arithmetic(parts) => {
                let expression = self.text(parts, state);
                self.calculate(&expression, state);
                Gap::Number.into()
            }
            Part::Opaque { parts, .. } => self.opaque(parts, state),
            Part::Array(words) => {
                self.fields(words, state);
                Gap::Any.into()
            }
        }
    }

    /// Follows a substitution, and gives what it prints.
    fn substitute(&mut self, script: &Node, state: &Rc<State>) -> Input {
        self.nested(|shell| shell.captured(script, &Rc::clone(state).into()).1)
    }
}

/// `$name` is an array's first element to Bash, and all of them to zsh.
pub(super) fn is_array(name: &str, state: &State) -> bool {
    state.variables.get(name).is_some_and(|elements| elements.len() > 1)
}

/// An inherited variable may be empty, and `${x}--force` is then an option.
fn hidden_option(argument: &Text) -> Option<Text> {
    if !argument.has(Gap::Inherited) {
        return None;
    }
    let name = argument.split(&['=']).next().filter(|name| name.has(Gap::Inherited))?;
    let is_option = name.outline().starts_with("--")
        || (name.starts_with(Gap::Inherited) && name.filled("").starts_with('-'));
    is_option.then(|| {
        if argument.has_only(&[Gap::Inherited]) {
            argument.filled("").into()
        } else {
            Gap::Any.into()
        }
    })
}
