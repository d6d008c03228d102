//! One edit's change to one chunk. Applying a change gives the change that reverses it.

use std::mem;
use std::sync::Arc;

use voxweir_voxel::{BlockId, CHUNK_SIZE, CHUNK_VOLUME, Chunk, ChunkKey, VoxelPos};

use super::Shape;

/// Past this many voxels, the old chunk is a smaller record than their list.
const MOST_LISTED: usize = 4096;

pub(crate) enum Change {
    Voxel(VoxelPos, BlockId),
    /// No voxel is listed twice.
    Voxels(Box<[(VoxelPos, BlockId)]>),
    Whole(Chunk),
    /// Copies a chunk's voxels where a mask, in index order, has a bit set.
    Masked(Box<(Chunk, [u64; CHUNK_VOLUME / 64])>),
    Shape(Arc<Shape>),
    /// Fills the eighth of a coarse chunk that one of its children covers.
    Octant(u8, BlockId),
}

impl Change {
    /// Returns the reverse, which is a voxel, voxels, or a whole or masked chunk, unless nothing changed.
    pub(crate) fn apply(self, key: ChunkKey, chunk: &mut Chunk) -> Option<Self> {
        match self {
            Self::Voxel(voxel, block) => {
                let old = chunk.set(voxel, block);
                (old != block).then_some(Self::Voxel(voxel, old))
            }
            Self::Voxels(voxels) => set_all(chunk, voxels.into_vec()),
            Self::Whole(new) => (*chunk != new).then(|| Self::Whole(mem::replace(chunk, new))),
            Self::Masked(masked) => {
                let (source, mask) = &*masked;
                let voxels = VoxelPos::all()
                    .filter(|voxel| mask[voxel.index() / 64] >> (voxel.index() % 64) & 1 == 1)
                    .map(|voxel| (voxel, source.get(voxel)));
                set_all(chunk, voxels.collect())
            }
            Self::Shape(shape) => match shape.fills(key) {
                Some(block) => Self::Whole(Chunk::uniform(block)).apply(key, chunk),
                None => set_all(chunk, shape.voxels(key)),
            },
            Self::Octant(octant, block) => {
                let voxels = cells().map(|cell| (in_parent(cell, octant.into()), block));
                set_all(chunk, voxels.collect())
            }
        }
    }

    /// The voxels of a change that lists them, or `None` if any voxel may be changed.
    pub(crate) fn listed(&self) -> Option<impl Iterator<Item = (VoxelPos, BlockId)>> {
        let (one, many) = match self {
            Self::Voxel(voxel, block) => (Some((*voxel, *block)), &[][..]),
            Self::Voxels(voxels) => (None, &voxels[..]),
            Self::Whole(_) | Self::Masked(_) | Self::Shape(_) | Self::Octant(..) => return None,
        };
        Some(one.into_iter().chain(many.iter().copied()))
    }

    /// For a reverse that lists no voxels, the chunk as it was.
    pub(crate) fn old_chunk(&self) -> Option<&Chunk> {
        match self {
            Self::Whole(chunk) => Some(chunk),
            Self::Masked(masked) => Some(&masked.0),
            Self::Voxel(..) | Self::Voxels(_) | Self::Shape(_) | Self::Octant(..) => None,
        }
    }

    /// Leaves out a shape, which many changes share.
    pub(crate) fn heap_bytes(&self) -> usize {
        match self {
            Self::Voxels(voxels) => size_of_val(&**voxels),
            Self::Whole(chunk) => chunk.heap_bytes(),
            Self::Masked(masked) => size_of_val(&**masked) + masked.0.heap_bytes(),
            Self::Voxel(..) | Self::Shape(_) | Self::Octant(..) => 0,
        }
    }
}

fn set_all(chunk: &mut Chunk, mut voxels: Vec<(VoxelPos, BlockId)>) -> Option<Change> {
    voxels.retain(|&(voxel, block)| chunk.get(voxel) != block);
    let old = (voxels.len() > MOST_LISTED).then(|| chunk.clone());
    for (voxel, block) in &mut voxels {
        *block = chunk.set(*voxel, *block);
    }
    let Some(old) = old else {
        return (!voxels.is_empty()).then(|| Change::Voxels(voxels.into()));
    };
    // Without the mask, an undo would also reverse the unrecorded edits elsewhere in the chunk.
    let mut mask = [0; CHUNK_VOLUME / 64];
    for (voxel, _) in voxels {
        mask[voxel.index() / 64] |= 1 << (voxel.index() % 64);
    }
    Some(Change::Masked(Box::new((old, mask))))
}

pub(super) const HALF: usize = CHUNK_SIZE / 2;

/// A chunk's cells of 2³ voxels, each of which is one voxel of its parent.
pub(super) fn cells() -> impl Iterator<Item = [usize; 3]> {
    (0..HALF * HALF * HALF).map(|i| [i % HALF, i / (HALF * HALF), i / HALF % HALF])
}

pub(super) fn in_parent(cell: [usize; 3], octant: usize) -> VoxelPos {
    let [x, y, z] = std::array::from_fn(|axis| cell[axis] + (octant >> axis & 1) * HALF);
    VoxelPos::new(x, y, z)
}
