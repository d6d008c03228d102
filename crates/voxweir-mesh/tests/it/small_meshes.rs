//! Meshes small enough to read.

use insta::assert_snapshot;
use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, QuadMesh};
use voxweir_voxel::{BlockId, Chunk, Face, FaceSet};

use crate::worlds::{AIR, BLOCKS, DIRT, GLASS, KEY, STONE, WATER};

fn chunk_of(block_at: fn([usize; 3]) -> BlockId) -> Chunk {
    Chunk::from_fn(|voxel| block_at(voxel.to_array()))
}

fn listing(chunks: &Neighbourhood<'_>, faces: &[Face]) -> String {
    let mut mesh = QuadMesh::default();
    GreedyMesher::new().mesh(chunks, &BLOCKS, &mut Default::default(), &mut mesh);
    let quads = mesh
        .quads()
        .iter()
        .filter(|quad| faces.contains(&quad.face()));
    quads.map(|quad| format!("{quad:?}\n")).collect()
}

#[test]
fn a_box_is_six_quads() {
    let chunk = chunk_of(|at| match at {
        [1..3, 4..7, 8..12] => STONE,
        _ => AIR,
    });
    assert_snapshot!(listing(&Neighbourhood::isolated(KEY, &chunk), &Face::ALL), @"
    NegX 4x3 at (1, 4, 8), block 1, occlusion 0000
    PosX 4x3 at (2, 4, 8), block 1, occlusion 0000
    NegY 2x4 at (1, 4, 8), block 1, occlusion 0000
    PosY 2x4 at (1, 6, 8), block 1, occlusion 0000
    NegZ 2x3 at (1, 4, 8), block 1, occlusion 0000
    PosZ 2x3 at (1, 4, 11), block 1, occlusion 0000
    ");
}

#[test]
fn a_wall_shades_the_floor_beside_it() {
    let chunk = chunk_of(|at| match at {
        [0, 1, _] => DIRT,
        [_, 0, _] => STONE,
        _ => AIR,
    });
    assert_snapshot!(listing(&Neighbourhood::new(KEY, [&chunk; 27]), &[Face::PosX, Face::PosY]), @"
    PosX 32x1 at (0, 1, 0), block 3, occlusion 2200
    PosY 1x32 at (1, 0, 0), block 1, occlusion 2020
    PosY 1x32 at (0, 1, 0), block 3, occlusion 0000
    PosY 29x32 at (2, 0, 0), block 1, occlusion 0000
    PosY 1x32 at (31, 0, 0), block 1, occlusion 0202
    ");
}

#[test]
fn translucent_blocks_hide_only_their_own_kind() {
    let chunk = chunk_of(|at| match at {
        [x @ 0..4, 0, 0] => [STONE, WATER, WATER, GLASS][x],
        _ => AIR,
    });
    assert_snapshot!(listing(&Neighbourhood::isolated(KEY, &chunk), &[Face::NegX, Face::PosX]), @"
    NegX 1x1 at (0, 0, 0), block 1, occlusion 0000
    PosX 1x1 at (0, 0, 0), block 1, occlusion 0000
    NegX 1x1 at (3, 0, 0), block 4, occlusion 0000
    PosX 1x1 at (2, 0, 0), block 2, occlusion 0000
    PosX 1x1 at (3, 0, 0), block 4, occlusion 0000
    ");
}

#[test]
fn a_seam_gets_a_wall_of_ground_but_not_of_water() {
    let sea = chunk_of(|[_, y, _]| if y < 10 { STONE } else { WATER });
    let chunks = Neighbourhood::new(KEY, [&sea; 27]).with_seams(FaceSet::EMPTY.with(Face::PosZ));
    assert_snapshot!(listing(&chunks, &[Face::NegZ, Face::PosZ]), @"
    PosZ 32x1 at (0, 0, 31), block 1, occlusion 1133
    PosZ 32x8 at (0, 1, 31), block 1, occlusion 3333
    PosZ 32x1 at (0, 9, 31), block 1, occlusion 3311
    ");
}
