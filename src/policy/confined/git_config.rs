//! Tells a change of a branch's upstream from any other change of git's settings.

/// What `git push -u`, `git branch --track` and their like set.
const UPSTREAM_KEYS: [&str; 3] = ["remote", "merge", "rebase"];

/// A settings file, without the lines that only give a branch's upstream.
#[derive(Default)]
struct Settings<'a> {
    /// The further plain settings of branches. They move when a branch is renamed.
    of_branches: Vec<&'a str>,
    /// Every other line, and whether it follows a branch's heading.
    rest: Vec<(bool, &'a str)>,
}

pub fn changes_only_upstreams(before: &str, after: &str) -> bool {
    let before = Settings::of(before);
    let after = Settings::of(after);
    before.rest == after.rest
        && after.of_branches.iter().all(|line| before.of_branches.contains(line))
}

impl<'a> Settings<'a> {
    /// A line that is not plainly understood lands in `rest`, where it may not change.
    fn of(text: &'a str) -> Self {
        let mut settings = Self::default();
        let mut is_in_branch = false;
        let mut is_continued = false;
        for whole in text.split('\n') {
            let line = whole.trim_matches([' ', '\t', '\r']);
            if is_continued {
                // It may also be a heading, if the backslash stood in a comment.
                is_in_branch = false;
                settings.rest.push((false, whole));
            } else if is_branch_heading(line) {
                is_in_branch = true;
            } else if let Some((key, value)) = plain_setting(line).filter(|_| is_in_branch) {
                // `ext::COMMAND` is a remote that runs a program.
                let is_harmless = !value.contains("::") && !value.starts_with('-');
                if !(UPSTREAM_KEYS.contains(&key) && is_harmless) {
                    settings.of_branches.push(line);
                }
            } else if !line.is_empty() {
                is_in_branch &= !line.contains('[');
                settings.rest.push((is_in_branch, whole));
            }
            is_continued = line.ends_with('\\');
        }
        settings
    }
}

fn is_branch_heading(line: &str) -> bool {
    let name = line.strip_prefix("[branch \"").and_then(|rest| rest.strip_suffix("\"]"));
    name.is_some_and(|name| !name.contains(['"', '\\']))
}

fn plain_setting(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(" = ")?;
    let is_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    // Git quotes a value that holds `#` or `;`.
    let value = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
    let is_plain = !value.contains(|c: char| c.is_control() || matches!(c, '"' | '\\'));
    (is_key && is_plain).then_some((key, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: &str =
        "[core]\n\tbare = false\n[branch \"a\"]\n\tremote = origin\n\tx-base = m\n";

    #[test]
    fn an_upstream_may_be_set_and_a_branch_renamed_or_deleted() {
        for after in [
            format!("{BEFORE}[branch \"b#1\"]\n\tremote = up\n\tmerge = \"refs/heads/b#1\"\n"),
            BEFORE.replace("\"a\"", "\"b\""),
            "[core]\n\tbare = false\n".to_owned(),
        ] {
            assert!(changes_only_upstreams(BEFORE, &after), "{after}");
        }
    }

    #[test]
    fn nothing_else_may_change_however_it_is_written() {
        for added in [
            "[core]\n\tfsmonitor = x\n",
            "[branch \"b\"] [core] pager = x\n",
            "[branch \"b\"][alias \"c\"]\n\tmerge = !x\n",
            "\tmergeoptions = -s x\n",
            "\tremote = ext::sh\n",
            "\tremote = a\\\n[branch \"b\"]\n",
            "\tremote = a\r[core]\rpager = x\n",
        ] {
            assert!(!changes_only_upstreams(BEFORE, &format!("{BEFORE}{added}")), "{added}");
        }
        let moved = BEFORE.replace("[core]\n", "[core]\n[branch \"b\"]\n");
        assert!(!changes_only_upstreams(BEFORE, &moved));
    }
}
