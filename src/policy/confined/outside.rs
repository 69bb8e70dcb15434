//! Where a program may write outside the workspace.

use super::{Act, Operation, entries, holds};
use crate::path::{last_name, under};

/// Temporary folders that programs use whatever `TMPDIR` says.
pub const SHARED_TEMPORARY: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// Devices that the kernel opens for the program itself, since some depend on who opens them.
pub const PLAIN_DEVICES: [&str; 8] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

/// How the names of further devices start. Disks and memory are left out: they hold every file.
const OTHER_DEVICES: [&str; 12] = [
    "accel/", "bus/usb/", "console", "dri/", "dxg", "kfd", "kvm", "net/tun", "nvidia", "snd/",
    "tty", "video",
];

/// Each starts with `~` or `$VARIABLE`.
pub fn caches() -> impl Iterator<Item = &'static str> {
    entries(include_str!("caches.txt"))
}

pub fn is_plain_device(path: &str) -> bool {
    PLAIN_DEVICES.iter().any(|device| holds(device, path))
}

pub fn is_open_device(path: &str) -> bool {
    let is_other = |name: &str| OTHER_DEVICES.iter().any(|start| name.starts_with(start));
    is_plain_device(path) || path.strip_prefix("/dev/").is_some_and(is_other)
}

/// Python tries to cache each library that it imports, and does as well without.
pub fn is_refused_quietly(path: &str) -> bool {
    last_name(path) == "__pycache__" || path.contains("/__pycache__/")
}

/// The folders that are open to every program. All paths are absolute.
#[derive(Debug, Default)]
pub struct OpenFolders {
    /// The real paths of temporary folders and caches.
    pub scratch: Vec<String>,
    /// The real paths of `--allow-write`.
    pub granted: Vec<String>,
    /// All of those as they were named, before links were followed.
    pub names: Vec<String>,
    /// The workspace and the home folder.
    pub precious: Vec<String>,
}

impl OpenFolders {
    pub fn permit(&self, act: Act<'_>) -> bool {
        if is_open_device(act.path) {
            let is_terminal = holds("/dev/pts", act.path);
            return matches!(act.operation, Operation::Write | Operation::Touch)
                || (is_terminal && act.operation == Operation::Alter);
        }
        let leads_to = |folders: &[String]| folders.iter().any(|folder| holds(act.path, folder));
        // The next command would follow such a link, and open the folder that it leads to.
        if act.places_link() && leads_to(&self.names) {
            return false;
        }
        if SHARED_TEMPORARY.contains(&act.path) {
            return act.operation == Operation::Touch;
        }
        self.contain(act.path)
            || (act.makes_folder() && (leads_to(&self.scratch) || leads_to(&self.granted)))
    }

    pub fn contain(&self, path: &str) -> bool {
        self.granted.iter().any(|folder| holds(folder, path))
            || self.scratch.iter().any(|folder| self.is_scratch_in(folder, path))
    }

    /// With a workspace at `/tmp/job/repo`, all of `/tmp` is scratch but for `/tmp/job`.
    fn is_scratch_in(&self, folder: &str, path: &str) -> bool {
        let top = |path| under(folder, path).and_then(|rest| rest.split('/').next());
        top(path).is_some_and(|name| !self.precious.iter().any(|kept| top(kept) == Some(name)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::EntryKind;
    use super::*;

    #[test]
    fn a_temporary_folder_is_open_but_for_the_part_that_holds_the_workspace() {
        let open = OpenFolders {
            scratch: vec!["/tmp".into(), "/tmp/job/tmp".into()],
            precious: vec!["/tmp/job/repo".into()],
            ..OpenFolders::default()
        };
        assert!(open.contain("/tmp/a/b") && open.contain("/tmp/job/tmp/a"));
        assert!(!open.contain("/tmp/job/other") && !open.contain("/tmp/job"));
        assert!(!open.contain("/tmpfs/a"));
    }

    #[test]
    fn a_device_may_be_written_but_not_replaced_and_a_disk_is_no_such_device() {
        let permits = |operation, path| {
            OpenFolders::default().permit(Act { operation, path, kind: EntryKind::File })
        };
        assert!(permits(Operation::Write, "/dev/null"));
        assert!(permits(Operation::Write, "/dev/console"));
        assert!(!permits(Operation::Remove, "/dev/null"));
        assert!(!permits(Operation::Alter, "/dev/null"));
        assert!(!permits(Operation::Write, "/dev/sda"));
    }
}
