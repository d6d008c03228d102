use proptest::prelude::*;
use voxweir_voxel::{BlockBox, BlockPos, COORDINATE_LIMIT as LIMIT, ChunkKey, MAX_LEVEL};

fn any_block() -> impl Strategy<Value = BlockPos> {
    let coordinate = prop_oneof![-70..70, -LIMIT..=LIMIT, Just(LIMIT), Just(-LIMIT)];
    prop::array::uniform3(coordinate).prop_map(BlockPos::from)
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_block_is_found_again_through_its_chunk(block in any_block()) {
        prop_assert_eq!(ChunkKey::containing(block, 0).block_at(block.in_chunk()), block);
    }

    #[test]
    fn keys_nest_as_an_octree(block in any_block(), level in 0..MAX_LEVEL) {
        let key = ChunkKey::containing(block, level);
        let parent = key.parent().unwrap();
        prop_assert!(key.bounds().contains(block));
        prop_assert_eq!(parent, ChunkKey::containing(block, level + 1));
        prop_assert_eq!(parent.children().unwrap()[key.octant()], key);
        prop_assert_eq!(key.ancestors().count(), usize::from(MAX_LEVEL - level));
    }
}

#[test]
fn distance_runs_to_the_nearest_point() {
    let key = ChunkKey::new(1, [-1, 0, 0]);
    assert_eq!(key.distance_squared([-1.0, 64.0, 5.0]), 0.0);
    assert_eq!(key.distance_squared([3.0, 68.0, 5.0]), 25.0);
    assert_eq!(key.distance_squared([-66.0, 1.0, -1.0]), 5.0);
}

#[test]
fn a_box_includes_both_corners_in_either_order() {
    let blocks = BlockBox::new(BlockPos::new(32, 0, -1), BlockPos::new(0, 31, -1));
    assert_eq!(blocks.size(), [33, 32, 1]);
    let covering: Vec<_> = ChunkKey::covering(blocks, 0)
        .map(ChunkKey::coords)
        .collect();
    assert_eq!(covering, [[0, 0, -1], [1, 0, -1]]);
    assert_eq!(
        blocks.intersection(ChunkKey::new(0, [0, 0, 0]).bounds()),
        None
    );
}
