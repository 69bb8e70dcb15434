//! Shares out connections and memory. When either runs out, the worst client pays, not the next one.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use tokio::sync::Notify;
use tonic::Status;

use crate::workspace::lock;

/// A connection that holds this much, and has started no call for this long, is not making progress.
const STALLED_BYTES: usize = 512 << 10;
const STALLED_SECONDS: u64 = 3;

pub(super) struct Peers {
    max_connections: usize,
    max_bytes: usize,
    held: AtomicUsize,
    /// Seconds since the start, from 1. Reading it costs less than reading a clock.
    now: AtomicU64,
    all: Mutex<Vec<Arc<Peer>>>,
}

/// One connection.
pub(super) struct Peer {
    peers: Arc<Peers>,
    held: AtomicUsize,
    /// When it last started a message, or 0 if it never has.
    last_active: AtomicU64,
    eviction: Notify,
}

/// The memory that one call may be using, given back when the last part of the call is dropped.
pub(super) struct Charge {
    peer: Arc<Peer>,
    base: usize,
    largest_message: AtomicUsize,
}

impl Peers {
    pub fn new(max_connections: usize, max_bytes: usize) -> Self {
        Self {
            max_connections,
            max_bytes,
            held: AtomicUsize::new(0),
            now: AtomicU64::new(1),
            all: Mutex::default(),
        }
    }

    pub fn set_time(&self, seconds: u64) {
        self.now.store(seconds, Relaxed);
    }

    /// At the limit, the connection idle the longest makes way. Its client will reconnect when it needs to.
    pub fn admit(self: &Arc<Self>) -> Arc<Peer> {
        let peer = Arc::new(Peer {
            peers: Arc::clone(self),
            held: AtomicUsize::new(0),
            last_active: AtomicU64::new(0),
            eviction: Notify::new(),
        });
        let mut all = lock(&self.all);
        if all.len() >= self.max_connections {
            // A few connections that have yet to call are newcomers, and go last. Many are a flood.
            let is_silent = |peer: &Peer| peer.last_active.load(Relaxed) == 0;
            let is_flood =
                all.iter().filter(|peer| is_silent(peer)).count() > self.max_connections / 4;
            let worth = |peer: &Peer| {
                (is_silent(peer) != is_flood, peer.is_busy(), peer.last_active.load(Relaxed))
            };
            if let Some((idlest, _)) = all.iter().enumerate().min_by_key(|(_, peer)| worth(peer)) {
                all.remove(idlest).eviction.notify_one();
            }
        }
        all.push(Arc::clone(&peer));
        peer
    }

    pub fn remove(&self, peer: &Arc<Peer>) {
        lock(&self.all).retain(|other| !Arc::ptr_eq(other, peer));
    }

    /// Closes connections that have stalled or hold more than `needy`, until the budget holds.
    fn make_room(&self, needy: &Arc<Peer>) -> bool {
        let mut all = lock(&self.all);
        let now = self.now.load(Relaxed);
        while all.iter().map(|peer| peer.held()).sum::<usize>() > self.max_bytes {
            let is_stalled = |peer: &Peer| {
                peer.held() >= STALLED_BYTES
                    && peer.last_active.load(Relaxed) + STALLED_SECONDS < now
            };
            let others = all.iter().enumerate().filter(|(_, peer)| !Arc::ptr_eq(peer, needy));
            let culprits =
                others.filter(|(_, peer)| peer.held() > needy.held() || is_stalled(peer));
            let Some((worst, _)) = culprits.max_by_key(|(_, peer)| peer.held()) else {
                return false;
            };
            all.remove(worst).eviction.notify_one();
        }
        true
    }
}

impl Peer {
    pub async fn evicted(&self) {
        self.eviction.notified().await;
    }

    pub fn is_busy(&self) -> bool {
        self.held() > 0
    }

    fn held(&self) -> usize {
        self.held.load(Relaxed)
    }

    fn take(self: &Arc<Self>, bytes: usize) -> Result<(), Status> {
        self.held.fetch_add(bytes, Relaxed);
        if self.peers.held.fetch_add(bytes, Relaxed) + bytes <= self.peers.max_bytes
            || self.peers.make_room(self)
        {
            return Ok(());
        }
        let limit = self.peers.max_bytes >> 20;
        Err(Status::resource_exhausted(format!(
            "past the limit of {limit} MiB of buffered calls; try again"
        )))
    }
}

impl Charge {
    pub fn new(peer: &Arc<Peer>, base: usize) -> Result<Arc<Self>, Status> {
        let charge = Self { peer: Arc::clone(peer), base, largest_message: AtomicUsize::new(0) };
        peer.take(base).map(|()| Arc::new(charge))
    }

    /// A stream's buffers keep the size of its largest message, so that is what it is charged.
    pub fn cover(&self, message_bytes: usize) -> Result<(), Status> {
        self.peer.last_active.store(self.peer.peers.now.load(Relaxed), Relaxed);
        if message_bytes <= self.base / 4 {
            return Ok(());
        }
        let covered = self.largest_message.fetch_max(message_bytes, Relaxed);
        if message_bytes > covered { self.peer.take(message_bytes - covered) } else { Ok(()) }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        let bytes = self.base + *self.largest_message.get_mut();
        self.peer.held.fetch_sub(bytes, Relaxed);
        self.peer.peers.held.fetch_sub(bytes, Relaxed);
    }
}
