//! The entries of `allow`, `ask` and `deny` lists. One that could never match must not pass unnoticed.

use super::reader::Reader;
use super::yaml::{Node, Style};
use super::{Group, Located, is_slug, pasted};
use crate::decision::Verdict;
use crate::pattern::Globs;
use crate::text::Quoted;

/// Why an entry would match nothing, and the fix.
type Flaw = (String, &'static str);

fn flaw<T>(cause: &str, fix: &'static str) -> Result<T, Flaw> {
    Err((cause.to_owned(), fix))
}

impl Reader<'_> {
    pub fn list(&mut self, group: Group, verdict: Verdict, list: &Node) -> Vec<Located<String>> {
        let Some(items) = list.list() else {
            let fix = "write the entries in brackets, such as `[first, second]`, or `[]` for none";
            self.disable(
                list.start,
                format!("the `{verdict}` list of `{group}` is not a list"),
                fix,
            );
            return Vec::new();
        };
        let mut entries = Vec::with_capacity(items.len());
        for item in items {
            let Some(text) = item.text() else {
                self.disable(
                    item.start,
                    "a list entry that is not text",
                    "put it in single quotes, or remove it",
                );
                continue;
            };
            match self.readings(group, verdict, item, text.trim()) {
                Ok(mut values) => {
                    let parts = self.run_together(group, verdict, item, text);
                    if !parts.is_empty() {
                        let message =
                            format!("{} is also read as one entry for each part", Quoted(text));
                        self.warn(item.start, message, "give each entry its own place in the list");
                    }
                    values.extend(parts);
                    entries.extend(
                        values
                            .into_iter()
                            .map(|value| Located { value, at: self.position(item.start) }),
                    );
                }
                Err((cause, fix)) => {
                    let message = format!("{} can never match: {cause}", Quoted(text));
                    match verdict {
                        Verdict::Allow => self.warn(item.start, message, fix),
                        Verdict::Ask | Verdict::Deny => self.disable(item.start, message, fix),
                    }
                }
            }
        }
        entries
    }

    /// The parts of `a,b`, which may be one name or two. Taking it both ways only narrows rights.
    fn run_together(&self, group: Group, verdict: Verdict, item: &Node, text: &str) -> Vec<String> {
        if verdict == Verdict::Allow
            || !text.contains(',')
            || text.contains(['[', '!', '\\', '"', '\''])
        {
            return Vec::new();
        }
        text.split(',')
            .flat_map(|part| self.readings(group, verdict, item, part.trim()))
            .flatten()
            .collect()
    }

    /// What an entry stands for: several things, where pasting has made it ambiguous.
    fn readings(
        &self,
        group: Group,
        verdict: Verdict,
        item: &Node,
        written: &str,
    ) -> Result<Vec<String>, Flaw> {
        let typed = self.part_as_typed(item, written);
        let entry = typed.trim();
        if entry.is_empty() {
            return flaw("it is empty", "remove it");
        } else if entry.contains(char::is_control) {
            return flaw("it holds a control character", "write it on one line, in single quotes");
        } else if item.style == Style::Plain && self.spelling(item).contains('\n') {
            return flaw(
                "it runs on to the next line",
                "align the entries, or put a comma between them",
            );
        } else if entry.contains(", ") || entry.ends_with(',') || entry.contains(['，', '、']) {
            return flaw(
                "it holds a comma that separates nothing",
                "give each entry its own place in the list",
            );
        }
        if !group.acts_on_files() && entry.contains(|c| ('！'..='～').contains(&c)) {
            return flaw("it has full-width characters", "type it in ASCII");
        }
        let mut readings = match group {
            Group::Read | Group::Edit => vec![file_pattern(entry)?],
            Group::Command => command(entry, verdict)?,
            Group::Mcp => vec![mcp_name(entry)?],
            Group::Browser => vec![host(entry)?],
            Group::Modes if is_slug(&entry.replace('*', "-")) => vec![entry.to_owned()],
            Group::Modes => return flaw("it is not a slug", "name the mode by its slug"),
        };
        if group.acts_on_files() && entry != written.replace(pasted::is_invisible, "").trim() {
            // Files do have such characters in their names.
            readings.push(file_pattern(written)?);
        } else if entry != written && group == Group::Command {
            // Autocorrection makes one long dash of `--`.
            let words =
                written.split_whitespace().map(|word| match word.strip_prefix(pasted::is_dash) {
                    Some(flag) if flag.len() > 1 && !flag.starts_with(pasted::is_dash) => {
                        format!("--{flag}")
                    }
                    _ => word.to_owned(),
                });
            readings.push(pasted::as_typed(&words.collect::<Vec<_>>().join(" ")));
        }
        readings.dedup();
        Ok(readings)
    }
}

fn file_pattern(entry: &str) -> Result<String, Flaw> {
    const GITIGNORE: &str = "write a gitignore pattern, such as '*.pem' or 'secrets/'";
    let (negation, path) = entry.split_at(usize::from(entry.starts_with('!')));
    if path.starts_with('^') || path.ends_with('$') {
        return flaw("it is a regex", GITIGNORE);
    } else if path
        .split('{')
        .skip(1)
        .any(|rest| rest.split_once('}').is_some_and(|(inner, _)| inner.contains(',')))
    {
        return flaw("gitignore has no `{a,b}`", "give each choice its own entry");
    } else if path.starts_with("~/") || path.starts_with("../") {
        return flaw("it is outside the workspace", "write a path relative to the workspace root");
    }
    let pattern = path
        .strip_prefix("./")
        .map_or_else(|| entry.to_owned(), |rest| format!("{negation}/{rest}"));
    Globs::check(&pattern).map_err(|error| (error.to_string(), GITIGNORE))?;
    Ok(pattern)
}

fn command(entry: &str, verdict: Verdict) -> Result<Vec<String>, Flaw> {
    const WORDS: &str = "give a program and the words that follow it, such as `git push`";
    if shlex::split(entry).is_none_or(|words| words.is_empty()) {
        return flaw("it is not a complete command", WORDS);
    } else if !entry.contains(['"', '\'']) && entry.contains(['|', '&', ';', '<', '>', '(', '`']) {
        return flaw("each command of a pipe, chain or substitution is judged by itself", WORDS);
    }
    // Other tools write a prefix as `git push*` or `git push:*`.
    let prefix =
        entry.strip_suffix('*').map_or(entry, |prefix| prefix.trim_end_matches([':', ' ']));
    if prefix.is_empty() || prefix.contains('*') || prefix != entry && verdict == Verdict::Allow {
        return flaw("commands have no wildcards", WORDS);
    }
    Ok(vec![prefix.to_owned(), entry.to_owned()])
}

fn mcp_name(entry: &str) -> Result<String, Flaw> {
    if entry.starts_with("mcp__")
        || entry.starts_with("mcp--")
        || entry.split('/').any(str::is_empty)
    {
        return flaw("it is not a server or one of its tools", "write `server` or `server/tool`");
    }
    Ok(entry.to_owned())
}

/// The host as a parsed URL would give it. A scheme and a port count for nothing, as in a call.
fn host(entry: &str) -> Result<String, Flaw> {
    let name = entry.split_once("://").map_or(entry, |(_, rest)| rest).trim_end_matches('/');
    let name = name
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(name, |(name, _)| name);
    match url::Host::parse(name.trim_end_matches('.')) {
        Ok(host) if !name.starts_with('.') && !name.contains(',') => Ok(host.to_string()),
        _ => flaw(
            "it is not a host name",
            "write a host alone, such as `example.com` or `*.example.com`",
        ),
    }
}
