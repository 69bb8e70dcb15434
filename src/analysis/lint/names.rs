//! Names that lead nowhere: rules for a mode that does not exist, and entries that match nothing.

use super::{Check, Finding, slips::ROOTS, start_of};
use crate::config::{self, BRANDS, Group, List, Located, Mode, Position};
use crate::pattern::{GlobError, Globs};
use crate::policy::{Policy, Sources, TextFile};
use crate::text::{Quoted, nearest};

/// Finding the nearest slug takes a look at every mode.
const MAX_SUGGESTIONS: usize = 50;

/// A folder or file of rules for one mode.
#[derive(Clone, Debug)]
pub struct RulesPath {
    /// Relative to the workspace.
    pub path: String,
    pub slug: String,
}

pub fn check(
    policy: &Policy,
    modes: &[&Mode],
    sources: &Sources,
    rules: &[RulesPath],
) -> Vec<Finding> {
    let mut suggestions = 0..MAX_SUGGESTIONS;
    let mut suggest = |slug: &str, otherwise: &str| {
        let slugs = policy.modes().iter().map(|row| row.mode.slug.as_str());
        let meant = suggestions.next().and_then(|_| nearest(slug, slugs));
        format!(
            "use a mode's slug{}, or {otherwise}",
            meant.map_or(String::new(), |meant| format!(" (the nearest is `{meant}`)"))
        )
    };
    let mut findings: Vec<_> = sources.ignores.iter().flat_map(ignore_file).collect();
    for RulesPath { path, slug } in rules.iter().filter(|rules| policy.mode(&rules.slug).is_none())
    {
        let message = format!(
            "no mode has the slug {}, so the rules in {} never load",
            Quoted(slug),
            Quoted(path)
        );
        findings.push(Finding::new(
            Check::OrphanRules,
            &start_of(path),
            message,
            path,
            suggest(slug, "remove it"),
        ));
    }
    let lists = modes.iter().filter_map(|mode| mode.grant(Group::Modes));
    for entry in
        lists.flat_map(|grant| grant.allow.iter().flatten().chain(&grant.ask).chain(&grant.deny))
    {
        let slug = entry.value.as_str();
        if !slug.contains('*') && policy.mode(slug).is_none() {
            let message =
                format!("no mode has the slug {}, so this entry has no effect", Quoted(slug));
            findings.push(Finding::new(
                Check::DeadEntry,
                &entry.at,
                message,
                slug,
                suggest(slug, "remove the entry"),
            ));
        }
    }
    let on_commands = modes.iter().filter_map(|mode| mode.grant(Group::Command));
    for grant in on_commands {
        findings.extend(idle_exceptions(&grant.ask).chain(idle_exceptions(&grant.deny)));
    }
    let on_files =
        modes.iter().flat_map(|mode| &mode.grants).filter(|grant| grant.group.acts_on_files());
    for entry in on_files.flat_map(|grant| grant.ask.iter().chain(&grant.deny)) {
        if ROOTS
            .iter()
            .any(|root| entry.value.strip_prefix(root).is_some_and(|rest| rest.contains('/')))
        {
            let message = format!(
                "a leading `/` is the workspace's root, so {} is not an absolute path",
                Quoted(&entry.value)
            );
            findings.push(Finding::new(
                Check::AbsolutePath,
                &entry.at,
                message,
                &entry.value,
                "write the path from the workspace's root",
            ));
        }
    }
    findings
}

/// The `!` entries of a command list that no other entry catches, so that they change nothing.
fn idle_exceptions(list: &[Located<String>]) -> impl Iterator<Item = Finding> {
    let entries = list.iter().map(|entry| entry.value.as_str());
    let limits: Vec<&str> = entries.filter(|entry| !entry.starts_with('!')).collect();
    list.iter().filter_map(move |entry| {
        let command = entry.value.strip_prefix('!')?;
        let program = command.split(' ').next()?.trim_end_matches('*');
        // The exception may matter once further words follow, so only the program is compared.
        let may_catch = |limit: &&str| {
            limit.starts_with(program)
                || limit.split(' ').next().is_some_and(|first| first.ends_with('*'))
        };
        if limits.iter().any(may_catch) {
            return None;
        }
        let message = format!(
            "no entry of this list is about {}, so the exception has no effect",
            Quoted(program)
        );
        let fix = "put it in the list that catches the command, or remove it";
        Some(Finding::new(Check::DeadEntry, &entry.at, message, command, fix))
    })
}

/// The finding for a file in the workspace's root or a global folder that is nearly, but not, a modes file.
pub fn misnamed_file(name: &str) -> Option<Finding> {
    let stem = [".yaml", ".yml", ".json", ".txt"]
        .iter()
        .find_map(|extension| name.strip_suffix(extension))
        .unwrap_or(name);
    let known = BRANDS.map(config::modes_file_name);
    let meant = match name {
        "custom_modes.yml" => "custom_modes.yaml",
        ".modegatemodes" | "modegate.yml" | "modegate.json" | ".modegate.yaml"
        | ".modegate.yml" => config::OWN_MODES_FILE,
        ".kilomodes" => ".kilocodemodes",
        _ => known.iter().find(|known| {
            *known != name && strsim::osa_distance(&stem.to_lowercase(), known) <= 1
        })?,
    };
    let message = format!("no modes are read from a file named {}", Quoted(name));
    Some(Finding::new(
        Check::MisnamedFile,
        &start_of(name),
        message,
        name,
        format!("rename it to {meant}"),
    ))
}

fn ignore_file(file: &TextFile) -> Vec<Finding> {
    let text = config::decode(&file.bytes).unwrap_or_default();
    let each = text.lines().zip(1..).filter_map(|(line, number)| {
        let at = Position { file: file.name.clone(), line: number, column: 1 };
        let (cause, meant) = match Globs::check(line) {
            Err(GlobError::Empty | GlobError::Comment) => return None,
            Err(cause) => (cause.to_string(), line.trim_start_matches("./").replace('\\', "/")),
            Ok(()) if line.starts_with([' ', '\t']) => {
                ("it is indented".into(), line.trim().into())
            }
            Ok(()) if line.contains(" #") => {
                ("a comment needs its own line".into(), line.split(" #").next()?.trim().into())
            }
            Ok(()) => match config::check_entry(Group::Read, List::Deny, line) {
                Err(cause) if !line.contains([',', '，', '、']) => (cause, line.into()),
                _ => return braces(line, &at),
            },
        };
        let message = format!("this line does not hide {}: {cause}", Quoted(&meant));
        Some(Finding::new(Check::DeadEntry, &at, message, meant, "write it as a gitignore pattern"))
    });
    each.collect()
}

fn braces(entry: &str, at: &Position) -> Option<Finding> {
    let (start, rest) = entry.split_once('{')?;
    let (choices, end) = rest.split_once('}')?;
    let (first, _) = choices.split_once(',')?;
    let meant = format!("{start}{first}{end}");
    let example = meant.replace("**/", "").replace('*', "a");
    let message =
        format!("gitignore patterns have no braces, so this does not match {}", Quoted(&example));
    Some(Finding::new(
        Check::DeadEntry,
        at,
        message,
        example,
        format!("write one entry for each choice, such as '{meant}'"),
    ))
}
