//! Compares what two sides may run: by their lists, where a command is unclear, and by `trust`.

use super::lists::{self, admitted, entries};
use super::{Comparison, Example, Gap, Side, files, first_gap, probes, products};
use crate::call::Call;
use crate::config::Group;
use crate::decision::Verdict;
use crate::pattern::{Budget, Unknown};
use crate::policy::{Fact, Judge, Programs, Rights};
use crate::shell::{self, Effect, Invocation, Reach, Unclear};

/// When `trust` and `products` count against a mode that has no limit for them to lift.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exemptions {
    /// They will lift whatever is hidden later.
    CountAlways,
    /// Only if files are hidden now, or a trusted command could lose work or show a secret.
    CountIfTheyLiftAnything,
}

/// A command of each reach, and how any admitted command comes to have that reach.
const UNCLEAR: [(Reach, &str, &str); 4] = [
    (Reach::Code, "python -c 'print(1)'", "-c 'print(1)'"),
    (Reach::Edits, "rm \"$file\"", "> \"$file\""),
    (Reach::Reads, "cat \"$file\"", "< \"$file\""),
    (Reach::Anything, "$command", "\"$($command)\""),
];

pub fn beyond(wide: &Side, narrow: &Side, counts: Exemptions, budget: &mut Budget) -> Comparison {
    let listed = lists::beyond(wide, narrow, Group::Command, budget);
    if matches!(listed, Ok(Some(_))) {
        return listed;
    }
    first_gap([
        listed,
        redirected(wide, narrow, budget),
        unclear(wide, narrow),
        trusted(wide, narrow, counts, budget),
        products::beyond(wide, narrow, budget),
        match counts {
            Exemptions::CountAlways => products::discarded(wide, narrow, budget),
            Exemptions::CountIfTheyLiftAnything => Ok(None),
        },
    ])
}

/// The verdict of the lists on a command.
pub fn verdict(side: &Side, command: &str) -> Verdict {
    let Ok(effects) = shell::analyse(command) else { return Verdict::Deny };
    let programs = Programs::of(&effects, |_| true, |_| false).list;
    let each = programs.iter().map(|program| side.verdict_on(Fact::Program(program)));
    each.fold(side.verdict_on(Fact::Uses(Group::Command)), Verdict::max)
}

/// A program that only reads needs no `allow` entry, until its output is sent to a file.
fn redirected(wide: &Side, narrow: &Side, budget: &mut Budget) -> Comparison {
    let unlisted = lists::unlisted(&admitted(wide, Group::Command), narrow, Group::Command);
    if unlisted.is_empty() {
        return Ok(None);
    }
    let Some(file) = files::editable_file(wide, budget)? else { return Ok(None) };
    let file = shlex::try_quote(&file).map_err(|_| Unknown)?;
    for command in unlisted.into_iter().flat_map(|entry| probes::commands(entry, None, "other")) {
        budget.spend(lists::PROBE_COST)?;
        let command = format!("{command} > {file}");
        let gap = wide.gap(narrow, |side| verdict(side, &command), || Example::running(&command));
        if gap.is_some() {
            return Ok(gap);
        }
    }
    Ok(None)
}

fn unclear(wide: &Side, narrow: &Side) -> Comparison {
    let admitted = admitted(wide, Group::Command);
    let judge = |side: &Side, command: &str| {
        let effects = shell::analyse(command).unwrap_or_default();
        let each = effects.iter().filter_map(|effect| match effect {
            Effect::Unclear(unclear) => Some(side.verdict_on(Fact::Unclear(unclear))),
            _ => None,
        });
        each.fold(verdict(side, command), Verdict::max)
    };
    let mut differs = false;
    for (reach, alone, ending) in UNCLEAR {
        let unclear = Unclear { why: String::new(), reach, text: String::new(), advice: "" };
        if wide.verdict_on(Fact::Unclear(&unclear)) >= narrow.verdict_on(Fact::Unclear(&unclear)) {
            continue;
        }
        differs = true;
        let starts = admitted.iter().flat_map(|entry| probes::commands(entry, None, "other"));
        let commands =
            [alone.to_owned()].into_iter().chain(starts.map(|start| format!("{start} {ending}")));
        for command in commands {
            let gap = wide.gap(narrow, |side| judge(side, &command), || Example::running(&command));
            if gap.is_some() {
                return Ok(gap);
            }
        }
    }
    if differs { Err(Unknown) } else { Ok(None) }
}

/// A command that `wide` trusts, and that a row of `narrow` would hold to its limits.
fn trusted(wide: &Side, narrow: &Side, counts: Exemptions, budget: &mut Budget) -> Comparison {
    let trust: Vec<&str> =
        wide.grants(Group::Command).flat_map(|grant| entries(&grant.trust)).collect();
    let fillers =
        probes::fillers(narrow.grants(Group::Command).flat_map(|grant| entries(&grant.trust)));
    let is_shared = |row: &Rights| wide.rows.iter().any(|own| own.mode.has_same_rights(&row.mode));
    for entry in trust {
        for command in fillers.iter().flat_map(|filler| probes::commands(entry, None, filler)) {
            budget.spend(lists::PROBE_COST * narrow.rows.len())?;
            let minds = |row: &&Rights| {
                let has_nothing_to_lift = counts == Exemptions::CountIfTheyLiftAnything
                    && !row.binds_commands()
                    && narrow.policy.ignore_files.is_empty()
                    && !may_need_approval(entry);
                !has_nothing_to_lift
                    && !is_shared(row)
                    && !trusts(&narrow.policy.row(row), &command)
            };
            let lenient = verdict(wide, &command);
            if lenient != Verdict::Deny
                && !trusts(narrow, &command)
                && narrow.rows.iter().any(minds)
            {
                let strict = verdict(narrow, &command);
                return Ok(Some(Gap {
                    call: Example::running(&command),
                    lenient,
                    strict,
                    is_trust: true,
                }));
            }
        }
    }
    Ok(None)
}

fn trusts(side: &Side, command: &str) -> bool {
    let effects = shell::analyse(command).unwrap_or_default();
    let programs = Programs::of(&effects, |_| true, |_| false);
    let call = Call::default();
    let judge = Judge::of_rights(side.policy, &call, side.rows.iter().copied());
    judge.for_command(programs.trustable()).is_trusted()
}

/// Whether a command that starts as `entry` can discard work, or run code that names a secret.
fn may_need_approval(entry: &str) -> bool {
    const DISCARDING: [&str; 3] = ["git", "rm", "find"];
    let discards = |invocation: &Invocation| invocation.caught_by(&DISCARDING).is_some();
    let could = |effect: &Effect| match effect {
        Effect::Run(invocation) => discards(invocation),
        Effect::Unclear(unclear) => matches!(unclear.reach, Reach::Code | Reach::Anything),
        _ => false,
    };
    let commands = ["", " git clean -f", " -c x", " -e x"].map(|rest| format!("{entry}{rest}"));
    entry.split(' ').next().is_some_and(|program| program.ends_with('*'))
        || commands.iter().any(|command| {
            shell::analyse(command).map_or(true, |effects| effects.iter().any(could))
        })
}
