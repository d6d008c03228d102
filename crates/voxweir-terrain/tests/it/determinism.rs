use std::collections::BTreeSet;
use std::thread;

use voxweir_terrain::Terrain;
use voxweir_voxel::{
    Block, BlockPos, BlockRegistry, Chunk, ChunkKey, MAX_LEVEL, RegistryError, VoxelPos,
};

use crate::patch::World;

/// Chunks at and below the surface, at every level, from one coordinate limit to the other.
fn keys(world: &World) -> Vec<ChunkKey> {
    let keys = (0..96).map(|i: i32| {
        let (x, z) = ((i - 48) * 22_369_621, (i * 37 % 96 - 48) * 613);
        let y = world.terrain.surface_height(x, z) - 1 - 32 * (i % 2);
        let level = if i < 48 { 0 } else { i as u8 % (MAX_LEVEL + 1) };
        ChunkKey::containing(BlockPos::new(x, y, z), level)
    });
    keys.collect()
}

/// FNV-1a, which unlike the standard hasher is the same in every release.
pub(crate) fn digest<'a>(chunks: impl IntoIterator<Item = &'a Chunk>) -> u64 {
    let blocks = chunks
        .into_iter()
        .flat_map(|chunk| VoxelPos::all().map(|voxel| chunk.get(voxel)));
    blocks.fold(0xcbf2_9ce4_8422_2325, |hash, block| {
        (hash ^ u64::from(block.get())).wrapping_mul(0x100_0000_01b3)
    })
}

#[test]
fn one_pinned_world_at_any_thread_count_and_in_any_order() {
    let world = &World::new(0);
    let keys = keys(world);
    for threads in [1, 2, 3, 8] {
        // Each thread takes every nth key, last first.
        let share = |first| {
            let mine = keys.iter().enumerate().rev().skip(first).step_by(threads);
            mine.map(|(i, &key)| (i, world.chunk(key)))
                .collect::<Vec<_>>()
        };
        let mut chunks: Vec<_> = thread::scope(|scope| {
            let workers: Vec<_> = (0..threads)
                .map(|first| scope.spawn(move || share(first)))
                .collect();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().unwrap())
                .collect()
        });
        chunks.sort_by_key(|&(i, _)| i);
        assert_eq!(
            digest(chunks.iter().map(|(_, chunk)| chunk)),
            0x261e_9709_9b33_87e1
        );
    }
}

#[test]
fn every_bit_of_the_seed_counts() {
    let seeds = (0..64).map(|bit| 1 << bit).chain([0]);
    let map = |seed| digest([&World::new(seed).chunk(ChunkKey::new(8, [0, -1, 0]))]);
    assert_eq!(seeds.map(map).collect::<BTreeSet<_>>().len(), 65);
}

#[test]
fn blocks_registered_earlier_change_only_the_numbers() {
    let plain = World::new(3);
    let mut blocks = BlockRegistry::new();
    blocks.register(Block::of_colour([1, 2, 3])).unwrap();
    let terrain = Terrain::new(3, &mut blocks).unwrap();
    let shifted = World { terrain, blocks };
    let names = |world: &World| {
        let chunk = world.chunk(ChunkKey::new(6, [0; 3]));
        let name = |(voxel, id)| (voxel, world.blocks.get(id).unwrap().name().to_owned());
        chunk.non_air().map(name).collect::<Vec<_>>()
    };
    assert!(!names(&plain).is_empty());
    assert_eq!(names(&plain), names(&shifted));
}

#[test]
fn a_clashing_name_leaves_the_registry_unchanged() {
    let mut blocks = BlockRegistry::new();
    blocks.register(Block::opaque("snow", [0; 3])).unwrap();
    let error = Terrain::new(0, &mut blocks).unwrap_err();
    assert_eq!(error, RegistryError::Conflict("snow".into()));
    assert_eq!(blocks.as_slice().len(), 2);
}
