//! A stream of empty jobs, scattered over three priorities and a cube of space.

use voxweir_scheduler::{Context, Kind, Lane, Request, Scheduler, SchedulerOptions, Threads};

/// How many requests a frame submits.
pub const PER_FRAME: usize = 1_000;

/// What every side of a race is told about one job.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    /// Lower runs sooner.
    pub priority: u8,
    /// Within 512 of the viewer, at the origin, on each axis.
    pub position: [f64; 3],
    /// The job's input.
    pub value: u64,
}

impl Order {
    /// The order as the scheduler takes it.
    #[inline]
    pub fn request(&self) -> Request {
        Request::new(Kind::new(Lane::Pool, self.priority)).at(self.position)
    }

    /// What a peer sorts by: the priority above the squared distance.
    #[inline]
    pub fn rank(&self) -> u64 {
        let squared_distance: f64 = self.position.iter().map(|axis| axis * axis).sum();
        u64::from(self.priority) << 56 | squared_distance as u64
    }
}

/// The same `count` orders on every call.
pub fn orders(count: usize) -> Vec<Order> {
    let order = |value: u64| {
        let bits = value.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let bits = (bits ^ bits >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        Order {
            priority: [20, 25, 25, 50][(bits >> 62) as usize],
            position: [30, 40, 50].map(|shift| (bits >> shift & 1023) as f64 - 512.0),
            value,
        }
    };
    (0..count as u64).map(order).collect()
}

/// All that a job does: just enough to prove that it ran.
#[inline]
pub fn work(value: u64) -> u64 {
    value * 3 + 1
}

/// The sum of the results of `orders`.
pub fn checksum(orders: &[Order]) -> u64 {
    orders.iter().map(|order| work(order.value)).sum()
}

/// A scheduler that runs [`work`], with a viewer at the origin. Only its capacity is not the default.
///
/// # Panics
///
/// If its threads cannot be started.
pub fn scheduler(threads: Threads) -> Scheduler<u64> {
    let mut options = SchedulerOptions::new(threads);
    options.capacity = 1 << 20;
    let worker = |value: &mut u64, _: &Context| {
        *value = work(*value);
        Ok(())
    };
    let mut scheduler = Scheduler::new(options, || worker).expect("threads start");
    scheduler.set_viewers([[0.0; 3]]);
    scheduler
}

/// One frame: submits `orders`, exchanges, and returns the sum of the results that were ready.
///
/// # Panics
///
/// If the scheduler is full.
pub fn frame(scheduler: &mut Scheduler<u64>, orders: &[Order]) -> u64 {
    let requests = orders.iter().map(|order| (order.request(), order.value));
    scheduler.submit_all(requests).expect("there is room");
    scheduler.exchange();
    collect(scheduler)
}

/// The same frame, with a call to submit each request and another to collect it.
///
/// # Panics
///
/// If the scheduler is full.
pub fn frame_one_by_one(scheduler: &mut Scheduler<u64>, orders: &[Order]) -> u64 {
    for order in orders {
        scheduler
            .submit(order.request(), order.value)
            .expect("there is room");
    }
    scheduler.exchange();
    std::iter::from_fn(|| scheduler.pop_finished())
        .map(|finished| finished.job)
        .sum()
}

/// Waits for everything outstanding, and returns the sum of the results.
pub fn drain(scheduler: &mut Scheduler<u64>) -> u64 {
    scheduler.wait_for(usize::MAX);
    collect(scheduler)
}

fn collect(scheduler: &mut Scheduler<u64>) -> u64 {
    let mut sum = 0;
    scheduler.pop_all_finished(|finished| sum += finished.job);
    sum
}
