//! Tests of the public API.

#![cfg(not(all(loom, feature = "loom")))]

mod clock;
mod containers;
mod costs;
mod map;
mod model;
mod rollback;

use std::collections::BTreeMap;

use voxweir_rewind::{TimePoint, View};

fn at(number: u64) -> TimePoint {
    TimePoint::new(number)
}

fn sorted<K: Ord + Clone, V: Clone>(view: &View<K, V>) -> BTreeMap<K, V> {
    view.iter()
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(6),
        failure_persistence: None,
        ..Default::default()
    }
}
