//! Settings, their limits, and the errors of starting up.

use std::ops::RangeInclusive;

use crate::id::MAX_CAPACITY;
use crate::sync::available_parallelism;
use crate::{Lane, LaneOptions};

/// Who runs the jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threads {
    /// This many pool workers, from 1 to 1,024, besides the process thread and the other lanes.
    Workers(usize),
    /// No threads. The caller runs the jobs with [`Scheduler::step`](crate::Scheduler::step).
    Stepped,
}

impl Default for Threads {
    /// [`default_worker_count`] workers.
    fn default() -> Self {
        Self::Workers(default_worker_count())
    }
}

/// The physical cores that this process may use, less one, or less two above four. At least one.
pub fn default_worker_count() -> usize {
    let allowed = available_parallelism().map_or(1, usize::from);
    workers_for_cores(num_cpus::get_physical().min(allowed))
}

fn workers_for_cores(cores: usize) -> usize {
    cores.saturating_sub(if cores > 4 { 2 } else { 1 }).max(1)
}

/// How to set up a [`Scheduler`](crate::Scheduler).
///
/// ```
/// use voxweir_scheduler::{SchedulerOptions, Threads};
///
/// let mut options = SchedulerOptions::new(Threads::Workers(3));
/// options.capacity = 500_000;
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SchedulerOptions {
    /// Who runs the jobs.
    pub threads: Threads,
    /// The most requests that may be submitted and not yet popped: 65,536 by default, 2²⁴ at most.
    /// Memory follows what is used, not this limit.
    pub capacity: usize,
    /// A waiting priority gains one point for this many jobs that run ahead of it, and loses them
    /// all when one of its own runs. With the default of 4, priority 50 gets a turn after every 100
    /// jobs of priority 25. Ageing never changes the order within a priority.
    pub ageing_interval: u32,
    /// Positions are ignored until a viewer is farther than this from where it was at the last
    /// ranking. Ranking sorts everything that is pending, so set this to a fraction of a chunk if
    /// viewers move in every frame. The default is 0.
    pub rerank_distance: f64,
    /// The most jobs that a pool worker takes at once: 256 by default, 4,096 at most.
    ///
    /// A worker takes one at a time until it has seen a long run of jobs under a microsecond each,
    /// and puts the rest of a batch back if it turns out slow or an urgent request arrives. A job
    /// that blocks holds up the others in its batch, which 1 rules out.
    pub max_pool_batch: usize,
    /// The most jobs in one [`Batch`](crate::Batch) on the IO thread: 64 by default, 4,096 at most.
    pub max_io_batch: usize,
    /// The most buffers kept for reuse. The default is 64.
    pub max_spare_buffers: usize,
    /// The first is [`Lane::Custom`]`(0)`, and so on. There are none by default, and 8 at most.
    pub custom_lanes: Vec<LaneOptions>,
}

impl SchedulerOptions {
    /// The default options, with these threads.
    pub fn new(threads: Threads) -> Self {
        Self {
            threads,
            capacity: 1 << 16,
            ageing_interval: 4,
            rerank_distance: 0.0,
            max_pool_batch: 256,
            max_io_batch: 64,
            max_spare_buffers: 64,
            custom_lanes: Vec::new(),
        }
    }

    pub(crate) fn worker_count(&self) -> usize {
        match self.threads {
            Threads::Workers(count) => count,
            Threads::Stepped => 1,
        }
    }

    pub(crate) fn lane_count(&self) -> usize {
        Lane::BUILT_IN + self.custom_lanes.len()
    }

    pub(crate) fn validate(&self) -> Result<(), StartError> {
        let check = |option, value: f64, allowed: RangeInclusive<f64>| {
            if allowed.contains(&value) {
                return Ok(());
            }
            Err(StartError::OutOfRange {
                option,
                value,
                allowed,
            })
        };
        check("threads", self.worker_count() as f64, 1.0..=1024.0)?;
        check("capacity", self.capacity as f64, 1.0..=MAX_CAPACITY as f64)?;
        check(
            "ageing_interval",
            self.ageing_interval.into(),
            1.0..=u32::MAX.into(),
        )?;
        check("rerank_distance", self.rerank_distance, 0.0..=f64::INFINITY)?;
        let lanes = &self.custom_lanes;
        let allowed_lanes = 0.0..=Lane::MOST_CUSTOM as f64;
        check("custom_lanes.len()", lanes.len() as f64, allowed_lanes)?;
        for lane in lanes {
            check(
                "custom_lanes[..].threads",
                lane.threads as f64,
                1.0..=1024.0,
            )?;
        }
        check("max_pool_batch", self.max_pool_batch as f64, 1.0..=4096.0)?;
        check("max_io_batch", self.max_io_batch as f64, 1.0..=4096.0)
    }
}

impl Default for SchedulerOptions {
    fn default() -> Self {
        Self::new(Threads::default())
    }
}

/// Why a scheduler could not start. No thread is left running.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// One of the [`SchedulerOptions`] is outside its limits.
    #[error("the scheduler option `{option}` is {value}, but must be from {} to {}", allowed.start(), allowed.end())]
    #[non_exhaustive]
    OutOfRange {
        /// The field's name.
        option: &'static str,
        /// What it was set to.
        value: f64,
        /// What it may be.
        allowed: RangeInclusive<f64>,
    },
    /// The operating system refused a thread.
    #[error("could not start a scheduler thread")]
    Spawn(#[source] std::io::Error),
}

#[cfg(test)]
mod tests {
    use super::workers_for_cores;

    #[test]
    fn the_pool_leaves_one_or_two_cores_free_and_is_never_empty() {
        let counts = [0, 1, 2, 4, 5, 6, 16].map(workers_for_cores);
        assert_eq!(counts, [1, 1, 1, 3, 3, 4, 14]);
    }
}
