//! Bash's patterns: `*`, `?`, `[...]`, and a backslash before a character that stands for itself.

/// Whether the pattern can match more than one text.
pub fn is_pattern(pattern: &str) -> bool {
    let mut chars = pattern.chars();
    let mut in_brackets = false;
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '*' | '?' => return true,
            '[' => in_brackets = true,
            ']' if in_brackets => return true,
            _ => {}
        }
    }
    false
}

/// Adds `text` to a pattern such that it matches only itself.
pub(super) fn push_escaped(pattern: &mut String, text: &str) {
    for c in text.chars() {
        if matches!(c, '\\' | '*' | '?' | '[' | ']' | '!' | '^' | '-') {
            pattern.push('\\');
        }
        pattern.push(c);
    }
}

/// The one text that matches a pattern without wildcards.
pub fn unescape(pattern: &str) -> String {
    let mut chars = pattern.chars();
    std::iter::from_fn(|| {
        chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })
    })
    .collect()
}

/// Whether the whole of `text` matches.
pub fn matches(mut pattern: &str, mut text: &str) -> bool {
    // Only the latest star ever needs to take more.
    let mut after_star: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            after_star = Some((pattern, text));
            continue;
        }
        let Some((c, rest)) = first(text) else { return pattern.is_empty() };
        if let Some(remaining) = step(pattern, c) {
            (pattern, text) = (remaining, rest);
        } else if let Some((resumed, Some((_, rest)))) =
            after_star.map(|(pattern, text)| (pattern, first(text)))
        {
            (pattern, text) = (resumed, rest);
            after_star = Some((pattern, text));
        } else {
            return false;
        }
    }
}

fn first(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}

fn first_unescaped(pattern: &str) -> Option<(char, &str)> {
    first(pattern.strip_prefix('\\').filter(|rest| !rest.is_empty()).unwrap_or(pattern))
}

/// The rest of the pattern, if its first element matches `c`.
fn step(pattern: &str, c: char) -> Option<&str> {
    if let Some(rest) = pattern.strip_prefix('?') {
        return Some(rest);
    }
    let (matched, rest) = (pattern.strip_prefix('[').and_then(|set| in_set(set, c)))
        .or_else(|| first_unescaped(pattern).map(|(literal, rest)| (literal == c, rest)))?;
    matched.then_some(rest)
}

/// Whether `c` is in the set that follows a `[`, and what follows its `]`.
fn in_set(set: &str, c: char) -> Option<(bool, &str)> {
    let negated = set.starts_with(['!', '^']);
    let mut rest = set.get(usize::from(negated)..)?;
    let mut found = false;
    loop {
        if let Some((class, after)) = rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"))
        {
            found |= in_class(class, c);
            rest = after;
        } else {
            let (low, after) = first_unescaped(rest)?;
            let high = after
                .strip_prefix('-')
                .filter(|end| !end.starts_with(']'))
                .and_then(first_unescaped);
            let (high, after) = high.unwrap_or((low, after));
            found |= (low..=high).contains(&c);
            rest = after;
        }
        if let Some(after) = rest.strip_prefix(']') {
            return Some((found != negated, after));
        }
    }
}

fn in_class(class: &str, c: char) -> bool {
    match class {
        "alpha" => c.is_alphabetic(),
        "alnum" => c.is_alphanumeric(),
        "word" => c.is_alphanumeric() || c == '_',
        "digit" => c.is_ascii_digit(),
        "xdigit" => c.is_ascii_hexdigit(),
        "lower" => c.is_lowercase(),
        "upper" => c.is_uppercase(),
        "space" | "blank" => c.is_whitespace(),
        "punct" => c.is_ascii_punctuation(),
        "ascii" => c.is_ascii(),
        "cntrl" => c.is_control(),
        "graph" => !c.is_control() && c != ' ',
        "print" => !c.is_control(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_bash_does() {
        for (pattern, yes, no) in [
            ("*.m?", "a.b.md", "a.mdx"),
            ("[!a-c]*", "é", "b"),
            ("[]x]", "]", "[]x]"),
            ("[[:upper:]_]*", "_a", "a"),
            (r"a\*", "a*", "ab"),
            ("[a", "[a", "a"),
            (r"[a\-c]", "-", "b"),
        ] {
            assert!(matches(pattern, yes) && !matches(pattern, no), "{pattern}");
        }
    }
}
