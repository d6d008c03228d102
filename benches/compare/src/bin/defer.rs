//! Deferred queues against bevy_ecs's `CommandQueue` and crossbeam's `SegQueue`.
//!
//! bevy_ecs is built without `std`, which spares it a `catch_unwind` for each command, and its
//! commands look nothing up in the world. `SegQueue` is unbounded, so its threads never wait.
//! bevy_ecs has one queue and sorts nothing, in the rows with keys too.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy_ecs::world::{CommandQueue, World};
use crossbeam_queue::SegQueue;
use voxweir_benches::defer::{
    APPENDS, BATCH, Command, feed_appenders, feed_from_two_threads, shuffled_batches,
    sparse_batches,
};
use voxweir_compare::{Suite, TimeUnit};
use voxweir_defer::{Budget, ContextOptions, Stage};

/// What both sides apply their commands to. It is as cheap a target as a bevy command can reach.
static TOTAL: AtomicU64 = AtomicU64::new(0);

#[inline]
fn apply(command: Command) {
    TOTAL.store(
        TOTAL.load(Ordering::Relaxed).wrapping_add(command.effect()),
        Ordering::Relaxed,
    );
}

/// Each call pushes and applies the next of `batches`, which are the commands' numbers.
fn race_push_and_apply(
    suite: &mut Suite,
    case: &str,
    workers: usize,
    options: ContextOptions<Command>,
    batches: &[Vec<u64>],
) {
    assert_eq!(size_of::<Command>(), 24);
    let mut stage = Stage::new(workers, options).expect("the options are valid");
    let (mut our_batches, mut their_batches) = (batches.iter().cycle(), batches.iter().cycle());
    let mut ours = || {
        let batch = our_batches.next().expect("the batches are a cycle");
        let shares = black_box(batch).chunks(batch.len() / workers);
        for (worker, share) in stage.workers().iter_mut().zip(shares) {
            for &number in share {
                worker.push(Command::new(number)).expect("the batch fits");
            }
        }
        stage.sync(Budget::UNLIMITED, |command, _| {
            apply(command);
            Ok(())
        });
        TOTAL.swap(0, Ordering::Relaxed)
    };
    let (mut world, mut queue) = (World::new(), CommandQueue::default());
    let mut theirs = || {
        for &number in black_box(their_batches.next().expect("the batches are a cycle")) {
            let command = Command::new(number);
            queue.push(move |_: &mut World| apply(command));
        }
        queue.apply(&mut world);
        TOTAL.swap(0, Ordering::Relaxed)
    };
    assert_eq!(ours(), theirs());
    let unit = TimeUnit::nanoseconds().per(BATCH as usize, "command");
    suite
        .row(case, "bevy-ecs")
        .in_cpu_time()
        .time(unit, ours, theirs);
}

fn race_external(suite: &mut Suite) {
    // The capacity that a context has by default.
    let ours = || feed_appenders(4096);
    let queue = SegQueue::new();
    let theirs = || {
        feed_from_two_threads(
            [&queue; 2],
            |queue, command| queue.push(command),
            |total| {
                let commands = std::iter::from_fn(|| queue.pop());
                commands.fold(0, |count, command| {
                    *total = total.wrapping_add(command.effect());
                    count + 1
                })
            },
        )
    };
    assert_eq!(ours(), theirs());
    let unit = TimeUnit::nanoseconds().per(2 * APPENDS as usize, "command");
    suite.row("external", "segqueue").time(unit, ours, theirs);
}

fn main() {
    let mut suite = Suite::from_arguments("defer");
    let by_key = || ContextOptions::automatic().with_order_key(Command::key);
    for (case, workers, options, batches) in [
        (
            "push-apply",
            1,
            ContextOptions::automatic(),
            vec![(0..BATCH).collect()],
        ),
        ("push-apply-keyed", 4, by_key(), shuffled_batches()),
        ("push-apply-sparse-keys", 4, by_key(), sparse_batches()),
    ] {
        race_push_and_apply(&mut suite, case, workers, options, &batches);
    }
    if suite.wants("external") {
        race_external(&mut suite);
    }
    suite.finish();
}
