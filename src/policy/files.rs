//! The verdict on one path inside the workspace.

use super::{Policy, Rights, hidden::IgnoreLine, is_protected};
use crate::call::Access;
use crate::config::{Grant, Group, Located};
use crate::decision::{Decision, Verdict, stricter};
use crate::pattern::Globs;

/// Something done to one path.
#[derive(Clone, Copy, Debug)]
pub struct FileUse<'a> {
    pub access: Access,
    /// Relative to the workspace, without `.` or `..`. The root is the empty path.
    pub path: &'a str,
    pub is_folder: bool,
    /// The path only leads to the file, through a link. `fileRegex` is about the file itself.
    pub is_spelling: bool,
    /// The call names a folder above the path, not the path itself.
    pub goes_with_folder: bool,
}

/// The strictest rule that a path breaks. Far cheaper to find, and to keep, than its message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Finding {
    Hidden(Verdict, IgnoreLine),
    Restricted,
    TooCostly,
    Protected,
    /// The index of an entry in the `ask` or `deny` list.
    Listed(Verdict, usize),
}

pub(super) struct FileLists {
    pub ask: Globs,
    pub deny: Globs,
}

impl<'a> FileUse<'a> {
    pub fn new(access: Access, path: &'a str) -> Self {
        Self { access, path, is_folder: false, is_spelling: false, goes_with_folder: false }
    }
}

impl Policy {
    #[inline]
    pub fn file(&self, rights: &Rights, file: FileUse<'_>, tool: &str) -> Decision {
        rights.require(file.access.group())?;
        let finding = self.cache.get_or(rights, file, || self.examine(rights, file));
        let decision = finding.map_or(Ok(()), |finding| Err(self.explain(finding, rights, file, tool)));
        // A new name must not bring a file out from under the limits on reading.
        if file.access == Access::MoveAway && rights.limits(Group::Read) {
            return stricter(decision, self.file(rights, FileUse { access: Access::Read, ..file }, tool));
        }
        decision
    }

    /// Whether [`Self::file`] would allow, for a mode known to have the group.
    pub(crate) fn permits(&self, rights: &Rights, file: FileUse<'_>) -> bool {
        self.examine(rights, file).is_none()
    }

    /// Tries the rules from the strictest down.
    #[inline]
    fn examine(&self, rights: &Rights, file: FileUse<'_>) -> Option<Finding> {
        let group = file.access.group();
        let hidden = self.hiding(file.path, file.is_folder);
        // Hidden folders are mostly build output, which people do want deleted.
        let in_hidden_folder =
            || file.path.rsplit_once('/').is_some_and(|(folder, _)| self.hides(folder, true));
        let may_ask = || {
            file.access == Access::Remove && (file.is_folder || file.goes_with_folder && in_hidden_folder())
        };
        if let Some(line) = hidden.filter(|_| !may_ask()) {
            return Some(Finding::Hidden(Verdict::Deny, line));
        }
        let grant = rights.limits(group).then(|| rights.mode.grant(group)).flatten();
        if let Some(pattern) = grant.and_then(|grant| grant.file_regex.as_ref())
            && !file.is_folder
            && !file.is_spelling
        {
            match pattern.value.matches(file.path) {
                Ok(true) => {}
                Ok(false) => return Some(Finding::Restricted),
                Err(_) => return Some(Finding::TooCostly),
            }
        }
        let listed = grant.and_then(|grant| rights.listing(grant, file));
        if let Some(Finding::Listed(Verdict::Deny, _)) = listed {
            return listed;
        }
        if let Some(line) = hidden {
            return Some(Finding::Hidden(Verdict::Ask, line));
        }
        if group == Group::Edit && is_protected(file.path) {
            return Some(Finding::Protected);
        }
        listed
    }
}

impl Rights {
    #[inline]
    pub(super) fn backtracks(&self, group: Group) -> bool {
        let pattern = || self.mode.grant(group)?.file_regex.as_ref();
        self.limits(group) && pattern().is_some_and(|pattern| pattern.value.backtracks())
    }

    #[inline]
    fn listing(&self, grant: &Grant, file: FileUse<'_>) -> Option<Finding> {
        if grant.ask.is_empty() && grant.deny.is_empty() || file.path.is_empty() {
            return None;
        }
        let lists = self.file_lists(grant);
        let find = |verdict, globs: &Globs| {
            Some(Finding::Listed(verdict, globs.matching(file.path, file.is_folder)?))
        };
        find(Verdict::Deny, &lists.deny).or_else(|| find(Verdict::Ask, &lists.ask))
    }

    #[inline]
    pub(super) fn file_lists(&self, grant: &Grant) -> &FileLists {
        let lists = if grant.group == Group::Read { &self.read_lists } else { &self.edit_lists };
        let compile = |list: &[Located<String>]| Globs::new(list.iter().map(|entry| &entry.value));
        lists.get_or_init(|| Box::new(FileLists { ask: compile(&grant.ask), deny: compile(&grant.deny) }))
    }
}
