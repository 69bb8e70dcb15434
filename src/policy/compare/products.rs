//! Compares the files that `products` opens to commands.

use super::{Comparison, Example, Gap, Side, commands, first_gap};
use crate::call::{Access, Call};
use crate::config::{Group, RUNTIME_IGNORE_FILES};
use crate::decision::Verdict;
use crate::path::Place;
use crate::pattern::{Budget, Paths, Query};
use crate::policy::{Actor, Fact, FileUse, Judge, Rights, Standing};

pub fn beyond(wide: &Side, narrow: &Side, budget: &mut Budget) -> Comparison {
    let mut queries = Vec::new();
    for own in wide.rows.iter().filter(|row| !row.products().is_empty()) {
        for mut query in narrow.rows.iter().flat_map(|row| objections(wide, narrow, row)) {
            query.inside.push(Paths::ExcludedBy(own.products()));
            query.outside.extend(denied(wide));
            queries.push(query);
        }
    }
    first_gap(queries.into_iter().map(|query| {
        let found = query.example(budget, |path| gap(wide, narrow, path).is_some())?;
        Ok(found.and_then(|path| gap(wide, narrow, &path)))
    }))
}

/// A product may be cleaned away unasked, which is a right even for a mode that may edit it.
pub fn discarded(wide: &Side, narrow: &Side, budget: &mut Budget) -> Comparison {
    let gap = |path: &str| {
        let command = on_path("git clean -f", path)?;
        let judge = |side: &Side| {
            let call = Call::default();
            let is_product = command_judge(side, &call).is_product(untracked(path));
            let least = if is_product { Verdict::Allow } else { Verdict::Ask };
            commands::verdict(side, &command).max(least)
        };
        wide.gap(narrow, judge, || Example::running(&command))
    };
    first_gap(wide.rows.iter().filter(|row| !row.products().is_empty()).map(|own| {
        let query = Query {
            inside: vec![Paths::ExcludedBy(own.products())],
            outside: (narrow.rows.iter().map(|row| Paths::ExcludedBy(row.products())))
                .chain(denied(wide))
                .collect(),
            is_folder: false,
        };
        Ok(query.example(budget, |path| gap(path).is_some())?.and_then(|path| gap(&path)))
    }))
}

/// What is never a product.
fn denied<'a>(side: &Side<'a>) -> impl Iterator<Item = Paths<'a>> {
    let groups = [Group::Read, Group::Edit];
    let lists = side.rows.iter().flat_map(move |row| groups.map(|group| row.file_lists(group)));
    lists.flatten().map(|lists| Paths::ExcludedBy(&lists.deny))
}

/// The sets of paths that `row` may keep a command from changing.
fn objections<'a>(wide: &Side<'a>, narrow: &Side<'a>, row: &'a Rights) -> Vec<Query<'a>> {
    if wide.rows.iter().any(|own| own.mode.has_same_rights(&row.mode)) {
        return Vec::new();
    }
    let query = |inside: Option<Paths<'a>>, outside| Query {
        inside: Vec::from_iter(inside),
        outside,
        is_folder: false,
    };
    let named = Paths::ExcludedBy(row.products());
    let mut queries = Vec::new();
    let regex = row.regex(Group::Edit).map(|regex| Paths::Matching(&regex.value));
    if !row.grants(Group::Edit) || regex.is_some() {
        queries.push(query(None, [named].into_iter().chain(regex).collect()));
    }
    let hidden =
        narrow.policy.ignore_files.iter().map(|file| &file.globs).filter(|globs| !globs.is_empty());
    queries.extend(hidden.map(|globs| query(Some(Paths::ExcludedBy(globs)), vec![named])));
    if let Some(lists) = row.file_lists(Group::Edit) {
        queries.push(query(Some(Paths::ExcludedBy(&lists.deny)), Vec::new()));
        let asks_too = wide.rows.iter().filter_map(|own| own.file_lists(Group::Edit));
        let asks_too = asks_too.map(|lists| Paths::ExcludedBy(&lists.ask)).collect();
        queries.push(query(Some(Paths::ExcludedBy(&lists.ask)), asks_too));
    }
    if let Some(lists) = row.file_lists(Group::Read) {
        // What may not be read is no product, whatever the row's own `products` say.
        let is_open = row.grants(Group::Edit) && regex.is_none();
        queries.extend(
            (!is_open).then(|| query(Some(Paths::ExcludedBy(&lists.deny)), Vec::from_iter(regex))),
        );
    }
    queries
}

fn gap(wide: &Side, narrow: &Side, path: &str) -> Option<Gap> {
    let command = on_path("touch", path)?;
    // Between them, these runtimes are held to every ignore file.
    RUNTIME_IGNORE_FILES.iter().find_map(|own| {
        let call = Call { runtime: own.runtime, ..Call::default() };
        let judge =
            |side: &Side| command_judge(side, &call).decide(Fact::File(untracked(path))).verdict();
        wide.gap(narrow, judge, || Example::running(&command))
    })
}

fn untracked(path: &str) -> FileUse<'_> {
    FileUse { standing: Standing::Untracked, ..FileUse::new(Access::Write, Place::inside(path)) }
}

fn command_judge<'a>(side: &Side<'a>, call: &'a Call<'a>) -> Judge<'a> {
    let mut judge = Judge::of_rights(side.policy, call, side.rows.iter().copied());
    judge.actor = Actor::Command;
    judge
}

fn on_path(program: &str, path: &str) -> Option<String> {
    let dashes = if path.starts_with('-') { "-- " } else { "" };
    Some(format!("{program} {dashes}{}", shlex::try_quote(path).ok()?))
}
