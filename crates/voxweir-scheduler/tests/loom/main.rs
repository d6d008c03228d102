//! The real scheduler, with all its threads, under loom.
//!
//! A lost wake-up shows as a deadlock. A panic inside a job is contained like any other, so every
//! model checks its jobs' outcomes.

#![cfg(all(loom, feature = "loom"))]

mod cancel;
mod exchange;
mod loans;
mod shutdown;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use voxweir_scheduler::{Cancelled, Context, Finished, Scheduler, SchedulerOptions, Threads};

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
    fn count(runs: &mut u8, _: &Context) -> Result<(), Cancelled> {
        *runs += 1;
        Ok(())
    }
    Scheduler::new(options(workers), || count).unwrap()
}

fn next<J, B>(scheduler: &mut Scheduler<J, B>) -> Finished<J> {
    assert!(scheduler.wait());
    scheduler.pop_finished().unwrap()
}
