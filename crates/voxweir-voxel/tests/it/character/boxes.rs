//! Merged collision boxes, against each block's own.

use proptest::prelude::*;
use voxweir_voxel::{BlockId, BlockPos, Chunk, ChunkKey, CollisionBox, Surroundings, VoxelPos};

use super::scene::*;

const KEY: ChunkKey = ChunkKey::new(0, [-30_000_000, 1, 30_000_000]);

fn corners(it: &CollisionBox) -> Cuboid {
    [it.min(), it.max()].map(|corner| corner.map(f64::from))
}

fn shared_volume(a: Cuboid, b: Cuboid) -> f64 {
    let side = |axis: usize| (a[1][axis].min(b[1][axis]) - a[0][axis].max(b[0][axis])).max(0.0);
    side(0) * side(1) * side(2)
}

/// Bricks of one kind each, some of which lie across the chunk's sides.
fn scenes() -> impl Strategy<Value = Scene> {
    let corner = prop::array::uniform3(prop_oneof![-2..4, 26..32]);
    let brick = (
        corner,
        prop::array::uniform3(1..5),
        prop_oneof![AIR..=STONE, AIR..=PLANT],
    );
    prop::collection::vec(brick, 0..25).prop_map(|bricks| {
        let mut scene = Scene::new();
        for ([x, y, z], [width, height, depth], kind) in bricks {
            for n in 0..width * height * depth {
                scene.insert(
                    [
                        x + n % width,
                        y + n / width % height,
                        z + n / width / height,
                    ],
                    kind,
                );
            }
        }
        scene
    })
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn the_boxes_fill_just_what_the_blocks_do(scene in scenes()) {
        let block_at = lookup(&scene, KEY.origin().to_array());
        let chunk = Chunk::from_fn(|voxel| block_at(KEY.block_at(voxel)).unwrap());
        let outside = |at| block_at(at).filter(|_| !KEY.bounds().contains(at));
        let merged = Surroundings::new(&BLOCKS, outside).collision_boxes(KEY, &chunk).unwrap();
        let merged: Vec<_> = merged.iter().map(corners).collect();
        let inside = scene.keys().filter(|at| at.iter().all(|c| (0..32).contains(c)));
        let plain: Vec<_> = inside.flat_map(|&at| solids_at(&scene, at)).collect();
        prop_assert!(merged.len() <= plain.len());

        // Whatever one list fills, the other fills too. A fence overlaps the block above it, and may count twice.
        let has_fences = scene.values().any(|&kind| kind == FENCE);
        for (these, those) in [(&merged, &plain), (&plain, &merged)] {
            for &cuboid in these {
                let whole = shared_volume(cuboid, cuboid);
                let covered: f64 = those.iter().map(|&other| shared_volume(cuboid, other)).sum();
                prop_assert!(whole > 0.0 && (covered == whole || has_fences && covered > whole), "{cuboid:?}");
            }
        }
    }
}

fn count(key: ChunkKey, kind_at: impl Fn([usize; 3]) -> u16) -> usize {
    let chunk = Chunk::from_fn(|voxel| BlockId::new(kind_at(voxel.to_array())));
    let surroundings = Surroundings::new(&BLOCKS, |_| Some(BlockId::AIR));
    surroundings.collision_boxes(key, &chunk).unwrap().len()
}

#[test]
fn plain_things_are_few_boxes() {
    assert_eq!(
        [AIR, WATER, PLANT, STONE].map(|kind| count(KEY, |_| kind)),
        [0, 0, 0, 1]
    );
    let row = |kind| {
        count(
            KEY,
            move |[x, y, _]| if [x, y] == [5, 5] { kind } else { AIR },
        )
    };
    assert_eq!([SLAB, STAIRS, FENCE].map(row), [1, 2, 1]);
    let is_wall = |at: [usize; 3]| at.iter().any(|c| c % 31 == 0);
    assert_eq!(count(KEY, |at| if is_wall(at) { STONE } else { AIR }), 6);
}

#[test]
fn a_coarse_voxel_is_a_wide_cube_or_nothing() {
    let mut chunk = Chunk::default();
    chunk.set(VoxelPos::new(1, 2, 3), BlockId::new(SLAB));
    chunk.set(VoxelPos::new(9, 9, 9), BlockId::new(FENCE));
    let boxes =
        Surroundings::new(&BLOCKS, |_| None).collision_boxes(ChunkKey::new(3, [0; 3]), &chunk);
    let placed: Vec<_> = boxes
        .unwrap()
        .iter()
        .map(|it| (it.centre(), it.half_extents()))
        .collect();
    assert_eq!(placed, [([12.0, 20.0, 28.0], [4.0; 3])]);
}

#[test]
fn a_fence_beside_an_unknown_chunk_has_no_answer_yet() {
    let mut chunk = Chunk::default();
    chunk.set(VoxelPos::new(31, 2, 3), BlockId::new(FENCE));
    let boxes =
        Surroundings::new(&BLOCKS, |_| None).collision_boxes(ChunkKey::new(0, [0; 3]), &chunk);
    assert_eq!(boxes.unwrap_err().position(), BlockPos::new(32, 2, 3));
}
