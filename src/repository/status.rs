//! What has not been committed.

use super::{Checkout, Git, Result, fields, listing::unless_misnamed};

/// One line of `git status`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uncommitted {
    /// From the checkout's root. An untracked checkout is one entry, which ends with a slash.
    pub path: String,
    /// Git's letter for how the index differs from `HEAD`.
    pub staged: char,
    /// Git's letter for how the work tree differs from the index.
    pub unstaged: char,
}

/// Whether to list untracked files too, which takes a walk of the work tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untracked {
    Listed,
    Skipped,
    /// Ignored files too. A folder that is ignored whole is one entry.
    WithIgnored,
}

impl Uncommitted {
    pub fn is_untracked(&self) -> bool {
        matches!(self.staged, '?' | '!')
    }
}

impl Git {
    /// A rename is listed as its two ends. What has changed inside a submodule is not listed.
    pub fn status(&self, untracked: Untracked, pathspecs: &[String]) -> Result<Vec<Uncommitted>> {
        let [untracked, ignored] = match untracked {
            Untracked::Listed => ["--untracked-files=all", "--ignored=no"],
            Untracked::Skipped => ["--untracked-files=no", "--ignored=no"],
            Untracked::WithIgnored => ["--untracked-files=all", "--ignored=matching"],
        };
        let options = ["--porcelain", "-z", "--no-renames", untracked, ignored, "--"];
        let arguments = options.into_iter().chain(pathspecs.iter().map(String::as_str));
        let output = unless_misnamed(self.run("status", arguments))?;
        let entry = |line: &str| {
            let mut chars = line.chars();
            let staged = chars.next()?;
            let unstaged = chars.next()?;
            Some(Uncommitted { path: chars.as_str().get(1..)?.to_owned(), staged, unstaged })
        };
        Ok(fields(&output).filter_map(|line| entry(&line)).collect())
    }

    /// As [`Self::status`] for the whole checkout, and then for each submodule that is checked out.
    pub fn status_with_submodules(&self) -> Result<Vec<Uncommitted>> {
        let mut entries = self.status(Untracked::Listed, &[])?;
        let root = &self.checkout().root;
        if !root.join(".gitmodules").is_file() {
            return Ok(entries);
        }
        let options = ["-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
        let listed = self.in_folder(root).find("config", options)?.unwrap_or_default();
        for setting in fields(&listed) {
            let Some((_, path)) = setting.split_once('\n') else { continue };
            let folder = root.join(path).canonicalize().unwrap_or_default();
            if folder.starts_with(root)
                && folder != *root
                && let Some(submodule) = Checkout::at(&folder)?
            {
                let inner = self.for_checkout(&submodule)?.status_with_submodules()?;
                let outer =
                    |it: Uncommitted| Uncommitted { path: format!("{path}/{}", it.path), ..it };
                entries.extend(inner.into_iter().map(outer));
            }
        }
        Ok(entries)
    }
}
