//! The usual slips in writing a `fileRegex`, each as a rewrite to what was probably meant.

use super::Check;

/// A name that is only one of these, such as `.js`, is nobody's file.
pub const EXTENSIONS: [&str; 32] = [
    "md", "mdx", "txt", "rst", "js", "jsx", "mjs", "ts", "tsx", "json", "yaml", "yml", "toml",
    "xml", "html", "css", "scss", "vue", "py", "rs", "go", "java", "kt", "rb", "php", "c", "h",
    "cpp", "cs", "sh", "sql", "tf",
];

pub struct Slip {
    pub check: Check,
    /// Completes "the pattern …".
    pub fault: &'static str,
    /// Takes one branch of the pattern.
    rewrite: fn(&[&str]) -> Option<String>,
}

/// The first that applies is the one reported.
pub const SLIPS: [Slip; 6] = [
    Slip { check: Check::DoubleEscape, fault: "is escaped twice", rewrite: unescaped },
    Slip {
        check: Check::Glob,
        fault: "is written as a glob, but is read as a regex",
        rewrite: from_glob,
    },
    Slip { check: Check::NoMatch, fault: "is written between slashes", rewrite: without_slashes },
    Slip {
        check: Check::AbsolutePath,
        fault: "is not relative to the workspace",
        rewrite: relative,
    },
    Slip {
        check: Check::UnescapedDot,
        fault: "has a `.` that stands for any character",
        rewrite: with_dots,
    },
    Slip { check: Check::Unanchored, fault: "lacks an anchor", rewrite: anchored },
];

impl Slip {
    /// The pattern without the slip, if it has it.
    pub fn mend(&self, source: &str) -> Option<String> {
        let tokens = tokens(source);
        // Slashes go round the whole pattern.
        let mended = if self.check == Check::NoMatch {
            (self.rewrite)(&tokens)?
        } else {
            self.mend_branches(&tokens)
        };
        (mended != source).then_some(mended)
    }

    fn mend_branches(&self, tokens: &[&str]) -> String {
        if let ["(", inner @ .., ")"] = tokens
            && inner.first() != Some(&"?")
            && outermost(tokens).count() == 1
        {
            return format!("({})", self.mend_branches(inner));
        }
        let bars = outermost(tokens).filter(|&at| tokens.get(at) == Some(&"|"));
        let mut start = 0;
        let branches = bars
            .chain([tokens.len()])
            .filter_map(|end| tokens.get(std::mem::replace(&mut start, end + 1)..end));
        let mended: Vec<_> = branches
            .map(|branch| (self.rewrite)(branch).unwrap_or_else(|| branch.concat()))
            .collect();
        mended.join("|")
    }
}

/// Each escape, class and other character.
pub fn tokens(source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut in_class = false;
    let mut is_escaped = false;
    for (at, c) in source.char_indices() {
        in_class = if !is_escaped && matches!(c, '[' | ']') { c == '[' } else { in_class };
        is_escaped = !is_escaped && c == '\\';
        if !in_class && !is_escaped {
            let end = at + c.len_utf8();
            tokens.extend(source.get(std::mem::replace(&mut start, end)..end));
        }
    }
    tokens
}

/// The indexes of the tokens outside all groups, and of the `(` of each outermost group.
pub fn outermost<'a>(tokens: &'a [&str]) -> impl Iterator<Item = usize> + 'a {
    let mut depth = 0;
    tokens.iter().enumerate().filter_map(move |(at, &token)| {
        let is_outside = depth == 0;
        depth += i32::from(token == "(") - i32::from(token == ")");
        is_outside.then_some(at)
    })
}

fn is_letter(token: &str) -> bool {
    token.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}

fn is_slash(token: &str) -> bool {
    matches!(token, "/" | r"\/" | r"[\\/]" | r"[/\\]")
}

/// Whether `tokens` are an extension, or a group whose first choice is one.
fn is_extension(tokens: &[&str]) -> bool {
    let text = tokens.concat();
    let word = match text.strip_prefix('(') {
        Some(group) if outermost(tokens).count() == 1 => {
            group.trim_start_matches("?:").split(['|', ')']).next()
        }
        _ => Some(&*text),
    };
    word.is_some_and(|word| EXTENSIONS.contains(&&*word.replace('?', "")))
}

