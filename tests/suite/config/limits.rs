//! Files at and past the stated limits.

use modegate::config::{MAX_FILE_BYTES, MAX_MODES};

use super::load;

fn refusal(text: String) -> String {
    load(text).unwrap_err().to_string()
}

#[test]
fn the_most_modes_load_even_when_each_is_an_alias_and_one_more_does_not() {
    let file = |count| {
        let modes: String = (0..count).map(|n| format!("- {{slug: m{n}, <<: *base}}\n")).collect();
        format!(
            "base: &base {{name: N, roleDefinition: r, groups: [[edit, {{fileRegex: a}}]]}}\ncustomModes:\n{modes}"
        )
    };
    assert_eq!(load(file(MAX_MODES)).unwrap().modes.len(), MAX_MODES);
    assert!(refusal(file(MAX_MODES + 1)).contains("10,000"));
}

#[test]
fn size_depth_and_alias_expansion_are_bounded() {
    assert!(refusal(" ".repeat(MAX_FILE_BYTES + 1)).contains("16 MiB"));
    assert!(refusal(format!("a: {}", "[".repeat(100) + &"]".repeat(100))).contains("64 levels"));
    for body in ["[*a, *a, *a, *a, *a, *a, *a, *a]", "[*a]"] {
        let levels: String = (0..100)
            .map(|n| format!("k{n}: &a{} {}\n", n + 1, body.replace("*a", &format!("*a{n}"))))
            .collect();
        assert!(refusal(format!("k: &a0 x\n{levels}")).contains("aliases expand"));
    }
}
