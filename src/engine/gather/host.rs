//! Follows a command, and answers the shell's questions about the disk.

use std::{path::Path, sync::Arc};

use crate::engine::{
    budget::Budget,
    site::{Layout, Site},
};
use crate::path::{Absolute, join};
use crate::shell::{Effect, Fault, Host, Landmark, Script, glob};
use crate::text::Quoted;
use crate::workspace::{LastLink, Planned};

/// How many names all the globs of one command may be tried on.
const MAX_GLOBBED: usize = 200_000;
/// Up to this size, a command or a folder's listing is dealt with in well under a millisecond.
const QUICK_COMMAND_BYTES: usize = 4 << 10;
const QUICK_GLOBBED: usize = 1_000;

/// What a command was seen to do.
pub(super) struct Followed<'a> {
    pub effects: Arc<[Effect]>,
    /// Why it could not be followed to its end, if it could not.
    pub fault: Option<Fault>,
    /// A question about the disk that could not be answered.
    pub failure: Option<String>,
    pub planned: Planned<'a>,
}

struct CommandHost<'a, 'l> {
    site: Site<'a>,
    layout: &'l Layout,
    budget: &'l Budget<'a>,
    planned: Planned<'a>,
    effects: Vec<Effect>,
    failure: Option<String>,
    /// Whether the effects rest on any answer from here.
    was_asked: bool,
    globbed: usize,
}

/// `base` is the folder where the command starts: absolute, or from the root.
pub(super) fn follow<'a>(
    site: Site<'a>,
    layout: &Layout,
    budget: &Budget<'a>,
    command: &str,
    base: &str,
) -> Followed<'a> {
    let planned = Planned::new(site.resolver, base);
    if let Some(effects) = site.engine.commands.get(command) {
        return Followed { effects, fault: None, failure: None, planned };
    }
    let mut host = CommandHost {
        site,
        layout,
        budget,
        planned,
        effects: Vec::new(),
        failure: None,
        was_asked: false,
        globbed: 0,
    };
    let mut fault = None;
    if command.len() <= QUICK_COMMAND_BYTES || budget.allows_slow_work() {
        match Script::parse(command).and_then(|script| script.follow(&mut host)) {
            Ok(cost) if !host.was_asked => {
                site.engine.commands.insert(command, &host.effects, cost)
            }
            Ok(_) => {}
            Err(cause) => fault = Some(cause),
        }
    }
    Followed { effects: host.effects.into(), fault, failure: host.failure, planned: host.planned }
}

impl<'a> CommandHost<'a, '_> {
    /// The disk as it will be after the effects so far. `None` once the call has been given up.
    fn disk(&mut self) -> Option<&Planned<'a>> {
        self.was_asked = true;
        self.planned.apply(&self.effects, || self.budget.allows_step());
        self.budget.allows_step().then_some(&self.planned)
    }

    /// The names in `folder` that match one part of a pattern.
    fn matching(&mut self, folder: &str, pattern: &str) -> Option<Vec<String>> {
        let names = self.disk()?.names(folder).unwrap_or_else(|cause| {
            let folder = Quoted(if folder.is_empty() { "." } else { folder });
            self.failure =
                Some(format!("the folder {folder} cannot be listed for a glob: {cause}"));
            None
        });
        let mut names = names?;
        self.globbed += names.len();
        if self.globbed > MAX_GLOBBED {
            self.failure =
                Some(format!("its globs are tried on more than the limit of {MAX_GLOBBED} names"));
        }
        if self.failure.is_some()
            || (self.globbed > QUICK_GLOBBED && !self.budget.allows_slow_work())
        {
            return None;
        }
        let shows_dot_files = pattern.starts_with('.') || pattern.starts_with("\\.");
        names.retain(|name| {
            (shows_dot_files || !name.starts_with('.')) && glob::matches(pattern, name)
        });
        Some(names)
    }
}

