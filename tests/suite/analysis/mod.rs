mod diff;
mod hand_offs;
mod lint;
mod own_tests;
mod proofs;

use modegate::config::{Layer, SourceFile};
use modegate::policy::{Policy, Sources};

/// A modes file from slugs and the YAML inside each mode's `groups`.
fn modes(modes: &[(&str, &str)]) -> String {
    let each = modes.iter().map(|(slug, groups)| {
        format!("  - {{slug: {slug}, name: N, roleDefinition: r, groups: [{groups}]}}\n")
    });
    format!("customModes:\n{}", each.collect::<String>())
}

fn sources(text: &str) -> Sources {
    let file = SourceFile { layer: Layer::Project, name: ".roomodes".into(), bytes: text.into() };
    Sources { modes: vec![file], ..Sources::default() }
}

fn policy(text: &str) -> Policy {
    Policy::compile(&sources(text)).unwrap()
}
