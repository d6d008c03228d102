use dot_vox::{Color, DotVoxData, Model, Size, Voxel};
use voxweir_vox::ReadError;
use voxweir_voxel::{Block, BlockRegistry, RegistryError};

use crate::file::*;
use crate::{Cells, cells};

/// A row with a voxel of every index, in order.
fn swatches() -> Vec<u8> {
    let voxels: Vec<_> = (1..=255).map(|index| [index, 0, 0, index]).collect();
    model([256, 1, 1], &voxels)
}

fn colours(chunks: &[Vec<u8>]) -> Vec<[u8; 3]> {
    cells(&file(150, chunks)).into_values().collect()
}

#[test]
fn the_default_palette_is_the_one_that_dot_vox_ships() {
    let theirs = dot_vox::DEFAULT_PALETTE
        .iter()
        .map(|colour| [colour.r, colour.g, colour.b]);
    assert_eq!(colours(&[swatches()]), theirs.take(255).collect::<Vec<_>>());
}

#[test]
fn a_short_palette_ends_in_the_default_one_and_alpha_is_ignored() {
    let mut expected = colours(&[swatches()]);
    expected[..2].copy_from_slice(&[[1, 2, 3], [4, 5, 6]]);
    assert_eq!(
        colours(&[swatches(), chunk(b"RGBA", &[1, 2, 3, 0, 4, 5, 6, 128])]),
        expected
    );
}

#[test]
fn a_file_that_dot_vox_writes_reads_back() {
    let voxels: Vec<_> = (0..255)
        .map(|i| Voxel {
            x: i % 10,
            y: i / 10,
            z: i % 7,
            i,
        })
        .collect();
    let colour = |i: u8| Color {
        r: i,
        g: !i,
        b: 40,
        a: 255,
    };
    let data = DotVoxData {
        version: 150,
        index_map: dot_vox::DEFAULT_INDEX_MAP.to_vec(),
        models: vec![Model {
            size: Size { x: 10, y: 26, z: 7 },
            voxels: voxels.clone(),
        }],
        palette: (0..=255).map(colour).collect(),
        materials: Vec::new(),
        scenes: Vec::new(),
        layers: Vec::new(),
    };
    let mut file = Vec::new();
    data.write_vox(&mut file).unwrap();
    let cell = |Voxel { x, y, z, i }| {
        (
            [i32::from(x) - 5, i32::from(y) - 13, i32::from(z) - 3],
            [i, !i, 40],
        )
    };
    assert_eq!(
        cells(&file),
        voxels.into_iter().map(cell).collect::<Cells>()
    );
}

#[test]
fn only_colours_that_are_placed_join_the_registry_and_only_once() {
    let file = file(150, &[dot(7), dot(8), reds()]);
    let mut blocks = BlockRegistry::new();
    let first = voxweir_vox::read(&file, &mut blocks).unwrap();
    assert_eq!(voxweir_vox::read(&file, &mut blocks), Ok(first));
    assert_eq!(blocks.as_slice()[1..], [Block::of_colour([7, 0, 0])]);
}

#[test]
fn a_registry_that_fills_up_halfway_is_left_unchanged() {
    let mut blocks = BlockRegistry::new();
    for number in 0..65_500 {
        blocks
            .register(Block::invisible(&number.to_string()))
            .unwrap();
    }
    let result = voxweir_vox::read(&file(150, &[swatches()]), &mut blocks);
    assert!(matches!(
        result,
        Err(ReadError::Registry(RegistryError::Full(_)))
    ));
    assert_eq!(blocks.as_slice().len(), 65_501);
}
