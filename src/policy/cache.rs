//! Remembers the matches of patterns that backtrack. An automaton answers faster than a cache does.

use std::sync::OnceLock;

use super::{Policy, Rights};
use crate::config::Group;
use crate::pattern::TooCostly;

const MAX_BYTES: u64 = 8 << 20;
/// What moka spends on an entry besides its path.
const ENTRY_BYTES: usize = 256;

/// A row of the policy, one of its groups, and a path.
type Key = (usize, Group, Box<str>);

/// Owned by one policy, so that no entry outlives the rules that made it.
pub(super) type MatchCache =
    OnceLock<moka::sync::Cache<Key, Result<bool, TooCostly>, foldhash::fast::RandomState>>;

impl Policy {
    /// Whether the group's `fileRegex`, if it has one, matches `path`.
    pub(super) fn regex_admits(
        &self,
        rights: &Rights,
        group: Group,
        path: &str,
    ) -> Result<bool, TooCostly> {
        let Some(regex) = rights.regex(group).map(|regex| &regex.value) else { return Ok(true) };
        if !regex.backtracks() {
            return regex.matches(path);
        }
        let cache = self.cache.get_or_init(|| {
            let weight = |(_, _, path): &Key, _: &_| {
                u32::try_from(path.len() + ENTRY_BYTES).unwrap_or(u32::MAX)
            };
            moka::sync::Cache::builder()
                .max_capacity(MAX_BYTES)
                .weigher(weight)
                .build_with_hasher(Default::default())
        });
        cache.get_with((rights.index, group, path.into()), || regex.matches(path))
    }
}
