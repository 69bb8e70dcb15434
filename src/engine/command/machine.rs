//! Answers a command's questions about the disk.

use std::path::Path;

use super::plan::Plan;
use crate::engine::judge::Judge;
use crate::shell::{Effect, Host, Landmark, glob};
use crate::workspace::{blocking, collapse, join, under};

/// How many names all the globs of one command may be tried on.
const MAX_GLOBBED: usize = 200_000;

pub(super) struct Machine<'a> {
    judge: &'a Judge<'a>,
    base: &'a str,
    pub plan: Plan<'a>,
    pub effects: Vec<Effect>,
    /// Whether the effects rest on any answer from here.
    pub was_asked: bool,
    globbed: usize,
}

impl<'a> Machine<'a> {
    pub fn new(judge: &'a Judge<'a>, base: &'a str) -> Self {
        Self {
            judge,
            base,
            plan: Plan::new(judge.root, base),
            effects: Vec::new(),
            was_asked: false,
            globbed: 0,
        }
    }

    pub fn starts_outside(&self) -> bool {
        !self.base.is_empty()
            && under(self.judge.root.as_str(), &collapse(&self.plan.absolute(""))).is_none()
    }

    /// The disk as it will be after the effects so far.
    fn asked(&mut self) -> &Plan<'a> {
        self.was_asked = true;
        self.plan.absorb(&self.effects);
        &self.plan
    }

    /// The names in `folder` that match one component of a pattern.
    fn matching(&mut self, folder: &str, pattern: &str) -> Option<Vec<String>> {
        let mut names = self.plan.names(folder)?;
        self.globbed += names.len();
        let shows_dot_files = pattern.starts_with('.') || pattern.starts_with("\\.");
        names.retain(|name| {
            (shows_dot_files || !name.starts_with('.')) && glob::matches(pattern, name)
        });
        (self.globbed <= MAX_GLOBBED).then_some(names)
    }
}

impl Host for Machine<'_> {
    fn effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    fn landmark(&mut self, landmark: Landmark) -> Option<String> {
        self.was_asked = true;
        match landmark {
            Landmark::Start => Some(collapse(&self.plan.absolute(""))),
            Landmark::Tmpdir => {
                std::env::var("TMPDIR").ok().filter(|folder| folder.starts_with('/'))
            }
            Landmark::Home => self.judge.root.home().map(str::to_owned),
            Landmark::Temporary => Some(
                self.judge
                    .engine
                    .workspaces
                    .options()
                    .temporary_folders
                    .first()?
                    .to_str()?
                    .to_owned(),
            ),
        }
    }

    fn enter(&mut self, folder: &str) -> (Vec<String>, bool) {
        let plan = self.asked();
        let spelled = plan.absolute(folder);
        let mut folders = vec![collapse(&spelled)];
        let real = |path: &str| plan.locate(path, true).map(|place| place.real);
        // `..` undoes a link's name or leaves its target, depending on how the shell got there.
        if spelled.contains("/..") && real(&spelled) != real(&collapse(&spelled)) {
            folders.extend(real(&spelled));
        }
        let is_sure = plan.is_lasting_folder(&spelled)
            && folders.iter().all(|folder| *folder == spelled || plan.is_lasting_folder(folder));
        (folders, is_sure)
    }

    fn is_temporary(&mut self, path: &str) -> bool {
        let real = self.asked().locate(path, true).map(|place| place.real);
        real.is_some_and(|real| {
            self.judge.root.name(&real).starts_with('/') && self.judge.is_temporary(&real)
        })
    }

    fn exists(&mut self, path: &str) -> bool {
        self.asked().exists(path)
    }

    fn can_make(&mut self, folder: &str) -> bool {
        let plan = self.asked();
        let folder = plan.absolute(folder);
        let nearest = Path::new(&folder).ancestors().filter_map(Path::to_str).find(|path| {
            plan.is_file(path)
                || Path::new(path)
                    .symlink_metadata()
                    .is_ok_and(|found| !found.is_dir() || !plan.may_be_gone(path))
        });
        let is_writable =
            |path: &str| rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok();
        folder.split('/').all(|name| name.len() < 256)
            && nearest
                .is_some_and(|nearest| plan.is_lasting_folder(nearest) && is_writable(nearest))
    }

    fn repository(&mut self, folder: &str) -> Option<String> {
        let real = self.asked().locate(folder, true)?.real;
        Path::new(&real)
            .ancestors()
            .find(|folder| folder.join(".git").exists())?
            .to_str()
            .map(str::to_owned)
    }

    fn glob(&mut self, folder: &str, pattern: &str) -> Option<Vec<String>> {
        self.asked();
        let (mut paths, mut is_checked) = (vec![String::new()], false);
        for (index, component) in pattern.split('/').enumerate() {
            paths.iter_mut().for_each(|path| path.push_str(if index > 0 { "/" } else { "" }));
            is_checked = glob::is_pattern(component);
            if !is_checked {
                paths.iter_mut().for_each(|path| path.push_str(&glob::unescape(component)));
                continue;
            }
            let mut matches = Vec::new();
            for path in paths {
                let names = blocking(|| self.matching(&join(folder, &path), component))?;
                matches.extend(names.into_iter().map(|name| [&*path, &name].concat()));
            }
            paths = matches;
        }
        paths.retain(|path| is_checked || self.plan.exists(&join(folder, path)));
        paths.sort_unstable();
        // With every match gone by then, the pattern stands for itself.
        if !paths.is_empty() && paths.iter().all(|path| self.plan.may_be_gone(&join(folder, path)))
        {
            paths.push(glob::unescape(pattern));
        }
        Some(paths)
    }
}
