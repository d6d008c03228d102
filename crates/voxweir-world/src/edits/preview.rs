//! What a loaded chunk will hold once the changes that wait for it are applied.
//!
//! So a large edit makes nothing unknown while it is spread over frames. The one exception is a change
//! in the undo file, of which only the extent is at hand.

use voxweir_voxel::{BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, VoxelPos};

use super::{Change, Slot, Target};

pub(crate) struct Preview<'a, I> {
    pub(crate) key: ChunkKey,
    pub(crate) chunk: &'a Chunk,
    /// Oldest first.
    pub(crate) waiting: I,
    pub(crate) blocks: &'a BlockRegistry,
}

impl<'a, I: Iterator<Item = &'a Change>> Preview<'a, I> {
    pub(crate) fn block(self, position: BlockPos) -> Option<BlockId> {
        let old = self.chunk.get(position.in_chunk());
        let mut steps = self.waiting.flat_map(Change::steps);
        steps.try_fold(old, |old, step| block_after(step, position, old))
    }

    pub(crate) fn block_data(self, position: BlockPos) -> Option<&'a [u8]> {
        let voxel = position.in_chunk();
        let (mut block, mut data) = (self.chunk.get(voxel), self.chunk.block_data(voxel));
        for step in self.waiting.flat_map(Change::steps) {
            let new = block_after(step, position, block)?;
            let kept = if self.blocks.is_same_kind(block, new) {
                data
            } else {
                &[]
            };
            let written = match step {
                Change::Shape(shape) => shape.as_paste().and_then(|it| it.block_data_at(position)),
                step => listed_data(step, Some(voxel)),
            };
            (block, data) = (new, written.unwrap_or(kept));
        }
        Some(data)
    }

    pub(crate) fn chunk_data(self) -> Option<&'a [u8]> {
        let mut steps = self.waiting.flat_map(Change::steps);
        steps.try_fold(self.chunk.chunk_data(), |data, step| {
            let written = match step {
                Change::Parked(..) => return None,
                Change::Shape(shape) => {
                    (shape.as_paste().and_then(|it| it.chunk_data(self.key))).map(|it| &**it)
                }
                step => listed_data(step, None),
            };
            Some(written.unwrap_or(data))
        })
    }

    /// It costs as much as applying the changes does.
    pub(crate) fn into_chunk(self) -> Option<Chunk> {
        let mut chunk = self.chunk.clone();
        let mut target = Target {
            key: self.key,
            chunk: &mut chunk,
            blocks: self.blocks,
            events: None,
        };
        for change in self.waiting {
            if let Change::Parked(..) = change {
                return None;
            }
            target.apply(change.clone());
        }
        Some(chunk)
    }
}

fn block_after(step: &Change, position: BlockPos, old: BlockId) -> Option<BlockId> {
    let voxel = position.in_chunk();
    let is_here = |&(listed, _): &(VoxelPos, BlockId)| listed == voxel;
    let written = match step {
        Change::Parked(_, extent) => return (!extent.contains(voxel)).then_some(old),
        Change::Whole(chunk) => Some(chunk.get(voxel)),
        Change::Masked(masked) => masked.1.contains(voxel).then(|| masked.0.get(voxel)),
        Change::Shape(shape) => shape.block_at(position, old),
        step => step.listed()?.find(is_here).map(|(_, block)| block),
    };
    Some(written.unwrap_or(old))
}

fn listed_data(step: &Change, slot: Slot) -> Option<&[u8]> {
    let Change::Data(slots) = step else {
        return None;
    };
    slots.iter().find(|it| it.0 == slot).map(|it| &*it.1)
}
