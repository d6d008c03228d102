//! Models of everything that two threads can do to one map, clock or container at once.

#![cfg(all(loom, feature = "loom"))]

mod clock;
mod containers;
mod pulls;

use voxweir_rewind::{HistoryOptions, Publisher};

fn check(preemptions: usize, model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.max_branches = 10_000;
    builder.check(model);
}

fn map(max_commits: usize) -> Publisher<u8, u64> {
    Publisher::with_options(HistoryOptions::new().with_max_commits(max_commits))
}

fn commit(publisher: &mut Publisher<u8, u64>, time: u64, value: u64) {
    publisher.insert(0, value);
    publisher.commit(time.into()).unwrap();
}
