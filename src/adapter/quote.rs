//! Words for a shell.

/// `word` between single quotes. Claude Code quotes in the same way, and Codex's rules can read no
/// other: a backslash outside quotes hides a whole command from them.
pub(super) fn always(word: &str) -> String {
    format!("'{}'", word.replace('\'', r#"'"'"'"#))
}

/// `word`, in quotes if it needs them.
pub(super) fn word(word: &str) -> String {
    let is_plain = |c: char| {
        c.is_ascii_alphanumeric() || "/._-:".contains(c) || c == '=' && word.starts_with("--")
    };
    if !word.is_empty() && word.chars().all(is_plain) { word.to_owned() } else { always(word) }
}

/// Runtimes expand `$NAME` in their settings before a shell sees it, even between quotes. So no `$`
/// is left next to what follows it.
pub(super) fn for_settings(text: &str) -> String {
    word(text).replace('$', "$''")
}
