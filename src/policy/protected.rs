//! Names that steer an agent or this gate.

use crate::config::BRANDS;
use crate::text::any_pair;

/// Protected at any depth, with all that lies under them.
const DOT_NAMES: [&str; 11] = [
    ".git",
    ".vscode",
    ".mcp.json",
    ".claude",
    ".codex",
    ".gemini",
    ".cursor",
    ".opencode",
    ".kilo",
    ".cursorrules",
    ".clinerules",
];

/// Protected at any depth. Each has at least eight bytes.
const FILE_NAMES: [&str; 8] = [
    "AGENT.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    "opencode.json",
    "opencode.jsonc",
];

#[inline]
pub(crate) fn is_protected(path: &str) -> bool {
    might_be_protected(path.as_bytes()) && path.split('/').any(is_protected_name)
}

/// A quick test that spares nearly every path the comparison of its parts.
#[inline]
fn might_be_protected(path: &[u8]) -> bool {
    let ending = |name: &[u8]| {
        name.last_chunk().map(|&bytes| u64::from_ne_bytes(bytes) | u64::from_ne_bytes([0x20; 8]))
    };
    FILE_NAMES.iter().any(|name| ending(name.as_bytes()) == ending(path))
        || path.starts_with(b".")
        || any_pair(path, |a, b| (a == b'/') & (b == b'.') | !b.is_ascii())
}

fn is_protected_name(name: &str) -> bool {
    // Case-insensitive file systems also fold the Kelvin sign and the long s.
    let folded;
    let name = if name.is_ascii() {
        name
    } else {
        folded = name.to_lowercase().to_uppercase();
        &folded
    };
    let after_brand = name
        .strip_prefix('.')
        .and_then(|name| BRANDS.iter().find_map(|brand| strip_prefix(name, brand)));
    DOT_NAMES.iter().chain(&FILE_NAMES).any(|known| name.eq_ignore_ascii_case(known))
        || after_brand.is_some_and(|rest| {
            ["", "modes", "ignore", "rules"].iter().any(|known| rest.eq_ignore_ascii_case(known))
                || strip_prefix(rest, "rules-").is_some()
        })
}

fn strip_prefix<'a>(name: &'a str, prefix: &str) -> Option<&'a str> {
    name.split_at_checked(prefix.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))
        .map(|(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_name_is_protected_at_any_depth_and_in_any_case() {
        for name in DOT_NAMES.iter().chain(&FILE_NAMES).chain(&[
            ".roo/x",
            ".vjsprules-docs",
            ".\u{212a}ilo/a",
            "AGENT\u{17f}.override.md",
        ]) {
            assert!(
                is_protected(name) && is_protected(&format!("a/b/{}", name.to_uppercase())),
                "{name}"
            );
        }
    }

    #[test]
    fn look_alikes_are_not() {
        for path in [
            ".gitignore",
            ".github/a.yml",
            ".root",
            "a.roomodes",
            "agents/a.md",
            "my-AGENTS.md",
            "",
        ] {
            assert!(!is_protected(path), "{path}");
        }
    }
}
