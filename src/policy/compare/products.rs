//! Compares the files that `products` opens to commands.

use super::{Comparison, Example, Gap, Side, first_gap};
use crate::call::{Access, Call};
use crate::config::Group;
use crate::path::Place;
use crate::pattern::{Budget, Paths, Query};
use crate::policy::{Actor, Fact, FileUse, Judge, Rights, Standing};

pub fn beyond(wide: &Side, narrow: &Side, budget: &mut Budget) -> Comparison {
    let mut queries = Vec::new();
    for own in wide.rows.iter().filter(|row| !row.products().is_empty()) {
        for mut query in narrow.rows.iter().flat_map(|row| objections(wide, narrow, row)) {
            query.inside.push(Paths::ExcludedBy(own.products()));
            let lists = wide
                .rows
                .iter()
                .flat_map(|row| [Group::Read, Group::Edit].map(|group| row.file_lists(group)));
            query.outside.extend(lists.flatten().map(|lists| Paths::ExcludedBy(&lists.deny)));
            queries.push(query);
        }
    }
    first_gap(queries.into_iter().map(|query| {
        let found = query.example(budget, |path| gap(wide, narrow, path).is_some())?;
        Ok(found.and_then(|path| gap(wide, narrow, &path)))
    }))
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
    let hidden = narrow.policy.hidden("").globs().filter(|globs| !globs.is_empty());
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
    let file = FileUse {
        standing: Standing::Untracked,
        ..FileUse::new(Access::Write, Place::inside(path))
    };
    let judge = |side: &Side| {
        let call = Call::default();
        let mut judge = Judge::of_rights(side.policy, &call, side.rows.iter().copied());
        judge.actor = Actor::Command;
        judge.decide(Fact::File(file)).verdict()
    };
    let quoted = shlex::try_quote(path).ok()?;
    let dashes = if path.starts_with('-') { "-- " } else { "" };
    wide.gap(narrow, judge, || Example::running(&format!("touch {dashes}{quoted}")))
}
