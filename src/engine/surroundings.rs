//! The places outside a workspace that an agent may use without asking.

use std::path::{Path, PathBuf};

use super::judge::Judge;
use crate::call::Access;
use crate::config::Group;
use crate::decision::Check;
use crate::workspace::{Workspaces, under};

/// Real paths, found when a call first leaves its workspace.
pub(super) struct Surroundings {
    readable: Vec<String>,
    temporary: Vec<String>,
}

impl Surroundings {
    fn find(workspaces: &Workspaces) -> Self {
        let real = |folder: &Path| folder.canonicalize().ok()?.into_os_string().into_string().ok();
        let all_real = |folders: &[PathBuf]| {
            folders.iter().filter_map(|folder| real(folder)).collect::<Vec<_>>()
        };
        let options = workspaces.options();
        let home = options.home.as_deref().and_then(real);
        let mut temporary = all_real(&options.temporary_folders);
        temporary.retain(|folder| {
            let mut precious = workspaces
                .served()
                .map(|workspace| workspace.root().as_str())
                .chain(home.as_deref());
            !precious.any(|precious| under(folder, precious).is_some())
        });
        Self { readable: all_real(&options.allow_read), temporary }
    }
}

fn is_in(folders: &[String], path: &str) -> bool {
    folders.iter().any(|folder| under(folder, path).is_some())
}

impl Judge<'_> {
    fn surroundings(&self) -> &Surroundings {
        self.engine.surroundings.get_or_init(|| Surroundings::find(&self.engine.workspaces))
    }

    /// Whether a real, absolute path is in the temporary folder.
    pub(super) fn is_temporary(&self, path: &str) -> bool {
        // A temporary folder inside one workspace is that workspace's own.
        let served = || {
            self.engine.served().any(|workspace| under(workspace.root().as_str(), path).is_some())
        };
        is_in(&self.surroundings().temporary, path) && !served()
    }

    pub(super) fn outside(&self, access: Access, path: &str) -> Check {
        let is_temporary = self.is_temporary(path);
        if is_temporary && self.by_command {
            return Ok(());
        }
        let is_readable =
            || is_in(&self.surroundings().readable, path) || self.is_left_to_read(path);
        let is_open = is_temporary || access.group() == Group::Read && is_readable();
        self.each(|rights| rights.outside(access, path, is_open))
    }
}
