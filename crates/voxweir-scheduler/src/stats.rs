//! Queue depths, for an overlay or a log.

use crate::sync::{AtomicUsize, Ordering};

/// How much work one lane has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaneStats {
    /// Requests that are in order and have not started.
    pub waiting: usize,
    /// How many of those are urgent.
    pub urgent: usize,
    /// Requests that wait [for other requests](crate::Scheduler::submit_after), and are not in `waiting`.
    pub blocked: usize,
    /// Requests that a thread has taken.
    pub running: usize,
}

/// Where the outstanding requests are, from [`Scheduler::stats`](crate::Scheduler::stats).
///
/// The lanes are sampled while their threads run, and a request that is between two threads is
/// counted only in `outstanding`. For a custom lane, see [`Scheduler::lane_stats`](crate::Scheduler::lane_stats).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchedulerStats {
    /// Submitted and not yet popped.
    pub outstanding: usize,
    /// Submitted since the last exchange.
    pub unsent: usize,
    /// In the pool's lane.
    pub pool: LaneStats,
    /// In the IO thread's lane.
    pub io: LaneStats,
    /// Collected by an exchange and not yet popped.
    pub finished: usize,
}

/// A [`LaneStats`] that is written under the dispatch lock and read without it.
///
/// The counts guard no data, so they need no ordering.
#[derive(Default)]
pub(crate) struct Gauge {
    waiting: AtomicUsize,
    urgent: AtomicUsize,
    blocked: AtomicUsize,
    running: AtomicUsize,
}

impl Gauge {
    /// Writes only the counts that differ from `shown`, so that a reader keeps its cache line.
    pub(crate) fn update(&self, shown: LaneStats, depth: LaneStats) {
        for (count, old, new) in [
            (&self.waiting, shown.waiting, depth.waiting),
            (&self.urgent, shown.urgent, depth.urgent),
            (&self.blocked, shown.blocked, depth.blocked),
            (&self.running, shown.running, depth.running),
        ] {
            if old != new {
                count.store(new, Ordering::Relaxed);
            }
        }
    }

    pub(crate) fn get(&self) -> LaneStats {
        LaneStats {
            waiting: self.waiting.load(Ordering::Relaxed),
            urgent: self.urgent.load(Ordering::Relaxed),
            blocked: self.blocked.load(Ordering::Relaxed),
            running: self.running.load(Ordering::Relaxed),
        }
    }
}
