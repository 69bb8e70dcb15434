//! The threads that answer calls.

use std::{
    future, io,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use tokio::runtime::{Builder, Handle, Runtime};

/// Each thread has its own event loop, and a connection stays on one. Such a loop runs tasks in the
/// order that they woke, so calls that arrive together are answered in one write.
pub(super) struct Threads {
    loops: Vec<Handle>,
    dealt: AtomicUsize,
}

impl Threads {
    /// They run until the process ends.
    pub fn start(count: usize) -> io::Result<Self> {
        let start_one = |_| {
            let runtime = event_loop()?;
            let handle = runtime.handle().clone();
            let run = move || runtime.block_on(future::pending::<()>());
            thread::Builder::new().name("calls".into()).spawn(run)?;
            Ok(handle)
        };
        let loops = (0..count).map(start_one).collect::<io::Result<_>>()?;
        Ok(Self { loops, dealt: AtomicUsize::new(0) })
    }

    /// The thread whose turn it is to take a connection.
    pub fn next(&self) -> Handle {
        let turn = self.dealt.fetch_add(1, Relaxed).checked_rem(self.loops.len());
        turn.and_then(|turn| self.loops.get(turn)).map_or_else(Handle::current, Handle::clone)
    }
}

pub(super) fn event_loop() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_all().build()
}
