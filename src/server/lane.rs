//! Runs slow work on a bounded number of threads, away from the threads that answer calls.

use std::{hash::BuildHasher, sync::Arc, time::Duration};

use foldhash::fast::RandomState;
use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};
use tonic::Status;

use crate::engine::Cancel;

/// Workspaces share a fixed number of queues, since a client may name any number of them.
const QUEUES: usize = 64;

/// One workspace may take this fraction of a lane's threads, so that it cannot hold up the rest.
const WORKSPACE_SHARE: usize = 4;

pub(super) struct Lane {
    threads: Arc<Semaphore>,
    queues: [Arc<Semaphore>; QUEUES],
    hasher: RandomState,
    time_limit: Duration,
}

/// Stops the work when its caller has gone.
struct CancelOnDrop(Arc<Cancel>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Lane {
    /// Work is told to stop once it has run for `time_limit`.
    pub fn new(threads: usize, time_limit: Duration) -> Self {
        Self {
            threads: Arc::new(Semaphore::new(threads)),
            queues: std::array::from_fn(|_| Arc::new(Semaphore::new(threads / WORKSPACE_SHARE))),
            hasher: RandomState::default(),
            time_limit,
        }
    }

    /// Dropping the future takes the work out of its queue, or tells it to stop.
    pub async fn run<T: Send + 'static>(
        &self,
        workspace: &str,
        work: impl FnOnce(&Cancel) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let queue = self.queues.get(self.hasher.hash_one(workspace) as usize % QUEUES);
        let turn = Arc::clone(queue.ok_or_else(failed)?).acquire_owned().await;
        let thread = Arc::clone(&self.threads).acquire_owned().await;
        let cancel = Arc::new(Cancel::default());
        let caller = CancelOnDrop(Arc::clone(&cancel));
        let mut running = spawn_blocking(move || {
            // Work that has lost its caller still counts until it has stopped.
            let _permits = (turn, thread);
            work(&cancel)
        });
        let ended = match timeout(self.time_limit, &mut running).await {
            Ok(ended) => ended,
            Err(_) => {
                drop(caller);
                running.await
            }
        };
        ended.map_err(|_| failed())
    }
}

fn failed() -> Status {
    Status::internal("modegate failed while answering")
}
