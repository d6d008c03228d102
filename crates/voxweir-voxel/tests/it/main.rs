//! The vocabulary, checked against plain reference models.

mod attachment;
mod character;
mod chunk;
mod compressed;
mod decoration;
mod key;
mod model;
mod position;
mod ray;
mod registry;
mod shape;
mod shape_casts;
mod states;
mod sweep;
mod volume;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
