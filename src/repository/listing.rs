//! Which files a command would print or delete, found by asking git for their names alone.

use super::{Error, Git, Result, fields};

/// Makes `diff` and `log` print nothing but paths from the checkout's root.
const NAMES: [&str; 4] = ["--name-only", "-z", "--no-renames", "--no-relative"];

impl Git {
    /// The files that `git diff` compares, given these arguments.
    pub fn files_in_diff(&self, arguments: &[String]) -> Result<Vec<String>> {
        self.names("diff", &NAMES, arguments)
    }

    /// The files that the commits change which `git log` shows, given these arguments.
    pub fn files_in_log(&self, arguments: &[String]) -> Result<Vec<String>> {
        self.names("log", &[&NAMES[..], &["--format=", "--no-notes"]].concat(), arguments)
    }

    /// The files in the index that match, and those in a revision too if one is given.
    pub fn tracked_files(&self, revision: Option<&str>, paths: &[String]) -> Result<Vec<String>> {
        let tree = revision.map(|revision| format!("--with-tree={revision}"));
        let options = ["-z", "--full-name", "--cached"].into_iter().chain(tree.as_deref());
        self.names("ls-files", &options.chain(["--"]).collect::<Vec<_>>(), paths)
    }

    /// The files that a stash holds, untracked ones included.
    pub fn files_in_stash(&self, stash: &str) -> Result<Vec<String>> {
        let mut files = self.files_in_diff(&[format!("{stash}^1"), stash.into(), "--".into()])?;
        if let Some(untracked) = self.commit(&format!("{stash}^3"))? {
            files.extend(self.files_in_log(&["--root".into(), untracked, "--".into()])?);
        }
        Ok(files)
    }

    /// What `git clean` would delete, from the folder where git starts. A folder ends in a slash.
    pub fn cleaned(&self, arguments: &[String]) -> Result<Vec<String>> {
        let output = unless_misnamed(self.run("clean", arguments))?;
        let output = String::from_utf8_lossy(&output);
        Ok(output
            .lines()
            .filter_map(|line| line.strip_prefix("Would remove "))
            .map(Into::into)
            .collect())
    }

    /// Sorted, and each only once.
    fn names(&self, command: &str, options: &[&str], arguments: &[String]) -> Result<Vec<String>> {
        let all = options.iter().copied().chain(arguments.iter().map(String::as_str));
        let output = unless_misnamed(self.run(command, all))?;
        let mut names: Vec<_> = fields(&output).collect();
        names.sort_unstable();
        names.dedup();
        Ok(names.iter().map(|name| name.trim_start_matches('\n').to_owned()).collect())
    }
}

/// A command that names what is not there fails without touching or printing anything.
pub(super) fn unless_misnamed(output: Result<Vec<u8>>) -> Result<Vec<u8>> {
    const COMPLAINTS: [&str; 13] = [
        "ambiguous argument",
        "bad revision",
        "Invalid revision range",
        "Invalid symmetric difference",
        "does not have any commits yet",
        "does not point to a branch",
        "is outside repository",
        "no merge base",
        "no such branch",
        "no such path",
        "no upstream configured",
        "only has",
        "pathspec",
    ];
    let is_misnamed = |message: &str| {
        // With a ref's name in place of an id, the repository is damaged.
        let object = message.strip_prefix("fatal: bad object ");
        object.is_some_and(|id| id.chars().all(|c| c.is_ascii_hexdigit()))
            || COMPLAINTS.iter().any(|complaint| message.contains(complaint))
    };
    match output {
        Err(Error::Failed { message, .. }) if is_misnamed(&message) => Ok(Vec::new()),
        other => other,
    }
}
