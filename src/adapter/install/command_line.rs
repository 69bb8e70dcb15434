//! The shell command that a runtime's settings hold.

/// Turns any failure, such as a missing binary or a crash, into the exit code and text that block.
const OR_BLOCK: &str = " || { [ $? = 2 ] || echo 'modegate could not run' >&2; exit 2; }";

/// A variable left over from a trial must not turn the gate off. `--shadow` among the words still does.
const ENFORCING: &str = "unset MODEGATE_SHADOW; ";

/// A command that runs `words` exactly, and blocks unless they succeed.
pub fn command_line(words: &[String]) -> String {
    [ENFORCING, &words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "), OR_BLOCK]
        .concat()
}

pub(super) fn is_ours(command: &str) -> bool {
    command.ends_with(OR_BLOCK)
}

/// Runtimes expand `$NAME` in their settings before a shell sees it, even between quotes.
/// So, beyond ordinary quoting, no `$` is left next to what follows it.
fn quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''").replace('$', "$''"))
}
