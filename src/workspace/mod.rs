//! The disk: finding, reading and refreshing policy files, resolving links and walking folders.

mod checkouts;
mod disk;
mod file_set;
mod lineage;
mod options;
mod planned;
mod policy_file;
mod project;
mod protected_paths;
mod refresh;
mod registry;
mod required;
mod resolve;
mod root;
mod settle;
mod shared;
mod skipped;
mod survey;
mod tracked;
mod walk;
mod watch;
mod widening;

pub(crate) use checkouts::Checkouts;
pub(crate) use disk::{Disk, Entry, RealDisk};
pub use options::{Options, state_folder};
pub(crate) use planned::{Arrival, Planned};
pub use policy_file::{PolicyFile, Role};
pub use project::policy_root;
pub(crate) use protected_paths::ProtectedPaths;
pub use refresh::{Snapshot, Workspace};
pub use registry::{WorkspaceError, Workspaces};
pub(crate) use resolve::{LastLink, Meanings, Resolved, Resolver};
pub use root::Root;
pub(crate) use settle::AFTER_UNSEEN_WRITER;
pub use settle::{Clock, Writers};
pub(crate) use skipped::Skipped;
pub use survey::Survey;
pub(crate) use walk::{Next, Visited, WalkError, walk};
pub(crate) use watch::{Aspect, Epoch, Generation, Watch};

/// Every lock here guards data that is replaced whole, so a panic cannot leave it half changed.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
