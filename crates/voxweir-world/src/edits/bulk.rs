//! The edits that work on a chunk a row at a time: a paste and a replacement.

use voxweir_voxel::{BlockBox, BlockId, BlockPos, Chunk, ChunkKey, GameData, Volume};

use super::writing::{is_small, set_all, set_masked, set_overlaid, set_whole, voxels_of};
use super::{Change, Slot};
use crate::sync::Arc;

pub(crate) struct Paste {
    pub(super) volume: Arc<Volume>,
    /// Where the volume goes. It is within the coordinate limit.
    pub(super) blocks: BlockBox,
    pub(super) skips_air: bool,
}

impl Paste {
    fn in_volume(&self, position: BlockPos) -> BlockPos {
        position.offset(self.blocks.min().to_array().map(|c| -c))
    }

    pub(super) fn block_at(&self, position: BlockPos) -> Option<BlockId> {
        let is_inside = self.blocks.contains(position);
        let block = is_inside.then(|| self.volume.get(self.in_volume(position)));
        block.filter(|block| !(self.skips_air && block.is_air()))
    }

    pub(super) fn block_data_at(&self, position: BlockPos) -> Option<&[u8]> {
        self.block_at(position)?;
        Some(self.volume.block_data(self.in_volume(position)))
    }

    pub(super) fn chunk_data(&self, key: ChunkKey) -> Option<&GameData> {
        self.volume.chunk_data(self.in_volume(key.origin()))
    }

    /// The data that it gives a chunk, and the removal of the data of the other blocks that it writes.
    pub(super) fn data(&self, key: ChunkKey, chunk: &Chunk) -> Vec<(Slot, GameData)> {
        let is_cleared = |voxel: &_| self.block_data_at(key.block_at(*voxel)) == Some(&[]);
        let cleared = chunk.blocks_with_data().map(|it| it.0).filter(is_cleared);
        let mut slots = Vec::from_iter(cleared.map(|voxel| (Some(voxel), GameData::NONE)));
        let [min, max] = [key.bounds().min(), key.bounds().max()].map(|it| self.in_volume(it));
        for (position, data) in self.volume.blocks_with_data(BlockBox::new(min, max)) {
            let position = position.offset(self.blocks.min().to_array());
            let written = self.block_at(position).map(|_| position.in_chunk());
            slots.extend(written.map(|voxel| (Some(voxel), data.clone())));
        }
        slots.extend(self.chunk_data(key).map(|data| (None, data.clone())));
        slots
    }

    pub(super) fn set_blocks(&self, key: ChunkKey, chunk: &mut Chunk) -> Option<Change> {
        let part = self.blocks.intersection(key.bounds())?;
        if is_small(part) {
            let written = |at: BlockPos| Some((at.in_chunk(), self.block_at(at)?));
            return set_all(chunk, part.positions().filter_map(written).collect());
        }
        let corner = self.in_volume(key.origin());
        let overlaid = if self.skips_air {
            self.volume.laid_over_without_air(chunk, corner)?
        } else if part == key.bounds() {
            return set_whole(chunk, self.volume.to_chunk(corner));
        } else {
            self.volume.laid_over(chunk, corner)?
        };
        Some(set_overlaid(chunk, overlaid))
    }
}

pub(crate) struct Replace {
    pub(super) blocks: BlockBox,
    /// Sorted by the old block, of which none is listed twice.
    pairs: Vec<(BlockId, BlockId)>,
}

impl Replace {
    pub(super) fn new(blocks: BlockBox, pairs: &[(BlockId, BlockId)]) -> Self {
        let mut pairs = pairs.to_vec();
        pairs.sort_by_key(|&(old, _)| old);
        pairs.dedup_by_key(|&mut (old, _)| old);
        Self { blocks, pairs }
    }

    pub(super) fn highest_block(&self) -> BlockId {
        let highest = self.pairs.iter().map(|&(old, new)| old.max(new)).max();
        highest.unwrap_or_default()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.pairs)
    }

    pub(super) fn replaced(&self, block: BlockId) -> BlockId {
        let found = self.pairs.binary_search_by_key(&block, |&(old, _)| old);
        found.map_or(block, |index| self.pairs[index].1)
    }

    pub(super) fn set_blocks(&self, key: ChunkKey, chunk: &mut Chunk) -> Option<Change> {
        let part = self.blocks.intersection(key.bounds())?;
        if !self.pairs.iter().any(|&(old, _)| chunk.may_hold(old)) {
            return None;
        } else if is_small(part) {
            let voxels = part.positions().map(BlockPos::in_chunk);
            let voxels = voxels.map(|voxel| (voxel, self.replaced(chunk.get(voxel))));
            let voxels = voxels.collect();
            return set_all(chunk, voxels);
        }
        let replaced = chunk.map_blocks(|block| self.replaced(block));
        set_masked(chunk, &replaced, voxels_of(part))
    }
}
