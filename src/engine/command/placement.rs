//! Where a copy, a move or a link lands, and what it carries there.

use std::path::Path;

use super::plan::{MAX_LINKS, Plan};
use crate::shell::value::base_name;
use crate::shell::{Landing, Transfer, TransferKind};
use crate::workspace::join;

const MAX_CARRIED_FILES: usize = 256;

/// A transfer, with the exact path where it lands.
pub(super) struct Placement {
    pub kind: TransferKind,
    pub from: String,
    pub to: String,
    /// The source is a folder that is not there yet.
    pub is_new_folder: bool,
    /// What the command has put in the source by then.
    pub new_files: Vec<String>,
    pub has_unknown_files: bool,
}

impl Plan<'_> {
    pub(super) fn destinations(
        &self,
        Transfer { kind, from, to, landing }: &Transfer,
    ) -> Vec<String> {
        let inside = join(
            to,
            Some(base_name(from)).filter(|name| !matches!(*name, "." | "..")).unwrap_or_default(),
        );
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

    pub(super) fn place(&mut self, transfer: &Transfer, to: String) {
        let kind = transfer.kind;
        let from = match kind {
            TransferKind::SymbolicLink => join(
                to.trim_end_matches('/')
                    .rsplit_once('/')
                    .map_or("", |(folder, _)| if folder.is_empty() { "/" } else { folder }),
                &transfer.from,
            ),
            _ => transfer.from.clone(),
        };
        let source = self
            .locate(&from, from.ends_with('/'))
            .map(|place| place.real)
            .filter(|_| kind != TransferKind::Copy);
        let mut placement = Placement {
            kind,
            from,
            to,
            is_new_folder: false,
            new_files: Vec::new(),
            has_unknown_files: false,
        };
        if let Some(source) = &source {
            placement.is_new_folder = self.may_be_folder(source)
                && !Path::new(source).exists()
                && self.changes.get(source).is_none_or(|change| !change.is_written);
            placement.has_unknown_files = self.is_in_filled(source)
                || self.origins(source).iter().any(|origin| self.may_be_folder(origin));
            for (count, (name, change)) in
                self.changes_under(source).enumerate().take(MAX_CARRIED_FILES + 1)
            {
                placement.new_files.extend(change.is_written.then(|| name.to_owned()));
                placement.has_unknown_files |= change.is_filled
                    || count == MAX_CARRIED_FILES
                    || change.origins.iter().any(|origin| self.may_be_folder(origin));
            }
        }
        if kind == TransferKind::Move {
            self.change(&placement.from, false, |change| change.is_removed = true);
        }
        let is_folder = source.as_ref().is_some_and(|source| self.may_be_folder(source));
        self.fills |= placement.has_unknown_files;
        self.makes_links |= source.is_some();
        self.change(&placement.to, kind == TransferKind::Copy, |change| {
            (change.is_written, change.is_folder) =
                (change.is_written || !is_folder, change.is_folder || is_folder);
            change.is_filled |= placement.has_unknown_files;
            match kind {
                TransferKind::SymbolicLink if !change.links.contains(&transfer.from) => {
                    change.links.push(transfer.from.clone())
                }
                TransferKind::SymbolicLink => {}
                _ => {
                    change.origins.extend(source.filter(|source| !change.origins.contains(source)))
                }
            }
            change.is_filled |= change.origins.len() > MAX_LINKS;
            change.origins.truncate(MAX_LINKS);
            change.links.truncate(2);
        });
        self.placements.push(placement);
    }
}
