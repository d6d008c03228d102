//! The scheduler's throughput, what a frame costs the main thread, and what a re-ranking costs.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput};
use voxweir_benches::requests::{self, Order, PER_FRAME};
use voxweir_scheduler::{RequestId, Scheduler, Threads};

fn throughput(criterion: &mut Criterion) {
    let orders = requests::orders(100_000);
    let mut scheduler = requests::scheduler(Threads::Workers(2));
    let mut group = criterion.benchmark_group("scheduler");
    group.throughput(Throughput::Elements(orders.len() as u64));
    group.bench_function("throughput", |bencher| {
        bencher.iter(|| {
            let frames = orders
                .chunks(PER_FRAME)
                .map(|orders| requests::frame(&mut scheduler, orders));
            frames.sum::<u64>() + requests::drain(&mut scheduler)
        });
    });
}

/// A stepped scheduler whose pool never runs, so that a fixed number of requests stay pending.
struct Backlog {
    scheduler: Scheduler<u64>,
    ids: VecDeque<RequestId>,
    viewer: f64,
}

impl Backlog {
    fn new(pending: usize) -> Self {
        let scheduler = requests::scheduler(Threads::Stepped);
        let mut backlog = Self {
            scheduler,
            ids: VecDeque::new(),
            viewer: 0.0,
        };
        backlog.submit(&requests::orders(pending));
        backlog.scheduler.exchange();
        backlog.scheduler.step_process();
        backlog
    }

    fn submit(&mut self, orders: &[Order]) {
        let submit = |order: &Order| self.scheduler.submit(order.request(), order.value).unwrap();
        self.ids.extend(orders.iter().map(submit));
    }

    fn move_viewer(&mut self) {
        self.viewer = (self.viewer + 8.0) % 512.0;
        self.scheduler.set_viewers([[self.viewer, 0.0, 0.0]]);
    }

    /// The main thread's part of a frame in which `orders` replace as many old requests.
    fn frame(&mut self, orders: &[Order]) -> usize {
        for id in self.ids.drain(..orders.len()) {
            self.scheduler.cancel(id);
        }
        self.submit(orders);
        self.scheduler.exchange();
        std::iter::from_fn(|| self.scheduler.pop_finished()).count()
    }
}

fn backlog(criterion: &mut Criterion) {
    let orders = requests::orders(PER_FRAME);
    let mut group = criterion.benchmark_group("scheduler");
    group
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    for pending in [10_000, 100_000] {
        let mut backlog = Backlog::new(pending);
        group.bench_function(BenchmarkId::new("rerank", pending), |bencher| {
            bencher.iter(|| {
                backlog.move_viewer();
                backlog.frame(&[]);
                backlog.scheduler.step_process();
            });
        });
        group.bench_function(BenchmarkId::new("main-thread-frame", pending), |bencher| {
            bencher.iter_custom(|frames| {
                let timed_frame = |_| {
                    let start = Instant::now();
                    std::hint::black_box(backlog.frame(&orders));
                    let elapsed = start.elapsed();
                    backlog.scheduler.step_process();
                    elapsed
                };
                (0..frames).map(timed_frame).sum()
            });
        });
    }
}

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    throughput(criterion);
    backlog(criterion);
    criterion.final_summary();
}