impl Host for CommandHost<'_, '_> {
    fn effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    fn landmark(&mut self, landmark: Landmark) -> Option<String> {
        self.was_asked = true;
        match landmark {
            Landmark::Start => Some(Absolute::new(self.planned.absolute("")).to_string()),
            Landmark::Tmpdir => {
                std::env::var("TMPDIR").ok().filter(|folder| folder.starts_with('/'))
            }
            Landmark::Home => self.site.resolver.root.home().map(str::to_owned),
            Landmark::Temporary => {
                Some(self.site.engine.options().temporary_folders.first()?.to_str()?.to_owned())
            }
        }
    }

    fn enter(&mut self, folder: &str) -> (Vec<String>, bool) {
        let Some(disk) = self.disk() else { return (vec![folder.to_owned()], false) };
        let spelled = disk.absolute(folder);
        let collapsed = Absolute::new(&spelled);
        let mut folders = vec![collapsed.to_string()];
        let real =
            |path: &str| disk.locate(path, LastLink::Follow).map(|found| found.real.to_string());
        // `..` undoes a link's name or leaves its target, depending on how the shell got there.
        if spelled.contains("/..") && real(&spelled) != real(&collapsed) {
            folders.extend(real(&spelled));
        }
        let is_sure = disk.is_lasting_folder(&spelled)
            && folders.iter().all(|folder| *folder == spelled || disk.is_lasting_folder(folder));
        (folders, is_sure)
    }

    fn is_temporary(&mut self, path: &str) -> bool {
        let found = self.disk().and_then(|disk| disk.locate(path, LastLink::Follow));
        found.is_some_and(|found| self.site.is_temporary(self.layout, &found.real))
    }

    fn exists(&mut self, path: &str) -> bool {
        self.disk().is_some_and(|disk| disk.exists(path))
    }

    fn can_make(&mut self, folder: &str) -> bool {
        let Some(disk) = self.disk() else { return false };
        let folder = disk.absolute(folder);
        let is_there = |path: &&str| {
            let found = Path::new(path).symlink_metadata();
            disk.is_file(path)
                || found.is_ok_and(|found| !found.is_dir() || !disk.may_be_gone(path))
        };
        let nearest = Path::new(&folder).ancestors().filter_map(Path::to_str).find(is_there);
        let is_writable =
            |path: &str| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok();
        folder.split('/').all(|name| name.len() < 256)
            && nearest
                .is_some_and(|nearest| disk.is_lasting_folder(nearest) && is_writable(nearest))
    }

    fn repository(&mut self, folder: &str) -> Option<String> {
        let real = self.disk()?.locate(folder, LastLink::Follow)?.real;
        real.ancestors().find(|folder| Path::new(folder).join(".git").exists()).map(str::to_owned)
    }

    fn glob(&mut self, folder: &str, pattern: &str) -> Option<Vec<String>> {
        let mut paths = vec![String::new()];
        let mut are_listed = false;
        for (index, part) in pattern.split('/').enumerate() {
            if index > 0 {
                paths.iter_mut().for_each(|path| path.push('/'));
            }
            are_listed = glob::is_pattern(part);
            if !are_listed {
                paths.iter_mut().for_each(|path| path.push_str(&glob::unescape(part)));
                continue;
            }
            let mut matches = Vec::new();
            for path in paths {
                let names = self.matching(&join(folder, &path), part)?;
                matches.extend(names.into_iter().map(|name| [&*path, &name].concat()));
            }
            paths = matches;
        }
        let disk = self.disk()?;
        paths.retain(|path| are_listed || disk.exists(&join(folder, path)));
        paths.sort_unstable();
        // With every match gone by then, the pattern stands for itself.
        if !paths.is_empty() && paths.iter().all(|path| disk.may_be_gone(&join(folder, path))) {
            paths.push(glob::unescape(pattern));
        }
        Some(paths)
    }
}
