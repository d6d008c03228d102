//! Queue depths, for an overlay or a log.

use crate::sync::{AtomicUsize, Ordering};

/// How much work one lane has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaneDepth {
    /// Requests that are in order and have not started.
    pub waiting: usize,
    /// How many of those are urgent.
    pub urgent: usize,
    /// Requests that a thread has taken.
    pub running: usize,
}

/// Where the outstanding requests are.
///
/// The lanes are sampled while their threads run, and a request that is between two threads is
/// counted only in `outstanding`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Depths {
    /// Submitted and not yet popped.
    pub outstanding: usize,
    /// Submitted since the last exchange.
    pub unsent: usize,
    /// In the pool's lane.
    pub pool: LaneDepth,
    /// In the IO thread's lane.
    pub io: LaneDepth,
    /// Collected by an exchange and not yet popped.
    pub finished: usize,
}

/// A [`LaneDepth`] that is written under the dispatch lock and read without it.
///
/// The counts guard no data, so they need no ordering.
#[derive(Default)]
pub(crate) struct Gauge {
    waiting: AtomicUsize,
    urgent: AtomicUsize,
    running: AtomicUsize,
}

impl Gauge {
    /// Writes only the counts that differ from `shown`, so that a reader keeps its cache line.
    pub(crate) fn update(&self, shown: LaneDepth, depth: LaneDepth) {
        for (count, old, new) in [
            (&self.waiting, shown.waiting, depth.waiting),
            (&self.urgent, shown.urgent, depth.urgent),
            (&self.running, shown.running, depth.running),
        ] {
            if old != new {
                count.store(new, Ordering::Relaxed);
            }
        }
    }

    pub(crate) fn get(&self) -> LaneDepth {
        LaneDepth {
            waiting: self.waiting.load(Ordering::Relaxed),
            urgent: self.urgent.load(Ordering::Relaxed),
            running: self.running.load(Ordering::Relaxed),
        }
    }
}
