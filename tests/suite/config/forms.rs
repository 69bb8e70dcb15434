//! Random policies keep their rights however they are saved, and random damage never panics.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{load, outcome};

const PROSE: [&str; 6] =
    ["Plain", "It's a, b: c", "say \"hi\", then go", "# [x] {y}", "📝 語", "two\nlines"];
const PATTERNS: [&str; 4] = [r"\.md$", r"^(?!my-src/)[a-z]{1,8}/", "^docs/a b", "it's"];

fn random_policy(rng: &mut Rng) -> Value {
    let mut mode = |n| {
        let mut groups = vec![
            json!("browser"),
            json!(["read", {"deny": [".env*", "*.key"]}]),
            json!(["edit", {"description": rng.choice(PROSE), "fileRegex": rng.choice(PATTERNS)}]),
            json!(["command", {"allow": ["git", "cargo test"], "deny": ["git push"]}]),
        ];
        rng.shuffle(&mut groups);
        groups.truncate(rng.usize(..=4));
        json!({"slug": format!("m-{n}"), "name": rng.choice(PROSE), "roleDefinition": rng.choice(PROSE), "groups": groups})
    };
    json!({"customModes": [mode(0), mode(1), mode(2)]})
}

/// Block YAML with every scalar quoted, in either way.
fn block(value: &Value, indent: usize, rng: &mut Rng) -> String {
    let margin = format!("\n{}", " ".repeat(indent));
    match value {
        Value::Object(map) => {
            map.iter().map(|(k, v)| format!("{margin}{k}: {}", block(v, indent + 2, rng))).collect()
        }
        Value::Array(items) if !items.is_empty() => items
            .iter()
            .map(|item| format!("{margin}- {}", block(item, indent + 2, rng).trim_start()))
            .collect(),
        Value::String(text) if !text.contains('\n') && rng.bool() => {
            format!("'{}'", text.replace('\'', "''"))
        }
        _ => value.to_string(),
    }
}

/// As a word processor would: each kind of change is made throughout, here and there, or not at all.
fn paste(text: &str, rng: &mut Rng) -> String {
    let [quotes, spaces, dashes, invisibles] =
        [(); 4].map(|()| rng.choice([0.0, 0.1, 1.0]).unwrap());
    let mut pasted = String::new();
    for line in text.split_inclusive('\n') {
        let (curls, mut previous) = (rng.f32() < quotes, ' ');
        for c in line.chars() {
            let opens = matches!(previous, ' ' | '[' | '{');
            pasted.push(match c {
                '"' if curls => ['”', '“'][usize::from(opens)],
                '\'' if curls => ['’', '‘'][usize::from(opens)],
                ' ' if rng.f32() < spaces => '\u{a0}',
                '-' if rng.f32() < dashes => '–',
                _ => c,
            });
            pasted.extend((rng.f32() < invisibles / 20.0).then_some('\u{200b}'));
            previous = c;
        }
    }
    pasted
}

fn forms(policy: &Value, rng: &mut Rng) -> [String; 3] {
    [policy.to_string(), format!("{policy:#}"), block(policy, 0, rng)]
}

#[test]
fn every_form_of_a_policy_gives_the_same_rights() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let policy = random_policy(&mut rng);
        let expected = outcome(&load(policy.to_string()));
        assert!(!expected.contains("disabled") && expected != "refused", "{policy}");
        for text in forms(&policy, &mut rng) {
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for bytes in [
                paste(&text, &mut rng).into_bytes(),
                text.into_bytes(),
                windows.into_bytes(),
                utf16,
            ] {
                assert_eq!(
                    outcome(&load(&*bytes)),
                    expected,
                    "{}",
                    String::from_utf8_lossy(&bytes)
                );
            }
        }
    }
}

#[test]
fn a_valid_file_keeps_its_prose_even_beside_pasted_rights() {
    let prose = "“Wait” — it’s\u{a0}👩\u{200d}💻";
    let text = format!(
        "customModes:\n- slug: m\n  name: {prose}\n  roleDefinition: \"{prose}\"\n  groups: [‘read’]\n"
    );
    let mode = load(text).unwrap().modes.remove(0);
    assert_eq!((&*mode.name, &*mode.role_definition, mode.grants.len()), (prose, prose, 1));
}

#[test]
fn a_damaged_file_loads_or_is_refused_with_a_fault_that_can_be_shown() {
    let mut rng = Rng::with_seed(2);
    let noise: Vec<char> = "\n\r\t -:,[]{}#&*!|>'\"\\?%“’–\u{a0}\u{feff}語".chars().collect();
    for _ in 0..1000 {
        for text in forms(&random_policy(&mut rng), &mut rng) {
            let mut chars: Vec<char> = text.chars().collect();
            for _ in 0..rng.usize(1..4) {
                let at = rng.usize(..chars.len());
                chars.splice(at..at + rng.usize(..2), rng.choice(&noise).copied());
            }
            let diagnostics = match load(String::from_iter(chars)) {
                Ok(modes) => modes.diagnostics,
                Err(refused) => {
                    refused.diagnostics.first().cloned().map(|first| vec![first]).unwrap()
                }
            };
            assert!(
                diagnostics.iter().all(|diagnostic| diagnostic.to_string().contains(".roomodes:"))
            );
        }
    }
}
