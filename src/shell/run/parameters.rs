//! The values of `${...}` and `$((...))`.

use std::rc::Rc;

use super::Shell;
use super::expand::{MAX_MATCHED_BYTES, is_array};
use super::state::State;
use crate::shell::syntax::{Operator, Part};
use crate::shell::text::{Gap, Text, base_name, split_name};
use crate::shell::{Reach, glob};

fn names_in(expression: &str) -> impl Iterator<Item = &str> {
    expression
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|name| !split_name(name).0.is_empty())
}

/// What zsh makes of `$name:h` and the like. Without modifiers, a subscript or `:s` follows.
pub(super) fn with_modifiers(value: &Text, modifiers: &str) -> Text {
    if modifiers.is_empty() {
        return Text::joined([value, &Gap::Any.into()], "");
    }
    let modify = |path: String, modifier: &str| {
        let extension = base_name(&path).rsplit_once('.').map(|(_, extension)| extension);
        match modifier {
            "h" => path.rsplit_once('/').map_or(".", |(folder, _)| folder).to_owned(),
            "t" => base_name(&path).to_owned(),
            "e" => extension.unwrap_or_default().to_owned(),
            "r" if extension.is_some() => path.rsplit_once('.').unwrap_or_default().0.to_owned(),
            "l" => path.to_lowercase(),
            "u" => path.to_uppercase(),
            _ => path,
        }
    };
    modifiers.split(':').take(16).fold(value.to_string(), modify).into()
}

impl Shell<'_> {
    pub(super) fn parameter(
        &mut self,
        name: &str,
        operator: Operator,
        operand: &[Part],
        state: &mut Rc<State>,
    ) -> Text {
        let value = match operator {
            Operator::Elements => Text::joined(&*self.variable(name, state), " "),
            _ if name != "@" && is_array(name, state) => Gap::Any.into(),
            _ => self.scalar(name, state),
        };
        let operand_text = self.text(operand, state);
        let text = operand_text.outline();
        // Quotes, tildes and expansions in an operand have rules of their own.
        let is_plain =
            matches!(operand, [] | [Part::Text { quoted: false, .. }]) && !text.starts_with('~');
        let is_inherited = value.is(Gap::Inherited);
        match operator {
            Operator::None | Operator::Elements => value,
            Operator::Required => {
                self.abandoned.add(&Rc::clone(state).into());
                self.learn_not_empty(name, state);
                if value == *"" { Text::from(Gap::Any).not_empty() } else { value.not_empty() }
            }
            Operator::Modified if !value.is_known() => value.plus(text),
            Operator::Default if value.is_known() && value != *"" => value,
            Operator::Default
                if is_plain && (value == *"" || (name == "TMPDIR" && is_inherited)) =>
            {
                operand_text
            }
            Operator::Default
                if value.may_be_empty()
                    && let Some(default) = self.taken_default(&operand_text, state) =>
            {
                default
            }
            Operator::Default if !operand_text.may_be_empty() => {
                let is_word = is_plain && !text.starts_with('-') && !text.contains(' ');
                if is_inherited && is_word { value } else { Gap::Any.into() }.not_empty()
            }
            Operator::Drop { from_start, longest }
                if is_plain
                    && let Some(value) = value.known()
                    && value.len() + text.len() <= MAX_MATCHED_BYTES =>
            {
                self.spend(value.len() * value.len() * text.len() / 16);
                let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
                let cuts =
                    cuts.map(|(start, end)| if from_start { (start, end) } else { (end, start) });
                let kept =
                    cuts.filter(|(dropped, _)| glob::matches(text, dropped)).map(|(_, kept)| kept);
                let kept = if longest {
                    kept.min_by_key(|kept| kept.len())
                } else {
                    kept.max_by_key(|kept| kept.len())
                };
                kept.unwrap_or(value).into()
            }
            _ => Gap::Any.into(),
        }
    }

    /// Notes a word that may stand in for a variable, and gives its value if it does so now.
    fn taken_default(&mut self, word: &Text, state: &State) -> Option<Text> {
        if word == "" {
            return None;
        }
        self.has_default = true;
        let (mut value, rest) = self.tilde(word.outline(), state);
        value.push(&word.after(word.outline().len() - rest.len()));
        self.takes_defaults.then_some(value)
    }

    /// Follows a `${...}` whose value is not worked out.
    pub(super) fn opaque(&mut self, parts: &[Part], state: &mut Rc<State>) -> Text {
        self.abandoned.add(&Rc::clone(state).into());
        let whole = self.text(parts, state);
        let text = whole.outline();
        let (name, rest) = split_name(text.trim_start_matches(['#', '!']));
        if rest.ends_with("@P")
            || (text.starts_with('!') && !rest.starts_with("[@]") && !rest.ends_with(['*', '@']))
        {
            let does = "treats a variable's value as code or as a name";
            self.unclear(Reach::Anything, "a parameter expansion", does);
        }
        let operation = rest.rsplit(']').next().filter(|_| rest.starts_with('[')).unwrap_or(rest);
        let subscript_start = text.len() - rest.len();
        let operation_start = text.len() - operation.len();
        self.calculate(&whole.slice(subscript_start, operation_start), state);
        let sign = operation.trim_start_matches(|c: char| c.is_ascii_digit() || "@*".contains(c));
        let word = sign.strip_prefix(':').unwrap_or(sign).strip_prefix(['-', '=', '+']);
        let default =
            word.and_then(|word| self.taken_default(&whole.after(text.len() - word.len()), state));
        if operation.starts_with('=') || operation.starts_with(":=") {
            self.set(name, Rc::new([default.clone().unwrap_or(Gap::Any.into())]), state);
        } else if operation
            .strip_prefix(':')
            .is_some_and(|range| !range.starts_with(['-', '+', '?']))
        {
            self.calculate(&whole.after(operation_start), state);
        }
        let is_number = text.starts_with('#') || name == "PIPESTATUS";
        default.unwrap_or(if is_number { Gap::Number } else { Gap::Any }.into())
    }

    /// Follows an arithmetic expression. Bash evaluates each variable in it as an expression too,
    /// and runs any substitution that it finds in a subscript there.
    pub(super) fn calculate(&mut self, expression: &Text, state: &mut Rc<State>) {
        self.abandoned.add(&Rc::clone(state).into());
        let text = expression.outline();
        // As in `for ((i = 0; ...`, where the earlier value of `i` does not matter.
        let (first, rest) = split_name(text.trim_start());
        let start = rest.trim_start().strip_prefix('=').and_then(|rest| rest.split(';').next());
        let is_counter = start.is_some_and(|start| start.trim().parse::<u64>().is_ok());
        let mut holds_text = |name| {
            !(is_counter && name == first)
                && !self.variable(name, state).iter().all(Text::is_number)
        };
        if !expression.has_only(&[Gap::Number, Gap::Inherited])
            || text.contains(['$', '`'])
            || names_in(text).any(&mut holds_text)
        {
            self.unclear(Reach::Anything, "arithmetic", "is done on text that may hold code");
        }
        if text.contains('=') || text.contains("++") || text.contains("--") {
            for name in names_in(text) {
                self.set(name, Rc::new([Gap::Number.into()]), state);
            }
        }
    }
}
