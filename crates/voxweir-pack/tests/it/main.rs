//! Packs that the tests write themselves.

mod animation;
mod blockstates;
mod budget;
mod conventions;
mod files;
mod geometry;
mod models;
mod refusals;
mod seen;
mod stack;

use proptest::test_runner::{Config, RngSeed};
use voxweir_pack::voxel::Block;

const GREY: [u8; 3] = [100; 3];

/// An opaque cube in the game's namespace.
fn plain(name: &str) -> Block {
    Block::opaque(&format!("minecraft:{name}"), GREY)
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
