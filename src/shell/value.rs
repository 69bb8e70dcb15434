//! Text that is only partly known. A control character marks each gap, and tells what may fill it.

/// Anything at all, options included.
pub const UNKNOWN: char = '\0';
/// A number, a date or the like: not an option, and within one component of a path.
pub const NUMBER: char = '\u{1}';
/// Text that the command does not choose, such as an inherited variable. Not an option.
pub const INHERITED: char = '\u{2}';
/// Any one of the files that `find` or the like has listed.
pub const FOUND: char = '\u{3}';

pub fn is_known(text: &str) -> bool {
    !text.bytes().any(|byte| byte <= FOUND as u8)
}

/// Known but for numbers.
pub fn is_nearly_known(text: &str) -> bool {
    !text.bytes().any(|byte| byte <= FOUND as u8 && byte != NUMBER as u8)
}

/// Whether arithmetic on this text runs no code that the command chose.
pub(super) fn is_number(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | ' ' | NUMBER | INHERITED))
}

/// The text with an ellipsis in each gap.
pub fn shown(text: &str) -> String {
    text.replace([UNKNOWN, NUMBER, INHERITED, FOUND], "…")
}

/// `path` as seen from `folder`. An empty `folder` is where the command starts.
pub fn join(folder: &str, path: &str) -> String {
    match folder {
        _ if path.starts_with('/') => path.to_owned(),
        // The shell has had its chance to expand this tilde.
        "" if path.starts_with('~') => format!("./{path}"),
        "" => path.to_owned(),
        _ => [folder.trim_end_matches('/'), path].join("/"),
    }
}

/// The last component of a path.
pub fn base_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// How many bytes at the start of `text` make a variable's name.
pub(super) fn name_length(text: &str) -> usize {
    match text.starts_with(|c: char| c.is_ascii_digit()) {
        true => 0,
        false => {
            text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
        }
    }
}
