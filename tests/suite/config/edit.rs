//! Changing one mode leaves the rest of a file alone.

use fastrand::Rng;
use modegate::config::edit::{self, EditError, Entry};
use modegate::config::{Layer, SourceFile};
use serde_json::json;

use super::{file, load};

fn modes_file(bytes: impl Into<Vec<u8>>) -> SourceFile {
    file(Layer::Project, ".roomodes", bytes)
}

fn entry(role: &str) -> Entry {
    let groups = json!(["read", ["edit", {"fileRegex": "\\.md$"}]]);
    json!({"slug": "new", "name": "New", "groups": groups, "roleDefinition": role})
        .as_object()
        .cloned()
        .unwrap()
}

const LAYOUTS: [&str; 10] = [
    "customModes: [] # none yet\n",
    "# Ours\ncustomModes:\n  # First\n  - slug: a # why\n    name: A\n    odd: 1\n\n  # Second\n  - slug: b\n    # end\n# Done\nother: x\n",
    "customModes:\n- slug: a\n  roleDefinition: |\n    # Heading\n    text",
    "customModes:\n-\n    slug: a\n    roleDefinition: |+\n        text\n\n\n...\n",
    "\u{feff}customModes:\r\n    - {slug: a}\r\n    - slug: b\r\n      groups: [\r\n        read\r\n    ]\r\n",
    "customModes: [{slug: a}, {slug: b},]\n",
    "customModes:\n\u{a0}\u{a0}– slug: “a”\n    \u{200b}groups: [‘read’]\n",
    "{\n\t\"customModes\": [\n\t\t{\n\t\t\t\"slug\": \"a\"\n\t\t}\n\t]\n}\n",
    "{\"customModes\":[{\"slug\":\"a\"}],\"x\":1.50}",
    "{\"customModes\": []}",
];

#[test]
fn any_text_can_be_added_to_any_layout_and_removed_without_a_trace() {
    let mut rng = Rng::with_seed(3);
    let pieces = [
        "a", " ", "\n", "\n\n", "\r", "\t", ": ", " #", "- ", "'", "\"", "\\", "yes", "1", "---",
        "語", "\u{85}", "\u{1b}", "|",
    ];
    for layout in LAYOUTS {
        for _ in 0..60 {
            let role: String = (0..rng.usize(..6)).map(|_| rng.choice(pieces).unwrap()).collect();
            let added = edit::put(&modes_file(layout), &[entry(&role)])
                .unwrap_or_else(|e| panic!("{layout} {role:?}: {e}"));
            assert_eq!(
                load(&*added).unwrap().get("new").unwrap().role_definition.trim(),
                role.trim()
            );
            if layout.starts_with('{') {
                serde_json::from_slice::<serde_json::Value>(&added).unwrap();
            }
            let removed = edit::remove(&modes_file(added), "new").unwrap();
            assert_eq!(String::from_utf8(removed).unwrap(), layout, "{role:?}");
        }
    }
}

#[test]
fn every_mode_of_every_layout_can_be_changed_and_removed() {
    for layout in
        LAYOUTS.into_iter().chain(["", "# none", "customModes:\n", "customModes: ~ # none\n"])
    {
        let file = modes_file(edit::put(&modes_file(layout), &[entry("r")]).unwrap());
        for old in edit::entries(&file).unwrap() {
            let (slug, mut new) = (edit::slug_of(&old), entry("Two\nlines"));
            new.insert("slug".into(), slug.as_str().into());
            let changed =
                load(edit::put(&file, &[new]).unwrap_or_else(|e| panic!("{layout} {slug}: {e}")))
                    .unwrap();
            assert_eq!(changed.get(&slug).unwrap().role_definition, "Two\nlines");
            assert!(load(edit::remove(&file, &slug).unwrap()).unwrap().get(&slug).is_none());
        }
    }
}

#[test]
fn a_changed_mode_keeps_its_own_comments_and_a_removed_one_leaves_its_neighbours() {
    let file = modes_file(LAYOUTS[1]);
    let mut first = edit::entries(&file).unwrap().remove(0);
    first.insert("name".into(), "B".into());
    assert_eq!(
        edit::put(&file, &[first]).unwrap(),
        LAYOUTS[1].replace("name: A", "name: B").as_bytes()
    );
    let without = LAYOUTS[1].replace("  - slug: a # why\n    name: A\n    odd: 1\n", "");
    assert_eq!(edit::remove(&file, "a").unwrap(), without.as_bytes());
}

#[test]
fn a_change_that_would_reach_another_mode_is_refused() {
    let file = modes_file(
        "customModes:\n- slug: new\n  groups: &shared [read]\n- slug: b\n  groups: *shared\n",
    );
    assert!(matches!(edit::remove(&file, "new"), Err(EditError::Entangled)));
    assert!(matches!(edit::put(&file, &[entry("r")]), Err(EditError::Entangled)));
}

#[test]
fn comments_among_groups_outlive_a_change_to_them() {
    let text = "customModes:\n- slug: a\n  groups:\n  # One\n  - read # Two\n  - - edit # Three\n    - fileRegex: 'a #b' # Four\n  # Five\n  - mcp\n";
    let with_groups = |groups| {
        let entry = json!({"slug": "a", "groups": groups}).as_object().cloned().unwrap();
        String::from_utf8(edit::put(&modes_file(text), &[entry]).unwrap()).unwrap()
    };
    let changed = with_groups(json!(["read", ["edit", {"fileRegex": "x"}], "mcp", "command"]));
    let expected = "  # One\n  - read # Two\n  - - edit # Three\n    - fileRegex: x # Four\n  # Five\n  - mcp\n  - command\n";
    assert!(changed.ends_with(expected), "{changed}");
    let cut = with_groups(json!(["mcp"]));
    assert!(
        cut.ends_with("  groups:\n  # One\n  # Two\n  # Three\n  # Four\n  # Five\n  - mcp\n"),
        "{cut}"
    );
}
