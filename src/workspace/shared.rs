//! What all workspaces of one engine have in common.

use std::{
    hash::Hash,
    path::PathBuf,
    sync::{Arc, Mutex, Weak, atomic::AtomicU64},
};

use foldhash::HashMap;

use super::{Clock, Options, PolicyFile, Role, Watch, lock, tracked::TrackedFile};
use crate::policy::{Policy, PolicyError, Sources};

/// A file's bytes, held once however many worktrees have them.
pub(super) type Content = Arc<Vec<u8>>;

pub(super) struct Shared {
    pub options: Options,
    pub clock: Arc<dyn Clock>,
    pub reloads: AtomicU64,
    pub watch: Watch,
    policies: Pool<blake3::Hash, Policy>,
    contents: Pool<blake3::Hash, Vec<u8>>,
    files: Pool<(PathBuf, Role), Mutex<TrackedFile>>,
}

impl Shared {
    pub fn new(options: Options, clock: Arc<dyn Clock>) -> Self {
        Self {
            options,
            clock,
            reloads: AtomicU64::new(0),
            watch: Watch::default(),
            policies: Pool::new(),
            contents: Pool::new(),
            files: Pool::new(),
        }
    }

    /// Compiles outside the lock, so that one large policy holds up no other workspace.
    pub fn compile(&self, sources: &Sources) -> Result<Arc<Policy>, PolicyError> {
        let digest = sources.digest();
        match self.policies.get(&digest) {
            Some(policy) => Ok(policy),
            None => Ok(self.policies.share(digest, Policy::compile_as(digest, sources)?)),
        }
    }

    pub fn content(&self, mut bytes: Vec<u8>) -> Content {
        bytes.shrink_to_fit();
        self.contents.share(blake3::hash(&bytes), bytes)
    }

    pub fn tracked(&self, file: &PolicyFile) -> Arc<Mutex<TrackedFile>> {
        self.files.share((file.path.clone(), file.role), Mutex::default())
    }
}

/// Finds values for as long as something else holds them.
struct Pool<K, V>(Mutex<HashMap<K, Weak<V>>>);

impl<K: Eq + Hash, V> Pool<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: &K) -> Option<Arc<V>> {
        lock(&self.0).get(key)?.upgrade()
    }

    /// The value that is held under `key`, or else `value`.
    fn share(&self, key: K, value: V) -> Arc<V> {
        let mut values = lock(&self.0);
        if let Some(held) = values.get(&key).and_then(Weak::upgrade) {
            return held;
        }
        if values.len() == values.capacity() {
            values.retain(|_, value| value.strong_count() > 0);
        }
        let value = Arc::new(value);
        values.insert(key, Arc::downgrade(&value));
        value
    }
}
