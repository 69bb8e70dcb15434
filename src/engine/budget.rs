//! How much work one call may take.

use std::{
    cell::{Cell, OnceCell},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

/// For all but folder walks, which have a limit on their size instead. A debug build is
/// far slower, and must still give the same verdicts.
const MAX_TIME: Duration =
    Duration::from_millis(if cfg!(debug_assertions) { 60_000 } else { 1_500 });
const MAX_ENTRIES: usize = 1_000_000;
/// A call with this many steps is done in well under a millisecond, so the clock is not read before.
const QUICK_STEPS: usize = 64;

/// Set by a caller that no longer wants its answer.
#[derive(Debug, Default)]
pub struct Cancel(AtomicBool);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Pace<'a> {
    /// Give up at the first sign of slow work.
    Quick,
    Until(&'a Cancel),
    ToTheEnd,
}

/// Why a call was not looked into to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Stop {
    #[error("it needs slow work")]
    Slow,
    #[error("it was cancelled")]
    Cancelled,
    #[error("it takes longer to judge than the limit of {MAX_TIME:?}; send it in smaller parts")]
    OutOfTime,
    #[error("the folders to look through hold more than the limit of {MAX_ENTRIES} entries")]
    TooManyEntries,
}

/// Shared by all that one call does, so that naming a large folder many times buys no more time.
/// Each method says whether the work may go on.
pub(super) struct Budget<'a> {
    pub pace: Pace<'a>,
    steps: Cell<usize>,
    entries: Cell<usize>,
    started: OnceCell<Instant>,
    /// Spent on work that has a limit of its own.
    exempt: Cell<Duration>,
    is_exempt_now: Cell<bool>,
    stop: Cell<Option<Stop>>,
}

impl<'a> Budget<'a> {
    pub fn new(pace: Pace<'a>) -> Self {
        Self {
            pace,
            steps: Cell::new(0),
            entries: Cell::new(0),
            started: OnceCell::new(),
            exempt: Cell::default(),
            is_exempt_now: Cell::new(false),
            stop: Cell::new(None),
        }
    }

    pub fn stop(&self) -> Option<Stop> {
        self.stop.get()
    }

    /// For one action, effect or look-up of a path.
    pub fn allows_step(&self) -> bool {
        self.steps.update(|steps| steps + 1);
        if self.steps.get() <= QUICK_STEPS {
            self.stop().is_none()
        } else {
            self.allows_slow_work()
        }
    }

    /// For a walk, a proof, a large input or another program.
    pub fn allows_slow_work(&self) -> bool {
        let is_late = || {
            let elapsed = self.started.get_or_init(Instant::now).elapsed();
            !self.is_exempt_now.get() && elapsed > MAX_TIME + self.exempt.get()
        };
        match self.pace {
            Pace::Quick => self.give_up(Stop::Slow),
            Pace::Until(cancel) if cancel.is_cancelled() => self.give_up(Stop::Cancelled),
            _ if is_late() => self.give_up(Stop::OutOfTime),
            _ => self.stop().is_none(),
        }
    }

    /// For loading a policy, which is no part of the call's own time.
    pub fn allows_waiting(&self) -> bool {
        !matches!(self.pace, Pace::Quick) || self.give_up(Stop::Slow)
    }

    /// For one entry of a walk.
    pub fn allows_entry(&self) -> bool {
        self.entries.update(|entries| entries + 1);
        match self.pace {
            _ if self.entries.get() > MAX_ENTRIES => self.give_up(Stop::TooManyEntries),
            Pace::Until(cancel) if cancel.is_cancelled() => self.give_up(Stop::Cancelled),
            _ => self.stop().is_none(),
        }
    }

    /// Lets the call go on after a walk that was too large, for a caller that objects in its own way.
    pub fn forgive_size(&self) -> Option<String> {
        let stop = self.stop().filter(|stop| *stop == Stop::TooManyEntries)?;
        self.stop.set(None);
        Some(stop.to_string())
    }

    /// Stops the clock for work that has a limit of its own.
    pub fn untimed<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.is_exempt_now.replace(true) {
            return work();
        }
        let started = Instant::now();
        let result = work();
        self.exempt.update(|exempt| exempt + started.elapsed());
        self.is_exempt_now.set(false);
        result
    }

    fn give_up(&self, why: Stop) -> bool {
        self.stop.update(|earlier| earlier.or(Some(why)));
        false
    }
}
