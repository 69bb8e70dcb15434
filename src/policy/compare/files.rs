//! Compares what two sides may read or edit.

use foldhash::HashSet;

use super::{Comparison, Example, Gap, Side, first_gap, lists::entries};
use crate::call::Access;
use crate::config::{Grant, Group, Located};
use crate::decision::Verdict;
use crate::path::{Absolute, Place};
use crate::pattern::{Budget, Globs, Paths, Pattern, Query, Unknown};
use crate::policy::{Area, Fact, FileUse, Policy, Rights};

/// A mode without a `fileRegex` may ask for it, and no other.
const OUTSIDE_FILE: &str = "/elsewhere/notes.txt";

/// Any mode with `edit` may write it, whatever its limits.
const TEMPORARY_FILE: &str = "/tmp/notes.txt";

/// One reason for the stricter side to object to a path.
enum Limit<'a> {
    NoGroup,
    Regex(&'a Pattern),
    List(Verdict, Globs),
}

pub fn beyond(wide: &Side, narrow: &Side, group: Group, budget: &mut Budget) -> Comparison {
    let own =
        if narrow.has(group) { limits(wide, narrow, group, budget)? } else { vec![Limit::NoGroup] };
    // A folder is not held to `fileRegex`, and listing one shows names. Making an empty one gives nothing.
    let uses: &[Access] =
        if group == Group::Read { &[Access::Read, Access::List] } else { &[Access::Write] };
    // Limits on reading also keep a file from being renamed, and a side without `read` has none.
    let renames_freely = group == Group::Edit && !wide.has(Group::Read);
    let on_reading =
        if renames_freely { limits(wide, narrow, Group::Read, budget)? } else { Vec::new() };
    let searches = uses.iter().flat_map(|&access| own.iter().map(move |limit| (access, limit)));
    let searches = searches.chain(on_reading.iter().map(|limit| (Access::MoveAway, limit)));
    let inside = searches.map(|(access, limit)| breach(wide, narrow, access, limit, budget));
    let outside = |access, path, area| {
        let place = Absolute::new(path);
        let file = FileUse { area, ..FileUse::new(access, Place::Outside(&place)) };
        Ok(wide.gap(narrow, |side| side.verdict_on(Fact::File(file)), || example(access, path)))
    };
    let elsewhere = if group == Group::Read {
        vec![outside(Access::Read, OUTSIDE_FILE, Area::Ordinary)]
    } else {
        // An `edit` that admits no file still lets git commit, which the second stands for too.
        vec![
            outside(Access::Write, OUTSIDE_FILE, Area::Ordinary),
            outside(Access::Write, TEMPORARY_FILE, Area::Temporary),
        ]
    };
    first_gap(inside.chain(elsewhere))
}

/// Some file that `side` may write, or ask to.
pub fn editable_file(side: &Side, budget: &mut Budget) -> Result<Option<String>, Unknown> {
    if !side.has(Group::Edit) {
        return Ok(None);
    }
    let nobody = Side { policy: side.policy, rows: Vec::new() };
    Ok(breach(side, &nobody, Access::Write, &Limit::NoGroup, budget)?.and_then(|gap| gap.call.path))
}

impl Policy {
    /// A file that the mode's own limits on `group` object to.
    pub(crate) fn refused_path(&self, row: &Rights, group: Group) -> Option<String> {
        let grant = row.mode.grant(group)?;
        let mut budget = Budget::default();
        let lists = row.file_lists(group).into_iter().flat_map(|lists| [&lists.deny, &lists.ask]);
        let unmatched =
            grant.file_regex.iter().map(|regex| (vec![], vec![Paths::Matching(&regex.value)]));
        let listed = lists.filter(|globs| !globs.is_empty());
        let mut ways =
            unmatched.chain(listed.map(|globs| (vec![Paths::ExcludedBy(globs)], vec![])));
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
        for verdict in
            [Verdict::Deny, Verdict::Ask].into_iter().filter(|&v| !list(grant, v).is_empty())
        {
            let own = list(grant, verdict);
            let as_strict = wide.grants(group).flat_map(|wide| [&*wide.deny, list(wide, verdict)]);
            let as_strict: Vec<_> = as_strict.collect();
            budget.spend(as_strict.iter().map(|list| list.len()).sum::<usize>() + own.len())?;
            if as_strict.iter().any(|list| entries(list).eq(entries(own))) {
                continue;
            }
            // Where a `!` takes entries back, none can be considered by itself.
            let is_simple =
                |list: &[Located<String>]| !entries(list).any(|entry| entry.starts_with('!'));
            let shared = as_strict.into_iter().filter(|list| is_simple(list) && is_simple(own));
            let shared: HashSet<&str> = shared.flat_map(entries).collect();
            let rest = Globs::new(entries(own).filter(|entry| !shared.contains(entry)));
            if !rest.is_empty() {
                limits.push(Limit::List(verdict, rest));
            }
        }
    }
    Ok(limits)
}

/// A path that breaks `limit`, and that `wide` treats more leniently than that.
fn breach(
    wide: &Side,
    narrow: &Side,
    access: Access,
    limit: &Limit,
    budget: &mut Budget,
) -> Comparison {
    let group = access.group();
    let is_folder = access == Access::List;
    let mut query = Query { is_folder, ..Query::default() };
    match limit {
        Limit::NoGroup => {}
        Limit::Regex(_) if is_folder => return Ok(None),
        Limit::Regex(regex) => query.outside.push(Paths::Matching(regex)),
        Limit::List(_, globs) => query.inside.push(Paths::ExcludedBy(globs)),
    }
    let regexes =
        wide.grants(group).filter_map(|grant| grant.file_regex.as_ref()).filter(|_| !is_folder);
    query.inside.extend(regexes.map(|regex| Paths::Matching(&regex.value)));
    for lists in wide.rows.iter().filter_map(|row| row.file_lists(group)) {
        query.outside.push(Paths::ExcludedBy(&lists.deny));
        if matches!(limit, Limit::List(Verdict::Ask, _)) {
            query.outside.push(Paths::ExcludedBy(&lists.ask));
        }
    }

    let gap = |path: &str| -> Option<Gap> {
        let file = FileUse { is_folder, ..FileUse::new(access, Place::inside(path)) };
        let judge = |side: &Side| side.verdict_on(Fact::File(file));
        wide.gap(narrow, judge, || example(access, path))
    };
    let found = query.example(budget, |path| gap(path).is_some()).or_else(|_| {
        // The paths that were found may all be hidden from both sides.
        query.outside.extend(wide.policy.hidden("").globs().map(Paths::ExcludedBy));
        query.example(budget, |path| gap(path).is_some())
    });
    Ok(found?.and_then(|path| gap(&path)))
}

fn example(access: Access, path: &str) -> Example {
    let tool = match access {
        Access::List => "list_files",
        Access::Read => "read_file",
        Access::MoveAway => {
            let patch = format!("*** Update File: {path}\n*** Move to: {path}");
            return Example::with("apply_patch", serde_json::json!({ "patch": patch }));
        }
        _ => "write_to_file",
    };
    Example::on_path(tool, path.into())
}

fn list(grant: &Grant, verdict: Verdict) -> &[Located<String>] {
    if verdict == Verdict::Deny { &grant.deny } else { &grant.ask }
}
