use std::collections::{BTreeMap, BTreeSet};

use voxweir_voxel::{
    BlockId, BlockPos, COORDINATE_LIMIT, ChunkKey, Generator, MAX_LEVEL, Opacity, VoxelPos,
};

use crate::patch::{World, is_ground};

const FAR: i32 = COORDINATE_LIMIT - 16_384;

#[test]
fn every_kind_of_country_is_found_on_both_sides_of_zero_and_at_the_limits() {
    let world = World::new(1);
    let mut maps = BTreeSet::new();
    for corner in [
        [0, 0],
        [-16_384, -16_384],
        [FAR, FAR],
        [-COORDINATE_LIMIT, FAR],
        [FAR, -COORDINATE_LIMIT],
    ] {
        let map = world.patch(6, corner, 8);
        let mut counts = BTreeMap::<_, usize>::new();
        for [x, z] in map.columns() {
            *counts
                .entry(map.top(x, z, |name| name != "air").1)
                .or_default() += 1;
        }
        for name in [
            "water", "sand", "grass", "meadow", "leaves", "needles", "amber", "stone", "snow",
        ] {
            let share = counts.get(name).copied().unwrap_or(0) as f64 / 65_536.0;
            assert!(
                (0.002..0.6).contains(&share),
                "{name} covers {share} at {corner:?}"
            );
        }
        assert!(maps.insert(counts), "the land repeats");
    }
}

#[test]
fn every_block_is_used_at_full_detail() {
    let world = World::new(2);
    let mut unseen: BTreeSet<_> = world
        .blocks
        .as_slice()
        .iter()
        .map(|block| block.name())
        .collect();
    for cover in [
        "water", "sand", "meadow", "leaves", "needles", "amber", "stone", "snow",
    ] {
        for place in world.places([0, 0], &[cover], 4) {
            let patch = world.patch(0, place, 1);
            for [x, z] in patch.columns() {
                patch
                    .descend(x, z)
                    .for_each(|(_, name)| _ = unseen.remove(name));
            }
        }
    }
    assert_eq!(unseen, BTreeSet::new());
}

#[test]
fn the_surface_height_is_where_the_ground_ends() {
    let world = World::new(4);
    for centre in [[0, 0], [FAR, -FAR]] {
        for place in world.places(centre, &["sand", "grass", "leaves", "snow"], 6) {
            let patch = world.patch(0, place, 2);
            for [x, z] in patch.columns().step_by(3) {
                let top = patch.top(x, z, is_ground).0;
                assert_eq!(world.terrain.surface_height(x, z), top, "at {x}, {z}");
            }
        }
    }
}

#[test]
fn what_is_called_air_is_air_at_every_finer_level() {
    let world = World::new(5);
    let mut places = world.places([0, 0], &["snow"], 40);
    places.extend(world.places([-FAR, FAR], &["grass", "leaves", "needles", "stone"], 40));
    for [x, z] in places {
        let column = world.patch(0, [x, z], 1);
        let highest = column
            .columns()
            .map(|[x, z]| column.top(x, z, |name| name != "air").0)
            .max()
            .unwrap();
        for level in 0..=MAX_LEVEL {
            let mut key = ChunkKey::containing(BlockPos::new(x, highest - 1, z), level);
            assert!(!world.terrain.is_air(key));
            while !world.terrain.is_air(key) {
                key = key.offset([0, 1, 0]);
            }
            assert!(key.origin().y <= key.width().max(512));
            assert_eq!(world.chunk(key).as_uniform(), Some(BlockId::AIR));
        }
    }
}

#[test]
fn what_is_called_buried_is_stone_under_more_ground() {
    let world = World::new(5);
    for [x, z] in world.places([0, 0], &["water", "grass"], 30) {
        for level in 0..=MAX_LEVEL {
            let mut key = ChunkKey::containing(BlockPos::new(x, 0, z), level);
            while !world.terrain.is_buried(key) {
                key = key.offset([0, -1, 0]);
            }
            assert!(key.coords()[1] >= -4);
            assert_eq!(world.chunk(key).as_uniform(), world.blocks.find("stone"));
            let above = world.chunk(key.offset([0, 1, 0]));
            let mut lid = (0..1024).map(|column| VoxelPos::new(column % 32, 0, column / 32));
            assert!(lid.all(|voxel| world.blocks.opacity(above.get(voxel)) == Opacity::Opaque));
        }
    }
}

#[test]
fn most_of_the_sky_over_the_sea_is_known_to_be_air() {
    let world = World::new(5);
    let places = world.places([0, 0], &["water"], 100);
    let above = |&[x, z]: &[i32; 2]| ChunkKey::containing(BlockPos::new(x, 192, z), 0);
    let known = places
        .iter()
        .map(above)
        .filter(|&key| world.terrain.is_air(key));
    assert!(known.count() > 50);
}

#[test]
fn keys_far_past_the_limit_do_not_overflow() {
    let world = World::new(6);
    let stone = world.blocks.find("stone");
    for level in [0, 2, MAX_LEVEL] {
        for far in [i32::MIN, i32::MAX] {
            let [deep, high] = [i32::MIN, i32::MAX].map(|y| ChunkKey::new(level, [far, y, far]));
            assert_eq!(world.chunk(deep).as_uniform(), stone);
            assert_eq!(world.chunk(high).as_uniform(), Some(BlockId::AIR));
            assert!(world.terrain.is_air(high) && !world.terrain.is_air(deep));
        }
    }
}
