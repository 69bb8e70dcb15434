//! The folders that a runtime keeps for its agent: plans, things to read, and worktrees.

use std::{env, fs};

use super::judge::Judge;
use crate::call::Runtime;
use crate::policy::FileUse;
use crate::workspace::{join, under};

/// Where runtimes make git worktrees of the workspace.
const WORKTREE_FOLDERS: [&str; 3] = [".claude/worktrees", ".gemini/worktrees", ".kilo/worktrees"];

impl Judge<'_> {
    /// A file in a worktree, by its name there. The rules stay those of the workspace, and `cwd` has no
    /// say. An agent cannot pass a folder off as a worktree, because `.git` is protected.
    #[inline]
    pub(super) fn in_checkout<'a>(&self, file: FileUse<'a>) -> FileUse<'a> {
        if !file.path.starts_with('.') {
            return file;
        }
        let inner = WORKTREE_FOLDERS.iter().find_map(|folder| {
            let (name, path) = under(folder, file.path)?.split_once('/')?;
            let marker = self.root.path().join(folder).join(name).join(".git");
            fs::symlink_metadata(marker).ok()?.is_file().then_some(path)
        });
        FileUse { path: inner.unwrap_or(file.path), ..file }
    }

    /// Whether a name is in the runtime's own plan folder.
    #[inline]
    pub(super) fn is_plan(&self, name: &str) -> bool {
        !self.by_command && self.is_in_any(|runtime| &runtime.plan_folders, name)
    }

    pub(super) fn is_left_to_read(&self, name: &str) -> bool {
        self.is_in_any(|runtime| &runtime.read_folders, name)
            || self.is_in_any(|runtime| &runtime.plan_folders, name)
    }

    #[inline]
    fn is_in_any(&self, folders: impl Fn(&Runtime) -> &[String], name: &str) -> bool {
        let runtime = Some(self.call.runtime).filter(|runtime| !runtime.is_empty());
        let runtime = runtime.and_then(|runtime| self.policy.catalogue().runtime(runtime));
        runtime
            .is_some_and(|runtime| folders(runtime).iter().any(|folder| self.is_in(folder, name)))
    }

    /// `folder` may start with `~` or a `$VARIABLE`, and a part of it may be `*`.
    fn is_in(&self, folder: &str, name: &str) -> bool {
        let folder = folder.trim_end_matches('/');
        let (parent, last) = folder.rsplit_once('/').unwrap_or(("", folder));
        // Spares nearly every name the look-up below.
        if last != "*" && !name.contains(last) {
            return false;
        }
        let (fixed, _) = folder.split_once("/*").unwrap_or((parent, ""));
        let below = self.real_name(fixed).and_then(|real| under(&real, name));
        let pattern =
            folder.strip_prefix(fixed).unwrap_or(folder).split('/').filter(|part| !part.is_empty());
        below.is_some_and(|below| {
            let mut parts = below.split('/');
            pattern
                .into_iter()
                .all(|wanted| parts.next().is_some_and(|part| wanted == "*" || wanted == part))
        })
    }

    /// A user's settings folder is often a link. A link in the workspace is a stranger's, and is not followed.
    fn real_name(&self, folder: &str) -> Option<String> {
        let (first, rest) = folder.split_once('/').unwrap_or((folder, ""));
        let start = match (first, first.strip_prefix('$')) {
            ("~", _) => self.root.home()?.to_owned(),
            (_, Some(variable)) => {
                env::var(variable).ok().filter(|value| value.starts_with('/'))?
            }
            _ => return Some(folder.to_owned()),
        };
        let absolute = join(&start, rest);
        Some(self.root.resolve("", &absolute, true).ok()?.first()?.real.to_string())
    }
}
