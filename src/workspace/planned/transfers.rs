//! Where a copy, a move or a link lands, and what it carries there.

use std::path::Path;

use super::Planned;
use crate::path::{Absolute, join, last_name};
use crate::shell::{Landing, Transfer, TransferKind};
use crate::workspace::{LastLink, resolve::MAX_LINKS};

const MAX_CARRIED_FILES: usize = 256;

/// A transfer, with the exact path where it lands.
pub(crate) struct Arrival {
    pub kind: TransferKind,
    pub from: String,
    pub to: String,
    pub carried: Carried,
}

/// What the command itself has put in a transfer's source by then.
#[derive(Default)]
pub(crate) struct Carried {
    /// The source is a folder that is not there yet.
    pub is_new_folder: bool,
    pub new_files: Vec<String>,
    pub has_unknown_files: bool,
}

impl Planned<'_> {
    pub(super) fn transfer(&mut self, transfer: &Transfer) {
        for to in self.landings(transfer) {
            self.land(transfer, to);
        }
    }

    fn landings(&self, Transfer { kind, from, to, landing }: &Transfer) -> Vec<String> {
        let inside = match last_name(from.trim_end_matches('/')) {
            "." | ".." => to.clone(),
            name => join(to, name),
        };
        let brings_folder = *kind != TransferKind::Copy && self.may_be_folder(from);
        let is_link = || Path::new(&self.absolute(to)).is_symlink();
        match landing {
            Landing::At => vec![to.clone()],
            Landing::Inside => vec![inside],
            Landing::InsideIfRealFolder if is_link() => vec![to.clone()],
            Landing::InsideIfEither if brings_folder => vec![inside],
            _ if self.is_lasting_folder(to) || (to.ends_with('/') && !brings_folder) => {
                vec![inside]
            }
            _ if self.may_be_folder(to) => vec![inside, to.clone()],
            _ => vec![to.clone()],
        }
    }

    fn land(&mut self, transfer: &Transfer, to: String) {
        let kind = transfer.kind;
        let from = if kind == TransferKind::SymbolicLink {
            let folder = Path::new(&to).parent().and_then(Path::to_str);
            join(folder.unwrap_or_default(), &transfer.from)
        } else {
            transfer.from.clone()
        };
        // A plain copy carries only bytes, so where they came from does not matter later.
        let last = if from.ends_with('/') { LastLink::Follow } else { LastLink::Keep };
        let source = self.locate(&from, last).filter(|_| kind != TransferKind::Copy);
        let source = source.map(|found| found.real);
        let carried = source.as_ref().map(|source| self.carried(source)).unwrap_or_default();
        if kind == TransferKind::Move {
            self.change(&from, LastLink::Keep, |change| change.is_removed = true);
        }
        let is_folder = source.as_ref().is_some_and(|source| self.may_be_folder(source));
        self.fills_folders |= carried.has_unknown_files;
        self.makes_links |= source.is_some();
        let last = if kind == TransferKind::Copy { LastLink::Follow } else { LastLink::Keep };
        self.change(&to, last, |change| {
            change.is_written |= !is_folder;
            change.is_folder |= is_folder;
            if kind != TransferKind::SymbolicLink {
                change.origins.extend(source.filter(|source| !change.origins.contains(source)));
            } else if !change.links.contains(&transfer.from) {
                change.links.push(transfer.from.clone());
            }
            change.is_filled |= carried.has_unknown_files || change.origins.len() > MAX_LINKS;
            change.origins.truncate(MAX_LINKS);
            // Two already make the path impossible to follow.
            change.links.truncate(2);
        });
        self.arrivals.push(Arrival { kind, from, to, carried });
    }

    fn carried(&self, source: &Absolute) -> Carried {
        let any_folder = |origins: &[Absolute]| origins.iter().any(|path| self.may_be_folder(path));
        let mut carried = Carried {
            is_new_folder: self.may_be_folder(source)
                && !source.as_path().exists()
                && self.changes.get(source).is_none_or(|change| !change.is_written),
            new_files: Vec::new(),
            has_unknown_files: self.is_in_filled(source) || any_folder(&self.origins(source)),
        };
        let mut changes = self.changes_under(source);
        for (name, change) in changes.by_ref().take(MAX_CARRIED_FILES) {
            if change.is_written {
                carried.new_files.push(name.to_owned());
            }
            carried.has_unknown_files |= change.is_filled || any_folder(&change.origins);
        }
        carried.has_unknown_files |= changes.next().is_some();
        carried
    }
}
