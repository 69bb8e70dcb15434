//! Remembers the verdicts on paths that cost more to find than to look up.

use std::sync::{
    OnceLock,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use smallvec::SmallVec;

use super::{FileUse, Rights, files::Breach};

const MAX_BYTES: u64 = 8 << 20;

/// What moka spends on an entry besides its key.
const ENTRY_BYTES: usize = 256;

pub(crate) static HITS: AtomicU64 = AtomicU64::new(0);
pub(crate) static MISSES: AtomicU64 = AtomicU64::new(0);

/// Which verdicts are cached. `Always` and `Never` let a benchmark check that `Costly` is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caching {
    /// Those under a pattern that backtracks. An automaton answers faster than the cache does.
    Costly,
    Always,
    Never,
}

/// Owned by one policy, so that no entry outlives the rules that made it.
pub(super) struct DecisionCache {
    caching: Caching,
    entries: OnceLock<moka::sync::Cache<Box<[u8]>, Option<Breach>, foldhash::fast::RandomState>>,
}

impl DecisionCache {
    pub fn new(caching: Caching) -> Self {
        Self { caching, entries: OnceLock::new() }
    }

    #[inline]
    pub fn get_or(
        &self,
        rights: &Rights,
        file: FileUse<'_>,
        find: impl Fn() -> Option<Breach>,
    ) -> Option<Breach> {
        let worthwhile = match self.caching {
            Caching::Costly => rights.backtracks(file.access.group()),
            caching => caching == Caching::Always,
        };
        if worthwhile { self.consult(rights, file, &find) } else { find() }
    }

    #[inline(never)]
    fn consult(
        &self,
        rights: &Rights,
        file: FileUse<'_>,
        find: &dyn Fn() -> Option<Breach>,
    ) -> Option<Breach> {
        let mut key = SmallVec::<[u8; 256]>::from_slice(&rights.index.to_ne_bytes());
        key.push(file.access as u8);
        key.extend(
            [rights.is_ceiling, file.is_folder, file.is_spelling, file.goes_with_folder]
                .map(u8::from),
        );
        key.extend_from_slice(file.path.as_bytes());
        let entries = self.entries.get_or_init(|| {
            moka::sync::Cache::<Box<[u8]>, _>::builder()
                .max_capacity(MAX_BYTES)
                .weigher(|key, _| u32::try_from(key.len() + ENTRY_BYTES).unwrap_or(u32::MAX))
                .build_with_hasher(Default::default())
        });
        if let Some(finding) = entries.get(key.as_slice()) {
            HITS.fetch_add(1, Relaxed);
            return finding;
        }
        MISSES.fetch_add(1, Relaxed);
        let finding = find();
        entries.insert(key.as_slice().into(), finding);
        finding
    }
}
