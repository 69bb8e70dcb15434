//! `awk`, and the files that its program writes by itself.

use super::{Role, Run};
use crate::call::Access;
use crate::shell::text::split_name;

pub fn awk(run: &mut Run<'_, '_>) {
    let mut programs = run.values("-e --source");
    let mut operands = run.arguments.operands.clone().into_iter();
    if !run.has("-ef --source --file") {
        programs.extend(operands.next());
    }
    for program in programs {
        run.follow_script(&program, files);
    }
    for operand in operands {
        let (name, rest) = split_name(operand.outline());
        if name.is_empty() || !rest.starts_with('=') {
            run.argument(Role::Read, &operand);
        }
    }
}

/// `None` if the program may run commands or choose files as it runs.
fn files(program: &str) -> Option<Vec<(Access, &str)>> {
    let mut files = Vec::new();
    let mut rest = program;
    // Where implementations differ on what is a regex, that matters only before one of these.
    let from_end = |sign| program.rfind(sign).map_or(usize::MAX, |at| program.len() - at);
    let last_write = [">", "|", "system", "getline", "ARGV"].map(from_end).into_iter().min()?;
    let last_quote = from_end("\"");
    // For each open parenthesis, whether a statement may follow its end, as after `if (...)`.
    let mut open = Vec::new();
    let mut previous = "";
    let mut after_operand = false;
    let mut in_print = false;
    let mut in_getline = false;
    while let Some(c) = rest.chars().next() {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let length = match c {
            '"' | '/' if c == '"' || !after_operand => match quoted_length(rest, c)? {
                (_, true) if rest.len() >= last_write => return None,
                (length, _) => length,
            },
            '#' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_name(c) => rest.find(|c| !is_name(c)).unwrap_or(rest.len()),
            _ if ["||", ">>", "&&", "++", "--", "\\\n"]
                .iter()
                .any(|pair| rest.starts_with(pair)) =>
            {
                2
            }
            _ => c.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        match token {
            " " | "\t" | "\\\n" => continue,
            _ if c == '#' => continue,
            "\n" if matches!(previous, "," | "&&" | "||" | "?" | ":") => continue,
            "system" | "ARGV" | "SYMTAB" | "|" | "@" => return None,
            // Implementations differ on whether a regex may follow these.
            "++" | "--" | "length" | "getline"
                if rest.trim_start().starts_with('/') && rest.len() >= last_quote =>
            {
                return None;
            }
            "<" if in_getline => return None,
            "print" | "printf" => in_print = true,
            "getline" => in_getline = true,
            ";" | "\n" | "}" => (in_print, in_getline) = (false, false),
            "(" => open.push(matches!(previous, "if" | "while" | "for")),
            ">" | ">>" if in_print && open.is_empty() => {
                let (file, after) = rest.trim_start().strip_prefix('"')?.split_once('"')?;
                let is_whole = after
                    .trim_start_matches(' ')
                    .chars()
                    .next()
                    .is_none_or(|next| ";}\n".contains(next));
                files.push((Access::Write, (is_whole && !file.contains('\\')).then_some(file)?));
            }
            _ => {}
        }
        after_operand = match token {
            ")" => !open.pop()?,
            "print" | "printf" | "return" | "else" | "do" | "in" | "case" | "exit" => false,
            _ => {
                is_name(c)
                    || matches!(token, "]" | "++" | "--" | ".")
                    || (length > 1 && matches!(c, '"' | '/'))
            }
        };
        previous = token;
    }
    Some(files)
}

/// The length of the string or regex that `text` starts with, and whether its end is in doubt.
fn quoted_length(text: &str, quote: char) -> Option<(usize, bool)> {
    let mut is_doubtful = false;
    let mut in_brackets = false;
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next()? {
            (_, '\\') => drop(chars.next()),
            (_, '[') => in_brackets = quote == '/',
            (_, ']') => in_brackets = false,
            (_, '/') if in_brackets => is_doubtful = true,
            (at, c) if c == quote && !in_brackets => return Some((at + 1, is_doubtful)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_comparisons_from_redirects() {
        assert_eq!(
            files(r#"$1 > 2 || /a|system/ { print ($2 > 1), "a > b|c", $3 / 2 }"#),
            Some(vec![])
        );
        assert_eq!(
            files(
                r#"{ if (1) /"/; print 1,
            2 >> "a" } #""#
            ),
            Some(vec![(Access::Write, "a")])
        );
        for program in [
            "{print > $1}",
            r#"{print > "a" $1}"#,
            r#"{print | "sh"}"#,
            r#"{getline x < "a"}"#,
            "{system(1)}",
        ] {
            assert_eq!(files(program), None, "{program}");
        }
    }
}
