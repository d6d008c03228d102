use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use voxweir_voxel::{
    BlockBox, BlockId, BlockPos, COORDINATE_LIMIT, ChunkKey, Extent, Generator, MAX_LEVEL, Model,
    ModelGenerator,
};

type Writes = Vec<(BlockPos, BlockId)>;

fn filled(low: [i32; 3], size: [i32; 3], block: u16) -> impl Iterator<Item = (BlockPos, BlockId)> {
    (0..size[0] * size[1] * size[2]).map(move |i| {
        let [x, y, z] = [i % size[0], i / size[0] % size[1], i / (size[0] * size[1])];
        let position = BlockPos::new(low[0] + x, low[1] + y, low[2] + z);
        (position, BlockId::new(block))
    })
}

/// Overlapping boxes, some of air, from a few blocks to most of a chunk.
fn writes() -> impl Strategy<Value = Writes> {
    let corner = prop::array::uniform3(prop_oneof![-36..4, Just(-32)]);
    let size = prop_oneof![prop::array::uniform3(1..6), prop::array::uniform3(14..31)];
    prop::collection::vec((corner, size, 0..4u16), 0..6).prop_map(|boxes| {
        let fill = |(low, size, block)| filled(low, size, block);
        boxes.into_iter().flat_map(fill).collect()
    })
}

fn reference(writes: &Writes) -> BTreeMap<BlockPos, BlockId> {
    let mut blocks = BTreeMap::new();
    blocks.extend(writes.iter().copied());
    blocks.retain(|_, block| !block.is_air());
    blocks
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn a_model_holds_the_last_write_to_each_position(writes in writes()) {
        let (model, expected) = (Model::from_iter(writes.clone()), reference(&writes));
        prop_assert_eq!(&model.iter().collect::<BTreeMap<_, _>>(), &expected);
        prop_assert_eq!(model.block_count(), expected.len() as u64);
        let boxes = expected.keys().map(|&position| BlockBox::new(position, position));
        prop_assert_eq!(model.bounds(), boxes.reduce(BlockBox::union));
        for (position, _) in &writes {
            prop_assert_eq!(model.get(*position), expected.get(position).copied().unwrap_or_default());
        }
        let window = BlockBox::new(BlockPos::new(-33, -20, -9), BlockPos::new(2, -1, 40));
        let mut inside = expected.clone();
        inside.retain(|&position, _| window.contains(position));
        prop_assert_eq!(model.iter_within(window).collect::<BTreeMap<_, _>>(), inside);
        prop_assert_eq!(model, Model::from_iter(expected));
    }

    #[test]
    fn a_coarse_voxel_holds_one_of_its_blocks(writes in writes(), level in 0..5u8) {
        let world = ModelGenerator::new(writes.iter().copied().collect());
        let mut expected = BTreeMap::<BlockPos, BTreeSet<BlockId>>::new();
        for (position, block) in reference(&writes) {
            let corner = position.to_array().map(|c| c >> level << level);
            expected.entry(corner.into()).or_default().insert(block);
        }
        let around = BlockBox::new([-40; 3].into(), [40; 3].into());
        for key in ChunkKey::covering(around, level) {
            let chunk = world.generate(key, &());
            prop_assert_eq!(world.is_air(key), chunk.non_air().next().is_none());
            for (voxel, block) in chunk.non_air() {
                let inside = expected.remove(&key.block_at(voxel));
                prop_assert!(inside.is_some_and(|blocks| blocks.contains(&block)));
            }
        }
        prop_assert!(expected.is_empty());
    }
}

#[test]
fn distant_blocks_cost_little_and_survive_at_every_level() {
    let ends = [-COORDINATE_LIMIT, COORDINATE_LIMIT].map(|c| BlockPos::from([c; 3]));
    let world = ModelGenerator::new(ends.map(|end| (end, BlockId::new(7))).into_iter().collect());
    assert!(world.model().heap_bytes() < 200);
    assert_eq!(world.extent(), Extent::Bounded(BlockBox::LIMIT));
    assert_eq!(world.model().iter_within(BlockBox::LIMIT).count(), 2);
    for level in 0..=MAX_LEVEL {
        assert!(world.is_air(ChunkKey::new(level, [0; 3])));
        for key in ends.map(|end| ChunkKey::containing(end, level)) {
            assert!(!world.is_air(key));
            assert_eq!(world.generate(key, &()).non_air().count(), 1);
        }
    }
}

#[test]
fn a_thin_cover_stays_on_top() {
    let lawn = filled([0; 3], [16, 7, 16], 1).chain(filled([0, 7, 0], [16, 1, 16], 2));
    let chunk = ModelGenerator::new(lawn.collect()).generate(ChunkKey::new(3, [0; 3]), &());
    let blocks: Vec<_> = chunk.non_air().map(|(_, block)| block.get()).collect();
    assert_eq!(blocks, [2; 4]);
}

#[test]
fn an_empty_model_is_an_empty_world() {
    let world = ModelGenerator::new(Model::default());
    assert!(world.model().is_empty());
    assert_eq!(world.extent(), Extent::Empty);
}
