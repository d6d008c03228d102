//! Writes a volume's blocks into chunks.

use fearless_simd::Level;

use super::{ACROSS_A_CHUNK, Volume};
use crate::chunk::Source;
use crate::{BlockPos, CHUNK_SIZE, Chunk, VoxelPos, VoxelSet};

impl Volume {
    /// Packs the 32³ blocks whose lowest is at this position, without their data.
    ///
    /// # Panics
    /// If they are not all in the volume.
    pub fn to_chunk(&self, corner: BlockPos) -> Chunk {
        for inside in [corner, corner.offset(ACROSS_A_CHUNK)] {
            self.index_of(inside);
        }
        Chunk::from_source(Level::new(), self.source(corner))
    }

    /// As [`Chunk::overlaid`], with the volume's blocks wherever it reaches. `corner` is the position of the
    /// chunk's lowest block, which may be outside the volume.
    pub fn laid_over(&self, chunk: &Chunk, corner: BlockPos) -> Option<(Chunk, VoxelSet)> {
        let voxels = self.reach(corner)?;
        chunk.overlaid_from(Level::new(), self.source(corner), voxels)
    }

    /// As [`laid_over`](Self::laid_over), but leaves the chunk as it is wherever the volume has air.
    pub fn laid_over_without_air(
        &self,
        chunk: &Chunk,
        corner: BlockPos,
    ) -> Option<(Chunk, VoxelSet)> {
        let (mut voxels, source) = (self.reach(corner)?, self.source(corner));
        source.remove_air(Level::new(), &mut voxels);
        chunk.overlaid_from(Level::new(), source, voxels)
    }

    /// The voxels that are in the volume, of the chunk with this corner.
    fn reach(&self, corner: BlockPos) -> Option<VoxelSet> {
        let (mut low, mut high) = ([0; 3], [0; 3]);
        for (axis, start) in corner.to_array().map(i64::from).into_iter().enumerate() {
            let last = (i64::from(self.size[axis]) - 1 - start).min(CHUNK_SIZE as i64 - 1);
            let first = Some((-start).max(0)).filter(|&first| first <= last)?;
            (low[axis], high[axis]) = (first as usize, last as usize);
        }
        let [low, high] = [low, high].map(|[x, y, z]| VoxelPos::new(x, y, z));
        Some(VoxelSet::of_box(low, high))
    }

    fn source(&self, corner: BlockPos) -> Source<'_> {
        let [width, _, depth] = self.size.map(i64::from);
        let [x, y, z] = corner.to_array().map(i64::from);
        Source {
            blocks: &self.blocks,
            first: (x + width * (z + depth * y)) as usize,
            y_stride: (width * depth) as usize,
            z_stride: width as usize,
        }
    }
}
