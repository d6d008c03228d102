//! Makes chunks from blocks or indices, with the smallest palette.

use fearless_simd::{Level, dispatch};

use super::indices::pack_used;
use super::{CHUNK_VOLUME, Chunk, Indexed, Repr, Source};
use crate::BlockId;

impl Chunk {
    /// Packs blocks given in [`VoxelPos::index`](crate::VoxelPos::index) order.
    pub fn from_blocks(blocks: &[BlockId; CHUNK_VOLUME]) -> Self {
        Self::from_source(Level::new(), Source::of_chunk(blocks))
    }

    /// Packs a byte for each voxel, in [`VoxelPos::index`](crate::VoxelPos::index) order, that
    /// indexes `palette`. This is quicker than [`from_blocks`](Self::from_blocks). Unused and
    /// repeated entries are dropped.
    ///
    /// # Panics
    /// If an index is past the end of the palette.
    pub fn from_indices(palette: &[BlockId], indices: &[u8; CHUNK_VOLUME]) -> Self {
        let rows = indices
            .as_chunks()
            .0
            .try_into()
            .expect("they are a chunk's");
        dispatch!(Level::new(), simd => pack_used(simd, palette, rows))
    }

    /// Takes voxels that are packed already, as [`ChunkData::Indexed`](super::ChunkData::Indexed)
    /// gives them. `None` unless they are: if the width or a length is wrong, a block is in the
    /// palette twice, or an index is past its end.
    pub fn from_packed(palette: Vec<BlockId>, bits: usize, indices: Box<[u8]>) -> Option<Self> {
        let has_shape = matches!(bits, 1 | 2 | 4 | 8)
            && indices.len() == CHUNK_VOLUME / 8 * bits
            && palette.len() <= 1 << bits;
        if !has_shape || (1..palette.len()).any(|i| palette[..i].contains(&palette[i])) {
            return None;
        }
        // Each place in a byte takes its own pass, which compiles to vector instructions.
        let highest_at = |shift: usize| {
            let mask = u8::MAX >> (8 - bits) << shift;
            indices
                .iter()
                .fold(0, |highest, byte| highest.max(byte & mask))
                >> shift
        };
        let fits = palette.len() == 1 << bits
            || (0..8)
                .step_by(bits)
                .all(|shift| usize::from(highest_at(shift)) < palette.len());
        fits.then(|| {
            Self(Repr::Indexed(Box::new(Indexed {
                palette,
                bits,
                indices,
                extras: None,
            })))
        })
    }

    /// The chunk with each block replaced by what a function gives for it. The function is called
    /// once for each entry of a palette, used or not.
    #[must_use]
    pub fn map_blocks(&self, mut replace: impl FnMut(BlockId) -> BlockId) -> Self {
        let mapped = match &self.0 {
            Repr::Uniform(block, _) => Self::uniform(replace(*block)),
            Repr::Indexed(indexed) => {
                let palette: Vec<_> = indexed.palette.iter().copied().map(replace).collect();
                Self::from_packed(palette.clone(), indexed.bits, indexed.indices.clone())
                    // Two blocks have become one.
                    .unwrap_or_else(|| Self::from_indices(&palette, &indexed.unpack()))
            }
            Repr::Direct(direct) => Self::from_blocks(&direct.blocks.map(replace)),
        };
        mapped.with_extras(self.extras().clone())
    }

    /// The same blocks in the smallest palette, without the entries that edits have left unused.
    #[must_use]
    pub fn compacted(&self) -> Self {
        let compacted = match &self.0 {
            Repr::Uniform(block, _) => Self::uniform(*block),
            Repr::Indexed(indexed) => Self::from_indices(&indexed.palette, &indexed.unpack()),
            Repr::Direct(direct) => Self::from_blocks(&direct.blocks),
        };
        compacted.with_extras(self.extras().clone())
    }
}

impl Indexed {
    /// A byte for each voxel's index.
    pub(super) fn unpack(&self) -> [u8; CHUNK_VOLUME] {
        let mut indices = [0; CHUNK_VOLUME];
        let rows = indices.as_chunks_mut().0.try_into();
        let rows = rows.expect("they are a chunk's");
        dispatch!(Level::new(), simd => self.unpack_to(simd, rows));
        indices
    }
}
