//! Deferred queues: pushing, merging and applying, and appending from outside.

use std::hint::black_box;
use std::sync::Mutex;

use criterion::{Criterion, Throughput};
use voxweir_benches::defer::{APPENDS, BATCH, Command, feed_appenders, feed_from_two_threads};
use voxweir_defer::{Budget, ContextOptions, Stage};

fn push_and_apply(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("defer/push-apply");
    group.throughput(Throughput::Elements(BATCH));
    let by_key =
        || ContextOptions::automatic().with_order_key(|command: &Command| command.effect());
    for (name, workers, options, budget) in [
        (
            "1-worker",
            1,
            ContextOptions::automatic(),
            Budget::UNLIMITED,
        ),
        (
            "8-workers",
            8,
            ContextOptions::automatic(),
            Budget::UNLIMITED,
        ),
        ("8-workers-by-key", 8, by_key(), Budget::UNLIMITED),
        (
            "64-a-flush",
            1,
            ContextOptions::automatic(),
            Budget::commands(64),
        ),
    ] {
        let mut stage = Stage::new(workers, options).expect("the options are valid");
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                for worker in stage.workers() {
                    for number in (worker.index() as u64..black_box(BATCH)).step_by(workers) {
                        worker.push(Command::new(number)).expect("the batch fits");
                    }
                }
                let mut total = 0_u64;
                let mut apply = |command: Command, _: &mut _| {
                    total = total.wrapping_add(command.effect());
                    Ok(())
                };
                while stage.sync(budget, &mut apply).stop.is_some() {}
                total
            });
        });
    }
}

/// What the appenders' unsafe ring is measured against: a locked vector for each thread, swapped out.
fn feed_locked_vectors() -> u64 {
    let lanes = [(); 2].map(|()| Box::new((Mutex::new(Vec::new()), [0_u8; 128])));
    let mut batch: Vec<Command> = Vec::new();
    feed_from_two_threads(
        lanes.each_ref(),
        |lane, command| lane.0.lock().expect("nothing panics").push(command),
        |total| {
            let mut count = 0;
            for lane in &lanes {
                std::mem::swap(&mut batch, &mut lane.0.lock().expect("nothing panics"));
                count += batch.len() as u64;
                *total = batch
                    .drain(..)
                    .map(Command::effect)
                    .fold(*total, u64::wrapping_add);
            }
            count
        },
    )
}

fn external(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("defer/external");
    group
        .throughput(Throughput::Elements(2 * APPENDS))
        .sample_size(20);
    for capacity in [1024, 4096, 65_536] {
        group.bench_function(format!("appenders-of-{capacity}"), |bencher| {
            bencher.iter(|| feed_appenders(capacity))
        });
    }
    group.bench_function("locked-vectors", |bencher| {
        bencher.iter(feed_locked_vectors)
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    push_and_apply(&mut criterion);
    external(&mut criterion);
    criterion.final_summary();
}
