//! Modes files as people write and save them.

mod diagnostics;
mod edit;
mod forms;
mod layers;
mod limits;

use modegate::config::{self, Grant, Layer, Located, Mode, Modes, Refused, Severity, SourceFile};
use serde::Deserialize;

fn file(layer: Layer, name: &str, bytes: impl Into<Vec<u8>>) -> SourceFile {
    SourceFile { layer, name: name.into(), bytes: bytes.into() }
}

fn load(bytes: impl Into<Vec<u8>>) -> Result<Modes, Refused> {
    config::load_alone(&file(Layer::Project, ".roomodes", bytes))
}

/// A mode's rights on one line, such as `read edit(/\.md$/ deny a,b)`.
fn rights(mode: &Mode) -> String {
    let list = |name: &str, entries: &[Located<String>]| {
        format!(
            "{name} {}",
            entries.iter().map(|entry| entry.value.as_str()).collect::<Vec<_>>().join(",")
        )
    };
    let grant = |grant: &Grant| {
        let limits = [
            grant.file_regex.as_ref().map(|regex| format!("/{}/", regex.value.as_str())),
            grant.allow.as_ref().map(|entries| list("allow", entries)),
            (!grant.ask.is_empty()).then(|| list("ask", &grant.ask)),
            (!grant.deny.is_empty()).then(|| list("deny", &grant.deny)),
            grant.unclear.map(|verdict| format!("unclear {verdict}")),
            (!grant.trust.is_empty()).then(|| list("trust", &grant.trust)),
            (!grant.products.is_empty()).then(|| list("products", &grant.products)),
        ];
        match limits.into_iter().flatten().collect::<Vec<_>>().join(" ") {
            limits if limits.is_empty() => grant.group.to_string(),
            limits => format!("{}({limits})", grant.group),
        }
    };
    match mode.error {
        Some(_) => "disabled".into(),
        None => mode.grants.iter().map(grant).collect::<Vec<_>>().join(" "),
    }
}

fn outcome(loaded: &Result<Modes, Refused>) -> String {
    let Ok(Modes { modes, .. }) = loaded else { return "refused".into() };
    modes
        .iter()
        .map(|mode| format!("{}: {}", mode.slug, rights(mode)))
        .collect::<Vec<_>>()
        .join("; ")
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    file: Option<String>,
    keys: Option<String>,
    is: String,
    says: Option<String>,
}

#[test]
fn each_file_is_read_as_meant_or_its_fault_is_named() {
    let topics: std::collections::BTreeMap<String, Vec<Case>> =
        toml::from_str(include_str!("files.toml")).unwrap();
    let mut failures = Vec::new();
    for case in topics.into_values().flatten() {
        let text = case.file.unwrap_or_else(|| {
            let keys = case.keys.unwrap().replace('\n', "\n    ");
            format!("customModes:\n  - slug: m\n    name: M\n    roleDefinition: r\n    {keys}\n")
        });
        let loaded = load(text.as_str());
        let diagnostics =
            loaded.as_ref().map_or_else(|refused| &refused.diagnostics, |modes| &modes.diagnostics);
        let said: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.summary()).collect();
        let is_explained = case
            .says
            .map_or(said.is_empty(), |cause| said.iter().any(|line| line.contains(&cause)));
        let has_errors =
            diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
        let is_faulty = case.is.contains("disabled") || case.is == "refused";
        let got = outcome(&loaded);
        if got.strip_prefix("m: ").unwrap_or(&got) != case.is
            || !is_explained
            || has_errors != is_faulty
        {
            failures.push(format!("{text}\nshould be {}, is {got}: {said:?}", case.is));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
