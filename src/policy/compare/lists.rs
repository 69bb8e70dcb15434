//! Compares the lists of commands, MCP tools and hosts.
//!
//! Two sides can only differ on what one entry admits, or where such an entry meets an entry that
//! objects. So the most general call of each such kind is put to the real rules.

use foldhash::HashSet;
use serde_json::json;

use super::{Comparison, Example, Gap, Side, probes};
use crate::config::{Group, Located};
use crate::decision::Verdict;
use crate::pattern::Budget;
use crate::policy::{Address, Fact, Programs};
use crate::shell::{self, Reach, Unclear};

/// The steps that a probe costs, and that it costs more for each entry that it is held to.
const PROBE_COST: usize = 200;
const ENTRY_COST: usize = 10;

pub fn beyond(wide: &Side, narrow: &Side, group: Group, budget: &mut Budget) -> Comparison {
    let size: usize = [wide, narrow].iter().map(|side| all_entries(side, group).count()).sum();
    budget.spend(size)?;
    let admitted = admitted(wide, group);
    let fillers = probes::fillers(all_entries(wide, group).chain(all_entries(narrow, group)));
    let suspects = unlisted(&admitted, narrow, group).into_iter().map(|entry| (entry, None));
    let objections = objections(wide, narrow, group);
    let meetings =
        objections.iter().flat_map(|&no| admitted.iter().map(move |&yes| (yes, Some(no))));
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
        Group::Command => unclear(wide, narrow, &admitted),
        Group::Browser => {
            let judge = |side: &Side| side.verdict(|row| row.require(group));
            wide.gap(narrow, judge, || Example::with("browser_action", json!({"action": "click"})))
        }
        _ => None,
    })
}

/// Entries that between them cover all that `side` does not deny.
fn admitted<'a>(side: &Side<'a>, group: Group) -> Vec<&'a str> {
    let closed = side.grants(group).filter_map(|grant| Some([grant.allow.as_ref()?, &grant.ask]));
    let lists: Vec<_> = closed.flatten().collect();
    if lists.is_empty() {
        vec!["*"]
    } else {
        lists.into_iter().flat_map(|list| entries(list)).collect()
    }
}

/// Those of `admitted` that an `allow` list of `narrow` may leave out.
fn unlisted<'a>(admitted: &[&'a str], narrow: &Side, group: Group) -> Vec<&'a str> {
    let closed = narrow
        .grants(group)
        .filter_map(|grant| Some(entries(grant.allow.as_ref()?).chain(entries(&grant.ask))));
    let listed: Vec<HashSet<&str>> = closed.map(Iterator::collect).collect();
    let is_unlisted =
        |entry: &&str| !narrow.has(group) || listed.iter().any(|list| !list.contains(entry));
    admitted.iter().copied().filter(is_unlisted).collect()
}

/// The `deny` and `ask` entries of `narrow` that `wide` does not plainly have too.
fn objections<'a>(wide: &Side, narrow: &Side<'a>, group: Group) -> Vec<&'a str> {
    let denied: HashSet<&str> = wide.grants(group).flat_map(|grant| entries(&grant.deny)).collect();
    let asked: HashSet<&str> = wide.grants(group).flat_map(|grant| entries(&grant.ask)).collect();
    let each = narrow.grants(group).flat_map(|grant| {
        entries(&grant.deny).chain(entries(&grant.ask).filter(|entry| !asked.contains(entry)))
    });
    each.filter(|entry| !denied.contains(entry)).collect()
}

/// The gap in what becomes of a command that cannot be seen through.
fn unclear(wide: &Side, narrow: &Side, admitted: &[&str]) -> Option<Gap> {
    let unclear =
        Unclear { why: String::new(), reach: Reach::Anything, text: String::new(), advice: "" };
    let setting = |side: &Side| side.verdict_on(Fact::Unclear(&unclear));
    let commands = if setting(wide) < setting(narrow) { admitted } else { &[] };
    commands.iter().find_map(|&entry| {
        let command = if entry == "*" {
            "python -c 'print(1)'".into()
        } else {
            format!("{entry} > \"$file\"")
        };
        let judge = |side: &Side| decide(side, Group::Command, &command).max(setting(side));
        wide.gap(narrow, judge, || example(Group::Command, &command))
    })
}

fn decide(side: &Side, group: Group, probe: &str) -> Verdict {
    let verdict = match group {
        Group::Browser => Address::parse(probe)
            .map_or(Verdict::Deny, |address| side.verdict_on(Fact::Browse(&address))),
        Group::Mcp => {
            let (server, tool) = probe.split_once('/').unwrap_or((probe, ""));
            side.verdict_on(Fact::Mcp { server, tool: Some(tool).filter(|tool| !tool.is_empty()) })
        }
        _ => {
            let Ok(effects) = shell::analyse(probe) else { return Verdict::Deny };
            let programs = Programs::of(&effects, |_| true, |_| false).list;
            programs
                .iter()
                .map(|program| side.verdict_on(Fact::Program(program)))
                .max()
                .unwrap_or(Verdict::Allow)
        }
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
        _ => Example::with("execute_command", json!({"command": probe})),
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
