//! What one list entry stands for, or why it could never match.

use super::is_slug;
use crate::pattern::Globs;

pub(super) struct Flaw {
    pub cause: String,
    pub fix: String,
}

pub(super) fn flaw<T>(cause: impl Into<String>, fix: impl Into<String>) -> Result<T, Flaw> {
    Err(Flaw { cause: cause.into(), fix: fix.into() })
}

/// Tools that the runtimes' own permission rules name, as in `Read(./x)`.
const RULE_TOOLS: [&str; 20] = [
    "Agent",
    "Bash",
    "Edit",
    "Glob",
    "Grep",
    "LS",
    "Mcp",
    "MultiEdit",
    "NotebookEdit",
    "NotebookRead",
    "PowerShell",
    "Read",
    "Shell",
    "ShellTool",
    "Task",
    "WebFetch",
    "Write",
    "read_file",
    "run_shell_command",
    "write_file",
];

/// Refuses an entry that was pasted from a runtime's permission settings.
pub(super) fn not_a_runtime_rule(entry: &str) -> Result<(), Flaw> {
    let call = entry.trim_start_matches('!').strip_suffix(')');
    let Some((tool, inner)) = call.and_then(|call| call.split_once('(')) else { return Ok(()) };
    if !RULE_TOOLS.iter().any(|known| known.eq_ignore_ascii_case(tool.trim_end())) {
        return Ok(());
    }
    let inner = inner.trim_start_matches("domain:").trim_end_matches(":*");
    flaw(
        "it is written as a runtime's permission rule",
        format!("write only what is in the brackets: `{inner}`"),
    )
}

/// Whether a path starts with something that a shell or an editor would replace. Names such as
/// `$id.tsx` and `$lang/` are real, so a bare variable counts only in capitals.
fn starts_with_variable(path: &str) -> bool {
    let first = path.split(['/', '\\']).next().unwrap_or_default();
    let is_name =
        |name: &str| name.len() > 1 && name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let between = |start, end| first.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    ["${", "$(", "$env:"].iter().any(|start| first.starts_with(start))
        || first.strip_prefix('$').is_some_and(is_name)
        || between('%', '%').is_some_and(is_name)
}

/// Whether a path is spelled so that it starts outside the workspace.
fn starts_outside(path: &str) -> bool {
    let first = path.split(['/', '\\']).next().unwrap_or_default();
    let is_home = first == "~"
        || first != path
            && first.strip_prefix('~').is_some_and(|user| user.chars().all(char::is_alphanumeric));
    let is_drive = first.len() == 2 && first.ends_with(':');
    is_home || is_drive || first == ".." || path.starts_with("//") || path.starts_with("file:/")
}

pub(super) fn file_pattern(entry: &str) -> Result<String, Flaw> {
    const GITIGNORE: &str = "write a gitignore pattern, such as '*.pem' or 'secrets/'";
    const RELATIVE: &str = "write a path relative to the workspace root";
    let (negation, path) = entry.split_at(usize::from(entry.starts_with('!')));
    let has_choices =
        |rest: &str| rest.split_once('}').is_some_and(|(inner, _)| inner.contains(','));
    if path.starts_with('^') || path.ends_with('$') || path.contains('|') || path.contains(r".*\.")
    {
        return flaw("it is a regex", GITIGNORE);
    } else if path.split('{').skip(1).any(has_choices) {
        return flaw("gitignore has no `{a,b}`", "give each choice its own entry");
    } else if starts_with_variable(path) {
        return flaw("variables are not expanded", RELATIVE);
    } else if starts_outside(path) {
        return flaw("it is outside the workspace", RELATIVE);
    }
    let pattern = match path.strip_prefix("./") {
        Some(rest) => format!("{negation}/{rest}"),
        None => entry.to_owned(),
    };
    match Globs::check(&pattern) {
        Ok(()) => Ok(pattern),
        Err(cause) => flaw(cause.to_string(), GITIGNORE),
    }
}

/// A command entry, in each of the ways in which it counts.
pub(super) fn command(entry: &str) -> Result<Vec<String>, Flaw> {
    const WORDS: &str = "give a program and the words that follow it, such as `git push`";
    let (negation, command) = entry.split_at(usize::from(entry.starts_with('!')));
    let command = command.trim_start();
    let words = shlex::split(command).unwrap_or_default();
    let Some(program) = words.first() else { return flaw("it is not a complete command", WORDS) };
    let has_quotes = command.contains(['"', '\'']);
    let is_expanded =
        |word: &str| matches!(word, "~" | "~*") || word.starts_with("~/") || word.contains('$');
    let is_regex = command.starts_with('^')
        || command.contains(r"\s")
        || command.ends_with(".*") && (words.len() == 1 || program == "git" && words.len() == 2);
    if !has_quotes && command.contains(['|', '&', ';', '<', '>', '(', '`']) {
        return flaw("each command of a pipe, chain or substitution is judged by itself", WORDS);
    } else if program.starts_with('-') {
        let fix = format!("put the program first, such as `git commit {program}`");
        return flaw("it starts with an option", fix);
    } else if program.contains('=') {
        return flaw("it starts with a variable's value, which is no part of a command", WORDS);
    } else if is_regex && !has_quotes {
        return flaw("it is a regex", WORDS);
    } else if !command.contains('\'') && words.iter().any(|word| is_expanded(word)) {
        let fix = "write the value itself, or end the entry before it";
        return flaw("commands are matched after `~` and variables are expanded", fix);
    } else if command.trim_end_matches('*').contains('*') || command.ends_with("**") {
        return flaw("a `*` may only end an entry", WORDS);
    }
    let readings = if let Some(start) = command.strip_suffix(":*").filter(|start| !start.is_empty())
    {
        // Claude Code writes a prefix so, and npm scripts are named so.
        vec![start.trim_end(), command]
    } else if let Some(start) = command.strip_suffix(" *") {
        vec![start.trim_end()]
    } else {
        vec![command]
    };
    Ok(readings.into_iter().map(|reading| format!("{negation}{reading}")).collect())
}

pub(super) fn mcp_name(entry: &str) -> Result<String, Flaw> {
    let has_prefix = entry.starts_with("mcp__") || entry.starts_with("mcp--");
    if has_prefix || entry.split('/').any(str::is_empty) {
        return flaw("it is not a server or one of its tools", "write `server` or `server/tool`");
    }
    Ok(entry.to_owned())
}

/// The host as a parsed URL would give it. A scheme and a port count for nothing, as in a call.
pub(super) fn host(entry: &str) -> Result<String, Flaw> {
    let name = entry.split_once("://").map_or(entry, |(_, rest)| rest).trim_end_matches('/');
    let name = name
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(name, |(name, _)| name);
    let is_odd = name.starts_with('.') || name.contains([',', '$', '(', '{']);
    match url::Host::parse(name.trim_end_matches('.')) {
        Ok(host) if !is_odd => Ok(host.to_string()),
        _ => flaw(
            "it is not a host name",
            "write a host alone, such as `example.com` or `*.example.com`",
        ),
    }
}

pub(super) fn slug(entry: &str) -> Result<String, Flaw> {
    if is_slug(&entry.replace('*', "-")) {
        return Ok(entry.to_owned());
    }
    flaw("it is not a slug", "name the mode by its slug")
}
