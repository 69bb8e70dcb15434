//! What a person is shown about a fault.

use super::load;

#[test]
fn a_fault_is_shown_with_its_line_and_fix() {
    let text = "customModes:\n  - slug: a\n    name: A\n    roleDefinition: r\n    groups: [[edit, {fileregex: x}]]\n";
    let expected = r#"error: "fileregex" is not an option of the group `edit`
 --> .roomodes:5:22
  |
5 |     groups: [[edit, {fileregex: x}]]
  |                      ^^^^^^^^^
  |
  = help: did you mean `fileRegex`?"#;
    assert_eq!(load(text).unwrap().diagnostics[0].to_string(), expected);
}

#[test]
fn all_faults_are_reported_at_once_and_the_refusal_leads() {
    let refused = load("customModes:\n- {slug: a, groups: [x]}\n- {name: B}\n").unwrap_err();
    assert_eq!(refused.diagnostics.len(), 4);
    assert!(refused.to_string().starts_with(".roomodes:3:3: a mode without a slug"), "{refused}");
}

#[test]
fn a_long_or_hostile_line_is_shown_short_and_harmless() {
    let role = "語".repeat(50_000);
    let text = format!(
        "customModes: [{{slug: a, roleDefinition: {role}, \"\u{202e}\\e[2J\": 1, name: A, groups: []}}]"
    );
    let shown = load(text).unwrap().diagnostics[0].to_string();
    assert!(shown.len() < 1000 && !shown.contains(['\u{1b}', '\u{202e}']), "{shown}");
    assert!(shown.contains(".roomodes:1:50043"), "{shown}");
}
