//! Remembers what a command's text shows. It holds nothing from the disk or the policy, so all
//! workspaces share it.

use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;
use moka::sync::Cache;

use crate::shell::Effect;

const MAX_BYTES: u64 = 8 << 20;
/// Longer commands carry a file's content, and do not come again.
const MAX_COMMAND_BYTES: usize = 4096;

/// The effects, and about how many bytes they take.
type Entry = (Arc<[Effect]>, u32);

#[derive(Default)]
pub(super) struct CommandCache(OnceLock<Cache<Box<str>, Entry, RandomState>>);

impl CommandCache {
    pub fn get(&self, command: &str) -> Option<Arc<[Effect]>> {
        Some(self.0.get()?.get(command)?.0)
    }

    /// `cost` is the bytes of text that following the command went through.
    pub fn insert(&self, command: &str, effects: &[Effect], cost: usize) {
        if command.len() > MAX_COMMAND_BYTES {
            return;
        }
        let bytes = 256 + command.len() + 4 * cost + size_of_val(effects);
        let entries = self.0.get_or_init(|| {
            let builder =
                Cache::builder().max_capacity(MAX_BYTES).weigher(|_, entry: &Entry| entry.1);
            builder.build_with_hasher(RandomState::default())
        });
        entries.insert(command.into(), (effects.into(), u32::try_from(bytes).unwrap_or(u32::MAX)));
    }
}
