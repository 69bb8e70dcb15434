//! The disk: finding, reading and refreshing policy files, resolving links and walking folders.

mod options;
mod refresh;
mod registry;
mod resolve;
mod settle;
mod spelling;
mod steering;
mod survey;
mod walk;

pub use options::{Options, state_folder};
pub use refresh::{Snapshot, Workspace};
pub use registry::WorkspaceError;
pub(crate) use registry::Workspaces;
pub use resolve::Root;
pub(crate) use resolve::{Kind, Reading};
pub use spelling::{MAX_PATH_BYTES, PathError, plain_path};
pub(crate) use spelling::{collapse, join, under};
pub(crate) use steering::Steering;
pub use survey::{PolicyFile, Role, Survey, policy_root};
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
