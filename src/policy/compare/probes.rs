//! The most general commands, MCP tools and URLs that fit list entries.

use foldhash::HashSet;

use crate::config::Group;

/// Words by which a launcher such as `npm` is told to start another program.
const LAUNCHES: [&str; 3] = ["", "exec ", "run "];

/// What to put for a wildcard: a word that reads well, then a letter that no entry can match by chance.
pub fn fillers<'a>(entries: impl Iterator<Item = &'a str>) -> [String; 2] {
    let used: HashSet<char> = entries.flat_map(str::chars).filter(|c| !c.is_ascii()).collect();
    ["other".into(), ('\u{4e00}'..).find(|letter| !used.contains(letter)).into_iter().collect()]
}

/// What fits the entry `yes`, and also `no` if that is given and anything fits both.
pub fn of(group: Group, yes: &str, no: Option<&str>, filler: &str) -> Vec<String> {
    match group {
        Group::Command => commands(yes, no, filler),
        Group::Mcp => {
            let (server, tool) = mcp_parts(yes);
            let (no_server, no_tool) = mcp_parts(no.unwrap_or("*"));
            let server = overlap(server, no_server, filler);
            // The second is the server's resources.
            vec![format!("{server}/{}", overlap(tool, no_tool, filler)), format!("{server}/")]
        }
        _ => {
            let host = overlap(yes, no.unwrap_or("*"), filler);
            vec![format!("https://{host}{}/", if host == filler { ".example" } else { "" })]
        }
    }
}

pub fn commands(yes: &str, no: Option<&str>, filler: &str) -> Vec<String> {
    let no = no.filter(|no| *no != "*");
    let entries = match (yes, no) {
        ("*", None) => return vec!["make".into(), filler.into()],
        (only, None) => vec![only.to_owned()],
        ("*", Some(no)) => vec![no.to_owned()],
        (_, Some(no)) => {
            let mut entries = joined(yes, no);
            entries.extend(LAUNCHES.map(|launch| format!("{yes} {launch}{no}")));
            entries
        }
    };
    // An exception wants its words in a row, and the entry that it lifts does not.
    let spaced = no.into_iter().flat_map(|no| {
        let start = if yes == "*" { "" } else { yes };
        no.match_indices(' ').filter_map(move |(at, _)| {
            let (before, after) = no.split_at(at);
            (before != "*").then(|| {
                format!("{} {filler}{after}", if start.is_empty() { before } else { start })
            })
        })
    });
    let entries = entries.into_iter().chain(spaced);
    let mut commands: Vec<_> =
        entries.flat_map(|entry| [entry.replace('*', ""), entry.replace('*', filler)]).collect();
    commands.dedup();
    // An unknown option ends a proof that a program only reads, and `--no-` ends an exception.
    let endings = [String::new(), format!(" {filler}"), format!(" --no-{filler}")];
    endings
        .iter()
        .flat_map(|ending| commands.iter().map(move |command| format!("{command}{ending}")))
        .collect()
}

/// Entries that start as `yes` and go on as `no`. The first few words of `no` may be in `yes`
/// already, so each ending is tried.
pub fn joined(yes: &str, no: &str) -> Vec<String> {
    let starts = no.match_indices(' ').map(|(at, _)| at).chain([no.len()]).rev();
    let endings: Vec<&str> = starts.filter_map(|at| no.get(at..)).collect();
    let mut entries: Vec<_> = endings.iter().map(|ending| format!("{yes}{ending}")).collect();
    if yes.ends_with('*') {
        // A word of `no` may fill the wildcard.
        let fixed = yes.rsplit_once(' ').map(|(fixed, _)| fixed);
        entries.extend(
            fixed
                .into_iter()
                .flat_map(|fixed| endings.iter().map(move |ending| format!("{fixed}{ending}"))),
        );
        entries.push(no.to_owned());
    }
    entries
}

fn mcp_parts(entry: &str) -> (&str, &str) {
    entry.split_once('/').unwrap_or((entry, "*"))
}

/// A name that fits both patterns, if any does. `*` stands for any run of characters.
fn overlap(first: &str, second: &str, filler: &str) -> String {
    let (Some(one), Some(other)) = (around_stars(first), around_stars(second)) else {
        return if first.contains('*') { second } else { first }.into();
    };
    // The letters of `first` are kept, because an `allow` entry minds their case and `deny` does not.
    let start = other.0.get(one.0.len()..).unwrap_or_default();
    let end = other
        .2
        .len()
        .checked_sub(one.2.len())
        .and_then(|extra| other.2.get(..extra))
        .unwrap_or_default();
    let middle = [one.1, other.1]
        .into_iter()
        .flat_map(|middle| middle.split('*'))
        .filter(|part| !part.is_empty());
    let middle: String = middle.flat_map(|part| [part, filler]).collect();
    [one.0, start, filler, &middle, end, one.2].concat()
}

/// What comes before the first star, between the first and the last, and after the last.
fn around_stars(pattern: &str) -> Option<(&str, &str, &str)> {
    let (start, rest) = pattern.split_once('*')?;
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    Some((start, middle, end))
}
