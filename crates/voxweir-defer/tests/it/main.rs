//! Tests of the public API.

#![cfg(not(all(loom, feature = "loom")))]

mod appenders;
mod callbacks;
mod flush;
mod keys;
mod model;
mod postponing;
mod workers;

use voxweir_defer::{Budget, ContextId, Stage};

const DEFAULT: ContextId = ContextId::DEFAULT;

/// Flushes a context, and returns its commands in the order applied.
fn flushed<C>(stage: &mut Stage<C>, context: ContextId, budget: Budget) -> Vec<C> {
    let mut applied = Vec::new();
    let report = stage.flush(context, budget, |command, _| {
        applied.push(command);
        Ok(())
    });
    assert_eq!(report.applied, applied.len());
    applied
}

fn push_all<C>(stage: &mut Stage<C>, worker: usize, commands: impl IntoIterator<Item = C>) {
    for command in commands {
        stage.workers()[worker].push(command).unwrap();
    }
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2),
        failure_persistence: None,
        ..Default::default()
    }
}
