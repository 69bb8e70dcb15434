//! The verdict on one path inside the workspace.

use std::sync::OnceLock;

use super::{Policy, Rights, hidden::IgnoreLine, is_protected};
use crate::call::Access;
use crate::config::{Grant, Group, Located};
use crate::decision::{Check, Verdict, stricter};
use crate::pattern::{Globs, Pattern};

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
pub(super) enum Breach {
    Hidden(Verdict, IgnoreLine),
    Restricted,
    TooCostly,
    Protected,
    /// The index of an entry in the `ask` or `deny` list.
    Listed(Verdict, usize),
}

/// What a mode's `read` or `edit` group is limited by, kept in its row to spare each call a search.
pub(super) struct FileLimits {
    regex: Option<Pattern>,
    /// Absent if both lists are empty.
    lists: Option<OnceLock<Box<FileLists>>>,
}

pub(super) struct FileLists {
    pub ask: Globs,
    pub deny: Globs,
}

impl FileLimits {
    pub fn new(grant: Option<&Grant>) -> Self {
        let regex =
            grant.and_then(|grant| grant.file_regex.as_ref()).map(|regex| regex.value.clone());
        let has_lists = grant.is_some_and(|grant| !grant.ask.is_empty() || !grant.deny.is_empty());
        Self { regex, lists: has_lists.then(OnceLock::new) }
    }
}

impl<'a> FileUse<'a> {
    pub fn new(access: Access, path: &'a str) -> Self {
        Self { access, path, is_folder: false, is_spelling: false, goes_with_folder: false }
    }
}

impl Policy {
    #[inline]
    pub fn file(&self, rights: &Rights, file: FileUse<'_>, tool: &str) -> Check {
        rights.require(file.access.group())?;
        let finding = self.cache.get_or(rights, file, || self.examine(rights, file));
        let decision =
            finding.map_or(Ok(()), |finding| Err(self.explain(finding, rights, file, tool)));
        if file.access == Access::MoveAway {
            stricter(decision, self.rename(rights, file, tool))
        } else {
            decision
        }
    }

    /// A new name must not bring a file out from under the limits on reading.
    #[cold]
    fn rename(&self, rights: &Rights, file: FileUse<'_>, tool: &str) -> Check {
        if rights.limits(Group::Read) {
            self.file(rights, FileUse { access: Access::Read, ..file }, tool)
        } else {
            Ok(())
        }
    }

    /// Whether [`Self::file`] would allow, for a mode known to have the group.
    pub(crate) fn permits(&self, rights: &Rights, file: FileUse<'_>) -> bool {
        self.examine(rights, file).is_none()
    }

    /// Tries the rules from the strictest down.
    #[inline]
    fn examine(&self, rights: &Rights, file: FileUse<'_>) -> Option<Breach> {
        let group = file.access.group();
        let hidden = self.hiding(file.path, file.is_folder);
        // Hidden folders are mostly build output, which people do want deleted.
        let in_hidden_folder =
            || file.path.rsplit_once('/').is_some_and(|(folder, _)| self.hides(folder, true));
        let may_ask = || {
            file.access == Access::Remove
                && (file.is_folder || file.goes_with_folder && in_hidden_folder())
        };
        if let Some(line) = hidden.filter(|_| !may_ask()) {
            return Some(Breach::Hidden(Verdict::Deny, line));
        }
        if let Some(pattern) = &rights.file_limits(group).regex
            && !file.is_folder
            && !file.is_spelling
        {
            match pattern.matches(file.path) {
                Ok(true) => {}
                Ok(false) => return Some(Breach::Restricted),
                Err(_) => return Some(Breach::TooCostly),
            }
        }
        let listed = rights.file_lists(group).and_then(|lists| lists.listing(file));
        if let Some(Breach::Listed(Verdict::Deny, _)) = listed {
            return listed;
        }
        if let Some(line) = hidden {
            return Some(Breach::Hidden(Verdict::Ask, line));
        }
        if group == Group::Edit && is_protected(file.path) {
            return Some(Breach::Protected);
        }
        listed
    }
}

impl Rights {
    #[inline]
    fn file_limits(&self, group: Group) -> &FileLimits {
        if group == Group::Read { &self.reading } else { &self.editing }
    }

    #[inline]
    pub(super) fn backtracks(&self, group: Group) -> bool {
        self.file_limits(group).regex.as_ref().is_some_and(Pattern::backtracks)
    }

    #[inline]
    pub(super) fn file_lists(&self, group: Group) -> Option<&FileLists> {
        let (lists, grant) = (self.file_limits(group).lists.as_ref()?, self.mode.grant(group)?);
        let compile = |list: &[Located<String>]| Globs::new(list.iter().map(|entry| &entry.value));
        Some(lists.get_or_init(|| {
            Box::new(FileLists { ask: compile(&grant.ask), deny: compile(&grant.deny) })
        }))
    }
}

impl FileLists {
    fn listing(&self, file: FileUse<'_>) -> Option<Breach> {
        let path = Some(file.path).filter(|path| !path.is_empty())?;
        let find = |verdict, globs: &Globs| {
            Some(Breach::Listed(verdict, globs.matching(path, file.is_folder)?))
        };
        find(Verdict::Deny, &self.deny).or_else(|| find(Verdict::Ask, &self.ask))
    }
}
