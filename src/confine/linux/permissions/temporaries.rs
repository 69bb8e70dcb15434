//! Lets a program save by rename: it may use a temporary name that its mode may not have, until the
//! command ends.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use rustix::io::Errno;

use super::super::{
    caller::{Caller, errno},
    journal::{Journal, Leftover},
    refusals::Subject,
    resolve::Entry,
};
use super::{Permissions, Use};
use crate::decision::{Decision, Finding, Reason, Verdict};
use crate::policy::confined::{
    EntryKind, Operation, folder_of,
    temporary::{self, Creation, Likeness},
};

/// How many of a folder's entries are tried for one that the mode may edit.
const MAX_NEIGHBOURS: usize = 200;

/// For how long a new name may stay.
pub enum Tenure {
    Lasting,
    /// With why it may not stay.
    Temporary(Decision),
}

pub struct Temporaries<'a> {
    journal: &'a Journal,
    entries: BTreeMap<PathBuf, (Leftover, Decision)>,
    /// Folders with a temporary name. Any name may be used in them.
    folders: HashSet<PathBuf>,
}

impl<'a> Temporaries<'a> {
    pub fn new(journal: &'a Journal) -> Self {
        Self { journal, entries: BTreeMap::new(), folders: HashSet::new() }
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.entries.contains_key(path)
    }

    fn is_in_folder(&self, path: &Path) -> bool {
        !self.folders.is_empty() && path.ancestors().skip(1).any(|it| self.folders.contains(it))
    }
}

impl Permissions<'_> {
    pub fn has_temporaries(&self) -> bool {
        !self.temporaries.entries.is_empty()
    }

    /// As `check`, for a name that an entry is about to get.
    pub fn check_new(
        &mut self,
        caller: &Caller<'_>,
        used: Use<'_>,
        creation: Creation,
    ) -> Result<Tenure, Errno> {
        if let Some((_, decision)) = self.temporaries.entries.get(used.path) {
            return Ok(Tenure::Temporary(decision.clone()));
        }
        let decision = self.judge(caller, used)?;
        let is_only_its_name = decision.findings().iter().all(|it| self.yields_to_saving(it));
        if !decision.is_allowed()
            && used.operation == Operation::Create
            && is_only_its_name
            && self.looks_temporary(caller, used, creation, &decision)
        {
            return Ok(Tenure::Temporary(decision));
        }
        self.settle(used, decision).map(|()| Tenure::Lasting)
    }

    /// As `check`, for a name that must be able to stay.
    pub fn check_lasting(&mut self, caller: &Caller<'_>, used: Use<'_>) -> Result<(), Errno> {
        match self.temporaries.entries.get(used.path) {
            Some((_, decision)) if !decision.is_allowed() => self.settle(used, decision.clone()),
            Some(_) => Err(Errno::ACCESS),
            None => self.check(caller, used),
        }
    }

    /// A hidden, protected or listed place takes no temporary file, unless it is beside a file that
    /// a person has approved.
    fn yields_to_saving(&self, finding: &Finding) -> bool {
        let folder = finding.path.as_deref().map(folder_of);
        let is_beside = |seen: &Finding| {
            seen.reason == finding.reason
                && folder.is_some()
                && seen.path.as_deref().map(folder_of) == folder
        };
        let is_inside = !finding.path.as_ref().is_some_and(|path| path.starts_with('/'));
        (is_inside && matches!(finding.reason, Reason::FileRestriction | Reason::GroupNotGranted))
            || (finding.verdict == Verdict::Ask && self.approved.iter().any(is_beside))
    }

    fn looks_temporary(
        &self,
        caller: &Caller<'_>,
        used: Use<'_>,
        creation: Creation,
        refusal: &Decision,
    ) -> bool {
        let name = used.path.file_name().unwrap_or_default().to_string_lossy();
        if !self.is_inside(used.path) && self.approved.is_empty() {
            return false;
        }
        if self.temporaries.is_in_folder(used.path) {
            return true;
        }
        if used.kind == EntryKind::Folder {
            return temporary::is_folder_name(&name);
        }
        let is_editable = |path: PathBuf| {
            let used = Use { operation: Operation::Write, path: &path, kind: EntryKind::File };
            path.is_file()
                && !self.temporaries.contains(&path)
                && self.judge(caller, used).is_ok_and(|decision| decision.is_allowed())
        };
        match temporary::of_file(&name, creation) {
            Likeness::Generated => true,
            Likeness::Draft => {
                refusal.findings().iter().all(|it| it.reason != Reason::GroupNotGranted)
            }
            Likeness::Bare => {
                let listed = used.path.parent().and_then(|folder| fs::read_dir(folder).ok());
                let neighbours = listed.into_iter().flatten().flatten().take(MAX_NEIGHBOURS);
                neighbours.map(|entry| entry.path()).any(is_editable)
            }
            Likeness::Ordinary => {
                temporary::stems(&name).map(|stem| used.path.with_file_name(stem)).any(is_editable)
            }
        }
    }

    /// Notes that an entry has come to be. `origin` is where it was moved from.
    pub fn note_new(
        &mut self,
        entry: &Entry,
        tenure: Tenure,
        origin: Option<&Path>,
    ) -> Result<(), Errno> {
        let temporaries = &mut self.temporaries;
        let Tenure::Temporary(mut decision) = tenure else { return Ok(()) };
        let origin = match origin.and_then(|origin| temporaries.entries.get(origin)) {
            Some((earlier, _)) => earlier.origin.clone(),
            None => origin.map(Path::to_owned),
        };
        let leftover = Leftover { path: entry.path.clone(), inode: entry.look()?.st_ino, origin };
        // In shadow nothing is undone.
        if !self.engine.is_shadow()
            && let Err(error) = temporaries.journal.add(&leftover)
        {
            leftover.undo();
            return Err(errno(error));
        }
        // The folder's refusal will speak for all that is in it.
        if entry.path.parent().is_some_and(|folder| temporaries.contains(folder)) {
            decision = Decision::default();
        }
        temporaries.entries.insert(entry.path.clone(), (leftover, decision));
        Ok(())
    }

    pub fn note_new_folder(&mut self, path: &Path) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if temporary::is_folder_name(&name) && self.is_inside(path) {
            self.temporaries.folders.insert(path.to_owned());
        }
    }

    /// Notes that a name is gone, with all the names under it.
    pub fn note_gone(&mut self, path: &Path) {
        let temporaries = &mut self.temporaries;
        temporaries.folders.remove(path);
        let under = temporaries.entries.range(path.to_owned()..).map(|(path, _)| path);
        let gone: Vec<_> = under.take_while(|it| it.starts_with(path)).cloned().collect();
        for path in &gone {
            temporaries.entries.remove(path);
        }
        if !gone.is_empty() && temporaries.entries.is_empty() {
            temporaries.journal.clear().ok();
        }
    }

    pub fn remove_temporaries(&mut self) {
        // In this order, a folder comes after all that is in it.
        while let Some((path, (leftover, decision))) = self.temporaries.entries.pop_last() {
            if self.engine.is_shadow() || leftover.undo() {
                let subject = Subject::Leftover(&path.to_string_lossy());
                self.refusals.report(&self.session, subject, decision).ok();
            }
        }
    }
}
