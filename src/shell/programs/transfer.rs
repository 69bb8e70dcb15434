//! The operands of `cp`, `mv`, `ln` and the like.

use super::Run;
use super::model::{Role, Switch};
use crate::call::Access;
use crate::shell::value::{self, is_nearly_known};
use crate::shell::{Effect, Landing, Transfer, TransferKind};

impl Run<'_, '_> {
    fn is_remote(&self, path: &str) -> bool {
        self.has(Switch::Remote) && path.split('/').next().is_some_and(|first| first.contains(':'))
    }

    pub(super) fn transfer(&mut self, operands: &[&str]) {
        let kind = match () {
            () if self.arguments.is_dry() => return,
            () if self.has(Switch::Recursive)
                && self.has(Switch::FollowsLinks)
                && !self.has(Switch::Remote) =>
            {
                return self.unclear("copies whatever links lead to");
            }
            () if self.has(Switch::SoftLinks) => TransferKind::SymbolicLink,
            () if self.has(Switch::HardLinks) => TransferKind::HardLink,
            () if self.has(Switch::Moves) => TransferKind::Move,
            () if self.has(Switch::Recursive) => TransferKind::CopyTree,
            () => TransferKind::Copy,
        };
        let (sources, target, landing) = match (self.arguments.value(Role::Target), operands) {
            (Some(folder), _) => (operands, folder, Landing::Inside),
            (None, [_]) if self.name == "ln" => (operands, ".", Landing::Inside),
            (None, [sources @ .., last]) if self.has(Switch::NoTarget) => {
                (sources, *last, Landing::At)
            }
            (None, [sources @ .., last]) if sources.len() > 1 => (sources, *last, Landing::Inside),
            (None, [sources @ .., last]) if self.has(Switch::KeepsLink) => {
                (sources, *last, Landing::InsideIfRealFolder)
            }
            (None, [sources @ .., last]) => (sources, *last, Landing::InsideIfFolder),
            (None, []) => return,
        };
        let to = value::join(&self.folder, target);
        let landing =
            if landing == Landing::InsideIfFolder && self.world.has_made(&to, self.shell.upsets) {
                Landing::Inside
            } else {
                landing
            };
        if self.has(Switch::Prunes) && !self.is_remote(target) {
            self.file(Access::WriteTree, target);
        }
        for source in sources.iter().filter(|source| !source.is_empty()) {
            if self.is_remote(source) {
                self.touch(target, Effect::Fill);
                continue;
            }
            if matches!(kind, TransferKind::Copy | TransferKind::CopyTree) {
                self.argument(Role::Search, source);
            }
            if self.is_remote(target) {
                continue;
            }
            // rsync takes a trailing slash as cp takes `/.`, and always puts a folder inside.
            let source = if self.has(Switch::Syncs) && source.ends_with('/') {
                format!("{source}.")
            } else {
                (*source).to_owned()
            };
            let from = match kind {
                TransferKind::SymbolicLink if !self.has(Switch::Relative) => source,
                TransferKind::SymbolicLink => {
                    value::join(&self.shell.absolute(&self.folder), &source)
                }
                _ => value::join(&self.folder, &source),
            };
            let landing = if self.has(Switch::Syncs) && landing == Landing::InsideIfFolder {
                Landing::InsideIfEither
            } else {
                landing
            };
            match is_nearly_known(&from) {
                true => {
                    self.touch(target, |to| Effect::Transfer(Transfer { kind, from, to, landing }))
                }
                false => self.unclear("takes a file that is only known once the command runs"),
            }
        }
    }
}
