//! Keeping a secret from the user's other processes.

use rustix::process::{DumpableBehavior, set_dumpable_behavior};

/// From here on, only root can read this process's memory or attach a debugger to it.
pub(crate) fn hide() -> std::io::Result<()> {
    Ok(set_dumpable_behavior(DumpableBehavior::NotDumpable)?)
}
