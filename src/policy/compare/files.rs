//! Compares what two sides may read or edit.

use foldhash::HashSet;

use super::{Comparison, Example, Gap, Side, first_gap, lists::entries};
use crate::call::Access;
use crate::config::{Grant, Group, Located};
use crate::decision::Verdict;
use crate::pattern::{Budget, Globs, Paths, Pattern, Query, Unknown};
use crate::policy::{FileUse, Policy, Rights};

/// Open to a mode without a `fileRegex`, and to no other.
const TEMPORARY_FILE: &str = "/tmp/notes.txt";

/// One reason for the stricter side to object to a path.
enum Limit<'a> {
    NoGroup,
    Regex(&'a Pattern),
    List(Verdict, Globs),
}

pub fn beyond(wide: &Side, narrow: &Side, group: Group, budget: &mut Budget) -> Comparison {
    let limits = if narrow.has(group) { limits(wide, narrow, group, budget)? } else { vec![Limit::NoGroup] };
    // A folder is not held to `fileRegex`, and listing one shows names. Making an empty one gives nothing.
    let kinds: &[bool] = if group == Group::Read { &[false, true] } else { &[false] };
    let searches = kinds.iter().flat_map(|&is_folder| limits.iter().map(move |limit| (limit, is_folder)));
    let inside = searches.map(|(limit, is_folder)| breach(wide, narrow, group, limit, is_folder, budget));
    let outside = std::iter::once_with(|| {
        let (access, tool) = use_of(group, false);
        let judge = |side: &Side| side.verdict(|row| row.outside(access, TEMPORARY_FILE, true));
        Ok(wide.gap(narrow, judge, || Example::on_path(tool, TEMPORARY_FILE.into())))
    });
    first_gap(inside.chain(outside.take(limits.len())))
}

impl Policy {
    /// A file that the mode's own limits on `group` object to.
    pub(crate) fn refused_path(&self, row: &Rights, group: Group) -> Option<String> {
        let (grant, mut budget) = (row.mode.grant(group)?, Budget::default());
        let lists = row.file_lists(grant);
        let unmatched = grant.file_regex.iter().map(|regex| (vec![], vec![Paths::Matching(&regex.value)]));
        let listed = [&lists.deny, &lists.ask].into_iter().filter(|globs| !globs.is_empty());
        let mut ways = unmatched.chain(listed.map(|globs| (vec![Paths::ExcludedBy(globs)], vec![])));
        ways.find_map(|(inside, outside)| {
            Query { inside, outside, is_folder: false }.example(&mut budget, |_| true).ok()?
        })
    }
}

/// The limits of `narrow`, less the list entries that `wide` plainly has too.
fn limits<'a>(
    wide: &Side,
    narrow: &Side<'a>,
    group: Group,
    budget: &mut Budget,
) -> Result<Vec<Limit<'a>>, Unknown> {
    let mut limits = Vec::new();
    for grant in narrow.grants(group) {
        limits.extend(grant.file_regex.iter().map(|regex| Limit::Regex(&regex.value)));
        for verdict in [Verdict::Deny, Verdict::Ask].into_iter().filter(|&v| !list(grant, v).is_empty()) {
            let own = list(grant, verdict);
            let as_strict = wide.grants(group).flat_map(|wide| [&*wide.deny, list(wide, verdict)]);
            let as_strict: Vec<_> = as_strict.collect();
            budget.spend(as_strict.iter().map(|list| list.len()).sum::<usize>() + own.len())?;
            if as_strict.iter().any(|list| entries(list).eq(entries(own))) {
                continue;
            }
            // Where a `!` takes entries back, none can be considered by itself.
            let is_simple = |list: &[Located<String>]| !entries(list).any(|entry| entry.starts_with('!'));
            let shared = as_strict.into_iter().filter(|list| is_simple(list) && is_simple(own));
            let shared: HashSet<&str> = shared.flat_map(entries).collect();
            let rest = Globs::new(entries(own).filter(|entry| !shared.contains(entry)));
            limits.extend((!rest.is_empty()).then_some(Limit::List(verdict, rest)));
        }
    }
    Ok(limits)
}

/// A path that breaks `limit`, and that `wide` treats more leniently than that.
fn breach(
    wide: &Side,
    narrow: &Side,
    group: Group,
    limit: &Limit,
    is_folder: bool,
    budget: &mut Budget,
) -> Comparison {
    let mut query = Query { is_folder, ..Query::default() };
    match limit {
        Limit::NoGroup => {}
        Limit::Regex(_) if is_folder => return Ok(None),
        Limit::Regex(regex) => query.outside.push(Paths::Matching(regex)),
        Limit::List(_, globs) => query.inside.push(Paths::ExcludedBy(globs)),
    }
    let regexes = wide.grants(group).filter_map(|grant| grant.file_regex.as_ref()).filter(|_| !is_folder);
    query.inside.extend(regexes.map(|regex| Paths::Matching(&regex.value)));
    for (row, grant) in wide.rows.iter().zip(wide.grants(group)) {
        let lists = row.file_lists(grant);
        query.outside.push(Paths::ExcludedBy(&lists.deny));
        query
            .outside
            .extend(matches!(limit, Limit::List(Verdict::Ask, _)).then_some(Paths::ExcludedBy(&lists.ask)));
    }

    let (access, tool) = use_of(group, is_folder);
    let gap = |path: &str| -> Option<Gap> {
        let file = FileUse { is_folder, ..FileUse::new(access, path) };
        let judge = |side: &Side| side.verdict(|row| side.policy.file(row, file, tool));
        wide.gap(narrow, judge, || Example::on_path(tool, path.into()))
    };
    let found = query.example(budget, |path| gap(path).is_some()).or_else(|_| {
        // The paths that were found may all be hidden from both sides.
        query.outside.extend(wide.policy.ignore_globs().map(Paths::ExcludedBy));
        query.example(budget, |path| gap(path).is_some())
    });
    Ok(found?.and_then(|path| gap(&path)))
}

fn use_of(group: Group, is_folder: bool) -> (Access, &'static str) {
    match group {
        Group::Read if is_folder => (Access::List, "list_files"),
        Group::Read => (Access::Read, "read_file"),
        _ => (Access::Write, "write_to_file"),
    }
}

fn list(grant: &Grant, verdict: Verdict) -> &[Located<String>] {
    if verdict == Verdict::Deny { &grant.deny } else { &grant.ask }
}
