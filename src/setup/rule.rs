//! One of Claude Code's permission rules, such as `Bash(git push:*)`, in modegate's terms.

use crate::config::{Group, List, check_entry};

pub(super) struct Rule<'a> {
    pub tool: &'a str,
    /// What is in the brackets, unless it covers every use of the tool.
    pub detail: Option<&'a str>,
}

impl<'a> Rule<'a> {
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        let Some((tool, detail)) = text.strip_suffix(')').and_then(|text| text.split_once('('))
        else {
            return Self { tool: text, detail: None };
        };
        let detail = Some(detail.trim())
            .filter(|detail| !matches!(*detail, "" | "*" | ":*" | "*:*" | "domain:*"));
        Self { tool: tool.trim(), detail }
    }

    pub fn group(&self) -> Option<Group> {
        match self.tool {
            "Read" | "Grep" | "Glob" | "LS" | "LSP" | "NotebookRead" => Some(Group::Read),
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Some(Group::Edit),
            "Bash" | "Monitor" | "PowerShell" => Some(Group::Command),
            "WebFetch" | "WebSearch" => Some(Group::Browser),
            "Agent" | "Task" => Some(Group::Modes),
            tool if tool.starts_with("mcp__") => Some(Group::Mcp),
            _ => None,
        }
    }

    /// Whether it names all of the tool that its group mainly stands for.
    pub fn is_whole_group(&self) -> bool {
        self.detail.is_none()
            && ["Read", "Edit", "Bash", "WebFetch", "Agent", "Task", "mcp__*"].contains(&self.tool)
    }

    /// The list entry for a rule about commands, hosts or MCP tools, or why there is none.
    pub fn entry(&self, group: Group, list: List) -> Result<String, String> {
        let entry = match (group, self.detail) {
            (Group::Mcp, None) => {
                let name = self.tool.trim_start_matches("mcp__").trim_end_matches("__*");
                name.replacen("__", "/", 1)
            }
            (Group::Command, Some(command)) if self.tool == "Bash" => {
                let entry = command_entry(command, list);
                if list != List::Allow && would_catch_scripts(&entry, command) {
                    return Err("it would catch the scripts of every build too".into());
                }
                entry
            }
            (Group::Browser, Some(host)) if self.tool == "WebFetch" => {
                host.trim_start_matches("domain:").to_owned()
            }
            _ => return Err("modegate limits a group of tools, not one of them".into()),
        };
        checked(group, list, entry)
    }
}

pub(super) fn checked(group: Group, list: List, entry: String) -> Result<String, String> {
    if entry.starts_with('!') {
        return Err("an exception could lift another rule".into());
    }
    check_entry(group, list, &entry).map(|_| entry)
}

/// An entry holds for longer commands and for the programs that a command starts. A rule does not.
fn would_catch_scripts(entry: &str, rule: &str) -> bool {
    let starts_scripts =
        ["sh", "bash", "zsh", "env"].contains(&entry.trim_end_matches('*').trim_end_matches(" -c"));
    starts_scripts || ["set", "export", "python", "python3", "node"].contains(&rule)
}

fn command_entry(command: &str, list: List) -> String {
    let command = command.replace(r"\(", "(").replace(r"\)", ")");
    let mut words: Vec<&str> = command.split_whitespace().collect();
    // `npm run test:*` also names the scripts that start so. Elsewhere `:*` only ends a prefix.
    let names_scripts = words.len() > 2 && words.iter().rev().nth(1) == Some(&"run");
    if let Some(last) = words.last_mut().filter(|_| !names_scripts) {
        *last = last.trim_end_matches(":*");
    }
    if list != List::Allow {
        // `git push *--force*` means the option anywhere, as an entry does without the first `*`.
        for word in words.iter_mut().skip(1) {
            *word = word.strip_prefix('*').filter(|rest| rest.starts_with('-')).unwrap_or(word);
        }
    }
    while words.len() > 1 && words.last().is_some_and(|last| matches!(*last, "" | "*")) {
        words.pop();
    }
    // An `ask` or `deny` entry lets other words come between its later ones anyway.
    let is_gap = |place: usize, word: &str| {
        let follows_subcommand =
            place > 1 || words.get(place + 1).is_some_and(|next| next.starts_with('-'));
        list != List::Allow && place > 0 && word == "*" && follows_subcommand
    };
    let kept = words.iter().enumerate().filter(|(place, word)| !is_gap(*place, word));
    kept.map(|(_, word)| *word).collect::<Vec<_>>().join(" ")
}
