//! What the unit tests share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use proptest::test_runner::{Config, RngSeed};
use voxweir_mesh::{Quad, QuadMesh};
use voxweir_voxel::{BlockId, BlockRegistry, Face, VoxelPos};

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Keeps other tests from the validation layer, which can crash while several threads make devices.
///
/// The unit tests are published, so they cannot take their turns through the Vulkan fixture.
pub(crate) fn validation_turn() -> MutexGuard<'static, ()> {
    static LAYER: Mutex<()> = Mutex::new(());
    LAYER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A mesh of this many opaque quads, which take each facing in turn.
pub(crate) fn mesh_of(quads: usize, block: u16) -> QuadMesh {
    let quad = |index: usize| {
        let position = VoxelPos::new(index * 7 % 32, index * 3 % 32, index * 5 % 32);
        Quad::new(position, Face::ALL[index % 6], [1, 1], BlockId::new(block))
    };
    QuadMesh::from_quads((0..quads).map(quad), &BlockRegistry::new())
}
