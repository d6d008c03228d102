//! Carries a change up to the next level of detail, so that edits show from afar.
//!
//! A coarse voxel is overwritten only if the edit changes what its eight finer voxels amount to.
//! The rest stay as the generator made them, and most small edits stop after a level or two.

use voxweir_voxel::{BlockId, BlockRegistry, Chunk, ChunkKey, Opacity, VoxelPos};

use super::change::{Change, cells, in_parent};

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
    if let Change::Whole(old) = reverse {
        if let Some(block) = chunk.as_uniform() {
            return Some(Change::Octant(key.octant() as u8, block));
        }
        cells().for_each(|cell| compare(cell, read(old, cell), read(chunk, cell)));
    } else {
        let mut listed: Vec<_> = reverse
            .listed()?
            .map(|(voxel, old)| (place(voxel), old))
            .collect();
        listed.sort_unstable();
        for run in listed.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
            let cell = run[0].0.0.to_array();
            let new = read(chunk, cell);
            let mut old = new;
            run.iter()
                .for_each(|&((_, corner), block)| old[corner] = block);
            compare(cell, old, new);
        }
    }
    (!voxels.is_empty()).then(|| Change::Voxels(voxels.into()))
}

/// A voxel's cell, and its index among the cell's eight, which run from the bottom up.
fn place(voxel: VoxelPos) -> (VoxelPos, usize) {
    let [x, y, z] = voxel.to_array();
    (
        VoxelPos::new(x / 2, y / 2, z / 2),
        x % 2 + z % 2 * 2 + y % 2 * 4,
    )
}

fn read(chunk: &Chunk, [x, y, z]: [usize; 3]) -> [BlockId; 8] {
    std::array::from_fn(|i| {
        chunk.get(VoxelPos::new(
            2 * x + i % 2,
            2 * y + i / 4,
            2 * z + i / 2 % 2,
        ))
    })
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
