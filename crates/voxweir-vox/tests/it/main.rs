//! The reader, checked on files that the tests write themselves.

mod damage;
mod file;
mod limits;
mod materials;
mod palette;
mod placement;
mod reference;
mod writing;

use std::collections::BTreeMap;

use proptest::test_runner::{Config, RngSeed};
use voxweir_voxel::{BlockRegistry, Opacity};

/// The colour of each cell, in the file's own z-up axes.
type Cells = BTreeMap<[i32; 3], [u8; 3]>;

fn cells(file: &[u8]) -> Cells {
    let mut blocks = BlockRegistry::new();
    let model = voxweir_vox::read(file, &mut blocks).unwrap();
    let cell = |(position, id): (voxweir_voxel::BlockPos, _)| {
        assert_eq!(blocks.opacity(id), Opacity::Opaque);
        let [r, g, b, _] = blocks.get(id).unwrap().colour();
        ([position.x, -1 - position.z, position.y], [r, g, b])
    };
    model.iter().map(cell).collect()
}

fn positions(file: &[u8]) -> Vec<[i32; 3]> {
    cells(file).into_keys().collect()
}

/// Also checks what holds for every error: it is one line, and the registry is untouched.
fn refusal(file: &[u8]) -> voxweir_vox::ReadError {
    let mut blocks = BlockRegistry::new();
    let error = voxweir_vox::read(file, &mut blocks).unwrap_err();
    assert_eq!(blocks.as_slice().len(), 1);
    assert!(!error.to_string().contains(char::is_control));
    error
}

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
