//! Carries a change up to the next level of detail, so that edits show from afar.
//!
//! A coarse voxel is overwritten only if the edit changes what its eight finer voxels amount to.
//! The rest stay as the generator made them, and most small edits stop after a level or two.

use std::mem;

use voxweir_voxel::{
    BlockId, BlockRegistry, CHUNK_SIZE, CHUNK_VOLUME, Chunk, ChunkKey, Opacity, VoxelPos,
};

use super::change::{Change, HALF, cells, in_parent};

/// The change to the parent of a chunk, given the chunk as it is now and what would reverse that.
pub(crate) fn coarsen(
    key: ChunkKey,
    chunk: &Chunk,
    reverse: &Change,
    blocks: &BlockRegistry,
) -> Option<Change> {
    let mut voxels = Vec::new();
    let mut compare = |cell: [usize; 3], old: [BlockId; 8], new: [BlockId; 8]| {
        if old != new && summary(old, blocks) != summary(new, blocks) {
            voxels.push((in_parent(cell, key.octant()), summary(new, blocks)));
        }
    };
    if let Some(old) = reverse.old_chunk() {
        if let Some(block) = chunk.as_uniform() {
            return Some(Change::Octant(key.octant() as u8, block));
        }
        cells().for_each(|cell| compare(cell, read(old, cell), read(chunk, cell)));
    } else {
        let mut old = chunk.clone();
        let mut is_listed = [false; CHUNK_VOLUME / 8];
        let mut listed_cells = Vec::new();
        for (voxel, block) in reverse.listed()? {
            old.set(voxel, block);
            let cell @ [x, y, z] = voxel.to_array().map(|c| c / 2);
            if !mem::replace(&mut is_listed[x + HALF * (z + HALF * y)], true) {
                listed_cells.push(cell);
            }
        }
        for cell in listed_cells {
            compare(cell, read(&old, cell), read(chunk, cell));
        }
    }
    (!voxels.is_empty()).then(|| Change::Voxels(voxels.into()))
}

/// A cell's eight voxels, from the bottom up.
#[inline]
fn read(chunk: &Chunk, cell: [usize; 3]) -> [BlockId; 8] {
    let mut blocks = [chunk.as_uniform().unwrap_or_default(); 8];
    if chunk.as_uniform().is_none() {
        // The remainder lets the compiler drop the checks on each voxel's coordinates.
        let [x, y, z] = cell.map(|c| 2 * c % CHUNK_SIZE);
        for (i, block) in blocks.iter_mut().enumerate() {
            *block = chunk.get(VoxelPos::new(x + i % 2, y + i / 4, z + i / 2 % 2));
        }
    }
    blocks
}

/// The highest of the most opaque blocks, so that thin things survive and surfaces keep their colour.
fn summary(cell: [BlockId; 8], blocks: &BlockRegistry) -> BlockId {
    let rank = |block: &BlockId| match blocks.opacity(*block) {
        Opacity::Invisible => 0,
        Opacity::Translucent => 1,
        Opacity::Opaque => 2,
    };
    cell.into_iter().max_by_key(rank).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use voxweir_voxel::Block;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_coarse_voxel_is_solid_if_any_of_its_eight_is(
            edits in prop::collection::vec((prop::array::uniform3(0..28usize), 1..32usize, any::<bool>()), 1..6),
        ) {
            let mut blocks = BlockRegistry::new();
            let stone = blocks.register(Block::opaque("stone", [0; 3])).unwrap();
            let key = ChunkKey::new(0, [1, 0, 1]);
            let (mut fine, mut coarse) = (Chunk::default(), Chunk::default());
            for (min, side, is_solid) in edits {
                let is_inside = |voxel: &VoxelPos| (0..3).all(|axis| (min[axis]..min[axis] + side).contains(&voxel.to_array()[axis]));
                let block = if is_solid { stone } else { BlockId::AIR };
                let change = Change::Voxels(VoxelPos::all().filter(is_inside).map(|voxel| (voxel, block)).collect());
                let reverse = change.apply(key, &mut fine);
                if let Some(change) = reverse.and_then(|reverse| coarsen(key, &fine, &reverse, &blocks)) {
                    change.apply(key.parent().unwrap(), &mut coarse);
                }
                let mut expected = Chunk::default();
                for (voxel, block) in fine.non_air() {
                    let [x, y, z] = voxel.to_array();
                    expected.set(VoxelPos::new(16 + x / 2, y / 2, 16 + z / 2), block);
                }
                prop_assert_eq!(&coarse, &expected);
            }
        }
    }
}
