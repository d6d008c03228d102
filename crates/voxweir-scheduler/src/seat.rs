//! The threads that run jobs, as the options lay them out.

use crate::{Lane, SchedulerOptions, Threads};

/// A thread that runs jobs, or what stands for a lane's threads in a stepped scheduler.
#[derive(Clone, Copy)]
pub(crate) struct Seat {
    pub(crate) lane: Lane,
    /// Among all the seats.
    pub(crate) index: usize,
    pub(crate) largest_batch: usize,
    /// Among its lane's.
    number: usize,
}

impl Seat {
    /// Every seat, by lane.
    pub(crate) fn all(options: &SchedulerOptions) -> Vec<Self> {
        let mut seats = Vec::new();
        for lane in (0..options.lane_count()).map(Lane::at) {
            let (count, largest_batch) = match (lane, options.threads) {
                (Lane::Io, _) => (1, options.max_io_batch),
                // Larger batches depend on the clock, and the order would not repeat.
                (_, Threads::Stepped) => (1, 1),
                (Lane::Pool, Threads::Workers(count)) => (count, options.max_pool_batch),
                (Lane::Custom(n), _) => (options.custom_lanes[usize::from(n)].threads, 1),
            };
            for number in 0..count {
                seats.push(Self {
                    lane,
                    index: seats.len(),
                    largest_batch,
                    number,
                });
            }
        }
        seats
    }

    pub(crate) fn thread_name(self) -> String {
        match self.lane {
            Lane::Pool => format!("voxweir-pool-{}", self.number),
            Lane::Io => "voxweir-io".to_owned(),
            Lane::Custom(n) => format!("voxweir-lane{n}-{}", self.number),
        }
    }
}
