//! `sed`, and the files that its script reads and writes by itself.

use super::{Content, Role, Run};
use crate::call::Access;
use crate::shell::text::Text;

pub fn sed(run: &mut Run<'_, '_>) {
    let operands = run.arguments.operands.clone();
    let mut operands = operands.as_slice();
    let in_place = run.has("-i --in-place");
    let mut suffix = run.value("-i --in-place").unwrap_or_default();
    let may_be_bsd = in_place && suffix == *"";
    // BSD's `-i` takes the next argument for its suffix, and no script is empty or starts with a dot.
    if let [first, rest @ ..] = operands
        && may_be_bsd
        && !rest.is_empty()
        && (first == "" || (first.outline().starts_with('.') && !run.exists(first)))
    {
        suffix = first.clone();
        operands = rest;
    }
    let mut scripts = run.values("-e --expression");
    if let [first, rest @ ..] = operands
        && !run.has("-ef --expression --file")
    {
        scripts.push(first.clone());
        operands = rest;
        // BSD's sed would take this for the script.
        if let [second, _, ..] = rest
            && may_be_bsd
            && !run.exists(second)
            && second.outline().contains("w ")
        {
            run.follow_script(second, files);
        }
    }
    // The text of an `i\` may be in the next script.
    let script = Text::joined(&scripts, "\n");
    let touched = run.follow_script(&script, files);
    // An expansion may be all that is in the way, as in `"${n}p"`.
    let content = match touched {
        Some(0) if files(script.outline()).is_some() => Some(Content::Sed),
        None if script.is_known() => Some(Content::UnclearSed),
        _ => None,
    };
    if let Some(content) = content {
        scripts.iter().for_each(|script| run.note(content, script));
    }
    for file in operands {
        if !in_place || touched != Some(0) {
            run.argument(if in_place { Role::Maybe } else { Role::Read }, file);
        }
        if in_place {
            run.update(file, &suffix);
        }
    }
}

/// `None` if the script runs commands, or is not understood.
fn files(script: &str) -> Option<Vec<(Access, &str)>> {
    let mut files = Vec::new();
    let mut rest = script;
    loop {
        // Addresses need no checking, only skipping.
        rest = rest.trim_start_matches(|c: char| {
            c.is_ascii_digit() || c.is_whitespace() || ";{}$,+~!IM".contains(c)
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
