//! The disk: finding, reading and refreshing policy files, resolving links and walking folders.

mod file_set;
mod lineage;
mod options;
mod policy_file;
mod refresh;
mod registry;
mod required;
mod resolve;
mod settle;
mod shared;
mod spelling;
mod steering;
mod survey;
mod tracked;
mod walk;
mod widening;

pub use options::{Options, state_folder};
pub use policy_file::{PolicyFile, Role};
pub use refresh::{Snapshot, Workspace};
pub use registry::{WorkspaceError, Workspaces};
pub use resolve::Root;
pub(crate) use resolve::{Kind, Reading};
pub(crate) use settle::AFTER_UNSEEN_WRITER;
pub use settle::{Clock, Writers};
pub use spelling::{MAX_PATH_BYTES, PathError, plain_path};
pub(crate) use spelling::{collapse, join, under};
pub(crate) use steering::Steering;
pub use survey::{Survey, policy_root};
pub(crate) use walk::{Walk, WalkError};

/// Runs slow work. Inside the server, the thread's other calls move to another thread meanwhile.
pub(crate) fn blocking<T>(work: impl FnOnce() -> T) -> T {
    use tokio::runtime::{Handle, RuntimeFlavor};
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}

/// Every lock here guards data that is replaced whole, so a panic cannot leave it half changed.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
