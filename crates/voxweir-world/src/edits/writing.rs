//! The ways to set many of a chunk's blocks. Each returns the reverse, unless nothing changed.

use voxweir_voxel::{BlockBox, BlockId, BlockPos, Chunk, VoxelPos, VoxelSet};

use super::Change;
use super::change::MOST_LISTED;

/// Up to this many blocks of a chunk are set one by one, which is quicker than packing it again.
const MOST_SET_SINGLY: u64 = 128;

pub(super) fn set_all(chunk: &mut Chunk, mut voxels: Vec<(VoxelPos, BlockId)>) -> Option<Change> {
    voxels.retain(|&(voxel, block)| chunk.get(voxel) != block);
    let old = (voxels.len() > MOST_LISTED).then(|| chunk.bare());
    for (voxel, block) in &mut voxels {
        *block = chunk.set(*voxel, *block);
    }
    let Some(old) = old else {
        return (!voxels.is_empty()).then(|| Change::Voxels(voxels.into()));
    };
    // Without the mask, an undo would also reverse the unrecorded edits elsewhere in the chunk.
    let mut mask = VoxelSet::new();
    voxels.iter().for_each(|&(voxel, _)| mask.insert(voxel));
    Some(Change::Masked(Box::new((old, mask))))
}

pub(super) fn set_whole(chunk: &mut Chunk, new: Chunk) -> Option<Change> {
    (!chunk.has_same_blocks(&new)).then(|| Change::Whole(chunk.replace_blocks(new)))
}

pub(super) fn set_masked(chunk: &mut Chunk, source: &Chunk, mask: VoxelSet) -> Option<Change> {
    let overlaid = chunk.overlaid(source, mask)?;
    Some(set_overlaid(chunk, overlaid))
}

/// Takes the new blocks, and the voxels in which they differ.
pub(super) fn set_overlaid(chunk: &mut Chunk, (new, changed): (Chunk, VoxelSet)) -> Change {
    Change::Masked(Box::new((chunk.replace_blocks(new), changed)))
}

/// Whether a box within one chunk is best written with [`set_all`].
pub(super) fn is_small(part: BlockBox) -> bool {
    part.size().into_iter().product::<u64>() <= MOST_SET_SINGLY
}

/// The voxels of a box within one chunk.
pub(super) fn voxels_of(part: BlockBox) -> VoxelSet {
    let [low, high] = [part.min(), part.max()].map(BlockPos::in_chunk);
    VoxelSet::of_box(low, high)
}
