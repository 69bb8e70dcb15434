//! A path, under every name that it goes by.

use super::Gather;
use crate::call::Access;
use crate::config::Group;
use crate::decision::Verdict;
use crate::path::{Absolute, Kind, Place};
use crate::policy::{Actor, Fact, FileUse, Purpose, Standing};
use crate::repository::{self, EntryType, Products};
use crate::workspace::{LastLink, Meanings, Resolved};

impl Gather<'_> {
    /// `base` is where a relative `path` starts: absolute, or from the root.
    pub(super) fn meanings(&mut self, base: &str, path: &str, last: LastLink) -> Meanings {
        if !self.budget.allows_step() {
            return Meanings::new();
        }
        self.or_refuse(self.site.resolver.meanings(base, path, last)).unwrap_or_default()
    }

    /// Findings on a tool's read or write are remembered, so for those nothing here may look at
    /// the disk but through the resolver.
    pub(super) fn file(&mut self, access: Access, purpose: Purpose, base: &str, path: &str) {
        // The home folder cannot be read or written as a file, so here `~` has only one meaning.
        let is_file_access = matches!(access, Access::Read | Access::Write);
        let path = if path == "~" && is_file_access { "./~" } else { path };
        for file in &self.meanings(base, path, access.into()) {
            self.resolved(access, purpose, file);
        }
    }

    /// Tells what is done to one file, or to a folder with all in it if the access goes that far.
    pub(super) fn resolved(&mut self, access: Access, purpose: Purpose, file: &Resolved) {
        self.entry(access, purpose, file);
        if file.kind == Kind::Folder && access.is_recursive() {
            self.contents(access, file);
        }
    }

    /// Tells what is done to one entry, and says whether the judge let it pass.
    pub(super) fn entry(&mut self, access: Access, purpose: Purpose, file: &Resolved) -> bool {
        self.entry_in(Standing::Kept, access, purpose, file)
    }

    /// As [`Self::entry`], in a folder whose standing is known. All in a tool's output is output too.
    pub(super) fn entry_in(
        &mut self,
        folder: Standing,
        access: Access,
        purpose: Purpose,
        file: &Resolved,
    ) -> bool {
        let mut is_permitted = true;
        for (name, is_alias) in names(access, file) {
            let mut fact = self.file_use(access, purpose, file, name, is_alias);
            if folder == Standing::Output && !is_alias {
                fact.standing = folder;
            }
            if !self.judge.permits(fact) {
                fact.standing = self.standing(fact, name);
                is_permitted &= self.judge.permits(fact);
                self.tell(Fact::File(fact));
            }
        }
        is_permitted
    }

    /// Whether the judge would let that pass, build products aside.
    pub(super) fn permits(&self, access: Access, purpose: Purpose, file: &Resolved) -> bool {
        names(access, file).all(|(name, is_alias)| {
            self.judge.permits(self.file_use(access, purpose, file, name, is_alias))
        })
    }

    /// Whether the entry is denied by its real name, so that nothing in it can change the verdict.
    pub(super) fn is_denied(&self, access: Access, file: &Resolved) -> bool {
        let fact = self.file_use(access, Purpose::Aside, file, &file.real, false);
        self.judge.decide(Fact::File(fact)).verdict() == Verdict::Deny
    }

    fn file_use<'p>(
        &self,
        access: Access,
        purpose: Purpose,
        file: &Resolved,
        name: &'p Absolute,
        is_alias: bool,
    ) -> FileUse<'p> {
        let is_folder = is_folder(access, file);
        FileUse { is_folder, is_alias, purpose, ..self.site.file_use(&self.layout, access, name) }
    }

    /// Whether a command may do this to the entry because it is a build product.
    pub(super) fn is_product(&mut self, access: Access, file: &Resolved) -> bool {
        let mut fact = self.file_use(access, Purpose::WithFolder, file, &file.real, false);
        fact.standing = self.standing(fact, &file.real);
        self.judge.is_product(fact)
    }

    /// Whether a folder is a build product with all that it holds or will hold.
    pub(super) fn is_output(&mut self, folder: &Resolved) -> bool {
        let mut fact =
            self.file_use(Access::Remove, Purpose::WithFolder, folder, &folder.real, false);
        fact.standing = self.standing(fact, &folder.real);
        fact.standing != Standing::Disposable && self.judge.is_product(fact)
    }

    pub(super) fn standing_of_folder(&mut self, access: Access, folder: &Resolved) -> Standing {
        let fact = self.file_use(access, Purpose::WithFolder, folder, &folder.real, false);
        self.standing(fact, &folder.real)
    }

    /// Asks the repository, which is slow, so only where the answer could matter. If it cannot be
    /// read, the file is no build product.
    fn standing(&mut self, file: FileUse<'_>, name: &Absolute) -> Standing {
        let Place::Inside(inside) = file.place else { return Standing::Kept };
        let could_matter = self.judge.actor == Actor::Command
            && file.access.group() == Group::Edit
            && self.judge.may_be_product(file);
        let checkout = self.layout.checkouts.holding(name);
        let Some(checkout) = checkout.filter(|_| could_matter && self.budget.allows_slow_work())
        else {
            return Standing::Kept;
        };
        if self.products.iter().all(|(root, _)| *root != checkout.folder) {
            let products = Products::new(
                checkout.folder.as_path(),
                self.site.engine.options().home.as_deref(),
            );
            self.products.push((checkout.folder.clone(), products.ok()));
        }
        let products = self.products.iter().find(|(root, _)| *root == checkout.folder);
        // `rm -rf build` is the same command whether or not there is a build yet.
        let is_absent = file.access == Access::Remove && name.as_path().symlink_metadata().is_err();
        let entry_type =
            if file.is_folder || is_absent { EntryType::Folder } else { EntryType::File };
        match products.and_then(|(_, products)| {
            products.as_ref()?.standing(inside.path.as_ref(), entry_type).ok()
        }) {
            Some(repository::Standing::Output) => Standing::Output,
            Some(repository::Standing::New | repository::Standing::Binary) => Standing::Disposable,
            Some(repository::Standing::Ignored | repository::Standing::Untracked) => {
                Standing::Untracked
            }
            Some(repository::Standing::Tracked) | None => Standing::Kept,
        }
    }
}

fn is_folder(access: Access, file: &Resolved) -> bool {
    match access {
        Access::Write => false,
        Access::List | Access::MakeFolder => file.kind != Kind::File,
        Access::Read | Access::Remove | Access::MoveAway | Access::WriteTree => {
            file.kind == Kind::Folder
        }
    }
}

/// Each name of a file, and whether it is only an alias. A link to a file must pass as a file too.
fn names(access: Access, file: &Resolved) -> impl Iterator<Item = (&Absolute, bool)> {
    let link = file.link.iter().map(move |link| (link, is_folder(access, file)));
    [(&file.real, false)]
        .into_iter()
        .chain(link)
        .chain(file.aliases.iter().map(|alias| (alias, true)))
}
