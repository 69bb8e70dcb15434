//! Questions about commits.

use super::{Error, Git, Result, fields, first_line, listing::unless_misnamed};

impl Git {
    /// The id of the commit that `revision` names, if there is one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        // In `:/text` and `main@{date}^3`, a suffix would be taken for more text.
        let suffix =
            if revision.starts_with(":/") || revision.contains("@{") { "" } else { "^{commit}" };
        let options = ["--verify", "--quiet", "--end-of-options", &format!("{revision}{suffix}")];
        match self.find("rev-parse", options) {
            // Such as `@{upstream}` on a branch that has none, or a file's id.
            Err(Error::Failed { .. }) if self.find("rev-parse", ["--git-dir"]).is_ok() => Ok(None),
            found => Ok(found?.as_deref().map(first_line)),
        }
    }

    /// The type of the object that each name leads to, through any tags, if it leads to one.
    pub fn object_types(&self, names: &[&str]) -> Result<Vec<Option<String>>> {
        let input: String = names.iter().map(|name| format!("{name}^{{}}\n")).collect();
        let options = ["--batch-check=%(objecttype)"];
        let output = self.find_with_input("cat-file", options, input.as_bytes());
        let output = unless_misnamed(output.map(Option::unwrap_or_default))?;
        let known = |line: &str| (!line.contains(' ')).then(|| line.to_owned());
        Ok(String::from_utf8_lossy(&output).lines().map(known).collect())
    }

    /// The full names of the refs that match a pattern.
    pub fn refs(&self, pattern: &str) -> Result<Vec<String>> {
        let output = self.run("for-each-ref", ["--format=%(refname)", "--", pattern])?;
        Ok(String::from_utf8_lossy(&output).lines().map(Into::into).collect())
    }

    /// The submodules that the pathspecs match, or all if there is none, from the checkout's root.
    pub fn submodules(&self, paths: &[String]) -> Result<Vec<String>> {
        let options = ["-z", "--stage", "--full-name", "--"].into_iter();
        let output = self.run("ls-files", options.chain(paths.iter().map(String::as_str)))?;
        let path = |entry: &str| Some(entry.strip_prefix("160000 ")?.split_once('\t')?.1.into());
        Ok(fields(&output).filter_map(|entry| path(&entry)).collect())
    }

    /// The subjects of the first `limit` commits that `git log` shows, given these arguments.
    pub fn subjects(&self, limit: usize, arguments: &[String]) -> Result<Vec<String>> {
        let options = [format!("--max-count={limit}"), "-z".into(), "--format=%h %s".into()];
        let output = self.run("log", options.iter().chain(arguments).chain([&"--".to_owned()]))?;
        Ok(fields(&output).map(Into::into).collect())
    }

    /// Where the histories of two commits part, unless they share none.
    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>> {
        Ok(self.find("merge-base", [one, other])?.as_deref().map(first_line))
    }

    /// The paths that differ between two commits. A rename is listed as its two ends.
    pub fn changed_between(&self, one: &str, other: &str) -> Result<Vec<String>> {
        let output =
            self.run("diff-tree", ["-r", "-z", "--name-only", "--no-renames", one, other])?;
        Ok(fields(&output).map(Into::into).collect())
    }

    /// The paths directly in `folder` at a commit. All count from the checkout's root.
    pub fn entries_at(&self, commit: &str, folder: &str) -> Result<Vec<String>> {
        let within = format!(":(literal){folder}/");
        let options = ["-z", "--name-only", "--full-tree", commit];
        let within = (!folder.is_empty()).then_some(within.as_str());
        let output = self.run("ls-tree", options.into_iter().chain(within))?;
        Ok(fields(&output).map(Into::into).collect())
    }

    /// A file's content at a commit, through the links of that commit. A folder has none.
    pub fn file_at(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let failed = |message| Error::Failed { command: "cat-file".to_owned(), message };
        if path.contains('\n') {
            return Err(failed(format!("the name {path} holds a line break")));
        }
        let options = ["--batch=%(objecttype)", "--follow-symlinks"];
        let input = format!("{commit}:{path}\n");
        let output = self.find_with_input("cat-file", options, input.as_bytes())?;
        let output = output.unwrap_or_default();
        match output.strip_prefix(b"blob\n").and_then(|rest| rest.strip_suffix(b"\n")) {
            Some(content) => Ok(Some(content.to_vec())),
            None if output.starts_with(b"tree\n") => Ok(None),
            None => Err(failed(format!("{path} does not lead to a file in that commit"))),
        }
    }
}
