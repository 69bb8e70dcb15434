//! The values of `${...}` and `$((...))`.

use std::rc::Rc;

use super::Shell;
use super::expand::MAX_MATCHED_BYTES;
use super::world::World;
use crate::shell::glob;
use crate::shell::syntax::{Operator, Part};
use crate::shell::value::{INHERITED, NUMBER, UNKNOWN, is_known, is_number, name_length};

fn names_in(expression: &str) -> impl Iterator<Item = &str> {
    expression
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|name| name_length(name) > 0)
}

impl Shell<'_> {
    pub(super) fn parameter(
        &mut self,
        name: &str,
        operator: Operator,
        operand: &[Part],
        world: &mut Rc<World>,
    ) -> String {
        let value = match operator {
            Operator::Elements => self.variable(name, world).join(" "),
            _ => self.scalar(name, world),
        };
        let text = self.text(operand, world);
        // Quotes, tildes and expansions in an operand have rules of their own.
        let is_plain =
            matches!(operand, [] | [Part::Text { quoted: false, .. }]) && !text.starts_with('~');
        let is_inherited = value.chars().eq([INHERITED]);
        match operator {
            Operator::None | Operator::Elements => value,
            Operator::Default if is_known(&value) && !value.is_empty() => value,
            _ if !is_plain => UNKNOWN.to_string(),
            Operator::Default if value.is_empty() || (name == "TMPDIR" && is_inherited) => text,
            Operator::Default if is_inherited && !text.starts_with('-') && !text.contains(' ') => {
                value
            }
            Operator::Drop { from_start, longest }
                if is_known(&value) && value.len() + text.len() <= MAX_MATCHED_BYTES =>
            {
                self.spend(value.len() * value.len() * text.len() / 64);
                let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
                let cuts =
                    cuts.map(|(start, end)| if from_start { (start, end) } else { (end, start) });
                let kept =
                    cuts.filter(|(dropped, _)| glob::matches(&text, dropped)).map(|(_, kept)| kept);
                let kept = if longest {
                    kept.min_by_key(|kept| kept.len())
                } else {
                    kept.max_by_key(|kept| kept.len())
                };
                kept.unwrap_or(&value).to_owned()
            }
            _ => UNKNOWN.to_string(),
        }
    }

    /// Follows a `${...}` whose value is not worked out.
    pub(super) fn opaque(&mut self, parts: &[Part], world: &mut Rc<World>) -> String {
        self.abandoned.add(&Rc::clone(world).into());
        let text = self.text(parts, world);
        let body = text.trim_start_matches(['#', '!']);
        let (name, rest) = body.split_at(name_length(body));
        if rest.ends_with("@P")
            || (text.starts_with('!') && !rest.starts_with("[@]") && !rest.ends_with(['*', '@']))
        {
            self.unclear("a parameter expansion", "treats a variable's value as code or as a name");
        }
        if let Some((index, _)) = rest.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
            self.calculate(index, world);
        }
        let operation = rest.rsplit(']').next().filter(|_| rest.starts_with('[')).unwrap_or(rest);
        if operation.starts_with('=') || operation.starts_with(":=") {
            self.set(name, super::world::unknown(), world);
        } else if let Some(range) =
            operation.strip_prefix(':').filter(|range| !range.starts_with(['-', '+', '?']))
        {
            self.calculate(range, world);
        }
        if text.starts_with('#') || name == "PIPESTATUS" { NUMBER } else { UNKNOWN }.to_string()
    }

    /// Follows an arithmetic expression. Bash evaluates each variable in it as an expression too,
    /// and runs any substitution that it finds in a subscript there.
    pub(super) fn calculate(&mut self, expression: &str, world: &mut Rc<World>) {
        self.abandoned.add(&Rc::clone(world).into());
        let is_assigned = |name: &str| {
            let value = expression
                .trim_start()
                .strip_prefix(name)
                .and_then(|rest| rest.trim_start().strip_prefix('='));
            value.is_some_and(|value| {
                value.trim_start().starts_with(|c: char| c.is_ascii_digit())
                    && value.split(';').next().is_some_and(is_number)
            })
        };
        let mut holds_text = |name| {
            !is_assigned(name) && !self.variable(name, world).iter().all(|value| is_number(value))
        };
        if expression.contains([UNKNOWN, '$', '`']) || names_in(expression).any(&mut holds_text) {
            self.unclear("arithmetic", "is done on text that may hold code");
        }
        if expression.contains('=') || expression.contains("++") || expression.contains("--") {
            for name in names_in(expression) {
                self.set(name, Rc::new([NUMBER.to_string()]), world);
            }
        }
    }
}
