//! Git's ways to name a file or a setting.

use super::Run;
use super::model::Role;
use super::search::is_plain_name;
use crate::call::Access;
use crate::shell::value::{self, INHERITED, is_known, is_nearly_known};
use crate::shell::{Effect, glob};

/// Whether a setting can make Git run no code and touch no file.
fn is_harmless(key: &str, value: &str) -> bool {
    const PREFIXES: &str = "user. color. advice. log. status. push. pull. fetch. branch. grep. safe. init.defaultbranch \
        commit.gpgsign tag.gpgsign core.quotepath core.autocrlf core.filemode core.whitespace core.abbrev diff.renames \
        diff.algorithm diff.noprefix diff.context merge.conflictstyle rebase.auto";
    let key = key.to_ascii_lowercase();
    PREFIXES.split(' ').any(|prefix| key.starts_with(prefix))
        || matches!(value, "true" | "false" | "never" | "always" | "0" | "1")
            && !key.ends_with("path")
        || (matches!(value, "" | "cat") && (key.contains("pager") || key.ends_with("editor")))
}

impl Run<'_, '_> {
    fn repository(&mut self) -> String {
        let root =
            is_known(&self.folder).then(|| self.shell.host.repository(&self.folder)).flatten();
        root.unwrap_or_else(|| self.folder.to_string())
    }

    pub(super) fn git_argument(&mut self, role: Role, value: &str) {
        let is_exclusion = [":!", ":^", ":(exclude"].iter().any(|magic| value.starts_with(magic));
        match role {
            Role::Setting => {
                let (key, setting) = value.split_once('=').unwrap_or((value, "true"));
                if !is_harmless(key, setting) {
                    self.unclear("has a setting that may run code");
                }
            }
            _ if is_exclusion
                && role == Role::Grepped
                && self
                    .arguments
                    .values
                    .iter()
                    .all(|(role, value)| *role != Role::Grepped || value.starts_with(':')) =>
            {
                self.search(".")
            }
            _ if is_exclusion => {}
            Role::Grepped => self.grepped(value),
            Role::Shown
                if !value.starts_with(':')
                    && is_nearly_known(value)
                    && !glob::is_pattern(value) =>
            {
                self.file(Access::List, value)
            }
            _ => self.tracked(value),
        }
    }

    fn tracked(&mut self, value: &str) {
        // `HEAD@{10:00}` and `:/message` are revisions, and `:2:path` is a stage of a merge.
        let named = value
            .rsplit('}')
            .next()
            .and_then(|rest| rest.rsplit_once(':'))
            .filter(|_| !value.starts_with(":/"));
        match named {
            Some((_, path)) => {
                let folder = if path.starts_with("./") || path.starts_with("../") {
                    self.folder.to_string()
                } else {
                    self.repository()
                };
                self.shell.touch(&folder, path, |path| Effect::File(Access::Read, path));
            }
            None if value.contains(INHERITED) || !is_known(&self.folder) => {
                self.shell.emit(Effect::Act)
            }
            None if glob::is_pattern(value) => self.grepped(value),
            None => self.touch(value, Effect::Mention),
        }
    }

    fn grepped(&mut self, value: &str) {
        let mut filter = self.filter();
        filter.skips_git_ignored |= !self.name.ends_with("grep");
        let mut escaped = String::new();
        glob::push_escaped(&mut escaped, value);
        if !is_known(value)
            || value == "."
            || self.shell.host.glob(&self.folder, &escaped).is_some_and(|found| !found.is_empty())
        {
            return self.search(value);
        }
        // A pattern or a revision, which covers the folder that it starts with.
        let (folder, name) =
            value.rsplit_once('/').filter(|_| glob::is_pattern(value)).unwrap_or((".", value));
        filter
            .globs
            .extend((name.starts_with("*.") && is_plain_name(name)).then(|| name.to_owned()));
        let folder = if value.starts_with(':') {
            self.repository()
        } else if glob::is_pattern(folder) {
            ".".to_owned()
        } else {
            folder.to_owned()
        };
        self.search_with(if folder.is_empty() { "." } else { &folder }, filter);
        if !glob::is_pattern(value) && value.contains(':') {
            self.tracked(value);
        }
    }

    /// Follows the operands of `git config`.
    pub(super) fn configure(&mut self, operands: &[&str]) {
        let is_stored = match operands {
            _ if self.arguments.is_dry() => false,
            ["get" | "list", ..] => false,
            ["set", key, value] | [key, value] => !is_harmless(key, value),
            [key] => !key.contains('.'),
            _ => true,
        };
        if is_stored {
            let file = value::join(&self.repository(), ".git/config");
            self.shell.touch("", &file, |path| Effect::File(Access::Write, path));
        }
    }
}
