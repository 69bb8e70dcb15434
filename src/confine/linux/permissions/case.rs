//! Asks the judge about one act, and then sets aside the findings that do not hold for a program.

use std::{fs, os::unix::fs::FileTypeExt, path::Path};

use super::super::caller::Caller;
use super::{Permissions, keep, repository::Inside};
use crate::decision::{Decision, Finding, Reason};
use crate::engine::Session;
use crate::path::{Kind, last_name};
use crate::policy::confined::{Act, EntryKind, Operation, holds};
use crate::repository::Standing;
use crate::text::Quoted;

/// One act, under the modes of one run.
pub struct Case<'a> {
    pub permissions: &'a Permissions<'a>,
    pub session: &'a Session<'a>,
    pub caller: &'a Caller<'a>,
    pub act: Act<'a>,
    /// The act's path, byte for byte.
    pub real: &'a Path,
}

impl Case<'_> {
    pub fn decide(&self) -> Decision {
        let Act { operation, path, .. } = self.act;
        if let Some(decision) = self.in_credential_store() {
            return decision;
        }
        let relative = self.session.inside(path);
        if operation == Operation::Read && relative.is_none() {
            return self.read_outside();
        }
        let place = relative.and_then(|relative| Inside::new(self.real, path, relative));
        if let Some(place) =
            place.filter(|_| operation != Operation::Read && last_name(path) == ".gitignore")
        {
            self.permissions.repository.pin_rules_at(place);
        }
        if relative == Some("")
            && matches!(operation, Operation::Remove | Operation::MoveAway | Operation::Replace)
        {
            return self.object(Reason::ProtectedFile, "That is the workspace itself.");
        }
        let decision = self.session.file(self.act.access(), path, self.kind());
        if decision.is_allowed() && relative.is_some() {
            return decision;
        }
        if let Some(inner) = self.in_git_folder(relative) {
            return self.in_store(inner, decision);
        }
        let decision = match place {
            Some(place) if self.is_product(place) => Decision::default(),
            Some(_) => decision,
            None => self.write_outside(decision),
        };
        if decision.is_allowed() { decision } else { self.by_git(decision, relative, place) }
    }

    fn kind(&self) -> Kind {
        match (self.act.kind, self.act.operation) {
            (EntryKind::Folder, _) => Kind::Folder,
            (EntryKind::File | EntryKind::Symlink, Operation::Create) => Kind::Missing,
            (EntryKind::File | EntryKind::Symlink, _) => Kind::File,
        }
    }

    /// A finding that a person can approve.
    pub fn object(&self, reason: Reason, cause: &str) -> Decision {
        let path = self.session.inside(self.act.path).unwrap_or(self.act.path);
        Finding::ask(reason, cause).on(path).into()
    }

    fn in_credential_store(&self) -> Option<Decision> {
        let (store, place, inner) = self.permissions.places.store_of(self.act.path)?;
        let owner = self.permissions.owner(self.caller);
        if owner.is_some_and(|owner| store.opens_to(owner, self.act.operation, inner)) {
            return Some(Decision::default());
        }
        let readers = match store.owners {
            [] => "no confined program may use".to_owned(),
            owners => format!(
                "only the installed {} may use, and none may reconfigure",
                owners.join(", ")
            ),
        };
        let cause = format!("{} is a credential store, which {readers}.", Quoted(place));
        Some(self.object(Reason::OutsideWorkspace, &cause))
    }

    fn read_outside(&self) -> Decision {
        let is_disk = |file: fs::Metadata| file.file_type().is_block_device();
        if holds("/dev", self.act.path) && fs::metadata(self.real).is_ok_and(is_disk) {
            return self
                .object(Reason::OutsideWorkspace, "It is a disk, which holds hidden files too.");
        }
        Decision::default()
    }

    fn write_outside(&self, decision: Decision) -> Decision {
        let is_own_setting =
            self.act.operation == Operation::Write && self.caller.owns(self.act.path);
        let open = self.permissions.places.open();
        if is_own_setting || open.permit(self.act) {
            keep(decision, |finding| finding.reason == Reason::ProtectedFile)
        } else if decision.is_allowed() {
            let cause = "Outside the workspace, programs may change only the temporary folder, tools' caches and what --allow-write names, and may not replace those folders or a device.";
            self.object(Reason::OutsideWorkspace, cause)
        } else {
            decision
        }
    }

    fn is_product(&self, place: Inside<'_>) -> bool {
        let repository = &self.permissions.repository;
        if !self.session.may_be_product(self.act.path, self.kind()) {
            return false;
        }
        match repository.standing(place, self.act.kind) {
            None | Some(Standing::Tracked) => false,
            Some(Standing::Output | Standing::Binary) => true,
            Some(Standing::New) => {
                if self.act.operation == Operation::Create {
                    repository.note_created(place);
                }
                true
            }
            Some(Standing::Ignored | Standing::Untracked) => {
                self.session.names_as_product(self.act.path, self.kind())
            }
        }
    }
}
