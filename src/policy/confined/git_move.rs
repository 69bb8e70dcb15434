//! Whether git may start a move through history.
//!
//! Git changes one file after another and undoes nothing, so a move that would be refused a policy
//! file has to be stopped before it starts.

use super::{
    git_task::{GitTask, subcommand},
    is_approved,
};
use crate::decision::{Finding, Reason};
use crate::path::last_name;

/// The command to judge before git is started with these words, if it would move.
/// `is_detail` says that it is one step of another git's move.
pub fn command_to_judge<'a>(words: &'a [&'a str], is_detail: bool) -> Option<Vec<&'a str>> {
    let (program, arguments) = words.split_first()?;
    match subcommand(words)? {
        // Its starter goes on to reset what is stashed.
        ("stash", ["create", "autostash"]) => Some(vec!["git", "stash"]),
        // Only the merge or rebase that it starts after the fetch can be looked into.
        ("pull", _) => None,
        _ if is_detail || !GitTask::of(words).moves() => None,
        (name, _) if last_name(program).starts_with("git-") => {
            Some([&["git", name], arguments].concat())
        }
        _ => Some([&["git"], arguments].concat()),
    }
}

/// Whether a finding says that a move changes the policy, or that this cannot be told. The rest is
/// left to the verdicts on each file.
pub fn stops_move(finding: &Finding) -> bool {
    match finding.reason {
        Reason::ProtectedFile => finding.path.is_none() || swapped_files(finding).is_some(),
        Reason::InvalidCall | Reason::InvalidPolicy => true,
        _ => false,
    }
}

/// Whether a person who approved `seen` has approved the move that `finding` is about. The commands
/// may differ, as a pull does from its merge, but not the files.
pub fn is_approved_move(finding: &Finding, seen: &Finding) -> bool {
    is_approved(finding, None, seen) && swapped_files(finding) == swapped_files(seen)
}

/// The text that lists the policy files which a move changes. `path` holds only the first.
pub fn swapped_files(finding: &Finding) -> Option<&str> {
    let (cause, _) = finding.message.rsplit_once(", and so what agents may do.")?;
    Some(cause.split_once(" would change ")?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_moves_by_itself_is_judged() {
        for (command, is_detail, judged) in [
            ("/usr/bin/git -C src checkout topic", false, Some("git -C src checkout topic")),
            ("/usr/lib/git-core/git-merge topic", false, Some("git merge topic")),
            ("git stash create autostash", true, Some("git stash")),
            ("git stash create", true, None),
            ("git pull", false, None),
            ("git checkout -- src", false, None),
            ("git status", false, None),
        ] {
            let words: Vec<_> = command.split(' ').collect();
            let found = command_to_judge(&words, is_detail).map(|words| words.join(" "));
            assert_eq!(found.as_deref(), judged, "{command}");
        }
    }
}
