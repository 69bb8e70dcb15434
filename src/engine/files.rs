//! Judges a path under every name that it goes by.

use super::judge::Judge;
use crate::call::Access;
use crate::config::Group;
use crate::decision::{Check, Finding, Reason, stricter, strictest};
use crate::policy::FileUse;
use crate::text::Quoted;
use crate::workspace::{Kind, Reading};

impl Judge<'_> {
    /// `base` is where a relative `path` starts: absolute, or relative to the root.
    #[inline]
    pub(super) fn file(&self, access: Access, base: &str, path: &str) -> Check {
        if self.by_command && is_open_device(access, path) {
            return Ok(());
        }
        // The home folder cannot be read or written as a file, so here `~` has only one meaning.
        let path = if path == "~" && matches!(access, Access::Read | Access::Write) {
            "./~"
        } else {
            path
        };
        let readings =
            self.root.resolve(base, path, access.follows_link()).map_err(Finding::invalid_call)?;
        strictest(readings.iter().map(|reading| {
            let is_folder = match access {
                Access::Write => false,
                Access::List | Access::MakeFolder => reading.kind != Kind::File,
                _ => reading.kind == Kind::Folder,
            };
            let itself = self.reading(access, reading, is_folder);
            if is_folder && access.is_recursive() {
                self.with_contents(itself, access, reading)
            } else {
                itself
            }
        }))
    }

    #[inline]
    pub(super) fn reading(&self, access: Access, reading: &Reading<'_>, is_folder: bool) -> Check {
        let mut decision = self.name(FileUse { is_folder, ..FileUse::new(access, &reading.real) });
        // A link to a file must pass as a file. A link to a folder is only a way to spell it.
        let link = reading.link.iter().map(|link| (link, is_folder));
        for (path, is_spelling) in
            link.chain(reading.spellings.iter().map(|spelling| (spelling, true)))
        {
            decision = stricter(
                decision,
                self.name(FileUse { is_folder, is_spelling, ..FileUse::new(access, path) }),
            );
        }
        decision
    }

    /// Judges one name, which is absolute if it is outside the workspace.
    #[inline]
    pub(super) fn name(&self, file: FileUse<'_>) -> Check {
        let by_mode = if self.is_plan(file.path) {
            self.each(|rights| rights.require(file.access.group()))
        } else if !file.path.starts_with('/') {
            self.each(|rights| self.policy.file(rights, self.in_checkout(file), self.call.tool))
        } else if file.is_spelling {
            Ok(())
        } else {
            self.outside(file.access, file.path)
        };
        match file.access {
            Access::Read | Access::List => by_mode,

            _ => stricter(by_mode, self.steers(file)),
        }
    }

    #[inline]
    fn steers(&self, file: FileUse<'_>) -> Check {
        let is_tree = file.access.is_recursive();
        if self.steering.guards(file.path, is_tree) {
            let path = Quoted(file.path);
            let message = format!(
                "{path} is or holds one of the gate's own files, such as its ceiling or audit log. No mode may change those."
            );
            Err(Finding::deny(Reason::ProtectedFile, message))
        } else if self.steering.protects(file.path, is_tree) {
            Err(Finding::protected(file.path))
        } else {
            Ok(())
        }
    }
}

/// Writing to another descriptor would reopen a file that the command only opened for reading.
fn is_open_device(access: Access, path: &str) -> bool {
    let Some(device) = path.strip_prefix("/dev/") else { return false };
    let is_descriptor =
        || device.strip_prefix("fd/").is_some_and(|number| number.parse::<u32>().is_ok());
    match device {
        _ if !access.follows_link() => false,
        "null" | "zero" | "full" | "tty" | "random" | "urandom" | "stdout" | "stderr" | "fd/1"
        | "fd/2" => true,
        _ => access.group() == Group::Read && (device == "stdin" || is_descriptor()),
    }
}
