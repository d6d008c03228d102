//! The real scheduler, with all its threads, under loom.
//!
//! A lost wake-up shows as a deadlock. A panic inside a job is contained like any other, so every
//! model checks its jobs' outcomes.

#![cfg(all(loom, feature = "loom"))]

mod amendments;
mod batches;
mod cancel;
mod dependencies;
mod exchange;
mod loans;
mod shutdown;
mod waking;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use voxweir_scheduler::{
    Cancelled, Context, Finished, Outcome, RequestId, Scheduler, SchedulerOptions, Threads,
};

/// Runs `scenario` in every order with up to `preemptions`, and returns all that it ever returned.
fn explore<T: Ord + Send + 'static>(preemptions: usize, scenario: fn() -> T) -> Vec<T> {
    let seen = Arc::new(Mutex::new(BTreeSet::new()));
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check({
        let seen = Arc::clone(&seen);
        move || {
            let result = scenario();
            seen.lock().unwrap().insert(result);
        }
    });
    std::mem::take(&mut *seen.lock().unwrap())
        .into_iter()
        .collect()
}

fn options(workers: usize) -> SchedulerOptions {
    let mut options = SchedulerOptions::new(Threads::Workers(workers));
    (options.max_pool_batch, options.max_io_batch) = (2, 2);
    options
}

/// A scheduler whose jobs count how many times they have run.
fn counting(workers: usize) -> Scheduler<u8> {
    Scheduler::new(options(workers), || count).unwrap()
}

fn count(runs: &mut u8, _: &Context) -> Result<(), Cancelled> {
    *runs += 1;
    Ok(())
}

/// Waits for everything outstanding.
fn drain<J, B>(scheduler: &mut Scheduler<J, B>) -> Vec<Finished<J>> {
    scheduler.wait_for(usize::MAX);
    let finished = std::iter::from_fn(|| scheduler.pop_finished()).collect();
    assert_eq!(scheduler.outstanding(), 0);
    finished
}

/// The place among `ids` of each request that was done, in the order of their results. Those must
/// have run once, and the others must have been cancelled before they ran.
fn done(ids: &[RequestId], finished: Vec<Finished<u8>>) -> Vec<usize> {
    assert_eq!(ids.len(), finished.len());
    let was_done = |it: &Finished<u8>| match (&it.outcome, it.job) {
        (Outcome::Done, 1) => true,
        (Outcome::Cancelled, 0) => false,
        ending => panic!("{ending:?}"),
    };
    let place = |it: Finished<u8>| ids.iter().position(|&id| id == it.id).unwrap();
    finished.into_iter().filter(was_done).map(place).collect()
}

fn next<J, B>(scheduler: &mut Scheduler<J, B>) -> Finished<J> {
    assert!(scheduler.wait());
    scheduler.pop_finished().unwrap()
}
