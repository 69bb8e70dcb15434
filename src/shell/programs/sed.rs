//! The files that a sed script reads and writes by itself.

use super::model::Role;
use crate::call::Access;
use crate::shell::value::NUMBER;

/// The one script that sed makes of its `-e` values, so that the text of an `i\` may be in the next.
pub fn joined(values: &[(Role, &str)]) -> Option<String> {
    let scripts = values
        .iter()
        .filter(|(role, _)| *role == Role::Sed)
        .map(|(_, script)| (*script).to_owned());
    scripts.reduce(|earlier, script| earlier + "\n" + &script)
}

/// `None` if the script runs commands, or is not understood.
pub fn files(script: &str) -> Option<Vec<(Access, &str)>> {
    let mut files = Vec::new();
    let mut rest = script;
    loop {
        // Addresses need no checking, only skipping.
        rest = rest.trim_start_matches(|c: char| {
            c.is_ascii_digit() || c.is_whitespace() || c == NUMBER || ";{}$,+~!IM".contains(c)
        });
        let mut chars = rest.chars();
        let Some(command) = chars.next() else { return Some(files) };
        rest = chars.as_str();
        rest = match command {
            '/' => after(rest, '/', true)?,
            '\\' | 's' | 'y' => {
                let delimiter = chars.next().filter(|c| !matches!(c, '\n' | '\\' | '[' | ']'))?;
                let rest = after(chars.as_str(), delimiter, command != 'y')?;
                match command {
                    '\\' => rest,
                    // The flags `e` and `w` then read as the commands of those names.
                    _ => after(rest, delimiter, false)?.trim_start_matches(|c: char| {
                        c.is_ascii_digit() || "gpiImM \t".contains(c)
                    }),
                }
            }
            'r' | 'R' | 'w' | 'W' => {
                let (file, rest) = rest.split_once('\n').unwrap_or((rest, ""));
                files.push((
                    if command.eq_ignore_ascii_case(&'r') { Access::Read } else { Access::Write },
                    file.trim_start(),
                ));
                rest
            }
            'a' | 'i' | 'c' => after(rest, '\n', false).unwrap_or_default(),
            '#' => rest.split_once('\n').unwrap_or_default().1,
            ':' | 'b' | 't' | 'T' => rest
                .trim_start_matches(' ')
                .trim_start_matches(|c: char| !c.is_whitespace() && !";}".contains(c)),
            _ if "=dDgGhHlnNpPqQxzF".contains(command) => rest,
            _ => return None,
        };
    }
}

/// What follows the first `delimiter` that is neither escaped nor, in a regex, inside brackets.
fn after(text: &str, delimiter: char, is_regex: bool) -> Option<&str> {
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            c if c == delimiter => return Some(chars.as_str()),
            '\\' => drop(chars.next()),
            '[' if is_regex => chars = after_brackets(chars.as_str())?.chars(),
            _ => {}
        }
    }
}

/// What follows the `]` that closes a bracket expression.
fn after_brackets(text: &str) -> Option<&str> {
    let text = text.strip_prefix('^').unwrap_or(text);
    let mut rest = text.strip_prefix(']').unwrap_or(text);
    loop {
        let (inside, after) = rest.split_once(']')?;
        let closes_class = [':', '.', '='].iter().any(|sign| {
            inside.strip_suffix(*sign).is_some_and(|class| class.contains(&format!("[{sign}")))
        });
        if !closes_class {
            return Some(after);
        }
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_commands_that_touch_files() {
        assert_eq!(files(r"1,/w/{s|a\|w|[w]|gI;y/w/e/;$!b end};:end;2i w x"), Some(vec![]));
        assert_eq!(
            files("s/[/]/x/gw a b\n/x/I r c"),
            Some(vec![(Access::Write, "a b"), (Access::Read, "c")])
        );
        for script in ["e ls", "s/a/b/e", "s/a/b/ge", "1{e\n}", "s/a/b", "b x;e"] {
            assert_eq!(files(script), None, "{script}");
        }
    }
}
