//! A box of blocks that a decorator has placed, and its voxels at any level.

use super::first_pass::ChunkSource;
use crate::{BlockBox, BlockId, ChunkKey, VoxelPos};

pub(super) struct Placement {
    pub(super) blocks: BlockBox,
    pub(super) block: BlockId,
    pub(super) only_in_air: bool,
}

/// Writes placements into the chunks of one level, by the rules that [`Site`](super::Site) gives.
pub(super) fn apply_all(placements: &[Placement], level: u8, chunks: &mut impl ChunkSource) {
    for is_early in [true, false] {
        let due = placements
            .iter()
            .filter(|placement| is_early == (level > 0 && placement.block.is_air()));
        due.for_each(|placement| placement.apply(level, chunks));
    }
}

impl Placement {
    fn apply(&self, level: u8, chunks: &mut impl ChunkSource) {
        for key in ChunkKey::covering(self.blocks, level) {
            let [xs, ys, zs] = [0, 1, 2].map(|axis| self.voxels_along(axis, key));
            let chunk = chunks.chunk(key);
            for y in ys {
                for z in zs.clone() {
                    for voxel in xs.clone().map(|x| VoxelPos::new(x, y, z)) {
                        if !self.only_in_air || chunk.get(voxel).is_air() {
                            chunk.set(voxel, self.block);
                        }
                    }
                }
            }
        }
    }

    /// The voxels of a chunk that the box changes, along one axis.
    fn voxels_along(&self, axis: usize, key: ChunkKey) -> std::ops::Range<usize> {
        let width = i64::from(key.voxel_width());
        let origin = i64::from(key.origin().to_array()[axis]);
        let [low, high] = [self.blocks.min(), self.blocks.max()]
            .map(|corner| i64::from(corner.to_array()[axis]) - origin);
        let [first, last] = match self.block.is_air() {
            true => [low - width / 2 + width - 1, high - width / 2],
            false => [low, high],
        }
        .map(|block| block >> key.level());
        first.clamp(0, 32) as usize..(last + 1).clamp(0, 32) as usize
    }
}
