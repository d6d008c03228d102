//! Races the scheduler against rayon for the main thread's time, and against a locked heap for
//! throughput. Every side has two workers, and hands each job's result back to the main thread.

mod locked_heap;
mod rayon_batch;
mod rayon_pool;

use std::time::{Duration, Instant};

use voxweir_benches::requests::{self, Order, PER_FRAME};
use voxweir_compare::{Suite, TimeUnit};
use voxweir_scheduler::{Scheduler, Threads};

use crate::locked_heap::LockedHeap;
use crate::rayon_batch::RayonBatch;
use crate::rayon_pool::RayonPool;

const WORKERS: usize = 2;
const FRAMES_PER_SAMPLE: usize = 16;
/// The part of a frame that is not measured, in which the workers finish and fall asleep.
const REST_OF_FRAME: Duration = Duration::from_millis(1);

/// One side of a race.
trait Side {
    /// Submits `orders`, and returns the sum of the results that are ready.
    fn frame(&mut self, orders: &[Order]) -> u64;

    /// Waits for everything outstanding, and returns the sum of the results.
    fn drain(&mut self) -> u64;
}

impl Side for Scheduler<u64> {
    fn frame(&mut self, orders: &[Order]) -> u64 {
        requests::frame(self, orders)
    }

    fn drain(&mut self) -> u64 {
        requests::drain(self)
    }
}

/// Ours, with a call to submit each request and another to collect it.
struct OneByOne<'a>(&'a mut Scheduler<u64>);

impl Side for OneByOne<'_> {
    fn frame(&mut self, orders: &[Order]) -> u64 {
        requests::frame_one_by_one(self.0, orders)
    }

    fn drain(&mut self) -> u64 {
        self.0.drain()
    }
}

/// Nanoseconds that the main thread spends to submit and collect one request, wake-ups included.
fn main_thread_cost(side: &mut impl Side, orders: &[Order]) -> f64 {
    // The first frame has nothing to collect, so it does not count.
    let mut sum = side.frame(orders);
    let mut spent = Duration::ZERO;
    for _ in 0..FRAMES_PER_SAMPLE {
        std::thread::sleep(REST_OF_FRAME);
        let start = Instant::now();
        sum += side.frame(orders);
        spent += start.elapsed();
    }
    let frames = FRAMES_PER_SAMPLE as u64 + 1;
    assert_eq!(sum + side.drain(), requests::checksum(orders) * frames);
    spent.as_nanos() as f64 / (FRAMES_PER_SAMPLE * orders.len()) as f64
}

/// Submits `orders` as fast as it can, a frame at a time, and waits for them all.
fn run_all(side: &mut impl Side, orders: &[Order], checksum: u64) {
    let sum: u64 = orders
        .chunks(PER_FRAME)
        .map(|orders| side.frame(orders))
        .sum();
    assert_eq!(sum + side.drain(), checksum);
}

fn main() {
    let mut suite = Suite::from_arguments("scheduler");
    let mut ours = requests::scheduler(Threads::Workers(WORKERS));

    let orders = requests::orders(PER_FRAME);
    let mut rayon = RayonPool::new(WORKERS);
    suite.row("main-thread", "rayon").measure(
        "ns/request",
        || main_thread_cost(&mut OneByOne(&mut ours), &orders),
        || main_thread_cost(&mut rayon, &orders),
    );

    let mut batch = RayonBatch::new(WORKERS);
    suite.row("main-thread", "rayon-batch").measure(
        "ns/request",
        || main_thread_cost(&mut ours, &orders),
        || main_thread_cost(&mut batch, &orders),
    );
    suite.row("main-thread-one-by-one", "rayon-batch").measure(
        "ns/request",
        || main_thread_cost(&mut OneByOne(&mut ours), &orders),
        || main_thread_cost(&mut batch, &orders),
    );

    let orders = requests::orders(100_000);
    let checksum = requests::checksum(&orders);
    let mut heap = LockedHeap::new(WORKERS);
    suite.row("throughput", "mutex-heap").time(
        TimeUnit::nanoseconds().per(orders.len(), "job"),
        || run_all(&mut ours, &orders, checksum),
        || run_all(&mut heap, &orders, checksum),
    );

    suite.finish();
}
