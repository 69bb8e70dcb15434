//! Compares the lists of commands, MCP tools and hosts.
//!
//! Two sides can only differ on what one entry admits, or where such an entry meets an entry that
//! objects. So the most general call of each such kind is put to the real rules.

use foldhash::HashSet;
use serde_json::json;

use super::{Comparison, Example, Side, commands, probes};
use crate::config::{Group, Located};
use crate::decision::Verdict;
use crate::pattern::{Budget, Unknown};
use crate::policy::{Address, Fact};

/// The steps that a probe costs, and that it costs more for each entry that it is held to.
pub const PROBE_COST: usize = 200;
const ENTRY_COST: usize = 10;

pub fn beyond(wide: &Side, narrow: &Side, group: Group, budget: &mut Budget) -> Comparison {
    let size: usize = [wide, narrow].iter().map(|side| all_entries(side, group).count()).sum();
    budget.spend(size)?;
    let admitted = admitted(wide, group);
    let fillers = probes::fillers(all_entries(wide, group).chain(all_entries(narrow, group)));
    let suspects = unlisted(&admitted, narrow, group).into_iter().map(|entry| (entry, None));
    let objections = objections(wide, narrow, group);
    let excepted = excepted(wide, &admitted, group, budget)?;
    let open: Vec<&str> =
        admitted.iter().copied().chain(excepted.iter().map(AsRef::as_ref)).collect();
    let meetings = objections.iter().flat_map(|&no| open.iter().map(move |&yes| (yes, Some(no))));
    let suspects = suspects.chain(excepted.iter().map(|yes| (yes.as_str(), None)));
    for (yes, no) in suspects.chain(meetings) {
        for probe in fillers.iter().flat_map(|filler| probes::of(group, yes, no, filler)) {
            budget.spend(PROBE_COST + ENTRY_COST * size)?;
            let judge = |side: &Side| decide(side, group, &probe);
            if let Some(gap) = wide.gap(narrow, judge, || example(group, &probe)) {
                return Ok(Some(gap));
            }
        }
    }
    Ok(match group {
        Group::Browser => {
            let judge = |side: &Side| side.verdict(|row| row.require(group));
            wide.gap(narrow, judge, || Example::with("browser_action", json!({"action": "click"})))
        }
        _ => None,
    })
}

/// Entries that between them cover all that `side` does not deny.
pub fn admitted<'a>(side: &Side<'a>, group: Group) -> Vec<&'a str> {
    let closed = side.grants(group).filter_map(|grant| Some([grant.allow.as_ref()?, &grant.ask]));
    let lists: Vec<_> = closed.flatten().collect();
    if lists.is_empty() {
        vec!["*"]
    } else {
        lists
            .into_iter()
            .flat_map(|list| entries(list))
            .filter(|entry| !is_exception(entry))
            .collect()
    }
}

/// The commands that the exceptions of `side` bring back, as entries.
fn excepted(
    side: &Side,
    admitted: &[&str],
    group: Group,
    budget: &mut Budget,
) -> Result<Vec<String>, Unknown> {
    let mut found = Vec::new();
    for exception in all_entries(side, group).filter_map(|entry| entry.strip_prefix('!')) {
        budget.spend(ENTRY_COST * admitted.len())?;
        // An exception's options may stand anywhere, but its other words must come first.
        let mut words: Vec<&str> = exception.split(' ').collect();
        words.sort_by_key(|word| word.starts_with('-'));
        let mut spellings = vec![exception.to_owned(), words.join(" ")];
        spellings.dedup();
        for spelling in spellings {
            let closed = admitted.iter().filter(|yes| **yes != "*");
            found.extend(closed.flat_map(|yes| probes::joined(yes, &spelling)));
            found.push(spelling);
        }
    }
    Ok(found)
}

fn is_exception(entry: &str) -> bool {
    entry.starts_with('!')
}

/// Those of `admitted` that an `allow` list of `narrow` may leave out.
pub fn unlisted<'a>(admitted: &[&'a str], narrow: &Side, group: Group) -> Vec<&'a str> {
    let closed = narrow.grants(group).filter_map(|grant| {
        Some(entries(grant.allow.as_ref()?).chain(without_exceptions(&grant.ask)).collect())
    });
    let listed: Vec<HashSet<&str>> = closed.collect();
    let is_unlisted =
        |entry: &&str| !narrow.has(group) || listed.iter().any(|list| !list.contains(entry));
    admitted.iter().copied().filter(is_unlisted).collect()
}

/// The `deny` and `ask` entries of `narrow` that `wide` does not plainly have too.
fn objections<'a>(wide: &Side, narrow: &Side<'a>, group: Group) -> Vec<&'a str> {
    let is_as_written = |own: &[Located<String>]| {
        wide.grants(group).any(|grant| entries(&grant.deny).eq(entries(own)))
    };
    let denied: HashSet<&str> =
        wide.grants(group).flat_map(|grant| without_exceptions(&grant.deny)).collect();
    let asked: HashSet<&str> =
        wide.grants(group).flat_map(|grant| without_exceptions(&grant.ask)).collect();
    let each = narrow.grants(group).flat_map(|grant| {
        let deny = entries(if is_as_written(&grant.deny) { &[] } else { &grant.deny });
        deny.chain(entries(&grant.ask).filter(|entry| !asked.contains(entry)))
    });
    each.filter(|entry| !is_exception(entry) && !denied.contains(entry)).collect()
}

/// The entries of a list, or none if it has an exception, since then no entry holds in full.
fn without_exceptions(list: &[Located<String>]) -> impl Iterator<Item = &str> {
    entries(if entries(list).any(is_exception) { &[] } else { list })
}

fn decide(side: &Side, group: Group, probe: &str) -> Verdict {
    let verdict = match group {
        Group::Browser => Address::parse(probe)
            .map_or(Verdict::Deny, |address| side.verdict_on(Fact::Browse(&address))),
        Group::Mcp => {
            let (server, tool) = probe.split_once('/').unwrap_or((probe, ""));
            side.verdict_on(Fact::Mcp { server, tool: Some(tool).filter(|tool| !tool.is_empty()) })
        }
        _ => commands::verdict(side, probe),
    };
    verdict.max(side.verdict_on(Fact::Uses(group)))
}

fn example(group: Group, probe: &str) -> Example {
    match (group, probe.split_once('/').unwrap_or((probe, ""))) {
        (Group::Browser, _) => Example::with("browser_action", json!({"url": probe})),
        (Group::Mcp, (server, "")) => {
            Example::with("access_mcp_resource", json!({"server_name": server}))
        }
        (Group::Mcp, (server, tool)) => {
            Example::with("use_mcp_tool", json!({"server_name": server, "tool_name": tool}))
        }
        _ => Example::running(probe),
    }
}

pub fn all_entries<'a>(side: &Side<'a>, group: Group) -> impl Iterator<Item = &'a str> {
    side.grants(group)
        .flat_map(|grant| grant.allow.iter().chain([&grant.ask, &grant.deny]))
        .flat_map(|list| entries(list))
}

pub fn entries(list: &[Located<String>]) -> impl Iterator<Item = &str> {
    list.iter().map(|entry| entry.value.as_str())
}
