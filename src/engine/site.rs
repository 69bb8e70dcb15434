//! Says where a real path is: in which checkout, or in which folder that is open or protected.

use std::{
    env,
    sync::{Arc, OnceLock},
};

use super::Engine;
use crate::call::{Access, Runtime};
use crate::config::Group;
use crate::path::{Absolute, Place, join, under};
use crate::policy::{Area, FileUse, LIBRARY_FOLDERS, Policy, holds_packages};
use crate::workspace::{Checkouts, LastLink, ProtectedPaths, Resolver, Workspace};

/// The workspace of one call.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub engine: &'a Engine,
    pub workspace: &'a Workspace,
    pub policy: &'a Policy,
    pub resolver: Resolver<'a>,
    /// If they have been listed for this call already.
    pub checkouts: Option<&'a Arc<Checkouts>>,
    pub protected: &'a ProtectedPaths,
    pub runtime: Option<&'a Runtime>,
}

/// What is found out once for a call, and never kept longer, since any link in it may be changed.
pub(super) struct Layout {
    pub checkouts: Arc<Checkouts>,
    /// The linked worktree that the agent works in, if any.
    worktree: Option<Absolute>,
    open_folders: OnceLock<Vec<(Absolute, Area)>>,
}

impl Layout {
    pub fn new(site: Site<'_>, checkouts: Arc<Checkouts>, cwd: &str) -> Self {
        let root = site.resolver.root;
        let linked = |path: &str| {
            checkouts
                .holding(path)
                .filter(|checkout| checkout.is_linked)
                .map(|checkout| checkout.folder.clone())
        };
        let mut worktree = None;
        if checkouts.are_several() {
            let of_cwd =
                || linked(&site.resolver.follow(&root.absolute(cwd), LastLink::Follow).ok()?.real);
            worktree = linked(root.as_str()).or_else(of_cwd);
        }
        Self { checkouts, worktree, open_folders: OnceLock::new() }
    }

    pub fn place<'p>(&self, path: &'p Absolute) -> Place<'p> {
        self.checkouts.place(path, self.worktree.as_ref())
    }
}

impl Site<'_> {
    /// All that the judge needs to know of where `path` is.
    pub fn file_use<'p>(&self, layout: &Layout, access: Access, path: &'p Absolute) -> FileUse<'p> {
        let mut file = FileUse::new(access, layout.place(path));
        file.area = self.area(layout, file.place);
        if access.is_recursive() {
            file.protection = self.protected.of_tree(path);
        } else if access.group() == Group::Edit {
            file.protection = self.protected.of_entry(path);
        }
        file
    }

    pub fn is_temporary(&self, layout: &Layout, path: &Absolute) -> bool {
        matches!(layout.place(path), Place::Outside(_))
            && self.open_area(layout, path) == Some(Area::Temporary)
    }

    fn area(&self, layout: &Layout, place: Place<'_>) -> Area {
        let mut own = self
            .runtime
            .iter()
            .flat_map(|runtime| runtime.plan_folders.iter().chain(&runtime.note_folders));
        let path = match place {
            Place::Inside(inside) => {
                // A link in the workspace is a stranger's, so these are taken as they are written.
                let is_own = own.any(|folder| {
                    !folder.starts_with(['/', '~', '$']) && fits(folder, inside.path)
                });
                return if is_own { Area::AgentsOwn } else { Area::Ordinary };
            }
            Place::Outside(path) => path,
        };
        if let Some(area @ (Area::Temporary | Area::Writable)) = self.open_area(layout, path) {
            return area;
        }
        if own.any(|folder| self.is_in(folder, path)) {
            return Area::AgentsOwn;
        }
        let left_to_read =
            self.runtime.iter().flat_map(|runtime| &runtime.read_folders).map(String::as_str);
        let is_readable = self.open_area(layout, path).is_some()
            || path.split('/').any(holds_packages)
            || left_to_read.chain(LIBRARY_FOLDERS).any(|folder| self.is_in(folder, path));
        if is_readable { Area::Readable } else { Area::Ordinary }
    }

    /// The area of the first folder in the options that holds `path`.
    fn open_area(&self, layout: &Layout, path: &Absolute) -> Option<Area> {
        // A temporary folder inside another workspace is that workspace's own.
        let is_served =
            || self.engine.served().any(|served| path.is_within(served.root().as_str()));
        let folders = layout.open_folders.get_or_init(|| self.open_folders());
        let mut areas =
            folders.iter().filter(|(folder, _)| path.is_within(folder)).map(|(_, area)| *area);
        areas.find(|area| *area != Area::Temporary || !is_served())
    }

    fn open_folders(&self) -> Vec<(Absolute, Area)> {
        let options = self.engine.options();
        let real =
            |folder: &std::path::Path| self.real(std::path::absolute(folder).ok()?.to_str()?);
        let home = options.home.as_deref().and_then(real);
        let holds_own_files = |folder: &Absolute| {
            let served = self.engine.served().map(|served| served.root().folder());
            served.chain(&home).any(|own| own.is_within(folder))
        };
        let mut folders = Vec::new();
        for (named, area) in [
            (&options.temporary_folders, Area::Temporary),
            (&options.allow_write, Area::Writable),
            (&options.allow_read, Area::Readable),
        ] {
            let found = named.iter().filter_map(|folder| real(folder));
            let found = found.filter(|folder| area != Area::Temporary || !holds_own_files(folder));
            folders.extend(found.map(|folder| (folder, area)));
        }
        folders
    }

    /// `folder` starts with `/`, `~` or a `$VARIABLE`, and a part of it may be `*`. A user's settings
    /// folder is often a link, so links are followed, but not the last: an agent could have made it.
    fn is_in(&self, folder: &str, path: &Absolute) -> bool {
        let folder = folder.trim_end_matches('/');
        let (first, rest) = folder.split_once('/').unwrap_or((folder, ""));
        let (above, last) = rest.rsplit_once('/').unwrap_or(("", rest));
        // Spares nearly every path the look-up below.
        if last != "*" && !path.contains(last) {
            return false;
        }
        let start = match (first, first.strip_prefix('$')) {
            ("", _) => Some("/".to_owned()),
            ("~", _) => self.resolver.root.home().map(str::to_owned),
            (_, Some(variable)) => env::var(variable).ok().filter(|value| value.starts_with('/')),
            (_, None) => None,
        };
        let fixed = above.split('*').next().unwrap_or(above).trim_end_matches('/');
        let pattern = rest.strip_prefix(fixed).unwrap_or(rest);
        let real = start.and_then(|start| self.real(&join(&start, fixed)));
        real.is_some_and(|real| under(&real, path).is_some_and(|below| fits(pattern, below)))
    }

    fn real(&self, folder: &str) -> Option<Absolute> {
        Some(self.resolver.follow(folder, LastLink::Follow).ok()?.real)
    }
}

/// Whether `path` starts with the parts of `pattern`, in which `*` is any name.
fn fits(pattern: &str, path: &str) -> bool {
    let mut names = path.split('/').filter(|name| !name.is_empty());
    let mut wanted = pattern.split('/').filter(|name| !name.is_empty());
    wanted.all(|wanted| names.next().is_some_and(|name| wanted == "*" || wanted == name))
}
