//! Remembers what a command's text shows. It holds nothing from the disk or the policy, so all
//! workspaces share it.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use moka::sync::Cache;

use crate::shell::{Effect, Script};

const MAX_BYTES: u64 = 16 << 20;
/// Longer commands carry a file's content, and do not come again.
const MAX_COMMAND_BYTES: usize = 4096;
/// The most that a syntax tree takes for each byte of text.
const TREE_BYTES: usize = 256;

#[derive(Clone)]
pub(super) enum Known {
    Effects(Arc<[Effect]>),
    /// What the command does depends on the disk, so it is followed anew each time.
    Script(Arc<Script>),
}

static ENTRIES: OnceLock<Cache<Box<str>, (Known, u32), foldhash::fast::RandomState>> =
    OnceLock::new();
/// Hashes of recent commands. Most never come again, and a hook judges only one before it exits, so
/// a command is kept only the second time.
static SEEN: [AtomicU32; 4096] = [const { AtomicU32::new(0) }; 4096];

pub(super) fn is_worth_keeping(command: &str) -> bool {
    command.len() <= MAX_COMMAND_BYTES && {
        let hash = foldhash::fast::FixedState::default().hash_one(command);
        let (slot, mark) = (hash as usize % SEEN.len(), (hash >> 32) as u32);
        SEEN.get(slot).is_some_and(|seen| seen.swap(mark, Relaxed) == mark)
    }
}

pub(super) fn get(command: &str) -> Option<Known> {
    Some(ENTRIES.get().filter(|_| command.len() <= MAX_COMMAND_BYTES)?.get(command)?.0)
}

/// `cost` is the bytes of text that following the command went through.
pub(super) fn insert(command: &str, known: Known, cost: usize) {
    let bytes = match &known {
        Known::Effects(effects) => 4 * cost + 2 * size_of_val(&**effects),
        Known::Script(_) => TREE_BYTES * command.len(),
    };
    let weight = u32::try_from(256 + command.len() + bytes).unwrap_or(u32::MAX);
    let entries = ENTRIES.get_or_init(|| {
        let builder = Cache::builder().max_capacity(MAX_BYTES);
        builder
            .weigher(|_, (_, weight): &(Known, u32)| *weight)
            .build_with_hasher(Default::default())
    });
    entries.insert(command.into(), (known, weight));
}
