//! One edit's change to one chunk. Applying a change gives the change that reverses it.

use std::mem;

use voxweir_voxel::{BlockId, CHUNK_VOLUME, Chunk, ChunkKey, VoxelPos};

use super::{Parked, Shape};
use crate::sync::Arc;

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
    /// One that is in the undo file, and must be fetched before it is applied.
    Parked(Parked),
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
            Self::Parked(_) => unreachable!("a parked change is fetched first"),
        }
    }

    /// The voxels of a change that lists them, or `None` if any voxel may be changed.
    pub(crate) fn listed(&self) -> Option<impl Iterator<Item = (VoxelPos, BlockId)>> {
        let (one, many) = match self {
            Self::Voxel(voxel, block) => (Some((*voxel, *block)), &[][..]),
            Self::Voxels(voxels) => (None, &voxels[..]),
            Self::Whole(_) | Self::Masked(_) | Self::Shape(_) | Self::Parked(_) => return None,
        };
        Some(one.into_iter().chain(many.iter().copied()))
    }

    /// Leaves out a shape, which many changes share.
    pub(crate) fn heap_bytes(&self) -> usize {
        match self {
            Self::Voxels(voxels) => size_of_val(&**voxels),
            Self::Whole(chunk) => chunk.heap_bytes(),
            Self::Masked(masked) => size_of_val(&**masked) + masked.0.heap_bytes(),
            Self::Voxel(..) | Self::Shape(_) | Self::Parked(_) => 0,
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
