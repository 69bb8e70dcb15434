//! Names that steer an agent or this gate.

use crate::config::BRANDS;
use crate::text::any_pair;

/// Protected at any depth, with all that lies under them.
const NAMES: [&str; 14] = [
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".git",
    ".vscode",
    ".mcp.json",
    ".claude",
    ".codex",
    ".gemini",
    ".cursor",
    ".opencode",
    ".kilo",
];

/// Files that load an agent's plugins or rules from outside its settings folder.
const SETTINGS: [&str; 5] = ["AGENT.md", "opencode.json", "opencode.jsonc", ".cursorrules", ".clinerules"];

#[inline]
pub(crate) fn is_protected(path: &str) -> bool {
    might_be_protected(path.as_bytes()) && path.split('/').any(is_protected_name)
}

/// A quick test that spares nearly every path the comparison of its parts. A protected name starts
/// with a dot, or is a file that starts in one of four ways.
#[inline]
fn might_be_protected(path: &[u8]) -> bool {
    let name = memchr::memrchr(b'/', path).map_or(path, |slash| path.split_at(slash + 1).1);
    let start = name.first_chunk::<4>().map(|start| start.map(|byte| byte | 0x20));
    matches!(start.as_ref(), Some(b"agen" | b"clau" | b"gemi" | b"open"))
        || path.starts_with(b".")
        || any_pair(path, |a, b| (a == b'/') & (b == b'.'))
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
    let after_brand =
        name.strip_prefix('.').and_then(|name| BRANDS.iter().find_map(|brand| strip_prefix(name, brand)));
    NAMES.iter().chain(&SETTINGS).any(|known| name.eq_ignore_ascii_case(known))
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
        for name in NAMES.iter().chain(&SETTINGS).chain(&[".roo/x", ".vjsprules-docs", ".\u{212a}ilo/a"]) {
            assert!(is_protected(name) && is_protected(&format!("a/b/{}", name.to_uppercase())), "{name}");
        }
    }

    #[test]
    fn look_alikes_are_not() {
        for path in [".gitignore", ".github/a.yml", ".root", "a.roomodes", "agents/a.md", "my-AGENTS.md", ""]
        {
            assert!(!is_protected(path), "{path}");
        }
    }
}
