//! Limits on files that the mode can get round, or that only modegate enforces.

use std::path::Path;

use super::{Check, Finding, once_a_file};
use crate::config::{Grant, Group, Mode, OWN_MODES_FILE, Source};
use crate::decision::Verdict;
use crate::pattern::Budget;
use crate::policy::{Policy, Rights, Side};
use crate::text::Quoted;

pub fn check(policy: &Policy) -> Vec<Finding> {
    let written = || policy.modes().iter().filter(|row| row.mode.source != Source::Builtin);
    let for_ides = written().filter(|row| !is_in_own_file(&row.mode));
    let mut findings =
        once_a_file(for_ides.filter_map(|row| Some((&row.mode, ide_limit(&row.mode)?))));

    let restricted: Vec<_> = written().filter_map(|row| Restriction::of(policy, row)).collect();
    for group in [Group::Command, Group::Mcp] {
        let each = restricted
            .iter()
            .filter_map(|found| Some((&found.row.mode, found.open(policy, group)?)));
        findings.extend(once_a_file(each));
    }
    // One budget for all, or a long chain would be walked once for each of its modes.
    let mut budget = Budget::default();
    findings.extend(restricted.iter().filter_map(|found| found.hand_off(policy, &mut budget)));
    findings
}

/// No IDE reads modegate's own file, so its modes are only ever enforced by modegate.
fn is_in_own_file(mode: &Mode) -> bool {
    Path::new(&*mode.at.file).ends_with(OWN_MODES_FILE)
}

/// A mode that limits edits or reads, and a path that it refuses.
struct Restriction<'a> {
    row: &'a Rights,
    group: Group,
    path: String,
}

impl<'a> Restriction<'a> {
    fn of(policy: &'a Policy, row: &'a Rights) -> Option<Self> {
        if !(row.grants(Group::Command) || row.grants(Group::Mcp) || row.limits(Group::Modes)) {
            return None;
        }
        [Group::Edit, Group::Read]
            .into_iter()
            .filter(|&group| row.limits(group))
            .find_map(|group| Some(Self { row, group, path: policy.refused_path(row, group)? }))
    }

    fn open(&self, policy: &Policy, group: Group) -> Option<Finding> {
        let mode = &self.row.mode;
        let path = Quoted(&self.path);
        if group == Group::Command && is_in_own_file(mode) && cfg!(target_os = "linux") {
            // The hooks confine its commands, and `doctor` says if they cannot.
            return None;
        }
        let is_open = |grant: &Grant| grant.allow.is_none();
        let bounds = policy.bounds(&mode.slug).ok()?;
        let grant = mode.grant(group).filter(|grant| is_open(grant))?;
        if bounds.iter().any(|bound| !bound.mode.grant(group).is_some_and(is_open)) {
            return None;
        }
        let (check, means, fix) = match group {
            Group::Command => (
                Check::OpenCommand,
                "any program that it runs unconfined",
                "list the programs, as in `[command, {allow: [\"cargo test\"]}]`",
            ),
            _ => (
                Check::OpenMcp,
                "any MCP server that it uses",
                "list the servers, as in `[mcp, {allow: [github]}]`",
            ),
        };
        let message =
            format!("mode {} may not {} {path}, but {means} may", Quoted(&mode.slug), self.group);
        Some(Finding::new(
            check,
            &grant.at,
            message,
            &self.path,
            format!("{fix}, or remove `{group}`"),
        ))
    }

    fn hand_off(&self, policy: &Policy, budget: &mut Budget) -> Option<Finding> {
        let mode = &self.row.mode;
        let grant = mode.grant(Group::Modes)?;
        let own = policy.side(&mode.slug);
        let limited =
            || [Group::Edit, Group::Read].into_iter().filter(|&group| self.row.limits(group));
        let beyond = |side: &Side, budget: &mut Budget| {
            Ok(limited().find_map(|group| side.beyond(&own, group, budget).ok().flatten()))
        };
        let (chain, gap) = policy.first_reached(self.row, budget, beyond).ok()??;
        let message = format!(
            "mode {} can get round its limits without asking: {} gets `{}` for {}",
            Quoted(&mode.slug),
            chain.join(" -> "),
            gap.lenient,
            gap.call
        );
        let fix = format!("move {} from `allow` to `ask`", Quoted(chain.get(1)?));
        Some(Finding::new(Check::HandOff, &grant.at, message, gap.call.to_string(), fix))
    }
}

/// The IDEs know one limit, `fileRegex` on `edit`.
fn ide_limit(mode: &Mode) -> Option<Finding> {
    mode.grants.iter().find_map(|grant| {
        let entry = grant
            .deny
            .iter()
            .chain(&grant.ask)
            .next()
            .map(|entry| (&entry.at, format!("the entry {}", Quoted(&entry.value))));
        let regex = grant.file_regex.as_ref().filter(|_| grant.group == Group::Read);
        let (at, limit) = entry
            .or(regex.map(|regex| (&regex.at, "`fileRegex`".into())))
            .or(grant.allow.as_ref().map(|_| (&grant.at, "the `allow` list".into())))
            .or(grant
                .unclear
                .filter(|verdict| *verdict != Verdict::Allow)
                .map(|_| (&grant.at, "`unclear`".into())))?;
        let example = format!("{limit} on `{}`", grant.group);
        let message = format!(
            "only modegate enforces {example} in mode {}; an IDE by itself does not",
            Quoted(&mode.slug)
        );
        let fix = "send every call through modegate, then pass `--ignore ide-limit`";
        Some(Finding::new(Check::IdeLimit, at, message, example, fix))
    })
}
