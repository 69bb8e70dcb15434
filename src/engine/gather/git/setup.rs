//! What the kernel would refuse a confined git. It is asked for beforehand, since only a finding
//! that a person has seen can be approved.

use super::Step;
use crate::decision::Reason;
use crate::engine::gather::Gather;
use crate::path::{Absolute, Kind, Place};
use crate::policy::GitFact;
use crate::shell::git::Setup;
use crate::workspace::{LastLink, Resolved};

impl Gather<'_> {
    pub(super) fn set_up(&mut self, step: &mut Step<'_>, setup: &Setup) {
        // The approval of a new repository covers all that is done in it.
        if step.sequence.made.iter().any(|folder| step.folder.is_within(folder)) {
            return;
        }
        let submodules = match setup {
            Setup::Settings => return self.steers_store(step, "config"),
            Setup::Repository(path) => return self.makes_repository(step, &step.path(path)),
            Setup::NewSubmodule(path) => vec![step.path(path)],
            Setup::Submodules(paths) => {
                let found = self.ask(step, Reason::ProtectedFile, |git, _| git.submodules(paths));
                let files = found.iter().flatten().map(|path| step.file(path).real);
                let absent = files.filter(|folder| !folder.child(".git").as_path().exists());
                absent.map(|folder| folder.to_string()).collect()
            }
        };
        if !submodules.is_empty() {
            self.steers_store(step, "config");
            self.steers_store(step, "modules");
        }
        submodules.iter().for_each(|path| self.makes_repository(step, path));
    }

    fn steers_store(&mut self, step: &Step<'_>, name: &str) {
        let Some(checkout) = &step.checkout else { return };
        let root = Absolute::new(checkout.root.to_string_lossy());
        if self.is_own_repository(step) || self.is_kept_folder(&root) {
            self.steers(step, &Absolute::new(checkout.common_dir.join(name).to_string_lossy()));
        }
    }

    fn makes_repository(&mut self, step: &mut Step<'_>, path: &str) {
        let Some(found) = step.command.disk.locate(path, LastLink::Follow) else { return };
        let store = found.real.child(".git");
        if store.as_path().exists() {
            return;
        }
        if self.is_kept_folder(&found.real) {
            // A clone brings protected files of its own, so a new folder is asked for as a whole.
            let is_new = self.site.resolver.disk.names(&found.real).is_ok_and(|it| it.is_empty());
            self.steers(step, if is_new { &found.real } else { &store });
        }
        step.sequence.made.push(found.real);
    }

    /// Git is free among build products.
    fn is_kept_folder(&mut self, folder: &Absolute) -> bool {
        matches!(self.layout.place(folder), Place::Inside(_))
            && !self.is_output(&Resolved::plain(folder.clone(), Kind::Folder))
    }

    fn steers(&mut self, step: &Step<'_>, path: &Absolute) {
        let name = self.layout.place(path).name();
        self.tell_git(step.name, GitFact::Steers(name));
    }
}
