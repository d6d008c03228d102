//! The ways to set many of a chunk's blocks. Each returns the reverse, unless nothing changed.

use voxweir_voxel::{BlockId, CHUNK_VOLUME, Chunk, VoxelPos};

use super::Change;
use super::change::{Mask, masked_voxels};

/// Past this many voxels, the old chunk is a smaller record than their list.
const MOST_LISTED: usize = 4096;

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
    let mut mask = [0; CHUNK_VOLUME / 64];
    for (voxel, _) in voxels {
        mask[voxel.index() / 64] |= 1 << (voxel.index() % 64);
    }
    Some(Change::Masked(Box::new((old, mask))))
}

pub(super) fn set_whole(chunk: &mut Chunk, new: Chunk) -> Option<Change> {
    (!chunk.has_same_blocks(&new)).then(|| Change::Whole(chunk.replace_blocks(new)))
}

pub(super) fn set_masked(chunk: &mut Chunk, source: &Chunk, mask: &Mask) -> Option<Change> {
    let source = source.to_blocks();
    rewrite(chunk, |blocks| {
        masked_voxels(mask).for_each(|voxel| blocks[voxel.index()] = source[voxel.index()]);
    })
}

/// Unpacks the chunk, has a function change the array, and packs it again.
pub(super) fn rewrite(chunk: &mut Chunk, write: impl FnOnce(&mut [BlockId])) -> Option<Change> {
    let old = chunk.to_blocks();
    let mut new = old.clone();
    write(&mut new);
    let [old_words, new_words] = [&old, &new].map(|blocks| blocks.as_chunks().0);
    let mask: Mask = std::array::from_fn(|word| differences(&old_words[word], &new_words[word]));
    let count: u32 = mask.iter().map(|word| word.count_ones()).sum();
    if count as usize <= MOST_LISTED {
        let voxels = masked_voxels(&mask).map(|voxel| (voxel, new[voxel.index()]));
        return set_all(chunk, voxels.collect());
    }
    let old = chunk.replace_blocks(packed(&new));
    Some(Change::Masked(Box::new((old, mask))))
}

pub(super) fn packed(blocks: &[BlockId]) -> Chunk {
    Chunk::from_blocks(blocks.try_into().expect("there is one for each voxel"))
}

/// It compares into bytes, which compiles to vector instructions. One product then gathers eight of them.
fn differences(old: &[BlockId; 64], new: &[BlockId; 64]) -> u64 {
    let differs: [u8; 64] = std::array::from_fn(|at| u8::from(old[at] != new[at]));
    let gather = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    u64::from_le_bytes(std::array::from_fn(|at| {
        gather(differs.as_chunks().0[at]) as u8
    }))
}
