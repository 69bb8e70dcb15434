//! Faults in a `fileRegex`. One is reported only with a path that shows it.

use foldhash::{HashMap, HashSet};

use super::slips::{self, EXTENSIONS, SLIPS};
use super::{Check, Finding, start_of};
use crate::config::{Located, Mode};
use crate::pattern::{Budget, Paths, Pattern, Query};
use crate::text::Quoted;

pub fn check(modes: &[&Mode]) -> Vec<Finding> {
    let implausible = implausible();
    let mut known: HashMap<&str, Option<Finding>> = HashMap::default();
    // Modes that share a YAML alias share its position.
    let mut places = HashSet::default();
    let regexes =
        modes.iter().flat_map(|mode| &mode.grants).filter_map(|grant| grant.file_regex.as_ref());
    let regexes =
        regexes.filter(|regex| places.insert((&regex.at.file, regex.at.line, regex.at.column)));
    let each = regexes.filter_map(|regex| {
        let find = || slip(regex).or_else(|| no_match(regex, implausible.as_ref()?));
        let mut finding = known.entry(regex.value.as_str()).or_insert_with(find).clone()?;
        finding.diagnostic.position = regex.at.clone();
        Some(finding)
    });
    each.collect()
}

/// The finding for a pattern that is in no file yet.
pub fn lint_regex(pattern: &Pattern) -> Option<Finding> {
    let regex = Located { value: pattern.clone(), at: start_of("") };
    slip(&regex).or_else(|| no_match(&regex, &implausible()?))
}

/// Names that no real file has.
fn implausible() -> Option<Pattern> {
    Pattern::new(&format!(r"\\|(^|/)\.({})$", EXTENSIONS.join("|"))).ok()
}

fn slip(regex: &Located<Pattern>) -> Option<Finding> {
    let written = &regex.value;
    SLIPS.iter().enumerate().find_map(|(index, slip)| {
        // The fix mends the later slips too, so that following it ends the matter.
        let later = SLIPS.iter().skip(index + 1);
        let meant = later.fold(slip.mend(written.as_str())?, |source, slip| {
            slip.mend(&source).unwrap_or(source)
        });
        let meant = Pattern::new(&meant).ok()?;
        let (verb, path) = (difference(&meant, written).map(|path| ("refuses", path)))
            .or_else(|| difference(written, &meant).map(|path| ("admits", path)))?;
        let message = format!("the pattern {}, so it {verb} {}", slip.fault, Quoted(&path));
        Some(Finding::new(slip.check, &regex.at, message, path, advice(&meant)))
    })
}

fn no_match(regex: &Located<Pattern>, implausible: &Pattern) -> Option<Finding> {
    let written = &regex.value;
    if Query::difference(written, implausible).example(&mut Budget::default(), |_| true) != Ok(None)
    {
        return None;
    }
    let tokens = slips::tokens(written.as_str());
    let dot = slips::outermost(&tokens).find(|&at| tokens.get(at) == Some(&r"\."));
    let with_name = dot
        .map(|dot| tokens.split_at(dot))
        .map(|(start, end)| [start, &[".*"], end].concat().concat());
    let mends = [written.as_str().replace(r"\\", "/")].into_iter().chain(with_name);
    let mut mends = mends.filter_map(|source| Pattern::new(&source).ok());
    let (path, fix) = match mends.find_map(|meant| Some((difference(&meant, implausible)?, meant)))
    {
        Some((path, meant)) => (path, advice(&meant)),
        None => (
            "README.md".into(),
            "match a path relative to the workspace, such as '^docs/.*\\.md$', or remove the group"
                .into(),
        ),
    };
    let any = Query { inside: vec![Paths::Matching(written)], ..Query::default() };
    let only = any.example(&mut Budget::default(), |_| true).ok().flatten();
    let only = only.map_or(String::new(), |only| format!(", only names like {}", Quoted(&only)));
    let message =
        format!("the pattern matches no plausible file{only}, so it refuses {}", Quoted(&path));
    Some(Finding::new(Check::NoMatch, &regex.at, message, path, fix))
}

fn difference(first: &Pattern, second: &Pattern) -> Option<String> {
    Query::difference(first, second).example(&mut Budget::default(), |_| true).ok()?
}

fn advice(meant: &Pattern) -> String {
    let in_json =
        if meant.as_str().contains('\\') { " (in JSON, with each backslash doubled)" } else { "" };
    format!("write '{}'{in_json}", meant.as_str().replace('\'', "''"))
}
