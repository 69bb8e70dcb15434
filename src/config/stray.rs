//! Telling a harmless unknown key from a limit that is misspelled or out of place.

use super::yaml::Node;

/// The keys that narrow a mode's rights.
pub(super) const LIMITS: [&str; 8] = [
    "fileRegex",
    "allowedCommands",
    "deniedCommands",
    "allowedMcpServers",
    "allow",
    "ask",
    "deny",
    "unclear",
];

fn fold(key: &str) -> String {
    key.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// Whether `key` is `known`, give or take case, punctuation and a slip of the fingers.
pub(super) fn resembles(key: &str, known: &str) -> bool {
    let slips = match known.len() {
        0..4 => 0,
        4..8 => 1,
        _ => 2,
    };
    let length = key.bytes().filter(u8::is_ascii_alphanumeric).count();
    length.abs_diff(known.len()) <= slips && strsim::osa_distance(&fold(key), &fold(known)) <= slips
}

/// The limit that `key` was meant to be, if any.
pub(super) fn limit_meant(key: &str) -> Option<&'static str> {
    // A missing space after the colon makes the value part of the key.
    let key = key.split([':', '=', '：']).next().unwrap_or(key);
    let folded = fold(key);
    let permits = folded.starts_with("allow");
    let forbids =
        ["deny", "denied", "disallow", "block"].iter().any(|verb| folded.starts_with(verb));
    match folded.as_str() {
        _ if folded.contains("regex") => Some("fileRegex"),
        _ if permits && folded.contains("mcp") => Some("allowedMcpServers"),
        _ if permits && folded.contains("command") => Some("allowedCommands"),
        _ if forbids && (folded.contains("mcp") || folded.contains("command")) => Some("deny"),
        "allowed" | "allowlist" => Some("allow"),
        "denied" | "denylist" => Some("deny"),
        _ => LIMITS.into_iter().find(|limit| resembles(key, limit)),
    }
}

/// Whether `key` asks for another mode's or file's limits to be taken over.
pub(super) fn inherits(key: &str) -> bool {
    let folded = fold(key);
    let starts = ["extend", "inherit", "derive", "basedon", "basemode", "parentmode", "mixin"];
    let whole = ["base", "parent", "from", "include", "includes", "import", "imports", "ref"];
    // `extendedThinking` and the like are settings for a model.
    starts.iter().any(|start| folded.starts_with(start)) && !folded.starts_with("extended")
        || whole.contains(&folded.as_str())
        || resembles(key, "extends")
        || resembles(key, "inherits")
}

/// Whether `key` is how another tool limits an agent, such as `disallowedTools` or `readOnly`.
pub(super) fn is_foreign_limit(key: &str) -> bool {
    let folded = fold(key);
    let verbs = [
        "allow", "deny", "denied", "disallow", "block", "forbid", "exclude", "restrict", "disable",
        "protect", "ignore", "readonly",
    ];
    let objects = ["tools", "paths", "files", "dirs", "directories", "folders", "domains", "hosts"];
    let limits_something = verbs.iter().any(|verb| folded.starts_with(verb))
        && objects.iter().any(|object| folded.ends_with(object));
    limits_something
        || ["permission", "restriction", "filerestriction"]
            .iter()
            .any(|word| folded.starts_with(word))
        || matches!(folded.as_str(), "readonly" | "exclude")
}

/// The first key at any depth that can only be a limit. `allow` and the like are too common to tell.
pub(super) fn buried_limit<'n, 'a>(node: &'n Node<'a>) -> Option<(&'n str, &'n Node<'a>)> {
    // An anchored value is there to be used through its aliases.
    if node.is_anchored {
        return None;
    }
    let is_limit = |name: &str| LIMITS.iter().take(4).any(|limit| limit.eq_ignore_ascii_case(name));
    let in_map = node.pairs().find_map(|(name, key, value)| {
        if is_limit(name) && !value.is_anchored { Some((name, key)) } else { buried_limit(value) }
    });
    in_map.or_else(|| node.list()?.iter().find_map(buried_limit))
}