fn unescaped(branch: &[&str]) -> Option<String> {
    let is_doubled = |(at, token): (usize, &&str)| match branch.get(at + 1..).unwrap_or_default() {
        _ if *token != r"\\" => false,
        // `src\\.*` is a Windows path.
        [".", "*" | "+", ..] => false,
        ["d" | "w" | "s", next, ..] => !is_letter(next),
        [next, ..] => matches!(*next, "." | "/"),
        [] => false,
    };
    branch
        .iter()
        .enumerate()
        .any(is_doubled)
        .then(|| branch.concat().replace(r"\\\\", r"\\").replace(r"\\", r"\"))
}

fn from_glob(branch: &[&str]) -> Option<String> {
    let text = branch.concat();
    let braces =
        text.split_once('{').and_then(|(_, rest)| rest.split_once('}')).map(|(inside, _)| inside);
    let has_choice =
        braces.is_some_and(|inside| inside.contains(',') && inside.contains(char::is_alphabetic));
    // Nobody means to repeat a slash.
    let has_star = branch.windows(2).any(|pair| matches!(pair, [slash, "*"] if is_slash(slash)));
    if has_star && !text.contains(['\\', '^', '$', '(']) {
        let regex = text
            .replace('.', r"\.")
            .replace('*', "[^/]*")
            .replace('{', "(")
            .replace(',', "|")
            .replace('}', ")");
        return Some(format!("^{regex}$"));
    }
    let text = if has_star { text.replace("/*", "/[^/]*") } else { text.clone() };
    let choice = braces.filter(|_| has_choice);
    Some(choice.map_or(text.clone(), |inside| {
        text.replace(&format!("{{{inside}}}"), &format!("({})", inside.replace(',', "|")))
    }))
}

fn without_slashes(pattern: &[&str]) -> Option<String> {
    let (["/", inner @ .., "/"] | ["/", inner @ .., "/", "i" | "g"]) = pattern else { return None };
    (inner.first() == Some(&"^") || inner.last() == Some(&"$")).then(|| inner.concat())
}

/// How the absolute path of a workspace tends to start.
pub const ROOTS: [&str; 6] =
    ["/home/", "/Users/", "/workspace/", "/workspaces/", "/root/", "/mnt/"];

fn relative(branch: &[&str]) -> Option<String> {
    let text = branch.concat().replace(r"\/", "/").replace(r"\\", "/");
    let (is_anchored, path) = text.strip_prefix('^').map_or((false, &*text), |path| (true, path));
    let has_drive = path.get(1..3) == Some(":/");
    if has_drive || path.starts_with("~/") || ROOTS.iter().any(|root| path.starts_with(root)) {
        // Which folder is the workspace is not known, so only the last one named is kept.
        let literal = path.split(['*', '+', '(', '[']).next()?;
        let (above, _) = literal.rsplit_once('/')?;
        return Some(format!("^{}", path.get(above.rfind('/')? + 1..)?));
    }
    let rest = path
        .strip_prefix(r"\./")
        .or(path.strip_prefix("./"))
        .or(path.strip_prefix('/').filter(|_| is_anchored))?;
    (!rest.starts_with('?')).then(|| format!("^{rest}"))
}

fn with_dots(branch: &[&str]) -> Option<String> {
    let body = branch.strip_suffix(&["$"]).unwrap_or(branch);
    let (before, [_, extension @ ..]) =
        body.split_at(body.iter().rposition(|token| *token == ".")?)
    else {
        return None;
    };
    is_extension(extension).then(|| format!(r"{}\.{}$", before.concat(), extension.concat()))
}

fn anchored(branch: &[&str]) -> Option<String> {
    let top = branch.get(..branch.iter().position(|token| is_slash(token)).unwrap_or(0))?;
    let is_name =
        |token: &&str| is_letter(token) || matches!(*token, r"\." | "(" | ")" | "|" | "?" | ":");
    // A folder such as `__tests__` is meant at any depth, and `(^|/)` says so outright.
    let starts_with_folder = top.iter().all(is_name)
        && top.iter().any(|token| is_letter(token))
        && !top.concat().contains("__");
    let is_balanced = top.iter().filter(|token| **token == "(").count()
        == top.iter().filter(|token| **token == ")").count();
    let needs_start = starts_with_folder && is_balanced
        || branch.starts_with(&["(", "?", "!"]) && !branch.contains(&"^");
    let dot = branch.iter().rposition(|token| *token == r"\.");
    let needs_end = dot.and_then(|dot| branch.get(dot + 1..)).is_some_and(is_extension);
    Some(
        [if needs_start { "^" } else { "" }, &branch.concat(), if needs_end { "$" } else { "" }]
            .concat(),
    )
}
