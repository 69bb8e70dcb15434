//! Names that steer an agent or this gate.

use crate::config::{BRANDS, OWN_MODES_FILE, RUNTIME_IGNORE_FILES};

/// Protected at any depth, with all that lies under them.
const DOT_NAMES: [&str; 14] = [
    ".git",
    ".vscode",
    ".mcp.json",
    ".agents",
    ".claude",
    ".cline",
    ".clinerules",
    ".codex",
    ".cursor",
    ".cursorrules",
    ".gemini",
    ".kilo",
    ".opencode",
    ".windsurf",
];

/// Protected at any depth.
const FILE_NAMES: [&str; 11] = [
    "AGENT.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    "kilo.json",
    "kilo.jsonc",
    "opencode.json",
    "opencode.jsonc",
    OWN_MODES_FILE,
];

/// Protected directly in a `.github` folder. `copilot` holds Copilot CLI's settings.
const GITHUB_NAMES: [&str; 3] = ["hooks", "copilot", "copilot-instructions.md"];

pub(crate) fn is_protected(path: &str) -> bool {
    // File systems that ignore case also fold the Kelvin sign and the long s.
    let folded;
    let path = if path.is_ascii() {
        path
    } else {
        folded = path.to_lowercase().to_uppercase();
        &folded
    };
    let mut is_in_github = false;
    path.split('/').any(|name| {
        let is_githubs = is_in_github && is_one_of(name, &GITHUB_NAMES);
        is_in_github = name.eq_ignore_ascii_case(".github");
        is_githubs || is_protected_name(name)
    })
}

fn is_protected_name(name: &str) -> bool {
    let Some(after_dot) = name.strip_prefix('.') else { return is_one_of(name, &FILE_NAMES) };
    let is_brands = |rest: &str| {
        is_one_of(rest, &["", "modes", "ignore", "rules"]) || strip_prefix(rest, "rules-").is_some()
    };
    is_one_of(name, &DOT_NAMES)
        || RUNTIME_IGNORE_FILES.iter().any(|file| name.eq_ignore_ascii_case(file.name))
        || BRANDS.iter().filter_map(|brand| strip_prefix(after_dot, brand)).any(is_brands)
}

fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| name.eq_ignore_ascii_case(known))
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
            ".github/hooks/a.json",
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
